"""The Transformer's sub-layers."""

from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from plait.nn.dropout import dropout
from plait.nn.leaves import Attend, Linear, Norm, Rotate
from plait.nn.memory import Scope
from plait.nn.positions import SINUSOID_BASE, sinusoids
from plait.settings import Count, Settings, Share

HEAD_UNIT = 16  # the int8 kernels work on this many features at once


class Shape(Settings, frozen=True):
    """The sizes that every part of a network shares."""

    width: Count
    heads: Count
    feedforward: Count
    dropout: Share
    positions: Literal["rotary", "sinusoidal"]
    token_dropout: Share = 0.0  # whole embeddings
    # Plait's layers have a norm before them and no biases. Marian's have it after, and biases.
    style: Literal["plait", "marian"] = "plait"
    activation: Literal["relu", "swish"] = "relu"

    @property
    def is_marian(self) -> bool:
        return self.style == "marian"

    def __post_init__(self) -> None:
        if self.width % (self.heads * HEAD_UNIT) or self.feedforward % HEAD_UNIT:
            raise ValueError(f"width / heads and feedforward must be multiples of {HEAD_UNIT}")


class Embedding(nn.Module):
    def __init__(self, tokens: int, shape: Shape) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(tokens, shape.width))
        self.deviation = 0.5 * shape.width**-0.5
        self.shape = shape

    def forward(self, tokens: Tensor, start: int = 0) -> Tensor:
        x = F.embedding(tokens, self.weight) * self.shape.width**0.5
        if self.shape.token_dropout:
            x = x * dropout(x.new_ones(*tokens.shape, 1), self.shape.token_dropout)
        if self.shape.positions == "sinusoidal":
            x = x + sinusoids(x, start, self.shape.width, SINUSOID_BASE)
        return dropout(x, self.shape.dropout)


class Vectors(nn.Module):
    """Rows of weights that are not a matrix to multiply by."""

    def __init__(self, rows: int, width: int, deviation: float) -> None:
        super().__init__()
        self.weight, self.deviation = nn.Parameter(torch.empty(rows, width)), deviation


class Cache:
    """The keys and values of every hypothesis so far, in the order they were computed."""

    def __init__(self, capacity: int, like: Tensor) -> None:
        self.keys, self.values = (like.new_empty(capacity, 1, like.shape[-1]) for _ in range(2))
        self.size = self.steps = 0

    def extend(self, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        start, self.size = self.size, self.size + keys.shape[0]
        if self.size > self.keys.shape[0]:
            more = 0, 0, 0, 0, 0, self.size
            self.keys, self.values = F.pad(self.keys, more), F.pad(self.values, more)
        self.keys[start : self.size] = keys
        self.values[start : self.size] = values
        self.steps += 1
        return self.keys, self.values


def entry_linear(outputs: int, shape: Shape, activated: bool = False) -> Linear:
    """A sub-layer's first product."""
    marian = shape.is_marian
    relu, swish = (activated and shape.activation == kind for kind in ("relu", "swish"))
    return Linear(shape.width, outputs, norm=not marian, bias=marian, relu=relu, swish=swish)


def exit_linear(inputs: int, shape: Shape) -> Linear:
    """A sub-layer's last product. It starts small, so a new network mostly passes its input on."""
    marian, rate = shape.is_marian, shape.dropout
    return Linear(inputs, shape.width, bias=marian, dropout=rate, norm_after=marian, scale=0.3)


def last_norm(shape: Shape) -> nn.Module:
    """What closes a stack of layers."""
    return nn.Identity() if shape.is_marian else Norm(shape.width)


class SelfAttention(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.project = entry_linear(3 * shape.width, shape)
        self.rotate = Rotate(2 * shape.heads) if shape.positions == "rotary" else None
        self.attend = Attend(shape.heads)
        self.exit = exit_linear(shape.width, shape)

    def forward(self, x: Tensor, scope: Scope, cache: Cache | None = None) -> Tensor:
        both, values = self.project(x).split_with_sizes([2 * x.shape[-1], x.shape[-1]], -1)
        if self.rotate:
            both = self.rotate(both, cache.steps if cache else 0)
        queries, keys = both.chunk(2, -1)
        if cache:
            keys, values = cache.extend(keys, values)
        y: Tensor = self.exit(self.attend(queries, keys, values, scope), x)
        return y


class FeedForward(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.expand = entry_linear(shape.feedforward, shape, activated=True)
        self.exit = exit_linear(shape.feedforward, shape)

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.exit(self.expand(x), x)
        return y


def initialize(model: nn.Module, seed: int) -> None:
    """Draw the first `weight` of each module that has a `deviation`."""
    random = torch.Generator().manual_seed(seed)
    for module in model.modules():
        if deviation := getattr(module, "deviation", None):
            module.get_parameter("weight").data.normal_(generator=random).mul_(deviation)
