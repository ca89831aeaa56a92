"""A batch of dependency trees as one graph, with no padding."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from plait.nn.memory import Indices

# The universal relations of UD 2. A model's weights depend on this order.
_NAMES = (
    "dep acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj det discourse "
    "dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan "
    "parataxis punct reparandum root vocative xcomp"
)
RELATIONS = _NAMES.split()
DIRECTIONS = 3  # from the word itself, from its head, and from a dependent

_NUMBERS = {name: number for number, name in enumerate(RELATIONS)}


def relation_number(label: str) -> int:
    """A subtype counts as its relation, and any label outside UD as `dep`."""
    return _NUMBERS.get(label.partition(":")[0].lower(), 0)


class Graph(NamedTuple):
    """Word `i` attends along the edges from `starts[i]` up to `starts[i + 1]`."""

    starts: Indices  # [words + 1]
    sources: Indices  # [edges]: the word at the other end
    directions: Indices  # [edges]
    relations: Indices  # [edges]: the dependent's

    @classmethod
    def of(cls, heads: Indices, lengths: Indices, relations: Indices | None = None) -> Graph:
        """Each word is joined to itself, its head and its dependents.

        `heads` has the words of all the sentences end to end. They count from 1 in each sentence,
        and a root's is 0, as in CoNLL-U.
        """
        words = np.arange(len(heads))
        above = heads - 1 + np.repeat(np.cumsum(lengths) - lengths, lengths)
        below = np.flatnonzero((heads > 0) & (above != words))
        targets = np.concatenate([words, below, above[below]])
        sources = np.concatenate([words, above[below], below])
        directions = np.arange(DIRECTIONS).repeat([len(words), len(below), len(below)])
        relations = np.zeros_like(words) if relations is None else relations
        relations = relations[np.concatenate([words, below, below])]
        order = np.argsort(targets, kind="stable")
        starts = np.searchsorted(targets[order], np.arange(len(words) + 1))
        return cls(starts, sources[order], directions[order], relations[order])

    @classmethod
    def of_trees(cls, heads: Sequence[Sequence[int]]) -> Graph:
        """Unlabelled, from each sentence's heads."""
        flat = np.array([head for sentence in heads for head in sentence], np.int64)
        return cls.of(flat, np.array([len(sentence) for sentence in heads], np.int64))
