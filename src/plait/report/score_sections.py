"""The sections of the page that are about scores."""

import numpy as np

from plait.report.figures import Axis, Lines, Ranges
from plait.report.page import Section
from plait.report.scores import Scores


def score_sections(scores: Scores) -> list[Section]:
    return [
        Section(
            "Scores",
            text=scores.verdicts(),
            figures=[_intervals(scores, metric) for metric in scores.metrics],
            tables=scores.tables(),
            small_print=scores.method(),
        ),
        Section(
            "Spread",
            text=["Equal totals can hide a steady system and an uneven one."],
            figures=[_distribution(scores, metric) for metric in scores.metrics],
        ),
        Section(
            "Length",
            text=["The score of short and of long sentences, in groups of about equal size."],
            figures=[_by_length(scores, metric) for metric in scores.metrics],
        ),
    ]


def _intervals(scores: Scores, metric: str) -> Ranges:
    rows = {}
    for system in scores.systems:
        low, high = system.intervals[metric]
        rows[system.name] = (low, system.scores[metric], high)
    return Ranges(f"{scores.metrics[metric].heading}, with 95% intervals", rows)


def _distribution(scores: Scores, metric: str) -> Lines:
    values = np.array([system.sentences[metric] for system in scores.systems])
    # An error rate has no ceiling, and one looping output would squash all the rest.
    low, high = np.quantile(values, [0.02, 0.98])
    edges = Axis.over(min(low, 0), max(high, 100), steps=10).ticks
    counts = [np.histogram(row.clip(edges[0], edges[-1]), edges)[0] for row in values]
    return Lines(
        scores.metrics[metric].heading,
        labels=[f"{edge:g}+" for edge in edges[:-1]],
        series={
            system.name: (100 * count / count.sum()).tolist()
            for system, count in zip(scores.systems, counts, strict=True)
        },
        x_title="Score of the sentence",
        y_title="% of sentences",
    )


def _by_length(scores: Scores, metric: str) -> Lines:
    return Lines(
        scores.metrics[metric].heading,
        labels=list(scores[0].by_length[metric]),
        series={system.name: list(system.by_length[metric].values()) for system in scores.systems},
        x_title="Length of the reference, in tokens",
        y_title="Score",
    )
