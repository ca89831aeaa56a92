"""Word-for-word translation with a dictionary."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Self

import msgspec
import regex

from plait.knowledge.dictionary.lexicon import Case, Lexicon, Unit
from plait.knowledge.dictionary.usage import Usage
from plait.knowledge.dictionary.words import CACHED, HYPHENS, UNSPACED
from plait.settings import Settings
from plait.system import Candidate, Languages, Machine, Part, Views
from plait.text.corpus import SOURCE, Corpus
from plait.text.languages import capitalize, upper
from plait.text.slots import SLOTS

# Between alternatives. With its spaces, each is cut into the subwords that it has in a sentence.
OR = " | "

_FILE = "gloss.json"
_UNSPACED = regex.compile(UNSPACED)


class GlossRecipe(Settings, frozen=True):
    """The languages whose casing to follow. Empty if they are not known."""

    source: str = ""
    target: str = ""


class _Contents(msgspec.Struct):
    lexicon: Lexicon
    usage: Usage | None


class Gloss(Part):
    """Replaces each headword by its translations, and leaves all else where it is."""

    RECIPE = GlossRecipe
    recipe: GlossRecipe

    def __init__(self, recipe: GlossRecipe, lexicon: Lexicon, usage: Usage | None) -> None:
        self.recipe, self.lexicon, self.usage = recipe, lexicon, usage
        self._translate = lru_cache(CACHED)(self._look_up)

    @classmethod
    def of(cls, entries: Iterable[tuple[str, str]], languages: Languages | None) -> Self:
        """Every translation of the words that are listed as they stand."""
        languages = languages or Languages("", "")
        return cls(GlossRecipe(*languages), Lexicon.of(entries, languages), None)

    @classmethod
    def learn(
        cls, entries: Iterable[tuple[str, str]], corpus: Corpus, languages: Languages
    ) -> Self:
        """The likeliest translations, of inflected words too."""
        from plait.knowledge.dictionary.learning import learn  # SciPy is slow to import

        lexicon, usage = learn(Lexicon.of(entries, languages), corpus, languages)
        return cls(GlossRecipe(*languages), lexicon, usage)

    def revised(self, entries: Iterable[tuple[str, str]]) -> Self:
        """With other entries, shown in the way that a model trained on this gloss expects."""
        lexicon = Lexicon.of(entries, Languages(self.recipe.source, self.recipe.target))
        if not self.usage:
            return type(self)(self.recipe, lexicon, None)
        lexicon = lexicon.without(set(self.usage.misleading))
        return type(self)(self.recipe, lexicon, self.usage.carried_over(self.lexicon, lexicon))

    def files(self) -> dict[str, bytes]:
        return {_FILE: msgspec.json.encode(_Contents(self.lexicon, self.usage))}

    @classmethod
    def load(cls, folder: Path, recipe: GlossRecipe, machine: Machine) -> Self:
        try:
            contents = msgspec.json.decode((folder / _FILE).read_bytes(), type=_Contents)
        except msgspec.DecodeError as error:
            raise ValueError(f"{_FILE}: {error}") from error
        return cls(recipe, contents.lexicon, contents.usage)

    def propose_from(
        self, views: Views, beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        return [[self._gloss(sentence)] for sentence in views[SOURCE]]

    def _gloss(self, sentence: str) -> Candidate:
        """Its confidence is the share of the words that it did not leave as they were."""
        pieces: list[str] = []
        words = known = read = 0
        last, was_replaced, left_out = "", False, None
        for unit in self.lexicon.units(sentence, self.recipe.source):
            translation = self._translate(unit.key, unit.case)
            is_replaced, gap = translation is not None, unit.gap
            words += is_replaced or unit.key[0].isalpha()
            known += is_replaced
            read += len(gap) + len(unit.text)
            if translation == "":
                left_out = left_out or unit
                continue
            text = translation or unit.text
            if left_out:
                gap = left_out.gap if text[0].isalnum() or text[0] in SLOTS or not pieces else gap
                if left_out.case is Case.OPENING:
                    text = capitalize(text, self.recipe.target)
            if pieces and (is_replaced or was_replaced or left_out):
                gap = self._gap(gap, last, unit, pieces[-1][-1], text[0])
            pieces += gap, text
            last, was_replaced, left_out = unit.text, is_replaced, None
        if not pieces:
            return Candidate(sentence, 0.0 if words else 1.0)
        pieces.append(sentence[read:])
        return Candidate("".join(pieces), known / words if words else 1.0)

    def _gap(self, gap: str, last: str, unit: Unit, before: str, after: str) -> str:
        """What goes between two letters of the gloss, if `gap` stood between their sources."""
        if gap and gap in HYPHENS and self.usage:
            gap = " "  # a compound is seldom one in translation
        if gap == " ":
            return "" if _is_unspaced(before) and _is_unspaced(after) else gap
        if gap or _is_unspaced(before) or _is_unspaced(after):
            return gap
        slots = SLOTS if _is_unspaced(last[-1]) or _is_unspaced(unit.text[0]) else ""
        return " " if all(c.isalnum() or c in slots or _is_mark(c) for c in (before, after)) else ""

    def _look_up(self, key: str, case: Case) -> str | None:
        """Empty to leave the word out, and None to leave it as it is."""
        words, names = self.lexicon.words.get(key, ()), self.lexicon.names.get(key, ())
        if self.usage and (key[0].isalpha() or words or names):
            if (senses := self.usage.translate(key, case, self.lexicon)) is None:
                return None
        elif not (senses := (names or words) if case is Case.CAPITAL else (words or names)):
            return None
        elif case in (Case.OPENING, Case.UPPER):
            senses = words + names
        if case is Case.UPPER:
            senses = tuple(upper(sense, self.recipe.target) for sense in senses)
        elif case is Case.OPENING or (case is Case.CAPITAL and self._carries(key)):
            senses = tuple(capitalize(sense, self.recipe.target) for sense in senses)
        return OR.join(dict.fromkeys(senses))

    def _carries(self, key: str) -> bool:
        """Whether a capital says something. On a German noun, it does not."""
        found = self.usage.analyse(key, self.lexicon) if self.usage else ()
        return (found[0].headword if found else key) not in self.lexicon.names


@lru_cache(CACHED)
def _is_unspaced(letter: str) -> bool:
    return bool(_UNSPACED.match(letter))


def _is_mark(letter: str) -> bool:
    return unicodedata.category(letter)[0] == "M"
