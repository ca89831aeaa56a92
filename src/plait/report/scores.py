"""What `plait.score` returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import msgspec

from plait.metrics.significance import LEVEL, ROUNDING, TTest
from plait.report.table import Table, listing, p_text


@dataclass(frozen=True)
class MetricInfo:
    title: str
    signature: str
    higher_is_better: bool

    @property
    def heading(self) -> str:
        return self.title + ("" if self.higher_is_better else " (lower is better)")


@dataclass(frozen=True)
class SystemScores:
    """One output's results, each by metric."""

    name: str
    scores: dict[str, float] = field(default_factory=dict)
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    counts: dict[str, dict[str, int]] = field(default_factory=dict)
    by_length: dict[str, dict[str, float]] = field(default_factory=dict)
    sentences: dict[str, list[float]] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Comparison:
    """`system` against `baseline`. The difference is the system's score less the baseline's."""

    metric: str
    baseline: str
    system: str
    difference: float
    p: float
    verdict: Literal["better", "worse", "could be chance"]
    t_test: TTest | None


@dataclass(frozen=True)
class Runs:
    """Repeated runs of one system: the mean and the sample deviation, by metric."""

    names: list[str]
    means: dict[str, float]
    deviations: dict[str, float]


@dataclass(frozen=True, repr=False)
class Scores:
    """Scores, intervals and tests. Print it for the tables; index it by a system's name."""

    systems: list[SystemScores]
    metrics: dict[str, MetricInfo]
    comparisons: list[Comparison]
    runs: list[Runs]
    notes: list[str]
    samples: int
    seed: int

    def __getitem__(self, system: str | int) -> SystemScores:
        if isinstance(system, int):
            return self.systems[system]
        return {each.name: each for each in self.systems}[system]

    def compare(self, baseline: str | int, system: str | int, metric: str) -> Comparison:
        """The test of any system against any other."""
        return self._tests[self[baseline].name, self[system].name, metric]

    def to_dict(self, *, sentences: bool = False) -> dict[str, Any]:
        """Plain data, as `--json` prints it."""
        data: dict[str, Any] = msgspec.to_builtins(self)
        if not sentences:
            for system in data["systems"]:
                del system["sentences"]
        return data

    def tables(self) -> list[Table]:
        """The scores; then edit counts, t-tests and repeated runs, where there are any."""
        tables = [self._score_table(), *self._count_tables(), self._t_table(), self._runs_table()]
        return [table for table in tables if table.rows]

    def verdicts(self) -> list[str]:
        """For each metric, which system leads and over which others the lead holds."""
        return [self._verdict(metric) for metric in self.metrics] if self.comparisons else []

    def method(self) -> list[str]:
        """How the numbers were made: the bootstrap, and each metric's signature."""
        lines = [f"Intervals are from {self.samples:,} bootstrap samples (seed {self.seed})."]
        if self.comparisons:
            lines.append(
                f"A difference holds if the paired bootstrap gives p < {LEVEL}, "
                "even where intervals overlap."
            )
        return [*lines, *(f"{info.title}: {info.signature}" for info in self.metrics.values())]

    def __repr__(self) -> str:
        parts = [*map(str, self.tables()), "\n".join(self.verdicts()), "\n".join(self.method())]
        return "\n\n".join(filter(None, parts))

    @cached_property
    def _tests(self) -> dict[tuple[str, str, str], Comparison]:
        return {(each.baseline, each.system, each.metric): each for each in self.comparisons}

    def _score_table(self) -> Table:
        baseline = self.systems[0]
        header = ["Metric", "System", "Score", "95% interval"]
        if self.comparisons:
            header += ["Change", "p", f"Against {baseline.name}"]
        rows = []
        for metric, info in self.metrics.items():
            for system in self.systems:
                low, high = system.intervals[metric]
                row = [info.title, system.name, f"{system.scores[metric]:.2f}"]
                row.append(f"{low:.2f} to {high:.2f}")
                if system is not baseline:
                    test = self.compare(baseline.name, system.name, metric)
                    row += [f"{test.difference:+z.2f}", p_text(test.p), test.verdict]
                rows.append(row + [""] * (len(header) - len(row)))
        return Table(header, rows, "llrrrrl"[: len(header)])

    def _count_tables(self) -> list[Table]:
        return [
            Table(
                [self.metrics[metric].title, *map(str.capitalize, counts)],
                [
                    [system.name, *(f"{count:,}" for count in system.counts[metric].values())]
                    for system in self.systems
                ],
                "l" + "r" * len(counts),
            )
            for metric, counts in self.systems[0].counts.items()
        ]

    def _t_table(self) -> Table:
        baseline = self.systems[0].name
        rows = [
            [
                self.metrics[each.metric].title,
                each.system,
                f"{test.mean:+z.2f}",
                f"{test.deviation:.2f}",
                "" if test.t is None else f"{test.t:z.2f}",
                p_text(test.p),
            ]
            for each in self.comparisons
            if each.baseline == baseline and (test := each.t_test)
        ]
        header = ["Paired t-test", f"Against {baseline}", "Mean change", "Deviation", "t", "p"]
        return Table(header, rows, "llrrrr")

    def _runs_table(self) -> Table:
        rows = [
            [
                info.title,
                ", ".join(runs.names),
                f"{runs.means[metric]:.2f}",
                f"{runs.deviations[metric]:.2f}",
            ]
            for metric, info in self.metrics.items()
            for runs in self.runs
        ]
        return Table(["Metric", "Runs", "Mean", "Deviation"], rows, "llrr")

    def _verdict(self, metric: str) -> str:
        info = self.metrics[metric]
        choose = max if info.higher_is_better else min
        top = choose(system.scores[metric] for system in self.systems)
        best = [each.name for each in self.systems if abs(each.scores[metric] - top) < ROUNDING]
        others = [each.name for each in self.systems if each.name not in best]
        if not others:
            return f"{info.heading}: the scores are the same."
        beaten = [
            other
            for other in others
            if all(self.compare(other, name, metric).verdict == "better" for name in best)
        ]
        level = [other for other in others if other not in beaten]
        clauses = [f"holds over {listing(beaten)}"] if beaten else []
        clauses += [f"could be chance over {listing(level)}"] if level else []
        leads = "scores best. Its lead" if len(best) == 1 else "tie for best. Their lead"
        return f"{info.heading}: {listing(best)} {leads} {', but '.join(clauses)}."
