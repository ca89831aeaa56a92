"""Snowball stemmers."""

from collections.abc import Callable

import Stemmer


def stemmer(language: str) -> Callable[[str], str] | None:
    """A function from a lower-case word to its stem, if Snowball has the language."""
    try:
        stem: Callable[[str], str] = Stemmer.Stemmer(language).stemWord
    except KeyError, UnicodeError:
        return None
    return stem
