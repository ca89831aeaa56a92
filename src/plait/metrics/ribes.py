"""RIBES (Isozaki et al., 2010): how well the output keeps the reference's word order."""

import math
from bisect import bisect_left, insort
from collections.abc import Iterator
from typing import NamedTuple

from plait.metrics.edits import as_strings
from plait.metrics.metric import Array, MeanMetric, WordMetric, best_of
from plait.metrics.texts import Texts

ALPHA = 0.25  # the weight of precision
BETA = 0.10  # the weight of brevity


class Context(NamedTuple):
    width: int
    place: int  # in the reference


class Ribes(WordMetric, MeanMetric, frozen=True):
    def fractions(self, texts: Texts) -> Array:
        return best_of(_ribes, *self.tokens(texts))

    def settings(self, texts: Texts) -> dict[str, object]:
        return {**super().settings(texts), "alpha": ALPHA, "beta": BETA}


def _ribes(reference_words: list[str], output_words: list[str]) -> float:
    reference, output = as_strings(reference_words, output_words)
    ranks = _ranks(reference, output)
    if len(ranks) < 2:  # there is no order to judge, which is no fault if the reference is a word
        in_order = float(len(ranks) == len(reference))
    else:
        in_order = _ascending_pairs(ranks) / math.comb(len(ranks), 2)
    brevity = min(1.0, math.exp(1 - len(reference) / len(output)))
    return float(in_order * (len(ranks) / len(output)) ** ALPHA * brevity**BETA)


def _ranks(reference: str, output: str) -> list[int]:
    """Where the reference has each output word, by the least context that is unique in both."""
    last = len(reference) - 1
    backwards = reversed(list(_contexts(reference[::-1], output[::-1])))
    ranks = []
    for left, right in zip(backwards, _contexts(reference, output), strict=True):
        if left and (not right or left.width <= right.width):
            ranks.append(last - left.place)
        elif right:
            ranks.append(right.place)
    return ranks


def _contexts(reference: str, output: str) -> Iterator[Context | None]:
    """For each word, the shortest phrase that it begins which is found once in each text."""
    # The end of a repeated phrase is repeated too, so `end` never goes back. Starting afresh at
    # each word takes minutes on an output that loops.
    end = 0
    for start in range(len(output)):
        end = max(end, start + 1)
        while end <= len(output):
            phrase = output[start:end]
            if not (_repeated(phrase, output) or _repeated(phrase, reference)):
                break
            end += 1
        place = reference.find(output[start:end]) if end <= len(output) else -1
        yield Context(end - start, place) if place >= 0 else None


def _repeated(phrase: str, text: str) -> bool:
    first = text.find(phrase)  # `count` would miss copies that overlap
    return first >= 0 and text.find(phrase, first + 1) >= 0


def _ascending_pairs(ranks: list[int]) -> int:
    seen: list[int] = []
    pairs = 0
    for rank in ranks:
        pairs += bisect_left(seen, rank)
        insort(seen, rank)
    return pairs
