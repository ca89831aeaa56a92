"""Plait beside Eole and CTranslate2, on Multi30k German-English.

    python benchmarks/peers.py DATA [WORK]

DATA holds `multi30k-de-en`. Run it on an idle machine; it takes about 12 minutes on two cores.
It installs Eole under WORK, and resumes from the results there: delete WORK for a new run.
"""

import argparse
import statistics
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import decoding
import peer_eole
from measure import PLAIT, lines, remembered, run, train, write_lines

from plait.report import Table

REFERENCE = "--recipe", "reference", "--steps"


def beside_a_busy_process(corpus: Path, folder: Path) -> dict[str, Any]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            return train(corpus, "de", "en", folder, *REFERENCE, 60)
        finally:
            busy.kill()


def start_up(model: Path, folder: Path) -> dict[str, Any]:
    one = write_lines(folder / "one.de", ["Ein Mann fährt Fahrrad."])
    commands = {"plait translate, one line": ["translate", model, one], "plait --help": ["--help"]}
    return {
        name: statistics.median(run([*PLAIT, *line], folder / "log").seconds for _ in range(5))
        for name, line in commands.items()
    }


def translating(model: str, speeds: dict[str, Any]) -> Table:
    peers = {name: speeds[name.replace("plait", "ctranslate2")] for name in speeds}
    return Table(
        [model, "Sentences/s", "Against CTranslate2", "One sentence, ms", "Test BLEU"],
        [
            [
                name,
                f"{row['sentences_per_second']:,.0f}",
                f"{row['sentences_per_second'] / peers[name]['sentences_per_second']:.2f}",
                f"{row['milliseconds_alone']:.1f}",
                f"{row['bleu']:.2f}",
            ]
            for name, row in speeds.items()
        ],
        "lrrrr",
    )


def tables(corpus: Path, work: Path) -> Iterator[Table]:
    measured, ours = partial(remembered, work), partial(train, corpus, "de", "en")
    command = measured("eole-install", peer_eole.install)["command"]
    eole = measured("eole", partial(peer_eole.train, command, corpus, "de", "en"))
    sixth = eole["seconds"] / 6 / 60
    runs = {
        "Eole, reference model": eole,
        "Plait, reference model": measured(
            "reference", lambda f: ours(f, *REFERENCE, peer_eole.STEPS)
        ),
        "The same, beside a busy process": measured("busy", partial(beside_a_busy_process, corpus)),
        "Plait, a sixth of Eole's time": measured(
            "sixth", lambda f: ours(f, "--recipe", "transformer", "--minutes", sixth)
        ),
    }
    yield Table(
        ["Training", "Seconds", "Tokens/s", "Against Eole", "Peak GB", "Test BLEU"],
        [
            [
                name,
                f"{row['seconds']:.0f}",
                f"{row['tokens_per_second']:,.0f}",
                f"{row['tokens_per_second'] / eole['tokens_per_second']:.2f}",
                f"{row['gigabytes']:.1f}",
                f"{row['bleu']:.1f}",
            ]
            for name, row in runs.items()
        ],
        "lrrrrr",
    )

    test = [lines(corpus / "test", side) for side in ("de", "en")]
    for name in "reference", "sixth":
        compare = partial(decoding.compare, work / name / "model", *test)
        yield translating(name, measured(f"decoding-{name}", compare))

    waits = measured("start-up", partial(start_up, work / "reference" / "model"))
    yield Table(["Command", "Seconds"], [[name, f"{s:.2f}"] for name, s in waits.items()], "lr")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, nargs="?", default=Path("runs/peers"))
    arguments = parser.parse_args()
    for table in tables(arguments.data.resolve() / "multi30k-de-en", arguments.work.resolve()):
        print(table, end="\n\n", flush=True)
