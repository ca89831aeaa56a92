"""Translating a corpus with systems that have not seen the sentences they translate.

A system is far better on its own training text than on any other, so a combiner that was shown
those translations would learn to trust it blindly.
"""

import re
from collections.abc import Callable
from typing import Annotated

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from plait.errors import PlaitError
from plait.settings import Settings
from plait.system import Languages
from plait.text.corpus import ORIGINAL, Corpus
from plait.text.folding import fingerprints

Translate = Callable[[int, Corpus, Corpus], list[str]]  # fold, its training text, its own text

_DIGITS = re.compile(r"\d+")


class FoldSettings(Settings, frozen=True):
    count: Annotated[int, msgspec.Meta(ge=2, le=20)] | None = None  # or as suits the learner
    holdout: bool = False  # translate the first fold only, and keep the system that did

    def count_or(self, usual: int) -> int:
        """A holdout is one cut for all learners, or few rows would have every view."""
        return self.count or (2 if self.holdout else usual)


def out_of_fold(
    corpus: Corpus, languages: Languages, settings: FoldSettings, seed: int, translate: Translate
) -> list[str | None]:
    """Each row's translation by a system trained on the other folds, or None if it gets none."""
    count = settings.count_or(2)
    folds = assign(corpus, languages, count, seed)
    column: list[str | None] = [None] * len(corpus)
    for fold in range(1 if settings.holdout else count):
        inside, outside = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        found = translate(fold, corpus.take(outside.tolist()), corpus.take(inside.tolist()))
        for row, text in zip(inside.tolist(), found, strict=True):
            column[row] = text
    return column


def assign(corpus: Corpus, languages: Languages, count: int, seed: int) -> NDArray[np.int64]:
    """A fold for each row. Pairs that share a sentence, however indirectly, get the same one."""
    sources, targets = map(_keys, (corpus.source, corpus.target), languages, strict=True)
    originals = _keys(corpus.views.get(ORIGINAL, corpus.source), languages.source)
    _, nodes = np.unique(np.concatenate([sources, originals, targets ^ 1]), return_inverse=True)
    rows, size = np.tile(np.arange(len(corpus)), 3), len(corpus) + nodes.max() + 1
    links = coo_array((np.ones(len(rows), bool), (rows, len(corpus) + nodes)), (size, size))
    groups = connected_components(links, directed=False)[1][: len(corpus)]
    sizes = np.bincount(groups)
    order = np.random.default_rng(seed).permutation(len(sizes))
    folds = np.empty_like(order)
    folds[order] = (sizes[order].cumsum() - sizes[order] / 2) * count // len(corpus)
    if len(set(folds.tolist())) < count:
        raise PlaitError(f"The corpus has too few distinct sentences to cut into {count} folds.")
    return folds.take(np.asarray(groups, np.int64))


def _keys(lines: list[str], language: str) -> NDArray[np.int64]:
    """Without numbers, which chance has masked in some copies of a sentence and not in others."""
    return fingerprints([_DIGITS.sub("", line) for line in lines], language)
