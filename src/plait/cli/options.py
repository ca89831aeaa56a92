"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A folder that `plait train` made.")]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace the model or the unfinished run at -o.")
]
Threads = Annotated[
    int | None, typer.Option(metavar="N", help="CPU threads.  [default: one for each core]")
]
Knowledge = Annotated[
    list[str] | None,
    typer.Option(
        "--with",
        metavar="KIND[:WHAT]",
        help="Knowledge to draw on: apertium:PAIR, dictionary:FILE, memory[:FILE], tree:PARSER, "
        "model:FOLDER or outputs:FILE. In training also mono:FILE, encoder:NAME, or a system to "
        "train first, such as smt or gru.",
    ),
]
Encoding = Annotated[str, typer.Option(metavar="NAME", help="The encoding of the files.")]
