"""Levenshtein similarity: one minus the character edit distance over the longer length."""

from rapidfuzz.distance.Levenshtein import normalized_similarity

from plait.metrics.metric import Array, MeanMetric, best_of
from plait.metrics.texts import Case, Texts


class Levenshtein(MeanMetric, frozen=True):
    case: Case = "mixed"

    @property
    def title(self) -> str:
        return "Levenshtein"

    def fractions(self, texts: Texts) -> Array:
        return best_of(_similarity, *texts.cased(self.case))

    def settings(self, texts: Texts) -> dict[str, object]:
        return {"case": texts.case_name(self.case), "unit": "char", "norm": "longer"}


def _similarity(reference: str, output: str) -> float:
    return normalized_similarity(reference.strip(), output.strip())
