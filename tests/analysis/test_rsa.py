import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import pdist

from plait.analysis.rsa import cosines, similarity

ONE, OTHER = np.random.default_rng(0).normal(size=(2, 3, 12, 5))


def test_a_worked_example():
    # The cosines of the pairs are (0, c, c) and (c, 0, c), whatever the vectors' lengths.
    first, second = np.array([[[[1, 0], [0, 2], [3, 3]]], [[[1, 0], [1, 1], [0, 5]]]])
    assert similarity(cosines(first), cosines(second), np.arange(3)) == pytest.approx([-0.5])


def test_each_layer_agrees_with_scipy_on_a_group():
    rows = np.array([1, 4, 5, 9, 11])
    wanted = [
        stats.pearsonr(pdist(one[rows], "cosine"), pdist(other[rows], "cosine")).statistic
        for one, other in zip(ONE, OTHER, strict=True)
    ]
    assert similarity(cosines(ONE), cosines(OTHER), rows) == pytest.approx(wanted)


def test_turning_a_space_into_a_wider_one_changes_nothing():
    turn = np.linalg.qr(np.random.default_rng(1).normal(size=(9, 5)))[0].T
    found = similarity(cosines(ONE), cosines(7 * ONE @ turn), np.arange(12))
    assert found == pytest.approx([1, 1, 1])


def test_sentences_that_all_point_nearly_one_way_are_still_told_apart():
    near = (ONE / 1_000 + 1).astype(np.float32)
    assert similarity(cosines(near), cosines(ONE / 1_000 + 1), np.arange(12)) == pytest.approx(
        [1, 1, 1], abs=1e-4
    )


def test_a_collapsed_layer_has_no_similarity():
    assert similarity(cosines(ONE), cosines(np.ones_like(ONE)), np.arange(12)) == [None] * 3
