"""Cutting a marked line into pieces that a system can take, and joining their translations."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import regex
import sentencex

from plait.documents.masking import NUMBER, OTHER, fits

_INNER_STOP = regex.compile(r"\p{Sentence_Terminal}.*\w")
# The splitter knows ordinals and capitals, but not marks.
_PLAIN = str.maketrans({NUMBER: "1", OTHER: "X"})
# Where a sentence may be cut, best first. The last matches in any text of two characters.
_BREAKS = [
    regex.compile(r"(?<=[;:] |[；：。！？]| [-–—] )"),
    regex.compile(r"(?<=\p{Terminal_Punctuation} |[，、])"),
    regex.compile(r"(?<= )"),
    regex.compile(r"(?<!\d)(?!\p{M})"),
    regex.compile(""),
]
_FULL_WIDTH = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff00-\uffef]")


def sentences(text: str, language: str) -> list[str]:
    """The sentences of a line, each with the spaces after it."""
    if not _INNER_STOP.search(text):
        return [text]
    starts = [
        found["start_index"]
        for found in sentencex.get_sentence_boundaries(language, text.translate(_PLAIN))
    ]
    cuts = sorted({0, *starts, len(text)})
    return [text[start:end] for start, end in pairwise(cuts)]


def shortened(text: str, longest: int) -> Iterator[str]:
    """A sentence in parts of at most `longest` bytes, cut at the best break near the middle."""
    if len(text.encode()) <= longest and fits(text):
        yield text
        return
    middle, reach = len(text) // 2, len(text) // 4
    for pattern in _BREAKS:
        found = (match.start() for match in pattern.finditer(text, middle - reach, middle + reach))
        if places := [place for place in found if 0 < place < len(text)]:
            break
    at = min(places, key=lambda place: abs(place - middle))
    yield from shortened(text[:at], longest)
    yield from shortened(text[at:], longest)


def join(parts: Iterable[str]) -> str:
    """Translations end to end, with a space unless both neighbours are Chinese or Japanese."""
    joined = [""]
    for part in parts:
        touching = _FULL_WIDTH.match(joined[-1][-1:]) and _FULL_WIDTH.match(part)
        joined.append(part if touching or not joined[-1] else " " + part)
    return "".join(joined)
