"""`plait export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from plait.cli.options import Model


def export(
    model: Model,
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="A new folder.")],
) -> None:
    """Convert a model for CTranslate2."""
    from plait.api import models

    models.export(model, output)
