"""A list of calls to the int8 kernels, which one compiled loop plays back.

For a few sentences, a step of search spends more time in Python than in its kernels, and threads
queue for the interpreter. A tape leaves Python once for the whole step.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from plait.jit import kernel
from plait.nn.int8.attention import attend
from plait.nn.int8.kernels import Bytes, Floats, aligned, linear, normalize, rotate, swish
from plait.nn.int8.vectors import LANES, PANEL, load, store
from plait.nn.memory import Indices

PAST, NONE = -1, -1  # in place of a memory's number; in place of an operand
ROWS = 192  # that go through the whole tape together

_LINEAR, _NORM, _SWISH, _ROTATE, _STORE, _ATTEND = range(6)
# A call reads `width` features from `offset` on, of the result at `source` that is `whole` wide.
_READS = "kind", "source", "whole", "offset", "width", "result", "outputs"
_OTHERS = "onto", "packed", "panels", "columns", "kinds", "gain", "relu", "keys", "memory", "heads"
_PLACES = "source", "onto", "result"
_CALL = np.dtype([(name, np.int64) for name in (*_READS, *_OTHERS)])


class Unrecordable(Exception):
    """Something other than a kernel made one of a kernel's operands."""


class Tape(NamedTuple):
    calls: NDArray[Any]
    packed: Bytes  # all the weights, end to end
    floats: Floats  # likewise their scales and gains


class Stores(NamedTuple):
    """What attention reads. Values follow their keys."""

    past: Floats  # [layers * 2, slots, width]
    keys: Floats  # [reads * 2, slots, width]
    slots: Indices  # [memories, sentences, longest]
    lengths: Indices  # [memories, sentences]
    work: Floats  # room for the results of `ROWS` rows


class Lineage(NamedTuple):
    """Where the live hypotheses came from."""

    ancestors: Indices  # [hypotheses, steps]: the slots of each one's past
    owners: Indices  # each one's sentence


class Recorder:
    """Its methods stand in for the leaves. Their results are blank, and known by their storage."""

    def __init__(self) -> None:
        self.features = self.head_size = 0  # of the results held at once; of rotary positions
        self._calls: list[dict[str, int]] = []
        self._results: dict[int, tuple[int, Tensor]] = {}
        self._packed: list[Bytes] = [np.zeros(0, np.int8)]
        self._floats: list[Floats] = [np.zeros(0, np.float32)]

    def new(self, width: int) -> Tensor:
        x = torch.zeros(1, 1, width)
        self._results[x.data_ptr()] = self.features, x
        self.features += width
        return x

    def linear(
        self, x: Tensor, onto: Tensor | None, weight: tuple[Bytes, Floats, Floats], **given: int
    ) -> Tensor:
        packed, columns, gain = weight
        given |= {"onto": NONE if onto is None else self._whole(onto), "source": self._whole(x)}
        given |= {"packed": _add(self._packed, packed), "panels": len(packed)}
        given |= {"columns": _add(self._floats, columns), "kinds": len(columns)}
        return self._call(_LINEAR, x, gain=_add(self._floats, gain) if len(gain) else NONE, **given)

    def normalize(self, x: Tensor, affine: Floats) -> Tensor:
        gain = _add(self._floats, affine)
        return self._call(_NORM, x, source=self._whole(x), outputs=x.shape[-1], gain=gain)

    def swish(self, x: Tensor) -> Tensor:
        return self._call(_SWISH, x, outputs=x.shape[-1])

    def rotate(self, x: Tensor, heads: int) -> Tensor:
        self.head_size = x.shape[-1] // heads
        return self._call(_ROTATE, x, outputs=x.shape[-1])

    def store(self, x: Tensor, keys: int) -> None:
        self._call(_STORE, x, outputs=LANES, keys=keys)

    def attend(self, queries: Tensor, keys: int, memory: int, heads: int) -> Tensor:
        outputs = queries.shape[-1]
        return self._call(_ATTEND, queries, outputs=outputs, keys=keys, memory=memory, heads=heads)

    def finish(self, last: Tensor) -> Tape:
        if self._whole(last) != self._calls[-1]["result"]:
            raise Unrecordable
        self._share_places()
        rows = [tuple(call.get(name, 0) for name in (*_READS, *_OTHERS)) for call in self._calls]
        packed = np.concatenate(self._packed, out=aligned(sum(map(len, self._packed))))
        return Tape(np.array(rows, _CALL), packed, np.concatenate(self._floats))

    def _share_places(self) -> None:
        """Move each result to the first gap among those still needed, to keep them all in cache."""
        operands = [{n: c[n] for n in _PLACES if c.get(n, NONE) != NONE} for c in self._calls]
        last_use = {place: at for at, some in enumerate(operands) for place in some.values()}
        live, self.features = {0: (0, self._calls[0]["result"])}, 0
        for at, (call, some) in enumerate(zip(self._calls, operands, strict=True)):
            start = 0
            for first, stop in sorted(live.values()):
                start = stop if start + call["outputs"] > first else start
            live[call["result"]] = start, start + call["outputs"]
            self.features = max(self.features, start + call["outputs"])
            call |= {name: live[place][0] for name, place in some.items()}
            live = {place: span for place, span in live.items() if last_use[place] > at}

    def _call(self, kind: int, x: Tensor, **given: int) -> Tensor:
        source, whole = self._find(x)
        read = source, whole.shape[-1], int(x.storage_offset()), x.shape[-1], self.features
        self._calls.append(dict(zip(_READS, (kind, *read), strict=False)) | given)
        return self.new(given["outputs"])

    def _find(self, x: Tensor) -> tuple[int, Tensor]:
        if not (found := self._results.get(x.untyped_storage().data_ptr())):
            raise Unrecordable
        return found

    def _whole(self, x: Tensor) -> int:
        source, whole = self._find(x)
        if x.shape != whole.shape:
            raise Unrecordable
        return source


