"""What a user asked `plait.train` for, apart from the text."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from plait.api.corpora import Prepared
from plait.api.outputs import Companion, companions
from plait.documents.profile import Profile
from plait.errors import PlaitError
from plait.knowledge.apertium.pair import Pair
from plait.knowledge.apertium.system import ApertiumSettings
from plait.knowledge.dictionary.source import DictionarySettings, entries
from plait.knowledge.parsing.source import ParserSettings, identity
from plait.neural.system import NeuralSystem
from plait.recipes import folder, learners, published, tables, views
from plait.recipes.card import Card
from plait.recipes.knowledge import load_model
from plait.recipes.learners import Bench
from plait.recipes.plan import Plan
from plait.recipes.replacing import Swap
from plait.recipes.views import (
    EncoderSettings,
    LearnedSettings,
    ModelSettings,
    MonoSettings,
    has_column,
)
from plait.system import Budget, Languages, Machine
from plait.text.labels import is_language_name

_LANGUAGE = re.compile(r"[A-Za-z][\w@.-]*")


@dataclass(frozen=True)
class Order:
    languages: Languages
    budget: Budget
    seed: int
    machine: Machine
    plan: Plan
    bench: Bench
    init: Path | None  # the folder of a Plait model to fine-tune
    earlier: Profile | None  # of the model to fine-tune, which may also be a published one
    origin: str  # the name of any published model that this one descends from
    asked: tables.Tables  # the recipe and settings, as the user put them
    is_open: bool  # nothing that was asked for ties the result to one kind of system

    @classmethod
    def of(
        cls,
        languages: Languages,
        budget: Budget,
        seed: int,
        machine: Machine,
        *,
        recipe: str | Path | None,
        settings: Mapping[str, Any],
        knowledge: Sequence[str],
        init: Path | None,
    ) -> "Order":
        """Checks all that can be checked without the corpus."""
        for option, code in zip(("--from", "--to"), languages, strict=True):
            # A name would be taken for an unknown language, and lose its casing and tokenizer.
            if not _LANGUAGE.fullmatch(code) or (len(code) > 3 and is_language_name(code)):
                raise PlaitError(f"{option} {code}: give a language code, such as de or pt-BR.")
        if not 0 <= seed < 2**63:
            raise PlaitError("--seed must be a whole number from 0 up.")
        changes = tables.nest(settings)
        given = tables.merge(tables.read(recipe) if recipe else {}, changes)
        # A built-in recipe goes by its name, so that a run outlives a change to its text.
        asked = changes | {"recipe": recipe} if recipe in tables.BUILT_IN else given
        asked = asked | ({"with": knowledge} if knowledge else {})
        own, origin = None if init and published.is_named(init) else init, ""
        if init and not own:
            plan = _plan_for_published(init, given, knowledge)
            network, earlier = published.load(init, machine, languages.target)
            bench, origin = Bench(init=network), published.name_of(init)
        elif init:
            plan, bench, machine = _fine_tuning(init, given, knowledge, machine)
            earlier, origin = folder.profile(init), card.origin if (card := Card.find(init)) else ""
        else:
            plan, bench, earlier = Plan.of(given, knowledge), Bench(), None
        learners.check(plan, bench)
        pairs = (view.pair for view in plan.views.values() if isinstance(view, ApertiumSettings))
        machine = machine._replace(pairs=(*machine.pairs, *pairs))
        is_open = not (recipe or changes.keys() - {"views", "folds"} or init or budget.steps)
        start = own, earlier, origin
        return cls(languages, budget, seed, machine, plan, bench, *start, asked, is_open)

    @property
    def companions(self) -> dict[str, list[Companion]]:
        """The files of each view that the user supplies."""
        found = {name: companions(view) for name, view in self.plan.views.items()}
        return {name: files for name, files in found.items() if files}

    @property
    def mono(self) -> list[Path]:
        return [Path(v.file) for v in self.plan.views.values() if isinstance(v, MonoSettings)]

    def fingerprint(self, data: Prepared) -> str:
        """What makes two commands the same run: their settings and their text, wherever it lies."""
        minutes, steps = self.budget.minutes, self.budget.steps
        asked = *self.languages, minutes and float(minutes), steps, self.seed, self.asked
        digest = hashlib.sha256(msgspec.json.encode(asked, order="sorted"))
        for corpus in data.train, data.dev:
            for column in *corpus.views.values(), corpus.target:
                digest.update(msgspec.json.encode(column))
        digest.update(msgspec.json.encode(data.mono) if data.mono else b"")
        for content in self._knowledge():
            digest.update(content)
        return digest.hexdigest()

    def _knowledge(self) -> Iterator[bytes]:
        """The contents of all that the run draws on. What is missing shows here, and early."""
        if self.bench.init:
            yield from self.bench.init.files().values()
        for system in self.bench.views.values():
            yield from folder.files(system).values()
        for view in self.plan.views.values():
            match view:
                case ApertiumSettings():
                    yield Pair.find(view.pair, self.languages).version().encode()
                case DictionarySettings():
                    yield msgspec.json.encode(entries(view, self.languages, self.machine))
                case ParserSettings():
                    yield identity(view, self.languages).encode()
                case ModelSettings():
                    yield from folder.files(load_model(view, self.languages, self.machine)).values()
                case LearnedSettings() if view.recipe not in tables.BUILT_IN:
                    yield msgspec.json.encode(tables.read(view.recipe), order="sorted")


def _plan_for_published(init: Path, given: tables.Tables, knowledge: Sequence[str]) -> Plan:
    plan = Plan.of(given | {"with": []}, knowledge)
    encoders = [name for name, view in plan.views.items() if isinstance(view, EncoderSettings)]
    if others := [*plan.reads, *encoders]:
        raise PlaitError(
            f"{init} reads only the source, and has no place for {others[0]}. "
            "Only knowledge that adds text can go with it, such as dictionary:FILE:pairs."
        )
    return plan


def _fine_tuning(
    init: Path, given: tables.Tables, knowledge: Sequence[str], machine: Machine
) -> tuple[Plan, Bench, Machine]:
    """`knowledge` replaces the model's views, but for that which only adds text.

    The systems that were reranked with its network stay as they are, and are weighed again.
    """
    saved = folder.manifest(init)
    is_reranked = saved.kind == "reranker" and folder.NETWORK in saved.views
    if saved.kind != "neural" and not is_reranked:
        raise PlaitError(
            f"--init {init}: only a model with one network can be fine-tuned. "
            "Train a new one on the old and the new pairs together."
        )
    listed = views.expand(knowledge)
    if any(table["kind"] == "encoder" for table in listed.values()):
        raise PlaitError("--init keeps the model's own encoders. Leave out --with encoder:NAME.")
    texts = {n: table for n, table in listed.items() if not has_column(views.check(n, table))}
    swap = Swap.of(init, {name: table for name, table in listed.items() if name not in texts})
    last, kept = swap.open(machine)
    network = kept.pop(folder.NETWORK, None) if is_reranked else last
    if not isinstance(network, NeuralSystem):
        raise PlaitError(f"--init {init}: its view {folder.NETWORK} is no network.")
    # Under names of their own, so that they take no view's place.
    new = swap.new | {f"{name}_text" if name in swap.names else name: texts[name] for name in texts}
    names = [name for name in swap.names if name != folder.NETWORK or not is_reranked]
    trees = [name for name, system in kept.items() if not system.translates]
    plan = Plan.of(tables.merge({"views": new}, given) | {"with": []}, (), names, trees)
    if is_reranked:
        plan = replace(plan, reads=[n for n in plan.reads if n in network.reads], chooses=True)
    return plan, Bench(kept, init=network), machine._replace(pairs=swap.pairs)
