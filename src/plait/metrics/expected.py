"""Corpus BLEU as a smooth function of the weights that choose from lists of translations.

Och (2003) takes each list's best translation. Here each is taken with a probability that grows with
its score (Smith and Eisner 2006), so that weights can follow a slope and be held by a prior.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from plait.metrics.bleu import ORDER
from plait.metrics.metric import Array

_BREVITY_EDGE = 0.005


class ExpectedBleu:
    """Each argument has a row for each translation, and a sentence's rows stand together."""

    def __init__(self, sentences: NDArray[np.int64], features: Array, statistics: Array) -> None:
        self._starts = np.flatnonzero(np.diff(sentences, prepend=-1))
        self._lists = np.searchsorted(sentences[self._starts], sentences)
        centred = features - features[self._starts][self._lists]
        self._features = np.ascontiguousarray(centred.T, np.float32)
        self._statistics = np.ascontiguousarray(statistics.T, np.float32)
        self.tokens = float(statistics[self._starts, -1].sum())  # in the references

    def __call__(self, weights: Array) -> tuple[float, Array]:
        """The logarithm of the expected BLEU, and its slope along each weight."""
        starts, lists = self._starts, self._lists
        # Sums go through einsum, whose result, unlike BLAS's, does not depend on the threads.
        scores = np.einsum("f,fr->r", weights.astype(np.float32), self._features)
        chances = np.exp(scores - np.maximum.reduceat(scores, starts)[lists])
        chances /= np.add.reduceat(chances, starts)[lists]
        expected = np.add.reduceat(self._statistics * chances, starts, axis=1)
        value, slopes = _log_bleu(expected.sum(axis=1, dtype=np.float64))
        gains = np.einsum("s,sr->r", slopes.astype(np.float32), self._statistics)
        gains -= np.add.reduceat(chances * gains, starts)[lists]
        return value, np.einsum("r,fr->f", chances * gains, self._features).astype(np.float64)


def _log_bleu(totals: Array) -> tuple[float, Array]:
    """Its value and slopes, with the corner of the brevity penalty rounded off."""
    matches, grams = totals[:ORDER] + 1, totals[ORDER:-1] + 1
    ratio = (totals[-1] + 1) / grams[0]
    shortfall = (ratio - 1) / _BREVITY_EDGE
    slopes = np.concatenate([1 / matches / ORDER, -1 / grams / ORDER, [0]])
    slopes[ORDER] += expit(shortfall) * ratio / grams[0]
    return np.log(matches / grams).mean() - _BREVITY_EDGE * np.logaddexp(0, shortfall), slopes
