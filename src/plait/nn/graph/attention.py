"""Graph attention (Veličković et al. 2018): equations 1 and 2 of the SGB paper."""

import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from plait.nn.dropout import dropout
from plait.nn.graph import kernels
from plait.nn.graph.edges import DIRECTIONS, RELATIONS, Graph
from plait.nn.layers import HEAD_UNIT, Vectors
from plait.nn.leaves import Linear
from plait.nn.memory import Indices
from plait.nn.recurrent.kernels import as_rows, supports
from plait.settings import Count, Settings, Share

_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {"elu": F.elu, "sigmoid": torch.sigmoid}


class GraphSettings(Settings, frozen=True, kw_only=True):
    layers: Count = 2
    heads: Count = 4
    activation: Literal["elu", "sigmoid"] = "elu"
    dropout: Share = 0.0  # on each layer's input
    residual: bool = False  # each layer adds to its input, which it reads through a norm
    directions: bool = False  # tell a word's head from its dependents
    labels: bool = False  # tell the relations apart too


class GraphLayer(nn.Module):
    """The heads are set side by side. If they do not fill the width, they are projected back."""

    def __init__(self, width: int, settings: GraphSettings) -> None:
        super().__init__()
        self.settings = settings
        size = HEAD_UNIT * math.ceil(width / settings.heads / HEAD_UNIT)
        inner = settings.heads * size
        self.project = Linear(width, inner, norm=settings.residual, scale=1.0)
        self.vectors = Vectors(2, inner, (2 * size) ** -0.5)  # for the word, and for its neighbour
        self.directions = Vectors(DIRECTIONS, inner, 0.5) if settings.directions else None
        self.labels = Vectors(DIRECTIONS * len(RELATIONS), inner, 0.5) if settings.labels else None
        self.exit = Linear(inner, width, scale=1.0) if inner != width else None

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        values, sources = self.project(dropout(x, self.settings.dropout)), graph.sources
        if self.directions or self.labels:  # each edge carries a value of its own
            carried = pick(values, sources)
            if self.directions:
                carried = carried + pick(self.directions.weight, graph.directions)
            if self.labels:
                kinds = graph.relations * DIRECTIONS + graph.directions
                carried = carried + pick(self.labels.weight, kinds)
            values, sources = torch.cat([values, carried]), len(x) + np.arange(len(sources))
        run: Callable[..., Tensor] = _Attend.apply if supports(values) else attend
        y = run(values, self.vectors.weight, graph.starts, sources, self.settings.heads)
        y = _ACTIVATIONS[self.settings.activation](y)
        out: Tensor = self.exit(y) if self.exit else y
        return x + out if self.settings.residual else out


class GraphAttention(nn.Module):
    """A stack of layers. As in any part of a network, `initialize` draws its first weights."""

    def __init__(self, width: int, settings: GraphSettings) -> None:
        super().__init__()
        self.layers = nn.ModuleList(GraphLayer(width, settings) for _ in range(settings.layers))

    def forward(self, x: Tensor, graph: Graph) -> Tensor:
        """`x` is [words, width]: all the sentences end to end, as in `graph`."""
        for layer in self.layers:
            x = layer(x, graph)
        return x


def pick(rows: Tensor, which: Indices) -> Tensor:
    return rows.index_select(0, torch.from_numpy(which).to(rows.device))


def attend(
    values: Tensor, vectors: Tensor, starts: Indices, sources: Indices, heads: int
) -> Tensor:
    """For each word, a weighted mean of the values that its edges lead to.

    The first rows of `values` are the words' own. On a CPU, `kernels` does this faster.
    """
    words = len(starts) - 1
    targets = torch.from_numpy(np.arange(words).repeat(np.diff(starts))).to(values.device)
    values = torch.unflatten(values, 1, (heads, -1))
    own, other = ((values * vector.view(heads, -1)).sum(-1).float() for vector in vectors)
    energies = F.leaky_relu(own[targets] + pick(other, sources), kernels.SLOPE)
    peaks = energies.new_full((words, heads), -torch.inf)
    peaks.scatter_reduce_(0, targets[:, None].expand(-1, heads), energies.detach(), "amax")
    weights = (energies - peaks[targets]).exp()
    weights = weights / torch.zeros_like(peaks).index_add(0, targets, weights)[targets]
    carried = pick(values, sources) * weights[..., None].to(values.dtype)
    return torch.zeros_like(values[:words]).index_add(0, targets, carried).flatten(1)


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, values: Tensor, vectors: Tensor, starts: Indices, sources: Indices, heads: int
    ) -> Tensor:
        ctx.save_for_backward(values, vectors)
        energies, weights = np.empty((2, len(sources), heads), np.float32)
        ctx.edges = edges = starts, sources, energies, weights
        out = values.new_empty(len(starts) - 1, values.shape[1])
        kernels.attend(as_rows(values), as_rows(vectors), *edges, as_rows(out))
        return out

    @staticmethod
    def backward(ctx: Any, errors: Tensor) -> tuple[Tensor | None, ...]:
        gradients = [torch.zeros(x.shape) for x in ctx.saved_tensors]
        inputs = map(as_rows, (*ctx.saved_tensors, errors))
        kernels.attend_back(*inputs, *ctx.edges, *map(as_rows, gradients))
        return *gradients, None, None, None
