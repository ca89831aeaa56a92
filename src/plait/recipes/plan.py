"""A recipe taken apart: its views, and the learner that reads them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import msgspec

from plait.combination.folds import FoldSettings
from plait.errors import PlaitError
from plait.recipes import tables, views
from plait.recipes.folder import NETWORK
from plait.recipes.syntax import with_encoder
from plait.recipes.tables import Tables
from plait.recipes.views import EncoderSettings, LearnedSettings, View, has_column, is_translation
from plait.recipes.wiring import splice
from plait.settings import Settings

LearnerName = Literal["neural", "statistical", "memory", "alone", "revote"]


class _Head(Settings, frozen=True, rename={"knowledge": "with"}):
    """The keys of a recipe that are not its learner's."""

    learner: LearnerName = "neural"
    knowledge: tuple[str, ...] = ()  # as --with, when the command adds no translation
    views: dict[str, Any] = msgspec.field(default_factory=dict)
    folds: FoldSettings = FoldSettings()
    choose: bool = False


@dataclass(frozen=True)
class Plan:
    learner: LearnerName
    tables: Tables  # the learner's own
    reads: list[str]  # the views that the learner is offered
    views: dict[str, View] = field(default_factory=dict)  # those to build first, in order
    folds: FoldSettings = field(default_factory=FoldSettings)
    trees: Collection[str] = ()  # the views that are no translations
    chooses: bool = False  # the dev set decides among the learner's system and all the views

    @classmethod
    def of(
        cls,
        given: Tables,
        knowledge: Sequence[str] = (),
        inherited: Sequence[str] = (),
        inherited_trees: Collection[str] = (),
    ) -> Plan:
        """`knowledge` is the `--with` list. Its views come before the recipe's own.

        `inherited` are the views of a model to fine-tune, which are built only if listed again.
        """
        head, rest = _split(given)
        added = views.expand(knowledge)
        if not any(_is_system(views.check(*entry)) for entry in added.items()):
            added = views.expand([*head.knowledge, *knowledge])
        for table in added.values():
            if head.learner == "statistical" and table["kind"] == "dictionary":
                table.setdefault("use", "pairs")
        found = {n: views.check(n, table) for n, table in tables.merge(added, head.views).items()}
        if NETWORK in found:
            raise PlaitError(f"The name {NETWORK} is kept for the model's own. Choose another.")
        names = dict.fromkeys([*inherited, *found])
        reads = [name for name in names if name not in found or has_column(found[name])]
        parsers = (n for n, view in found.items() if has_column(view) and not is_translation(view))
        trees = {*inherited_trees, *parsers}
        for at, name in enumerate(reads):
            if isinstance(view := found.get(name), LearnedSettings):
                over = splice(view.over, [n for n in reads[:at] if n in added and n not in trees])
                if unknown := [other for other in over if other not in reads[:at]]:
                    raise PlaitError(f"{name} reads {unknown[0]!r}, which is no earlier view.")
                found[name] = msgspec.structs.replace(view, over=tuple(over))
        own = _encoded(head, rest, found)
        plan = cls(head.learner, own, reads, found, head.folds, trees, head.choose)
        # These translate one text, which near matches are too scarce to be.
        return plan.without_near_matches() if head.learner in ("statistical", "alone") else plan

    def without_near_matches(self) -> Plan:
        """The learner reads no memory that it can do without."""
        needed = {name for inner in self.inner.values() for name in inner.reads}
        spare = {name for name, view in self.views.items() if _is_memory(view)} - needed
        return replace(self, reads=[name for name in self.reads if name not in spare])

    @property
    def inner(self) -> dict[str, Plan]:
        """The plan of each learned view, which reads this plan's views and builds none."""
        return {n: self._within(v) for n, v in self.views.items() if isinstance(v, LearnedSettings)}

    @property
    def translations(self) -> list[str]:
        return [name for name in self.reads if name not in self.trees]

    @property
    def learners(self) -> set[LearnerName]:
        return {plan.learner for plan in (self, *self.inner.values())}

    def _within(self, view: LearnedSettings) -> Plan:
        head, rest = _split(tables.merge(tables.read(view.recipe), view.set))
        if head.views or (head.knowledge and not view.over):
            raise PlaitError(
                f"The recipe {view.recipe} needs views of its own, so cannot be one. "
                "Train it by itself on other pairs, and add it with --with model:FOLDER."
            )
        trees = [name for name in view.over if name in self.trees]
        return Plan(head.learner, _encoded(head, rest, self.views), list(view.over), trees=trees)


def _is_memory(view: View) -> bool:
    return isinstance(view, LearnedSettings) and tables.read(view.recipe).get("learner") == "memory"


def _is_system(view: View) -> bool:
    """Whether it translates every sentence, and so can take the place of a recipe's own systems."""
    return is_translation(view) and not _is_memory(view)


def _encoded(head: _Head, own: Tables, found: dict[str, View]) -> Tables:
    """A learner's tables, with the pretrained encoder that `--with` names if it is a network."""
    names = [view.name for view in found.values() if isinstance(view, EncoderSettings)]
    if len(names) > 1:
        raise PlaitError("Give one --with encoder:NAME. For more, list them in a recipe.")
    return with_encoder(own, names[0]) if names and head.learner == "neural" else own


def _split(given: Tables) -> tuple[_Head, Tables]:
    keys = _Head.__struct_encode_fields__
    head = tables.check({key: value for key, value in given.items() if key in keys}, _Head)
    return head, {key: value for key, value in given.items() if key not in keys}
