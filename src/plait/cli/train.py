"""`plait train`."""

import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from plait.cli.options import Encoding, Knowledge, Overwrite, Threads

CORPUS_HELP = "A file, a folder, opus:NAME, or a prefix: data/train for data/train.de and .en."


def train(
    corpus: Annotated[list[Path], Argument(metavar="CORPUS", help=CORPUS_HELP)],
    source: Annotated[str, Option("--from", metavar="LANG", help="The source language's code.")],
    target: Annotated[str, Option("--to", metavar="LANG", help="The target language's code.")],
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The folder to write.")],
    dev: Annotated[
        Path | None, Option(metavar="CORPUS", help="Pairs to validate on.  [default: split off]")
    ] = None,
    test: Annotated[
        list[Path] | None, Option(metavar="CORPUS", help="Pairs to keep out of training.")
    ] = None,
    minutes: Annotated[
        float | None, Option(metavar="N", help="Wall time for the whole command.")
    ] = None,
    steps: Annotated[
        int | None, Option(metavar="N", help="Updates, in place of minutes: exactly repeatable.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="For everything left to chance.")] = 1,
    knowledge: Knowledge = None,
    recipe: Annotated[
        str | None, Option(metavar="NAME|FILE", help="A built-in recipe, or a TOML file.")
    ] = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="As in model.dropout=0.2.")
    ] = None,
    init: Annotated[
        Path | None, Option(metavar="MODEL", help="A model to fine-tune: Plait's or OPUS-MT's.")
    ] = None,
    encoding: Encoding = "utf-8",
    device: Annotated[
        str | None,
        Option(metavar="NAME", help="cpu, cuda, cuda:N or mps.  [default: a GPU if present]"),
    ] = None,
    threads: Threads = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a translator. Run the same command again to resume."""
    started = time.monotonic()  # importing torch takes seconds, and they count
    from plait.api.training import train as training
    from plait.recipes import tables

    training.train(
        corpus,
        source=source,
        target=target,
        output=output,
        dev=dev,
        test=test or (),
        minutes=minutes,
        steps=steps,
        seed=seed,
        knowledge=knowledge or (),
        recipe=recipe,
        settings=tables.parse(settings or ()),
        init=init,
        encoding=encoding,
        device=device,
        threads=threads,
        overwrite=overwrite,
        started=started,
    )
