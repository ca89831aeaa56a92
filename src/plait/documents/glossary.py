"""The user's terms: where a sentence calls for one, and whether a translation has it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from plait.documents import casing
from plait.documents.inflection import Forms
from plait.documents.locating import Phrase, Word, words
from plait.errors import PlaitError
from plait.knowledge.dictionary.words import key
from plait.text.cleaning import normalize
from plait.text.languages import capitalize, lower, upper

_JOINERS = str.maketrans("’ʼ‘´`", "'''''", " \u00a0-‐‑")
_BETWEEN = regex.compile(r"\s*[;；؛]\s*")  # translations in one cell
_STAR = regex.compile(r"(?<=[\p{Ll}\p{Lo}\p{M}])\*$")  # but `A*` is a name


class Term(NamedTuple):
    """One side of an entry."""

    text: str
    words: list[Word]
    is_starred: bool = False  # any of its forms will do

    def place(self, text: str, found: Sequence[Word]) -> tuple[int, int] | None:
        """Where it is, if these are its words and the text has its signs too, as in `C++`."""
        lead, trail = self.text[: self.words[0].start], self.text[self.words[-1].end :]
        start, end = found[0].start, found[-1].end
        has_edges = text.endswith(lead, 0, start) and text.startswith(trail, end)
        if has_edges and _signs(text, found) == _signs(self.text, self.words):
            return start - len(lead), end + len(trail)
        return None

    def has_capitals_in(self, text: str, found: Sequence[Word]) -> bool:
        return not any(
            ours.isupper() and theirs.islower()
            for a, b in zip(self.words, found, strict=True)
            for ours, theirs in zip(self.text[a.start : a.end], text[b.start : b.end], strict=False)
        )


class Call(NamedTuple):
    """A source term in a sentence. Any of `targets` answers it, and the first is preferred."""

    phrase: Phrase
    targets: list[Term]
    is_inflected: bool
    in_capitals: bool  # as its sentence is, and the glossary's term is not

    def is_literal(self, term: Term) -> bool:
        """Whether the target term's letters must all be there. A suffix may follow them."""
        return not (self.is_inflected or term.is_starred)


class Answer(NamedTuple):
    """A target term in a translation."""

    words: range
    term: Term
    is_enough: bool  # or else it is a form that lacks some of a literal term's letters


class Glossary:
    def __init__(self, entries: Iterable[tuple[str, str]], source: str, target: str) -> None:
        self.source, self.target = source, target
        targets: dict[str, list[Term]] = {}
        for entry in entries.items() if isinstance(entries, Mapping) else entries:
            if isinstance(entry, str):
                raise PlaitError("Give the glossary as pairs: [(term, translation), ...].")
            term, cell = map(normalize, entry)
            for translation in _BETWEEN.split(cell):
                text, stars = _STAR.subn("", translation)
                if found := words(text, target):
                    targets.setdefault(term, []).append(Term(text, found, bool(stars)))
        self._by_first_word: dict[str, list[tuple[Term, list[Term]]]] = {}
        for term, translations in targets.items():
            if found := words(term, source):
                listed = self._by_first_word.setdefault(found[0].key, [])
                listed.append((Term(term, found), translations))
        lemmas = {first.words[0].key for first, *_ in targets.values() if len(first.words) == 1}
        self._source_forms, self._target_forms = Forms(source), Forms(target, lemmas)

    def calls(self, sentence: str) -> list[Call]:
        """From left to right, the longest term at each place."""
        found = words(sentence, self.source)
        lemmas = [self._source_forms.lemma(word.key) for word in found]
        calls, at = [], 0
        while at < len(found):
            options = self._starting(sentence, found, lemmas, at)
            if best := max(options, key=lambda option: option[0], default=None):
                calls.append(best[1])
            at += best[0][0] if best else 1
        return calls

    def _starting(
        self, sentence: str, found: list[Word], lemmas: list[str | None], at: int
    ) -> Iterator[tuple[tuple[int, ...], Call]]:
        """The terms that begin at a word, each with its claim: length first, then exactness."""
        for first in dict.fromkeys([found[at].key, lemmas[at] or ""]):
            for term, targets in self._by_first_word.get(first, ()):
                run = found[at : at + len(term.words)]
                forms = zip(term.words, run, lemmas[at:], strict=False)
                fits = [ours.key in (word.key, lemma) for ours, word, lemma in forms]
                if sum(fits) < len(term.words) or not term.has_capitals_in(sentence, run):
                    continue
                if place := term.place(sentence, run):
                    phrase = Phrase(sentence, *place)
                    is_exact = lower(phrase.text, self.source) == lower(term.text, self.source)
                    claim = len(run), is_exact, len(term.text), phrase.text == term.text
                    in_capitals = casing.is_in_capitals(sentence) and not term.text.isupper()
                    yield claim, Call(phrase, targets, not is_exact, in_capitals)

    def answers(self, calls: Sequence[Call], text: str, found: list[Word]) -> list[Answer | None]:
        """For each call, words of a translation that are its term, in any form. None are shared."""
        taken: set[int] = set()
        answers: list[Answer | None] = [None] * len(calls)
        for index in sorted(range(len(calls)), key=lambda i: -len(calls[i].targets[0].words)):
            appearances = self._appearances(calls[index], text, found)
            free = (one for one in appearances if taken.isdisjoint(one.words))
            if answer := max(free, key=lambda one: one.is_enough, default=None):
                answers[index] = answer
                taken.update(answer.words)
        return answers

    def _appearances(self, call: Call, text: str, found: list[Word]) -> Iterator[Answer]:
        is_form = self._target_forms.is_form
        for term in call.targets:
            for at in range(len(found) - len(term.words) + 1):
                run = found[at : at + len(term.words)]
                pairs = zip(run, term.words, strict=True)
                fits = all(is_form(word.key, ours.key) for word, ours in pairs)
                if fits and (place := term.place(text, run)):
                    is_whole = key(term.text, self.target) in key(text[slice(*place)], self.target)
                    yield Answer(
                        range(at, at + len(run)), term, is_whole or not call.is_literal(term)
                    )

    def spell(self, call: Call, opens_sentence: bool, like: str = "") -> str:
        """The call's term as a sentence needs it, in place of the word `like` if there is one."""
        term = call.targets[0]
        text, lemma = term.text, term.words[0].key
        if like and text in (lemma, capitalize(lemma, self.target)):
            form = self._target_forms.inflect(lemma, like)
            if form.startswith(lemma) or not call.is_literal(term):
                text = form if text == lemma else capitalize(form, self.target)
        if call.in_capitals:
            return upper(text, self.target)
        return capitalize(text, self.target) if opens_sentence and text.islower() else text


def _signs(text: str, found: Sequence[Word]) -> list[str]:
    """What is between words, but for spaces and hyphens: people write compounds both ways."""
    return [text[a.end : b.start].translate(_JOINERS) for a, b in pairwise(found)]
