"""Making text regular, and finding the pairs that would teach a model nothing good."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from plait.text.corpus import Corpus

Mask = NDArray[np.bool_]

MAX_CHARACTERS = 2000
MAX_RATIO = 4
RATIO_SLACK = 30  # characters: "OK" may well be translated as "Mat eo evel-se"

_SEPARATORS = re.compile("[\t\n\v\f\r\x1c-\x1f\x85\u2028\u2029]")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ufeff]")
_SPACES = re.compile("  +")


def normalize(text: str) -> str:
    """One line of NFC text with single spaces and no control characters.

    Never NFKC, which turns `m²` into `m2`. Joiners and no-break spaces are spelling, and stay.
    """
    if not text.isprintable():
        text = _CONTROLS.sub("", _SEPARATORS.sub(" ", text))
    if "  " in text:
        text = _SPACES.sub(" ", text)
    return unicodedata.normalize("NFC", text.strip())


class Sieve:
    """Which rows of a corpus are still kept, and the first reason given against each other one."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.kept: Mask = np.ones(len(corpus), bool)
        self._dropped: dict[str, list[int]] = {}

    def drop(self, reason: str, rows: Mask | Sequence[int]) -> None:
        hit = np.zeros_like(self.kept)
        hit[rows] = True
        if new := np.flatnonzero(hit & self.kept).tolist():
            self._dropped.setdefault(reason, []).extend(new)
            self.kept &= ~hit

    def apply(self, rules: dict[str, Rule]) -> None:
        for reason, rule in rules.items():
            self.drop(reason, rule(self.corpus, self.kept))

    def counts(self) -> dict[str, int]:
        """How many rows each reason dropped, commonest first."""
        return dict(Counter({why: len(rows) for why, rows in self._dropped.items()}).most_common())

    def rejects(self) -> Iterator[tuple[int, str]]:
        """Each dropped row and its reason, in corpus order."""
        return iter(sorted((row, why) for why, rows in self._dropped.items() for row in rows))

    def survivors(self) -> Corpus:
        return self.corpus.take(np.flatnonzero(self.kept).tolist())


def blank(corpus: Corpus, kept: Mask) -> Mask:
    return np.asarray(_lengths(corpus).min(axis=0) == 0)


def too_long(corpus: Corpus, kept: Mask) -> Mask:
    return np.asarray(_lengths(corpus).max(axis=0) > MAX_CHARACTERS)


def repeated(corpus: Corpus, kept: Mask) -> Mask:
    """Every copy of a pair but the first."""
    # Eight bytes a pair, where a set of tuples would take a hundred.
    pairs = zip(corpus.source, corpus.target, strict=True)
    hashes = np.fromiter(map(hash, pairs), np.int64, len(corpus))
    rows = np.flatnonzero(kept)
    _, firsts = np.unique(hashes[rows], return_index=True)
    copies = kept.copy()
    copies[rows[firsts]] = False
    return copies


def lopsided(corpus: Corpus, kept: Mask) -> Mask:
    """Pairs whose lengths differ far more than is usual in this corpus."""
    if not kept.any():
        return kept
    source, target = _lengths(corpus)
    usual = np.median(target[kept] / source[kept])
    # Measure both sides in the wordier script, so that the slack means the same for Chinese.
    source, target = source * max(usual, 1), target / min(usual, 1)
    limit = MAX_RATIO * np.minimum(source, target) + RATIO_SLACK
    return np.asarray(np.maximum(source, target) > limit)


def _lengths(corpus: Corpus) -> NDArray[np.int64]:
    """Characters in each sentence: (2, pairs)."""
    sides = corpus.source, corpus.target
    return np.stack([np.fromiter(map(len, side), np.int64, len(side)) for side in sides])


# A rule sees the corpus and the rows that earlier rules kept, and marks the rows to drop.
Rule = Callable[[Corpus, Mask], Mask]

DEV_RULES: dict[str, Rule] = {
    "blank on one side": blank,
    f"longer than {MAX_CHARACTERS:,} characters": too_long,
}
TRAINING_RULES: dict[str, Rule] = {
    **DEV_RULES,
    "duplicate": repeated,
    "one side far longer than the other": lopsided,
}
