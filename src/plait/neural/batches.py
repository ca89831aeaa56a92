"""Batches of like length, drawn from an encoded corpus."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count

import numpy as np
import torch

from plait.neural.columns import Column, Feed
from plait.neural.hints import Hints
from plait.nn.memory import Indices
from plait.nn.network import Batch
from plait.text.corpus import SOURCE

Noise = Callable[[list[Indices]], list[Indices]]  # on a batch's views and target


def cut(rows: Indices, lengths: Indices, tokens: int) -> list[Indices]:
    """Cut `rows` into runs whose padded size, averaged over the columns, is at most `tokens`.

    `lengths` is [columns, all rows]. A row too long to fit gets a batch of its own.
    """
    budget, batches, start = tokens * len(lengths), [], 0
    while start < len(rows):
        window = rows[start : start + budget // lengths[:, rows[start]].sum() + 1]
        widths = np.maximum.accumulate(lengths[:, window], axis=1).sum(axis=0)
        size = max(1, int((widths * np.arange(1, len(window) + 1) <= budget).sum()))
        batches.append(window[:size])
        start += size
    return batches


@dataclass
class Examples:
    """An encoded corpus."""

    views: dict[str, Column]
    target: Column
    feeds: dict[str, Feed] = field(default_factory=dict)
    hints: Hints | None = None

    def __post_init__(self) -> None:
        # Later columns count for more in sorting, and a later encoder's feed costs less to pad.
        columns: list[Column | Feed] = [*reversed(self.feeds.values()), *self.views.values()]
        self.lengths = np.stack([column.lengths for column in (*columns, self.target)])

    def shuffled(self, tokens: int, seed: int) -> Iterator[Indices]:
        """Batches of rows, epoch after epoch without end, in an order that `seed` fixes."""
        # A target token costs about half as much again, and threads should finish together.
        weights = np.array([2] * (len(self.lengths) - 1) + [3])
        costs, budget = self.lengths * weights[:, None], round(tokens * weights.mean())
        for epoch in count():
            random = np.random.default_rng([seed, epoch])
            order = random.permutation(self.lengths.shape[1])
            order = order[np.lexsort(self.lengths[:, order])]
            batches = cut(order, costs, budget)
            yield from (batches[index] for index in random.permutation(len(batches)))

    def batch(self, rows: Indices, device: torch.device, noise: Noise | None = None) -> Batch:
        columns = [column.padded(rows) for column in (*self.views.values(), self.target)]
        columns = noise(columns) if noise else columns
        columns[-1:-1] = [feed.padded(rows) for feed in self.feeds.values()]
        *views, target = (torch.from_numpy(column).to(device) for column in columns)
        named, hints = dict(zip([*self.views, *self.feeds], views, strict=True)), None
        if self.hints:
            padded = self.hints.padded(rows, named[SOURCE].shape[1], target.shape[1])
            hints = torch.from_numpy(padded).to(device)
        return Batch(named, target, int(self.target.lengths[rows].sum()), hints)
