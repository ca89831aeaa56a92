"""A treebank as columns, with the words of all its sentences end to end."""

import hashlib
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from plait.formats.conllu import Sentence
from plait.text.folding import fold

Indices = NDArray[np.int64]


class Words:
    """What a probe may read, which is why the labels are not here.

    Where a word lacks some relative, as a root lacks a head, its index is `len(words)`.
    """

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        trees = [sentence.tree for sentence in sentences]
        self.texts = [sentence.text for sentence in sentences]
        self.spans = [tree.spans(text) for tree, text in zip(trees, self.texts, strict=True)]
        self.forms = [form for tree in trees for form in tree.forms]
        self.keys = [_key(tree.forms) for tree in trees]  # equal for copies of one sentence
        self.lengths = np.array([len(tree) for tree in trees], np.int64)
        self.starts = self.lengths.cumsum() - self.lengths
        self.numbered_heads = np.array([head for tree in trees for head in tree.heads], np.int64)
        heads = self.numbered_heads - 1 + self.starts.repeat(self.lengths)
        self.heads = np.where(self.numbered_heads > 0, heads, len(self))

    def __len__(self) -> int:
        return len(self.forms)

    def of(self, rows: Indices) -> Indices:
        """The words of these sentences, in the same order."""
        lengths = self.lengths[rows]
        shifts = self.starts[rows] - lengths.cumsum() + lengths
        return np.asarray(np.arange(lengths.sum()) + shifts.repeat(lengths))


def among(words: Indices, relatives: Indices, total: int) -> Indices:
    """Where each relative stands in `words`, whole sentences out of `total` words, or their count.

    `relatives` has a row for each of `words`.
    """
    shifts = (np.arange(len(words)) - words).reshape(-1, *[1] * (relatives.ndim - 1))
    return np.where(relatives < total, relatives + shifts, len(words))


def coded(values: Sequence[Hashable]) -> Indices:
    """A number from 1 for each distinct value, and then a 0 for no word."""
    numbers = {value: number for number, value in enumerate(dict.fromkeys(values), 1)}
    return np.array([*map(numbers.__getitem__, values), 0], np.int64)


def numbered(values: Indices, known: Indices, most: int) -> Indices:
    """From 1 for the commonest values that occur twice in the rows `known`, and else 0.

    So training shows a probe what a new value looks like. A 0 stays as it is.
    """
    met, counts = np.unique(values[known], return_counts=True)
    common = np.argsort(-counts, kind="stable")[:most]
    common = np.sort(common[(counts[common] > 1) & (met[common] != 0)])
    numbers = np.zeros(len(met), np.int64)
    numbers[common] = 1 + np.arange(len(common))
    places = np.searchsorted(met, values).clip(max=len(met) - 1)
    return np.where(met[places] == values, numbers[places], 0)


def _key(forms: Sequence[str]) -> str:
    return hashlib.sha256(fold(" ".join(forms), "und").encode()).hexdigest()[:16]
