"""The pretrained models: embeddings on ONNX Runtime, and NLI on PyTorch."""

from collections.abc import Callable, Sequence
from functools import cached_property
from hashlib import file_digest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalstrata.classes.cache import Cache
from evalstrata.classes.extras import optional
from evalstrata.classes.wording import digest
from evalstrata.errors import EvalstrataError

Vectors = NDArray[np.float32]
MOST_TOKENS = 256
BATCH = 32


class Embedder:
    """Mean-pooled unit vectors. `name` is a Hugging Face repository, or a folder from `base`."""

    def __init__(self, name: str, base: Path, cache: Cache) -> None:
        self.name, self.base, self.cache = name, base, cache
        self.computed = 0

    def embed(self, texts: Sequence[str], keep: bool = True) -> Vectors:
        """Customers' words are embedded with `keep` off, so that erasure has nothing to find in the cache."""
        keys = [self.key(text) for text in texts]
        vectors = np.empty((len(texts), self._width), np.float32)
        new = []
        for row, stored in enumerate(self.cache.get_all(keys)):
            if stored:
                vectors[row] = np.frombuffer(stored, np.float32)
            else:
                new.append(row)
        new.sort(key=lambda row: len(texts[row]))  # so that a batch needs little padding
        starts = range(0, len(new), BATCH)
        for start in optional("tqdm").tqdm(starts, "Embedding", unit="batch", delay=2, disable=None, leave=False):
            rows = new[start : start + BATCH]
            vectors[rows] = self._run([texts[row] for row in rows])
            self.computed += len(rows)
            if keep:
                self.cache.put({keys[row]: vectors[row].tobytes() for row in rows})
        return vectors

    def key(self, text: str) -> str:
        return digest(self._weights_hash, text)

    def _run(self, texts: list[str]) -> Vectors:
        encoded = self._tokenizer.encode_batch(texts)
        ids, mask = (
            np.array([getattr(each, part) for each in encoded], np.int64) for part in ("ids", "attention_mask")
        )
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {each.name: given[each.name] for each in self._session.get_inputs()})[0]
        summed = (tokens * mask[:, :, None]).sum(axis=1)
        return np.asarray(summed / np.linalg.norm(summed, axis=1, keepdims=True), np.float32)

    @cached_property
    def _width(self) -> int:
        return int(self._run(["width"]).shape[1])

    @cached_property
    def _weights(self) -> Path:
        return self._file("onnx/model.onnx")

    @cached_property
    def _weights_hash(self) -> str:
        with self._weights.open("rb") as file:
            return file_digest(file, "sha256").hexdigest()

    @cached_property
    def _session(self) -> Any:
        runtime = optional("onnxruntime")
        runtime.disable_telemetry_events()
        options = runtime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # idle threads would starve NumPy
        return runtime.InferenceSession(self._weights, options, providers=["CPUExecutionProvider"])

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizer = optional("tokenizers").Tokenizer.from_file(str(self._file("tokenizer.json")))
        tokenizer.enable_truncation(MOST_TOKENS)
        tokenizer.enable_padding()
        return tokenizer

    def _file(self, name: str) -> Path:
        if (self.base / self.name / name).is_file():
            return self.base / self.name / name
        download = optional("huggingface_hub").hf_hub_download
        try:
            return Path(download(self.name, name))
        except Exception as error:  # the hub's errors share no base class
            raise EvalstrataError(
                f"embedding_model: could not get {name} of {self.name}: {_first_line(error)}\n"
                "Name a Hugging Face repository or a folder that has onnx/model.onnx and tokenizer.json."
            ) from None


def pipeline(task: str, name: str, base: Path) -> Callable[..., Any]:
    optional("torch", "synthetic-local")
    transformers = optional("transformers", "synthetic-local")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = str(base / name) if (base / name).is_dir() else name
        loaded: Callable[..., Any] = transformers.pipeline(task, model=model, dtype="float32")
    except (OSError, ValueError) as error:
        raise EvalstrataError(f"Could not load the model {name}: {_first_line(error)}") from None
    return loaded


class Nli:
    def __init__(self, name: str, base: Path, cache: Cache) -> None:
        self.name, self.base, self.cache = name, base, cache

    def contradiction(self, one: str, other: str) -> float:
        """The lower of the two directions, since a real conflict holds in both."""
        key = digest("nli", self.name, one, other)
        if stored := self.cache.get(key):
            return float(stored)
        pairs = [{"text": one, "text_pair": other}, {"text": other, "text_pair": one}]
        labels = [label for each in self._model(pairs, top_k=None, truncation=True) for label in each]
        scores = [float(label["score"]) for label in labels if label["label"].lower() == "contradiction"]
        if not scores:
            raise EvalstrataError(f"nli_model: {self.name} has no label `contradiction`. Name an NLI model.")
        self.cache.put({key: repr(min(scores)).encode()})
        return min(scores)

    @cached_property
    def _model(self) -> Callable[..., Any]:
        return pipeline("text-classification", self.name, self.base)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
