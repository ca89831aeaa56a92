"""Making text regular."""

import re
import unicodedata

_SEPARATORS = re.compile("[\t\n\v\f\r\x1c-\x1f\x85\u2028\u2029]")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ufeff]")
_SPACES = re.compile("  +")


def normalize(text: str) -> str:
    """One line of NFC text with single spaces and no control characters.

    Never NFKC, which turns `m²` into `m2`. Joiners and no-break spaces are spelling, and stay.
    """
    if not text.isprintable():
        text = _CONTROLS.sub("", _SEPARATORS.sub(" ", text))
    if "  " in text:
        text = _SPACES.sub(" ", text)
    return unicodedata.normalize("NFC", text.strip())
