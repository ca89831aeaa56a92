"""Training runs that are each done once, side by side, and the command line of every script.

A run is known by its text and its settings, so tables share runs and a script resumes.
"""

import argparse
import contextlib
import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

from splits import PARTS, Pairs, Splits, digest, save

import plait

Settings = dict[str, Any]

# Plait's own way of training, which gets far more from a minute than the papers' ways do.
FAST: Settings = {
    "model.positions": "rotary",
    "model.dropout": 0.0,
    "optimizer.kind": "muon",
    "optimizer.learning_rate": 0.007,
    "optimizer.weight_decay": 0.15,
    "optimizer.warmup": 40,
    "optimizer.cooldown": 0.7,
    "training.batch_tokens": 1000,
    "training.shards": 1,
    "training.label_smoothing": 0.1,
    "training.softmax": "target",
    "search.beam": 4,
    "search.margin": 1.5,
}


@dataclass(frozen=True)
class Run:
    """One call of `plait.train`, and the translation of the test set."""

    label: str  # only for the user to read
    text: Splits = field(repr=False)
    recipe: str
    settings: Settings = field(default_factory=dict)
    knowledge: tuple[str, ...] = ()  # paths are relative to the lab's folder
    steps: int = 1
    seed: int = 1
    leaky: bool = False  # lets the test set's sentences stay in the training text
    # Finished runs whose output it reads, by name. Their test sets hold the sentences it needs.
    views: dict[str, Run] = field(default_factory=dict, repr=False)
    init: Run | None = None  # a finished run, whose model it fine-tunes
    weights: Run | None = None  # a finished run, whose model it uses in place of training one

    def but(self, label: str, settings: Settings | None = None, **changes: Any) -> Run:
        return replace(self, label=label, settings=self.settings | (settings or {}), **changes)

    def repeated(self, times: int) -> list[Run]:
        return [replace(self, seed=seed) for seed in range(1, times + 1)]


class Result(NamedTuple):
    text: Splits
    model: Path
    output: list[str]
    card: dict[str, Any]
    seconds: float  # of processor time

    @property
    def dev(self) -> dict[str, float]:
        return dict(self.card["dev"]["scores"])

    @property
    def epochs(self) -> float:
        return float(self.card["curve"][-1]["epochs"])

    def on(self, pairs: Pairs) -> Result:
        """As if its test set had been only these of its pairs."""
        found = dict(zip((source for source, _ in self.text.test), self.output, strict=True))
        output = [found[source] for source, _ in pairs]
        return self._replace(text=replace(self.text, test=pairs), output=output)


