"""Splits, features and scores, apart from any training."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_rel

from plait import PlaitError
from plait.analysis.probes.features import Features
from plait.analysis.probes.fitting import IGNORED, Task
from plait.analysis.probes.scores import Difference, Tally
from plait.analysis.probes.splits import Split, SplitSettings, make_splits
from plait.analysis.probes.words import Words, among, numbered
from plait.formats.conllu import Sentence
from plait.text.trees import Tree


def words_of(*trees):
    return Words(
        [
            Sentence("", text, Tree(tuple(text.split()), heads, ("dep",) * len(heads)), 1, "")
            for text, heads in trees
        ]
    )


@st.composite
def heads(draw):
    order = draw(st.permutations(range(1, draw(st.integers(1, 14)) + 1)))
    above = {word: draw(st.sampled_from(order[: min(n, 2)] or [0])) for n, word in enumerate(order)}
    return tuple(above[word] for word in sorted(above))


def test_f1_is_over_the_gold_relations_and_keeps_subtypes():
    gold = ["nsubj", "nsubj", "nsubj:pass", "obj", "obj", "root"]
    tally = Tally.of(gold, ["nsubj", "nsubj", "nsubj", "obj", "iobj", "root"])
    assert tally.f1 == pytest.approx({"nsubj": 0.8, "nsubj:pass": 0, "obj": 2 / 3, "root": 1})
    assert tally.macro_f1 == pytest.approx((0.8 + 2 / 3 + 1) / 4)
    assert tally.strict_macro_f1 == pytest.approx((0.8 + 2 / 3 + 1) / 5)
    assert (tally.micro_f1, tally.zeros) == (4 / 6, 1)
    assert Tally.pooled([tally, Tally.of(["obj"], ["obj"])]).f1["obj"] == 0.8


def test_the_t_test_can_drop_relations_at_zero():
    one, other = {"a": 0.9, "b": 0.8, "c": 0, "d": 0.5}, {"a": 0.7, "b": 0.5, "c": 0.6, "d": 0.6}
    kept, dropped = (Difference.of(one, other, zeros) for zeros in (True, False))
    assert (kept.ahead, kept.relations, dropped.relations) == (2, 4, 3)
    assert kept.test.p == pytest.approx(ttest_rel([*one.values()], [*other.values()]).pvalue)
    assert dropped.test.t == pytest.approx(ttest_rel([0.9, 0.8, 0.5], [0.7, 0.5, 0.6]).statistic)
    assert Difference.of({"a": 1, "b": 0}, {"a": 1, "b": 1}, zeros=False) is None


@pytest.mark.parametrize(
    ("settings", "sizes"),
    [(SplitSettings(), [800, 100, 100]), (SplitSettings(test=0.15, dev=0), [850, 0, 150])],
)
def test_the_papers_splits(settings, sizes):
    splits = make_splits(list(map(str, range(1_000))), settings, 5, False, 1)
    assert all(list(map(len, split)) == sizes for split in splits)
    assert len({tuple(split.test) for split in splits}) == 5


@given(st.lists(st.sampled_from("abcdefghijkl"), max_size=40), st.booleans())
def test_no_sentence_has_a_copy_in_another_part(keys, folds):
    if len(set(keys)) < (3 if folds else 2):
        with pytest.raises(PlaitError, match="at least"):
            make_splits(keys, SplitSettings(), 3, folds, 1)
        return
    splits = make_splits(keys, SplitSettings(), 3, folds, 1)
    for split in splits:
        assert len(split.train) and len(split.test)
        assert sorted(np.concatenate(split)) == list(range(len(keys)))
        assert sum(len({keys[row] for row in part}) for part in split) == len(set(keys))
    if folds:
        assert sorted(np.concatenate([split.test for split in splits])) == list(range(len(keys)))


def test_only_training_words_have_targets():
    words = words_of(("a b", (0, 1)), ("c", (0,)), ("d e", (2, 0)))
    split = Split(np.array([2]), np.array([1]), np.array([0]))
    task = Task(words, ["root", "obj", "root", "det", "root"], split, 1)
    assert task.relations == ["det", "root"]
    assert task.targets.tolist() == [IGNORED] * 3 + [0, 1, IGNORED]


def test_a_batch_finds_its_own_heads():
    words = words_of(("a b", (0, 1)), ("c", (0,)), ("d e", (2, 0)))
    batch = words.of(np.array([2, 0]))
    assert among(batch, words.heads[batch], len(words)).tolist() == [1, 4, 4, 2]


def test_a_value_needs_two_places_in_training():
    values = np.array([7, 7, 5, 0, 0, 5, 9, 7])
    assert numbered(values, np.arange(5), 10).tolist() == [1, 1, 0, 0, 0, 0, 0, 1]


@given(st.lists(heads(), min_size=1, max_size=3))
def test_relatives_are_those_of_the_tree(trees):
    words = words_of(*((" ".join("w" * len(tree)), tree) for tree in trees))
    features, none = Features(words), len(words)
    found = {name: column.tolist() for name, column in features.relatives.items()}

    def below(head):
        return [word for word in range(none) if words.heads[word] == head != none]

    def subtree(head):
        return [head, *(word for child in below(head) for word in subtree(child))]

    for word in range(none):
        children, family = below(word), [none, *(below(words.heads[word]) or [word]), none]
        at, listed = family.index(word), children[:4] + children[4:][-2:]
        assert [child for child in found["child"][word] if child < none] == listed
        assert found["last"][word] == (children or [none])[-1]
        assert (found["elder"][word], found["younger"][word]) == (family[at - 1], family[at + 1])
        assert (found["start"][word], found["end"][word]) == (
            min(subtree(word)),
            max(subtree(word)),
        )
        assert features.outline["left"][word] == min(4, sum(child < word for child in children))
        assert np.count_nonzero(features.joint("child.form+side")[word]) == len(listed)


def test_joint_features_are_equal_only_where_their_parts_are():
    words = words_of(("The dog", (2, 0)), ("the dog", (2, 0)), ("dog the", (0, 1)))
    left, _, again, _, _, right = Features(words).joint("head.form+form+side")[:, 0]
    assert left == again != right
