"""`plait analyze`."""

from pathlib import Path
from typing import Annotated

import typer

from plait.cli import scoring_options as options
from plait.cli.options import Encoding

app = typer.Typer(help="Study why systems differ.", no_args_is_help=True, rich_markup_mode=None)

LEMMAS_HELP = (
    "In place of the lemmatiser. Once: a list of word, tab, lemma. Or once for each reference "
    "and then each output: the same sentences, lemmatised."
)


@app.command()
def errors(
    reference: options.Reference,
    outputs: Annotated[list[Path], options.OUTPUTS],
    language: options.Language = None,
    source: options.Source = None,
    extra_references: options.ExtraReferences = None,
    lemmas: Annotated[list[Path] | None, typer.Option(metavar="FILE", help=LEMMAS_HELP)] = None,
    runs: options.Runs = 1,
    as_json: options.AsJson = False,
    html: options.Html = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Count inflection, reordering, missing, extra and lexical errors."""
    from plait.api.analysis import analyze_errors

    counts = analyze_errors(
        reference,
        *outputs,
        language=language,
        source=source,
        extra_references=extra_references or (),
        lemmas=lemmas or (),
        runs=runs,
        html=html,
        encoding=encoding,
    )
    options.show(counts.to_dict() if as_json else counts, counts.notes, html)
