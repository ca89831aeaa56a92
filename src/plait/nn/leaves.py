"""The operations that take nearly all the time. Each has an int8 twin in `plait.nn.int8`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from plait.nn.dropout import dropout
from plait.nn.guidance import guided
from plait.nn.memory import Grid, Indices, Scope, Table
from plait.nn.positions import ROTARY_BASE, sinusoids

Scores = NDArray[np.float32]


class Norm(nn.Module):
    """Layer normalisation with a gain."""

    def __init__(self, width: int, bias: bool = False) -> None:
        super().__init__()
        self.gain = nn.Parameter(torch.ones(width))
        self.bias = nn.Parameter(torch.zeros(width)) if bias else None

    def forward(self, x: Tensor) -> Tensor:
        return F.layer_norm(x, self.gain.shape, self.gain, self.bias)


class Linear(nn.Module):
    """A matrix product with the cheap steps around it, so that one kernel can do them all.

    In order: norm, product, bias, activation, dropout, residual, norm after. `scale` is the size
    of the first weights, relative to those that would keep the input's variance.
    """

    def __init__(
        self,
        inputs: int,
        outputs: int,
        *,
        norm: bool = False,
        bias: bool = False,
        relu: bool = False,
        swish: bool = False,
        dropout: float = 0.0,
        norm_after: bool = False,
        scale: float = 0.6,
    ) -> None:
        super().__init__()
        self.norm = Norm(inputs) if norm else None
        self.weight = nn.Parameter(torch.empty(outputs, inputs))
        self.bias = nn.Parameter(torch.zeros(outputs)) if bias else None
        self.after = Norm(outputs, bias) if norm_after else None
        self.relu, self.swish = relu, swish
        self.dropout = dropout
        self.multiply: Callable[[Tensor, Tensor, Tensor | None], Tensor] = F.linear
        self.deviation = scale * inputs**-0.5

    def forward(self, x: Tensor, residual: Tensor | None = None) -> Tensor:
        y = self.multiply(self.norm(x) if self.norm else x, self.weight, self.bias)
        y = y.relu() if self.relu else F.silu(y) if self.swish else y
        y = dropout(y, self.dropout, onto=residual)
        return self.after(y) if self.after else y


class Rotate(nn.Module):
    """Rotary positions (Su et al. 2021): turn each head's two halves by an angle that grows."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads

    def forward(self, x: Tensor, start: int) -> Tensor:
        """`x` is [batch, length, width], and its first position is `start`."""
        sines, cosines = sinusoids(x, start, x.shape[2] // self.heads, ROTARY_BASE).chunk(2, -1)
        crossed = x.unflatten(2, (self.heads, 2, -1)).flip(3).flatten(2)
        sines = torch.cat([-sines, sines] * self.heads, -1)
        return torch.addcmul(x * cosines.repeat(1, 2 * self.heads), crossed, sines)


class Attend(nn.Module):
    """Scaled dot-product attention (Vaswani et al. 2017, equation 1) over several heads."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, scope: Scope) -> Tensor:
        """The contexts, shaped like `queries`: [batch, length, width]."""
        if isinstance(scope, Table):
            keys, values, scope = _gather(keys, values, scope)
        q, k, v = (
            x.unflatten(2, (self.heads, -1)).transpose(1, 2) for x in (queries, keys, values)
        )
        # The fused kernel hides its energies, and on a CPU it is slow on mere sentences.
        if q.is_cpu or scope.hints is not None:
            energies = torch.add(scope.bias, q @ k.contiguous().mT, alpha=q.shape[-1] ** -0.5)
            energies = energies if scope.hints is None else guided(energies, scope.hints.mT)
            contexts = energies.softmax(-1).to(v.dtype) @ v
        else:
            contexts = F.scaled_dot_product_attention(q, k, v, scope.bias.to(q.dtype))
        return torch.transpose(contexts, 1, 2).flatten(2)


def _gather(keys: Tensor, values: Tensor, table: Table) -> tuple[Tensor, Tensor, Grid]:
    """Give each query a padded copy of what it sees."""
    slots = torch.from_numpy(table.slots[table.owners]).to(keys.device)
    mask = np.arange(slots.shape[1]) < table.lengths[table.owners, None]
    grid = Grid(torch.from_numpy(mask).to(keys.device))
    return keys.flatten(0, -2)[slots], values.flatten(0, -2)[slots], grid


class Aim(nn.Module):
    """Attention whose energies also weigh up clues about each place, for the copy head."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads

    def forward(
        self,
        queries: Tensor,
        tastes: Tensor,
        keys: Tensor,
        values: Tensor | None,
        clues: Tensor,
        owners: Indices | None,
    ) -> Tensor:
        """The contexts, or without `values` the energies: [batch, length, heads, places].

        `clues` is [batch, length, places, clues], and the first is zero where there is no place.
        `tastes` has a weight for each clue and head. `owners` picks each query's row of keys.
        """

        def by_head(x: Tensor, rows: Indices | None) -> Tensor:
            x = x if rows is None else x[rows]
            return torch.unflatten(x, 2, (self.heads, -1)).transpose(1, 2)

        q, k = by_head(queries, None), by_head(keys, owners)
        energies = torch.unflatten(tastes, 2, (self.heads, -1)).float() @ clues.mT
        energies = energies.add((q @ k.contiguous().mT).transpose(1, 2), alpha=q.shape[-1] ** -0.5)
        energies = energies + (clues[:, :, None, :, 0] - 1) * 1e9
        if values is None:
            return energies
        weights = energies.softmax(-1).to(values.dtype).transpose(1, 2)
        return (weights @ by_head(values, owners)).transpose(1, 2).flatten(2)


class Copies(NamedTuple):
    """Tokens that can be copied, and the log-odds of each against using the softmax."""

    tokens: Tensor  # [..., places]
    odds: Tensor


class Top(nn.Module):
    """The likeliest next tokens under a softmax whose `weight` is [tokens, width].

    So many `others` follow those tokens, and can only be copied.
    """

    weight: Tensor
    bias: Tensor | None

    def __init__(self, weight: Tensor, others: int = 0, bias: Tensor | None = None) -> None:
        super().__init__()
        self.register_buffer("weight", weight, persistent=False)
        self.register_buffer("bias", bias, persistent=False)
        self.others = others

    def forward(
        self, states: Tensor, count: int, copies: Copies | None = None
    ) -> tuple[Scores, Indices]:
        """Log-probabilities and rows of the weight, best first: each [len(states), count]."""
        scores = F.linear(states, self.weight, self.bias).float().log_softmax(-1)
        if copies:
            shares = F.pad(copies.odds, (1, 0)).softmax(-1)
            chances = F.pad(scores.exp() * shares[:, :1], (0, self.others))
            scores = chances.scatter_add_(1, copies.tokens, shares[:, 1:]).log()
        scores, rows = scores.topk(count)
        return scores.cpu().numpy(), rows.cpu().numpy()
