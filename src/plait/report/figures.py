"""Figures for the page. Each holds its numbers; the macro named by `kind` draws it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

_LETTER_WIDTH, _LABEL_HEIGHT = 0.018, 0.06  # as shares of a plot


@dataclass(frozen=True)
class Axis:
    """A range of values, widened to end on round numbers."""

    ticks: list[float]

    @classmethod
    def over(cls, low: float, high: float, steps: int = 5) -> Axis:
        rough = round(high - low, 9) / steps or 1  # a smaller spread is rounding error
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first = math.floor(low / step)
        last = max(math.ceil(high / step), first + 1)
        return cls([round(n * step, 12) for n in range(first, last + 1)])

    @classmethod
    def holding(cls, values: Iterable[float | None]) -> Axis:
        known = [value for value in values if value is not None] or [0]
        return cls.over(min(known), max(known))

    def at(self, value: float) -> float:
        """How far along the axis a value is, from 0 to 1."""
        return round((value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 4)


@dataclass(frozen=True)
class Lines:
    """One line for each series, over labelled points."""

    kind: ClassVar[str] = "lines"

    title: str
    labels: list[str]
    series: dict[str, list[float]]
    x_title: str
    y_title: str

    @property
    def axis(self) -> Axis:
        return Axis.holding(value for line in self.series.values() for value in line)


@dataclass(frozen=True)
class Ranges:
    """For each name: the low end, the value and the high end."""

    kind: ClassVar[str] = "ranges"

    title: str
    rows: dict[str, tuple[float, float, float]]

    @property
    def axis(self) -> Axis:
        return Axis.over(min(map(min, self.rows.values())), max(map(max, self.rows.values())))


@dataclass(frozen=True)
class Bars:
    """For each name, a bar made of the same parts."""

    kind: ClassVar[str] = "bars"

    title: str
    parts: list[str]
    rows: dict[str, list[float]]

    @property
    def axis(self) -> Axis:
        return Axis.over(0, max(map(sum, self.rows.values())))


@dataclass(frozen=True)
class Dots:
    """A row for each name, with a dot for each series."""

    kind: ClassVar[str] = "dots"

    title: str
    names: list[str]
    series: dict[str, list[float]]

    @property
    def axis(self) -> Axis:
        return Axis.holding([0, *(value for dots in self.series.values() for value in dots)])


@dataclass(frozen=True)
class Boxes:
    """For each name, its values' quartiles, with whiskers to the 5th and 95th percentiles."""

    kind: ClassVar[str] = "boxes"

    title: str
    rows: dict[str, list[float]]

    @property
    def marks(self) -> dict[str, list[float]]:
        return {
            name: np.percentile(values, [5, 25, 50, 75, 95]).tolist()
            for name, values in self.rows.items()
        }

    @property
    def axis(self) -> Axis:
        return Axis.holding(value for marks in self.marks.values() for value in marks)


@dataclass(frozen=True)
class Scatter:
    """Named points. With `log_x`, every x must be above 0."""

    kind: ClassVar[str] = "scatter"

    title: str
    points: dict[str, tuple[float, float]]
    x_title: str
    y_title: str
    log_x: bool = False

    @property
    def axis(self) -> Axis:
        return Axis.holding(y for _, y in self.points.values())

    @property
    def x_ticks(self) -> dict[float, float]:
        """Each with how far across it is."""
        across = self._across
        return {10**tick if self.log_x else tick: across.at(tick) for tick in across.ticks}

    @property
    def places(self) -> dict[str, tuple[float, float]]:
        """How far across and up each point is."""
        across, up = self._across, self.axis
        return {name: (across.at(self._x(x)), up.at(y)) for name, (x, y) in self.points.items()}

    @property
    def labelled(self) -> list[str]:
        """The points whose names can be written without covering one another."""
        placed: dict[str, tuple[float, float]] = {}
        for name, (x, y) in self.places.items():
            if not any(
                abs(y - other_y) < _LABEL_HEIGHT
                and abs(x - other_x) < _LETTER_WIDTH * len(name + other) / 2
                for other, (other_x, other_y) in placed.items()
            ):
                placed[name] = x, y
        return list(placed)

    @property
    def _across(self) -> Axis:
        axis = Axis.holding(self._x(x) for x, _ in self.points.values())
        powers = range(math.floor(axis.ticks[0]), math.ceil(axis.ticks[-1]) + 1)
        return Axis(list(powers)) if self.log_x else axis

    def _x(self, x: float) -> float:
        return math.log10(x) if self.log_x else x


@dataclass(frozen=True)
class Grid:
    """A row of cells for each name, darker where the value is higher. None leaves a cell blank."""

    kind: ClassVar[str] = "grid"

    title: str
    labels: list[str]
    rows: Mapping[str, Sequence[float | None]]
    x_title: str
    scale: Axis | None = None  # one that it shares with the grids beside it

    @property
    def axis(self) -> Axis:
        return self.scale or Axis.holding(value for row in self.rows.values() for value in row)


Figure = Lines | Ranges | Bars | Dots | Boxes | Scatter | Grid
