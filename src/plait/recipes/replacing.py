"""`--with` on a finished model: other systems in place of those that it was trained with."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import msgspec
from babel.localedata import exists

from plait.errors import PlaitError
from plait.knowledge.apertium.pair import Pair, offers
from plait.knowledge.apertium.system import ApertiumSettings
from plait.knowledge.dictionary.gloss import Gloss
from plait.knowledge.dictionary.source import APERTIUM, DictionarySettings, entries
from plait.recipes import folder, knowledge, views
from plait.recipes.card import Card
from plait.recipes.tables import Tables
from plait.recipes.views import View, has_column
from plait.system import Languages, Machine, Part, System
from plait.text.corpus import SOURCE, Corpus
from plait.text.labels import canonical

_NO_TEXT = Corpus.of([], [])
_UNKNOWN = Languages("und", "und")
_CODES = re.compile(r"(?=\b([a-z]{2,3})-([a-z]{2,3})\b)")


@dataclass(frozen=True)
class Swap:
    """What a `--with` list does to a model."""

    model: Path
    names: list[str]  # the views that it will read, in order
    new: dict[str, Tables]  # those of them that are replaced
    pairs: tuple[str, ...]  # where its Apertium pairs now are

    @classmethod
    def of(cls, model: Path, tables: Mapping[str, Tables]) -> Swap:
        """A pair that the model has already, given with no mode, replaces nothing: it has moved."""
        saved = _views(model)
        asked: dict[str, Tables | None] = {}  # None for a view that stays
        pairs = []
        for name, table in tables.items():
            view = views.check(name, table)
            if isinstance(view, ApertiumSettings) and "mode" not in table:
                users = [user for user in saved if _runs(saved[user], view.pair)]
                is_used = any(_runs(part, view.pair) for part in folder.manifests(model))
                if name in users or (is_used and name not in saved):
                    pairs.append(view.pair)
                    unnamed = [user for user in users if user not in (*tables, *asked)]
                    asked |= dict.fromkeys([name] if name in users else unnamed[:1])
                    continue
            asked[name] = table
        placed = dict(zip(_places(model, list(asked)), asked.values(), strict=True))
        new = {name: table for name, table in placed.items() if table}
        for name, table in new.items():
            holds_trees = name in saved and _holds_trees(saved[name])
            if views.is_translation(views.check(name, table)) == holds_trees:
                raise PlaitError(
                    f"{model} reads {'trees' if holds_trees else 'a translation'} as {name}, so "
                    f"--with {table['kind']} cannot take its place."
                )
        return cls(model, list(saved if set(placed) <= set(saved) else placed), new, tuple(pairs))

    def open(self, machine: Machine) -> tuple[Part, dict[str, System]]:
        """The model's last part, and the views that stay."""
        machine = machine._replace(pairs=self.pairs)
        last = folder.load_part(self.model, machine)
        if self.names != folder.manifest(self.model).views:
            last = cast(Any, last).voting_among(self.names)
        kept = (name for name in self.names if name not in self.new)
        return last, {name: folder.load_view(self.model, name, machine) for name in kept}


def load(model: Path, shorthands: Sequence[str], machine: Machine) -> System:
    """The model's system, with its views as the shorthands have them."""
    swap, profile = Swap.of(model, _translating(shorthands)), folder.profile(model)
    last, systems = swap.open(machine)
    place = Languages(profile.source, profile.target), machine._replace(pairs=swap.pairs)
    glosses = [name for name, part in _views(model).items() if part.kind == "gloss"]
    for name, table in swap.new.items():
        view, home = views.check(name, table), model / folder.VIEWS / name
        if isinstance(view, DictionarySettings) and name in glosses:
            gloss = cast(Gloss, folder.load_part(home, machine))
            systems[name] = gloss.revised(entries(view, *place))
        else:
            systems[name] = knowledge.build(name, view, _NO_TEXT, *place)
    return folder.assemble(model, last, {name: systems[name] for name in swap.names})


def alone(shorthand: str, machine: Machine) -> tuple[System, Languages]:
    """Apertium or a dictionary with no model around it, and its languages if its name tells."""
    [(name, table)] = _translating([shorthand]).items()
    view = views.check(name, table)
    return knowledge.build(name, view, _NO_TEXT, None, machine), _languages(view)


def _translating(shorthands: Sequence[str]) -> dict[str, Tables]:
    for name, table in (tables := views.expand(shorthands)).items():
        if has_column(view := views.check(name, table)):
            continue
        if isinstance(view, DictionarySettings):
            raise PlaitError("A dictionary's pairs are for training. Leave out :pairs for a gloss.")
        raise PlaitError(f"--with {table['kind']}: is for training. Leave it out here.")
    return tables


def _languages(view: View) -> Languages:
    if isinstance(view, ApertiumSettings):
        return Pair.find(view.pair, None).languages
    assert isinstance(view, DictionarySettings)
    if view.file.startswith(APERTIUM):
        return Pair.find(view.file.removeprefix(APERTIUM), None).languages
    named = (Languages(*codes) for codes in _CODES.findall(Path(view.file).name))
    return next((two for two in named if all(exists(canonical(code)) for code in two)), _UNKNOWN)


def _views(model: Path) -> dict[str, folder.Manifest]:
    names = folder.manifest(model).views
    return {name: folder.manifest(model / folder.VIEWS / name) for name in names}


def _holds_trees(part: folder.Manifest) -> bool:
    return part.kind in ("udpipe", "stanza") or part.recipe.get("trees") is True


def _runs(part: folder.Manifest, place: str) -> bool:
    """Whether a saved part is the Apertium pair at `place`."""
    return part.kind == "apertium" and offers(place, str(part.recipe.get("pair")))


def _places(model: Path, names: Sequence[str]) -> list[str]:
    """The view that each name replaces: its namesake, or else the next base system that has none.

    A model that only votes takes any number of new ones, under their own names.
    """
    parts = _views(model)
    saved = list(parts)
    base = [n for n in saved if _is_base(model / folder.VIEWS / n) and not _holds_trees(parts[n])]
    free = [name for name in base if name not in names]
    strangers = [name for name in names if name not in saved]
    card = Card.find(model) if strangers else None
    if unused := [name for name in strangers if card and name in card.left_out]:
        raise PlaitError(f"{model} does without {unused[0]}, as dev preferred. Leave it out.")
    if not strangers or len(strangers) == len(free):
        return [name if name in saved else free.pop(0) for name in names]
    if base == saved and _Reading.of(model).only_votes():
        return list(names)
    has = f"Its views are {', '.join(saved)}: write --with NAME=KIND:WHAT."
    raise PlaitError(
        f"{model} has no view {strangers[0]} to replace. "
        + (has if saved else "Train a model with it.")
    )


def _is_base(view: Path) -> bool:
    """Whether a view needs no other view of the same model."""
    return bool(folder.manifest(view).views) or _Reading.of(view).names() <= {SOURCE}


class _Reading(msgspec.Struct):
    """The keys by which a saved recipe names views, read without opening its part."""

    view: str = SOURCE
    views: list[str] = []  # that vote
    encoders: dict[str, _Reading] = {}

    @classmethod
    def of(cls, model: Path) -> _Reading:
        with folder.opening(model):
            return msgspec.convert(folder.manifest(model).recipe, cls)

    def names(self) -> set[str]:
        return {self.view, *self.views}.union(*(e.names() for e in self.encoders.values()))

    def only_votes(self) -> bool:
        encoders = self.encoders.values()
        return any(e.views for e in encoders) and all(e.view == SOURCE for e in encoders)
