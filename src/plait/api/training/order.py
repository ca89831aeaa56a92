"""What a user asked `plait.train` for, apart from the text."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from plait.api.outputs import Companion, companions
from plait.api.training.corpora import Prepared
from plait.api.training.fine_tuning import Start, from_folder, from_published
from plait.errors import PlaitError
from plait.knowledge.apertium.pair import Pair
from plait.knowledge.apertium.system import ApertiumSettings
from plait.knowledge.dictionary.source import DictionarySettings, entries
from plait.knowledge.parsing.source import ParserSettings, identity
from plait.recipes import folder, learners, published, tables
from plait.recipes.knowledge import load_model
from plait.recipes.learners import Bench
from plait.recipes.plan import Plan
from plait.recipes.views import LearnedSettings, ModelSettings, MonoSettings
from plait.system import Budget, Languages, Machine
from plait.text.labels import is_language_name

_LANGUAGE = re.compile(r"[A-Za-z][\w@.-]*")


@dataclass(frozen=True)
class Order:
    languages: Languages
    budget: Budget
    seed: int
    machine: Machine
    plan: Plan  # as in `start`, until the default adds its rivals
    start: Start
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
    ) -> Order:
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
        if init is None:
            start = Start(Plan.of(given, knowledge), Bench())
        elif published.is_named(init):
            start = from_published(init, given, knowledge, machine, languages.target)
        else:
            start = from_folder(init, given, knowledge, machine)
        plan = start.plan
        learners.check(plan, start.bench)
        pairs = (view.pair for view in plan.views.values() if isinstance(view, ApertiumSettings))
        machine = machine._replace(pairs=(*start.pairs, *pairs))
        is_open = not (recipe or changes.keys() - {"views", "folds"} or init or budget.steps)
        return cls(languages, budget, seed, machine, plan, start, asked, is_open)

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
        if self.start.bench.init:
            yield from self.start.bench.init.files().values()
        for system in self.start.bench.views.values():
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
