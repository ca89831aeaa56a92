"""Cutting a marked line into pieces that a system can take, and joining their translations."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

import regex
import sentencex

from plait.documents.masking import NUMBER, OTHER, fits

# A possible end of a sentence: stops, closing marks, then spaces. Greek asks with ";".
_END = regex.compile(
    rf"""
    (?P<stop> [\p{{Sentence_Terminal}};]++ )
    (?P<closing> [\p{{Pe}}\p{{Pf}}](?<!»(?=\w)) | [\p{{Pi}}"'{OTHER}](?!\S) | [“"'](?=\p{{P}})
                 | \s»(?!\w) )*+
    \s*+
    """,
    regex.VERBOSE,
)
# Signs that the sentence goes on, which the splitter misses: more punctuation; a small letter after
# a quotation, an ordinal or an initial; a full stop within a word, unless a space was forgotten.
_GOES_ON = regex.compile(
    rf"""
    \p{{Terminal_Punctuation}}
    | (?<= (?: [\p{{Pe}}\p{{Quotation_Mark}}] | (?:[\d{NUMBER}]|\b\p{{Lu}})\. ) \s+ ) \p{{Ll}}
    | (?<=\.) (?! (?<=[\p{{Ll}}.]{{2}}\.) (?:\p{{Lu}}\p{{Ll}}|{OTHER}) | \p{{Han}} )
    """,
    regex.VERBOSE,
)
_CONTEXT = 40  # characters that the splitter sees on each side: its time grows with their square
# The splitter never cuts inside quotation marks or brackets, and a model given two sentences
# drops one. It knows ordinals and capitals, but not marks.
_ENCLOSING = regex.compile(r"[\p{Ps}\p{Pe}\p{Quotation_Mark}]")
_PLAIN = str.maketrans({NUMBER: "1", OTHER: "X"})
# Where a sentence may be cut, best first. The last matches in any text of two characters.
_BREAKS = [
    regex.compile(r"(?<=[;:] |[；：。！？]| [-–—] )"),
    regex.compile(r"(?<=\p{Terminal_Punctuation} |[，、])"),
    regex.compile(r"(?<= )"),
    regex.compile(r"(?<!\d)(?!\p{M})"),
    regex.compile(""),
]
_IDEOGRAPH = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_FULL_WIDTH_SIGN = r"[\u3000-\u303f\uff00-\uffef]"
# Matches a line feed that stands for the gap between two translations, if it needs no space.
_TOUCHING = regex.compile(
    rf"(?<={_FULL_WIDTH_SIGN}[”’]?)\n|(?<={_IDEOGRAPH})\n(?=[“‘]?{_IDEOGRAPH}|{_FULL_WIDTH_SIGN})"
)
_TAG = r"<[^<>]*+>"
_OUTSIDE_TAGS = rf"{_TAG}(*SKIP)(*FAIL)|"
_FULL_STOP = regex.compile(rf"{_OUTSIDE_TAGS}[,:]?(?<![.。])[.。](?=(?:{_TAG}|[\s\p{{So}})\]])*+$)")
_STOPS = r"\p{Sentence_Terminal};…"
_STOPPED = regex.compile(
    rf"{_OUTSIDE_TAGS}(?P<stop>[{_STOPS}]++)(?:{_TAG}|[[\p{{P}}\p{{So}}\s]--[{_STOPS}]])*+$",
    regex.VERSION1,
)


def sentences(text: str, language: str) -> list[str]:
    """The sentences of a line, each with the spaces after it."""
    found, start = [], 0
    for end in _END.finditer(text):
        if end.end() < len(text) and _ends_sentence(text, end, language):
            found.append(text[start : end.end()])
            start = end.end()
    return [*found, text[start:]]


def _ends_sentence(text: str, end: regex.Match[str], language: str) -> bool:
    stop, start = end.end("stop"), end.end()
    if _GOES_ON.match(text, start):
        return False
    left, right = (
        _ENCLOSING.sub("", side).translate(_PLAIN).strip()
        for side in (text[max(stop - _CONTEXT, 0) : stop], text[start : start + _CONTEXT])
    )
    found = sentencex.get_sentence_boundaries(language, f"{left} {right}")
    return any(len(left) <= sentence["start_index"] <= len(left) + 1 for sentence in found)


def shortened(text: str, longest: int) -> list[str]:
    """A sentence in parts of at most `longest` bytes, cut at the best break near the middle."""
    if len(text.encode()) <= longest and fits(text):
        return [text]
    middle, reach = len(text) // 2, len(text) // 4
    for pattern in _BREAKS:
        found = (match.start() for match in pattern.finditer(text, middle - reach, middle + reach))
        if places := [place for place in found if 0 < place < len(text)]:
            break
    at = min(places, key=lambda place: abs(place - middle))
    return shortened(text[:at], longest) + shortened(text[at:], longest)


def shared_out(translation: str, pieces: Sequence[str], language: str) -> list[str]:
    """A translation of a whole line, cut to go with the line's pieces: by sentence, or by size."""
    if len(pieces) < 2:
        return [translation] * len(pieces)
    if len(found := sentences(translation, language)) == len(pieces):
        return [sentence.strip() for sentence in found]
    breaks = [match.start() for match in _BREAKS[2].finditer(translation)]
    breaks = breaks if len(breaks) >= len(pieces) else list(range(len(translation) + 1))
    ends = list(accumulate(map(len, pieces)))
    aims = (len(translation) * end // ends[-1] for end in ends[:-1])
    cuts = [breaks[min(bisect_left(breaks, aim), len(breaks) - 1)] for aim in aims]
    return [translation[a:b].strip() for a, b in pairwise([0, *cuts, len(translation)])]


def ended_like(translation: str, source: str) -> str:
    """A model trained on sentences gives a full stop to a heading, a clause or `Wait…` too."""
    found = _STOPPED.search(source)
    sign = found["stop"] if found else source.rstrip()[-1:]
    if sign in (",", ":", "...", "…"):
        return str(_FULL_STOP.sub(sign, translation))
    return translation if found else str(_FULL_STOP.sub("", translation))


def are_spaced(before: str, after: str) -> bool:
    """Whether their script puts a space between two texts."""
    return not _TOUCHING.search(f"{before[-2:]}\n{after[:2]}")


def join(parts: Iterable[str]) -> str:
    """Translations end to end, with the spaces that their script puts between sentences."""
    text = "\n".join(parts)
    return str(_TOUCHING.sub("", text)).replace("\n", " ") if "\n" in text else text
