"""`plait.train`: from the files that a user names to a model folder."""

import hashlib
import importlib.metadata
import random
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from plait.api.corpora import Prepared, prepare, tally
from plait.api.models import Place, load
from plait.api.progress import Terminal, in_words
from plait.api.workspace import Workspace
from plait.documents.profile import Profile
from plait.documents.teaching import with_slots
from plait.documents.translator import Translator
from plait.errors import PlaitError
from plait.metrics import corpus_scores
from plait.neural.hardware import Hardware
from plait.neural.learner import NeuralLearner
from plait.neural.system import NeuralSystem
from plait.neural.team import Team, joined
from plait.recipes import folder, sizing, tables
from plait.recipes.card import Card, Data
from plait.system import Budget, Job, System
from plait.text.corpus import Corpus
from plait.text.labels import is_language_name

_MOST_DEV_PAIRS = 2_000
_LANGUAGE = re.compile(r"[A-Za-z][\w@.-]*")


def train(
    corpus: Place | Sequence[Place],
    *,
    source: str,
    target: str,
    output: Place,
    dev: Place | None = None,
    test: Place | Sequence[Place] = (),
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 1,
    recipe: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    init: Place | None = None,
    encoding: str = "utf-8",
    device: str | None = None,
    threads: int | None = None,
    overwrite: bool = False,
    quiet: bool = False,
    started: float | None = None,
) -> Translator:
    """Train a translator, write it to the folder `output`, and return it.

    The arguments are those of `plait train`; `settings` is its `--set`, as in
    `{"model.dropout": 0.2}`. `minutes` count from `started`, a `time.monotonic()` that defaults to
    now. Calling again with the same arguments resumes. Ctrl-C writes a usable model before it
    raises `KeyboardInterrupt`.
    """
    budget = Budget(minutes, steps, started or time.monotonic())
    _check(source, target, seed, output, init)
    given = tables.merge(tables.read(recipe) if recipe else {}, tables.nest(settings or {}))
    hardware = Hardware.find(device, threads)
    parent = _Parent(*folder.load(Path(init), Hardware.find("cpu"))) if init else None
    sizing.check(given, parent.system.recipe if parent else None)
    order = _Order(source, target, budget, seed, given, parent)

    with (
        joined(hardware.device) as team,
        Workspace(Path(output), overwrite) as workspace,
        Terminal(quiet or not team.leads) as terminal,
    ):
        team.follow(workspace.reserve)
        files = _paths(corpus), Path(dev) if dev else None
        data = prepare(*files, source, target, encoding=encoding, seed=seed, test=_paths(test))
        fingerprint = order.fingerprint(data)
        if team.follow(lambda: fingerprint) != fingerprint:
            raise PlaitError("The processes of this run differ in their corpus or their settings.")
        if not team.follow(lambda: workspace.claim(fingerprint)):
            terminal.say(f"{output} is already trained on this data with these settings.")
            return load(output, threads=threads)
        team.follow(lambda: _account(data, workspace.rejects, terminal))

        system, profile, card = _learn(
            order, data, fingerprint, hardware, team, workspace.scratch, terminal
        )
        team.follow(
            lambda: workspace.publish(folder.files(system, profile) | card.files(), card.finished)
        )
        terminal.say(f"Wrote {output}: dev {in_words(card.dev.scores)}.")
        if not card.finished:
            terminal.say("It was stopped early. Run the same command to go on from here.")
            raise KeyboardInterrupt
        return Translator(system, profile)


class _Parent(NamedTuple):
    """A model to fine-tune."""

    system: NeuralSystem
    profile: Profile


class _Order(NamedTuple):
    """What the user asked for, apart from the text."""

    source: str
    target: str
    budget: Budget
    seed: int
    given: tables.Tables
    parent: _Parent | None

    def fingerprint(self, data: Prepared) -> str:
        """What makes two commands the same run: their settings and their text, wherever it lies."""
        minutes, steps = self.budget.minutes, self.budget.steps
        asked = self.source, self.target, minutes and float(minutes), steps, self.seed, self.given
        digest = hashlib.sha256(msgspec.json.encode(asked, order="sorted"))
        for column in data.train.source, data.train.target, data.dev.source, data.dev.target:
            digest.update(msgspec.json.encode(column))
        for content in self.parent.system.files().values() if self.parent else ():
            digest.update(content)
        return digest.hexdigest()


