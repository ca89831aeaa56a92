"""Which system is better, and whether the difference is real."""

from collections.abc import Sequence
from itertools import permutations

from plait.api.inputs import (
    FileName,
    Outputs,
    Text,
    check_runs,
    read_outputs,
    read_text,
    several,
)
from plait.errors import PlaitError
from plait.metrics.catalogue import parse_metrics
from plait.metrics.cautions import cautions
from plait.metrics.metric import Metric
from plait.metrics.significance import LEVEL, Bootstrap, mean_and_deviation, paired_t_test
from plait.metrics.texts import Texts
from plait.report.scores import Comparison, MetricInfo, Runs, Scores, SystemScores


def score(
    reference: Text,
    *outputs: Outputs,
    language: str | None = None,
    source: Text | None = None,
    extra_references: FileName | Sequence[Text] = (),
    metrics: str | Sequence[str] = "bleu,chrf",
    samples: int = 1000,
    seed: int = 1,
    t_test: bool = False,
    runs: int = 1,
    encoding: str = "utf-8",
) -> Scores:
    """Score systems' outputs against a reference, and test every pair of them.

    A text is a file name or a list of sentences. Give the outputs one after another, as a list,
    or as a dict from names to texts; the first is the baseline.

    Args:
        language: of the reference. Without it, the reference's own text decides.
        source: needed by the learned metrics, and shown on the page.
        metrics: names, each with any options, as in `["chrf", "bleu:tokenize=char:case=lc"]`.
        samples: how many test sets the bootstrap draws.
        t_test: also run the paired t-test on sentence scores.
        runs: each so many outputs in a row are repeated runs of one system.
    """
    chosen = parse_metrics(metrics.split(",") if isinstance(metrics, str) else list(metrics))
    if samples < 100 or seed < 0:
        raise PlaitError("The bootstrap needs at least 100 samples, and a seed of 0 or more.")
    first = read_text(reference, "the reference", encoding)
    references = [first] + [
        read_text(text, f"reference {number}", encoding, like=first)
        for number, text in enumerate(several(extra_references), 2)
    ]
    systems = read_outputs(outputs, first, encoding)
    original = None if source is None else read_text(source, "the source", encoding, like=first)
    check_runs(runs, systems)

    texts = Texts(
        [column.lines for column in references],
        [column.lines for column in systems],
        language,
        original.lines if original else None,
    )
    names = [column.name for column in systems]
    return _measure(texts, names, chosen, samples, seed, t_test, runs)


def _measure(
    texts: Texts,
    names: list[str],
    metrics: dict[str, Metric],
    samples: int,
    seed: int,
    t_test: bool,
    runs: int,
) -> Scores:
    systems = [SystemScores(name, {}, {}, {}, {}) for name in names]
    comparisons = []
    for key, metric in metrics.items():
        statistics = metric.statistics(texts)
        bootstrap = Bootstrap(metric, statistics, samples, seed)
        sentences = metric.sentence_scores(statistics)
        for index, system in enumerate(systems):
            system.scores[key] = float(bootstrap.scores[index])
            system.intervals[key] = bootstrap.interval(index)
            system.sentences[key] = sentences[index].tolist()
            if counts := metric.counts(statistics[index].sum(axis=0)):
                system.counts[key] = counts
        for first, second in permutations(range(len(systems)), 2):
            difference = systems[second].scores[key] - systems[first].scores[key]
            p = bootstrap.p_value(first, second)
            better = (difference > 0) == metric.higher_is_better
            comparisons.append(
                Comparison(
                    metric=key,
                    baseline=names[first],
                    system=names[second],
                    difference=difference,
                    p=p,
                    verdict="could be chance" if p >= LEVEL else "better" if better else "worse",
                    t_test=paired_t_test(sentences[first], sentences[second]) if t_test else None,
                )
            )
    groups = [systems[start : start + runs] for start in range(0, len(systems), runs)]
    return Scores(
        systems=systems,
        metrics=_describe(metrics, texts),
        comparisons=comparisons,
        runs=[_over_runs(group) for group in groups if runs > 1],
        notes=cautions(texts, names),
        samples=samples,
        seed=seed,
    )


def _describe(metrics: dict[str, Metric], texts: Texts) -> dict[str, MetricInfo]:
    titles = [metric.title for metric in metrics.values()]
    return {
        key: MetricInfo(
            metric.title if titles.count(metric.title) == 1 else key,
            metric.signature(texts),
            metric.higher_is_better,
        )
        for key, metric in metrics.items()
    }


def _over_runs(group: list[SystemScores]) -> Runs:
    runs = Runs([run.name for run in group], {}, {})
    for key in group[0].scores:
        scores = [run.scores[key] for run in group]
        runs.means[key], runs.deviations[key] = mean_and_deviation(scores)
    return runs
