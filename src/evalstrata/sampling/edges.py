"""Edge cases: the most mutually distant texts of a pool."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalstrata.errors import EvalstrataError
from evalstrata.sampling.similarity import similarity_matrix

MOST_COMPARED = 1_000


def most_distant(contents: Mapping[str, Any], count: int, already: Sequence[str] = ()) -> list[str]:
    """Up to `count` ids, from texts or embeddings by id, extending those chosen `already`.

    Starts from the most distant pair, then adds whichever is farthest from all chosen so far.
    """
    ids = [key for key, value in contents.items() if value and (not isinstance(value, str) or value.strip())]
    if not ids:
        return []
    distances = _distances([contents[key] for key in ids])
    chosen = [ids.index(key) for key in already if key in ids] or [int(distances.max(axis=1).argmax())]
    while len(chosen) < min(count, len(ids)):
        nearest = distances[chosen].min(axis=0)
        nearest[chosen] = -1
        chosen.append(int(nearest.argmax()))
    return [ids[index] for index in chosen[:count]]


def _distances(values: Sequence[Any]) -> NDArray[np.float64]:
    if isinstance(values[0], str):
        similarities = similarity_matrix(values)
    else:
        if len({len(vector) for vector in values}) > 1:
            raise EvalstrataError("`embedding` has vectors of different lengths. Use one embedding model.")
        vectors = np.nan_to_num(np.array(values, dtype=np.float64))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=np.finfo(float).tiny)
        similarities = vectors @ vectors.T
    # Rounded, so that a processor's last bits never choose a case.
    distances: NDArray[np.float64] = np.round(1 - similarities, 9)
    np.fill_diagonal(distances, 0)
    return distances
