"""A Transformer decoder whose step was recorded once, by running its own wiring on stand-ins."""

import copy
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from plait.nn.decoder import Layer, TransformerDecoder
from plait.nn.int8.kernels import Floats, aligned_floats
from plait.nn.int8.tape import PAST, ROWS, Lineage, Recorder, Stores, Unrecordable, play
from plait.nn.memory import Indices, Memories, Memory
from plait.nn.positions import ROTARY_BASE, waves
from plait.nn.reads import Read
from plait.nn.roles import Decoder


def replayed(decoder: TransformerDecoder) -> Decoder[Any]:
    """The quantised decoder on a tape, or as it is if its step needs more than the kernels."""
    try:
        return Replay(decoder)
    except Unrecordable:
        return decoder


@dataclass
class State:
    stores: Stores
    lineage: Lineage
    size: int = 0  # slots in use


class Replay(Decoder[State]):
    def __init__(self, decoder: TransformerDecoder) -> None:
        super().__init__()
        self.decoder, recorder, numbers = decoder, Recorder(), count(step=2)
        layers = [cast(Layer, layer) for layer in decoder.layers]
        overs = [cast(Read, read).over for read in layers[0].reads]
        self.memories = list(dict.fromkeys(name for over in overs for name in over))
        scopes = {name: number for number, name in enumerate(self.memories)}
        x = recorder.new(decoder.width)
        for depth, layer in enumerate(layers):
            keys = [[(next(numbers), None) for _ in over] for over in overs]
            x = _standing_in(layer, recorder)(x, PAST, keys, scopes, _Cache(recorder, 2 * depth))
        self.tape = recorder.finish(_standing_in(decoder.norm, recorder)(x))
        self.features, self.head_size = recorder.features, recorder.head_size
        self.key_bytes = 4 * decoder.width * next(numbers)  # with values, for a token of each view

    def forward(self, target: Memory, memories: Memories) -> Tensor:
        return self.decoder.forward(target, memories)

    def start(self, memories: Memories, capacity: int) -> State:
        usual, width = self.decoder.start(memories, 0), self.decoder.width
        pairs = (pair for layer in usual.keys for read in layer for pair in read)
        keys = [half.numpy().reshape(-1, width) for pair in pairs for half in pair]
        slots, lengths, owners = zip(*(usual.scopes[name] for name in self.memories), strict=True)
        past = aligned_floats(2 * len(usual.caches), capacity, width)
        work = aligned_floats(ROWS * self.features)
        stores = Stores(past, _stacked(keys), _stacked(list(slots)), np.stack(lengths), work)
        return State(stores, Lineage(usual.ancestors, owners[0]))

    def step(self, x: Tensor, parents: Indices, state: State) -> Tensor:
        rows = np.ascontiguousarray(x.numpy()[:, 0])
        return torch.from_numpy(self.step_rows(rows, parents, state)[:, None])

    def step_rows(self, x: Floats, parents: Indices, state: State) -> Floats:
        """As `step`, on [hypotheses, width]."""
        first, state.size = state.size, state.size + len(parents)
        if state.size > state.stores.past.shape[1]:
            past = aligned_floats(len(state.stores.past), 2 * state.size, self.decoder.width)
            past[:, :first] = state.stores.past[:, :first]
            state.stores = state.stores._replace(past=past)
        turns = waves(state.lineage.ancestors.shape[1], 1, self.head_size, ROTARY_BASE)
        out, *lineage = play(self.tape, state.stores, x, turns, state.lineage, parents, first)
        state.lineage = Lineage(*lineage)
        return out


@dataclass
class _Cache:
    """Stands in for a layer's `Cache`."""

    recorder: Recorder
    keys: int
    steps: int = 0

    def extend(self, keys: Tensor, values: Tensor) -> tuple[int, None]:
        self.recorder.store(keys, self.keys)
        self.recorder.store(values, self.keys + 1)
        return self.keys, None


def _standing_in(module: Any, recorder: Recorder) -> Any:
    """The same wiring, with each leaf's `record` in its place."""
    if hasattr(module, "record"):
        return partial(module.record, recorder)
    if not isinstance(module, nn.Module):
        return module
    other = copy.copy(module)
    other._modules = {name: _standing_in(one, recorder) for name, one in module._modules.items()}
    return other


def _stacked(arrays: list[Any]) -> Any:
    """Matrices one behind the other, with zeros around the smaller ones."""
    stack = np.zeros((len(arrays), *np.max([a.shape for a in arrays], axis=0)), arrays[0].dtype)
    for matrix, array in zip(stack, arrays, strict=True):
        matrix[: array.shape[0], : array.shape[1]] = array
    return stack
