"""Every feature's time and peak memory, at a usual size and at ten times that.

    python benchmarks/scaling.py DATA [WORK] [--share 0.05]

Each figure is for a whole command, start-up included, with an empty cache. Where a command runs
several processes, its memory is that of the largest.
"""

import argparse
import json
import os
import shutil
import sys
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import scaling_inputs
from measure import PLAIT, Cost, remembered, run

SMALLEST = 20  # of any size, whatever the share
PAIRS_A_STEP = 100  # so that the steps grow with the corpus, and see about all of it
CLIENTS = 32


class Case(NamedTuple):
    """The command runs in a folder of its own, with the `scaling_inputs` that it names."""

    name: str
    feature: str
    size: int  # 0 where none applies
    unit: str
    command: str


TRAIN = "plait train en-tr.tsv --dev dev.en-tr.tsv --from en --to tr -o model"
BRETON = "plait train br-fr.tsv --dev dev.br-fr.tsv --from br --to fr -o model --steps 1"
ONCE, PASS = f"{TRAIN} --steps 1", f"{TRAIN} --steps {{steps}}"
# The models that earlier cases leave.
NETWORK, SMALLER = "../network-x10/model", "../network-x1/model"
PBMT, HIERO = "../pbmt-x10/model", "../hiero-x10/model"
TRANSLATE = "plait translate -o out"
BY_NETWORK = f"{TRANSLATE} {NETWORK}"
OUTPUTS = "a.en b.en c.en"
SCORE = f"plait score ref.en {OUTPUTS} --to en"
STUDY = "en.conllu --ref tr.conllu"

# fmt: off
CASES = [Case(*row) for row in (
    ("network", f"Train a network, a step for {PAIRS_A_STEP} pairs", 2_000, "pairs", PASS),
    ("step", "Train a network for one step", 20_000, "pairs", ONCE),
    ("pbmt", "Train `pbmt`", 2_000, "pairs", f"{TRAIN} --recipe pbmt"),
    ("hiero", "Train `hiero`", 2_000, "pairs", f"{TRAIN} --recipe hiero"),
    ("dictionary", "One step `--with dictionary:`", 2_000, "pairs",
        f"{BRETON} --with dictionary:freedict-bre-fra"),
    ("apertium", "One step `--with apertium:`", 1_000, "pairs", f"{BRETON} --with apertium:br-fr"),
    ("memory", "One step `--with memory`", 2_000, "pairs", f"{ONCE} --with memory"),
    ("mono", "One step `--with mono:`, a line for each pair", 2_000, "pairs",
        f"{ONCE} --with mono:mono.tr"),
    ("tree", "One step `--with tree:`, a tree for 20 pairs", 500, "pairs",
        f"{ONCE} --with tree:few.conllu"),
    ("encoder", f"A step for {PAIRS_A_STEP} pairs `--with encoder:`, tiny and frozen",
        500, "pairs", f"{PASS} --with encoder:bert:frozen"),
    ("tmx", "Read and clean TMX", 20_000, "pairs", "read en-tr.tmx"),
    ("xlsx", "Read and clean `.xlsx`", 5_000, "pairs", "read en-tr.xlsx"),
    ("by-network", "Translate with a network", 2_000, "lines", f"{BY_NETWORK} text.en"),
    ("by-pbmt", "Translate with `pbmt`", 1_000, "lines", f"{TRANSLATE} {PBMT} text.en"),
    ("by-hiero", "Translate with `hiero`", 1_000, "lines", f"{TRANSLATE} {HIERO} text.en"),
    ("reranked", "Translate with the three reranked", 500, "lines",
        f"{TRANSLATE} reranked text.en"),
    ("glossary", "Translate with a glossary of 500 terms", 500, "lines",
        f"{BY_NETWORK} text.en --glossary terms.tsv"),
    ("html", "Translate HTML", 500, "paragraphs", f"{BY_NETWORK} text.html"),
    ("markdown", "Translate Markdown", 500, "paragraphs", f"{BY_NETWORK} text.md"),
    ("po", "Translate PO", 1_000, "messages", f"{BY_NETWORK} text.po"),
    ("xliff", "Translate XLIFF", 1_000, "units", f"{BY_NETWORK} text.xlf"),
    ("srt", "Translate subtitles", 1_000, "cues", f"{BY_NETWORK} text.srt"),
    ("serve", f"Serve {CLIENTS} clients", 1_000, "requests", f"request {NETWORK} text.en"),
    ("score", "`score` three systems", 2_000, "lines", SCORE),
    ("report", "`score --html`", 1_000, "lines", f"{SCORE} --source src.de --html out"),
    ("combine", "`combine` three systems", 2_000, "lines", f"plait combine {OUTPUTS} -o out"),
    ("errors", "`analyze errors` of three", 1_000, "lines",
        f"plait analyze errors ref.en {OUTPUTS} --to en"),
    ("relations", "`analyze relations` of two", 100, "trees",
        f"plait analyze relations {STUDY} {NETWORK} {PBMT}"),
    ("rsa", "`analyze rsa` of two", 100, "trees", f"plait analyze rsa {STUDY} {NETWORK} {SMALLER}"),
    ("perturb", "`analyze perturb`", 100, "trees", f"plait analyze perturb {STUDY} {NETWORK}"),
    ("probe", "`analyze probe`, one split", 50, "trees",
        "plait analyze probe en.conllu --splits 1"),
    ("export", "`export`", 0, "", f"plait export {NETWORK} -o out"),
)]
# fmt: on
COMPILING = "network", "pbmt", "hiero"  # the cases that between them run the kernels


