"""Word error rate: substitutions, deletions and insertions over the reference's length."""

from collections import Counter

from rapidfuzz.distance import Levenshtein

from plait.metrics.edits import as_strings
from plait.metrics.metric import Array, RateMetric, WordMetric, best_reference, pairwise
from plait.metrics.texts import Case, Texts

EDITS = {"replace": "substitutions", "delete": "deletions", "insert": "insertions"}


class Wer(WordMetric, RateMetric, frozen=True):
    """Each sentence is scored against the reference that gives it the lowest rate."""

    usual_tokenizer = "none"

    case: Case = "mixed"

    def statistics(self, texts: Texts) -> Array:
        statistics = pairwise(_count, *self.tokens(texts))
        return best_reference(statistics, -self.reduce(statistics))

    def counts(self, totals: Array) -> dict[str, int]:
        return dict(zip([*EDITS.values(), "words"], map(int, totals), strict=True))


def _count(reference: list[str], output: list[str]) -> list[int]:
    edits = Counter(
        edit[0] for edit in Levenshtein.editops(*as_strings(reference, output)).as_list()
    )
    return [*(edits[kind] for kind in EDITS), len(reference)]
