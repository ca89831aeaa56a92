"""Which language a column heading, a JSON key or a file suffix stands for."""

import re
from collections.abc import Sequence
from functools import cache

from babel.core import get_global
from babel.localedata import exists, load

from plait.text.folding import fold
from plait.text.languages import primary

SOURCE_WORDS = frozenset({"source", "src", "original"})
TARGET_WORDS = frozenset({"target", "tgt", "trg", "translation"})
_FILLERS = frozenset({"text", "sentence", "sentences", "segment"})
_TAG = re.compile(r"[a-z]{2,3}([-_@][a-z0-9]{2,8}){0,2}", re.IGNORECASE)


def canonical(code: str) -> str:
    """One code for each language: `de-AT`, `deu` and `ger` are all `de`."""
    language = primary(code)
    return primary(get_global("language_aliases").get(language, language))


def closeness(label: str, code: str) -> int:
    """2 if the label is this very code, 1 if it names the same language, otherwise 0."""
    words = _words(label)
    if words == _words(code):
        return 2
    core = [word for word in words if word not in SOURCE_WORDS | TARGET_WORDS]
    if core == _words(code) or fold(" ".join(core), "en") in _names(canonical(code)):
        return 1
    tag = core[0] if len(core) == 1 else label.strip()
    if _TAG.fullmatch(tag) and canonical(tag) == canonical(code):
        return 1
    if qualified := re.fullmatch(r"([^()]+)\(([^()]+)\)\W*", label):  # English (US), Source (en)
        return min(1, max(closeness(part, code) for part in qualified.groups()))
    return 0


def is_language_name(label: str) -> bool:
    """Whether this is the English name of any language."""
    return label.strip().title() in load("en")["languages"].values()


def by_language(labels: Sequence[str], source: str, target: str) -> tuple[int, int] | None:
    """The places of the two languages, if each has one label that fits it best."""
    return _best_two(*([closeness(label, code) for label in labels] for code in (source, target)))


def by_role(labels: Sequence[str]) -> tuple[int, int] | None:
    """The places of the labels that say "source" and "target"."""
    phrases = [" ".join(_words(label)) for label in labels]
    return _best_two(*([p in role for p in phrases] for role in (SOURCE_WORDS, TARGET_WORDS)))


def _best_two(first: Sequence[int], second: Sequence[int]) -> tuple[int, int] | None:
    if not all(any(fits) and fits.count(max(fits)) == 1 for fits in (first, second)):
        return None
    i, j = first.index(max(first)), second.index(max(second))
    return None if i == j else (i, j)


def _words(label: str) -> list[str]:
    words = re.split(r"[\s\"'()_.:-]+", label.lower())
    return [word for word in words if word and word not in _FILLERS]


@cache
def _names(language: str) -> frozenset[str]:
    """The language's name in English and in itself, folded."""
    tables = [load(locale)["languages"] for locale in ("en", language) if exists(locale)]
    return frozenset(fold(table[language], "en") for table in tables if language in table)
