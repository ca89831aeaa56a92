"""Gettext catalogues."""

import gettext
import re
from collections.abc import Iterator
from pathlib import Path

import polib

from plait.errors import PlaitError
from plait.formats.rows import NoPairsError, Request, Row
from plait.text.labels import closeness


def read_po(path: Path, request: Request) -> Iterator[Row]:
    catalogue = _parse(path, request)
    header = {key.lower(): value for key, value in catalogue.metadata.items()}
    backwards = _runs_backwards(header, path, request)
    one, many = _plural_forms(header.get("plural-forms", ""))
    for entry in catalogue:
        pairs = [(entry.msgid, entry.msgstr)]
        if entry.msgid_plural:
            forms = entry.msgstr_plural
            pairs = [(entry.msgid, forms.get(one, "")), (entry.msgid_plural, forms.get(many, ""))]
        for original, translation in pairs:
            source, target = (translation, original) if backwards else (original, translation)
            yield max(entry.linenum, 1), source, target, _flaw(entry, translation)


def _parse(path: Path, request: Request) -> polib.POFile:
    # polib would also end a line at U+2028 and its kin.
    text = "".join(" ".join(line.splitlines()) + "\n" for line in request.lines(path))
    try:
        return polib.pofile(text, encoding="utf-8")
    except OSError as error:
        line = re.search(r"line \d+", str(error))
        raise PlaitError(
            f"{path}, {line[0] if line else 'line 1'}: this is not valid PO. "
            "Look for a missing keyword or an unescaped quotation mark."
        ) from error


def _runs_backwards(header: dict[str, str], path: Path, request: Request) -> bool:
    """Whether the msgstr, rather than the msgid, is the source."""
    original, translated = header.get("x-source-language"), header.get("language", "")
    if not original:
        # A msgid is English by convention, unless English is what it was translated into.
        original = request.other("en") if closeness(translated, "en") else "en"
    if (backwards := request.runs_backwards(original, translated)) is not None:
        return backwards
    translated = translated or request.other(original)
    raise NoPairsError(
        f"{path} holds {original} and {translated}, not {request.source} and {request.target}. "
        "Check --from and --to, or set Language and X-Source-Language in its header."
    )


def _plural_forms(rule: str) -> tuple[int, int]:
    """The forms for one thing and for five: in Arabic, say, they are not the first two."""
    try:
        form = gettext.c2py(rule.partition("plural=")[2].strip("; "))
        return form(1), form(5)
    except ValueError, ZeroDivisionError:  # absent, or still the template's placeholder
        return 0, 1


def _flaw(entry: polib.POEntry, translation: str) -> str:
    if entry.obsolete:
        return "marked obsolete"
    if not translation:
        return "not translated"
    return "marked fuzzy" if entry.fuzzy else ""
