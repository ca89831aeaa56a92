"""Figures for the page. Each holds its numbers; the macro named by `kind` draws it."""

import math
from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Axis:
    """A range of values, widened to end on round numbers."""

    ticks: list[float]

    @classmethod
    def over(cls, low: float, high: float, steps: int = 5) -> "Axis":
        rough = (high - low) / steps or 1
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first = math.floor(low / step)
        last = max(math.ceil(high / step), first + 1)
        return cls([round(n * step, 12) for n in range(first, last + 1)])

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
        values = [value for line in self.series.values() for value in line]
        return Axis.over(min(values), max(values))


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


Figure = Lines | Ranges | Bars
