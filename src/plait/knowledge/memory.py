"""A translation memory's near matches: the translation of the likest sentence in the corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count, pairwise
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from scipy.sparse import csr_array

from plait.settings import Settings, Share
from plait.system import Candidate, Machine, Part, Views
from plait.text.corpus import SOURCE
from plait.text.words import tokens

PAIRS = "pairs.json"

_COMMONEST = 300  # sentences: a word or bigram that is in more says little, and costs much
_SHORTLIST = 12
_CHUNK = 2_000
_NO_MATCH = Candidate("", 0.0)


class MemorySettings(Settings, frozen=True):
    least: Share = 0.5  # of the words that a match has in common, by edit distance


class Memory(Part):
    """Shortlists sentences by their rare words and bigrams, then compares those word by word."""

    RECIPE = MemorySettings
    recipe: MemorySettings

    def __init__(self, recipe: MemorySettings, pairs: Sequence[tuple[str, str]]) -> None:
        self.recipe, self.pairs = recipe, pairs
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self._sources = [[self._numbers[word] for word in _words(source)] for source, _ in pairs]
        spread = Counter(chain.from_iterable(map(_clues, self._sources)))
        rare = [clue for clue, sentences in spread.items() if sentences <= _COMMONEST]
        self._columns = {clue: column for column, clue in enumerate(rare)}
        rarity = np.log1p(len(pairs) / np.array([spread[clue] for clue in rare]))
        brevity = np.array([(len(source) + 1) ** -0.5 for source in self._sources])
        self._index = (_bags(self._sources, self._columns) * rarity * brevity[:, None]).T.tocsr()

    @classmethod
    def load(cls, folder: Path, recipe: MemorySettings, machine: Machine) -> Self:
        pairs = msgspec.json.decode((folder / PAIRS).read_bytes(), type=list[tuple[str, str]])
        return cls(recipe, pairs)

    def files(self) -> dict[str, bytes]:
        return {PAIRS: msgspec.json.encode(self.pairs)}

    def propose_from(
        self, views: Views, beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        """A match's confidence is its likeness. Where there is none, the translation is blank."""
        queries = [[self._numbers.get(word, -1) for word in _words(s)] for s in views[SOURCE]]
        return [[self._best(*row)] for row in zip(queries, self._shortlists(queries), strict=True)]

    def _shortlists(self, queries: Sequence[list[int]]) -> Iterator[list[int]]:
        for first in range(0, len(queries), _CHUNK):
            shared = _bags(queries[first : first + _CHUNK], self._columns) @ self._index
            for start, end in pairwise(shared.indptr.tolist()):
                order = np.argsort(-shared.data[start:end], kind="stable")[:_SHORTLIST]
                yield shared.indices[start:end][order].tolist()

    def _best(self, query: list[int], rows: list[int]) -> Candidate:
        found = process.extractOne(
            query,
            {row: self._sources[row] for row in rows},
            scorer=Levenshtein.normalized_similarity,
            score_cutoff=self.recipe.least,
        )
        return Candidate(self.pairs[found[2]][1], found[1]) if found else _NO_MATCH


def _words(sentence: str) -> list[str]:
    return tokens(sentence.casefold())


def _clues(words: Sequence[int]) -> list[tuple[int, ...]]:
    return list(dict.fromkeys([*zip(words), *pairwise(words)]))


def _bags(sentences: Sequence[list[int]], columns: Mapping[tuple[int, ...], int]) -> csr_array:
    """[sentences, clues]: one where the sentence has the clue."""
    rows = [[columns[clue] for clue in _clues(words) if clue in columns] for words in sentences]
    found, ends = np.fromiter(chain.from_iterable(rows), np.int32), np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(found), np.float32), found, ends), (len(rows), len(columns)))
