"""The operations that take nearly all the time. Each has an int8 twin in `plait.nn.int8`."""

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from plait.nn.dropout import dropout
from plait.nn.memory import Grid, Indices, Scope, Table
from plait.nn.positions import ROTARY_BASE, sinusoids

Scores = NDArray[np.float32]


class Norm(nn.Module):
    """Layer normalisation with a gain and no bias."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gain = nn.Parameter(torch.ones(width))

    def forward(self, x: Tensor) -> Tensor:
        return F.layer_norm(x, self.gain.shape, self.gain)


class Linear(nn.Module):
    """A matrix product with the cheap steps around it, so that one kernel can do them all.

    In order: norm, product, ReLU, dropout, residual. `scale` is the size of the first weights,
    relative to those that would keep the input's variance.
    """

    def __init__(
        self,
        inputs: int,
        outputs: int,
        *,
        norm: bool = False,
        relu: bool = False,
        dropout: float = 0.0,
        scale: float = 0.6,
    ) -> None:
        super().__init__()
        self.norm = Norm(inputs) if norm else None
        self.weight = nn.Parameter(torch.empty(outputs, inputs))
        self.relu = relu
        self.dropout = dropout
        self.deviation = scale * inputs**-0.5

    def forward(self, x: Tensor, residual: Tensor | None = None) -> Tensor:
        y = F.linear(self.norm(x) if self.norm else x, self.weight)
        return dropout(y.relu() if self.relu else y, self.dropout, onto=residual)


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
        if q.is_cpu:  # the fused CPU kernel is made for long sequences, and slow on sentences
            energies = torch.add(scope.bias, q @ k.contiguous().mT, alpha=q.shape[-1] ** -0.5)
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


class Top(nn.Module):
    """The likeliest next tokens under a softmax whose `weight` is [tokens, width]."""

    weight: Tensor

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.register_buffer("weight", weight, persistent=False)

    def forward(self, states: Tensor, count: int) -> tuple[Scores, Indices]:
        """Log-probabilities and rows of the weight, best first: each [len(states), count]."""
        scores, rows = F.linear(states, self.weight).float().log_softmax(-1).topk(count)
        return scores.cpu().numpy(), rows.cpu().numpy()
