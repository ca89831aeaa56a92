"""How a decoder consults memories: one attention each, and a fusion of what they find."""

from collections.abc import Callable, Mapping
from typing import Literal

import torch
from torch import Tensor, nn

from plait.nn.layers import Shape, entry_linear, exit_linear
from plait.nn.leaves import Attend, Linear
from plait.nn.memory import Grid, Memories, Scope, Widths
from plait.settings import Names, Settings

Keys = list[tuple[Tensor, Tensor]]  # keys and values, for each memory of a read


class ReadSettings(Settings, frozen=True):
    over: Names
    fusion: Literal["sum", "concat", "hierarchical", "vote"] = "sum"


class Sum(nn.Module):
    """Project each context on its own, and add them all to the residual."""

    def __init__(self, memories: int, shape: Shape) -> None:
        super().__init__()
        self.exits = nn.ModuleList(exit_linear(shape.width, shape) for _ in range(memories))

    def forward(self, x: Tensor, contexts: list[Tensor]) -> Tensor:
        for project, context in zip(self.exits, contexts, strict=True):
            x = project(context, x)
        return x


class Concat(nn.Module):
    """Set the contexts side by side, and project them back to the model's width."""

    def __init__(self, memories: int, shape: Shape) -> None:
        super().__init__()
        self.exits = nn.ModuleList([exit_linear(memories * shape.width, shape)])

    def forward(self, x: Tensor, contexts: list[Tensor]) -> Tensor:
        y: Tensor = self.exits[0](torch.cat(contexts, -1), x)
        return y


class Hierarchical(nn.Module):
    """A second attention, over the contexts (Libovický et al. 2018)."""

    def __init__(self, memories: int, shape: Shape) -> None:
        super().__init__()
        self.query = Linear(shape.width, shape.width, norm=True)
        self.project = nn.ModuleList(Linear(shape.width, 2 * shape.width) for _ in range(memories))
        self.attend = Attend(shape.heads)
        self.exit = exit_linear(shape.width, shape)

    def forward(self, x: Tensor, contexts: list[Tensor]) -> Tensor:
        projected = [project(one) for project, one in zip(self.project, contexts, strict=True)]
        keys, values = torch.stack(projected, 2).flatten(0, 1).chunk(2, -1)  # a row for each token
        scope = Grid(keys.new_ones(keys.shape[:2], dtype=torch.bool))
        found = self.attend(self.query(x).flatten(0, 1)[:, None], keys, values, scope)
        y: Tensor = self.exit(found.view_as(x), x)
        return y


FUSIONS: dict[str, Callable[[int, Shape], nn.Module]] = {
    "sum": Sum,
    "concat": Concat,
    "hierarchical": Hierarchical,
    "vote": Sum,  # which differs in its keys
}


class Read(nn.Module):
    """One decoder sub-layer, attending to one or more memories after a single norm."""

    def __init__(self, settings: ReadSettings, shape: Shape, widths: Widths) -> None:
        super().__init__()
        self.over, self.votes = settings.over, settings.fusion == "vote"
        self.query = entry_linear(len(self.over) * shape.width, shape)
        self.project = nn.ModuleList(
            Linear(widths[name], 2 * shape.width, bias=shape.is_marian) for name in self.over
        )
        self.attend = Attend(shape.heads)
        self.fuse = FUSIONS[settings.fusion](len(self.over), shape)

    def keys(self, memories: Memories) -> Keys:
        """What does not depend on the target: computed once, and shared by a sentence's beams."""
        found = []
        for name, project in zip(self.over, self.project, strict=True):
            keys, values = project(memories[name].states).chunk(2, -1)
            if self.votes:
                keys, _ = project(memories[name].voted).chunk(2, -1)
            found.append((keys, values))
        return found

    def forward(self, x: Tensor, keys: Keys, scopes: Mapping[str, Scope]) -> Tensor:
        queries = self.query(x).chunk(len(self.over), -1)
        contexts = [
            self.attend(query, *pair, scopes[name])
            for name, query, pair in zip(self.over, queries, keys, strict=True)
        ]
        y: Tensor = self.fuse(x, contexts)
        return y
