"""What `plait.analyze_errors` returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from plait.analysis.error_classes import CLASSES, COLUMNS
from plait.metrics.significance import LEVEL
from plait.report.figures import Bars
from plait.report.page import Section
from plait.report.table import Table


@dataclass(frozen=True)
class SystemErrors:
    """One output's errors by class. `change` is in percent of the baseline's rate.

    The baseline has no `change` or `p`, and a change from no errors at all is None.
    """

    name: str
    reference_words: int
    counts: dict[str, int]
    rates: dict[str, float]
    change: dict[str, float | None]
    p: dict[str, float]


@dataclass(frozen=True)
class RunErrors:
    """Repeated runs of one system, as (mean, deviation) by class.

    `change` is taken over every pairing of one of these runs with one of the baseline's.
    """

    name: str
    counts: dict[str, tuple[float, float]]
    change: dict[str, tuple[float, float] | None]


@dataclass(frozen=True, repr=False)
class ErrorCounts:
    """Errors by class. Print it for the tables; index it by a system's name."""

    systems: list[SystemErrors]
    runs: list[RunErrors]
    lemmas: str
    notes: list[str]

    def __getitem__(self, system: str | int) -> SystemErrors:
        if isinstance(system, int):
            return self.systems[system]
        return {each.name: each for each in self.systems}[system]

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `--json` prints it."""
        return dict(msgspec.to_builtins(self))

    def tables(self) -> list[Table]:
        systems, runs = self.systems, self.runs
        tables = [
            _table("Errors", systems, lambda row, name: f"{row.counts[name]:,}"),
            _table("Per 100 words", systems, lambda row, name: f"{row.rates[name]:.2f}"),
            _table(f"Change from {systems[0].name}", systems[1:], _change),
            _table("Mean of runs", runs, lambda row, name: _spread(row.counts[name])),
            _table(
                "Change over runs, %", runs[1:], lambda row, name: _spread(row.change[name], "+")
            ),
        ]
        return [table for table in tables if table.rows]

    def method(self) -> list[str]:
        lines = ["Word choice is missing, extra and lexical together.", f"Lemmas: {self.lemmas}."]
        if len(self.systems) > 1:
            lines.insert(0, f"* The change holds: the paired bootstrap gives p < {LEVEL}.")
        return lines

    def section(self) -> Section:
        rates = {each.name: [each.rates[name] for name in CLASSES] for each in self.systems}
        return Section(
            "Errors",
            text=[
                "Each word that differs from the nearest reference is put in one class. A good "
                "translation in other words counts too, so compare systems, not absolute numbers."
            ],
            figures=[Bars("Errors per 100 reference words", list(CLASSES), rates)],
            tables=self.tables(),
            small_print=self.method(),
        )

    def __repr__(self) -> str:
        return "\n\n".join([*map(str, self.tables()), "\n".join(self.method())])


def _table[Row: SystemErrors | RunErrors](
    corner: str, rows: Sequence[Row], cell: Callable[[Row, str], str]
) -> Table:
    return Table(
        [corner, *(name.replace("_", " ").capitalize() for name in COLUMNS)],
        [[row.name, *(cell(row, name) for name in COLUMNS)] for row in rows],
        "l" + "r" * len(COLUMNS),
    )


def _change(system: SystemErrors, name: str) -> str:
    change = system.change[name]
    star = "* " if system.p[name] < LEVEL else ""
    return star + ("from none" if change is None else f"{change:+z.1f}%")


def _spread(values: tuple[float, float] | None, sign: str = "") -> str:
    return "from none" if values is None else f"{values[0]:{sign}z,.1f} ± {values[1]:.1f}"
