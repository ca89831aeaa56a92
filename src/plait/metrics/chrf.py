"""chrF and chrF++ (Popović, 2015 and 2017), as sacreBLEU computes them."""

import string
from collections.abc import Callable, Sequence
from typing import Annotated

import msgspec
import numpy as np

from plait.metrics import ngrams
from plait.metrics.metric import Array, Metric, best_reference, ratio
from plait.metrics.texts import Case, Texts


class Chrf(Metric, frozen=True):
    """Statistics: matches, output n-grams and reference n-grams, each by order."""

    beta: Annotated[float, msgspec.Meta(ge=0, le=1000)] = 2
    char_order: Annotated[int, msgspec.Meta(ge=1, le=20)] = 6
    word_order: Annotated[int, msgspec.Meta(ge=0, le=20)] = 0
    case: Case = "mixed"

    @property
    def title(self) -> str:
        return f"chrF{self.beta:g}" + "+" * self.word_order

    def statistics(self, texts: Texts) -> Array:
        statistics = self._against_each(texts.cased(self.case))
        return best_reference(statistics, self.reduce(statistics))

    def pairwise(self, texts: Texts) -> Array:
        """Sentence scores of the outputs against each other: [as reference, scored, sentences]."""
        return self.reduce(self._against_each(texts.cased(self.case)[1:]))

    def _against_each(self, sides: Sequence[list[list[str]]]) -> Array:
        counts = _counts(sides, _characters, self.char_order)
        if self.word_order:
            counts = np.concatenate([counts, _counts(sides, _words, self.word_order)], axis=-1)
        return counts.reshape(*counts.shape[:3], -1)

    def reduce(self, totals: Array) -> Array:
        matches, found, wanted = np.split(totals, 3, axis=-1)
        orders = ((found > 0) & (wanted > 0)).sum(axis=-1, dtype=np.float64)
        precision = ratio(ratio(matches, found).sum(axis=-1), orders)
        recall = ratio(ratio(matches, wanted).sum(axis=-1), orders)
        weight = self.beta**2
        return 100 * ratio((1 + weight) * precision * recall, weight * precision + recall)

    def settings(self, texts: Texts) -> dict[str, object]:
        return {
            "case": texts.case_name(self.case),
            "eff": "yes",
            "nc": self.char_order,
            "nw": self.word_order,
            "space": "no",
            "beta": f"{self.beta:g}",
        }


class ChrfPlusPlus(Chrf, frozen=True):
    word_order: Annotated[int, msgspec.Meta(ge=0, le=20)] = 2


def _counts(
    sides: Sequence[list[list[str]]], split: Callable[[str], Sequence[str]], order: int
) -> Array:
    """Shaped (references, outputs, sentences, 3, order). One side alone is both."""
    tokens = [[list(map(split, column)) for column in side] for side in sides]
    references, outputs = tokens[0], tokens[-1]
    wanted = ngrams.totals(references, order)[:, None]
    # An order that the reference is too short to have is not held against the output.
    found = ngrams.totals(outputs, order) * (wanted > 0)
    matches = ngrams.matches(references, outputs, order)
    return np.stack(np.broadcast_arrays(matches, found, wanted), axis=-2)


def _characters(line: str) -> str:
    return "".join(line.split())


def _words(line: str) -> list[str]:
    """chrF++ parts one ASCII mark from a word: from its end if it can, else from its start."""
    words = []
    for word in line.split():
        if len(word) > 1 and word[-1] in string.punctuation:
            words += [word[:-1], word[-1]]
        elif len(word) > 1 and word[0] in string.punctuation:
            words += [word[0], word[1:]]
        else:
            words.append(word)
    return words
