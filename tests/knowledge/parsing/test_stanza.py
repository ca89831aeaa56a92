"""Against a stand-in with Stanza's documented interface, since its models are a large download."""

import sys
from types import SimpleNamespace as Thing

import pytest

from plait.errors import PlaitError
from plait.knowledge.parsing.source import ParserSettings, build, identity
from plait.knowledge.parsing.stanza import Stanza
from plait.system import Languages, Machine
from plait.text.trees import Multiword, Tree

ONE = Machine(1)


class Pipeline:
    def __init__(self, lang, processors, tokenize_no_ssplit, **options):
        assert "depparse" in processors and tokenize_no_ssplit
        if lang == "br":
            raise ValueError("No processors to load for language br.")

    def bulk_process(self, docs):
        return [Thing(sentences=[self.sentence(text)]) for text in docs]

    def sentence(self, text):
        words, tokens = [], []
        for token in text.split():
            forms = enumerate(["in", "dem"] if token == "im" else [token], len(words) + 1)
            own = [Thing(id=n, text=form, head=n - 1, deprel="dep") for n, form in forms]
            words += own
            tokens.append(Thing(text=token, words=own))
        return Thing(words=words, tokens=tokens)


@pytest.fixture(autouse=True)
def stanza(monkeypatch):
    module = Thing(__version__="1.10.1", Pipeline=Pipeline)
    monkeypatch.setitem(sys.modules, "stanza", module)
    return module


def test_its_sentences_become_trees():
    parser = build(ParserSettings("stanza:de"), None, ONE)
    assert list(map(Tree.parse, parser.translate(["im Haus", ""]))) == [
        Tree(("in", "dem", "Haus"), (0, 1, 2), ("dep",) * 3, (Multiword(1, 2, "im"),)),
        Tree(),
    ]


@pytest.mark.parametrize(("source", "code"), [("deu", "de"), ("zh-CN", "zh"), ("zh_TW", "zh-hant")])
def test_the_language_is_the_sources(source, code):
    assert build(ParserSettings("stanza"), Languages(source, "en"), ONE).recipe.language == code


def test_another_version_is_noticed(stanza, tmp_path, caplog):
    settings = ParserSettings("stanza:de")
    saved, name = build(settings, None, ONE).recipe, identity(settings, None)
    stanza.__version__ = "2.0"
    assert Stanza.load(tmp_path, saved, ONE).recipe.version == "2.0" and "1.10.1" in caplog.text
    assert identity(settings, None) != name


def test_what_is_missing_is_named(monkeypatch):
    for given, message in ("stanza:br", "no parser for br"), ("stanza", "language's code"):
        with pytest.raises(PlaitError, match=message):
            build(ParserSettings(given), None, ONE)
    monkeypatch.setitem(sys.modules, "stanza", None)
    with pytest.raises(PlaitError, match=r"\[stanza\]"):
        build(ParserSettings("stanza:de"), None, ONE)
