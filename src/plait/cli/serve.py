"""`plait serve`."""

import os
from itertools import starmap, zip_longest
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from plait.cli.options import Encoding, Knowledge, Threads
from plait.errors import PlaitError

KEY = "PLAIT_API_KEY"


def serve(
    models: Annotated[
        list[str],
        Argument(metavar="MODEL...", help="Model folders or apertium:PAIR, one for each pair."),
    ],
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes a free one.")] = 5000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    key: Annotated[
        str | None, Option(metavar="TEXT", help=f"A key that clients must send.  [default: ${KEY}]")
    ] = None,
    names: Annotated[
        list[str] | None,
        Option("--allow-host", metavar="NAME", help="Another name that clients know it by."),
    ] = None,
    origins: Annotated[
        list[str] | None,
        Option("--allow-origin", metavar="URL", help="A web site whose pages may call it."),
    ] = None,
    glossaries: Annotated[
        list[Path] | None,
        Option("--glossary", metavar="FILE", help="Terms to use: one file for each MODEL."),
    ] = None,
    knowledge: Knowledge = None,
    encoding: Encoding = "utf-8",
    device: Annotated[str, Option(metavar="NAME", help="cpu, cuda, cuda:N or mps.")] = "cpu",
    threads: Threads = None,
) -> None:
    """Serve a web page and the LibreTranslate protocol."""
    from plait.api.documents import read_glossary
    from plait.api.models import load
    from plait.api.serving import Model
    from plait.server import running
    from plait.server.access import Access

    def opened(place: str, glossary: Path | None) -> Model:
        translator = load(place, knowledge=knowledge or (), device=device, threads=threads)
        if glossary:
            translator = translator.with_glossary(read_glossary(translator, glossary, encoding))
        return Model.ready(place, translator)

    if glossaries and len(glossaries) != len(models):
        raise PlaitError("Give one --glossary for each MODEL, in the same order.")
    if knowledge and len(models) > 1:
        raise PlaitError("--with changes one MODEL. Serve the others on another --port.")
    # Typer would take an empty variable for no key at all, and the server would start open.
    key = os.environ.get(KEY) if key is None else key
    access = Access(key, [host, *(names or ())], origins or ())
    running.serve(starmap(opened, zip_longest(models, glossaries or ())), host, port, access)
