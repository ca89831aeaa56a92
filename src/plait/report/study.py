"""What the results of the studies on a treebank have in common."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import msgspec

from plait.metrics.significance import TTest
from plait.report.page import Section, write_page
from plait.report.table import Table, p_text

T_TEST = ["Deviation", "t", "p"]
F1 = "Probe F1"


@dataclass(frozen=True, repr=False)
class Study:
    """A result that prints as tables, and can be written as a page or as plain data."""

    title: ClassVar[str]

    notes: list[str]

    def sections(self) -> list[Section]:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `--json` prints it."""
        return dict(msgspec.to_builtins(self))

    def write(self, page: Path) -> None:
        write_page(page, self.title, self.sections(), self.notes)

    def __repr__(self) -> str:
        blocks = (
            block
            for section in self.sections()
            for block in ("\n".join(section.text), *section.tables, "\n".join(section.small_print))
        )
        return "\n\n".join(filter(None, map(str, blocks)))


def filled(header: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> Table:
    """A table of figures after so many columns of words. Columns with nothing in them go."""
    cells = [[*row, *[""] * (len(header) - len(row))] for row in rows]
    kept = [at for at in range(len(header)) if at < labels or any(row[at] for row in cells)]
    align = ("l" * labels).ljust(len(kept), "r")
    return Table([header[at] for at in kept], [[row[at] for at in kept] for row in cells], align)


def number(value: float | None, form: str = "z.2f") -> str:
    return "" if value is None else f"{value:{form}}"


def t_test_cells(test: TTest) -> list[str]:
    """What stands under `T_TEST`."""
    return [number(test.deviation), number(test.t), p_text(test.p)]


def percent_of(change: float, before: float) -> float | None:
    """A learned metric can be at zero or below it, and then a percentage means nothing."""
    return 100 * change / before if before > 0 else None
