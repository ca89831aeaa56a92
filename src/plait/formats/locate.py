"""From what a user names (a file, a prefix, a folder or a corpus of OPUS) to the files to read."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from plait.errors import PlaitError
from plait.formats import opus
from plait.formats.delimited import read_csv, read_tsv
from plait.formats.jsonl import read_jsonl
from plait.formats.paired import read_paired
from plait.formats.po import read_po
from plait.formats.rows import NoPairsError, Reader, Request, Row, file_type, unpacked
from plait.formats.sheets import WORKBOOKS, Sheet, find_sheets, read_workbook
from plait.formats.tmx import read_tmx
from plait.formats.xliff import read_xliff

READERS: dict[str, Reader] = {
    ".tsv": read_tsv,
    ".txt": read_tsv,
    ".csv": read_csv,
    ".jsonl": read_jsonl,
    ".po": read_po,
    ".tmx": read_tmx,
    **dict.fromkeys((".xlf", ".xliff", ".sdlxliff"), read_xliff),
    **dict.fromkeys(WORKBOOKS, read_workbook),
}

Role = Literal["train", "dev", "test"]

_DEV = re.compile(r"\b((news)?dev(set|data)?|val|valid|validation|tune)\b")
_TEST = re.compile(r"\b((news|dev)?test(set|data|ing)?|tst|eval|h[eo]ld ?out)\b")
_BETWEEN_WORDS = re.compile(r"[\W\d_]+|(?<=[a-z])(?=[A-Z])")
_NEVER_TEXT = re.compile(r"[.~]|.*\.(rejects\.jsonl|origin)$", re.IGNORECASE)
_NOTICE = re.compile(r"(readme|licen[cs]e|copying)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Part:
    """A file or a sheet that holds both languages, or a source file and a target file."""

    files: tuple[Path, ...]
    in_folder: bool = False  # or in a workbook: the user did not name it outright
    sheet: Sheet | None = None

    def __str__(self) -> str:
        return str(self.sheet.place) if self.sheet else " + ".join(map(str, self.files))

    @property
    def identity(self) -> tuple[frozenset[Path], str]:
        sheet = self.sheet.name if self.sheet else ""
        return frozenset(file.resolve() for file in self.files), sheet

    @property
    def role(self) -> Role:
        """What the name says that the text is for."""
        role = _role(unpacked(self.files[0]).stem)
        return _role(self.sheet.name) if role == "train" and self.sheet and self.in_folder else role

    def rows(self, request: Request) -> Iterator[Row]:
        if self.sheet:
            return self.sheet.rows(request)
        if len(self.files) == 2:
            return read_paired(*self.files, request)
        return READERS[file_type(self.files[0])](self.files[0], request)


def _role(name: str) -> Role:
    words = _BETWEEN_WORDS.sub(" ", name).lower()
    if "train" in words.split():
        return "train"
    return "test" if _TEST.search(words) else "dev" if _DEV.search(words) else "train"


def locate(path: Path, request: Request, notes: list[str]) -> list[Part]:
    """The parts of a corpus. What a folder or a workbook holds besides is added to `notes`."""
    if str(path).startswith(opus.PREFIX) and not path.exists():
        return [Part(opus.fetch(str(path), request, notes))]
    files = _in_folder(path, request, notes) if path.is_dir() else [_named(path, request)]
    return [part for file in files for part in _by_sheet(file, request, notes)]


def _by_sheet(part: Part, request: Request, notes: list[str]) -> list[Part]:
    """Where several sheets hold pairs, their names say what they are for, as in a folder."""
    if len(part.files) == 2 or file_type(part.files[0]) not in WORKBOOKS:
        return [part]
    try:
        sheets = find_sheets(part.files[0], request, notes)
    except NoPairsError as error:
        if not part.in_folder:
            raise
        notes.append(f"Not read: {error}")
        return []
    in_folder = part.in_folder or (len(sheets) > 1 and part.role == "train")
    return [replace(part, in_folder=in_folder, sheet=sheet) for sheet in sheets]


def _in_folder(path: Path, request: Request, notes: list[str]) -> list[Part]:
    entries = [entry for entry in _listing(path) if not _is_ignored(entry)]
    files = [entry for entry in entries if entry.is_file()]
    pairs = _pairs(files, request).values()
    used = {file for pair in pairs for file in pair}
    singles = [(file,) for file in files if file not in used and file_type(file) in READERS]
    used.update(file for (file,) in singles)
    if not used:
        with suppress(PlaitError):  # a prefix that has a folder for a namesake, such as its model
            return [_named(path, request)]
        raise PlaitError(f"{path} holds no corpus. {_expected('NAME', request)}")
    if others := [entry.name for entry in entries if entry not in used]:
        more = f" and {len(others) - 5} more" if len(others) > 5 else ""
        notes.append(f"Not read in {path}: {', '.join(others[:5])}{more}.")
    return sorted((Part(group, in_folder=True) for group in [*pairs, *singles]), key=str)


def _is_ignored(entry: Path) -> bool:
    """Hidden and lock files, Plait's own, and `LICENSE.txt`, but not `Licence terms.tmx`."""
    name, kind = unpacked(entry).name, file_type(entry)
    is_prose = kind == ".txt" or kind not in READERS
    return bool(_NEVER_TEXT.match(name) or (is_prose and _NOTICE.match(name)))


def _named(path: Path, request: Request) -> Part:
    """The part that a file belongs to, or that a prefix stands for."""
    prefix = _split(path)[0] if path.is_file() else path.name
    kin = [file for file in _listing(path.parent) if _split(file)[0] == prefix and file.is_file()]
    pair = _pairs(kin, request).get(prefix)
    if not path.is_file():
        singles = [file for file in kin if file_type(file) in READERS]
        if pair or len(singles) == 1:
            return Part(pair or (singles[0],))
    elif pair and unpacked(path) in map(unpacked, pair):
        return Part(pair)
    elif file_type(path) in READERS:
        return Part((path,))
    found = f"found only {', '.join(file.name for file in kin)}" if kin else "no such corpus"
    raise PlaitError(f"{path}: {found}. {_expected(prefix, request)}")


def _pairs(files: list[Path], request: Request) -> dict[str, tuple[Path, Path]]:
    """The source and target files among these, by their common prefix."""
    groups: dict[str, dict[str, Path]] = defaultdict(dict)
    for file in files:
        prefix, label = _split(file)
        groups[prefix][label] = file
    pairs = {}
    for prefix, group in groups.items():
        if places := request.find(list(group), Path(prefix)):
            members = list(group.values())
            pairs[prefix] = members[places[0]], members[places[1]]
    return pairs


def _listing(folder: Path) -> list[Path]:
    """A folder's entries, less any `.gz` that lies beside its unpacked copy."""
    entries = set(folder.iterdir()) if folder.is_dir() else set()
    return sorted(e for e in entries if unpacked(e) == e or unpacked(e) not in entries)


def _split(path: Path) -> tuple[str, str]:
    """`news.v2.de`, `news.v2.de.gz` and `news.v2.de.txt` all give `news.v2` and `de`."""
    prefix, _, label = unpacked(path).name.removesuffix(".txt").rpartition(".")
    return prefix, label


def _expected(prefix: str, request: Request) -> str:
    prefix = prefix or "NAME"
    return (
        f"A corpus is {prefix}.{request.source} with {prefix}.{request.target}, "
        f"or a file ending in one of {' '.join(READERS)}; any may be gzipped."
    )
