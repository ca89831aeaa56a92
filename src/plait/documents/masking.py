"""Swapping protected spans for slots, and checking them back in after translation."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import regex

from plait.documents.spans import PLACEHOLDERS, Span
from plait.text.slots import NUMBER_SLOTS, OTHER_SLOTS, SLOTS
from plait.text.words import LETTER, UNSPACED

NUMBER, OTHER = NUMBER_SLOTS[0], OTHER_SLOTS[0]

_MARKS = regex.compile(f"[{NUMBER}{OTHER}]")
_SLOT = regex.compile(f"[{SLOTS}]")
_SPACED_SLOT = regex.compile(rf" [{SLOTS}](?!\w)|[{SLOTS}]")
_WORDLIKE = regex.compile(rf"[{LETTER}\d{SLOTS}]", regex.VERSION1)
_BEFORE_WORD = regex.compile(rf"^|(?<=[ {UNSPACED}])(?=\w)|(?<!\p{{P}})(?=\p{{P}}*$)")
_INSIDE = regex.compile(rf"(?<=\d)\d|(?<={LETTER}){LETTER}", regex.VERSION1)
_WEB = regex.compile(r"://|www\.|@")


def mark(text: str, spans: Sequence[Span]) -> tuple[str, list[str]]:
    """The text with `NUMBER` or `OTHER` for each span, and what each stood for."""
    if not spans:
        return text, []
    parts: list[str] = []
    end = 0
    for span in spans:
        parts += text[end : span.start], NUMBER if span.is_number else OTHER
        end = span.end
    return "".join(parts) + text[end:], [text[span.start : span.end] for span in spans]


def unmark(text: str, originals: Iterator[str]) -> str:
    return str(_MARKS.sub(lambda _: next(originals), text))


def count_marks(marked: str) -> int:
    return marked.count(NUMBER) + marked.count(OTHER)


def fits(marked: str) -> bool:
    """Whether there are slots enough for the marks."""
    return marked.count(NUMBER) <= len(NUMBER_SLOTS) and marked.count(OTHER) <= len(OTHER_SLOTS)


def put_slots(text: str, originals: Mapping[str, str]) -> str:
    """Replace the first whole occurrence of each original with its slot."""
    for slot, original in sorted(originals.items(), key=lambda item: -len(item[1])):
        at = text.find(original)
        while at >= 0 and _splits(text, at, at + len(original)):
            at = text.find(original, at + 1)
        if at >= 0:
            text = text[:at] + slot + text[at + len(original) :]
    return text


def _splits(text: str, *places: int) -> bool:
    return any(_INSIDE.match(text, place) for place in places)


class Masked(NamedTuple):
    """A sentence in which each protected span has a slot of its own."""

    text: str
    originals: dict[str, str]  # by slot

    @classmethod
    def of(cls, marked: str, originals: Sequence[str]) -> Masked:
        """From what `mark` gave."""
        if not originals:
            return cls(marked, {})
        free = {NUMBER: iter(NUMBER_SLOTS), OTHER: iter(OTHER_SLOTS)}
        text = _MARKS.sub(lambda match: next(free[match[0]]), marked)
        return cls(text, dict(zip(_SLOT.findall(text), originals, strict=True)))

    def alike(self, text: str) -> str:
        """Another system's translation of the sentence, with the same spans in the same slots."""
        return put_slots(text, self.originals)

    def repair(self, translation: str) -> str:
        """Drop invented placeholders and spare slots. Put lost slots about where they were."""
        if not (self.originals or _SLOT.search(translation) or PLACEHOLDERS.search(translation)):
            return translation
        while (rest := PLACEHOLDERS.sub("", translation)) != translation:  # `<<b>b>` leaves one
            translation = rest
        waiting = dict(self.originals)
        translation = _SPACED_SLOT.sub(
            lambda match: match[0] if waiting.pop(match[0][-1], None) else "", translation
        )
        for slot in waiting:
            source_at = self.text.index(slot)
            aim = len(translation) * source_at / max(len(self.text) - 1, 1)
            places = (match.start() for match in _BEFORE_WORD.finditer(translation))
            at = min(places, key=lambda place: abs(place - aim))
            head, tail = translation[:at], translation[at:]
            head += " " * bool(_WORDLIKE.match(head[-1:]))
            translation = head + slot + " " * bool(_WORDLIKE.match(tail)) + tail
        return " ".join(filter(None, translation.split(" ")))

    def restore(self, translation: str) -> str:
        """Fill the slots, keeping each span apart from neighbours that would change its meaning."""
        return str(_SLOT.sub(self._filling, translation)) if self.originals else translation

    def _filling(self, match: regex.Match[str]) -> str:
        translation, slot, at = match.string, match[0], match.start()
        source_at, original = self.text.index(slot), self.originals[slot]
        left = _apart(slot, translation[at - 1 : at], self.text[source_at - 1 : source_at])
        after = translation[at + 1 : at + 3]
        right = _apart(slot, after[:1], self.text[source_at + 1 : source_at + 2])
        if _SLOT.match(after):
            right = False  # that slot will see to it
        elif _WEB.search(original) and len(after) == 2 and after.isascii():
            right |= after[0] != " " and after[1].isalnum()
        return " " * left + original + " " * right


def _apart(slot: str, neighbour: str, source_neighbour: str) -> bool:
    """Whether a space is due between a slot and the character beside it."""
    if not _WORDLIKE.match(neighbour):
        return False
    if slot in NUMBER_SLOTS and neighbour.isalpha():  # 5th, MP3
        return False
    was_digit, is_digit = (c.isdigit() or c in NUMBER_SLOTS for c in (source_neighbour, neighbour))
    joins_numbers = slot in NUMBER_SLOTS and is_digit
    return joins_numbers or not _WORDLIKE.match(source_neighbour) or was_digit != is_digit
