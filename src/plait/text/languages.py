"""Language codes, and changes of case that follow the language."""

import re
from functools import lru_cache

# Turkish, Azerbaijani and their neighbours pair I with ı, and İ with i.
DOTLESS_I = frozenset({"tr", "tur", "az", "aze", "azj", "crh", "gag"})
GREEK = frozenset({"el", "ell", "gre"})
# Greek in capitals has no accents. An accent that kept two vowels apart becomes a diaeresis.
_GREEK_HIATUS = re.compile("(?<=[άέόύ])ι|(?<=[άέό])υ")
_GREEK_PLAIN = str.maketrans("άέήίόύώΐΰΆΈΉΊΌΎΏ", "αεηιουωϊϋΑΕΗΙΟΥΩ")


@lru_cache
def primary(code: str) -> str:
    """The language alone, without script or region: `EN-us` is `en`, and `fr_FR` is `fr`."""
    return re.split(r"[-_@.]", code.strip(), maxsplit=1)[0].lower()


def lower(text: str, language: str) -> str:
    if primary(language) in DOTLESS_I:
        text = text.replace("I\N{COMBINING DOT ABOVE}", "i").replace("I", "ı")
    # In any language, `str.lower` would turn İ into i with a second dot on top.
    return text.replace("İ", "i").lower()


def upper(text: str, language: str) -> str:
    if primary(language) in DOTLESS_I:
        text = text.replace("i", "İ")
    elif primary(language) in GREEK:
        text = _GREEK_HIATUS.sub(lambda vowel: "ϊ" if vowel[0] == "ι" else "ϋ", text)
        text = text.translate(_GREEK_PLAIN)
    return text.upper()


def capitalize(word: str, language: str) -> str:
    """The word as it begins a sentence."""
    dotted = word[:1] == "i" and primary(language) in DOTLESS_I
    return ("İ" if dotted else word[:1].title()) + word[1:]
