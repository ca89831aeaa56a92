"""Reading text in capitals as it would normally be written."""

from collections import Counter
from collections.abc import Mapping, Sequence

import regex

from plait.text.languages import lower, upper

_WORD = regex.compile(r"[\p{L}\p{M}]+")
_INNER_WORD = regex.compile(r"(?<=[\p{L}\p{M},] )[\p{L}\p{M}]+")
_NOT_CAPITAL = regex.compile(r"[\p{Ll}\p{Lo}]")


def learn(sentences: Sequence[str], language: str) -> dict[str, str]:
    """The usual form of each word that lower-casing would not give back, by its capitals."""
    usual: dict[str, str] = {}
    for word, _ in Counter(_INNER_WORD.findall("\n".join(sentences))).most_common():
        usual.setdefault(upper(word, language), word)
    return {key: word for key, word in usual.items() if word != lower(key, language)}


def is_in_capitals(text: str) -> bool:
    return text.isupper() and sum(map(str.isupper, text)) > 1 and not _NOT_CAPITAL.search(text)


def normal(text: str, language: str, usual: Mapping[str, str]) -> str:
    """`WO IST DIE STRASSE?` as `Wo ist die Straße?`."""
    text = _WORD.sub(lambda word: usual.get(word[0]) or lower(word[0], language), text)
    return str(_WORD.sub(lambda word: upper(word[0][0], language) + word[0][1:], text, count=1))
