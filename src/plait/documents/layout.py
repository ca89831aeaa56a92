"""A line as plain sentences, the tags within each, and what stands between them."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

from plait.documents import segments, spans, stand_ins
from plait.text.words import LETTER

TAG = regex.compile(r"<(?P<closes>/?)(?P<name>[A-Za-z][^\s<>/]*+)[^<>]*+>")

_BREAK = regex.compile(r"<br\b", regex.IGNORECASE)
_LETTER = regex.compile(r"\p{L}")
_LAST_WORD = regex.compile(rf"(?<![^\s('’\"“«-]){LETTER}+", regex.VERSION1 | regex.REVERSE)
_CLOSING_TAGS = regex.compile(r"^(?:</[^<>]*>)*")
_BARE_SPACE = regex.compile(r"<[^<>]*>(*SKIP)(*FAIL)|\s")
_CLOSING_SIGN = regex.compile(r"[\p{Terminal_Punctuation}\p{Pe}\p{Pf}]")


@dataclass
class Range:
    """The text between two tags."""

    start: int
    end: int
    opening: str = ""
    closing: str = ""
    inner: list[Range] = field(default_factory=list)


class Sentence(NamedTuple):
    text: str
    ranges: list[Range]  # the outermost ones


@dataclass
class _Mark:
    """Markup at a place in the plain text."""

    at: int
    text: str
    partner: _Mark | None = None  # a line break has none
    opens: bool = False
    breaks: int = 0  # how many line breaks come before it


class Layout(NamedTuple):
    sentences: list[Sentence]
    gaps: list[str]  # before, between and after them
    hidden: dict[str, str]  # markup that is in a sentence as a stand-in

    @classmethod
    def of(cls, line: str, split: Callable[[str], list[str]]) -> Layout:
        """`split` cuts text into sentences, and loses nothing."""
        text, marks, hidden = _strip(line)
        breaks = [0]
        for mark in marks:
            mark.breaks = len(breaks) - 1
            breaks += [] if mark.partner else [mark.at]
        breaks.append(len(text))
        parts = (part for start, end in pairwise(breaks) for part in split(text[start:end]))
        cuts = [0, *accumulate(map(len, parts))]
        # A tag that reaches into another sentence stays where it is, and cuts its own.
        homes = [_home(text, mark, cuts) for mark in marks]
        fixed = [mark for mark, home in zip(marks, homes, strict=True) if home is None]
        cuts = sorted({*cuts, *(mark.at for mark in fixed)})
        places = [place for cut in pairwise(cuts) if (place := _trim(text, *cut))]
        sentences = [Sentence(text[place.start : place.stop], []) for place in places]
        starts = [place.start for place in places]
        nest: list[Range] = []
        for mark, home in zip(marks, homes, strict=True):
            if home is not None and mark.partner and mark.opens:
                index = bisect_right(starts, home) - 1
                start, end = (at - starts[index] for at in (mark.at, mark.partner.at))
                inside = max(start, 0), min(end, len(places[index]))
                found = Range(*inside, mark.text, mark.partner.text)
                (nest[-1].inner if nest else sentences[index].ranges).append(found)
                nest.append(found)
            elif home is not None:
                nest.pop()
        return cls(sentences, list(_gaps(text, places, fixed)), hidden)

    def join(self, translations: Sequence[str]) -> str:
        """The line, given each sentence's translation with its tags in it."""
        parts: list[str] = []
        last = None
        rows = zip(self.sentences, translations, pairwise(self.gaps), strict=True)
        for index, (sentence, text, (gap, next_gap)) in enumerate(rows, 1):
            if index < len(self.sentences) or TAG.search(next_gap):
                text = segments.ended_like(text, sentence.text)
            now = sentence.text, TAG.sub("", text)
            parts += _respaced(gap, last, now) if last else gap, text
            last = now
        return stand_ins.fill("".join(parts) + self.gaps[-1], self.hidden)


