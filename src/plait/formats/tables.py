"""Finding the two languages among the columns of a table, whatever file it came from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from statistics import multimode

from plait.errors import PlaitError
from plait.formats.rows import NOT_TEXT, TOO_WIDE, NoPairsError, Request, Row, is_language_code
from plait.text.labels import closeness, is_language_name

Record = tuple[int, list[str]]  # a line number and its cells

SAMPLE_ROWS = 200
HEADER_ROWS = 10

# What a spreadsheet exports for a failed formula, or for a sentence that it took for one.
_ERRORS = frozenset({"#NAME?", "#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#ERROR!"})


def read_table(records: Iterable[Record], path: Path, request: Request) -> Iterator[Row]:
    filled = (record for record in records if any(map(str.strip, record[1])))
    sample = list(islice(filled, SAMPLE_ROWS))
    if not sample:
        return
    header_line, header, (source, target) = layout(sample, path, request)
    width = len(header) or usual_width(cells for _, cells in sample)
    for line, cells in chain(sample, filled):
        if cells == header:  # files joined end to end repeat it
            continue
        flaw = ""
        if len(cells) != width:
            # A stray separator moves part of a sentence into the next column.
            flaw = TOO_WIDE if any(map(str.strip, cells[width:])) else ""
            cells = cells + [""] * width
        if line < header_line:
            if not (cells[source] and cells[target]):  # a title
                continue
            flaw = "above the header row"
        elif cells[source] in _ERRORS or cells[target] in _ERRORS:
            flaw = NOT_TEXT
        yield line, cells[source], cells[target], flaw


def usual_width(rows: Iterable[Sequence[str]]) -> int:
    """The commonest number of cells in a row. Ties go to the fewest that can hold a pair."""
    widths = multimode(map(len, rows))
    return min((width for width in widths if width > 1), default=1)


def layout(
    sample: list[Record], path: Path, request: Request
) -> tuple[int, list[str], tuple[int, int]]:
    """The header's line and cells (0 and none, if there is none), and the two columns to read."""
    remedy = f"Head the two columns {request.source} and {request.target}."
    for index, (line, cells) in enumerate(sample[:HEADER_ROWS]):
        if places := request.find(cells, path):
            body = [_trimmed(row) for _, row in sample[index + 1 :]]
            if usual_width(body) > len(cells):
                raise PlaitError(
                    f"{path}, line {line}: most rows have more columns than this header. "
                    "Give every column a heading."
                )
            return line, cells, places

    width = usual_width(cells for _, cells in sample)
    if width < 2:
        raise NoPairsError(
            f"{path}, line {sample[0][0]}: there is only one column. Put each translation in a "
            "second (in a text file, after a tab; in a .csv, a comma), or use two files, "
            f"NAME.{request.source} and NAME.{request.target}."
        )
    full = [(line, cells) for line, cells in sample if len(cells) == width]
    line, cells = next((row for row in full if sum(map(bool, row[1])) > 1), full[0])
    ours = [
        sum(bool(closeness(c, code)) for c in cells) for code in (request.source, request.target)
    ]
    # Two cells that name one language, "German" and "Deutsch", are a word and its translation.
    if (several := _names_languages(cells, request)) or 1 in ours:
        raise (NoPairsError if several and 0 in ours else PlaitError)(
            f"{path}, line {line}: the headings ({', '.join(cells):.60}) do not name one column "
            f"for each language. {remedy}"
        )
    columns = list(range(width))
    if width > 2:
        columns = [i for i in columns if _holds_sentences(row[i] for _, row in full)]
    if len(columns) != 2:
        raise PlaitError(
            f"{path}, line {line}: it is not clear which two of the {width} columns to read. "
            + remedy
        )
    return 0, [], request.orient(columns[0], columns[1], path)


def _names_languages(cells: list[str], request: Request) -> bool:
    codes = set() if request.is_open else set(filter(is_language_code, cells))
    return len(codes) > 1 or len(set(filter(is_language_name, cells))) > 1


def _holds_sentences(column: Iterable[str]) -> bool:
    """Numbers, identifiers, addresses and credits all begin with the same letters, or none."""
    openings = {word[0] for cell in column if (word := re.search(r"[^\W\d_]+", cell))}
    return len(openings) > 1


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max(index for index, cell in enumerate(cells, 1) if cell.strip())]
