"""Representational similarity (Kriegeskorte et al., 2008): do two spaces arrange things alike?"""

import numpy as np

from plait.analysis.relations import Rows, pearson
from plait.metrics.metric import Array, ratio


def cosines(vectors: Array) -> Array:
    """Of every two sentences: (layers, sentences, width) to (layers, sentences, sentences)."""
    # A layer's sentences can all point nearly one way, and float32 would round their gaps away.
    vectors = vectors.astype(np.float64)
    units = ratio(vectors, np.linalg.norm(vectors, axis=-1, keepdims=True))
    return units @ units.swapaxes(-1, -2)


def similarity(first: Array, second: Array, rows: Rows) -> list[float | None]:
    """For each layer, Pearson's r between two models' `cosines`, over the pairs within `rows`."""
    left, right = (rows[side] for side in np.triu_indices(len(rows), k=1))
    return [
        pearson(one[left, right], other[left, right])
        for one, other in zip(first, second, strict=True)
    ]