def _strip(line: str) -> tuple[str, list[_Mark], dict[str, str]]:
    """The line without its tags, the tags, and those that stand-ins replace."""
    parts: list[str] = []
    marks: list[_Mark] = []
    nest: list[_Mark] = []
    hidden: dict[str, str] = {}
    names, at, read = stand_ins.names(line), 0, 0
    for start, end, role in _markup(line):
        text, raw, read = line[read:start], line[start:end], end
        parts.append(text)
        at += len(text)
        if role == "opens":
            marks.append(_Mark(at, raw, opens=True))
            nest.append(marks[-1])
        elif role == "closes":
            marks.append(_Mark(at, raw, nest.pop()))
        elif _BREAK.match(raw):
            marks.append(_Mark(at, raw))
        elif marks and marks[-1].at == at and marks[-1].partner:
            marks[-1].text += raw
        elif not _LETTER.match(line, end) and (word := _LAST_WORD.match(text)):
            marks.append(_Mark(at - len(word[0]), "", opens=True))  # it follows its word about
            marks.append(_Mark(at, raw, marks[-1]))
        else:
            is_word = bool(TAG.sub("", raw).strip()) and not text[-1:].strip()
            parts.append((stand_ins.word if is_word else stand_ins.tag)(next(names)))
            hidden[parts[-1]] = raw
            at += len(parts[-1])
        if marks and not marks[-1].opens and (opener := marks[-1].partner):
            opener.partner = marks[-1]
    return "".join(parts) + line[read:], marks, hidden


def _markup(line: str) -> Iterator[tuple[int, int, str]]:
    """Tags that open, close or are alone. A pair with no word in it is alone, as one."""
    tags = list(TAG.finditer(line))
    texts = (line[a.end() : b.start()] for a, b in pairwise(tags))
    worded = [0, *accumulate(map(spans.has_words, texts))]
    partners = _partners(tags)
    index = 0
    while index < len(tags):
        tag, partner = tags[index], partners.get(index, index)
        if worded[partner] != worded[index]:
            yield tag.start(), tag.end(), "opens" if index < partner else "closes"
        else:
            index = partner
            yield tag.start(), tags[partner].end(), "alone"
        index += 1


def _partners(tags: Sequence[regex.Match[str]]) -> dict[int, int]:
    """Each tag's other half, for those that nest properly."""
    partners: dict[int, int] = {}
    nest: list[tuple[int, str]] = []
    waiting: Counter[str] = Counter()
    for index, tag in enumerate(tags):
        name = tag["name"].lower()
        if not (tag["closes"] or tag[0].endswith("/>")):
            nest.append((index, name))
            waiting[name] += 1
        while tag["closes"] and waiting[name] and index not in partners:
            opener, its_name = nest.pop()
            waiting[its_name] -= 1
            if its_name == name:
                partners |= {opener: index, index: opener}
    return partners


def _home(text: str, mark: _Mark, cuts: Sequence[int]) -> int | None:
    """Where a pair's text begins, if that is only a part of one sentence."""
    if not mark.partner or mark.breaks != mark.partner.breaks:
        return None
    inside = _trim(text, *sorted((mark.at, mark.partner.at)))
    after = bisect_right(cuts, inside.start)
    is_part = inside.stop <= cuts[after] and inside != _trim(text, cuts[after - 1], cuts[after])
    return inside.start if is_part else None


def _trim(text: str, start: int, end: int) -> range:
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return range(start, end)


def _gaps(text: str, places: Sequence[range], fixed: Sequence[_Mark]) -> Iterator[str]:
    waiting = list(reversed(fixed))
    for last, coming in pairwise([range(0), *places, range(len(text), len(text))]):
        parts: list[str] = []
        at = last.stop
        while waiting and waiting[-1].at <= coming.start:
            mark = waiting.pop()
            parts += text[at : mark.at], mark.text
            at = mark.at
        yield "".join(parts) + text[at : coming.start]


def _respaced(gap: str, before: tuple[str, str], after: tuple[str, str]) -> str:
    """A gap for the target's script, given the source and the translation on either side of it."""
    had, needs = (segments.are_spaced(*sides) for sides in zip(before, after, strict=True))
    if had == needs or _BREAK.search(gap):
        return gap
    if not needs:
        return str(_BARE_SPACE.sub("", gap))
    if _BARE_SPACE.search(gap) or _CLOSING_SIGN.match(after[1]):
        return gap
    return str(_CLOSING_TAGS.sub(r"\g<0> ", gap))
