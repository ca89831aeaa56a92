"""A text file, and how it was saved."""

import codecs
from pathlib import Path
from typing import NamedTuple

from plait.formats.lines import open_bytes
from plait.formats.rows import Request


class Saved(NamedTuple):
    text: str  # with LF at the ends of its lines
    newline: str
    has_mark: bool  # a byte-order mark

    @classmethod
    def read(cls, path: Path, encoding: str) -> Saved:
        text = "\n".join(Request("", "", encoding).lines(path))
        with open_bytes(path) as file:
            data = file.read()
        has_mark = data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return cls(text + "\n" * data.endswith((b"\n", b"\n\0")), newline_of(data), has_mark)

    def like(self, text: str) -> bytes:
        """Other text saved in the same way, but always in UTF-8, which has every letter."""
        return text.replace("\n", self.newline).encode("utf-8-sig" if self.has_mark else "utf-8")


def newline_of(data: bytes) -> str:
    return "\r\n" if b"\r\n" in data or b"\r\0\n" in data else "\n"
