"""People's translations come back as they are."""

import polib
import pytest

from plait.system import Candidate
from plait.text.corpus import SOURCE

MEMORY = {
    "A dog.": "Un toutou !",
    "Stop. Wait.": "Halte-là.",
    "The big dog": "Le gros toutou.",
    "SAVE 12 FILES": "Enregistrer une douzaine",
    "The <b>cat</b>": "<b>Minou</b>",
    "&House": "&Logis",
    "%s sees %d": "%d vus par %s",
    "%(a)s and %(b)s": "%(b)s avec %(a)s",
    "In %(a)s": "Dedans",
    "%d dog": "%d toutou",
    "%d dogs": "%d toutous",
    "A <i>big <b>cat</b></i>": "</b>Gros<b> <i>minou</i>",
}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("\t A  dog. ", "\t Un toutou ! "),
        ("Stop. Wait.", "Halte-là."),
        ("SAVE 12 FILES", "Enregistrer une douzaine"),
        ("The <b>cat</b>", "<b>Minou</b>"),
        ("A cat. A dog. A house.", "Un chat. Un toutou ! Un maison."),
        ("<p>A dog.</p>", "<p>Un toutou !</p>"),
        ("A dog", "Un chien"),
    ],
)
def test_a_known_line_or_sentence_is_returned_as_it_is(around, line, expected):
    assert around(memory=MEMORY).translate(["A cat", line]) == ["Un chat", expected]


def test_it_is_sure_and_the_system_is_not_asked(around):
    translator = around(memory=MEMORY)
    views = {SOURCE: ["A dog."], "other": ["Le chien."]}
    assert translator.propose_from(views, count=3) == [[Candidate("Un toutou !", 1.0)]]
    assert translator.system.asked == []


def test_the_glossary_is_for_the_other_sentences(around):
    translator = around(memory=MEMORY).with_glossary([("dog", "cabot")])
    assert translator.translate(["A dog.", "The dog. A dog."]) == [
        "Un toutou !",
        "Le cabot. Un toutou !",
    ]


@pytest.mark.parametrize(
    ("text", "flag", "expected"),
    [
        ("The big dog\\n", "no-wrap", "Le gros toutou.\n"),
        ("&House", "no-wrap", "&Logis"),
        ("%(a)s and %(b)s", "python-format", "%(b)s avec %(a)s"),
        ("%s sees %d", "c-format", "%2$d vus par %1$s"),
        ("%s sees %d", "python-format", "%s voit %d"),
        ("In %(a)s", "python-format", "Dans %(a)s"),
    ],
)
def test_a_message_is_recalled_if_its_placeholders_fit(through, text, flag, expected):
    output = through(".po", f'#, {flag}\nmsgid "{text}"\nmsgstr ""\n', memory=MEMORY)
    assert polib.pofile(output)[0].msgstr == expected


def test_only_the_plural_forms_that_a_corpus_holds_are_recalled(through):
    entry = '#, c-format\nmsgid "%d dog"\nmsgid_plural "%d dogs"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    [found] = polib.pofile(through(".po", entry, target="ru", memory=MEMORY))
    assert found.msgstr_plural == {0: "%d toutou", 1: "%d chiens", 2: "%d toutous"}


@pytest.mark.parametrize(
    ("suffix", "text", "expected"),
    [
        (".html", "<h1>The big\n dog</h1>", "<h1>Le gros\n toutou.</h1>"),
        (".html", "<p>The <b>cat</b></p>", "<p><b>Minou</b></p>"),
        (".html", "A <i>big <b>cat</b></i>", "Un <i>grand <b>chat</b></i>"),
        (".md", "# Stop. Wait.\n", "# Halte-là.\n"),
        (".vtt", "WEBVTT\n\n0:1 --> 0:2\nA dog.\n", "WEBVTT\n\n0:1 --> 0:2\nUn toutou !\n"),
    ],
)
def test_in_documents(through, suffix, text, expected):
    assert through(suffix, text, memory=MEMORY) == expected
