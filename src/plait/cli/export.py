"""`plait export`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from plait.cli.options import Model


def export(
    model: Model,
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="A new folder.")],
) -> None:
    """Convert a model's network for CTranslate2."""
    from plait.api import models
    from plait.recipes import folder

    models.export(model, output)
    if folder.network(model) != model:
        print(f"Exported the network alone. {model / 'README.md'} has its score.", file=sys.stderr)
