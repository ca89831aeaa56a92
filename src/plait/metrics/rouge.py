"""ROUGE-1, -2 and -L (Lin, 2004), on the words of any script."""

from typing import ClassVar, Literal

import numpy as np
from rapidfuzz.distance import LCSseq

from plait.metrics import ngrams
from plait.metrics.edits import as_strings
from plait.metrics.metric import Array, MeanMetric, WordMetric, pairwise, ratio
from plait.metrics.texts import Columns, Texts


class Rouge1(WordMetric, MeanMetric, frozen=True):
    usual_tokenizer = "alphanumeric"
    order: ClassVar[int] = 1
    variant: ClassVar[str] = "1"

    measure: Literal["f1", "recall", "precision"] = "f1"

    @property
    def title(self) -> str:
        return f"ROUGE-{self.variant}"

    def shared(self, references: Columns, outputs: Columns) -> Array:
        """How much each pair has in common, shaped (references, outputs, sentences)."""
        return ngrams.matches(references, outputs, self.order)[..., -1]

    def fractions(self, texts: Texts) -> Array:
        references, outputs = self.tokens(texts)
        wanted = ngrams.totals(references, self.order)[:, None, :, -1]
        found = ngrams.totals(outputs, self.order)[..., -1]
        out_of = {"f1": (wanted + found) / 2, "recall": wanted, "precision": found}[self.measure]
        scores = ratio(self.shared(references, outputs), out_of)
        both_blank = pairwise(lambda one, other: not one and not other, references, outputs)
        return np.asarray((scores + both_blank).max(axis=0))

    def settings(self, texts: Texts) -> dict[str, object]:
        return {**super().settings(texts), "stem": "none", "measure": self.measure}


class Rouge2(Rouge1, frozen=True):
    order = 2
    variant = "2"


class RougeL(Rouge1, frozen=True):
    """The longest common subsequence stands in for the shared words."""

    variant = "L"

    def shared(self, references: Columns, outputs: Columns) -> Array:
        return pairwise(lambda *pair: LCSseq.similarity(*as_strings(*pair)), references, outputs)
