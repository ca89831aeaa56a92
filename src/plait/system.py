"""The two things that every kind of translator is made of: a `Learner` gives a `System`."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

import msgspec

from plait.errors import PlaitError
from plait.text.corpus import Corpus


class Candidate(NamedTuple):
    text: str
    confidence: float  # from 0 to 1


class System(ABC):
    """Turns sentences into translations: exactly one for each, in order."""

    @abstractmethod
    def propose(
        self, sentences: Sequence[str], beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        """For each sentence, from one to `count` translations, best first."""

    def translate(self, sentences: Sequence[str], beam: int | None = None) -> list[str]:
        """The best translation of each sentence."""
        return [candidates[0].text for candidates in self.propose(sentences, beam)]


@dataclass(frozen=True)
class Budget:
    """Minutes of wall time since `started`, or else a number of steps."""

    minutes: float | None = None
    steps: int | None = None
    started: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        if self.minutes is not None and self.steps is not None:
            raise PlaitError("Give --minutes or --steps, not both.")
        for option, value in ("--minutes", self.minutes), ("--steps", self.steps):
            if value is not None and not 0 < value < math.inf:
                raise PlaitError(f"{option} must be a number above 0.")

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started


class Point(msgspec.Struct, frozen=True):
    """A point on the learning curve."""

    step: int
    seconds: float
    epochs: float
    loss: float  # per target token, in training since the last point
    tokens_per_second: float  # likewise
    scores: dict[str, float]  # on dev


class Watcher(Protocol):
    """Whoever is waiting for the training to end."""

    def say(self, message: str) -> None: ...

    def advance(self, done: float, seconds_left: float, tokens_per_second: float) -> None: ...

    def scored(self, point: Point) -> None: ...


@dataclass(frozen=True)
class Job:
    """What a learner is given beside its corpus."""

    budget: Budget
    seed: int
    scratch: Path  # a folder for its checkpoints: given the same one again, it resumes
    validate: Callable[[System], dict[str, float]]  # dev scores, where higher is better
    watcher: Watcher


class Outcome(NamedTuple):
    system: System
    curve: list[Point]
    kept: Point  # the one that `system` stands at
    finished: bool  # false if the user stopped it early


class Learner(Protocol):
    def learn(self, corpus: Corpus, job: Job) -> Outcome: ...
