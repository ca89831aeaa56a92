"""`plait demo`."""

import shlex
import sys
import time
from pathlib import Path
from typing import Annotated

from typer import Option

_SHOWN = 6


def demo(
    output: Annotated[
        Path, Option("--output", "-o", metavar="FOLDER", help="Where its files go.")
    ] = Path("plait-demo"),
    minutes: Annotated[float, Option(metavar="N", help="How long it trains.")] = 2,
) -> None:
    """Train, translate and score, in about two minutes."""
    started = time.monotonic()
    from plait.api import scoring, training
    from plait.api.demo import write_corpus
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
        started=started,
    )
    source, reference = (read_lines(output / f"test.{language}") for language in ("en", "fr"))
    translations = translator.translate(source)
    print("\nThe first sentences of the test set, which the model has never seen:\n")
    for row in list(zip(source, translations, reference, strict=True))[:_SHOWN]:
        print("  English     {}\n  Plait       {}\n  Translator  {}\n".format(*row))
    print(scoring.score(reference, {"Plait": translations}, language="fr"))
    plait = shlex.quote(sys.argv[0]) if Path(sys.argv[0]).stem == "plait" else "plait"
    model = shlex.quote(str(output / "en-fr"))
    print(f'\nTry next:\n\n  echo "Save the current file" | {plait} translate {model}')
