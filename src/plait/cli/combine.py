"""`plait combine`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from plait.cli.options import Encoding
from plait.errors import PlaitError

OUTPUTS_HELP = "Systems' translations of one text, or else neural models' folders."
DEV_HELP = "A system's translation of a dev set. Give one for each OUTPUT, in order."


def combine(
    outputs: Annotated[list[Path], Argument(metavar="OUTPUT", help=OUTPUTS_HELP)],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="[default: standard output]")
    ] = None,
    dev: Annotated[list[Path] | None, Option(metavar="FILE", help=DEV_HELP)] = None,
    dev_ref: Annotated[
        Path | None, Option(metavar="FILE", help="The dev set's reference, to learn weights from.")
    ] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Pick each line by consensus among systems' outputs, or make an ensemble of models."""
    from plait.api import combining
    from plait.formats.atomic import writing

    if all(path.is_dir() for path in outputs):
        if not output or dev or dev_ref:
            raise PlaitError("An ensemble of models takes -o FOLDER, and no dev set.")
        return combining.ensemble(outputs, output)
    inputs = [*outputs, *(dev or ()), *([dev_ref] if dev_ref else ())]
    if output and output.is_file() and any(p.exists() and output.samefile(p) for p in inputs):
        raise PlaitError(f"-o {output} would overwrite an input. Choose another name.")
    lines = combining.combine(
        outputs, dev_outputs=dev or (), dev_reference=dev_ref, encoding=encoding
    )
    text = "".join(f"{line}\n" for line in lines).encode()
    if output and str(output) != "-":
        with writing(output) as file:
            file.write(text)
    else:
        sys.stdout.buffer.write(text)
    for name, share in lines.shares.items():
        weight = f", with weight {lines.weights[name]:.2f}" if lines.weights else ""
        print(f"{share:4.0%} of the lines are from {name}{weight}.", file=sys.stderr)
    return None
