"""Training any probe on one split, and testing it."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from plait.analysis.probes.scores import Tally
from plait.analysis.probes.splits import Split
from plait.analysis.probes.words import Indices, Words
from plait.errors import PlaitError
from plait.neural.hardware import Hardware, Workers
from plait.neural.optimizer import OptimizerSettings
from plait.neural.team import Team
from plait.neural.trainer import Trainer
from plait.nn.layers import Vectors
from plait.settings import Amount, Count, Settings, Share

IGNORED = -100  # a target that PyTorch's losses pass over
_POOL = 8  # batches whose sentences are sorted by length together
_AT_ONCE = 32  # sentences, when predicting

Tick = Callable[[float, int], None]  # of the share that is done, and the words just learned from


class Schedule(Settings, frozen=True):
    """The defaults are the papers': plain Adam at a constant rate."""

    epochs: Count = 10
    batch: Count = 8  # sentences
    learning_rate: Amount = 2e-5
    optimizer: Literal["adam", "muon"] = "adam"
    weight_decay: Amount = 0.0
    warmup: Count = 1
    cooldown: Share = 0.0
    keep: Literal["best", "last"] = "best"  # of the epochs, by macro F1 on dev if there is one
    least_steps: Count = 1  # a tiny treebank gets more epochs
    most_words: Count | None = None  # and a large one fewer


@dataclass(frozen=True)
class Task:
    """One split of a treebank."""

    words: Words
    labels: Sequence[str]
    split: Split
    seed: int

    @cached_property
    def known(self) -> Indices:
        """The words to learn from."""
        return self.words.of(self.split.train)

    @cached_property
    def relations(self) -> list[str]:
        return sorted({self.labels[word] for word in self.known.tolist()})

    @cached_property
    def targets(self) -> Indices:
        """For each word and for no word. Only training sentences have any."""
        numbers = {name: number for number, name in enumerate(self.relations)}
        targets = np.full(len(self.words) + 1, IGNORED)
        targets[self.known] = [numbers[self.labels[word]] for word in self.known.tolist()]
        return targets


class Batch(NamedTuple):
    rows: Indices
    words: Indices

    @property
    def size(self) -> int:
        return len(self.words)


class Classifier(Vectors):
    """One linear layer."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__(classes, width, 0.1 * width**-0.5)
        self.bias = nn.Parameter(torch.zeros(classes))

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(x, self.weight, self.bias).float()


class Probe(nn.Module):
    """Its `forward` gives each word of a batch a score for each of the task's relations."""

    pads: ClassVar[bool] = False  # so that sentences of like length are quicker together
    is_small: ClassVar[bool] = False  # so that bfloat16 would cost more to set up than it saves
    fixed_weights = 0  # of an encoder whose states were computed beforehand

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.task = task

    def loss(self, batch: Batch) -> Tensor:
        targets = self.tensor(self.task.targets[batch.words])
        return F.cross_entropy(self(batch), targets, reduction="sum")

    def stages(self, schedule: Schedule) -> list[tuple[Probe, Schedule]]:
        """The parts that are trained, one after another."""
        return [(self, schedule)]

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(next(self.parameters()).device)

    def batch(self, rows: Indices) -> Batch:
        return Batch(rows, self.task.words.of(rows))

    @torch.no_grad()
    def tally(self, rows: Indices) -> Tally:
        gold, predicted = [], []
        for some in in_batches(rows, self.task.words, _AT_ONCE):
            batch = self.batch(some)
            gold += [self.task.labels[word] for word in batch.words.tolist()]
            predicted += [self.task.relations[best] for best in self(batch).argmax(1).tolist()]
        return Tally.of(gold, predicted)


def in_batches(rows: Indices, words: Words, size: int) -> list[Indices]:
    """Shortest first."""
    rows = rows[np.argsort(words.lengths[rows], kind="stable")]
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def fit(probe: Probe, schedule: Schedule, hardware: Hardware, tick: Tick) -> dict[str, Tensor]:
    """Train the probe in place. Gives the weights that it learned, at full precision."""
    task = probe.task
    precision = torch.float32 if probe.is_small else getattr(torch, hardware.fastest_floats())
    rates = schedule.learning_rate, schedule.weight_decay, schedule.warmup, schedule.cooldown
    optimizer = OptimizerSettings(schedule.optimizer, *rates)
    epochs = list(_epochs(probe, schedule))
    steps, best, weights = sum(map(len, epochs)), 0.0, {}
    probe.to(hardware.device)
    with Workers(1, hardware.threads) as workers:
        trainer = Trainer(probe, probe.loss, optimizer, precision, workers, Team(), task.seed)
        for epoch in epochs:
            for rows in epoch:
                tick(trainer.steps / steps, _step(trainer, probe.batch(rows), steps))
            if len(task.split.dev) and schedule.keep == "best":
                [dev] = workers.map(probe.tally, [task.split.dev])
                if dev.macro_f1 >= best:
                    best, weights = dev.macro_f1, trainer.weights()
        probe.load_state_dict(weights, strict=False)
        return weights or trainer.weights()


def _step(trainer: Trainer[Batch], batch: Batch, steps: int) -> int:
    try:
        return trainer.step([batch], trainer.steps / steps)[1]
    except PlaitError as error:  # whose advice is for `plait train`
        raise PlaitError(
            "A probe's loss is no longer a finite number. Lower its learning_rate with --set."
        ) from error


def _epochs(probe: Probe, schedule: Schedule) -> Iterator[list[Indices]]:
    task, size = probe.task, schedule.batch
    count = math.ceil(len(task.split.train) / size)
    epochs = min(schedule.epochs, math.ceil((schedule.most_words or 2**62) / len(task.known)))
    random = np.random.default_rng(task.seed)
    for _ in range(max(epochs, math.ceil(schedule.least_steps / count))):
        rows = random.permutation(task.split.train)
        pools = np.array_split(rows, math.ceil(count / _POOL) if probe.pads else count)
        batches = [some for pool in pools for some in in_batches(pool, task.words, size)]
        yield [batches[at] for at in random.permutation(len(batches))]
