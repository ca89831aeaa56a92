"""Running probes on a treebank's splits: side by side, and each only once."""

import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import msgspec
from torch import Tensor

from plait.analysis.probes.default import DefaultProbe, DefaultSettings
from plait.analysis.probes.encoders import (
    Encoder,
    FrozenProbe,
    TunedProbe,
    TunedSettings,
    leaked,
    word_states,
)
from plait.analysis.probes.fitting import Probe, Schedule, Task, fit
from plait.analysis.probes.gat import GatProbe, GatSettings
from plait.analysis.probes.scores import Trial
from plait.api.progress import Terminal
from plait.cache import digest
from plait.errors import PlaitError
from plait.formats.atomic import replacing
from plait.neural.hardware import Hardware, Workers
from plait.neural.pretrained import Pretrained
from plait.recipes import folder
from plait.system import Machine


class Job(NamedTuple):
    """One probe on one split. The class of its settings says which probe it is."""

    settings: Schedule
    split: int
    encoder: str | None = None


class Runner:
    """With an `output` folder, finished trials and tuned encoders are kept there."""

    def __init__(
        self, tasks: Sequence[Task], hardware: Hardware, output: Path | None, terminal: Terminal
    ) -> None:
        self.tasks, self.hardware, self.output, self.terminal = tasks, hardware, output, terminal
        words = tasks[0].words
        columns = words.texts, words.forms, words.heads.tobytes(), tasks[0].labels
        self._treebank = digest(*columns)
        self._open: tuple[str, Encoder] | None = None
        self._states: Tensor | None = None  # of the open encoder
        self._stopped = threading.Event()
        self._done: dict[Job, float] = {}
        self._start, self._words = time.monotonic(), 0

    def run(self, jobs: dict[Job, str]) -> dict[Job, Trial]:
        """`jobs` has a name for each. Encoders come first, since a wrong one is then soon found."""
        trials = {job: trial for job in jobs if (trial := self._kept(job))}
        self._done = {job: 0.0 for job in jobs if job not in trials}

        def finish(job: Job, hardware: Hardware) -> None:
            trials[job] = trial = self._trial(job, hardware)
            score = f"macro F1 {trial.test.macro_f1:.3f}, {trial.seconds:.0f} s"
            self.terminal.say(f"{jobs[job]}, split {job.split + 1}: {score}.")

        for job in self._done:
            if job.encoder:
                finish(job, self.hardware)
        # A small probe gains nothing from a second thread, so each core takes a whole split.
        small = [job for job in self._done if not job.encoder]
        alone = replace(self.hardware, threads=1)
        with Workers(self.hardware.threads if self.hardware.is_cpu else 1) as workers:
            try:
                workers.map(lambda job: finish(job, alone), small)
            finally:
                self._stopped.set()
        return trials

    def _trial(self, job: Job, hardware: Hardware) -> Trial:
        task = self.tasks[job.split]
        encoder = self._encoder(job.encoder, task) if job.encoder else None
        start = time.monotonic()
        probe = self._probe(job.settings, task, encoder)
        stages = probe.stages(job.settings)
        for number, stage in enumerate(stages):
            weights = fit(*stage, hardware, partial(self._tick, job, number, len(stages)))
        seconds, (_, dev_rows, test_rows) = time.monotonic() - start, task.split
        with Workers(1, hardware.threads) as workers:
            on_dev, test = workers.map(probe.tally, [dev_rows, test_rows])
        dev = on_dev.macro_f1 if on_dev.gold else None
        size = probe.fixed_weights + sum(weight.numel() for weight in probe.parameters())
        learned = sum(weight.numel() for weight in probe.parameters() if weight.requires_grad)
        trial = Trial(test, dev, size, learned, seconds)
        if not (place := self._place(job)):
            return trial
        if isinstance(probe, TunedProbe) and not place.exists():
            probe.save(weights, place)
        with replacing(place.with_suffix(".json")) as temporary:
            temporary.write_bytes(msgspec.json.encode(trial))
        return self._kept(job) or trial

    def _tick(self, job: Job, stage: int, stages: int, done: float, words: int) -> None:
        if self._stopped.is_set():  # by Ctrl-C, or by an error in another thread
            raise KeyboardInterrupt
        self._done[job], self._words = (stage + done) / stages, self._words + words
        if share := fmean(self._done.values()):
            seconds = time.monotonic() - self._start
            self.terminal.advance(share, seconds * (1 - share) / share, self._words / seconds)

    def _probe(self, settings: Schedule, task: Task, encoder: Encoder | None) -> Probe:
        if isinstance(settings, DefaultSettings):
            return DefaultProbe(task, settings)
        if isinstance(settings, GatSettings):
            return GatProbe(task, settings)
        assert encoder
        if isinstance(settings, TunedSettings):
            if not isinstance(encoder, Pretrained):
                raise PlaitError("--tuned needs a pretrained encoder. Give this model to --frozen.")
            return TunedProbe(task, encoder, settings)
        if self._states is None:
            self._states = word_states(encoder, task.words, self.hardware)
        return FrozenProbe(task, self._states, encoder)

    def _encoder(self, name: str, task: Task) -> Encoder:
        if not self._open or self._open[0] != name:
            self._open, self._states = (name, _open(name, self.hardware)), None
        if count := leaked(self._open[1], task):
            raise PlaitError(
                f"{name} was tuned on the labels of {count:,} of the test sentences.\n"
                "Give one for each split, in order, with the splits and the seed that tuned them."
            )
        return self._open[1]

    def _place(self, job: Job) -> Path | None:
        """Named after everything that decides the result."""
        if not self.output:
            return None
        task, kind = self.tasks[job.split], type(job.settings).__name__
        split = [rows.tobytes() for rows in task.split]
        name = digest(self._treebank, split, task.seed, job.settings, _version(job.encoder))
        return self.output / f"{kind.removesuffix('Settings').lower()}-{job.split + 1}-{name[:12]}"

    def _kept(self, job: Job) -> Trial | None:
        place = self._place(job)
        if not (place and (record := place.with_suffix(".json")).exists()):
            return None
        try:
            trial = msgspec.json.decode(record.read_bytes(), type=Trial)
        except msgspec.DecodeError as error:
            raise PlaitError(f"{record}: {error}. Delete it to run that probe again.") from error
        if isinstance(job.settings, TunedSettings):
            return replace(trial, encoder=str(place)) if place.is_dir() else None
        return trial


def _open(name: str, hardware: Hardware) -> Encoder:
    """Of a Plait model, its pretrained encoder if it has one."""
    if not Path(name, folder.MANIFEST).is_file():
        return Pretrained.open(name)
    system = folder.load_network(Path(name), Machine(hardware.threads, str(hardware.device)))
    return next(iter(system.borrowed.models.values()), system)


def _version(encoder: str | None) -> object:
    """A hub name, or what changes when a folder is written again."""
    if not (encoder and (home := Path(encoder).expanduser()).is_dir()):
        return encoder
    found = {str(path.relative_to(home)): path.stat() for path in home.rglob("*") if path.is_file()}
    return {name: (each.st_size, each.st_mtime_ns) for name, each in found.items()}
