"""Sentences in columns."""

from collections.abc import Iterable
from dataclasses import dataclass

SOURCE = "source"
ORIGINAL = "original"  # in a corpus with made-up pairs: the source that each row was made from


@dataclass(frozen=True)
class Corpus:
    """Equal-length columns: one for each view of the sentences, and the target."""

    views: dict[str, list[str]]
    target: list[str]

    def __post_init__(self) -> None:
        for name, column in self.views.items():
            if len(column) != len(self.target):
                raise ValueError(f"view {name!r} has {len(column)} rows, not {len(self.target)}")

    @classmethod
    def of(cls, source: list[str], target: list[str]) -> Corpus:
        """A corpus whose only view is the source text."""
        return cls({SOURCE: source}, target)

    @property
    def source(self) -> list[str]:
        return self.views[SOURCE]

    def __len__(self) -> int:
        return len(self.target)

    def take(self, rows: Iterable[int]) -> Corpus:
        """The given rows, in the given order."""
        rows = list(rows)
        views = {name: [column[row] for row in rows] for name, column in self.views.items()}
        return Corpus(views, [self.target[row] for row in rows])
