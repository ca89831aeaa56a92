"""The systems that a run has built so far, with their dev scores and their columns of text."""

from collections.abc import Sequence

from plait.combination.pipeline import Echo, chain, view_of
from plait.recipes.memo import Remembered
from plait.system import Job, System
from plait.text.corpus import Corpus

Column = Sequence[str | None]  # None in a row that has no translation out of fold


class Shelf:
    """`job.validate` is given whole systems, whose views come from the cache."""

    def __init__(self, corpus: Corpus, job: Job) -> None:
        self.corpus, self.job = corpus, job
        self.views: dict[str, System] = {}
        self.cached: dict[str, System] = {}
        self.scores: dict[str, dict[str, float]] = {}  # of each translating view alone, on dev
        self.seconds: dict[str, float] = {}  # that each of those took
        self._columns: dict[str, Column] = {}

    def keep(self, name: str, system: System, scores: dict[str, float] | None = None) -> None:
        self.views[name], self.cached[name] = system, Remembered(system)
        if system.translates:
            start = self.job.budget.elapsed
            self.scores[name] = scores or self.job.validate(self.alone(name))
            self.seconds[name] = self.job.budget.elapsed - start

    def alone(self, name: str) -> System:
        """A system whose translation is the view."""
        return chain(self.cached, Echo(name))

    def validate(self, last: System) -> dict[str, float]:
        return self.job.validate(chain(self.cached, last))

    def dev(self, names: Sequence[str]) -> Corpus:
        """The dev set with these views."""
        dev = self.job.dev
        found = {name: self.alone(name).propose_from(dev.views) for name in names}
        columns = {name: [best.text for best, *_ in rows] for name, rows in found.items()}
        return Corpus(dev.views | columns, dev.target)

    def text(self, names: Sequence[str]) -> Corpus:
        """The training pairs that have all these views."""
        columns = [self._column(name) for name in names]
        views = {n: [text or "" for text in c] for n, c in zip(names, columns, strict=True)}
        corpus = Corpus(self.corpus.views | views, self.corpus.target)
        return corpus.take(self._rows(names)) if any(None in c for c in columns) else corpus

    def fill(self, name: str, found: Column, reads: Sequence[str]) -> None:
        """Set a view's column, from a text for each row of `text(reads)`."""
        by_row = dict(zip(self._rows(reads), found, strict=True))
        self._columns[name] = [by_row.get(row) for row in range(len(self.corpus))]

    def _rows(self, names: Sequence[str]) -> list[int]:
        rows = enumerate(zip(self.corpus.target, *map(self._column, names), strict=True))
        return [row for row, texts in rows if None not in texts]

    def _column(self, name: str) -> Column:
        """A view that was learned from this text must have been filled in, out of fold."""
        if name in self.corpus.views:
            return self.corpus.views[name]
        if name not in self._columns:
            system = self.cached[name]
            verb = "Translating" if system.translates else "Parsing"
            self.job.watcher.say(f"{verb} the corpus with {name}.")
            self.fill(name, view_of(system, self.text(system.reads).views), system.reads)
        return self._columns[name]
