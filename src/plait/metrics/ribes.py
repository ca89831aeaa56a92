"""RIBES (Isozaki et al., 2010): how well the output keeps the reference's word order."""

import math
from bisect import bisect_left, insort

from plait.metrics.edits import as_strings
from plait.metrics.metric import Array, MeanMetric, WordMetric, best_of
from plait.metrics.texts import Texts

ALPHA = 0.25  # the weight of precision
BETA = 0.10  # the weight of brevity


class Ribes(WordMetric, MeanMetric, frozen=True):
    def fractions(self, texts: Texts) -> Array:
        return best_of(_ribes, *self.tokens(texts))

    def settings(self, texts: Texts) -> dict[str, object]:
        return {**super().settings(texts), "alpha": ALPHA, "beta": BETA}


def _ribes(reference_words: list[str], output_words: list[str]) -> float:
    reference, output = as_strings(reference_words, output_words)
    places = (_place(reference, output, index) for index in range(len(output)))
    ranks = [place for place in places if place is not None]
    if len(ranks) < 2:  # there is no order to judge, which is no fault if the reference is a word
        in_order = float(len(ranks) == len(reference))
    else:
        in_order = _ascending_pairs(ranks) / math.comb(len(ranks), 2)
    brevity = min(1.0, math.exp(1 - len(reference) / len(output)))
    return float(in_order * (len(ranks) / len(output)) ** ALPHA * brevity**BETA)


def _place(reference: str, output: str, index: int) -> int | None:
    """Where the reference has this word, by the least context that is unique in both."""
    word = output[index]
    if word not in reference:
        return None
    if reference.count(word) == output.count(word) == 1:
        return reference.index(word)

    def unrepeated(phrase: str) -> bool:
        return _at_most_once(phrase, reference) and _at_most_once(phrase, output)

    # A longer phrase is never more frequent, so the width can be found by bisection. Trying
    # each in turn takes minutes on an output that loops.
    left = bisect_left(
        range(index + 1), True, key=lambda n: unrepeated(output[index - n : index + 1])
    )
    room = len(output) - index
    right = bisect_left(range(room), True, key=lambda n: unrepeated(output[index : index + n + 1]))
    on_left = reference.find(output[index - left : index + 1]) if left <= index else -1
    on_right = reference.find(output[index : index + right + 1]) if right < room else -1
    if on_left >= 0 and (on_right < 0 or left <= right):
        return on_left + left
    return on_right if on_right >= 0 else None


def _at_most_once(phrase: str, text: str) -> bool:
    first = text.find(phrase)
    return first < 0 or text.find(phrase, first + 1) < 0


def _ascending_pairs(ranks: list[int]) -> int:
    seen: list[int] = []
    pairs = 0
    for rank in ranks:
        pairs += bisect_left(seen, rank)
        insort(seen, rank)
    return pairs
