"""Choosing the translation that the others agree with most: minimum Bayes risk (Kumar and Byrne).

Each candidate is scored against all of them in turn, as if they were references.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from plait.metrics.chrf import Chrf
from plait.metrics.metric import Array
from plait.metrics.texts import Texts
from plait.system import Candidate, Reader, System, Views
from plait.text.words import tokens

Columns = Sequence[Sequence[str]]  # a column for each system, or for each rank of n-best lists

_BLOCK = 200_000  # pairs of translations that are scored at once, which bounds the memory


def choose(columns: Columns, weights: Array | None = None) -> list[int]:
    """The column to take for each sentence. `weights` is [columns], or [columns, sentences]."""
    shape = len(columns), len(columns[0])
    each = np.broadcast_to(1.0 if weights is None else weights.reshape(len(columns), -1), shape)
    return [
        at
        for rows, scores in _blocks(columns)
        for at in _best(scores, [column[rows] for column in columns], each[:, rows])
    ]


def agreement(columns: Columns) -> Array:
    """[voters, candidates, sentences]: a candidate's chrF with a voter as reference."""
    return np.concatenate([scores for _, scores in _blocks(columns)], axis=-1)


def _blocks(columns: Columns) -> Iterator[tuple[slice, Array]]:
    size = max(1, _BLOCK // len(columns) ** 2)
    for start in range(0, len(columns[0]), size):
        rows = slice(start, start + size)
        yield rows, Chrf().pairwise(Texts([], [column[rows] for column in columns]))


def learn_weights(columns: Columns, reference: Sequence[str]) -> Array:
    """The weights whose votes best predict which of a sentence's candidates the reference favours.

    Being a regression, this shares a weight between systems that say the same. Equal weights, or
    the best system alone, are taken instead if their choices score higher.
    """
    from scipy.optimize import nnls  # slow to import

    scores = agreement([reference, *columns])
    scores = scores[:, 1:] - scores[:, 1:].mean(axis=1, keepdims=True)
    truth, votes = scores[0], scores[1:]
    fitted, _ = nnls(votes.reshape(len(columns), -1).T, truth.ravel())
    options = [fitted, np.ones(len(columns)), *np.eye(len(columns))]

    def gain(weights: Array) -> float:
        chosen = _best(votes, columns, weights)
        return float(truth[chosen, np.arange(len(chosen))].sum()) if weights.any() else -np.inf

    best: Array = max(options, key=gain)
    return best / float(best.sum())


def _best(scores: Array, columns: Columns, weights: Array) -> list[int]:
    """Ties go to the first. A blank line is a system's failure, and wins only if all are blank."""
    votes = (scores * weights.reshape(len(columns), 1, -1)).sum(axis=0).round(9)
    is_blank = [[not line.strip() for line in column] for column in columns]
    return list(np.where(is_blank, -np.inf, votes).argmax(axis=0).tolist())


def chances(confidences: Array, words: Array) -> Array:
    """[ranks, sentences]: how likely each of a list is. A confidence is a mean over the words."""
    sure = np.maximum(confidences, 1e-9)
    odds: Array = np.minimum(sure / sure[0], 1) ** np.maximum(words, 1)
    odds /= odds.sum(axis=0)
    return odds


class Consensus(Reader):
    """Puts first the one of a system's `size` best translations that the others agree with most."""

    def __init__(self, system: System, size: int) -> None:
        self.system, self.size = system, size

    def propose_from(
        self, views: Views, beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        lists = self.system.propose_from(views, beam, max(count, self.size))
        if not lists:
            return []
        padded = [(found + [Candidate("", 0.0)] * self.size)[: self.size] for found in lists]
        ranks = list(zip(*padded, strict=True))
        confidences = np.array([[confidence for _, confidence in rank] for rank in ranks])
        weights = chances(confidences, np.array([len(tokens(text)) for text, _ in ranks[0]]))
        chosen = choose([[text for text, _ in rank] for rank in ranks], weights)
        return [
            [found[at], *found[:at], *found[at + 1 :]][:count]
            for found, at in zip(lists, chosen, strict=True)
        ]
