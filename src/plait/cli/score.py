"""`plait score`."""

import json
from pathlib import Path
from typing import Annotated

import typer


def score(
    reference: Annotated[Path, typer.Argument(help="A good translation, one sentence a line.")],
    outputs: Annotated[
        list[Path], typer.Argument(help="Systems' translations. The first is the baseline.")
    ],
    to: Annotated[str | None, typer.Option(metavar="LANG")] = None,
    source: Annotated[Path | None, typer.Option(metavar="FILE")] = None,
    ref: Annotated[list[Path] | None, typer.Option(metavar="FILE")] = None,
    metrics: str = "bleu,chrf",
    as_json: Annotated[bool, typer.Option("--json")] = False,
    encoding: str = "utf-8",
) -> None:
    """Score translations, and say which differences between them hold."""
    from plait.api import scoring

    scores = scoring.score(
        reference,
        outputs,
        language=to,
        source=source,
        extra_references=ref or (),
        metrics=metrics,
        encoding=encoding,
    )
    typer.echo(json.dumps(scores.to_dict(), indent=2) if as_json else scores)
    for note in scores.notes:
        typer.echo(f"Note: {note}", err=True)
