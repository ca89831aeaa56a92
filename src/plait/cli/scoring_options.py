"""The arguments and the printing that `plait score` and `plait analyze` share."""

import json
from pathlib import Path
from typing import Annotated

import typer

Reference = Annotated[
    Path, typer.Argument(metavar="REFERENCE", help="A good translation, one sentence a line.")
]
OUTPUTS = typer.Argument(metavar="OUTPUT", help="Systems' translations. The first is the baseline.")
Language = Annotated[
    str | None,
    typer.Option(
        "--to", metavar="LANG", help="The reference's language. Without it, its text decides."
    ),
]
Source = Annotated[Path | None, typer.Option(metavar="FILE", help="The text that was translated.")]
ExtraReferences = Annotated[
    list[Path] | None,
    typer.Option("--ref", metavar="FILE", help="A further reference. Repeat it for more."),
]
Runs = Annotated[
    int, typer.Option(metavar="N", help="Each N outputs in a row are repeated runs of one system.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]
Html = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Also write a page with figures and marked sentences."),
]
Figures = Annotated[
    Path | None, typer.Option("--html", metavar="FILE", help="Also write a page with figures.")
]


def show(result: object, notes: list[str], page: Path | None) -> None:
    """Print the result: a dict as JSON, anything else as its text. Messages go to stderr."""
    typer.echo(json.dumps(result, indent=2) if isinstance(result, dict) else str(result))
    for note in notes:
        typer.echo(f"Note: {note}", err=True)
    if page:
        typer.echo(f"Wrote {page}", err=True)
