"""Finding the words of a translation that render a phrase of its source, with any system.

The phrase is translated alone, and the sentence with a stand-in for the phrase. A word that is like
one in the first, and has no match in the second, belongs to the phrase.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Indel

from plait.documents import spans, stand_ins
from plait.knowledge.dictionary.words import key
from plait.system import Candidate
from plait.text.words import LETTER, UNSPACED

Row = tuple[str, ...]  # a sentence in each view, the source first
Ask = Callable[[Sequence[Row], int], list[list[Candidate]]]  # up to so many for each row
Scores = NDArray[np.float64]  # for each word of a translation: above 0 if it belongs

NEVER = -1000.0

_WORD = regex.compile(
    rf"(?:{LETTER}|\p{{Join_Control}}|\d(?:[.,:]\d)*)+|[\p{{L}}&&[{UNSPACED}]]\p{{M}}*",
    regex.VERSION1,
)
_UNRELATED = 0.45  # words as alike as this are so by chance
# Beside a likeness of up to 1: the weights of a word that the rest has elsewhere, of being where
# the stand-in went and where the phrase was, and the score that a word must beat.
_MOVED, _AT_STAND_IN, _AT_SOURCE, _BAR = 0.5, 0.15, 0.3, 0.25


class Word(NamedTuple):
    start: int
    end: int
    key: str
    is_protected: bool


class Phrase(NamedTuple):
    sentence: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.sentence[self.start : self.end]

    def hollowed(self) -> tuple[str, str]:
        """The sentence with a stand-in for the phrase, and that stand-in."""
        hole = stand_ins.word(next(stand_ins.names(self.sentence)))
        return self.sentence[: self.start] + hole + self.sentence[self.end :], hole


class Clue(NamedTuple):
    """What is known of a phrase, as the keys of words."""

    source: list[str]
    alone: list[str]
    rest: list[str]
    share: float  # of the source's words
    places: tuple[float, float]  # from 0 to 1: the stand-in's, and the phrase's in the source

    def likeness(self, found: Sequence[Word]) -> Scores:
        """From 0 to 1: how like each word is to one of the phrase, translated or not."""
        return _alike([word.key for word in found], self.alone + self.source)

    def scores(self, found: Sequence[Word]) -> Scores:
        keys = [word.key for word in found]
        width = min(max(self.share * len(keys), 1), len(keys))
        scores = self.likeness(found) - self._accounted_for(keys)
        for weight, place in zip((_AT_STAND_IN, _AT_SOURCE), self.places, strict=True):
            middle = (len(keys) - width) * place + (width - 1) / 2
            away = np.abs(np.arange(len(keys)) - middle) - (width - 1) / 2
            scores += weight * (1 - np.clip(away, 0, 4) / 2)
        # The bar moves halfway to where it would let as many words through as expected.
        ranked = np.sort([*scores, min(scores, default=0) - 1])[::-1]
        fitting = ranked[max(round(width) - 1, 0) : round(width) + 1].mean()
        return scores - float(_BAR + fitting) / 2

    def _accounted_for(self, keys: list[str]) -> Scores:
        """From 0 to 1: how surely each word translates something other than the phrase."""
        matched, spare = np.zeros(len(keys)), []
        for change in Indel.opcodes(keys, self.rest):
            if change.tag == "equal":
                matched[change.src_start : change.src_end] = 1
            else:
                spare += self.rest[change.dest_start : change.dest_end]
        accounted: Scores = np.maximum(matched, _MOVED * _alike(keys, spare))
        return accounted


def words(text: str, language: str) -> list[Word]:
    """Words, numbers and protected spans. In a script without spaces, each letter is a word."""
    found: list[Word] = []
    end = 0
    for start, stop in (*spans.verbatim(text), (len(text), len(text))):
        for word in _WORD.finditer(text, end, start):
            has_digits = any(map(str.isdecimal, word[0]))
            found.append(Word(word.start(), word.end(), key(word[0], language), has_digits))
        if start < stop:
            found.append(Word(start, stop, text[start:stop], True))
        end = stop
    return found


def investigate(
    ask: Ask, phrases: Iterable[Phrase], views: int, language: str
) -> dict[Phrase, Clue]:
    """A clue for each phrase, at the cost of two translations."""
    holes = {phrase: phrase.hollowed() for phrase in phrases}
    texts = [text for phrase, (rest, _) in holes.items() for text in (phrase.text, rest)]
    # No outside system has translated these, so its view gets the source.
    answers = (found[0].text for found in ask([(text,) * views for text in texts], 1))
    clues = {}
    for phrase, (_, hole) in holes.items():
        alone, (before, _, after) = next(answers), next(answers).partition(hole)
        sides = phrase.sentence[: phrase.start], phrase.text, phrase.sentence[phrase.end :]
        left, source, right, own, first, last = (
            [word.key for word in words(part, language)] for part in (*sides, alone, before, after)
        )
        size = len(source) / max(len(left + source + right), 1)
        places = len(first) / max(len(first + last), 1), len(left) / max(len(left + right), 1)
        clues[phrase] = Clue(source, own, first + last, size, places)
    return clues


def best_stretch(scores: Scores) -> range:
    """The run of one or more words whose scores have the highest sum."""
    sums = np.concatenate([[0], np.cumsum(scores)])
    end = int(np.argmax(sums[1:] - np.minimum.accumulate(sums[:-1]))) + 1
    return range(int(np.argmin(sums[:end])), end)


def share(scores: Sequence[Scores]) -> list[range]:
    """A run for each of several phrases, none overlapping. It is empty if the words run out."""
    table = np.stack(scores)
    table = np.where(table < table.max(axis=0), np.minimum(table, -0.1), table)
    liked = [best_stretch(row) for row in table]
    order = sorted(range(len(table)), key=lambda k: -table[k, liked[k]].sum())
    # Each gets one word before any gets two.
    owners = np.full(table.shape[1], -1)
    for k in order[: len(owners)]:
        wishes = table[k] + NEVER * (owners >= 0)
        wishes[liked[k]] -= NEVER / 2
        owners[np.argmax(wishes)] = k
    runs = [range(0)] * len(table)
    for k in order[: len(owners)]:
        barred = (owners >= 0) & (owners != k)
        runs[k] = best_stretch(table[k] + NEVER * barred - NEVER / 2 * (owners == k))
        owners[runs[k]] = k
    return runs


def _alike(keys: Sequence[str], others: Sequence[str]) -> Scores:
    if not (keys and others):
        return np.zeros(len(keys))
    table = process.cdist(keys, others, scorer=Indel.normalized_similarity, dtype=np.float64)
    likeness: Scores = np.maximum(table.max(axis=1) - _UNRELATED, 0) / (1 - _UNRELATED)
    return likeness
