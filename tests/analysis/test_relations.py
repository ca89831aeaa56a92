import numpy as np
import pytest
from scipy import stats

from plait.analysis.relations import by_relation, correlate, worst_rows


@pytest.mark.parametrize(
    ("merits", "percent", "rows"),
    [
        ([9, 1, 8, 0, 7, 6, 5, 2, 4, 3], 30, [1, 3, 7]),
        ([5, 5, 1, 5], 50, [0, 2]),
        ([3, 2], 1, [1]),
        ([3, 2], 100, [0, 1]),
    ],
)
def test_the_worst_rows(merits, percent, rows):
    assert worst_rows(np.array(merits), percent).tolist() == rows


def test_a_sentence_counts_once_for_a_relation_and_subtypes_stay_apart():
    groups = by_relation([["obl", "det", "det"], ["obl:agent"], ["obl", "det"], ["obl"]])
    found = [(relation, rows.tolist()) for relation, rows in groups.items()]
    assert found == [("obl", [0, 2, 3]), ("det", [0, 2]), ("obl:agent", [1])]


@pytest.mark.parametrize("count", [3, 4, 40])
def test_the_correlation_is_scipys(count):
    points = np.random.default_rng(count).normal(size=(count, 2))
    found, wanted = correlate(points.tolist()), stats.pearsonr(*points.T)
    assert (found.r, found.p) == pytest.approx((wanted.statistic, wanted.pvalue))


@pytest.mark.parametrize("points", [[], [(0, 1), (1, 2)], [(0, 1), (1, 1), (2, 1)]])
def test_too_few_points_or_a_constant_give_no_correlation(points):
    assert correlate(points) is None
