"""Scoring beside sacreBLEU: speed, growth with size, and how often chance is called significant.

    python benchmarks/scoring.py DATA

DATA holds `wmt22-de-en`. Run it on an idle machine; it takes under two minutes on two cores.
"""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import plait
from plait.formats.lines import read_lines
from plait.metrics.catalogue import METRICS
from plait.metrics.significance import LEVEL, Bootstrap
from plait.metrics.texts import Texts
from plait.report import Table

REPEATS = 3
GROWTH_SYSTEMS = 5  # all nine at ten times the size would take most of two minutes
LONG_LINE = 5000  # words
TRIALS, TRIALS_AT_ONCE = 2000, 100

JOBS = {
    name: partial(plait.score, metrics=name, language="en")
    for name, metric in METRICS.items()
    if not metric.needs_source
} | {"error classes": partial(plait.analyze_errors, language="en")}


def seconds(job: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - start


def commands(reference: Path, outputs: list[Path]) -> Table:
    """Whole commands, start-up included, taking turns so that both meet the same machine."""
    peer = ["sacrebleu", reference, "-i", *outputs, "-m", "bleu", "chrf", "--paired-bs"]
    ours = ["plait", "score", reference, *outputs]
    lines = {"sacrebleu --paired-bs": [*peer, "-f", "text"], "plait score": ours}
    run = partial(subprocess.run, check=True, capture_output=True, text=True)
    times: dict[str, list[float]] = {name: [] for name in lines}
    for _ in range(REPEATS):
        for name, line in lines.items():
            times[name].append(seconds(run, [sys.executable, "-m", *line]))
    imports = run([sys.executable, "-X", "importtime", "-m", *ours]).stderr
    torch = any(line.split()[-1] == "torch" for line in imports.splitlines())
    before, after = map(statistics.median, times.values())
    return Table(
        ["sacrebleu --paired-bs, s", "plait score, s", "Times as fast", "Imports torch"],
        [[f"{before:.2f}", f"{after:.2f}", f"{before / after:.1f}", "yes" if torch else "no"]],
        "rrrr",
    )


def growth(reference: list[str], outputs: list[list[str]]) -> Table:
    """Each metric with its bootstrap: on the test set, on ten of it, and on one huge line."""

    def copies(lines: list[str], count: int) -> list[str]:
        # Numbered, so that no line can be answered from a cache.
        return [f"{count}{copy} {line}" for copy in range(count) for line in lines]

    def huge(lines: list[str]) -> list[str]:
        return [" ".join(" ".join(lines).split()[:LONG_LINE])]

    cases = [
        *([copies(lines, count) for lines in (reference, *outputs)] for count in (1, 10)),
        [huge(reference), huge(outputs[0])],
        [huge(["and so on"] * LONG_LINE), huge(["so on and"] * LONG_LINE)],
    ]
    rows = []
    for name, job in JOBS.items():
        job(reference[:50], outputs[0][:50])  # imports and dictionaries are not growth
        once, tenfold, long, looping = (seconds(job, *case) for case in cases)
        figures = [f"{once:.2f}", f"{tenfold:.2f}", f"{tenfold / once:.1f}"]
        rows.append([name, *figures, f"{long:.2f}", f"{looping:.2f}"])
    header = ["Metric", "Test set, s", "Ten times, s", "Ratio", "Huge line, s", "Looping line, s"]
    return Table(header, rows, "lrrrrr")


def false_alarms(reference: list[str], outputs: list[list[str]]) -> Table:
    """Deal two systems' sentences at random into two new ones, which are then equally good."""
    random = np.random.default_rng(1)
    rows = []
    for name in ("bleu", "chrf"):
        metric = METRICS[name]()
        real = metric.statistics(Texts([reference], outputs, "en"))
        ours = theirs = 0
        for seed in range(TRIALS // TRIALS_AT_ONCE):
            mixed = []
            for _ in range(TRIALS_AT_ONCE):
                one, other = real[random.choice(len(real), 2, replace=False)]
                swap = random.random((len(reference), 1)) < 0.5
                mixed += [np.where(swap, one, other), np.where(swap, other, one)]
            bootstrap = Bootstrap(metric, np.array(mixed), 1000, seed)
            for first in range(0, len(mixed), 2):
                ours += bootstrap.p_value(first, first + 1) < LEVEL
                theirs += sacrebleu_p_value(bootstrap, first, first + 1) < LEVEL
        rows.append([metric.title, f"{ours / TRIALS:.1%}", f"{theirs / TRIALS:.1%}"])
    return Table([f"p < {LEVEL} in {TRIALS:,} trials", "Plait", "sacreBLEU's rule"], rows, "lrr")


def sacrebleu_p_value(bootstrap: Bootstrap, first: int, second: int) -> float:
    """sacreBLEU's rule, which centres absolute differences, on the same resampled scores."""
    differences = np.abs(bootstrap.resampled[first] - bootstrap.resampled[second])
    observed = abs(bootstrap.scores[first] - bootstrap.scores[second])
    return ((differences - differences.mean() > observed).sum() + 1) / (len(differences) + 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds wmt22-de-en")
    folder = parser.parse_args().data / "wmt22-de-en"
    reference, outputs = folder / "ref.A.en", sorted((folder / "systems").iterdir())
    print(commands(reference, outputs), end="\n\n", flush=True)
    wanted, found = read_lines(reference), [read_lines(output) for output in outputs]
    print(growth(wanted, found[:GROWTH_SYSTEMS]), end="\n\n", flush=True)
    print(false_alarms(wanted, found))


if __name__ == "__main__":
    main()
