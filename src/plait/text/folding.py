"""Comparing sentences while ignoring case, spacing and punctuation."""

import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from plait.text.languages import lower

# Marks stay: they are the vowels of Hindi and Thai, and the tones of Yoruba. The apostrophe
# that Unicode classes as a letter (U+02BC) goes with the others, for which people freely swap it.
_IGNORED = regex.compile(r"[^\p{L}\p{M}\p{N}\n]|[\u02bc\p{Default_Ignorable_Code_Point}]")
_BLOCK = 4096


def fold(text: str, language: str) -> str:
    """The letters, marks and digits in one case. Text that has none, such as `***`, is kept."""
    return next(_fold_lines([text.replace("\n", " ")], language))


def fingerprints(lines: Sequence[str], language: str) -> NDArray[np.int64]:
    """A number for each line, equal where lines fold alike. Valid only within this process."""
    return np.fromiter(map(hash, _fold_lines(lines, language)), np.int64, len(lines))


def _fold_lines(lines: Sequence[str], language: str) -> Iterator[str]:
    # Folding a block as one string spreads the cost of each call over thousands of lines.
    for start in range(0, len(lines), _BLOCK):
        block = lines[start : start + _BLOCK]
        text = "\n".join([unicodedata.normalize("NFKC", line) for line in block])
        text = _IGNORED.sub("", lower(text, language).casefold().replace(" ", ""))
        for folded, line in zip(text.split("\n"), block, strict=True):
            yield folded or line
