"""`plait demo`."""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import Annotated

from typer import Option

from plait.cli.options import Overwrite

_SHOWN = 6


def demo(
    output: Annotated[
        Path, Option("--output", "-o", metavar="FOLDER", help="Where its files go.")
    ] = Path("plait-demo"),
    minutes: Annotated[float, Option(metavar="N", help="How long it trains.")] = 2,
    overwrite: Overwrite = False,
) -> None:
    """Train, translate and score, in about two minutes."""
    started = time.monotonic()
    from plait.api import scoring
    from plait.api.demo import write_corpus
    from plait.api.training import train as training
    from plait.formats.lines import read_lines

    print("Learning English to French from JupyterLab's interface translations.", file=sys.stderr)
    write_corpus(output)
    translator = training.train(
        output / "train",
        source="en",
        target="fr",
        output=output / "en-fr",
        dev=output / "dev",
        minutes=minutes,
        overwrite=overwrite,
        started=started,
    )
    source, reference = (read_lines(output / f"test.{language}") for language in ("en", "fr"))
    translations = translator.translate(source)
    print("\nThe first sentences of the test set, which the model has never seen:\n")
    for row in list(zip(source, translations, reference, strict=True))[:_SHOWN]:
        print("  English     {}\n  Plait       {}\n  Translator  {}\n".format(*row))
    print(scoring.score(reference, {"Plait": translations}, language="fr"))
    # Started as `python -m plait`, the `plait` command may not be on the path.
    plait = [sys.argv[0]] if Path(sys.argv[0]).stem == "plait" else [sys.executable, "-m", "plait"]
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    command = join([*plait, "translate", str(output / "en-fr")])
    print(f'\nTry next:\n\n  echo "Save the current file" | {command}')
