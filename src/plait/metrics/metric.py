"""What every metric is: statistics for each sentence, and a reduction of their sums."""

from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import ClassVar, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from plait.metrics.texts import Texts

Array = NDArray[np.float64]
Sentence = TypeVar("Sentence", bound=Sequence[str])
Value = TypeVar("Value")


class Metric(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A metric. Its fields are the options that a user may set."""

    higher_is_better: ClassVar[bool] = True

    @property
    def title(self) -> str:
        """The name as papers print it."""
        return type(self).__name__.upper()

    def statistics(self, texts: Texts) -> Array:
        """Numbers that add up over sentences, shaped (outputs, sentences, statistics)."""
        raise NotImplementedError

    def reduce(self, totals: Array) -> Array:
        """Scores from sums of statistics: (..., statistics) to (...)."""
        raise NotImplementedError

    def sentence_scores(self, statistics: Array) -> Array:
        return self.reduce(statistics)

    def counts(self, totals: Array) -> dict[str, int]:
        """Whatever is reported beside one output's score."""
        return {}

    def settings(self, texts: Texts) -> dict[str, object]:
        """Every choice that the score depends on."""
        raise NotImplementedError

    def signature(self, texts: Texts) -> str:
        parts = {"nrefs": len(texts.references), **self.settings(texts), "plait": version("plait")}
        return "|".join(f"{key}:{value}" for key, value in parts.items())


class MeanMetric(Metric, frozen=True):
    """A metric whose score is the mean of its sentences' scores."""

    def fractions(self, texts: Texts) -> Array:
        """Scores on a scale of 0 to 1, shaped (outputs, sentences)."""
        raise NotImplementedError

    def statistics(self, texts: Texts) -> Array:
        fractions = self.fractions(texts)
        return np.stack([fractions, np.ones_like(fractions)], axis=-1)

    def reduce(self, totals: Array) -> Array:
        return 100 * totals[..., 0] / totals[..., 1]


def pairwise(
    measure: Callable[[Sentence, Sentence], Value],
    references: Sequence[Sequence[Sentence]],
    outputs: Sequence[Sequence[Sentence]],
) -> Array:
    """`measure(reference, output)` for every pair, shaped (references, outputs, sentences, ...)."""
    return np.array(
        [[list(map(measure, reference, output)) for output in outputs] for reference in references],
        dtype=np.float64,
    )


def best_reference(statistics: Array, merit: Array) -> Array:
    """For each sentence, the statistics against the reference with the highest merit."""
    return np.take_along_axis(statistics, merit.argmax(axis=0)[None, ..., None], axis=0)[0]


def ratio(numerator: Array, denominator: Array) -> Array:
    """Division in which anything over zero is zero."""
    return numerator / np.where(denominator == 0, np.inf, denominator)
