"""What `plait train` gives with nothing set but its time, and Eole with an hour.

    python benchmarks/defaults.py DATA [WORK] [--only RUN]...

Run it on an idle machine; it takes about 150 minutes. It resumes from the results under WORK.
"""

import argparse
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import peer_eole
from measure import languages, remembered, train

from plait.report import Table

RUNS = {
    "multi30k-5": ("multi30k-de-en", "--minutes", 5),
    "multi30k-30": ("multi30k-de-en", "--minutes", 30),
    "ofis-20": ("ofis-br-fr", "--minutes", 20, "--with", "apertium:br-fr"),
    "tatoeba-30": ("tatoeba-en-tr", "--minutes", 30),
}
EOLE, EOLE_CORPUS, EOLE_MINUTES = "eole-tatoeba-60", "tatoeba-en-tr", 60


def ours(corpus: Path, options: list[object], folder: Path) -> dict[str, Any]:
    result = train(corpus, *languages(corpus), folder, *options)
    card = json.loads((folder / "model" / "card.json").read_bytes())
    return result | {"systems": ", ".join(card["views"]) or card["chosen"] or "network"}


def eole(corpus: Path, work: Path, folder: Path) -> dict[str, Any]:
    command = remembered(work, "eole-install", peer_eole.install)["command"]
    return peer_eole.train_for(EOLE_MINUTES, command, corpus, *languages(corpus), folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, nargs="?", default=Path("runs/defaults"))
    parser.add_argument("--only", action="append", choices=[*RUNS, EOLE])
    given = parser.parse_args()
    data, work = given.data.resolve(), given.work.resolve()
    jobs: dict[str, Callable[[Path], dict[str, Any]]] = {
        name: partial(ours, data / corpus, options) for name, (corpus, *options) in RUNS.items()
    }
    jobs[EOLE] = partial(eole, data / EOLE_CORPUS, work)
    rows = []
    for name in given.only or jobs:
        row = remembered(work, name, jobs[name])
        figures = f"{row['seconds']:.0f}", f"{row['bleu']:.1f}", f"{row['chrf']:.1f}"
        rows.append([name, row.get("systems", ""), *figures])
    print(Table(["Run", "Systems kept", "Seconds", "Test BLEU", "Test chrF"], rows, "llrrr"))
