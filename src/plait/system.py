"""The two things that every kind of translator is made of: a `Learner` gives a `System`."""

import math
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import loky
import msgspec

from plait.errors import PlaitError
from plait.settings import Settings
from plait.text.corpus import SOURCE, Corpus

Views = Mapping[str, Sequence[str]]  # columns of equal length, by name


class Candidate(NamedTuple):
    text: str
    confidence: float  # from 0 to 1


class System(ABC):
    """Turns sentences into translations: exactly one for each, in order."""

    translates = True  # false for a parser, whose "translation" is a tree

    @abstractmethod
    def propose(
        self, sentences: Sequence[str], beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        """For each sentence, from one to `count` translations, best first."""

    @property
    def reads(self) -> Sequence[str]:
        """The views that `propose_from` needs."""
        return (SOURCE,)

    def propose_from(
        self, views: Views, beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        """As `propose`, given a column of text for each view that it reads."""
        return self.propose(views[SOURCE], beam, count)

    def translate(self, sentences: Sequence[str], beam: int | None = None) -> list[str]:
        """The best translation of each sentence."""
        return [candidates[0].text for candidates in self.propose(sentences, beam)]


class Reader(System):
    """A system that may read other views beside the source."""

    @abstractmethod
    def propose_from(
        self, views: Views, beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]: ...

    def propose(
        self, sentences: Sequence[str], beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        return self.propose_from({SOURCE: sentences}, beam, count)


class Machine(NamedTuple):
    """What a system may run on."""

    threads: int
    device: str = "cpu"
    pairs: tuple[str, ...] = ()  # where the user says that Apertium pairs are, if not installed

    @classmethod
    def find(cls, threads: int | None = None, device: str = "cpu") -> Machine:
        """With a thread for each core, unless told otherwise."""
        if threads is not None and threads < 1:
            raise PlaitError("--threads must be at least 1.")
        neighbours = int(os.environ.get("LOCAL_WORLD_SIZE", 1))  # set by torchrun
        cores = threads or loky.cpu_count(only_physical_cores=True) // neighbours
        return cls(max(1, cores), device)


class Part(Reader):
    """A system that a model folder can hold.

    Its text is single sentences, in which the characters of `plait.text.slots` stand for numbers
    and markup. It should carry those across.
    """

    RECIPE: ClassVar[type[Settings]]
    recipe: Settings  # with `files`, all that decides its output; it names no path

    @abstractmethod
    def files(self) -> dict[str, bytes]:
        """What `load` reads, by file name."""

    @classmethod
    @abstractmethod
    def load(cls, folder: Path, recipe: Any, machine: Machine) -> Self:
        """Open what `files` gave. `recipe` is a `RECIPE`. Damage raises `ValueError`."""


class Languages(NamedTuple):
    source: str
    target: str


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

    @property
    def seconds_left(self) -> float:
        """At least one, and endless under a budget of steps."""
        return max(1.0, 60 * self.minutes - self.elapsed) if self.minutes else math.inf

    def less(self, seconds: float) -> Self:
        """The same budget, but ending so much sooner."""
        return replace(self, minutes=self.minutes and max(self.minutes - seconds / 60, 1e-3))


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

    languages: Languages
    dev: Corpus  # to tune on: it has the corpus's views, and slots as the corpus has them
    machine: Machine
    budget: Budget
    seed: int
    scratch: Path  # a folder for its checkpoints: given the same one again, it resumes
    validate: Callable[[System], dict[str, float]]  # dev scores, where higher is better
    watcher: Watcher


class Outcome(NamedTuple):
    system: Part
    curve: list[Point]
    kept: Point  # the one that `system` stands at
    finished: bool  # false if the user stopped it early
    interrupted: bool = False  # the user asked it to stop, perhaps as it was finishing anyway


class Learner(Protocol):
    def learn(self, corpus: Corpus, job: Job) -> Outcome: ...
