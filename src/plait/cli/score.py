"""`plait score`."""

from pathlib import Path
from typing import Annotated

import typer

from plait.api.arguments import METRICS, SAMPLES, SEED
from plait.cli import scoring_options as options
from plait.cli.options import Encoding

METRICS_HELP = (
    "Any of bleu, chrf, chrf++, ter, wer, meteor, rouge1, rouge2, rougel, ribes, levenshtein, "
    "comet and transquest, with commas between. Options follow a name, as in "
    "bleu:tokenize=char:case=lc or chrf:beta=1 or comet:model=FOLDER."
)


def score(
    reference: options.Reference,
    outputs: Annotated[list[Path] | None, options.OUTPUTS] = None,
    language: options.Language = None,
    source: options.Source = None,
    extra_references: options.ExtraReferences = None,
    metrics: Annotated[str, typer.Option(metavar="A,B", help=METRICS_HELP)] = METRICS,
    no_reference: Annotated[
        bool, typer.Option("--no-reference", help="Every file is an output, as for transquest.")
    ] = False,
    samples: Annotated[
        int, typer.Option(metavar="N", help="Test sets that the bootstrap draws.")
    ] = SAMPLES,
    seed: Annotated[int, typer.Option(metavar="N", help="For the bootstrap.")] = SEED,
    t_test: Annotated[
        bool, typer.Option("--t-test", help="Also run the paired t-test on sentence scores.")
    ] = False,
    runs: options.Runs = 1,
    as_json: options.AsJson = False,
    sentences: Annotated[
        bool, typer.Option("--sentences", help="Print JSON that has every sentence's scores.")
    ] = False,
    html: options.Html = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Score translations, and say which differences between them hold."""
    from plait.api import scoring

    files = [reference, *(outputs or [])]
    scores = scoring.score(
        None if no_reference else files.pop(0),
        *files,
        language=language,
        source=source,
        extra_references=extra_references or (),
        metrics=metrics,
        samples=samples,
        seed=seed,
        t_test=t_test,
        runs=runs,
        html=html,
        encoding=encoding,
    )
    result = scores.to_dict(sentences=sentences) if as_json or sentences else scores
    options.show(result, scores.notes, html)
