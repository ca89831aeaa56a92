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
        # As in the other metrics, neither the kind nor the number of spaces matters.
        references, outputs = (
            [[" ".join(line.split()) for line in column] for column in side]
            for side in texts.cased(self.case)
        )
        return best_of(normalized_similarity, references, outputs)

    def settings(self, texts: Texts) -> dict[str, object]:
        return {"case": texts.case_name(self.case), "unit": "char", "norm": "longer"}
