"""Language codes, and changes of case that follow the language."""

import re

# Turkish, Azerbaijani and their neighbours pair I with ı, and İ with i.
DOTLESS_I = frozenset({"tr", "tur", "az", "aze", "azj", "crh", "gag"})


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
    return text.upper()
