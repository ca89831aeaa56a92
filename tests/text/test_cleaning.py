import pytest
from hypothesis import given
from hypothesis import strategies as st

from plait.text.cleaning import TRAINING_RULES, Sieve, normalize
from plait.text.corpus import Corpus


@pytest.mark.parametrize(
    ("text", "normal"),
    [
        ("  a \t b\u2028c\rd\x85e ", "a b c d e"),
        ("a\x00b \x07 c\ufeff", "ab c"),
        ("e\u0301te\x00\u0301", "été"),
        ("\xa0\u3000", ""),
    ],
)
def test_normalize(text, normal):
    assert normalize(text) == normal


@pytest.mark.parametrize(
    "text", ["12 m²", "می\u200cروم", "👩\u200d💻", "Oui\u202f! 5\xa0km", "c'h c’h cʼh", "好，１"]
)
def test_spelling_is_left_alone(text):
    assert normalize(text) == text


@given(st.text())
def test_normal_text_is_one_line_and_stays_as_it_is(text):
    normal = normalize(text)
    assert len(normal.splitlines()) <= 1
    assert normalize(normal) == normal


def reasons(pairs):
    sieve = Sieve(Corpus.of(*map(list, zip(*pairs, strict=True))))
    sieve.apply(TRAINING_RULES)
    return dict(sieve.rejects())


@pytest.mark.parametrize(
    ("pair", "reason"),
    [
        (("", "Yes"), "blank on one side"),
        (("Satz 1", "Line 1"), "duplicate"),
        (("a" * 2001, "b" * 2000), "longer than 2,000 characters"),
        (("Ja", "word " * 10), "one side far longer than the other"),
        (("Satz 1", "Sentence 1"), None),
        (("OK", "Go ahead and apply it"), None),
    ],
)
def test_rules(pair, reason):
    usual = [(f"Satz {number}", f"Line {number}") for number in range(5)]
    assert reasons([*usual, pair]) == ({5: reason} if reason else {})


@pytest.mark.parametrize("step", [1, -1])
def test_length_is_judged_against_the_corpus(step):
    terse = [("字" * length, "x" * 5 * length) for length in (10, 40, 100)]
    pairs = [pair[::step] for pair in [*terse, ("字" * 40, "x" * 20)]]
    assert reasons(pairs) == {3: "one side far longer than the other"}
