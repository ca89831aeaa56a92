"""`plait.train`: from the files that a user names to a model folder."""

import importlib.metadata
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from plait.api.arguments import Place, Places, several
from plait.api.progress import Terminal, in_words
from plait.api.training.corpora import Prepared, prepare, tally
from plait.api.training.judging import Judge
from plait.api.training.order import Order
from plait.api.training.workspace import Workspace
from plait.documents.profile import Profile
from plait.documents.teaching import with_drills, with_slots
from plait.documents.translator import Translator
from plait.errors import PlaitError
from plait.neural.hardware import Hardware
from plait.neural.team import Team, joined
from plait.recipes import folder, seen, sizing
from plait.recipes.card import Card, Data, ViewCard
from plait.recipes.rivals import with_rivals
from plait.recipes.shelf import Shelf
from plait.recipes.workshop import Workshop
from plait.report.card import what_helped, with_card
from plait.system import Budget, Job, Languages, Machine, Outcome, System
from plait.text.splits import sketch


def train(
    corpus: Places,
    *,
    source: str,
    target: str,
    output: Place,
    dev: Place | None = None,
    test: Places = (),
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 1,
    knowledge: str | Sequence[str] = (),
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

    The arguments are those of `plait train`. `knowledge` is its `--with` list, and `settings` its
    `--set`, as in `{"model.dropout": 0.2}`. `minutes` count from `started`, a `time.monotonic()`
    that defaults to now. Calling again with the same arguments resumes. Ctrl-C in training writes
    a usable model before it raises `KeyboardInterrupt`.
    """
    budget = Budget(minutes, steps, started or time.monotonic())
    if init and Path(init).resolve() == Path(output).resolve():
        raise PlaitError("--init and -o name the same folder. Fine-tune into a new one.")
    hardware = Hardware.find(device, threads)
    machine = Machine(hardware.threads, str(hardware.device))
    order = Order.of(
        Languages(source, target),
        budget,
        seed,
        machine,
        recipe=recipe,
        settings=settings or {},
        knowledge=several(knowledge),
        init=Path(init) if init else None,
    )

    with (
        joined(hardware.device) as team,
        Workspace(Path(output), overwrite) as workspace,
        Terminal(quiet or not team.leads) as terminal,
    ):
        team.follow(workspace.reserve)
        data = prepare(
            [Path(place) for place in several(corpus)],
            Path(dev) if dev else None,
            source,
            target,
            encoding=encoding,
            seed=seed,
            test=[Path(place) for place in several(test)],
            companions=order.companions,
            mono=order.mono,
        )
        fingerprint = order.fingerprint(data)
        ancestor = order.start.init
        seen.refuse(order.plan, ancestor, data.train, data.dev)
        if team.follow(lambda: fingerprint) != fingerprint:
            raise PlaitError("The processes of this run differ in their corpus or their settings.")
        if not team.follow(lambda: workspace.claim(fingerprint)):
            terminal.say(f"{output} is already trained on this data with these settings.")
            model = Path(output)
            system = folder.load(model, order.machine)
            return Translator(system, folder.profile(model), memory=folder.memory(model))
        team.follow(lambda: _account(data, workspace.rejects, terminal))

        order = _decided(order, sizing.Facts.of(data.train), team, terminal)
        history = seen.files(seen.after(order.plan, ancestor, data.train))
        try:
            system, profile, card = _learn(order, data, fingerprint, team, workspace, terminal)
        except KeyboardInterrupt:
            terminal.say("Stopped, with no new model. Run the same command to go on from here.")
            raise
        memory = folder.memory(ancestor) if ancestor else {}
        if "memory" in order.plan.learners or memory:
            memory |= zip(data.own.source, data.own.target, strict=True)
        contents = folder.whole(system, profile, memory) | history
        team.follow(lambda: workspace.publish(with_card(contents, card), card.finished))
        if table := what_helped(card):
            terminal.say(
                f"\nEach system alone on dev, and what the model gains over it:\n\n{table}\n"
            )
        terminal.say(f"Wrote {output}: dev {in_words(card.dev.scores)}.")
        if not card.finished:
            terminal.say("It was stopped early. Run the same command to go on from here.")
            raise KeyboardInterrupt
        return Translator(system, profile, memory=memory)


def _decided(order: Order, facts: sizing.Facts, team: Team, terminal: Terminal) -> Order:
    """The order with what it left open filled in: how long to train, and which systems."""
    budget, plan = order.budget, order.plan
    if not (budget.minutes or budget.steps):
        budget = replace(budget, minutes=facts.minutes())
        terminal.say(f"This will take up to {budget.minutes} minutes; --minutes changes that.")
    if order.is_open and budget.minutes and team.size == 1:
        plan = with_rivals(plan, facts, budget.minutes, order.machine.threads)
    return replace(order, budget=budget, plan=plan)


def _learn(
    order: Order,
    data: Prepared,
    fingerprint: str,
    team: Team,
    workspace: Workspace,
    terminal: Terminal,
) -> tuple[System, Profile, Card]:
    """Train or resume, and describe the result."""
    budget, seed, earlier = order.budget, order.seed, order.start.profile
    profile = Profile.learn(data.train.source, *order.languages)
    profile = profile.extending(earlier) if earlier else profile

    judge = Judge(data.dev, profile)
    dev = with_slots(judge.dev)
    job = Job(order.languages, dev, order.machine, budget, seed, workspace.scratch, judge, terminal)
    bench = replace(order.start.bench, team=team, mono=data.mono)
    workshop = Workshop(order.plan, bench, with_drills(data.train), data.held_out, job)
    system, outcome = workshop.finish()

    hardware = Hardware.of(order.machine)
    last, used = folder.parts(system)
    views = _compared(workshop.shelf, system, outcome, judge)
    chosen = next((name for name, view in workshop.shelf.views.items() if view is last), "")
    card = Card(
        plait=importlib.metadata.version("plait"),
        source=profile.source,
        target=profile.target,
        data=Data(
            read=data.read,
            dropped=data.dropped,
            train=len(data.train),
            dev=len(data.dev),
            validated_on=len(judge.dev),
            sketch=sketch(data.train),
            mono=len(data.mono),
        ),
        fine_tuned=bool(earlier),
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
        views={name: views[name] for name in used},
        left_out={name: view for name, view in views.items() if name not in (*used, chosen)},
        chosen=chosen,
        origin=order.start.origin,
    )
    return system, profile, card


def _compared(shelf: Shelf, model: System, outcome: Outcome, judge: Judge) -> dict[str, ViewCard]:
    """Each system that was built, set against the model."""
    cards = {}
    for name, view in shelf.views.items():
        scores = shelf.scores.get(name, {})
        p = {}
        if scores:
            p = judge.p_values((model, outcome.kept.scores), (shelf.alone(name), scores))
        cards[name] = ViewCard.of(view, scores, p)
    return cards


def _account(data: Prepared, rejects: Path, terminal: Terminal) -> None:
    """Tell the user what became of their pairs, and write down those that were dropped."""
    for note in data.notes:
        terminal.say(note)
    terminal.say(
        f"Read {data.read:,} pairs: {len(data.train):,} to train on, {len(data.dev):,} for dev."
    )
    data.write_rejects(rejects)
    if data.dropped:
        terminal.say(f"Dropped {tally(data.dropped)}. They are in {rejects.name}.")
