"""A dictionary's entries, and finding the longest of them in a sentence."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import msgspec
from rapidfuzz.distance import Prefix

from plait.knowledge.dictionary.words import APOSTROPHES, key, keys, split
from plait.system import Languages

_APOSTROPHE = re.compile(f"([{APOSTROPHES}])")
_STOPS = frozenset(".!?:。！？")


class Case(StrEnum):
    LOWER = "lower"
    OPENING = "opening"  # a capital that the start of a sentence explains
    CAPITAL = "capital"
    UPPER = "upper"


class Unit(NamedTuple):
    """A headword's worth of text, or one token that is not a headword."""

    gap: str  # before it
    text: str
    key: str
    case: Case


class Lexicon(msgspec.Struct, dict=True, eq=False):
    """Translations in order, by the keys of a headword's tokens, joined by spaces."""

    words: dict[str, tuple[str, ...]]
    names: dict[str, tuple[str, ...]]  # headwords with a capital, which it is no use carrying over

    @classmethod
    def of(cls, entries: Iterable[tuple[str, str]], languages: Languages) -> Lexicon:
        lexicon = cls({}, {})
        for source, target in entries:
            table = lexicon.names if source[:1].istitle() else lexicon.words
            headword, target = " ".join(keys(source, languages.source)), " ".join(target.split())
            if headword and target and target not in (known := table.get(headword, ())):
                table[headword] = (*known, target)
        return lexicon

    def __contains__(self, headword: str) -> bool:
        return headword in self.words or headword in self.names

    def longest_beginning(self, word: str) -> int:
        """How many of its first letters some headword shares."""
        at = bisect_left(self._sorted, word)
        before, after = self._sorted[at - 1], self._sorted[at]
        return max(Prefix.similarity(word, before), Prefix.similarity(word, after))

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(["", *self.words, *self.names, "\U0010ffff"])

    def senses(self, headword: str) -> tuple[str, ...]:
        """Every translation, however the headword is capitalised."""
        return self.words.get(headword, ()) + self.names.get(headword, ())

    def without(self, headwords: set[str]) -> Lexicon:
        tables = self.words, self.names
        return Lexicon(*({h: s for h, s in t.items() if h not in headwords} for t in tables))

    @cached_property
    def _beginnings(self) -> set[str]:
        """What a longer headword starts with."""
        found = set()
        for headword in (*self.words, *self.names):
            while (headword := headword.rpartition(" ")[0]) and headword not in found:
                found.add(headword)
        return found

    def units(self, sentence: str, language: str) -> Iterator[Unit]:
        """Left to right, taking the longest match each time. The last gap is left out."""
        parts = split(sentence)
        found = [key(token, language) for token in parts[1::2]]
        beginnings, start, opening = self._beginnings, 0, True
        while start < len(found):
            match = phrase = found[start]
            end = reach = start + 1
            while phrase in beginnings and reach < len(found):
                phrase, reach = f"{phrase} {found[reach]}", reach + 1
                if phrase in self:
                    match, end = phrase, reach
            text = "".join(parts[2 * start + 1 : 2 * end])
            if "'" in match[1:-1] and self._is_elided(match):
                left, mark, right = _APOSTROPHE.split(text, maxsplit=1)
                parts[2 * start + 1 : 2 * end] = left, "", mark, "", right
                found[start:end] = [key(token, language) for token in (left, mark, right)]
                continue
            yield Unit(parts[2 * start], text, match, _case(text, opening))
            opening = text in _STOPS or (opening and not text[0].isalpha())
            start = end

    def _is_elided(self, word: str) -> bool:
        """`l'eau` is two words if `l'` is a headword, and `Tom's` if `'s` is. `c'hoar` is one."""
        left, _, right = word.partition("'")
        return word not in self and (f"{left} '" in self or f"' {right}" in self)


def _case(text: str, opening: bool) -> Case:
    if not text[0].istitle():
        return Case.LOWER
    if text.isupper() and sum(map(str.isupper, text)) > 1:
        return Case.UPPER
    return Case.OPENING if opening else Case.CAPITAL
