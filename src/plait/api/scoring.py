"""Which system is better, and whether the difference is real."""

from collections.abc import Sequence
from itertools import permutations
from pathlib import Path

from plait.analysis.lengths import length_bands
from plait.api.analysis import count_errors
from plait.api.arguments import METRICS, SAMPLES, SEED, Outputs, Place, Text
from plait.api.inputs import Inputs, read_inputs
from plait.errors import PlaitError
from plait.metrics.catalogue import parse_metrics
from plait.metrics.metric import Metric
from plait.metrics.significance import LEVEL, Bootstrap, mean_and_deviation, paired_t_test
from plait.metrics.texts import Texts
from plait.report.page import write_page
from plait.report.score_sections import score_sections
from plait.report.scores import Comparison, MetricInfo, Runs, Scores, SystemScores
from plait.report.sentences import Ranking, side_by_side


def score(
    reference: Text | None,
    *outputs: Outputs,
    language: str | None = None,
    source: Text | None = None,
    extra_references: Place | Sequence[Text] = (),
    metrics: str | Sequence[str] = METRICS,
    samples: int = SAMPLES,
    seed: int = SEED,
    t_test: bool = False,
    runs: int = 1,
    html: Place | None = None,
    encoding: str = "utf-8",
) -> Scores:
    """Score systems' outputs against a reference, and test every pair of them.

    A text is a file name or a list of sentences. Give the outputs one after another, as a list,
    or as a dict from names to texts; the first is the baseline.

    Args:
        reference: None if the metrics need only the source.
        language: of the reference. Without it, the reference's own text decides.
        source: needed by the learned metrics, and shown on the page.
        metrics: names, each with any options, as in `["chrf", "bleu:tokenize=char:case=lc"]`.
        samples: how many test sets the bootstrap draws.
        t_test: also run the paired t-test on sentence scores.
        runs: each so many outputs in a row are repeated runs of one system.
        html: a page to write, with figures, error classes and the sentences side by side.
    """
    chosen = parse_metrics(metrics.split(",") if isinstance(metrics, str) else list(metrics))
    if samples < 100 or seed < 0:
        raise PlaitError("The bootstrap needs at least 100 samples, and a seed of 0 or more.")
    inputs = read_inputs(
        reference, outputs, extra_references, source, language, encoding, runs, html
    )
    for key, metric in chosen.items():
        if metric.needs_source and source is None:
            raise PlaitError(f"{key} needs the text that was translated. Give it with --source.")
        if metric.needs_reference and not inputs.references:
            raise PlaitError(f"{key} needs a reference. Without one, use --metrics transquest.")
    if html and not inputs.references:
        raise PlaitError("The page marks differences from a reference. Give one, or drop --html.")
    scores = _measure(inputs, chosen, samples, seed, t_test)
    if html:
        _write_page(Path(html), scores, inputs)
    return scores


def _measure(
    inputs: Inputs, metrics: dict[str, Metric], samples: int, seed: int, t_test: bool
) -> Scores:
    texts, names = inputs.texts, inputs.names
    bands = length_bands(texts.references[0]) if texts.references else {}
    systems = [SystemScores(name) for name in names]
    comparisons = []
    for key, metric in metrics.items():
        statistics = metric.statistics(texts)
        bootstrap = Bootstrap(metric, statistics, samples, seed)
        sentences = metric.sentence_scores(statistics)
        for index, system in enumerate(systems):
            system.scores[key] = float(bootstrap.scores[index])
            system.intervals[key] = bootstrap.interval(index)
            system.sentences[key] = sentences[index].tolist()
            system.by_length[key] = {
                band: float(metric.reduce(statistics[index, rows].sum(axis=0)))
                for band, rows in bands.items()
            }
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
    return Scores(
        systems=systems,
        metrics=_describe(metrics, texts),
        comparisons=comparisons,
        runs=[_over_runs(group) for group in inputs.by_system(systems)],
        notes=inputs.notes,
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


def _write_page(path: Path, scores: Scores, inputs: Inputs) -> None:
    errors, marked = count_errors(inputs)
    rankings = [
        Ranking(info.title, info.higher_is_better, [each.sentences[key] for each in scores.systems])
        for key, info in scores.metrics.items()
    ]
    sections = [*score_sections(scores), errors.section()]
    sentences = side_by_side(inputs.texts, marked, rankings)
    write_page(path, "Translation quality", sections, scores.notes, sentences)
