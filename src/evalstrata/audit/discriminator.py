"""A classifier that tells real messages from a set's cases. It shows where they differ, and never gates."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances_argmin_min, roc_auc_score
from threadpoolctl import threadpool_limits

from evalstrata.audit.messages import Message
from evalstrata.audit.style import without_style
from evalstrata.ids import shuffle_key

FOLDS = 5
LEAST_TEXTS = 20
CHARACTERS_READ = 1_000
NGRAM_SIZES = (1, 4)
TOP_FEATURES = 10
LEAST_AUTHORS = 10
MOST_UNLIKE = 50


class Feature(NamedTuple):
    ngram: str
    points_to: Literal["real", "set"]
    weight: float


class Unlike(NamedTuple):
    message: Message
    chance_real: float
    distance: float


@dataclass(frozen=True)
class Fit:
    """`chances` are each text's chance of being real, from a model that never saw it or a copy of it."""

    auc: float
    features: list[Feature]
    chances: NDArray[np.float64]
    vectors: Any


@dataclass(frozen=True)
class Discrimination:
    as_written: Fit
    without_style: Fit
    least_like: list[Unlike]


def discriminate(real: Sequence[Message], cases: Sequence[Message]) -> Discrimination | None:
    """None if a side has too few different texts to learn from."""
    messages = [*sorted(real), *sorted(cases)]
    is_real = np.arange(len(messages)) < len(real)
    written = [message.text[:CHARACTERS_READ] for message in messages]
    stripped = without_style(written)
    if min(len(set(stripped[: len(real)])), len(set(stripped[len(real) :]))) < LEAST_TEXTS:
        return None
    folds = _folds(stripped, is_real)
    authors = [message.author or text for message, text in zip(messages, stripped, strict=True)]
    with threadpool_limits(1):  # the problems are small: more threads only spin
        before, after = (_fit(texts, is_real, folds, authors) for texts in (written, stripped))
    return Discrimination(before, after, _least_like(messages, stripped, is_real, after))


def _least_like(
    messages: Sequence[Message], texts: Sequence[str], is_real: NDArray[np.bool_], fit: Fit
) -> list[Unlike]:
    """By the chance alone, one common sign such as a figure fills the list, even where the set has a near twin."""
    with config_context(working_memory=32):
        _, distances = pairwise_distances_argmin_min(fit.vectors[is_real], fit.vectors[~is_real], metric="cosine")
    unlike: dict[str, Unlike] = {}
    for place in np.argsort(-fit.chances[is_real] * distances, kind="stable"):
        wording = re.sub(r"\d+", "0", texts[place])  # once, whatever its order number
        unlike.setdefault(wording, Unlike(messages[place], float(fit.chances[place]), float(distances[place])))
    return list(unlike.values())[:MOST_UNLIKE]


def _folds(texts: Sequence[str], is_real: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Copies share a fold, or the model would be tested on what it has memorised. Each fold gets both sides."""
    sides: defaultdict[str, set[bool]] = defaultdict(set)
    for text, side in zip(texts, is_real.tolist(), strict=True):
        sides[text].add(side)
    dealt = sorted(sides, key=lambda text: (sorted(sides[text]), shuffle_key(0, "fold", text)))
    fold_of = {text: place % FOLDS for place, text in enumerate(dealt)}
    return np.array([fold_of[text] for text in texts])


def _fit(texts: Sequence[str], is_real: NDArray[np.bool_], folds: NDArray[np.int64], authors: Sequence[str]) -> Fit:
    vectorizer = TfidfVectorizer(analyzer="char", ngram_range=NGRAM_SIZES, lowercase=False, sublinear_tf=True, min_df=2)
    vectors = vectorizer.fit_transform(f" {text} " for text in texts)
    chances, weights = np.zeros(len(texts)), np.zeros(vectors.shape[1])
    for fold in range(FOLDS):
        held_out = folds == fold
        model = LogisticRegression(class_weight="balanced", solver="liblinear", dual=True, tol=0.01, random_state=0)
        model.fit(vectors[~held_out], is_real[~held_out])
        chances[held_out] = model.predict_proba(vectors[held_out])[:, 1]
        weights += model.coef_[0] / FOLDS
    features = _top_features(vectorizer.get_feature_names_out(), weights, vectors.tocsc(), is_real, authors)
    return Fit(float(roc_auc_score(is_real, chances)), features, chances, vectors)


def _top_features(
    ngrams: Sequence[str],
    weights: NDArray[np.float64],
    vectors: Any,
    is_real: NDArray[np.bool_],
    authors: Sequence[str],
) -> list[Feature]:
    """Only n-grams that many people typed, so that none is a piece of one person's message."""
    features: list[Feature] = []
    for sign in (1, -1):
        found: list[Feature] = []
        for column in np.argsort(-sign * weights, kind="stable"):
            if len(found) == TOP_FEATURES or sign * weights[column] <= 0:
                break
            rows = vectors.indices[vectors.indptr[column] : vectors.indptr[column + 1]]
            if len({authors[row] for row in rows[is_real[rows] == (sign > 0)]}) >= LEAST_AUTHORS:
                found.append(Feature(str(ngrams[column]), "real" if sign > 0 else "set", float(abs(weights[column]))))
        features += found
    return features