def _add(parts: list[NDArray[Any]], array: NDArray[Any]) -> int:
    """Where the array will start, once the parts are joined."""
    parts.append(array.ravel())
    return sum(map(len, parts[:-1]))


@kernel
def play(
    tape: Tape,
    stores: Stores,
    x: Floats,
    waves: Floats,
    before: Lineage,
    parents: Indices,
    slot: int,
) -> tuple[Floats, Indices, Indices]:
    """Take the rows of `x` through the tape, as children of `parents` with slots from `slot` on.

    Gives the last call's result, and the fields of the next `Lineage`.
    """
    ancestors, owners = _descend(before, parents, slot)
    nothing, depths = np.empty((0, 0), np.float32), np.full(len(x), ancestors.shape[1])
    work, out = stores.work, np.empty_like(x)
    for first in range(0, len(x), ROWS):
        rows = min(ROWS, len(x) - first)
        _copy(x[first : first + rows], _part(work, 0, rows, x.shape[1]))
        for call in tape.calls:
            whole = _part(work, call.source * rows, rows, call.whole)
            result = _part(work, call.result * rows, rows, call.outputs)
            some = whole[:, call.offset : call.offset + call.width]
            if call.kind == _LINEAR:
                size = call.width * PANEL
                packed = tape.packed[call.packed : call.packed + call.panels * size]
                columns = _part(tape.floats, call.columns, call.kinds, call.panels * PANEL)
                gain, onto = nothing, nothing
                if call.gain != NONE:
                    gain = _part(tape.floats, call.gain, 1, call.width)
                if call.onto != NONE:
                    onto = _part(work, call.onto * rows, rows, call.outputs)
                weights = packed.reshape(call.panels, size)
                linear(whole, gain, weights, columns, call.relu > 0, onto, result)
            elif call.kind == _NORM:
                normalize(whole, _part(tape.floats, call.gain, 2, call.width), result)
            elif call.kind == _SWISH:
                _copy(some, result)
                swish(result)
            elif call.kind == _ROTATE:
                rotate(some, waves, result)
            elif call.kind == _STORE:
                _copy(some, stores.past[call.keys][slot + first :])
            else:
                if call.memory == PAST:
                    both, slots, lengths = stores.past, ancestors, depths
                    groups = np.arange(first, first + rows)
                else:
                    both, groups = stores.keys, owners[first : first + rows]
                    slots, lengths = stores.slots[call.memory], stores.lengths[call.memory]
                keys, values = both[call.keys], both[call.keys + 1]
                attend(some, keys, values, slots, lengths, groups, call.heads, result)
        _copy(_part(work, tape.calls[-1].result * rows, rows, out.shape[1]), out[first:])
    return out, ancestors, owners


@kernel
def _descend(before: Lineage, parents: Indices, slot: int) -> tuple[Indices, Indices]:
    steps = before.ancestors.shape[1]
    ancestors, owners = np.empty((len(parents), steps + 1), np.int64), np.empty_like(parents)
    for r in range(len(parents)):
        for step in range(steps):
            ancestors[r, step] = before.ancestors[parents[r], step]
        ancestors[r, steps], owners[r] = slot + r, before.owners[parents[r]]
    return ancestors, owners


@kernel
def _part(flat: Floats, start: int, rows: int, width: int) -> Floats:
    return flat[start : start + rows * width].reshape(rows, width)


@kernel
def _copy(rows: Floats, onto: Floats) -> None:
    for r in range(len(rows)):
        for j in range(0, rows.shape[1], LANES):
            store(onto, r, j, load(rows, r, j))
