"""What encoders yield, and the two ways of saying which keys a query may see."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

Indices = NDArray[np.int64]


class Table(NamedTuple):
    """Query `r` sees the keys `slots[g, : lengths[g]]`, where `g = owners[r]`.

    Slots count along the flattened keys. Search reorders these tables, never the keys.
    """

    slots: Indices  # [groups, longest]
    lengths: Indices  # [groups]
    owners: Indices  # [queries]


@dataclass(frozen=True)
class Grid:
    """Each sentence's queries see that sentence's real keys, or only those up to their own."""

    mask: Tensor  # [batch, keys], true where real
    causal: bool = False
    hints: Tensor | None = None  # in training: see `Memory`

    @cached_property
    def bias(self) -> Tensor:
        """[batch or 1, 1, queries or 1, keys]: zero where visible, minus infinity elsewhere."""
        keys = self.mask.shape[1]
        if self.causal:  # padding comes last, so no real query can see it
            return torch.full((1, 1, keys, keys), -torch.inf, device=self.mask.device).triu_(1)
        return torch.where(self.mask, 0.0, -torch.inf)[:, None, None]

    def table(self, queries: int) -> Table:
        """The same scope as a table, for `queries` positions in each sentence."""
        slots, lengths = self._places
        owners = np.arange(len(slots)).repeat(queries)
        if self.causal:
            seen = np.tile(np.arange(1, queries + 1), len(slots))
            return Table(slots[owners], seen, np.arange(len(owners)))
        return Table(slots, lengths, owners)

    @cached_property
    def _places(self) -> tuple[Indices, Indices]:
        mask = self.mask.cpu().numpy()
        starts = np.arange(0, mask.size, mask.shape[1])[:, None]
        return (~mask).argsort(axis=1, kind="stable") + starts, mask.sum(axis=1)


Scope = Grid | Table


class Memory(NamedTuple):
    """An encoder's output."""

    states: Tensor  # [batch, length, width]
    mask: Tensor  # [batch, length], true where real; a join has padding in the middle
    tokens: Tensor | None = None  # [batch, length]: what a copy head would take from each place
    layers: tuple[Tensor, ...] = ()  # the states after each layer, before any last norm
    voted: Tensor | None = None  # the states, with other hypotheses' votes added
    hints: Tensor | None = None  # [batch, length, target length]: where each target should look


Memories = Mapping[str, Memory]
Widths = Mapping[str, int]  # of each memory's states


def joined(parts: Sequence[Memory]) -> Memory:
    """Memories end to end. One without tokens offers none to copy."""
    tokens = [torch.zeros_like(p.mask).long() if p.tokens is None else p.tokens for p in parts]
    states, masks = [part.states for part in parts], [part.mask for part in parts]
    return Memory(
        torch.cat(states, 1), torch.cat(masks, 1), torch.cat(tokens, 1), hints=_hints(parts)
    )


def _hints(parts: Sequence[Memory]) -> Tensor | None:
    """The first that any of the parts has, at its place among them."""
    lengths = [part.mask.shape[1] for part in parts]
    for at, part in enumerate(parts):
        if part.hints is not None:
            return F.pad(part.hints, (0, 0, sum(lengths[:at]), sum(lengths[at + 1 :])))
    return None
