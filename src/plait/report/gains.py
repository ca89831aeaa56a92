"""What `plait.analyze_relations` returns."""

from dataclasses import dataclass

from plait.analysis.relations import SMALLEST_GROUP, Correlation
from plait.metrics.significance import LEVEL, TTest
from plait.report.figures import Dots, Scatter
from plait.report.page import Section
from plait.report.scores import MetricInfo
from plait.report.study import F1, T_TEST, Study, filled, number, t_test_cells
from plait.report.table import p_text


@dataclass(frozen=True)
class Gain:
    """One system on a group of sentences. In each test, a mean above 0 is to its credit."""

    score: float
    percent: float | None  # the gain, of the baseline's score
    over_baseline: TTest
    over_control: TTest | None


@dataclass(frozen=True)
class Group:
    """Some sentences, the baseline's mean score on them, and every other system's gain."""

    sentences: int
    baseline: float
    systems: dict[str, Gain]
    f1: float | None = None  # the probe's, for the relation that they share


@dataclass(frozen=True, repr=False)
class RelationGains(Study):
    """Gains on every sentence, on the baseline's worst, and on those by relation."""

    title = "Gain by relation"

    metric: MetricInfo
    baseline: str
    control: str | None
    whole: Group
    worst: Group
    relations: dict[str, Group]
    correlations: dict[str, Correlation | None]  # of each system's gains with the probe's F1
    sentences: dict[str, list[float]]  # every system's score for each

    def sections(self) -> list[Section]:
        return [self._overall(), self._by_relation(), *self._against_probe()]

    def _overall(self) -> Section:
        tables = []
        for which, group in ("All", self.whole), ("Worst", self.worst):
            rows = [[self.baseline, number(group.baseline)]]
            for name, gain in group.systems.items():
                test, fair = gain.over_baseline, gain.over_control
                rows.append([name, number(gain.score), f"{test.mean:+z.2f}", *t_test_cells(test)])
                rows[-1] += [f"{fair.mean:+z.2f}", p_text(fair.p)] if fair else []
            corner = f"{which} {group.sentences:,}"
            header = [corner, self.metric.title, "Gain", *T_TEST, "Over control", "p"]
            tables.append(filled(header, rows))
        method = [
            "Scores are means over sentences, a gain above 0 is for the better, and p is from the "
            "two-sided paired t-test.",
            f"{self.metric.title}: {self.metric.signature}",
        ]
        if self.control:
            method.insert(1, f"{self.control} is the control: what it gains comes of luck alone.")
        return Section("Overall", tables=tables, small_print=method)

    def _by_relation(self) -> Section:
        names = list(self.worst.systems)
        lead = next(name for name in names if name != self.control)
        ranked = sorted(self.relations.items(), key=lambda item: -_gain(item[1], lead))
        rows = [
            [
                relation,
                f"{group.sentences:,}",
                number(group.f1),
                number(group.baseline),
                *map(_cell, group.systems.values()),
            ]
            for relation, group in ranked
        ]
        shown = {relation: group for relation, group in ranked if _is_large(group)}
        figure = Dots(
            f"Gain in {self.metric.title} over {self.baseline}",
            [f"{relation} ({group.sentences:,})" for relation, group in shown.items()],
            {name: [_gain(group, name) for group in shown.values()] for name in names},
        )
        text = (
            f"The {self.worst.sentences:,} sentences that {self.baseline} translates worst, by "
            "the relations that they hold."
        )
        star = f"* Differs from the control: p < {LEVEL}, which one in 20 would reach by chance."
        return Section(
            "By relation",
            [text],
            [figure] if shown else [],
            [filled(["Relation", "Sentences", F1, self.baseline, *names], rows)],
            [star] if self.control else [],
        )

    def _against_probe(self) -> list[Section]:
        found = {name: each for name, each in self.correlations.items() if each}
        if not found:
            return []
        rows = [
            [n, str(each.count), f"{each.r:+z.2f}", p_text(each.p)] for n, each in found.items()
        ]
        figures = [
            Scatter(name, points(self.relations, name), F1, f"Gain in {self.metric.title}")
            for name in found
        ]
        method = (
            f"Over the relations of {SMALLEST_GROUP} sentences or more. They share sentences, so "
            "p is too small: compare r with the control's."
        )
        table = filled(["Gain against probe F1", "Relations", "Pearson's r", "p"], rows)
        return [Section("Against the probe", (), figures, [table], [method])]


def points(relations: dict[str, Group], system: str) -> dict[str, tuple[float, float]]:
    """The probe's F1 and the system's gain, for each relation that has enough sentences."""
    return {
        relation: (group.f1, _gain(group, system))
        for relation, group in relations.items()
        if group.f1 is not None and _is_large(group)
    }


def _is_large(group: Group) -> bool:
    return group.sentences >= SMALLEST_GROUP


def _gain(group: Group, system: str) -> float:
    return group.systems[system].over_baseline.mean


def _cell(gain: Gain) -> str:
    star = "* " if gain.over_control and gain.over_control.p < LEVEL else ""
    share = "" if gain.percent is None else f" ({gain.percent:+z.1f}%)"
    return f"{star}{gain.score:.2f}{share}"
