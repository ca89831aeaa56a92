"""Plait's two-source Transformer beside Marian's, on Multi30k German-English.

    python benchmarks/multisource.py DATA [WORK]

DATA holds `multi30k-de-en`. Run it on an idle machine; it takes about four minutes on two cores.
It installs Marian under WORK, and resumes from the results there: delete WORK for a new run.
"""

from functools import partial
from pathlib import Path
from typing import Any

import peer_marian
import peer_text
import steady
from measure import lines, remembered, write_lines

from plait.recipes import tables
from plait.report import Table
from plait.text.corpus import SOURCE, Corpus


def views(corpus: Path, part: str) -> dict[str, list[str]]:
    """Speed depends only on the second source's length, so the first, backwards, will do."""
    source = lines(corpus / part, "de")
    return {SOURCE: source, "second": [" ".join(line.split()[::-1]) for line in source]}


def marian(command: str, corpus: Path, steps: int, folder: Path) -> dict[str, Any]:
    peer_text.prepare(corpus, "de", "en", folder)
    training, test = (
        [write_lines(folder / f"{part}-{name}", view) for name, view in views(corpus, part).items()]
        for part in ("train", "test")
    )
    files = *training, folder / "train.en"
    result = peer_marian.train(command, files, folder / "pieces.model", steps, folder)
    return result | peer_marian.translate(command, test, folder)


def ours(corpus: Path, steps: int, copied: list[str], _: Path) -> dict[str, Any]:
    reference, training = tables.read("reference"), views(corpus, "train")
    changes = {
        "encoders": {name: reference["encoders"][SOURCE] | {"view": name} for name in training},
        "decoder": reference["decoder"] | {"reads": [{"over": [name]} for name in training]},
        "copy": {"over": copied},
    }
    system, result = steady.train(changes, Corpus(training, lines(corpus / "train", "en")), steps)
    return result | steady.translate(system, views(corpus, "test"))


def table(corpus: Path, work: Path, steps: int) -> Table:
    measured = partial(remembered, work)
    command = measured("marian-install", peer_marian.install)["command"]
    runs = {
        "Marian": measured("marian", partial(marian, command, corpus, steps)),
        "Plait": measured("plait", partial(ours, corpus, steps, [])),
        "Plait, with a copy head": measured("copying", partial(ours, corpus, steps, ["second"])),
    }
    return steady.table("Two sources", runs, [runs["Marian"]])


if __name__ == "__main__":
    print(table(*steady.arguments(__doc__, "runs/multisource")))
