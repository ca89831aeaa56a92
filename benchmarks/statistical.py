"""Plait's statistical systems beside Thot, as a post-editor of Apertium, and on a larger corpus.

    python benchmarks/statistical.py DATA [WORK] [--tune-thot]

DATA holds the corpora. Run it on an idle machine; it takes about 22 minutes on two cores.
It installs Thot under WORK, and resumes from the results there: delete WORK for a new run.
"""

import argparse
import json
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from corpora import first_pairs
from measure import install, languages, lines, remembered, run, train, write_lines

import plait
from plait.report import Table
from plait.smt.codec import Codec
from plait.text.languages import lower

THOT = ["sil-machine[thot]==1.9.3"]
COMPARED, LARGE = ("ofis-br-fr", "multi30k-de-en"), "tatoeba-en-tr"
RECIPES = "pbmt", "hiero"
MINUTES = 10  # more than any of them needs
COLUMNS = {
    "seconds": ("Training, s", ".0f"),
    "gigabytes": ("Peak GB", ".1f"),
    "sentences_per_second": ("Sentences/s", ",.0f"),
    "lower_bleu": ("Test BLEU, lower case", ".2f"),
    "bleu": ("Test BLEU", ".2f"),
}


def lower_bleu(corpus: Path, output: list[str]) -> float:
    """Thot writes no capitals, so both are scored in lower case."""
    target = languages(corpus).target
    texts = lines(corpus / "test", target), output
    reference, found = ([lower(line, target) for line in text] for text in texts)
    return plait.score(reference, [found], language=target, metrics="bleu")[0].scores["bleu"]


def ours(corpus: Path, recipe: str, folder: Path, *options: str) -> dict[str, Any]:
    given = "--recipe", recipe, "--minutes", MINUTES, *options
    return train(corpus, *languages(corpus), folder, *given)


def compared(corpus: Path, recipe: str, folder: Path) -> dict[str, Any]:
    result = ours(corpus, recipe, folder)
    system, source = plait.load(folder / "model"), lines(corpus / "test", languages(corpus).source)
    system.translate(source[:1])
    start = time.perf_counter()
    output = system.translate(source)
    rate = len(output) / (time.perf_counter() - start)
    return result | {"lower_bleu": lower_bleu(corpus, output), "sentences_per_second": rate}


def thot(python: str, verb: str, corpus: Path, folder: Path) -> dict[str, Any]:
    """Thot takes tokens. It is given Plait's, and its output is spaced by Plait, both untimed."""
    pair = languages(corpus)
    habits = Codec.learn(*(lines(corpus / "train", side) for side in pair), (), pair)[0].habits
    for part in "train", "test":
        for side, language in pair._asdict().items():
            tokens = map(getattr(habits, side).split, lines(corpus / part, language))
            write_lines(folder / f"{part}.{side}", (lower(" ".join(t), language) for t in tokens))
    script = python, Path(__file__).resolve().with_name("peer_thot.py")
    cost = run([*script, verb], folder / "train.log", cwd=folder)
    run([*script, "translate"], folder / "translate.log", cwd=folder)
    result = json.loads((folder / "output.json").read_bytes())
    apostrophes = map(habits.apostrophe, lines(corpus / "test", pair.source))
    output = list(map(habits.target.join, result["output"], apostrophes, strict=True))
    rate = len(output) / result["seconds"]
    return cost._asdict() | {"lower_bleu": lower_bleu(corpus, output), "sentences_per_second": rate}


def table(name: str, runs: dict[str, dict[str, Any]], *keys: str) -> Table:
    rows = [
        [system, *(format(row[key], COLUMNS[key][1]) if key in row else "" for key in keys)]
        for system, row in runs.items()
    ]
    return Table([name, *(COLUMNS[key][0] for key in keys)], rows, "l" + "r" * len(keys))


def tables(data: Path, work: Path, tune_thot: bool) -> Iterator[Table]:
    measured = partial(remembered, work)
    python = measured("thot-install", partial(install, "python", THOT))["command"]
    tiny = first_pairs(data / COMPARED[1], 200, work / "data" / f"200-of-{COMPARED[1]}")
    for recipe in RECIPES:  # compiling is done once for an installation
        measured(f"compile-{recipe}", partial(ours, tiny, recipe))

    def report(name: str, jobs: dict[str, Any], *keys: str) -> Table:
        runs = {key: measured(f"{name}-{key}", job) for key, job in jobs.items()}
        return table(name, runs, "seconds", *keys, "bleu")

    # First, because a child's peak memory is never reported as less than this process's.
    yield report(LARGE, {"pbmt": partial(ours, data / LARGE, "pbmt")}, "gigabytes")

    def with_apertium(recipe: str, folder: Path) -> dict[str, Any]:
        return ours(data / COMPARED[0], recipe, folder, "--with", "apertium:br-fr")

    editors = {"apertium": "alone", "post-editor": "pbmt"}
    yield report(COMPARED[0], {key: partial(with_apertium, r) for key, r in editors.items()})

    for name in COMPARED:
        jobs = {recipe: partial(compared, data / name, recipe) for recipe in RECIPES}
        jobs["thot"] = partial(thot, python, "train", data / name)
        if tune_thot:
            jobs["thot-tuned"] = partial(thot, python, "tune", data / name)
        yield report(name, jobs, "sentences_per_second", "lower_bleu")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, nargs="?", default=Path("runs/statistical"))
    parser.add_argument("--tune-thot", action="store_true", help="also with its slow tuning")
    data, work, tune_thot = vars(parser.parse_args()).values()
    for one in tables(data.resolve(), work.resolve(), tune_thot):
        print(one, end="\n\n", flush=True)
