"""`plait analyze probe`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from plait.cli.options import Threads
from plait.cli.scoring_options import AsJson, Figures, show

PROBE_HELP = "plait, or gat for the papers'. Repeat it for both.  [default: plait, if no other]"
FROZEN_HELP = (
    "Put one linear layer on this: a model folder, or a pretrained encoder. "
    "Give one, or one for each split."
)


def probe(
    treebank: Annotated[
        list[Path], Argument(metavar="TREEBANK", help="CoNLL-U files, or a folder of them.")
    ],
    probes: Annotated[list[str] | None, Option("--probe", metavar="NAME", help=PROBE_HELP)] = None,
    grid: Annotated[
        bool, Option("--grid", help="Train gat at each number of layers and heads.")
    ] = False,
    frozen: Annotated[list[str] | None, Option(metavar="ENCODER", help=FROZEN_HELP)] = None,
    tuned: Annotated[
        str | None, Option(metavar="ENCODER", help="Tune this pretrained encoder.")
    ] = None,
    splits: Annotated[int, Option(metavar="N", help="How many times to train and test.")] = 5,
    folds: Annotated[
        bool, Option("--folds", help="Make the splits true folds, which test each sentence once.")
    ] = False,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="As in gat.heads=6.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="For the splits and the first weights.")] = 1,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FOLDER", help="Keep finished runs and tuned encoders."),
    ] = None,
    as_json: AsJson = False,
    html: Figures = None,
    device: Annotated[
        str | None, Option(metavar="NAME", help="cpu, cuda, cuda:N or mps.  [default: the best]")
    ] = None,
    threads: Threads = None,
) -> None:
    """Predict each word's dependency relation."""
    from plait.api.studies.probing import analyze_probe
    from plait.recipes import tables

    found = analyze_probe(
        treebank,
        probes=probes or (),
        grid=grid,
        frozen=frozen or (),
        tuned=tuned,
        splits=splits,
        folds=folds,
        settings=tables.parse(settings or ()),
        seed=seed,
        output=output,
        html=html,
        device=device,
        threads=threads,
    )
    show(found.to_dict() if as_json else found, found.notes, html)
