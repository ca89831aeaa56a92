"""What every corpus reader is asked, and what it yields."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import ClassVar

from babel.localedata import exists

from plait.errors import PlaitError
from plait.formats.lines import iter_lines
from plait.text.labels import by_language, by_role, closeness

# Line number, source, target, and why the pair is unfit for use ("" if it is fit).
Row = tuple[int, str, str, str]

LACKS_LANGUAGE = "lacks one of the languages"
NOT_TEXT = "a date, number or error in place of text"
TOO_WIDE = "more columns than the other rows"

_CODE = re.compile(r"([a-z]{2}|[A-Z]{2})([-_][A-Za-z]{2,4})?")


class NoPairsError(PlaitError):
    """The file is not a corpus of these languages. In a folder, it is passed over with a note."""


@dataclass(frozen=True)
class Request:
    """The languages to read, and the encoding of files that have no byte-order mark."""

    source: str
    target: str
    encoding: str = "utf-8"

    is_open: ClassVar[bool] = False  # whether any two languages will do

    def lines(self, path: Path) -> Iterator[str]:
        """A file's lines, refusing two kinds of file that decode without error into nonsense."""
        lines = iter_lines(path, self.encoding)
        head = list(islice(lines, 2))
        if len(head) == 1 and head[0].count("\r") > 1:
            raise PlaitError(f"{path}: its lines end in a lone CR. Save it with LF or CRLF.")
        if len(head) == 2 and "\0" in head[0] and "\0" in head[1]:
            raise PlaitError(
                f"{path}, line 1: this has NUL bytes, like UTF-16 with no byte-order mark. "
                "Save the file as UTF-8, or try --encoding utf-16le."
            )
        return chain(head, lines)

    def find(self, labels: Sequence[str], path: Path) -> tuple[int, int] | None:
        """Which of a file's headings or keys are the source and the target."""
        if places := by_language(labels, self.source, self.target):
            return places
        places = by_role(labels)
        return places and self.orient(*places, path)

    def orient(self, first: int, second: int, path: Path) -> tuple[int, int]:
        """Put two unlabelled sides in order: as they stand, unless the file's name says not."""
        words = re.findall(r"[^\W\d_]+", path.name)
        if words[1:] == ["txt"] and len(words[0]) <= 3:  # manythings.org has English first
            words.insert(0, "en")
        orders = re.findall("st|ts", "".join(map(self._side, words)))
        # A sheet's name comes after its workbook's.
        return (second, first) if orders[-1:] == ["ts"] else (first, second)

    def _side(self, word: str) -> str:
        """`s` for the source, `t` for the target, and nothing for the rest of `en-US to de-DE`."""
        if closeness(word, self.source):
            return "s"
        if closeness(word, self.target):
            return "t"
        return "" if word == "to" or (len(word) == 2 and word.isupper()) else " "

    def runs_backwards(self, original: str, translated: str) -> bool | None:
        """Whether a file's translations are the source, or None if it is in other languages."""
        if self.is_open:
            return False
        codes = [original, translated or self.other(original)]
        places = by_language(codes, self.source, self.target)
        return None if places is None else places == (1, 0)

    def other(self, language: str) -> str:
        return self.target if closeness(language, self.source) else self.source


Reader = Callable[[Path, Request], Iterator[Row]]


def other_languages(path: Path, codes: Iterable[str], request: Request) -> NoPairsError:
    if not (held := ", ".join(filter(None, codes))):
        return NoPairsError(f"{path} holds no translation unit that names its languages.")
    return NoPairsError(
        f"{path} holds {held:.100}, but no pair of {request.source} and {request.target}. "
        "Check --from and --to."
    )


def is_language_code(label: str) -> bool:
    """Whether this is written like `fr`, `FR` or `fr-CA`. Too many words have three letters."""
    return bool((code := _CODE.fullmatch(label.strip())) and exists(code[1].lower()))


def unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def file_type(path: Path) -> str:
    return unpacked(path).suffix.lower()
