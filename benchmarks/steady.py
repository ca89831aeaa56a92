"""Short runs that measure speed alone: the method, and Plait's side of it."""

import argparse
import math
import statistics
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from plait.neural import system
from plait.neural.hardware import Hardware
from plait.neural.learner import NeuralLearner
from plait.neural.team import Team
from plait.nn.search import search
from plait.recipes import sizing, tables
from plait.report import Table
from plait.system import Budget, Job, Languages, Machine, Views
from plait.text.corpus import Corpus
from plait.text.subwords import END, UNKNOWN

WINDOW = 5  # steps in a peer's report. Everyone's first so many are a warm-up, and do not count
BEAM, LENGTH = 4, 14  # every translation has this many pieces, about the mean in Multi30k


def arguments(description: str, work: str) -> tuple[Path, Path, int]:
    """The corpus, the folder for results, and the steps."""
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, nargs="?", default=Path(work))
    parser.add_argument("--steps", type=int, default=35, choices=range(2 * WINDOW, 100, WINDOW))
    given = parser.parse_args()
    return given.data.resolve() / "multi30k-de-en", given.work.resolve(), given.steps


def steady(rates: Sequence[float], parameters: int) -> dict[str, Any]:
    """A peer's result, from the target tokens a second in each of its reports."""
    return {"tokens_per_second": statistics.harmonic_mean(rates[1:]), "parameters": parameters}


def decoded(lengths: Sequence[int], seconds: float) -> dict[str, Any]:
    return {"sentences_per_second": len(lengths) / seconds, "length": statistics.mean(lengths)}


def train(changes: tables.Tables, corpus: Corpus, steps: int) -> tuple[Any, dict[str, Any]]:
    """Train the reference recipe with some tables replaced. Gives the system and its result."""
    hardware, given = Hardware.find("cpu"), tables.read("reference") | changes
    for budget in Budget(steps=WINDOW), Budget(steps=steps - WINDOW):
        recipe = sizing.complete(given, sizing.Facts.of(corpus), budget, hardware)
        with tempfile.TemporaryDirectory() as scratch:
            setting = Languages("de", "en"), corpus, Machine.find(), budget, 1, Path(scratch)
            job = Job(*setting, validate=lambda _: {}, watcher=mock.Mock())
            outcome = NeuralLearner(recipe, hardware, Team()).learn(corpus, job)
    weights = [weight for weight in outcome.system.weights.values() if weight.is_floating_point()]
    return outcome.system, {
        "tokens_per_second": outcome.kept.tokens_per_second,
        "parameters": sum(weight.numel() for weight in weights),
    }


def translate(trained: Any, views: Views) -> dict[str, Any]:
    """Time text to text, with no pruning and `LENGTH` pieces a line, as the peers are held to."""
    lengths: list[int] = []

    def held(step: Any, rows: Any, limits: Any, beam: int, _: float) -> Any:
        def held_step(at: int, *more: Any) -> Any:
            scores, tokens = step(at, *more)
            return scores, np.where(at == LENGTH, END, np.where(tokens == END, UNKNOWN, tokens))

        found = search(held_step, rows, np.full_like(limits, LENGTH), beam, math.inf)
        lengths.extend(len(ranked[0].tokens) for ranked in found)
        return found

    trained.propose_from({name: column[:1] for name, column in views.items()})  # loads the kernels
    with mock.patch.object(system, "search", held):
        start = time.perf_counter()
        trained.propose_from(views, BEAM)
        return decoded(lengths, time.perf_counter() - start)


def table(title: str, runs: dict[str, dict[str, Any]], peers: list[dict[str, Any]]) -> Table:
    """A ratio is to the fastest of the peers."""

    def speed(row: dict[str, Any], key: str) -> list[str]:
        return [f"{row[key]:,.0f}", f"{row[key] / max(peer[key] for peer in peers):.2f}"]

    return Table(
        [title, "Million weights", "Tokens/s", "Ratio", "Sentences/s", "Ratio", "Pieces a line"],
        [
            [
                name,
                f"{row['parameters'] / 1e6:.1f}",
                *speed(row, "tokens_per_second"),
                *speed(row, "sentences_per_second"),
                f"{row['length']:.1f}",
            ]
            for name, row in runs.items()
        ],
        "lrrrrrr",
    )
