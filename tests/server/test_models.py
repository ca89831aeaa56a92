"""What the server knows about its models."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plait import PlaitError
from plait.api.serving import Model, Shelf, language_name
from plait.combination.pipeline import Echo
from plait.documents.profile import Profile
from plait.documents.translator import Translator

COPIER = Model(Translator(Echo("source"), Profile.blank("de", "en")))
TEXTS = st.lists(st.sampled_from(["Hund", "Ja.", "?", "a.de/?B", " ", "\n", "\r\n", "好。", "12"]))


@given(st.lists(TEXTS.map("".join), max_size=3))
def test_no_line_or_word_is_lost(texts):
    for text, whole, parts in zip(
        texts, COPIER.translate(texts), COPIER.sentences(texts), strict=True
    ):
        joined = "".join(part.before + part.text for part in parts)
        assert "".join(whole.split()) == "".join(joined.split()) == "".join(text.split())
        assert (whole.count("\n"), whole.count("\r")) == (text.count("\n"), text.count("\r"))
        assert joined.count("\n") == text.rstrip().count("\n")


def test_sentences_are_spaced_as_the_target_wants(fake):
    model = fake("zh", words={"好。": "Good.", "不。": "vielleicht."})
    [found] = model.sentences(["好。不。\n\n  See https://a.example/?Q=1"])
    assert [(s.before, s.text, s.doubtful) for s in found] == [
        ("", "Good.", False),
        (" ", "vielleicht.", True),
        ("\n\n  ", "See https://a.example/?Q=1", False),
    ]


def test_proposals(fake):
    model = fake(views={"rules": {"Hund": "canine"}, "gloss": {"Der": "the"}})
    assert model.proposals(["Der Hund"]) == [{"rules": "Der canine", "gloss": "the Hund"}]
    assert fake().proposals(["Der Hund"]) == [{}]


def test_a_view_that_is_no_translation_proposes_nothing(fake):
    translator = fake(views={"rules": {"Hund": "canine"}, "tree": {}}).translator
    translator.system.views["tree"].translates = False
    assert Model(translator).proposals(["Hund"]) == [{"rules": "canine"}]


def test_a_known_line_is_not_cut(fake):
    translator = fake().translator
    translator.memory = {"Der Hund. Die Katze.": "Pets."}
    [found] = Model(translator).sentences(["Der Hund. Die Katze.\nDer Hund."])
    assert [(s.text, s.confidence) for s in found] == [("Pets.", 1.0), ("The dog.", 0.9)]


def test_codes_are_matched_loosely_but_scripts_are_not(fake):
    shelf = Shelf([german := fake(), latin := fake("en", "sr-Latn")])
    assert shelf.find("deu", "EN-us") is german
    assert shelf.find("en", "sr") is shelf.find("en", "sr_latn") is latin
    assert shelf.find("en", "en") is None
    for pair in ("en", "sr-Cyrl"), ("fr", "fr"):
        with pytest.raises(PlaitError, match="No model here"):
            shelf.find(*pair)


def test_one_model_for_each_pair(fake):
    with pytest.raises(PlaitError, match="Two models translate from de to en"):
        Shelf([fake(), fake()])


def test_names():
    names = [language_name(code) for code in ("bre", "pt-BR", "qaa")]
    assert names == ["Breton", "Portuguese (pt-BR)", "qaa"]


def test_languages_that_the_identifier_lacks(fake):
    models = [fake(code) for code in ("deu", "qaa", "qab")]
    models[1].alphabet, models[2].alphabet = frozenset("abcdefgh "), frozenset("ᏣᎳᎩ ")
    texts = ["Der Hund rennt über die Straße.", "ᏣᎳᎩ ᏣᎳᎩ", "gaha bada dahaga"]
    best = [found[0] for found in Shelf(models).detect(texts)]
    assert [one.language for one in best] == ["deu", "qab", "qaa"]
    assert best[0].confidence > 50
    assert best[1].confidence == best[2].confidence == 0


def test_text_in_a_language_that_is_not_served_gets_no_confidence(fake):
    [[found]] = Shelf([fake()]).detect(["Le chien traverse la rue en courant."])
    assert found.language == "de"
    assert found.confidence < 5


def test_a_translator_without_languages_is_refused(toy, run):
    assert "names no languages" in run("serve", f"dictionary:{toy.dictionary}", "--port", 0)[2]
