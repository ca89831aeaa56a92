"""What an aligner makes of the training pairs, for `plait.nn.guidance`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plait.neural.columns import Column
from plait.nn.memory import Indices
from plait.system import Job
from plait.text.alignment import align

# How many pairs to align: under any budget; for each of its minutes; and at most.
_LEAST_PAIRS, _PAIRS_A_MINUTE, _MOST_PAIRS = 30_000, 8_000, 250_000
_TIME_SHARE = 0.03  # of what is left of the budget
_NONE = np.empty((0, 2), np.int32)


@dataclass(frozen=True)
class Hints:
    links: dict[int, NDArray[np.int32]]  # by row: [links, 2], of source and target places
    weight: float

    @classmethod
    def find(cls, source: Column, target: Column, weight: float, job: Job) -> "Hints":
        """Align the subwords of the pairs, or of an even spread of them."""
        size, wanted = len(target.lengths), _PAIRS_A_MINUTE * (job.budget.minutes or 0)
        count = min(size, max(_LEAST_PAIRS, round(wanted)), _MOST_PAIRS)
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
