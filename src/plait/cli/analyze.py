"""`plait analyze`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import plait
from plait.api.arguments import SEED, STUDY_METRIC, WORST
from plait.cli import scoring_options as options
from plait.cli.options import Encoding, Threads
from plait.cli.probe import probe

app = typer.Typer(help="Study why systems differ.", no_args_is_help=True, rich_markup_mode=None)
app.command()(probe)

LEMMAS_HELP = (
    "In place of the lemmatiser. Once: a list of word, tab, lemma. Or once for each reference "
    "and then each output: the same sentences, lemmatised."
)

Treebank = Annotated[
    Path, typer.Argument(metavar="TREEBANK", help="The source sentences, as a CoNLL-U file.")
]
Reference = Annotated[
    Path | None,
    typer.Option(
        "--ref",
        metavar="FILE",
        help="Their translations: a line for each, or a treebank with the same sentence ids.",
    ),
]
Metric = Annotated[
    str,
    typer.Option(metavar="NAME", help="Any metric of `plait score`. transquest needs no --ref."),
]
Worst = Annotated[
    float,
    typer.Option(metavar="PERCENT", help="Study this share, which the baseline translates worst."),
]
Probe = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="What `plait analyze probe --json` printed, for its F1."),
]
Device = Annotated[str, typer.Option(metavar="NAME", help="For models: cpu, cuda, cuda:N or mps.")]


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


@app.command()
def relations(
    treebank: Treebank,
    systems: Annotated[
        list[Path],
        typer.Argument(
            metavar="SYSTEM",
            help="Model folders, or files of their translations. The first is the baseline.",
        ),
    ],
    reference: Reference = None,
    control: Annotated[
        Path | None,
        typer.Option(metavar="SYSTEM", help="The baseline, trained again with another seed."),
    ] = None,
    probe: Probe = None,
    metric: Metric = STUDY_METRIC,
    worst: Worst = WORST,
    language: options.Language = None,
    as_json: options.AsJson = False,
    html: options.Figures = None,
    encoding: Encoding = "utf-8",
    device: Device = "cpu",
    threads: Threads = None,
) -> None:
    """Show the gain in quality by dependency relation."""
    _study(plait.analyze_relations, **locals())


@app.command()
def rsa(
    treebank: Treebank,
    systems: Annotated[
        list[Path],
        typer.Argument(
            metavar="MODEL", help="Two model folders or more. The first is the baseline."
        ),
    ],
    reference: Reference = None,
    translation: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The baseline's translation, if you have it already."),
    ] = None,
    probe: Probe = None,
    metric: Metric = STUDY_METRIC,
    worst: Worst = WORST,
    language: options.Language = None,
    as_json: options.AsJson = False,
    html: options.Figures = None,
    encoding: Encoding = "utf-8",
    device: Device = "cpu",
    threads: Threads = None,
) -> None:
    """Compare models' encoders, layer by layer."""
    _study(plait.analyze_rsa, **locals())


@app.command()
def perturb(
    treebank: Treebank,
    systems: Annotated[list[Path], typer.Argument(metavar="MODEL", help="Model folders.")],
    reference: Reference = None,
    parser: Annotated[
        str | None,
        typer.Option(
            "--parser",
            metavar="PARSER",
            help="A wrong one, such as another language's, as in --with tree:PARSER.",
        ),
    ] = None,
    metric: Metric = STUDY_METRIC,
    seed: Annotated[int, typer.Option(metavar="N", help="For the order of the words.")] = SEED,
    language: options.Language = None,
    as_json: options.AsJson = False,
    html: options.Figures = None,
    encoding: Encoding = "utf-8",
    device: Device = "cpu",
    threads: Threads = None,
) -> None:
    """Translate shuffled words, and with wrong trees."""
    _study(plait.analyze_perturb, **locals())


def _study(
    analyze: Callable[..., Any], treebank: Path, systems: list[Path], as_json: bool, **given: Any
) -> None:
    """A command's other options have the names of the API's arguments."""
    found = analyze(treebank, *systems, **given)
    options.show(found.to_dict() if as_json else found, found.notes, given["html"])
