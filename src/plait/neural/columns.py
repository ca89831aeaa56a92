"""A corpus's numbers in flat arrays, from which any rows can be taken and padded."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from plait.nn.memory import Indices
from plait.text.subwords import END, PAD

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

    def __getitem__(self, row: int) -> list[int]:
        """A sentence, without END."""
        start = self._starts[row]
        return list(self._ids[start : start + self.lengths[row] - 1].tolist())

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
    def of(cls, sentences: Iterable[Rows]) -> Feed:
        listed = list(sentences)
        rows = np.array(list(chain.from_iterable(listed)), np.int32)
        return cls(rows, np.fromiter(map(len, listed), np.int64))

    @classmethod
    def joined(cls, parts: Sequence[Feed]) -> Feed:
        rows = np.concatenate([part._rows for part in parts])
        return cls(rows, np.concatenate([part.lengths for part in parts]))

    def padded(self, rows: Indices) -> Indices:
        """[rows, longest, numbers]."""
        lengths = self.lengths[rows, None]
        places = np.arange(lengths.max())
        found = self._rows.take(self._starts[rows, None] + places, axis=0, mode="clip")
        return np.where((places < lengths)[..., None], found.astype(np.int64), PAD)
