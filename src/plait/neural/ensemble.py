"""Networks with one vocabulary, decoding together."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Self

import msgspec

from plait.neural.feeds import FEEDS
from plait.neural.recipe import Recipe
from plait.neural.system import NeuralSystem
from plait.nn.ensemble import averaged
from plait.nn.memory import Indices
from plait.nn.search import Step
from plait.settings import Settings
from plait.system import Candidate, Machine, Part, Views


class EnsembleRecipe(Settings, frozen=True):
    members: Annotated[tuple[Recipe, ...], msgspec.Meta(min_length=1)]


class Ensemble(Part):
    """Searches as its first member would, with the mean of all their probabilities."""

    RECIPE = EnsembleRecipe

    def __init__(self, members: Sequence[NeuralSystem]) -> None:
        if len({_input_of(member) for member in members}) > 1:
            raise ValueError("the models differ in their vocabulary or in their views")
        self.members = members
        self.recipe = EnsembleRecipe(tuple(member.recipe for member in members))

    @property
    def reads(self) -> Sequence[str]:
        return self.members[0].reads

    def propose_from(
        self, views: Views, beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        return self.members[0].search(self._start, views, beam, count)

    def _start(self, views: Mapping[str, Indices], capacity: int) -> Step:
        return averaged([member.start(views, capacity) for member in self.members])

    def files(self) -> dict[str, bytes]:
        return {
            f"members/{number}/{name}": content
            for number, member in enumerate(self.members, 1)
            for name, content in member.files().items()
        }

    @classmethod
    def load(cls, folder: Path, recipe: EnsembleRecipe, machine: Machine) -> Self:
        members = enumerate(recipe.members, 1)
        return cls([NeuralSystem.load(folder / f"members/{n}", r, machine) for n, r in members])


def _input_of(member: NeuralSystem) -> object:
    """All that decides which numbers a network is given for a sentence."""
    recipe, models = member.recipe, member.borrowed.models.values()
    fed = [
        (name, e.reads, e.pools and recipe.root(e.pools))
        for name, e in recipe.encoders.items()
        if type(e) in FEEDS
    ]
    tokenizers = [model.tokenizer.backend_tokenizer.to_str() for model in models]
    return member.subwords.model, *sorted(recipe.embedded), *fed, *tokenizers
