"""TSV, which has no quoting, and CSV, which has."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, tee
from pathlib import Path

from plait.errors import PlaitError
from plait.formats.rows import Request, Row
from plait.formats.tables import HEADER_ROWS, SAMPLE_ROWS, Record, read_table, usual_width

DELIMITERS = ",;\t"

_OPENING = r'(?<![^\t\n])"(?:[^"\t]|"")*+'  # of a cell in quotation marks, as a program writes it
_QUOTED = re.compile(rf'{_OPENING}"(?![^\t\n])')
_UNCLOSED = re.compile(rf"{_OPENING}\Z")
_MOST_BREAKS = 50  # in one row
_ENOUGH_COMMAS = 4  # cells: fewer may all be quotations


def read_tsv(path: Path, request: Request) -> Iterator[Row]:
    lines = request.lines(path)
    head = list(islice(lines, SAMPLE_ROWS))
    lines = chain(head, lines)
    if head and _is_csv(head, path, request):
        return read_table(_records(lines, "\t", path), path, request)
    width = usual_width(line.split("\t") for line in head if "\t" in line)
    return read_table(_tsv_records(lines, width), path, request)


def _is_csv(head: list[str], path: Path, request: Request) -> bool:
    """In all but its delimiter. No heading is a quotation, and Excel quotes every comma."""
    if head[0].startswith('"') and request.find(head[0].split("\t"), path):
        return True
    text = "\n".join(head)
    commas = sum("," in cell for cell in _QUOTED.findall(text))
    return commas >= _ENOUGH_COMMAS and not re.search('[,"]', _QUOTED.sub("", text))


def _tsv_records(lines: Iterator[str], width: int) -> Iterator[Record]:
    """Nobody types `"Say ""no""."`, or a line break within a cell, so those are unquoted."""
    (numbered,) = tee(enumerate(lines, 1), 1)  # so that a second `tee` can look ahead
    for line, text in numbered:
        if '"' not in text:
            yield line, text.split("\t")
            continue
        if _UNCLOSED.search(text):
            breaks = _breaks(text, tee(numbered)[1], width)
            text += "".join(f"\n{more}" for _, more in islice(numbered, breaks))
        yield line, list(map(_unquoted, text.split("\t")))


def _breaks(text: str, following: Iterator[tuple[int, str]], width: int) -> int:
    """How many more lines close this one's last cell and make just one row, or else 0."""
    for breaks, (_, more) in enumerate(islice(following, _MOST_BREAKS), 1):
        text += f"\n{more}"
        cells = text.split("\t")
        if len(cells) > width:
            break
        if not _UNCLOSED.search(text):
            is_whole = all(_QUOTED.fullmatch(cell) for cell in cells if "\n" in cell)
            return breaks if is_whole and len(cells) == width else 0
    return 0


def _unquoted(cell: str) -> str:
    is_escaped = ('""' in cell[1:-1] or "\n" in cell) and _QUOTED.fullmatch(cell)
    return cell[1:-1].replace('""', '"') if is_escaped else cell


def read_csv(path: Path, request: Request) -> Iterator[Row]:
    lines = request.lines(path)
    head = list(islice(lines, SAMPLE_ROWS))
    if head and (declared := re.fullmatch(r'"?sep=([^\r"])"?[,;\s]*', head[0], re.IGNORECASE)):
        delimiter, head[0] = declared[1], ""  # Excel's way of saying it
    else:
        # `csv.Sniffer` takes the commas and apostrophes of ordinary prose for structure.
        delimiter = max(DELIMITERS, key=lambda mark: _fit(head, mark, path, request))
    return read_table(_records(chain(head, lines), delimiter, path), path, request)


def _fit(lines: list[str], delimiter: str, path: Path, request: Request) -> tuple[bool, int, bool]:
    """How well a delimiter explains the lines: by a header, else by rows of equal width."""
    rows = []
    with suppress(PlaitError):  # the wrong delimiter, or the sample ends inside a quotation
        for _, cells in _records(lines, delimiter, path):
            if cells:
                rows.append(cells)
    width = usual_width(rows)
    headed = any(request.find(cells, path) for cells in rows[:HEADER_ROWS])
    regular = sum(len(cells) == width > 1 for cells in rows)
    return headed, regular, delimiter != ","  # in a tie, the commas are the ones in the prose


def _records(lines: Iterable[str], delimiter: str, path: Path) -> Iterator[Record]:
    text = (line.replace("\r", " ") + "\n" for line in lines)  # `csv` ends a row at a lone CR
    reader = csv.reader(text, delimiter=delimiter, strict=True, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise PlaitError(
            f"{path}, line {line}: a cell does not end where it should ({error}). Put cells that "
            'hold quotation marks inside "...", and write each inner mark as "".'
        ) from error
