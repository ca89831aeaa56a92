"""Reading text in capitals as it would normally be written."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import regex

from plait.text.languages import capitalize, lower, upper

_WORD = regex.compile(r"[\p{L}\p{M}]+")
# Counting what follows an apostrophe keeps `T-shirt` from turning `DON'T` into `don'T`.
_INNER_WORD = regex.compile(r"(?<=[\p{L}\p{M},] |\p{L}['’])[\p{L}\p{M}]+")
_NOT_CAPITAL = regex.compile(r"[\p{Ll}\p{Lo}]")


def learn(sentences: Sequence[str], language: str) -> dict[str, str]:
    """The usual form of each word that lower-casing would not give back, by its capitals."""
    counts = Counter(_INNER_WORD.findall("\n".join(sentences)))
    return usual_forms((word for word, _ in counts.most_common()), language)


def usual_forms(words: Iterable[str], language: str) -> dict[str, str]:
    """As `learn`, from a list that has the commonest words first."""
    usual: dict[str, str] = {}
    for word in words:
        usual.setdefault(upper(word, language), word)
    return {key: word for key, word in usual.items() if word != lower(key, language)}


def is_in_capitals(text: str) -> bool:
    text = text.replace("ß", "SS")  # many leave it as it is among capitals
    return text.isupper() and sum(map(str.isupper, text)) > 1 and not _NOT_CAPITAL.search(text)


def normal(text: str, language: str, usual: Mapping[str, str]) -> str:
    """`WO IST DIE STRASSE?` as `Wo ist die Straße?`."""
    text = _WORD.sub(lambda w: usual.get(upper(w[0], language)) or lower(w[0], language), text)
    return str(_WORD.sub(lambda word: capitalize(word[0], language), text, count=1))
