"""Text with a format's markup in it, through a translator and back."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import accumulate
from typing import Any

import regex

from plait.documents import segments, spans, stand_ins
from plait.documents.translator import Translator
from plait.text.labels import canonical
from plait.text.words import LETTER, UNSPACED


class Role(Enum):
    OPEN = auto()  # with the CLOSE of the same name, goes around the matching words
    CLOSE = auto()
    WORD = auto()  # stands for a word: a variable, a piece of code
    MARK = auto()  # plays no part in the sentence: a picture, a comment
    BREAK = auto()  # what is on either side is translated apart
    SPACE = auto()  # is read as a space, and then takes the place of one if there is any
    WRAP = auto()  # likewise, or goes between two letters of a script without spaces


@dataclass(frozen=True, eq=False)
class Code:
    """A piece of markup."""

    role: Role
    raw: Any  # what the format writes for it
    name: str = ""
    is_ordered: bool = False  # such codes must all come back, in the same order
    example: str = ""  # a number that the system reads in place of a WORD

    @property
    def spelling(self) -> str:
        """As a corpus would hold it, if it can. Of plural forms, it has those for one and five."""
        return self.raw if isinstance(self.raw, str) and self.example in ("", "1", "5") else ""


Passage = list[str | Code]

_GLUED = regex.compile(rf"{LETTER}", regex.VERSION1)
_SPACES = regex.compile(" +")
_WRAPS = regex.compile(
    rf" +|(?<=[{UNSPACED}，、。！？])(?=[\p{{L}}&&[{UNSPACED}]])", regex.VERSION1
)
_SOFT = Role.SPACE, Role.WRAP


@dataclass(frozen=True)
class Task:
    translator: Translator
    beam: int | None = None
    encoding: str = "utf-8"

    @property
    def target(self) -> str:
        """The code of the language to write, if the model knows it."""
        target = self.translator.profile.target
        return "" if target == "und" else target

    def is_other_language(self, code: str) -> bool:
        return bool(code and self.target) and canonical(code) != canonical(self.target)

    def translate(self, passages: Sequence[Passage]) -> list[Passage]:
        """Each passage with the same codes and new text. If no text is new, it is the same list."""
        results = self._attempt(passages)
        pairs = enumerate(zip(passages, results, strict=True))
        if failed := [at for at, (old, new) in pairs if not _is_sound(old, new)]:
            again = self._attempt([list(_pinned(passages[at])) for at in failed])
            for at, passage in zip(failed, again, strict=True):
                results[at] = passage
        return results

    def _attempt(self, passages: Sequence[Passage]) -> list[Passage]:
        lines = [_Line(passage) for passage in passages]
        known = [line.recalled(self.translator) for line in lines]
        new = [line.text for line, found in zip(lines, known, strict=True) if not found]
        texts = iter(self.translator.translate(new, self.beam))
        return [
            line.read(found or segments.ended_like(next(texts), line.text))
            for line, found in zip(lines, known, strict=True)
        ]


def split(
    text: str, pattern: regex.Pattern[str], code: Callable[[regex.Match[str]], Code]
) -> Passage:
    """The text, with a code for each match."""
    passage: Passage = []
    end = 0
    for found in pattern.finditer(text):
        passage += text[end : found.start()], code(found)
        end = found.end()
    return [part for part in (*passage, text[end:]) if part]


def write(passage: Passage, escape: Callable[[str], str]) -> str:
    return "".join(escape(part) if isinstance(part, str) else part.raw for part in passage)


class _Line:
    """A passage as a line for the translator, in which its codes are stand-ins."""

    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self.codes: dict[str, Code] = {}
        self.soft: list[tuple[int, Code]] = []  # each with the length of the text before it
        self.size = 0
        plain = "".join(part for part in passage if isinstance(part, str))
        names, parts = stand_ins.names(plain), []
        closers: list[str] = []
        for part, role in zip(passage, _roles(passage), strict=True):
            if isinstance(part, str):
                parts.append(part)
                self.size += len(part)
            elif role in _SOFT:
                parts.append(" ")
                self.soft.append((self.size, part))
                self.size += 1
            else:
                if role is Role.OPEN:
                    text, closer = stand_ins.pair(next(names))
                    closers.append(closer)
                elif role is Role.CLOSE:
                    text = closers.pop()
                elif part.example and part.example not in plain:
                    text = part.example
                else:
                    text = _STAND_INS[role](next(names))
                parts.append(text)
                self.codes[text] = part
        self.text, self._parts = "".join(parts), parts

    def recalled(self, translator: Translator) -> str | None:
        """The memory's translation of the passage as its file spells it, if that has its codes."""
        if not (translator.memory and all(code.spelling for code in self.codes.values())):
            return None
        spelled = [
            self.codes[part].spelling if part in self.codes else part for part in self._parts
        ]
        if not (found := translator.recall("".join(spelled).strip())):
            return None
        inside = [at for at, text in enumerate(spelled) if text.strip()]
        start, end = inside[0], inside[-1] + 1
        codes = {part: self.codes[part] for part in self._parts[start:end] if part in self.codes}
        if not (found := _with_stand_ins(found, codes)):
            return None
        first, last = spelled[start], spelled[end - 1]
        found = first[: -len(first.lstrip())] + found + last[len(last.rstrip()) :]
        return "".join([*self._parts[:start], found, *self._parts[end:]])

    def read(self, translation: str) -> Passage:
        if "".join(translation.split()) == "".join(self.text.split()):
            return self.passage
        numbers = (rf"|(?<!\d){text}(?!\d)" for text in self.codes if text.isdecimal())
        cut = re.split(f"({stand_ins.PATTERN.pattern}{''.join(numbers)})", translation)
        parts = [self.codes.get(part, part) for part in cut if part]
        return self._wrapped(parts) if self.soft else parts

    def _wrapped(self, passage: Passage) -> Passage:
        """With each line break back at about the same share of the way through."""
        sizes = [0, *accumulate(len(part) if isinstance(part, str) else 0 for part in passage)]
        # Each place is its offset in the whole text, its part's index, and its span in that part.
        pattern = _WRAPS if self.soft[0][1].role is Role.WRAP else _SPACES
        places = [
            (sizes[index] + found.start(), index, found.span())
            for index, part in enumerate(passage)
            if isinstance(part, str)
            for found in _outside_spans(pattern, part)
            if _is_inside(passage, index, found.span())
        ]
        chosen, at = [], 0
        for left, (size, code) in zip(range(len(self.soft), 0, -1), self.soft, strict=True):
            aim, last = size * sizes[-1] / self.size, len(places) - left
            while at < last and abs(places[at + 1][0] - aim) < abs(places[at][0] - aim):
                at += 1
            if at < len(places):
                chosen.append((*places[at][1:], code))
                at += 1
        tails: list[Passage] = [[part] for part in passage]
        for index, (start, end), code in reversed(chosen):
            text = str(tails[index][0])
            tails[index][:1] = text[:start], code, text[end:]
        return [part for parts in tails for part in parts if part]


