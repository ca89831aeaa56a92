"""Choosing among several systems' best few translations, by votes that were weighed on dev.

A translation earns for each word and phrase that a system's list also has, and pays for its
length. That is minimum Bayes risk under a linear BLEU (Tromble et al. 2008), with its costs tuned.
"""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import Annotated, Self

import msgspec
import numpy as np

from plait.combination.consensus import chances
from plait.combination.pipeline import Panel, view_of
from plait.metrics import ngrams
from plait.metrics.bleu import ORDER
from plait.metrics.metric import Array
from plait.settings import Settings
from plait.system import Candidate, Machine, System, Views
from plait.text.words import tokens

Lists = dict[str, list[list[Candidate]]]  # by system, then by sentence
Weight = Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]

_BLANK = Candidate("", 0.0)
_FEW = 8  # sentences


class Vote(Settings, frozen=True):
    """What one system's opinion is worth."""

    count: Annotated[int, msgspec.Meta(ge=1, le=16)]  # translations to ask it for
    words: Weight = 0.0  # for each that its translations have too
    phrases: Weight = 0.0  # likewise, of two to four words
    sureness: Weight = 0.0  # for both, times its confidence
    own: Weight = 0.0  # for being one of its translations


WEIGHTS = Vote.__struct_fields__[1:]


class RerankSettings(Settings, frozen=True):
    votes: Annotated[dict[str, Vote], msgspec.Meta(min_length=1)]
    length: Weight = 0.0  # for each word
    letters: Weight = 0.0  # for each five characters, which shows up words left untranslated

    def vector(self) -> Array:
        each = (getattr(vote, name) for vote in self.votes.values() for name in WEIGHTS)
        return np.array([*each, self.letters, self.length])


class Reranker(Panel):
    RECIPE = RerankSettings
    recipe: RerankSettings

    def __init__(self, recipe: RerankSettings, threads: int = 1) -> None:
        self.recipe, self._threads = recipe, threads

    @classmethod
    def load(cls, folder: Path, recipe: RerankSettings, machine: Machine) -> Self:
        return cls(recipe, machine.threads)

    def files(self) -> dict[str, bytes]:
        return {}

    @property
    def reads(self) -> Sequence[str]:
        return list(self.recipe.votes)

    def consult(
        self, systems: Mapping[str, System], views: Views, beam: int | None, count: int
    ) -> list[list[Candidate]]:
        votes = self.recipe.votes
        lists = gather(systems, views, votes, beam, count, self._threads)
        if not any(lists.values()):
            return []
        pools, features = pooled(lists, votes)
        scores = (features * self.recipe.vector()).sum(axis=-1).round(6)
        orders = np.argsort(-scores, kind="stable").tolist()
        # Translations past a vote's count have no score, and only fill up a long list.
        return [
            _distinct(chain(map(pool.__getitem__, order), *whole))[:count]
            for pool, order, *whole in zip(pools, orders, *lists.values(), strict=True)
        ]


def _distinct(candidates: Iterable[Candidate]) -> list[Candidate]:
    """The first with each text. A blank stays only if there is nothing else."""
    firsts: dict[str, Candidate] = {}
    for candidate in candidates:
        if candidate.text:
            firsts.setdefault(candidate.text, candidate)
    return list(firsts.values()) or [_BLANK]


def gather(
    systems: Mapping[str, System],
    views: Views,
    votes: Mapping[str, Vote],
    beam: int | None = None,
    count: int = 1,
    threads: int = 1,
) -> Lists:
    """Each voter's translations. Its best is also the view that later systems read.

    Too few sentences for a system to share among the threads go to several systems at once.
    """
    columns, lists = dict(views), {}

    def ask(name: str) -> None:
        if name in votes and votes[name].count > 1:
            read = {view: columns[view] for view in systems[name].reads}
            lists[name] = systems[name].propose_from(read, beam, max(count, votes[name].count))
            columns[name] = [best.text for best, *_ in lists[name]]
        else:
            columns[name] = view_of(systems[name], columns)

    is_shared = threads > 1 and max(map(len, views.values())) <= _FEW
    with ThreadPoolExecutor(threads) as pool:
        ask_each = pool.map if is_shared else map
        while waiting := [name for name in systems if name not in columns]:
            first, *others = waiting  # a system reads only those before it, so the first can run
            ready = [first, *(name for name in others if set(systems[name].reads) <= set(columns))]
            # The last is the network, which takes longest, so it starts first.
            list(ask_each(ask, reversed(ready)))
    return {n: lists.get(n) or [[Candidate(text, 1.0)] for text in columns[n]] for n in votes}


def pooled(lists: Lists, votes: Mapping[str, Vote]) -> tuple[list[Sequence[Candidate]], Array]:
    """Each sentence's candidates, with blanks to fill up, and [sentences, candidates, weights]."""
    owners = np.repeat(list(votes), [vote.count for vote in votes.values()])
    columns = [
        [found[rank] if rank < len(found) else _BLANK for found in lists[name]]
        for name, vote in votes.items()
        for rank in range(vote.count)
    ]
    words = [[tokens(text) for text, _ in column] for column in columns]
    shared = ngrams.matches(words, words, ORDER)  # [voting, candidates, sentences, order]
    grams = ngrams.totals(words, ORDER)  # [candidates, sentences, order]
    lengths = grams[..., 0]
    confidences = np.array([[confidence for _, confidence in column] for column in columns])
    is_within = (shared == grams).all(axis=-1)
    is_same = is_within & (lengths[:, None] == lengths) & (lengths > 0)
    features: list[Array] = []
    for name in votes:
        mine = owners == name
        sure = confidences[mine]
        expected = (shared[mine] * chances(sure, lengths[mine][0])[:, None, :, None]).sum(axis=0)
        each = {
            "words": expected[..., 0],
            "phrases": expected[..., 1:].mean(axis=-1),
            "sureness": sure[0] * (expected.mean(axis=-1) - lengths / 2),
            "own": is_same[mine].any(axis=0),
        }
        features += (each[weight] for weight in WEIGHTS)
    letters = np.array([[len(text) / 5 for text, _ in column] for column in columns])
    return list(zip(*columns, strict=True)), np.stack([*features, letters, lengths]).T
