import re

from plait.documents.teaching import with_drills, with_slots
from plait.text.corpus import Corpus
from plait.text.slots import OTHER_SLOTS, SLOTS
from plait.text.trees import Tree


def test_a_span_on_both_sides_gets_one_slot_and_a_lone_one_stays():
    corpus = with_slots(Corpus.of(["Move %1 to %2 in 3 days"], ["%2 gets %1 in three days"]))
    first, second = re.findall(f"[{OTHER_SLOTS}]", corpus.source[0])
    assert corpus.source == [f"Move {first} to {second} in 3 days"]
    assert corpus.target == [f"{second} gets {first} in three days"]


def test_drills_mask_a_word_and_its_translation(toy):
    plain = [pair for pair in toy.unseen if not re.search(r"\d", pair[0])] * 5
    corpus = with_drills(Corpus.of(*map(list, zip(*plain, strict=True))))
    drills = corpus.take(range(len(plain), len(corpus)))
    assert len(drills) >= 0.02 * len(plain)
    for pair in zip(drills.source, drills.target, strict=True):
        source, target = (re.sub(f"[^{SLOTS} ]", "", side) for side in pair)
        assert source.strip()
        assert source == target  # the toy pair keeps its word order


def test_another_systems_output_is_masked_alike():
    views = {"source": ["Move %1 to %2"], "other": ["%2 has %10 and %1"]}
    corpus = with_slots(Corpus(views, ["%2 gets %1"]))
    first, second = re.findall(f"[{OTHER_SLOTS}]", corpus.source[0])
    assert corpus.views["other"] == [f"{second} has %10 and {first}"]


def test_a_tree_is_not_masked():
    tree = Tree(("Move", "%1"), (0, 1), ("root", "obj")).line()
    corpus = with_slots(Corpus({"source": ["Move %1"], "tree": [tree]}, ["%1 moves"]))
    assert ("%1" in corpus.source[0], corpus.views["tree"]) == (False, [tree])
