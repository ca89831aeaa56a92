"""BLEU (Papineni et al., 2002), with sacreBLEU's tokenizers and smoothing."""

import numpy as np

from plait.metrics import ngrams
from plait.metrics.metric import Array, WordMetric, ratio
from plait.metrics.texts import Case, Texts

ORDER = 4


class Bleu(WordMetric, frozen=True):
    """Statistics: matches by order, n-grams by order, and the nearest reference's length."""

    usual_tokenizer = "13a"

    case: Case = "mixed"

    def statistics(self, texts: Texts) -> Array:
        references, outputs = self.tokens(texts)
        matches = ngrams.matches(references, outputs, ORDER, pooled=True)[0]
        totals = ngrams.totals(outputs, ORDER)
        # Sorted, so that the shorter of two equally near references is taken.
        lengths = np.sort(ngrams.totals(references, 1), axis=0)[:, None]
        nearest = np.abs(lengths - totals[..., :1]).argmin(axis=0, keepdims=True)
        return np.concatenate([matches, totals, np.take_along_axis(lengths, nearest, 0)[0]], -1)

    def reduce(self, totals: Array) -> Array:
        return _bleu(totals, effective_order=False)

    def sentence_scores(self, statistics: Array) -> Array:
        # A sentence of three words has no 4-grams, and would otherwise always score zero.
        return _bleu(statistics, effective_order=True)

    def settings(self, texts: Texts) -> dict[str, object]:
        return {**super().settings(texts), "eff": "no", "smooth": "exp"}


def _bleu(statistics: Array, *, effective_order: bool) -> Array:
    matches, totals = statistics[..., :ORDER], statistics[..., ORDER:-1]
    # NIST smoothing: the kth order without a match is given 1 / 2^k of one.
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
    precisions = np.where(totals > 0, ratio(smoothed, totals), 1.0 if effective_order else 0.0)
    orders = np.maximum((totals > 0).sum(axis=-1), 1)
    brevity = np.exp(np.minimum(1 - ratio(statistics[..., -1], totals[..., 0]), 0))
    return np.where(matches[..., 0] > 0, 100 * brevity * precisions.prod(-1) ** (1 / orders), 0.0)
