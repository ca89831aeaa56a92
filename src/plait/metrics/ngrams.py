"""Clipped n-gram matches, for all outputs and references at once."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from plait.metrics.metric import Array

Column = Sequence[Sequence[str]]  # a sentence is a list of words, or a string of characters
Integers = NDArray[np.int64]

# Sentences counted together: few enough that their arrays stay in the processor's cache.
BLOCK = 32


def totals(columns: Sequence[Column], order: int) -> Array:
    """How many n-grams each sentence has, shaped (columns, sentences, order)."""
    lengths = np.array([list(map(len, column)) for column in columns], dtype=np.float64)
    return np.maximum(lengths[..., None] - np.arange(order), 0)


def matches(
    references: Sequence[Column], outputs: Sequence[Column], order: int, *, pooled: bool = False
) -> Array:
    """How many n-grams each pair shares, shaped (references, outputs, sentences, order).

    `pooled` merges the references into one, which holds each n-gram as often as any of them does.
    """
    columns = references if outputs is references else [*references, *outputs]
    sides = len(references), len(outputs)
    blocks = [
        _block([column[start : start + BLOCK] for column in columns], *sides, order, pooled)
        for start in range(0, len(columns[0]), BLOCK)
    ]
    return np.concatenate(blocks, axis=2)


def _block(columns: list[Column], references: int, outputs: int, order: int, pooled: bool) -> Array:
    """The first of the columns are references, and the last are outputs."""
    width, rows = len(columns), len(columns[0])
    sentences = list(chain.from_iterable(columns))
    lengths = np.array(list(map(len, sentences)))
    tokens = _numbered(sentences)
    base = int(tokens.max(initial=0)) + 1
    result = np.zeros((1 if pooled else references, outputs, rows, order))

    # One entry for each place where an n-gram starts. An n-gram's number stands for its row and
    # its tokens, so the n-grams of the next order are numbered from it and one more token.
    place = np.arange(len(tokens))
    column, gram = np.divmod(np.repeat(np.arange(len(sentences)), lengths), rows)
    end = np.repeat(lengths.cumsum(), lengths)
    row_of_gram = np.arange(rows)
    for n in range(order):
        keys, gram = np.unique(gram * base + tokens[place + n], return_inverse=True)
        row_of_gram = row_of_gram[keys // base]
        flat = np.bincount(column[place] * len(keys) + gram, minlength=width * len(keys))
        counts = flat.reshape(width, len(keys)).astype(np.int32)
        wanted, found = counts[:references], counts[-outputs:]
        present, firsts = np.unique(row_of_gram, return_index=True)
        for index, limit in enumerate([wanted.max(axis=0)] if pooled else wanted):
            result[index][:, present, n] = np.add.reduceat(np.minimum(found, limit), firsts, axis=1)
        # An n-gram that no reference has cannot begin a longer match.
        extends = (wanted.sum(axis=0)[gram] > 0) & (place + n + 1 < end[place])
        place, gram = place[extends], gram[extends]
    return result


def _numbered(sentences: list[Sequence[str]]) -> Integers:
    """All the tokens end to end, as numbers that are equal where the tokens are."""
    if isinstance(sentences[0], str):
        code_points = "".join(map(str, sentences)).encode("utf-32-le", "surrogatepass")
        return np.frombuffer(code_points, dtype="<u4").astype(np.int64)
    numbers: dict[str, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, chain.from_iterable(sentences)), dtype=np.int64)
