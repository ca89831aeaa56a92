import json

import pytest

import plait
from plait.knowledge.memory import Memory, MemorySettings

PAIRS = [
    ("Save the current file", "Enregistrer le fichier actuel"),
    ("Close the current window now", "Fermer la fenêtre actuelle"),
    ("今天天气很好", "Il fait beau"),
]


@pytest.mark.parametrize(
    ("sentence", "match", "likeness"),
    [
        ("save the current FILE", PAIRS[0][1], 1),
        ("Save the current page", PAIRS[0][1], 0.75),
        ("Close the other window now", PAIRS[1][1], 0.8),
        ("明天天气很好", PAIRS[2][1], 5 / 6),
        ("Print the page at once", "", 0),
        ("", "", 0),
    ],
)
def test_the_likest_sentence_is_found(sentence, match, likeness):
    [[found]] = Memory(MemorySettings(), PAIRS).propose([sentence])
    assert found == (match, pytest.approx(likeness))


def test_an_empty_memory_matches_nothing():
    assert Memory(MemorySettings(), []).translate(["Save"]) == [""]


@pytest.fixture(scope="module")
def remembering(toy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("memory") / "model"
    toy.train(folder, knowledge="memory")
    return folder


def test_the_whole_corpus_comes_back_but_dev_scores_do_not_gain(remembering, toy):
    pairs = [line.split("\t") for line in toy.corpus.read_text(encoding="utf-8").splitlines()]
    sources, targets = map(list, zip(*pairs, strict=True))
    assert plait.load(remembering).translate(sources) == targets
    card = json.loads((remembering / "card.json").read_text())
    assert card["dev"]["scores"]["bleu"] < 50 > card["views"]["memory"]["scores"]["bleu"]


def test_named_dev_and_test_text_stays_out_of_the_memory(toy, tmp_path):
    lines = toy.corpus.read_text(encoding="utf-8").splitlines(keepends=True)
    for name, some in ("a.tsv", lines[:20]), ("b.tsv", lines[20:40]):
        (tmp_path / name).write_text("".join(some), encoding="utf-8")
    held = {"dev": tmp_path / "a.tsv", "test": tmp_path / "b.tsv"}
    toy.train(tmp_path / "m", recipe="memory", **held)
    saved = b"".join(path.read_bytes() for path in (tmp_path / "m").iterdir()).decode()
    is_saved = [f'"{line.split(chr(9))[0]}"' in saved for line in lines[:60]]
    assert not any(is_saved[:40]) and all(is_saved[40:])


def test_another_memory_can_be_given_when_translating(model, tmp_path):
    (tmp_path / "more.tsv").write_text("Der hund.\tA hound!\n", encoding="utf-8")
    translator = plait.load(model, knowledge=f"memory:{tmp_path / 'more.tsv'}")
    assert translator.translate(["Der hund."]) == ["A hound!"]
    with pytest.raises(plait.PlaitError, match="memory:FILE"):
        plait.load(model, knowledge="memory")