class Lab:
    """An output folder, and the processes that fill it.

    A dry lab only lists its runs. A rehearsal gives each one step on a few sentences.
    """

    def __init__(
        self,
        folder: Path,
        workers: int = 1,
        dry: bool = False,
        rehearsal: bool = False,
        cores: int | None = None,
    ) -> None:
        self.folder = (folder / "rehearsal" if rehearsal else folder).resolve()
        self.workers, self.dry, self.rehearsal = workers, dry, rehearsal
        self.threads = max(1, (cores or _cores()) // workers)  # for each run
        self.only: Sequence[str] = ()  # the parts of the experiment to do, or none for all
        self.runs: dict[str, Run] = {}  # all that were asked for, by their model folders
        # Long-lived, since a small run takes little longer than importing torch and Numba.
        self._pool = ProcessPoolExecutor(workers, get_context("spawn"))

    def read(self, data: Path, source: str, target: str) -> Splits:
        text = Splits.read(data, source, target)
        return text.at_most(200, 5, 10) if self.rehearsal else text

    def finish(self, runs: Iterable[Run]) -> None:
        """Do those that have no result yet. One that was stopped goes on from its checkpoint."""
        asked = {self.model(run): run for run in runs}
        self.runs |= asked
        if self.dry:
            return
        waiting = [run for run in asked.values() if not self._record(run).exists()]
        for run in waiting:
            run.text.write(self.folder / "corpora" / run.text.name)
            self._write_views(run)
        # The pool would start its queued runs even after Ctrl-C, so threads hand them over singly.
        with ThreadPoolExecutor(self.workers) as threads:
            list(threads.map(self._do, waiting))

    def best[Key](self, runs: Mapping[Key, Run]) -> Key:
        """The finished run with the highest BLEU and chrF on dev. A dry lab takes the last."""
        if self.dry:
            return list(runs)[-1]
        return max(runs, key=lambda key: sum(self.result(runs[key]).dev.values()))

    def result(self, run: Run) -> Result:
        record = json.loads(self._record(run).read_bytes())
        return Result(run.text, self.folder / self.model(run.weights or run), **record)

    def results(self, systems: Mapping[str, list[Run]]) -> dict[str, list[Result]]:
        return {name: [self.result(run) for run in runs] for name, runs in systems.items()}

    def model(self, run: Run) -> str:
        """The run's model folder, relative to the lab's."""
        return f"runs/{run.recipe}-{digest(self.arguments(run))}"

    def arguments(self, run: Run) -> dict[str, Any]:
        """What `plait.train` is given, from within the lab's folder."""
        if self.rehearsal:
            batch = {"training.batch_tokens": 100, "training.shards": 1} if run.settings else {}
            run = run.but(run.label, batch, steps=1, seed=1)
        corpus = f"corpora/{run.text.name}"
        views = self._views(run, "train", "dev")
        if run.weights:
            return {"weights": self.model(run.weights), "corpus": corpus, "knowledge": views}
        return {
            "corpus": f"{corpus}/train",
            "dev": f"{corpus}/dev",
            "test": [] if run.leaky else f"{corpus}/test",
            "source": run.text.source,
            "target": run.text.target,
            "recipe": run.recipe,
            "settings": run.settings,
            "knowledge": [*run.knowledge, *views],
            "steps": run.steps,
            "seed": run.seed,
        } | ({"init": self.model(run.init), "recipe": None} if run.init else {})

    def close(self) -> None:
        self._pool.shutdown()

    def _record(self, run: Run) -> Path:
        return self.folder / f"{self.model(run)}.json"

    def _column(self, view: Run, text: Splits, part: str) -> str:
        return f"{self.model(view)}.{text.name}.{part}.txt"

    def _views(self, run: Run, *parts: str) -> list[str]:
        """A `--with` list that gives the run its views of these parts of its text."""
        return [
            f"{name}=outputs:{','.join(self._column(view, run.text, part) for part in parts)}"
            for name, view in run.views.items()
        ]

    def _write_views(self, run: Run) -> None:
        for view, part in product(run.views.values(), ["test"] if run.weights else PARTS):
            if not (path := self.folder / self._column(view, run.text, part)).exists():
                lines = self.result(view).on(getattr(run.text, part)).output
                save(path, "".join(f"{line}\n" for line in lines))

    def _do(self, run: Run) -> None:
        arguments = self.arguments(run) | {"output": self.model(run), "threads": self.threads}
        sentences, views = [source for source, _ in run.text.test], self._views(run, "test")
        self._pool.submit(_work, self.folder, arguments, sentences, views).result()
        done = self.result(run)
        scores = ", ".join(f"{name} {score:.1f}" for name, score in done.dev.items())
        training = "" if run.weights else f", seed {arguments['seed']}: dev {scores}"
        print(f"{run.label}{training}; {done.seconds:.0f} s", file=sys.stderr)


def _work(folder: Path, arguments: dict[str, Any], sentences: list[str], views: list[str]) -> None:
    os.chdir(folder)
    start, model = sum(os.times()[:4]), arguments.get("weights", arguments["output"])
    translator = None if "weights" in arguments else plait.train(**arguments, quiet=True)
    if views or not translator:
        translator = plait.load(model, knowledge=views, threads=arguments["threads"])
    output = translator.translate(sentences)
    card = json.loads(Path(model, "card.json").read_bytes())
    record = {"output": output, "card": card, "seconds": sum(os.times()[:4]) - start}
    save(Path(f"{arguments['output']}.json"), json.dumps(record))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def main(
    description: str | None, experiment: Callable[[Lab, Path, str], None], parts: Sequence[str] = ()
) -> None:
    """Call `experiment` with a lab, the data folder and the name of a scale.

    `parts` are those of the experiment that can be done without the others.
    """
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    option = parser.add_argument
    option("data", type=Path, help="the folder of data that is described above")
    option("output", type=Path, help="a folder for the runs and the pages")
    option("--scale", choices=("quick", "paper"), default="quick")
    option("--workers", type=int, help="runs at once (quick: one for each core; paper: one)")
    option("--cores", type=int, default=_cores(), help="how many to use (default: all)")
    option("--dry-run", action="store_true", help="list the runs, and train nothing")
    option("--rehearse", action="store_true", help="give every run one step on a few sentences")
    if parts:
        option("--only", nargs="+", choices=parts, help="do and report only these parts")
    given = parser.parse_args()
    workers = max(1, given.workers or (given.cores if given.scale == "quick" else 1))
    lab = Lab(given.output, workers, given.dry_run, given.rehearse, given.cores)
    lab.only = getattr(given, "only", None) or parts
    try:
        with contextlib.closing(lab):
            experiment(lab, given.data, given.scale)
    except (plait.PlaitError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Stopped. Run the same command to go on from here.")
    if lab.dry:
        for model, run in lab.runs.items():
            steps = 0 if run.weights else run.steps
            print(f"{model:<38}{steps:>8,} steps, seed {run.seed}  {run.label}")
        print(f"{len(lab.runs)} runs. Where dev scores will choose, this list takes the last.")
