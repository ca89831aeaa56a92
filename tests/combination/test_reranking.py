import random
from string import ascii_lowercase

import pytest

from plait.combination.pipeline import Echo, Pipeline
from plait.combination.reranking import Reranker, RerankSettings, Vote, gather, pooled
from plait.combination.weighing import weigh
from plait.system import Candidate, System

WORDS = [letter * 3 for letter in ascii_lowercase]
CHANCE = random.Random(0)
TRUTH = [" ".join(CHANCE.sample(WORDS, 8)) for _ in range(300)]


class Garbler(System):
    """Gives its input back with a share of the words changed, differently each time."""

    def __init__(self, share, seed):
        self.share, self.seed = share, seed

    def propose(self, sentences, beam=None, count=1):
        def garbled(text, rank):
            chance = random.Random(f"{self.seed} {rank} {text}")
            words = ("".join(chance.sample(ascii_lowercase, 6)) for _ in text.split())
            pairs = zip(text.split(), words, strict=True)
            return " ".join(b if chance.random() < self.share else a for a, b in pairs)

        return [[Candidate(garbled(text, n), 0.5) for n in range(count)] for text in sentences]


def learned(systems):
    votes = dict.fromkeys(systems, Vote(2))
    return weigh(gather(systems, {"source": TRUTH}, votes), votes, TRUTH, "en")


def test_features_are_expected_matches():
    lists = {
        "a": [[Candidate("x y z", 0.8), Candidate("x q", 0.4)]],
        "b": [[Candidate("x y", 1.0)]],
    }
    pools, features = pooled(lists, {"a": Vote(2), "b": Vote(1)})
    assert [text for text, _ in pools[0]] == ["x y z", "x q", "x y"]
    first = 8 / 9  # the second is half as sure of each of three words
    sureness = 0.8 * ((1 + first + first) / 4 - 1)
    assert features[0, 2] == pytest.approx(
        [1 + first, first / 3, sureness, 0, 2, 1 / 3, -0.25, 1, 0.6, 2]
    )


def test_systems_asked_at_once_say_the_same_and_wait_for_what_they_read():
    systems = {"a": Garbler(0.3, 1), "copy": Echo("a"), "b": Garbler(0.3, 2)}
    votes, views = dict.fromkeys(systems, Vote(2)), {"source": TRUTH[:3]}
    lists = gather(systems, views, votes, threads=2)
    assert lists == gather(systems, views, votes)
    assert [found[0].text for found in lists["copy"]] == [found[0].text for found in lists["a"]]


def test_systems_that_err_apart_are_better_together_and_a_useless_one_is_left_out():
    systems = {"a": Garbler(0.2, 1), "b": Garbler(0.2, 2), "noise": Garbler(1, 3)}
    recipe = learned(systems)
    assert list(recipe.votes) == ["a", "b"]
    both = Pipeline(systems, Reranker(recipe))

    def right(system):
        return sum(a == b for a, b in zip(system.translate(TRUTH), TRUTH, strict=True))

    assert right(both) > 2 * max(right(systems["a"]), right(systems["b"]))
    assert both.translate(TRUTH[:1]) == both.translate(TRUTH)[:1]
    assert len(both.propose(TRUTH[:1], count=6)[0]) > 4
    assert both.propose([]) == []


def test_a_system_that_needs_no_help_gets_none():
    assert learned({"a": Garbler(0, 1), "b": Garbler(0.5, 2)}) is None


@pytest.mark.parametrize(("mended", "is_kept"), [(4, False), (16, True)])
def test_a_system_must_add_more_than_noise(mended, is_kept):
    """The second system has only what the first cuts short, which is 0.17 BLEU for each four."""
    rows = list(enumerate(TRUTH * 2))
    lists = {
        "a": [[Candidate(text[:-8] if row < mended else text, 1.0)] for row, text in rows],
        "b": [[Candidate(text if row < mended else "", 1.0)] for row, text in rows],
    }
    assert bool(weigh(lists, dict.fromkeys(lists, Vote(1)), TRUTH * 2, "en")) == is_kept


def test_a_blank_never_wins_and_a_given_view_takes_its_systems_place():
    reranker = Reranker(RerankSettings({"a": Vote(2), "b": Vote(1)}, length=-1))
    both = Pipeline({"a": Garbler(0, 1), "b": Garbler(0, 1)}, reranker)
    found = both.propose_from({"source": ["x y", "x y"], "b": ["", "z"]})
    assert [best.text for best, *_ in found] == ["x y", "z"]


def test_in_chinese_a_word_left_untranslated_costs_its_letters():
    truth = ["".join(CHANCE.sample("我们今天去学校看书写字吃饭", 8)) for _ in range(120)]
    lists = {
        name: [
            [Candidate(f"{text[:7]} untranslated" if row % 2 == side else f"{text[:7]}了", 1.0)]
            for row, text in enumerate(truth)
        ]
        for side, name in enumerate("ab")
    }
    assert weigh(lists, dict.fromkeys(lists, Vote(1)), truth, "zh").letters < 0
