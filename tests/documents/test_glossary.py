"""A glossary's terms appear, and the rest of the sentence stays as it was."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plait.errors import PlaitError
from plait.text.corpus import SOURCE
from plait.text.slots import OTHER_SLOTS

TERMS = [
    ("dog", "cabot"),
    ("dog", "toutou"),
    ("big dog", "molosse"),
    ("Fox", "Renard"),
    ("C++", "Cplus"),
    ("Windows 11", "Fenêtres XI"),
    ("house", "maison"),
    ("github", "GitHub"),
]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("The red dog sees a cat.", "Le cabot rouge voit un chat."),
        ("Dog and cat.", "Cabot et chat."),
        ("THE DOG SEES A CAT.", "LE CABOT VOIT UN CHAT."),
        ("The big dog sees a dog.", "Le molosse voit un cabot."),
        ("The big-dog sees.", "Le molosse voit."),
        ("A dog sees a dog. A dog.", "Un cabot voit un cabot. Un cabot."),
        ("The dogs and a cat.", "Le cabots et un chat."),
        ("A Fox sees a fox.", "Un Renard voit un xof."),
        ("A cat in C++ and C.", "Un chat dans Cplus et C."),
        ("A cat in Windows 11 and 12.", "Un chat dans Fenêtres XI et 12."),
        ("A <b>red</b> <i>dog</i> sees.", "Un <i>cabot</i> <b>rouge</b> voit."),
        ("A {dog} in https://example.org/dog", "Un {dog} dans https://example.org/dog"),
        ("A hotdog", "Un godtoh"),
    ],
)
def test_a_term_takes_the_place_of_the_systems_word(around, line, expected):
    assert around().with_glossary(TERMS).translate([line]) == [expected]


@pytest.mark.parametrize("has", ["Le cabot dort.", "Cabot !", "Les cabots dorment.", "Un toutou."])
def test_a_translation_that_has_the_term_is_left_alone(around, has):
    translator = around(lambda _: has).with_glossary(TERMS)
    assert translator.translate(["The dog sleeps."]) == [has]
    assert translator.system.asked == ["The dog sleeps."]


@pytest.mark.parametrize(
    ("line", "cell", "expected"),
    [
        ("A horse.", "cheval", "Cheval ici."),
        ("The horses.", "cheval", "Chevaux ici."),
        ("A horse.", "cheval*", "Chevaux ici."),
        ("A horse.", "cheval; chevaux", "Chevaux ici."),
    ],
)
def test_a_term_keeps_its_letters_unless_it_is_inflected_or_starred(around, line, cell, expected):
    translator = around(lambda _: "Chevaux ici.").with_glossary([("horse", cell)])
    assert translator.translate([line]) == [expected]


def test_a_longer_word_is_not_the_term(around):
    translator = around(lambda text: text.replace("tool", "application"), "en", "en")
    assert translator.with_glossary([("tool", "app")]).translate(["A tool."]) == ["A app."]


def test_with_no_table_of_forms_a_suffix_is_allowed(around):
    translator = around(lambda _: "Kitablar bar.", "en", "ug").with_glossary([("book", "kitab")])
    assert translator.translate(["A book."]) == ["Kitablar bar."]


def test_a_term_gets_the_glossarys_capitals(around):
    translator = around("copy").with_glossary(TERMS)
    assert translator.translate(["On github now."]) == ["On GitHub now."]


def test_a_word_that_the_system_garbles_is_translated_as_a_slot(around):
    def system(text):
        has_slot = OTHER_SLOTS[0] in text
        return (
            f"Je vois le {OTHER_SLOTS[0]} ici." if has_slot else "Bof." if " " in text else "Zut."
        )

    translator = around(system).with_glossary(TERMS)
    assert translator.translate(["I see the dog here."]) == ["Je vois le cabot ici."]


def test_terms_in_scripts_without_spaces(around):
    words = {"我": "I ", "喜欢": "like ", "小狗": "puppies", "。": "."}
    translator = around(
        lambda text: re.sub("|".join(words), lambda m: words[m[0]], text), "zh", "en"
    )
    assert translator.with_glossary([("小狗", "whelps")]).translate(["我喜欢小狗。"]) == [
        "I like whelps."
    ]
    back = {"I ": "我", "like ": "喜欢", "tea": "茶水", ".": "。"}
    translator = around(
        lambda text: re.sub(r"I |like |tea|\.", lambda m: back[m[0]], text), "en", "zh"
    )
    assert translator.with_glossary([("tea", "香茗")]).translate(["I like tea."]) == [
        "我喜欢香茗。"
    ]


def test_terms_appear_when_a_view_is_supplied(around):
    views = {SOURCE: ["The dog sees."], "other": ["Le chien voit."]}
    [[found]] = around("one word").with_glossary(TERMS).propose_from(views)
    assert "cabot" in found.text.lower()


@given(st.lists(st.sampled_from(["the", "dog", "Fox", "cat.", "12", "{0}", "<b>house</b>", "C++"])))
def test_terms_and_placeholders_appear_whatever_the_system_does(around, any_system, words):
    line = " ".join(words)
    [output] = around(any_system, "und", "und").with_glossary(TERMS).translate([line])
    for word, term in ("dog", "cabot"), ("Fox", "renard"), ("house", "maison"), ("C++", "cplus"):
        assert (word in line) <= (term in output.lower())
    for kept in "12", "{0}", "<b>", "</b>":
        assert output.count(kept) == line.count(kept)


def test_the_translator_that_it_was_made_from_is_unchanged(around):
    translator = around()
    assert translator.with_glossary({"dog": "cabot"}).translate(["A dog"]) == ["Un cabot"]
    assert translator.translate(["A dog"]) == ["Un chien"]
    with pytest.raises(PlaitError, match="pairs"):
        translator.with_glossary("terms.tsv")
