"""Sentences grouped by the dependency relations that they hold."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plait.metrics.metric import Array
from plait.metrics.significance import ROUNDING

Rows = NDArray[np.intp]

SMALLEST_GROUP = 3  # fewer sentences, or fewer relations, give no correlation


def worst_rows(merits: Array, percent: float) -> Rows:
    """The rows of lowest merit, in their own order. Of equals, the earlier are taken."""
    count = max(1, round(len(merits) * percent / 100))
    return np.sort(np.argsort(merits, kind="stable")[:count])


def by_relation(relations: Sequence[Iterable[str]]) -> dict[str, Rows]:
    """For each relation, the sentences that hold it at least once. The largest group is first."""
    groups: dict[str, list[int]] = {}
    for row, held in enumerate(relations):
        for relation in set(held):
            groups.setdefault(relation, []).append(row)
    order = sorted(groups, key=lambda relation: (-len(groups[relation]), relation))
    return {relation: np.array(groups[relation]) for relation in order}


@dataclass(frozen=True)
class Correlation:
    """Pearson's r over so many points, and its two-sided p."""

    r: float
    p: float
    count: int


def pearson(first: Array, second: Array) -> float | None:
    """None where there are too few points, or one side does not vary."""
    if len(first) < SMALLEST_GROUP or min(np.ptp(first), np.ptp(second)) < ROUNDING:
        return None
    return float(np.corrcoef(first, second)[0, 1])


def correlate(points: Sequence[tuple[float, float]]) -> Correlation | None:
    from scipy.special import betainc  # slow to import

    r = pearson(*np.array(points).reshape(-1, 2).T)
    if r is None:
        return None
    return Correlation(r, float(betainc(len(points) / 2 - 1, 0.5, 1 - r * r)), len(points))
