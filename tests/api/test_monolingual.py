import json
from types import SimpleNamespace

import pytest

import plait
from plait.api.training.monolingual import read_monolingual
from plait.recipes import enriching
from plait.system import Budget, Languages, Machine
from plait.text.corpus import Corpus

TRAIN = Corpus.of(["Der Hund schläft.", "Die Katze isst."], ["The dog sleeps.", "The cat eats."])
HELD_OUT = Corpus.of(["Ein Vogel singt. Er fliegt."], ["A bird sings. It flies."])


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "mono.txt").write_bytes(text.encode(encoding))
    languages = Languages("de", "en")
    return read_monolingual(tmp_path / "mono.txt", TRAIN, HELD_OUT, languages, "utf-8", [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_paragraphs_become_new_sentences_each_once(tmp_path, encoding):
    text = "The dog eats. The cat sleeps.\r\n\r\nThe dog eats.\r\nthe dog sleeps\r\n"
    assert read(tmp_path, text, encoding) == ["The dog eats.", "The cat sleeps."]


def test_a_budget_bounds_the_text_that_is_counted_and_translated():
    lines, machine = [f"Sentence number {n}." for n in range(100_000)], Machine(1)
    timed, stepped = (
        SimpleNamespace(budget=b, machine=machine) for b in (Budget(0.1), Budget(steps=1))
    )
    assert 0 < len(enriching.worth_counting(lines, timed)) < len(lines) / 2
    assert enriching.worth_counting(lines, stepped) is lines
    corpus = Corpus.of(lines, lines)
    plain, viewed = (enriching.worth_translating(lines, corpus, views, timed) for views in (0, 1))
    assert len(viewed) == pytest.approx(len(plain) / 2, abs=1)


def test_no_held_out_sentence_gets_in(tmp_path):
    text = "A bird sings. It flies.\nThe dog eats. IT FLIES!\n"
    assert read(tmp_path, text) == ["The dog eats."]


@pytest.mark.parametrize(
    ("text", "message"),
    [("Der Hund isst.\n", "looks more like de than en"), ("\nThe cat eats.\n", "no sentence")],
)
def test_useless_text_is_refused(tmp_path, text, message):
    with pytest.raises(plait.PlaitError, match=message):
        read(tmp_path, text)


def test_real_pairs_are_repeated_so_as_not_to_drown():
    made_up = Corpus({"source": ["x"] * 12, enriching.MADE_UP: ["yes"] * 12}, ["y"] * 12)
    mixed = enriching.extended(TRAIN, made_up)
    assert enriching.apart(mixed)[0].target == TRAIN.target
    assert enriching.balanced(mixed).target.count("The dog sleeps.") == 3
    assert enriching.balanced(TRAIN) is TRAIN


@pytest.mark.parametrize("recipe", ["transformer", "pbmt"])
def test_a_word_that_only_the_monolingual_text_has_reaches_the_model(toy, tmp_path, recipe):
    lines = [f"{target[:-1]} zebra." for _, target in toy.unseen]
    (tmp_path / "mono.en").write_text("\n".join(lines), encoding="utf-8")
    knowledge = f"mono:{tmp_path / 'mono.en'}"
    system = toy.train(tmp_path / "m", recipe=recipe, knowledge=knowledge).system
    assert json.loads((tmp_path / "m" / "card.json").read_text())["data"]["mono"] == len(lines)
    if recipe == "pbmt":
        assert "zebra" in system.model.codec.target.words
    else:
        assert set(system.subwords.encode(["zebra"])[0]) <= set(system.weights["outputs"].tolist())
