"""What a corpus taught about a dictionary, and the translations that this gives a word."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

import msgspec

from plait.knowledge.dictionary.lexicon import Case, Lexicon
from plait.knowledge.dictionary.words import CACHED

SHORTEST_STEM = 2
LONGEST_START, LONGEST_END = 5, 14  # letters that inflection may add to a headword
MAX_HEADWORDS, MAX_SENSES = 6, 12  # considered for one word, and for each of its headwords
# Chances of being in the translation: to be shown at all as a guess, and to be shown second.
GUESS, SECOND = 0.06, 0.15


class Analysis(NamedTuple):
    """How a word leads to a headword. A rewrite is spelled `cut>added`."""

    headword: str
    start: str
    end: str
    stem: int  # letters left as they were


class _Stem(NamedTuple):
    text: str  # `first`, then the word from `start` to `end`
    first: str
    start: int
    end: int

    def analysis(self, word: str, last: str, ending: str) -> Analysis:
        start = f"{word[: self.start]}>{self.first}"
        return Analysis(self.text + last, start, f"{ending}>{last}", self.end - self.start)


class Option(NamedTuple):
    translation: str
    headword: str  # empty for the word left as it is
    features: list[str]


class Usage(msgspec.Struct, dict=True):
    starts: dict[str, list[str]]  # what may replace these first letters, to give a headword
    ends: dict[str, list[str]]
    lemma_ends: list[str]  # tried in place of any ending, if no rewrite fits
    common: dict[str, int] = {}  # frequent target words, by order of magnitude
    attested: dict[str, list[str]] = {}  # a headword's senses that the corpus uses, best first
    weights: dict[str, float] = {}  # of `Option.features`, in log odds
    endings: dict[str, tuple[str, str]] = {}  # how a translation inflects, by `ending_keys`
    choices: dict[str, tuple[str, ...]] = {}  # for frequent words, by `choice_key`
    misleading: list[str] = []  # listed phrases that are better glossed word by word

    def translate(self, word: str, case: Case, lexicon: Lexicon) -> tuple[str, ...] | None:
        """Up to two translations, or None to leave the word as it is."""
        if (chosen := self.choices.get(choice_key(word, case))) is not None:
            return None if chosen == (word,) else chosen
        (_, best), *others = self.rank(word, case, lexicon)
        if not best.headword:
            return None
        second = [o for chance, o in others if chance >= SECOND and o.headword][:1]
        return tuple(dict.fromkeys(self._inflect(word, o.translation) for o in (best, *second)))

    def carried_over(self, old: Lexicon, new: Lexicon) -> Usage:
        """For another dictionary: less what was learned of words that it translates otherwise."""

        def agree(word: str) -> bool:
            before, after = (
                [lexicon.senses(analysis.headword) for analysis in self.analyse(word, lexicon)]
                for lexicon in (old, new)
            )
            return before == after

        attested = {h: used for h, used in self.attested.items() if old.senses(h) == new.senses(h)}
        choices = {key: c for key, c in self.choices.items() if agree(key.removeprefix("^"))}
        return msgspec.structs.replace(self, attested=attested, choices=choices)

    def rank(self, word: str, case: Case, lexicon: Lexicon) -> list[tuple[float, Option]]:
        """The options worth showing, likeliest first, each with its chance."""
        scored = [(self.chance(option), option) for option in self.options(word, case, lexicon)]
        kept = [(p, o) for p, o in scored if p >= GUESS or o.headword in (word, "")]
        return sorted(kept, key=lambda pair: -pair[0])

    def chance(self, option: Option) -> float:
        odds = sum([self.weights.get(feature, 0.0) for feature in option.features])
        return 0.5 + 0.5 * math.tanh(odds / 2)

    def options(
        self,
        word: str,
        case: Case,
        lexicon: Lexicon,
        attested: Mapping[str, list[str]] | None = None,
    ) -> Iterator[Option]:
        """Each sense of each headword that the word may be a form of, and last the word itself."""
        attested = self.attested if attested is None else attested
        analyses, listed = self.analyse(word, lexicon), word in lexicon
        for place, (headword, start, end, stem) in enumerate(analyses):
            senses, used = lexicon.senses(headword), attested.get(headword, [])
            names, exact = lexicon.names.get(headword, ()), headword == word
            shared = [
                *("sense", f"start {start}", f"end {end}", f"rewrites {start != '>'} {end != '>'}"),
                *(f"stem {min(stem, 8)} {exact}", f"place {place} {listed}"),
                f"senses {len(senses).bit_length()}",
                f"phrase {' ' in headword}",
            ]
            for order, sense in enumerate(dict.fromkeys((*used, *senses[:MAX_SENSES]))):
                own = (
                    f"order {min(order, 4)} {sense in used} {bool(used)}",
                    f"case {case} {sense in names} {exact}",
                    f"common {self.common.get(sense, 0)} {min(sense.count(' '), 2)}",
                )
                yield Option(sense, headword, [*shared, *own])
        yield Option(word, "", ["copy", f"copy {case}", f"copy {case} {listed} {bool(analyses)}"])

    def analyse(self, word: str, lexicon: Lexicon) -> list[Analysis]:
        """The headwords that rewrites lead to, least changed first."""
        return self._analyses(word, lexicon)

    @cached_property
    def _analyses(self) -> Callable[[str, Lexicon], list[Analysis]]:
        return lru_cache(CACHED)(self._analyse)

    def _analyse(self, word: str, lexicon: Lexicon) -> list[Analysis]:
        if " " in word or len(word) <= SHORTEST_STEM:
            return [Analysis(word, ">", ">", len(word))] if word in lexicon else []
        stems = sorted(self._stems(word, lexicon), key=lambda stem: stem.start - stem.end)
        found: dict[str, Analysis] = {}
        for stem in stems:
            for last in self.ends.get(ending := word[stem.end :], ()):
                if (headword := stem.text + last) in lexicon and headword not in found:
                    found[headword] = stem.analysis(word, last, ending)
        # No corpus shows every chain of suffixes, so take any ending for one.
        guesses = (
            stem.analysis(word, last, "*")
            for stem in stems
            for last in self.lemma_ends
            if stem.end - stem.start > SHORTEST_STEM and stem.text + last in lexicon
        )
        return list(found.values())[:MAX_HEADWORDS] or list(islice(guesses, 2))

    def _stems(self, word: str, lexicon: Lexicon) -> Iterator[_Stem]:
        """Each beginning of a headword that a rewrite of the word's start gives."""
        for start in range(min(LONGEST_START, len(word) - SHORTEST_STEM) + 1):
            shortest = max(start + SHORTEST_STEM, len(word) - LONGEST_END)
            for first in self.starts.get(word[:start], ()):
                reach = start - len(first) + lexicon.longest_beginning(first + word[start:])
                for end in range(shortest, reach + 1):
                    yield _Stem(first + word[start:end], first, start, end)

    def _inflect(self, word: str, translation: str) -> str:
        for name in ending_keys(word, translation):
            if (edit := self.endings.get(name)) and translation.endswith(edit[0]):
                return translation.removesuffix(edit[0]) + edit[1]
        return translation


def choice_key(word: str, case: Case) -> str:
    """A word with a capital of its own may be another word, such as a name."""
    return word if case in (Case.LOWER, Case.OPENING) else f"^{word}"


def ending_keys(word: str, translation: str) -> list[str]:
    """What predicts a translation's ending, most telling first."""
    if " " in word or not (translation.isalpha() and translation.islower()):
        return []
    return [f"{word[-3:]} {translation[-2:]}", f"{word[-2:]} {translation[-2:]}", word[-2:]]
