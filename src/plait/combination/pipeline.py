"""A system together with the systems whose output it reads."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from plait.errors import PlaitError
from plait.settings import Settings
from plait.system import Candidate, Machine, Part, Reader, System, Views
from plait.text.corpus import SOURCE


class Pipeline(Reader):
    """Each view is computed once, in order, from the source and the views before it."""

    def __init__(self, views: Mapping[str, System], last: System) -> None:
        self.views, self.last = dict(views), last

    def propose_from(
        self, views: Views, beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        if isinstance(self.last, Panel):
            return self.last.consult(self.views, views, beam, count)
        return self.last.propose_from(completed(views, self.views), beam, count)


class Panel(Part):
    """A last part that runs the views' systems itself, to hear more than their best."""

    @abstractmethod
    def consult(
        self, systems: Mapping[str, System], views: Views, beam: int | None, count: int
    ) -> list[list[Candidate]]:
        """As `propose_from`. A view that is given takes its system's place."""

    def propose_from(
        self, views: Views, beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        return self.consult({}, views, beam, count)


def chain(views: Mapping[str, System], last: System) -> System:
    """`last`, with as many of the views as it needs."""
    needed = set(last.reads)
    for name in reversed(list(views)):
        if name in needed:
            needed.update(views[name].reads)
    views = {name: system for name, system in views.items() if name in needed}
    return Pipeline(views, last) if views else last


def completed(columns: Views, views: Mapping[str, System]) -> dict[str, Sequence[str]]:
    """The columns, with one from each system that has none there already."""
    columns = dict(columns)
    for name, system in views.items():
        if name not in columns:
            columns[name] = view_of(system, columns)
    return columns


def view_of(system: System, columns: Views) -> list[str]:
    """A system's best translations, given only the columns that it reads."""
    found = system.propose_from({name: columns[name] for name in system.reads})
    return [candidates[0].text for candidates in found]


class Echo(Reader):
    """Gives one view as the translation."""

    def __init__(self, view: str) -> None:
        self.view = view

    @property
    def reads(self) -> Sequence[str]:
        return (self.view,)

    def propose_from(
        self, views: Views, beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        return [[Candidate(text, 1.0)] for text in views[self.view]]


class SuppliedSettings(Settings, frozen=True):
    name: str  # of the view
    trees: bool = False  # and not translations


class Supplied(Part):
    """Stands for an outside system or parser, whose output the user has to bring."""

    RECIPE = SuppliedSettings
    recipe: SuppliedSettings

    def __init__(self, recipe: SuppliedSettings) -> None:
        self.recipe, self.translates = recipe, not recipe.trees

    def propose_from(
        self, views: Views, beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        if not views[SOURCE]:
            return []
        if self.recipe.trees:
            raise PlaitError(
                "This model reads trees, and has no parser. Give it one with --with "
                f"{self.recipe.name}=tree:PARSER, or the text's trees as tree:FILE.conllu:aligned."
            )
        raise PlaitError(
            "This model reads another system's translation of the same lines. "
            f"Give it with --with {self.recipe.name}=outputs:FILE."
        )

    def files(self) -> dict[str, bytes]:
        return {}

    @classmethod
    def load(cls, folder: Path, recipe: SuppliedSettings, machine: Machine) -> Self:
        return cls(recipe)
