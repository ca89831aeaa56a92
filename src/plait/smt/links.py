"""Aligned text as flat arrays: each word's links, and how well its partners predict it."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plait.smt.codec import Bitext, Codec
from plait.smt.tables import Floats, Integers
from plait.smt.vocabulary import BEGIN, END, FIRST_WORD, SMALL_NUMBER, UNKNOWN, Words
from plait.text.alignment import align

Links = Sequence[NDArray[np.int32]]  # for each pair, [links, 2]

UNLINKED = np.iinfo(np.int32).max  # as a `low`, where the `high` is -1
_STEM, _COMMON = 5, 30  # letters, and occurrences


class Side(NamedTuple):
    """One side of a corpus end to end. `linked` and `costs` are sums up to each place."""

    words: Words
    low: NDArray[np.int32]  # the first place on the other side that a word is linked to
    high: NDArray[np.int32]  # and the last
    linked: Integers  # words that have a link
    costs: Floats  # minus the log of the lexical weight (Koehn, Och and Marcu 2003)


def aligned(bitext: Bitext, codec: Codec, threads: int, seconds: float) -> tuple[Side, Side]:
    target = bitext.target[: len(bitext.source)]
    fold = cache(str.lower)
    lowered = [list(map(fold, tokens)) for tokens in target]
    links = align(_stemmed(bitext.source), _stemmed(lowered), threads, seconds)
    return sides(
        codec.source.encode(bitext.source), codec.target.encode(target), links, bitext.twins
    )


def _stemmed(sentences: Sequence[Sequence[str]]) -> list[list[str]]:
    """Rare words go by their first letters, so that the forms of one word pool their evidence."""
    counts = Counter(chain.from_iterable(sentences))
    stems = {word: word if count >= _COMMON else word[:_STEM] for word, count in counts.items()}
    return [[stems[word] for word in sentence] for sentence in sentences]


def sides(
    source: Words, target: Words, links: Links, twins: Sequence[Sequence[tuple[int, int]]]
) -> tuple[Side, Side]:
    """A member of a class is linked to its twin or to nothing, and so are the sentences' ends."""
    begins, ends = (
        np.stack([np.flatnonzero(source == mark), np.flatnonzero(target == mark)], axis=1)
        for mark in (BEGIN, END)
    )
    found = np.concatenate(links) + np.repeat(begins + 1, list(map(len, links)), axis=0)
    words = np.stack([source[found[:, 0]], target[found[:, 1]]])
    found = found[~((words >= SMALL_NUMBER) & (words < FIRST_WORD)).any(axis=0)]
    fixed = np.array([twin for row in twins for twin in row], np.int64).reshape(-1, 2)
    fixed += np.repeat(begins + 1, list(map(len, twins)), axis=0)
    left, right = np.concatenate([found, fixed, begins, ends]).T
    return _side(source, target, left, right), _side(target, source, right, left)


def _side(words: Words, other: Words, here: Integers, there: Integers) -> Side:
    low, high = np.full(len(words), UNLINKED, np.int32), np.full(len(words), -1, np.int32)
    np.minimum.at(low, here, there.astype(np.int32))
    np.maximum.at(high, here, there.astype(np.int32))

    # A word without a link is taken to come from one that stands for nothing.
    alone = np.flatnonzero(high < 0)
    places = np.concatenate([here, alone])
    given = np.concatenate([other[there], np.full(len(alone), UNKNOWN)]).astype(np.int64)
    _, pair, together = np.unique(
        given << 32 | words[places], return_inverse=True, return_counts=True
    )
    totals = np.bincount(np.concatenate([given, np.delete(other, there)]), minlength=FIRST_WORD)
    totals[UNKNOWN] += np.count_nonzero(words == BEGIN)  # or a few such words would look likely
    chances = np.bincount(places, together[pair] / totals[given]) / np.bincount(places)
    linked, costs = np.cumsum(high >= 0), np.cumsum(-np.log(chances))
    return Side(words, low, high, np.append(0, linked), np.append(0.0, costs))