def _learn(
    order: _Order,
    data: Prepared,
    fingerprint: str,
    hardware: Hardware,
    team: Team,
    scratch: Path,
    terminal: Terminal,
) -> tuple[NeuralSystem, Profile, Card]:
    """Choose what the order leaves open, train or resume, and describe the result."""
    source, target, budget, seed, given, parent = order
    facts = sizing.Facts.of(data.train)
    if not (budget.minutes or budget.steps):
        budget = replace(budget, minutes=facts.minutes())
        terminal.say(f"This will take up to {budget.minutes} minutes; --minutes changes that.")
    profile, init = Profile.learn(data.train.source, source, target), None
    if parent:
        profile, init = profile.extending(parent.profile), parent.system
    recipe = sizing.complete(
        given, facts, budget, hardware, team.size, init.recipe if init else None
    )

    judge = _Judge(data.dev, profile)
    job = Job(budget, seed, scratch, judge, terminal)
    outcome = NeuralLearner(recipe, hardware, team, init).learn(with_slots(data.train, seed), job)
    assert isinstance(outcome.system, NeuralSystem)

    card = Card(
        plait=importlib.metadata.version("plait"),
        source=source,
        target=target,
        data=Data(data.read, data.dropped, len(data.train), len(data.dev), len(judge.dev)),
        fine_tuned=bool(parent),
        minutes=budget.minutes,
        steps=budget.steps,
        seed=seed,
        hardware=f"{team.size} × {hardware}" if team.size > 1 else str(hardware),
        recipe=msgspec.to_builtins(outcome.system.recipe),
        dev=outcome.kept,
        signatures=judge.signatures,
        curve=outcome.curve,
        finished=outcome.finished,
        fingerprint=fingerprint,
    )
    return outcome.system, profile, card


class _Judge:
    """Scores a system on dev, by the same path that users' text takes."""

    def __init__(self, dev: Corpus, profile: Profile) -> None:
        rows = random.Random(0).sample(range(len(dev)), min(len(dev), _MOST_DEV_PAIRS))
        self.dev, self.profile = dev.take(sorted(rows)), profile
        self.signatures: dict[str, str] = {}

    def __call__(self, system: System) -> dict[str, float]:
        output = Translator(system, self.profile).translate(self.dev.source)
        scores = corpus_scores(self.dev.target, output, self.profile.target)
        self.signatures = {name: signature for name, (_, signature) in scores.items()}
        return {name: score for name, (score, _) in scores.items()}


def _check(source: str, target: str, seed: int, output: Place, init: Place | None) -> None:
    for option, code in ("--from", source), ("--to", target):
        # A name would be taken for an unknown language, and lose its casing rules and tokenizer.
        if not _LANGUAGE.fullmatch(code) or (len(code) > 3 and is_language_name(code)):
            raise PlaitError(f"{option} {code}: give a language code, such as de or pt-BR.")
    if not 0 <= seed < 2**63:
        raise PlaitError("--seed must be a whole number from 0 up.")
    if init and Path(init).resolve() == Path(output).resolve():
        raise PlaitError("--init and -o name the same folder. Fine-tune into a new one.")


def _paths(places: Place | Sequence[Place]) -> list[Path]:
    return [Path(places)] if isinstance(places, str | PathLike) else list(map(Path, places))


def _account(data: Prepared, rejects: Path, terminal: Terminal) -> None:
    for note in data.notes:
        terminal.say(note)
    terminal.say(
        f"Read {data.read:,} pairs: {len(data.train):,} to train on, {len(data.dev):,} for dev."
    )
    data.write_rejects(rejects)
    if data.dropped:
        terminal.say(f"Dropped {tally(data.dropped)}. They are in {rejects.name}.")
