"""Why one system is better than another."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np

from plait.analysis import error_classes
from plait.analysis.error_classes import COLUMNS, Marked
from plait.analysis.lemmas import Words, best_lemmatiser, listed_lemmatiser, with_lemmas
from plait.api.arguments import SAMPLES, SEED, Outputs, Place, Text, several
from plait.api.inputs import Inputs, read_inputs, read_text
from plait.errors import PlaitError
from plait.metrics.metric import Array, RateMetric
from plait.metrics.significance import Bootstrap, mean_and_deviation
from plait.report.error_counts import ErrorCounts, RunErrors, SystemErrors
from plait.report.page import write_page
from plait.report.sentences import Ranking, side_by_side


def analyze_errors(
    reference: Text,
    *outputs: Outputs,
    language: str | None = None,
    source: Text | None = None,
    extra_references: Place | Sequence[Text] = (),
    lemmas: Place | Sequence[Text] = (),
    runs: int = 1,
    html: Place | None = None,
    encoding: str = "utf-8",
) -> ErrorCounts:
    """Count inflection, reordering, missing, extra and lexical errors in each output.

    The arguments are those of `plait.score`, and changes are from the first output.

    Args:
        lemmas: in place of the lemmatiser, either one word list (a form, a tab, its lemma) or a
            lemmatised copy of every text: the references first, then the outputs.
    """
    inputs = read_inputs(
        reference, outputs, extra_references, source, language, encoding, runs, html
    )
    counts, marked = count_errors(inputs, several(lemmas))
    if html:
        totals = [[float(sum(each.counts())) for each in output] for output in marked.values()]
        sentences = side_by_side(inputs.texts, marked, [Ranking("Errors", False, totals)])
        write_page(Path(html), "Translation errors", [counts.section()], counts.notes, sentences)
    return counts


def count_errors(
    inputs: Inputs, lemmas: Sequence[Text] = ()
) -> tuple[ErrorCounts, dict[str, list[Marked]]]:
    """The counts, and each system's sentences with their wrong words marked."""
    description, columns = _lemmatise(inputs, lemmas)
    references = len(inputs.references)
    marked = error_classes.mark_all(columns[:references], columns[references:])
    systems = _systems(inputs.names, error_classes.statistics(marked))
    groups = inputs.by_system(systems)
    runs = [_over_runs(group, groups[0]) for group in groups]
    counts = ErrorCounts(systems, runs, description, inputs.notes)
    return counts, dict(zip(inputs.names, marked, strict=True))


def _lemmatise(inputs: Inputs, lemmas: Sequence[Text]) -> tuple[str, list[list[Words]]]:
    texts = inputs.texts
    columns = texts.references + texts.outputs
    if len(lemmas) == len(columns):
        copies = [
            read_text(text, f"lemmas {number}", inputs.encoding, like=inputs.references[0])
            for number, text in enumerate(lemmas, 1)
        ]
        return "as given for each sentence", [
            with_lemmas(lines, copy.lines, str(copy), texts.language)
            for lines, copy in zip(columns, copies, strict=True)
        ]
    if len(lemmas) > 1:
        raise PlaitError(
            f"There are {len(lemmas)} files of lemmas for {len(columns)} texts. Give one word "
            "list, or a lemmatised copy of each reference and then of each output."
        )
    if lemmas:
        table = read_text(lemmas[0], "lemmas", inputs.encoding)
        lemmatiser = listed_lemmatiser(table.lines, str(table), texts.language)
    else:
        lemmatiser = best_lemmatiser(texts)
    return lemmatiser.description, [lemmatiser.analyse(each, texts.language) for each in columns]


def _systems(names: list[str], statistics: Array) -> list[SystemErrors]:
    lengths = statistics[..., -1]
    systems = [
        SystemErrors(name, int(words.sum()), {}, {}, {}, {})
        for name, words in zip(names, lengths, strict=True)
    ]
    # Each column of each system is a row of one bootstrap, so that the samples are drawn once.
    errors = np.concatenate([statistics[..., parts].sum(axis=-1) for parts in COLUMNS.values()])
    rates = np.stack([errors, np.tile(lengths, (len(COLUMNS), 1))], axis=-1)
    bootstrap = Bootstrap(RateMetric(), rates, SAMPLES, SEED)
    for row, (column, (place, system)) in enumerate(product(COLUMNS, enumerate(systems))):
        system.counts[column] = int(errors[row].sum())
        system.rates[column] = float(bootstrap.scores[row])
        if place:
            system.change[column] = _change(systems[0], system, column)
            system.p[column] = bootstrap.p_value(row - place, row)
    return systems


def _over_runs(group: list[SystemErrors], baseline: list[SystemErrors]) -> RunErrors:
    runs = RunErrors(", ".join(run.name for run in group), {}, {})
    for column in COLUMNS:
        runs.counts[column] = mean_and_deviation([run.counts[column] for run in group])
        if group is not baseline:
            changes = [_change(before, after, column) for before, after in product(baseline, group)]
            defined = [change for change in changes if change is not None]
            runs.change[column] = mean_and_deviation(defined) if defined == changes else None
    return runs


def _change(baseline: SystemErrors, system: SystemErrors, column: str) -> float | None:
    # Of rates, which the bootstrap tests: each output's nearest references have their own length.
    before, after = baseline.rates[column], system.rates[column]
    if not before:
        return None if after else 0.0
    return 100 * (after - before) / before
