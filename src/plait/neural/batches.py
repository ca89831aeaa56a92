"""Token ids in flat arrays, and batches of like length drawn from them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count

import numpy as np
import torch
from numpy.typing import NDArray

from plait.nn.memory import Indices
from plait.nn.network import Batch
from plait.text.subwords import END, PAD

Noise = Callable[[list[Indices]], list[Indices]]  # on a batch's views and target
Rows = Sequence[tuple[int, ...]]  # one for each place in a sentence


class Column:
    """The token ids of many sentences, without a Python object for each."""

    def __init__(self, chunks: Iterable[list[list[int]]]) -> None:
        ids, sizes = [np.zeros(1, np.int32)], []  # the spare id keeps an empty column readable
        for chunk in chunks:
            sizes.append(np.fromiter(map(len, chunk), np.int64))
            ids.append(np.fromiter(chain.from_iterable(chunk), np.int32))
        self._ids = np.concatenate(ids)
        self.lengths: Indices = np.concatenate(sizes) + 1  # with END
        self._starts = np.cumsum(self.lengths - 1) - self.lengths + 2

    @property
    def ids(self) -> NDArray[np.int32]:
        return self._ids[1:]

    def padded(self, rows: Indices) -> Indices:
        """[rows, longest]: each sentence, END, then padding."""
        ends = self.lengths[rows, None] - 1
        places = np.arange(ends.max() + 1)
        ids = self._ids.take(self._starts[rows, None] + places, mode="clip").astype(np.int64)
        return np.where(places < ends, ids, np.where(places == ends, END, PAD))


class Feed:
    """As a `Column`, with several numbers at each place. The first is `PAD` only in padding."""

    def __init__(self, rows: NDArray[np.int32], lengths: Indices) -> None:
        self._rows, self.lengths, self._starts = rows, lengths, np.cumsum(lengths) - lengths

    @classmethod
    def of(cls, sentences: Iterable[Rows]) -> "Feed":
        listed = list(sentences)
        rows = np.array(list(chain.from_iterable(listed)), np.int32)
        return cls(rows, np.fromiter(map(len, listed), np.int64))

    @classmethod
    def joined(cls, parts: Sequence["Feed"]) -> "Feed":
        rows = np.concatenate([part._rows for part in parts])
        return cls(rows, np.concatenate([part.lengths for part in parts]))

    def padded(self, rows: Indices) -> Indices:
        """[rows, longest, numbers]."""
        lengths = self.lengths[rows, None]
        places = np.arange(lengths.max())
        found = self._rows.take(self._starts[rows, None] + places, axis=0, mode="clip")
        return np.where((places < lengths)[..., None], found.astype(np.int64), PAD)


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
        size = int(self.target.lengths[rows].sum())
        return Batch(dict(zip([*self.views, *self.feeds], views, strict=True)), target, size)
