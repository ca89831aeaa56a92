"""What an aligner makes of the training pairs, for `plait.nn.guidance`."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plait.neural.columns import Column
from plait.nn.memory import Indices
from plait.system import Budget, Job
from plait.text.alignment import align

_LEAST_PAIRS, _MOST_PAIRS = 30_000, 250_000
_PAIRS_A_MINUTE, _PAIRS_A_STEP = 8_000, 20
_CELLS_A_MINUTE = 12e6  # an aligner's work on a pair is the product of its two lengths
_TIME_SHARE = 0.03  # of what is left of the budget
_NONE = np.empty((0, 2), np.int32)


@dataclass(frozen=True)
class Hints:
    links: dict[int, NDArray[np.int32]]  # by row: [links, 2], of source and target places
    weight: float

    @classmethod
    def find(cls, source: Column, target: Column, weight: float, job: Job) -> Hints:
        """Align the subwords of the pairs, or of an even spread of them."""
        size = len(target.lengths)
        count = min(size, _affordable(job.budget, float(np.mean(source.lengths * target.lengths))))
        rows = (np.arange(count) * size // count).tolist()
        left, right = ([column[row] for row in rows] for column in (source, target))
        found = align(left, right, job.machine.threads, _TIME_SHARE * job.budget.seconds_left)
        return cls(dict(zip(rows, found, strict=True)), weight)

    def padded(self, rows: Indices, sources: int, targets: int) -> NDArray[np.float32]:
        """[rows, sources, targets]. A target token shares out `weight` among its links."""
        links = [self.links.get(row, _NONE) for row in rows.tolist()]
        owners = np.arange(len(rows)).repeat([len(some) for some in links])
        hints = np.zeros((len(rows), sources, targets), np.float32)
        hints[owners, *np.concatenate(links).T] = 1
        hints *= self.weight / hints.sum(axis=1, keepdims=True).clip(1)
        return hints


def _affordable(budget: Budget, cells: float) -> int:
    """How many pairs to align, if each has so many cells."""
    # In whole minutes, so that a run that resumes finds the same pairs' links in the cache.
    minutes = math.ceil(budget.minutes or 0)
    wanted = max(_LEAST_PAIRS, _PAIRS_A_MINUTE * minutes, _PAIRS_A_STEP * (budget.steps or 0))
    most = math.ceil(_CELLS_A_MINUTE * minutes / cells) if minutes else _MOST_PAIRS
    return min(wanted, most, _MOST_PAIRS)
