import statistics

import pytest

import plait

WORDS = list("abcdefghij")


def dropping(count):
    return [" ".join(WORDS[count:])] * 10


def test_rates_and_change():
    outputs = {"old": dropping(4), "new": [line + " z" for line in dropping(1)]}
    counts = plait.analyze_errors(dropping(0), outputs, language="en")
    new = counts["new"]
    assert (new.reference_words, new.counts["missing"], new.rates["missing"]) == (100, 10, 10)
    assert (new.change["missing"], new.change["word_choice"]) == (-75, -50)
    assert (new.change["extra"], new.change["lexical"]) == (None, 0)
    assert new.p["missing"] < 0.05 < new.p["lexical"]
    assert "* -75.0%" in str(counts)


def test_only_sentences_whose_total_differs_count_towards_its_p():
    # Nineteen sentences trade one class of error for another. The other five are put right.
    outputs = ["a b"] * 24, ["a b x"] * 19 + ["a b c"] * 5
    new = plait.analyze_errors(["a b c"] * 24, *outputs, language="en")[1]
    assert new.p["total"] == 2 / 2**5


def test_with_several_references_the_change_is_that_of_the_rates():
    outputs = ["a b c x"], ["p q r s t u v x"]
    counts = plait.analyze_errors(
        ["a b c d"], *outputs, extra_references=[["p q r s t u v w"]], language="en"
    )
    assert [system.rates["total"] for system in counts.systems] == [25, 12.5]
    assert counts[1].change["total"] == -50


def test_change_is_over_all_pairs_of_runs():
    outputs = [dropping(count) for count in (2, 4, 1, 3)]
    baseline, system = plait.analyze_errors(dropping(0), outputs, language="en", runs=2).runs
    changes = [-50, 50, -75, -25]
    assert baseline.counts["total"] == pytest.approx((30, statistics.stdev([20, 40])))
    assert system.change["total"] == pytest.approx((-25, statistics.stdev(changes)))
