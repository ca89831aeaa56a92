"""What `plait.analyze_probe` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, ClassVar

from plait.analysis.probes.scores import Difference, Scores, Trial
from plait.report.figures import Dots, Grid, Scatter
from plait.report.page import Section
from plait.report.study import Study, filled, number
from plait.report.table import p_text

NAMES = {"plait": "Plait", "gat": "GAT", "frozen": "Frozen encoder", "tuned": "Tuned encoder"}

_WITH_EDGES = {"plait", "gat"}
_FEW = 50  # test sentences


@dataclass(frozen=True)
class Sizes:
    """How the treebank was split, with the first split's numbers of sentences."""

    count: int
    folds: bool
    seed: int
    train: int
    dev: int
    test: int

    def __str__(self) -> str:
        kind = "fold" if self.folds else "seeded split"
        return (
            f"{self.count} {kind}{'s' * (self.count > 1)} of {self.train:,} training, "
            f"{self.dev:,} dev and {self.test:,} test sentences"
        )


@dataclass(frozen=True)
class Relation:
    f1: float
    count: int  # in the whole treebank


@dataclass(frozen=True)
class Cell:
    layers: int
    heads: int
    scores: Scores


@dataclass(frozen=True)
class Comparison:
    """One probe less another. A test that would have fewer than two relations is None."""

    probe: str
    other: str
    with_zeros: Difference | None
    without_zeros: Difference | None


@dataclass(frozen=True, repr=False)
class Probed(Study):
    """`macro_f1`, `micro_f1` and `relations` are the first probe's. Print it for the tables."""

    title: ClassVar[str] = "Probing dependency relations"

    macro_f1: float
    micro_f1: float
    relations: dict[str, Relation]  # those that were tested, commonest first
    probes: dict[str, Scores]
    comparisons: list[Comparison]
    grid: list[Cell]
    splits: Sizes
    settings: dict[str, Any]

    @classmethod
    def of(
        cls,
        trials: Mapping[str, list[Trial]],
        grid: Mapping[tuple[int, int], list[Trial]],
        counts: Mapping[str, int],
        splits: Sizes,
        settings: dict[str, Any],
    ) -> Probed:
        probes = {name: Scores.of(some) for name, some in trials.items()}
        first = next(iter(probes.values()))
        names = sorted(first.relations, key=lambda name: -counts[name])
        relations = {name: Relation(first.relations[name], counts[name]) for name in names}
        comparisons = []
        for pair in combinations(probes, 2):
            one, other = (probes[name].relations for name in pair)
            tests = Difference.of(one, other, zeros=True), Difference.of(one, other, zeros=False)
            comparisons.append(Comparison(*pair, *tests))
        cells = [Cell(*shape, Scores.of(some)) for shape, some in grid.items()]
        tested = min(splits.count * splits.test, splits.train + splits.dev + splits.test)
        notes = [f"At most {tested} sentences were tested, so scores are rough."]
        return cls(
            notes=notes if tested < _FEW else [],
            macro_f1=first.macro_f1,
            micro_f1=first.micro_f1,
            relations=relations,
            probes=probes,
            comparisons=comparisons,
            grid=cells,
            splits=splits,
            settings=settings,
        )

    def sections(self) -> list[Section]:
        tests = [self._comparisons()] if self.comparisons else []
        grid = [self._grid()] if self.grid else []
        return [self._summary(), *tests, *grid, self._relations()]

    def _summary(self) -> Section:
        rows = [
            [
                NAMES[name],
                f"{each.macro_f1:.3f}" + f" ± {each.deviation:.3f}" * (self.splits.count > 1),
                *(number(f1, ".3f") for f1 in (each.strict_macro_f1, each.micro_f1)),
                f"{round(each.zeros, 1):g}",
                *(f"{count:,}" for count in (each.weights, each.learned_weights)),
                f"{each.seconds:.1f}",
            ]
            for name, each in self.probes.items()
        ]
        header = [
            "Probe",
            "Macro F1",
            "Strict",
            "Micro F1",
            "At zero",
            "Weights",
            "Learned",
            "Seconds",
        ]
        method = [
            "Macro F1 is over the relations in a split's gold test trees, each subtype on its own.",
            "Strict also counts a zero for each relation that is predicted but not there.",
            "At zero is how many relations were never got right. Seconds are to train one split.",
        ]
        if kept := [t.encoder for each in self.probes.values() for t in each.trials if t.encoder]:
            method.append(f"The tuned encoders, by split: {' '.join(kept)}")
        text = f"Each word's relation to its head, over {self.splits}."
        return Section("Probes", [text], tables=[filled(header, rows)], small_print=method)

    def _comparisons(self) -> Section:
        rows = [
            [
                f"{NAMES[pair.probe]} less {NAMES[pair.other]}",
                zeros,
                f"{each.ahead} of {each.relations}",
                f"{each.test.mean:+z.3f}",
                f"{each.test.deviation:.3f}",
                number(each.test.t),
                p_text(each.test.p),
            ]
            for pair in self.comparisons
            for zeros, each in (("kept", pair.with_zeros), ("dropped", pair.without_zeros))
            if each
        ]
        header = ["Paired t-test", "Zeros", "Ahead on", "Difference", "Deviation", "t", "p"]
        method = ["F1 is paired by relation. Dropping those where either is zero hides failures."]
        if self.probes.keys() & _WITH_EDGES and self.probes.keys() - _WITH_EDGES:
            method.append(
                "Plait's probe and the GAT see the gold edges. An encoder sees only the text, so "
                "its task is harder."
            )
        tables = [filled(header, rows, 2)] if rows else []
        return Section("Differences", tables=tables, small_print=method)

    def _grid(self) -> Section:
        cells = {(cell.layers, cell.heads): cell.scores for cell in self.grid}
        depths, widths = (sorted(set(values)) for values in zip(*cells, strict=True))
        figures, tables = [], []
        for title, measure, form in (
            ("Macro F1", "macro_f1", ".3f"),
            ("Micro F1", "micro_f1", ".3f"),
            ("Relations at zero", "zeros", ".1f"),
        ):
            values = {
                f"{d} layers": [getattr(cells[d, w], measure) for w in widths] for d in depths
            }
            rows = [[name, *(number(x, form) for x in row)] for name, row in values.items()]
            figures.append(Grid(title, list(map(str, widths)), values, "Heads"))
            tables.append(filled([title, *(f"{heads} heads" for heads in widths)], rows))
        return Section("The GAT's layers and heads", figures=figures, tables=tables)

    def _relations(self) -> Section:
        counts = {name: relation.count for name, relation in self.relations.items()}
        series = {NAMES[n]: [s.relations[name] for name in counts] for n, s in self.probes.items()}
        scatters = [
            Scatter(
                f"{probe}: F1 against frequency",
                {name: (counts[name], f1) for name, f1 in zip(counts, values, strict=True)},
                "Words in the treebank",
                "F1",
                log_x=True,
            )
            for probe, values in series.items()
        ]
        rows = [
            [name, f"{counts[name]:,}", *(f"{f1:.3f}" for f1 in values)]
            for name, *values in zip(counts, *series.values(), strict=True)
        ]
        return Section(
            "Relations",
            figures=[*scatters, Dots("F1 by relation, commonest first", list(counts), series)],
            tables=[filled(["Relation", "Words", *series], rows)],
            small_print=["F1 is of all the splits' test words together."],
        )
