"""What every metric is: statistics for each sentence, and a reduction of their sums."""

from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import ClassVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from plait.metrics.texts import Case, Columns, Texts
from plait.metrics.tokenizers import FOR_ANY_SCRIPT, Tokenizer

Array = NDArray[np.float64]


class Metric(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A metric. Its fields are the options that a user may set."""

    higher_is_better: ClassVar[bool] = True
    needs_reference: ClassVar[bool] = True
    needs_source: ClassVar[bool] = False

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


class WordMetric(Metric, frozen=True):
    """A metric that counts tokens. Without `tokenize`, the reference's script chooses them."""

    usual_tokenizer: ClassVar[Tokenizer] = "words"

    tokenize: Tokenizer | None = None
    case: Case = "lc"

    def tokens(self, texts: Texts) -> tuple[Columns, Columns]:
        return texts.tokens(self._tokenizer(texts), self.case)

    def settings(self, texts: Texts) -> dict[str, object]:
        return {"case": texts.case_name(self.case), "tok": self._tokenizer(texts)}

    def _tokenizer(self, texts: Texts) -> Tokenizer:
        if self.tokenize or self.usual_tokenizer in FOR_ANY_SCRIPT:
            return self.tokenize or self.usual_tokenizer
        return texts.unspaced_tokenizer or self.usual_tokenizer


class RateMetric(Metric, frozen=True):
    """Errors per 100 reference words. The statistics are kinds of error, and then the length."""

    higher_is_better = False

    def reduce(self, totals: Array) -> Array:
        errors, length = totals[..., :-1].sum(axis=-1), totals[..., -1]
        # Against a blank reference, any output at all is wholly wrong.
        return 100 * np.where(length > 0, ratio(errors, length), errors > 0)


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


def pairwise[Sentence: Sequence[str], Value](
    measure: Callable[[Sentence, Sentence], Value],
    references: Sequence[Sequence[Sentence]],
    outputs: Sequence[Sequence[Sentence]],
) -> Array:
    """`measure(reference, output)` for every pair, shaped (references, outputs, sentences, ...)."""
    return np.array(
        [
            [list(map(measure, reference, output, strict=True)) for output in outputs]
            for reference in references
        ],
        dtype=np.float64,
    )


def best_of[Sentence: Sequence[str]](
    measure: Callable[[Sentence, Sentence], float],
    references: Sequence[Sequence[Sentence]],
    outputs: Sequence[Sequence[Sentence]],
) -> Array:
    """Each sentence's highest score against any reference. A blank for a blank is perfect."""
    scores = pairwise(
        lambda wanted, found: measure(wanted, found) if wanted and found else wanted == found,
        references,
        outputs,
    )
    return np.asarray(scores.max(axis=0))


def best_reference(statistics: Array, merit: Array) -> Array:
    """For each sentence, the statistics against the reference with the highest merit."""
    best = merit.argmax(axis=0)[None, ..., None]
    return np.take_along_axis(statistics, best, axis=0).squeeze(axis=0)


def ratio(numerator: Array, denominator: Array) -> Array:
    """Division in which anything over zero is zero."""
    return np.asarray(numerator / np.where(denominator == 0, np.inf, denominator))
