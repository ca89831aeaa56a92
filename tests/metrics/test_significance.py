import numpy as np
import pytest
from scipy import stats

import plait
from plait.metrics.bleu import Bleu
from plait.metrics.levenshtein import Levenshtein
from plait.metrics.significance import Bootstrap, paired_t_test
from plait.metrics.texts import Texts


def test_equal_systems_differ_one_time_in_twenty(wmt):
    references, outputs = wmt
    texts = Texts([references[0][:400]], [outputs[name][:400] for name in ("LT22", "PROMT")])
    one, other = Bleu().statistics(texts)
    random = np.random.default_rng(0)
    p_values = []
    for seed in range(10):
        swaps = random.random((60, 400, 1)) < 0.5
        mixed = np.concatenate([np.where(swaps, one, other), np.where(swaps, other, one)])
        bootstrap = Bootstrap(Bleu(), mixed, 500, seed)
        p_values += [bootstrap.p_value(trial, 60 + trial) for trial in range(60)]
    assert 0.03 <= np.mean(np.array(p_values) < 0.05) <= 0.075


def test_for_a_mean_the_bootstrap_agrees_with_theory():
    random = np.random.default_rng(0)
    first = random.random(500)
    second = first + random.normal(0.01, 0.1, 500)
    statistics = np.stack([[first, second], np.ones((2, 500))], axis=-1)
    bootstrap = Bootstrap(Levenshtein(), statistics, 5000, 1)
    theory = stats.norm.interval(0.95, 100 * first.mean(), 100 * stats.sem(first))
    assert bootstrap.interval(0) == pytest.approx(theory, abs=0.15)
    assert bootstrap.p_value(0, 1) == bootstrap.p_value(1, 0)
    assert bootstrap.p_value(0, 1) == pytest.approx(stats.ttest_rel(first, second).pvalue, abs=0.02)


@pytest.mark.parametrize(
    ("sentences", "verdict"), [(1, "could be chance"), (5, "could be chance"), (6, "better")]
)
def test_a_handful_of_sentences_proves_nothing(sentences, verdict):
    reference = ["a b c d"] * sentences
    scores = plait.score(reference, ["a b x y"] * sentences, reference, t_test=True)
    assert scores.compare(0, 1, "chrf").verdict == verdict
    assert scores.compare(0, 1, "chrf").t_test.p == 2 / 2**sentences


def test_identical_systems():
    scores = plait.score(["a b", "c d"] * 9, *[["a b", "c x"] * 9] * 2, t_test=True)
    test = scores.compare(0, 1, "chrf")
    assert (test.difference, test.p, test.t_test.t, test.t_test.p) == (0, 1, None, 1)
    assert "chrF2: the scores are the same." in scores.verdicts()


def test_t_test():
    first, second = np.random.default_rng(0).random((2, 30))
    ours, theirs = paired_t_test(first, second), stats.ttest_rel(second, first)
    assert (ours.t, ours.p) == pytest.approx((theirs.statistic, theirs.pvalue))
    assert ours.mean == pytest.approx(second.mean() - first.mean())
    assert ours.deviation == pytest.approx(stats.tstd(second - first))


def test_rounding_error_is_not_evidence():
    # Each sentence gains one word in three, but 100 - 66.67 and 66.67 - 33.33 differ as floats.
    outputs = ["x x y", "a x y"], ["a x y", "a b y"]
    test = plait.score(["a b c"] * 2, *outputs, metrics="wer", t_test=True).compare(0, 1, "wer")
    assert (test.t_test.t, test.t_test.p) == (None, 0.5)
