"""The Transformer decoder: whole sequences for training, and start and step for search."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

import numpy as np
from torch import Tensor, nn

from plait.nn.layers import Cache, FeedForward, SelfAttention, Shape, last_norm
from plait.nn.memory import Grid, Indices, Memories, Memory, Scope, Table, Widths
from plait.nn.reads import Keys, Read
from plait.nn.roles import Decoder, DecoderSettings
from plait.settings import Count


class TransformerDecoderSettings(DecoderSettings, frozen=True, tag="transformer"):
    layers: Count


class Layer(nn.Module):
    """Self-attention, each read in turn, then feed-forward."""

    def __init__(self, settings: TransformerDecoderSettings, shape: Shape, widths: Widths) -> None:
        super().__init__()
        self.attention = SelfAttention(shape)
        self.reads = nn.ModuleList(Read(read, shape, widths) for read in settings.reads)
        self.feedforward = FeedForward(shape)

    def keys(self, memories: Memories) -> list[Keys]:
        return [cast(Read, read).keys(memories) for read in self.reads]

    def forward(
        self,
        x: Tensor,
        past: Scope,
        keys: list[Keys],
        scopes: Mapping[str, Scope],
        cache: Cache | None = None,
    ) -> Tensor:
        x = self.attention(x, past, cache)
        for read, read_keys in zip(self.reads, keys, strict=True):
            x = read(x, read_keys, scopes)
        y: Tensor = self.feedforward(x)
        return y


@dataclass
class State:
    """A search in progress. Only the tables have a row for each live hypothesis."""

    keys: list[list[Keys]]  # by layer
    caches: list[Cache]  # by layer
    scopes: dict[str, Table]  # by memory
    ancestors: Indices  # [hypotheses, steps]: where each one's past lies in the caches


class TransformerDecoder(Decoder[State]):
    def __init__(self, settings: TransformerDecoderSettings, shape: Shape, widths: Widths) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Layer(settings, shape, widths) for _ in range(settings.layers))
        self.norm, self.width = last_norm(shape), shape.width

    def forward(self, target: Memory, memories: Memories) -> Tensor:
        x, past = target.states, Grid(target.mask, causal=True)
        scopes = {name: Grid(memory.mask, hints=memory.hints) for name, memory in memories.items()}
        for layer in self.layers:
            x = layer(x, past, cast(Layer, layer).keys(memories), scopes)
        y: Tensor = self.norm(x)
        return y

    def start(self, memories: Memories, capacity: int) -> State:
        like = next(iter(memories.values())).states
        like = like.new_empty(len(like), self.width)
        return State(
            keys=[cast(Layer, layer).keys(memories) for layer in self.layers],
            caches=[Cache(capacity, like) for _ in self.layers],
            scopes={name: Grid(memory.mask).table(1) for name, memory in memories.items()},
            ancestors=np.empty((len(like), 0), dtype=np.int64),
        )

    def step(self, x: Tensor, parents: Indices, state: State) -> Tensor:
        rows = np.arange(len(parents))
        state.ancestors = np.column_stack([state.ancestors[parents], rows + state.caches[0].size])
        state.scopes = {
            name: Table(slots, lengths, owners[parents])
            for name, (slots, lengths, owners) in state.scopes.items()
        }
        past = Table(state.ancestors, np.full_like(rows, state.ancestors.shape[1]), rows)
        for layer, keys, cache in zip(self.layers, state.keys, state.caches, strict=True):
            x = layer(x, past, keys, state.scopes, cache)
        y: Tensor = self.norm(x)
        return y
