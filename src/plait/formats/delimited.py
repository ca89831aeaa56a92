"""TSV, which has no quoting, and CSV, which has."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from plait.errors import PlaitError
from plait.formats.rows import Request, Row
from plait.formats.tables import HEADER_ROWS, SAMPLE_ROWS, Record, read_table, usual_width

DELIMITERS = ",;\t"

# How a spreadsheet saves a cell that holds quotation marks, and nobody writes: "Say ""no""."
_ESCAPED = re.compile(r'"[^"]*(""[^"]*)+"')


def read_tsv(path: Path, request: Request) -> Iterator[Row]:
    lines = request.lines(path)
    first = next(lines, "")
    lines = chain([first], lines)
    if first.startswith('"') and request.find(first.split("\t"), path):
        # No heading is a quotation, so this file is a CSV in all but its delimiter.
        return read_table(_records(lines, "\t", path), path, request)
    return read_table(enumerate(map(_tsv_cells, lines), 1), path, request)


def _tsv_cells(line: str) -> list[str]:
    cells = line.split("\t")
    if '""' not in line:
        return cells
    return [cell[1:-1].replace('""', '"') if _ESCAPED.fullmatch(cell) else cell for cell in cells]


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
