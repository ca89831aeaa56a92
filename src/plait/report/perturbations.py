"""What `plait.analyze_perturb` returns."""

from dataclasses import dataclass

from plait.metrics.significance import TTest
from plait.report.figures import Boxes
from plait.report.page import Section
from plait.report.scores import MetricInfo
from plait.report.study import T_TEST, Study, filled, number, t_test_cells

ORIGINAL, SHUFFLED, WRONG_PARSER = "original", "shuffled", "wrong_parser"


@dataclass(frozen=True)
class Trial:
    """One model under one condition. The last three compare it with the original."""

    score: float
    sentences: list[float]
    translations: list[str]
    change: TTest | None = None
    percent: float | None = None
    changed: int | None = None  # translations


@dataclass(frozen=True, repr=False)
class Perturbations(Study):
    """Each model's trials, by condition."""

    title = "Shuffled words and wrong trees"

    metric: MetricInfo
    seed: int
    shuffled: list[str]  # the source, as the models were given it
    models: dict[str, dict[str, Trial]]

    def sections(self) -> list[Section]:
        rows, spreads = [], {}
        for name, trials in self.models.items():
            for condition, trial in trials.items():
                label = condition.replace("_", " ")
                spreads[f"{name}, {label}"] = trial.sentences
                rows.append([name, label, number(trial.score), *_changes(trial)])
        header = ["Model", "Source", self.metric.title, "Change", "%", *T_TEST, "Outputs changed"]
        title = f"{self.metric.heading} of sentences: quartiles, and 5th to 95th percentile"
        method = [
            f"Scores are means over {len(self.shuffled):,} sentences, and p is from the two-sided "
            "paired t-test against the original.",
            f"Shuffled sentences (seed {self.seed}) are parsed anew, and their translations "
            "scored as if of the original.",
            f"{self.metric.title}: {self.metric.signature}",
        ]
        return [Section("Scores", (), [Boxes(title, spreads)], [filled(header, rows, 2)], method)]


def _changes(trial: Trial) -> list[str]:
    if trial.change is None:
        return []
    size = f"{trial.change.mean:+z.2f}", number(trial.percent, "+z.1f")
    return [*size, *t_test_cells(trial.change), f"{trial.changed:,}"]
