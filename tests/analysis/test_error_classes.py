import pytest
from hypothesis import given
from hypothesis import strategies as st

import plait
from plait.analysis.error_classes import CLASSES, mark
from plait.analysis.lemmas import Lemmatiser


def errors(reference, output, language="en", **options):
    counts = plait.analyze_errors([reference], [output], language=language, **options)[0].counts
    return {name: counts[name] for name in CLASSES if counts[name]}


@pytest.mark.parametrize(
    ("language", "reference", "output", "expected"),
    [
        ("en", "She went home.", "she went home.", {}),
        ("en", "She went home.", "She goes home.", {"inflection": 1}),
        ("en", "She went home.", "She ran home.", {"lexical": 1}),
        ("en", "She went home.", "She went.", {"missing": 1}),
        ("en", "She went home.", "She went back home.", {"extra": 1}),
        ("en", "Today she went home.", "She went home today.", {"reordering": 1}),
        ("en", "the old and the new", "old and the new", {"missing": 1}),
        ("en", "a b c", "", {"missing": 3}),
        ("en", "We don’t know.", "We don't know.", {}),
        ("br", "Ma cʼhoar eo.", "Ma c’hoar eo.", {}),
        ("br", "Ma c'hoar eo.", "Ma breur eo.", {"lexical": 1}),
        ("fr", "Il boit l’eau.", "Il boit eau.", {"missing": 1}),
        ("fr", "Il parle d'eau.", "Il parle l'eau.", {"lexical": 1}),
        ("fr", "Je vois l'élève.", "Je vois les élèves.", {"inflection": 2}),
        ("ru", "Я вижу кошку.", "Я вижу кошка.", {"inflection": 1}),
        ("tr", "IŞIKLAR için geldi.", "ışık İÇİN geldi.", {"inflection": 1}),
        ("zh", "我今天去学校。", "今天我去学院。", {"reordering": 1, "lexical": 1}),
        ("ug", "ئۇ كىتابلارنى ئوقۇدى.", "ئۇ كىتابنى ئوقۇدى.", {"inflection": 1}),
        (
            "en",
            "Yesterday two old boats left the harbour before dawn",
            "two boat left the port before dawn yesterday again",
            {"inflection": 1, "reordering": 1, "missing": 1, "extra": 1, "lexical": 1},
        ),
    ],
)
def test_classes(language, reference, output, expected):
    assert errors(reference, output, language) == expected


@given(*[st.lists(st.sampled_from(["a", "as", "b", "bs", "c"]), max_size=8).map(" ".join)] * 2)
def test_the_classes_account_for_the_change_in_length(reference, output):
    marked = mark(*Lemmatiser("", lambda word: word[0]).analyse([reference, output], "en"))
    wanted, found = (
        list(side.values()) for side in (marked.reference_errors, marked.output_errors)
    )
    assert len(reference.split()) - len(wanted) == len(output.split()) - len(found)
    for paired in ("inflection", "reordering"):
        assert wanted.count(paired) == found.count(paired)
    assert "extra" not in wanted
    assert "missing" not in found


def test_the_nearest_reference_is_used():
    assert errors("x y z", "a b", extra_references=[["a b c"]]) == {"missing": 1}


@pytest.mark.parametrize(
    ("language", "line", "stated"),
    [
        ("en", "cats", "simplemma"),
        ("tur_Latn", "kediler", "simplemma"),
        ("hr", "mačke", "simplemma"),
        ("eu", "katuak", "Snowball stems, as there is no lemmatiser for eu"),
        ("br", "kizhier", "each word's first 4 letters, as there is no lemmatiser for br"),
        ("zh", "猫", "none"),
    ],
)
def test_the_source_of_lemmas_is_stated(language, line, stated):
    assert f"Lemmas: {stated}" in str(plait.analyze_errors([line], [line], language=language))


@pytest.mark.parametrize(
    "lemmas",
    [
        [["Kizhier\tkazh", "", "gazh\tkazh\tNOUN"]],
        [["gwelet kazh."], ["gwelet kazh."]],
        [["gwelet kazh ."], ["gwelet kazh ."]],
    ],
)
def test_the_users_lemmas(lemmas):
    pair = "Gwelet kizhier.", "Gwelet gazh."
    assert errors(*pair, "br") == {"lexical": 1}
    assert errors(*pair, "br", lemmas=lemmas) == {"inflection": 1}


@pytest.mark.parametrize("lemmas", ["voir le élève", "voir élève"])
def test_an_elided_word_may_have_a_lemma_of_its_own(lemmas):
    found = errors("Vois l'élève", "Voyez l'élève", "fr", lemmas=[[lemmas]] * 2)
    assert found == {"inflection": 1}


@pytest.mark.parametrize(
    ("lemmas", "message"),
    [
        ([["a\ta", "b b"]], "line 2: expected a word, a tab and its lemma"),
        ([["a b"], ["a"]], "lemmas 2, line 1: 1 lemmas for 2 words"),
        ([["a b"]] * 3, "3 files of lemmas for 2 texts"),
    ],
)
def test_lemmas_that_do_not_fit(lemmas, message):
    with pytest.raises(plait.PlaitError, match=message):
        errors("a b", "a c", lemmas=lemmas)
