"""From raw sentences to the numbers that the kernels work on, and back."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, partial
from itertools import chain
from typing import NamedTuple

import msgspec
import numpy as np

from plait.smt import capitals
from plait.smt.relatives import Relatives
from plait.smt.tables import Integers
from plait.smt.tokens import APOSTROPHES, Tokenizer
from plait.smt.vocabulary import FIRST_WORD, UNKNOWN, Vocabulary, class_of
from plait.system import Languages
from plait.text.languages import lower
from plait.text.subwords import sample

_SAMPLE_CHARACTERS = 1_500_000
_OFTEN = 0.2

Tokens = list[list[str]]


class Sentence(NamedTuple):
    """A sentence to translate."""

    text: str
    tokens: list[str]  # as each is written if it is copied
    words: Integers  # in the source vocabulary: a new word has the number of its relative, if any
    copies: Integers  # in the target vocabulary
    cases: Integers
    is_new: Integers

    def part(self, start: int, end: int) -> Sentence:
        return Sentence(self.text, self.tokens[start:end], *(row[start:end] for row in self[2:]))


class Bitext(NamedTuple):
    """Training text. The source is in lower case, and classes have taken their members' places."""

    source: Tokens
    target: Tokens  # goes on, past the end of `source`, with the text that translates nothing
    twins: list[list[tuple[int, int]]]  # the places of each class member that both sides have


class Habits(msgspec.Struct, frozen=True):
    """How a corpus is written."""

    languages: Languages
    source: Tokenizer
    target: Tokenizer
    # What the target usually has, given what the source has.
    initials: dict[str, str]
    apostrophes: dict[str, str]
    copied: frozenset[int]  # the cases in which a rare word is often the same in the target

    def apostrophe(self, source: str) -> str:
        """The one to write in a translation of `source`."""
        theirs = _apostrophe(source)
        return self.apostrophes.get(theirs, theirs or "'")


class Codec:
    def __init__(self, habits: Habits, source: Vocabulary, target: Vocabulary) -> None:
        self.habits, self.source, self.target = habits, source, target

    @classmethod
    def learn(
        cls, source: Sequence[str], target: Sequence[str], mono: Sequence[str], languages: Languages
    ) -> tuple[Codec, Bitext]:
        samples = (sample(side, _SAMPLE_CHARACTERS) for side in (source, target))
        reader, writer = map(Tokenizer.learn, samples)
        one = cache(lambda token: token)  # a string for each word, not for each use of it
        left = [list(map(one, reader.split(line))) for line in source]
        right = [list(map(one, writer.split(line))) for line in chain(target, mono)]
        initials, apostrophes = (
            _usual(zip(map(trait, source), map(trait, target), strict=True))
            for trait in (_initial, _apostrophe)
        )
        habits = Habits(languages, reader, writer, initials, apostrophes, _copied(left, right))
        capitals.truecase(right, left, languages.target)
        twins = [_twins(a, b) for a, b in zip(left, right, strict=False)]
        key = cache(partial(_key, language=languages.source))
        left = [list(map(key, tokens)) for tokens in left]
        for row, tokens in enumerate(right):
            # A number that the source spells out is a word like any other.
            shared = {at for _, at in twins[row]} if row < len(twins) else range(len(tokens))
            for at, token in enumerate(tokens):
                if (name := class_of(token)) and (at in shared or not token[0].isdecimal()):
                    tokens[at] = name
        counts = (Counter(chain.from_iterable(side)).most_common() for side in (left, right))
        vocabularies = (Vocabulary(word for word, _ in side) for side in counts)
        return cls(habits, *vocabularies), Bitext(left, right, twins)

    def read(self, text: str) -> Sentence:
        tokens = self.habits.source.split(text)
        cases = capitals.cases(tokens)
        keys = [_key(token, self.habits.languages.source) for token in tokens]
        is_new = [self.source[key] == UNKNOWN for key in keys]
        for at, case in enumerate(cases):
            if is_new[at] and case not in self.habits.copied:
                keys[at] = self._relatives.nearest(keys[at])
        words = [self.source[key] for key in keys]
        tokens = self._truecased(tokens)
        rows = np.array([words, self.copies(tokens), cases, is_new], np.int64)
        return Sentence(text, tokens, *rows)

    def copies(self, tokens: Iterable[str]) -> list[int]:
        """What the language model takes these tokens for."""
        return [self.target[class_of(token) or token] for token in tokens]

    def reference(self, text: str) -> list[str]:
        """A translation as the tokens that search would have to find."""
        return self._truecased(self.habits.target.split(text))

    def write(self, output: Iterable[int], sentence: Sentence) -> str:
        """`output` has target words, and `~place` for the source token at that place."""
        habits = self.habits
        tokens = [self.target.words[n] if n >= 0 else sentence.tokens[~n] for n in output]
        initial = _initial(sentence.text)
        if habits.initials.get(initial, initial) == "A":
            tokens = capitals.with_capital(tokens, habits.languages.target)
        return habits.target.join(tokens, habits.apostrophe(sentence.text))

    @cached_property
    def _relatives(self) -> Relatives:
        return Relatives(self.source.words[FIRST_WORD:])

    def _truecased(self, tokens: list[str]) -> list[str]:
        first = capitals.first_word(tokens)
        if first is not None:
            forms = tokens[first], lower(tokens[first], self.habits.languages.target)
            # The vocabulary has its commonest words first.
            tokens[first] = min(forms, key=lambda form: self.target.numbers.get(form, math.inf))
        return tokens


def _key(token: str, language: str) -> str:
    return class_of(token) or lower(token, language)


def _copied(source: Tokens, target: Tokens) -> frozenset[int]:
    """Capitals mark names in French but not in German, and a post-editor keeps any rare word."""
    counts = Counter(chain.from_iterable(source))
    rare = {word for word, count in counts.items() if count == 1 and word[0].isalpha()}
    seen = Counter(
        (case, word in theirs)
        for ours, theirs in zip(source, target, strict=False)
        if not rare.isdisjoint(ours)
        for word, case in zip(ours, capitals.cases(ours), strict=True)
        if word in rare
    )
    return frozenset(
        c for c in capitals.CASES if seen[c, True] >= _OFTEN * (seen[c, True] + seen[c, False])
    )


def _twins(source: list[str], target: list[str]) -> list[tuple[int, int]]:
    twins: dict[int, int] = {}
    for at, token in enumerate(source):
        if class_of(token):
            free = (n for n, other in enumerate(target) if other == token and n not in twins)
            if (twin := next(free, None)) is not None:
                twins[twin] = at
    return [(at, twin) for twin, at in twins.items()]


def _initial(text: str) -> str:
    """How a text begins: "A" for a capital, "a" for a small letter, and else nothing."""
    first = capitals.first_word(text)
    letter = "" if first is None else text[first]
    return "A" if letter.istitle() else "a" if letter.islower() else ""


def _apostrophe(text: str) -> str:
    match = APOSTROPHES.search(text)
    return str(match[0]) if match else ""


def _usual(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """For each first thing, the commonest second one that is not blank."""
    return {a: b for (a, b), _ in reversed(Counter(pairs).most_common()) if b}
