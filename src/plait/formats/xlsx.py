"""Excel workbooks."""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from plait.errors import PlaitError
from plait.formats import xml
from plait.formats.archives import open_archive
from plait.formats.cells import MAX_BYTES, Cells, Value

_ESCAPES = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")  # UTF-16: for a CR, and in some programs an emoji
_BARE_DIGITS = frozenset({"General", "0", "@"})


def xlsx_cells(path: Path) -> Iterator[Cells]:
    # Not calamine, which is faster, but allocates a sheet's whole rectangle: one stray cell in a
    # far corner aborts the process.
    import openpyxl
    from openpyxl.cell.read_only import EMPTY_CELL

    with open_archive(path, MAX_BYTES) as archive, warnings.catch_warnings():
        for name in archive.namelist():
            if name.startswith("xl/") and name.endswith((".xml", ".rels")):
                with archive.open(name) as part:
                    xml.check_entities(part, path / name)
        warnings.simplefilter("ignore")  # about what would be lost if the workbook were saved
        try:
            book = openpyxl.load_workbook(
                archive.fp, read_only=True, data_only=True, keep_links=False
            )
            if not book.worksheets:
                raise ValueError("no sheet was found, as happens with Strict Open XML")
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # some programs state too few rows
                    for line, row in enumerate(sheet.iter_rows(), 1):
                        written = [cell for cell in row if cell is not EMPTY_CELL]
                        yield Cells(sheet.title, line, _texts(written))
        except Exception as error:  # openpyxl has no error of its own for a malformed workbook
            raise PlaitError(
                f"{path} cannot be read as a workbook ({error!s:.80}). "
                "Open it and save it again as an ordinary .xlsx, or as CSV."
            ) from error


def _texts(row: list[Any]) -> list[str]:
    """Up to the last value: a format alone may put a cell in the sheet's last column."""
    texts = {cell.column: _text(cell) for cell in row if cell.value is not None}
    return [texts.get(column + 1, "") for column in range(max(texts, default=0))]


def _unescaped(escapes: re.Match[str]) -> str:
    return bytes.fromhex(re.sub("[_x]", "", escapes[0])).decode("utf-16-be", "replace")


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str) and cell.data_type != "e":
        return _ESCAPES.sub(_unescaped, value)
    # How any other number looks depends on the language of the computer that shows it.
    if type(value) in (int, float) and value % 1 == 0 and cell.number_format in _BARE_DIGITS:
        return str(int(value))
    return Value(value)
