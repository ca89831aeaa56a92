"""What `plait.analyze_rsa` returns."""

from dataclasses import dataclass

from plait.analysis.relations import SMALLEST_GROUP
from plait.report.figures import Axis, Grid, Lines
from plait.report.page import Section
from plait.report.scores import MetricInfo
from plait.report.study import F1, Study, filled, number


@dataclass(frozen=True)
class Stimulus:
    """Some sentences, and each model's similarity to the baseline on them, from layer 1 up.

    A similarity is None where a layer gives every pair of the sentences the same cosine.
    """

    sentences: int
    models: dict[str, list[float | None]]
    f1: float | None = None  # the probe's, for the relation that they share

    def drawn(self, model: str) -> list[float | None]:
        """To the tables' four places, or a figure would stretch rounding errors over its axis."""
        return [None if value is None else round(value, 4) for value in self.models[model]]

    def lowest(self, model: str) -> tuple[float, int] | None:
        """The least similarity, and its layer."""
        layers = enumerate(self.models[model], 1)
        return min(((value, layer) for layer, value in layers if value is not None), default=None)


@dataclass(frozen=True, repr=False)
class Similarities(Study):
    """Encoders' similarity to the baseline's, on all the chosen sentences and by relation."""

    title = "Similarity of encoders"

    metric: MetricInfo | None  # that chose the sentences, unless all were taken
    baseline: str
    whole: Stimulus
    relations: dict[str, Stimulus]

    def sections(self) -> list[Section]:
        return [self._by_layer(), self._by_relation()]

    @property
    def _layers(self) -> list[str]:
        return [str(layer) for layer, _ in enumerate(next(iter(self.whole.models.values())), 1)]

    def _by_layer(self) -> Section:
        models, count = self.whole.models, self.whole.sentences
        layers = zip(self._layers, *models.values(), strict=True)
        rows = [[layer, *(number(value, ".4f") for value in values)] for layer, *values in layers]
        series = {
            name: [value for value in self.whole.drawn(name) if value is not None]
            for name, values in models.items()
            if None not in values
        }
        chosen = f"all {count:,} sentences"
        if self.metric:
            chosen = f"the {count:,} sentences that it translates worst by {self.metric.title}"
        method = (
            "A sentence is the mean of its subwords' states. Similarity is Pearson's r between two "
            "models' cosines of every pair of sentences."
        )
        return Section(
            "By layer",
            [f"Similarity to {self.baseline}, on {chosen}."],
            [Lines(f"Similarity to {self.baseline}", self._layers, series, "Layer", "Pearson's r")],
            [filled(["Layer", *models], rows)],
            [method],
        )

    def _by_relation(self) -> Section:
        names = list(self.whole.models)
        ranked = sorted(self.relations.items(), key=lambda item: -(item[1].f1 or 0))
        rows = [
            [relation, f"{group.sentences:,}", number(group.f1), *(_cell(group, n) for n in names)]
            for relation, group in ranked
        ]
        scale = Axis.holding(v for _, group in ranked for name in names for v in group.drawn(name))
        figures = [
            Grid(name, self._layers, {r: group.drawn(name) for r, group in ranked}, "Layer", scale)
            for name in names
        ]
        return Section(
            "By relation",
            ["The lowest similarity, and its layer, on the sentences that hold each relation."],
            figures,
            [filled(["Relation", "Sentences", F1, *names], rows)],
            [f"Relations of fewer than {SMALLEST_GROUP} sentences are left out."],
        )


def _cell(group: Stimulus, model: str) -> str:
    lowest = group.lowest(model)
    return "{:.4f} at {:>2}".format(*lowest) if lowest else ""
