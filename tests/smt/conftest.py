"""A toy pair in which adjectives follow their nouns on one side and come first on the other."""

import random
from types import SimpleNamespace

import pytest

from plait.smt.learner import StatisticalLearner
from plait.smt.recipe import StatisticalRecipe
from plait.system import Budget, Job, Languages, Machine
from plait.text.corpus import Corpus
from plait.text.slots import NUMBER_SLOTS, OTHER_SLOTS

NOUNS = {"chien": "dog", "chat": "cat", "ours": "bear", "loup": "wolf", "lapin": "rabbit"}
ADJECTIVES = {"rouge": "red", "bleu": "blue", "lent": "slow", "timide": "shy"}
VERBS = {"voit": "sees", "aime": "likes", "suit": "follows"}


def noun_phrase(chance):
    if chance.random() < 0.15:
        same = chance.choice(["Tom", "12", NUMBER_SLOTS[0], *OTHER_SLOTS[:2]])
        return same, same
    noun, adjective = chance.choice(list(NOUNS)), chance.choice(list(ADJECTIVES))
    if chance.random() < 0.4:
        return f"le {noun}", f"the {NOUNS[noun]}"
    return f"le {noun} {adjective}", f"the {ADJECTIVES[adjective]} {NOUNS[noun]}"


def toy_corpus(count):
    chance, pairs = random.Random(0), {}
    while len(pairs) < count:
        (a, x), (b, y), verb = noun_phrase(chance), noun_phrase(chance), chance.choice(list(VERBS))
        source, target = f"{a} {verb} {b} !", f"{x} {VERBS[verb]} {y}!"
        pairs[source[0].upper() + source[1:]] = target[0].upper() + target[1:]
    return Corpus.of(list(pairs), list(pairs.values()))


class Listener:
    def __init__(self):
        self.points, self.shares = [], []

    def say(self, message):
        pass

    def advance(self, done, seconds_left, tokens_per_second):
        self.shares.append(done)

    def scored(self, point):
        self.points.append(point)


@pytest.fixture(scope="session")
def animals(tmp_path_factory):
    """Pairs to learn from, pairs that are not among them, and a way to learn."""
    corpus, scratch = toy_corpus(440), tmp_path_factory.mktemp("scratch")
    train, unseen = corpus.take(range(400)), corpus.take(range(400, 440))

    def learn(corpus=train, dev=None, mono=(), job=(), like=None, **settings):
        dev = dev or corpus.take([])

        def validate(system):
            found = [candidates[0].text for candidates in system.propose_from(dev.views)]
            return {"bleu": 100 * sum(map(str.__eq__, found, dev.target, strict=True)) / len(dev)}

        fields = {
            "languages": Languages("fr", "en"),
            "machine": Machine(1),
            "budget": Budget(steps=3),
            "validate": validate,
            "watcher": Listener(),
        } | dict(job)
        learner = StatisticalLearner(StatisticalRecipe(**settings), mono, like)
        return learner.learn(corpus, Job(dev=dev, seed=1, scratch=scratch, **fields))

    return SimpleNamespace(train=train, unseen=unseen, learn=learn, Listener=Listener)


@pytest.fixture(scope="session", params=["phrases", "hierarchical"])
def system(request, animals):
    return animals.learn(rules=request.param).system
