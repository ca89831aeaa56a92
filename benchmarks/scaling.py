"""Time and memory as the corpus, and the text to translate, grow tenfold.

    python benchmarks/scaling.py DATA MODEL [WORK]

MODEL translates English, as the one that `corpora.py` trains on `tatoeba-en-tr` does.
"""

import argparse
from collections.abc import Iterator
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any

from measure import PLAIT, lines, remembered, run, write_lines

from plait.report import Table


def copies(sentences: list[str], size: int) -> Iterator[str]:
    """So many distinct lines: the sentences over and over, with the copy's number in each."""
    return islice((f"{line} {copy}" for copy in count() for line in sentences), size)


def first_step(corpus: Path, size: int, folder: Path) -> dict[str, Any]:
    for language in "en", "tr":
        write_lines(folder / f"train.{language}", copies(lines(corpus / "train", language), size))
    data = folder / "train", "--dev", corpus / "dev", "--from", "en", "--to", "tr"
    command = *PLAIT, "train", *data, "--steps", 1, "-o", folder / "model", "--overwrite"
    return run(command, folder / "log")._asdict()


def translating(corpus: Path, model: Path, size: int, folder: Path) -> dict[str, Any]:
    sentences = list(dict.fromkeys(lines(corpus / "train", "en")))
    text = write_lines(folder / "in", islice(cycle(sentences), size))
    return run([*PLAIT, "translate", model, text, "-o", folder / "out"], folder / "log")._asdict()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("work", type=Path, nargs="?", default=Path("runs/scaling"))
    data, model, work = vars(parser.parse_args()).values()
    corpus, rows = data / "tatoeba-en-tr", []
    for name, job, sizes in (
        ("train", partial(first_step, corpus), (221_900, 2_219_000)),
        ("translate", partial(translating, corpus, model), (100_000, 1_000_000)),
    ):
        for size in sizes:
            row = remembered(work, f"{name}-{size}", partial(job, size))
            rows.append([name, f"{size:,}", f"{row['seconds']:.1f}", f"{row['gigabytes']:.2f}"])
    print(Table(["Command", "Lines", "Seconds", "Peak GB"], rows, "lrrr"))
