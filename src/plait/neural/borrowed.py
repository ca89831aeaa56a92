"""The pretrained encoders of one network."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import torch
from msgspec.structs import replace

from plait.neural.frozen import Frozen
from plait.neural.pretrained import Pretrained, public_name
from plait.neural.recipe import Recipe
from plait.nn.network import Weights
from plait.nn.pretrained import AnyBody, PretrainedSettings

FOLDER = "encoders"


def places(recipe: Recipe) -> dict[str, PretrainedSettings]:
    return {n: e for n, e in recipe.encoders.items() if isinstance(e, PretrainedSettings)}


class Borrowed:
    """Most networks have none. They are kept apart from the network's own weights."""

    def __init__(self, models: Mapping[str, Pretrained] | None = None) -> None:
        self.models = dict(models or {})  # by the encoder's name in the recipe
        self._frozen: dict[tuple[str, torch.device], Frozen] = {}

    @classmethod
    def open(cls, recipe: Recipe) -> Borrowed:
        return cls({n: Pretrained.open(e.name).lowest(e.layers) for n, e in places(recipe).items()})

    @classmethod
    def load(cls, folder: Path, recipe: Recipe) -> Borrowed:
        found = cls({name: Pretrained.load(folder / FOLDER / name) for name in places(recipe)})
        if any(found.models[name].width != e.width for name, e in places(recipe).items()):
            raise ValueError(f"{FOLDER} belongs to another model")
        return found

    def files(self) -> dict[str, bytes]:
        return {
            f"{FOLDER}/{name}/{file}": content
            for name, model in self.models.items()
            for file, content in model.files().items()
        }

    @property
    def size(self) -> int:
        """In weights."""
        return sum(one.model.num_parameters() for one in self.models.values())

    def described_in(self, recipe: Recipe) -> Recipe:
        """The recipe with each model's true width, and with no path."""
        known = {
            name: replace(e, name=public_name(e.name), width=self.models[name].width)
            for name, e in places(recipe).items()
        }
        return replace(recipe, encoders=recipe.encoders | known)

    def bodies(self, recipe: Recipe, device: torch.device) -> dict[str, AnyBody]:
        """For `Network.borrow`. A frozen one is made once."""
        return {
            name: self.models[name].body(None, e.tuned_layers, e.embeddings, e.learning_rate)
            if e.tuned
            else self._freeze(name, e, device)
            for name, e in places(recipe).items()
        }

    def _freeze(self, name: str, settings: PretrainedSettings, device: torch.device) -> Frozen:
        if (name, device) not in self._frozen:
            self._frozen[name, device] = Frozen(self.models[name], settings.states, device)
        return self._frozen[name, device]

    @contextmanager
    def remembering(self, recipe: Recipe) -> Iterator[None]:
        """Have the frozen ones keep their states: for training and dev text, and no one else's."""
        with ExitStack() as stack:
            for name, e in places(recipe).items():
                if not e.tuned:
                    stack.enter_context(self._freeze(name, e, torch.device("cpu")).remembering())
            yield

    def taking(self, recipe: Recipe, weights: Weights) -> tuple[Borrowed, Weights]:
        """These models with their part of a trainer's weights, and the network's own part."""
        other, own = Borrowed(self.models), dict(weights)
        other._frozen = self._frozen
        for index, name in enumerate(recipe.encoders):
            prefix = f"encoders.{index}.body."
            theirs = {n.removeprefix(prefix): own.pop(n) for n in weights if n.startswith(prefix)}
            if theirs:
                other.models[name] = self.models[name].holding(theirs)
        return other, own