def read(corpus: str) -> None:
    """What `plait train` does with a corpus before it learns. It has no command of its own."""
    from plait.api.training.corpora import prepare

    prepare([Path(corpus)], None, "en", "tr")


def request(model: str, file: str) -> None:
    """Start a server on the loopback address, ask it for each line, and stop it."""
    import asyncio

    import serving

    lines = Path(file).read_text("utf-8").splitlines()
    bodies = (json.dumps({"q": line, "source": "en", "target": "tr"}).encode() for line in lines)
    requests = (serving.Case(body, expected="") for body in bodies)
    with serving.server(model) as (_, port):
        replies = asyncio.run(serving.crowd(port, requests, CLIENTS))
    if failed := sum(reply.failed for reply in replies):
        sys.exit(f"{failed} requests failed.")


def measure(helper: Executor, data: Path, case: Case, size: int, folder: Path) -> dict[str, Any]:
    shutil.rmtree(folder)  # a run that was cut short has no fair time, so it starts again
    folder.mkdir()
    helper.submit(scaling_inputs.write, case.command, data, size, folder).result()
    program, *arguments = case.command.format(steps=max(size // PAIRS_A_STEP, 1)).split()
    if program == "plait":
        command = [*PLAIT, *arguments]
    else:  # a function of this file
        code = f"import sys; sys.path += {sys.path[:1]}; import scaling; scaling.{program}"
        command = [sys.executable, "-c", f"{code}(*{arguments})"]
    environment = os.environ | {"PLAIT_CACHE": str(folder / "cache")}
    return run(command, folder / "log", cwd=folder, env=environment)._asdict()


def row(case: Case, size: int, usual: Cost, large: Cost | None = None) -> list[str]:
    def cells(cost: Cost) -> list[str]:
        return [f"{cost.seconds:.1f}", f"{cost.gigabytes:.2f}"]

    if large is None:
        return [case.feature, "", *cells(usual), "", "", ""]
    ratio = f"{large.seconds / usual.seconds:.1f}"
    return [case.feature, f"{size:,} {case.unit}", *cells(usual), *cells(large), ratio]


def main(data: Path, work: Path, share: float) -> None:
    work, rows = work.absolute() / f"share-{share:g}", []
    # A child's peak memory counts its parent's, so whatever takes memory is left to a helper.
    with ProcessPoolExecutor(1) as helper:

        def cost(case: Case, label: str, size: int) -> Cost:
            job = partial(measure, helper, data, case, size)
            return Cost(**remembered(work, f"{case.name}-{label}", job))

        for case in CASES:
            if lacking := helper.submit(scaling_inputs.lacking, case.command).result():
                print(f"Skipping {case.name}: {lacking} is not installed.", file=sys.stderr)
                continue
            if case.name in COMPILING:
                cost(case, "warm-up", SMALLEST)
            size = max(round(case.size * share), SMALLEST)
            factors = (1, 10) if case.size else (1,)
            rows.append(row(case, size, *(cost(case, f"x{n}", n * size) for n in factors)))

    from plait.report import Table  # only now, for the same reason

    header = ["Feature", "Usual size", "Seconds", "Peak GB", "Seconds, ×10", "Peak GB, ×10"]
    print(Table([*header, "Ratio of times"], rows, "llrrrrr"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, nargs="?", default=Path("runs/scaling"))
    parser.add_argument("--share", type=float, default=1, help="scale every size, to 1 at most")
    main(**vars(parser.parse_args()))