_STAND_INS: dict[Role | None, Callable[[str], str]] = {
    Role.WORD: stand_ins.word,
    Role.MARK: stand_ins.tag,
    Role.BREAK: stand_ins.line_break,
}


def _with_stand_ins(text: str, codes: dict[str, Code]) -> str | None:
    """None unless the text spells just these codes, and only those that are words have moved."""
    if not codes:
        return text
    waiting, spellings = list(codes), [code.spelling for code in codes.values()]
    pattern = regex.compile(r"\L<spellings>", spellings=spellings)
    if Counter(pattern.findall(text)) != Counter(spellings):
        return None

    def stand_in(found: regex.Match[str]) -> str:
        return waiting.pop([codes[one].spelling for one in waiting].index(found[0]))

    text = pattern.sub(stand_in, text)
    fixed = [one for one, code in codes.items() if code.role is not Role.WORD]
    return text if sorted(fixed, key=text.index) == fixed else None


def _outside_spans(pattern: regex.Pattern[str], text: str) -> Iterator[regex.Match[str]]:
    inside = {at for start, end in spans.verbatim(text) for at in range(start + 1, end)}
    return (found for found in pattern.finditer(text) if found.start() not in inside)


def _is_inside(passage: Passage, index: int, span: tuple[int, int]) -> bool:
    """Whether a line break here has words on both sides of it."""
    edges = (index - 1, span[0] == 0), (index + 1, span[1] == len(str(passage[index])))
    beside = [passage[at] if 0 <= at < len(passage) else None for at, is_edge in edges if is_edge]
    return all(isinstance(one, Code) and one.role not in (Role.BREAK, Role.MARK) for one in beside)


def _roles(passage: Passage) -> list[Role | None]:
    """The part that each code can play where it stands. A BREAK is always safe."""
    roles = [part.role if isinstance(part, Code) else None for part in passage]
    nest: list[tuple[int, str]] = []
    for at, (before, part, after) in enumerate(
        zip(["", *passage], passage, [*passage[1:], ""], strict=False)
    ):
        if isinstance(part, str):
            continue
        if part.role is Role.OPEN:
            nest.append((at, part.name))
            roles[at] = Role.BREAK  # until it is closed
        elif part.role is Role.CLOSE and nest and nest[-1][1] == part.name:
            roles[nest.pop()[0]] = Role.OPEN
        elif part.role is Role.CLOSE:
            roles[at] = Role.BREAK
            nest.clear()  # tags that overlap keep their order only if none of them moves
        elif part.role is Role.WORD and (_is_letter(before, -1) or _is_letter(after, 0)):
            roles[at] = Role.MARK
    # A line break at either end of the text stays where it is.
    for places in range(len(passage)), reversed(range(len(passage))):
        has_text = False
        for at in places:
            if roles[at] in _SOFT and not has_text:
                roles[at] = Role.BREAK
            elif roles[at] is Role.BREAK:
                has_text = False
            elif roles[at] in (Role.WORD, Role.OPEN, Role.CLOSE):
                has_text = True
            elif roles[at] is None:
                has_text |= bool(str(passage[at]).strip())
    return roles


def _is_letter(part: str | Code, at: int) -> bool:
    return isinstance(part, str) and bool(part and _GLUED.match(part[at]))


def _is_sound(source: Passage, translation: Passage) -> bool:
    """Whether the codes that are needed came back once each, and in order if they have one."""
    if translation is source:
        return True
    old, new = (
        [p for p in parts if isinstance(p, Code) and (p.is_ordered or p.role not in _SOFT)]
        for parts in (source, translation)
    )
    return Counter(old) == Counter(new) and (
        [code for code in old if code.is_ordered] == [code for code in new if code.is_ordered]
    )


def _pinned(passage: Passage) -> Iterator[str | Code]:
    """The passage with a BREAK wherever its order could be lost."""
    is_first = True
    for part in passage:
        if isinstance(part, str):
            yield part
        elif part.is_ordered and part.role in _SOFT:
            yield replace(part, role=Role.BREAK)
        else:
            if part.is_ordered and not is_first:
                yield Code(Role.BREAK, "")
            is_first &= not part.is_ordered
            yield replace(part, example="") if part.example else part
