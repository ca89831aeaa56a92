"""Modules that stand in for those of `plait.nn.leaves`, running the int8 kernels."""

import numpy as np
import torch
from torch import Tensor, nn

from plait.nn import layers, leaves
from plait.nn.decoder import TransformerDecoder
from plait.nn.int8 import attention, kernels, softmax
from plait.nn.int8.kernels import Floats
from plait.nn.int8.replay import replayed
from plait.nn.int8.tape import Recorder, Unrecordable
from plait.nn.int8.vectors import LANES
from plait.nn.memory import Grid, Indices, Scope
from plait.nn.positions import ROTARY_BASE, SINUSOID_BASE, waves
from plait.nn.pretrained import Body, Layers

_NOTHING = np.empty((0, 0), np.float32)


def _rows(x: Tensor) -> Floats:
    return x.numpy().reshape(-1, x.shape[-1])


def _packed(twin: leaves.Linear | leaves.Top) -> tuple[kernels.Bytes, Floats]:
    return kernels.pack(twin.weight.numpy(), None if twin.bias is None else twin.bias.numpy())


class Twin(nn.Module):
    """Defines `__call__` itself: looking for hooks would cost as much as a small product."""


class Embedding(Twin):
    def __init__(self, twin: layers.Embedding) -> None:
        super().__init__()
        self.table, self.shape = twin.weight.numpy(), twin.shape

    def __call__(self, tokens: Tensor, start: int = 0) -> Tensor:
        return torch.from_numpy(self.rows(tokens.numpy(), start))

    def rows(self, tokens: Indices, start: int) -> Floats:
        x: Floats = self.table.take(tokens, axis=0)
        x *= self.shape.width**0.5
        if self.shape.positions == "sinusoidal":
            x += waves(start, tokens.shape[1], self.shape.width, SINUSOID_BASE)
        return x


class Norm(Twin):
    def __init__(self, twin: leaves.Norm) -> None:
        super().__init__()
        bias = torch.zeros_like(twin.gain) if twin.bias is None else twin.bias
        self.affine = torch.stack([twin.gain, bias]).numpy()

    def __call__(self, x: Tensor) -> Tensor:
        out = np.empty(x.shape, np.float32)
        kernels.normalize(_rows(x), self.affine, out.reshape(-1, out.shape[-1]))
        return torch.from_numpy(out)

    def record(self, recorder: Recorder, x: Tensor) -> Tensor:
        return recorder.normalize(x, self.affine)


class Linear(Twin):
    def __init__(self, twin: leaves.Linear) -> None:
        super().__init__()
        self.packed, self.columns = _packed(twin)
        self.gain = twin.norm.gain.numpy()[None] if twin.norm else _NOTHING
        self.outputs, self.after = len(twin.weight), Norm(twin.after) if twin.after else None
        self.relu, self.swish = twin.relu, twin.swish

    def __call__(self, x: Tensor, residual: Tensor | None = None) -> Tensor:
        out = np.empty((*x.shape[:-1], self.outputs), np.float32)
        onto = _NOTHING if residual is None else _rows(residual)
        rows = out.reshape(-1, self.outputs)
        kernels.linear(_rows(x), self.gain, self.packed, self.columns, self.relu, onto, rows)
        if self.swish:  # no layer has both an activation and a residual
            kernels.swish(rows)
        y = torch.from_numpy(out)
        return y if self.after is None else self.after(y)

    def record(self, recorder: Recorder, x: Tensor, residual: Tensor | None = None) -> Tensor:
        weight = self.packed, self.columns, self.gain
        y = recorder.linear(x, residual, weight, outputs=self.outputs, relu=self.relu)
        y = recorder.swish(y) if self.swish else y
        return y if self.after is None else self.after.record(recorder, y)


class Rotate(Twin):
    def __init__(self, twin: leaves.Rotate) -> None:
        super().__init__()
        self.heads = twin.heads

    def __call__(self, x: Tensor, start: int) -> Tensor:
        out = np.empty(x.shape, np.float32)
        width = out.shape[-1]
        turns = waves(start, out.shape[1], width // self.heads, ROTARY_BASE)
        kernels.rotate(_rows(x), turns, out.reshape(-1, width))
        return torch.from_numpy(out)

    def record(self, recorder: Recorder, x: Tensor, start: int) -> Tensor:
        return recorder.rotate(x, self.heads)


class Attend(Twin):
    def __init__(self, twin: leaves.Attend) -> None:
        super().__init__()
        self.heads = twin.heads

    def __call__(self, queries: Tensor, keys: Tensor, values: Tensor, scope: Scope) -> Tensor:
        table = scope.table(queries.shape[1]) if isinstance(scope, Grid) else scope
        out = np.empty(queries.shape, np.float32)
        rows = out.reshape(-1, out.shape[-1])
        attention.attend(_rows(queries), _rows(keys), _rows(values), *table, self.heads, rows)
        return torch.from_numpy(out)

    def record(
        self, recorder: Recorder, queries: Tensor, keys: object, _: object, scope: int
    ) -> Tensor:
        if not isinstance(keys, int):  # the number of a cache or a memory, known before the step
            raise Unrecordable
        return recorder.attend(queries, keys, scope, self.heads)


class Aim(Twin):
    def __init__(self, twin: leaves.Aim) -> None:
        super().__init__()
        self.heads = twin.heads

    def __call__(
        self,
        queries: Tensor,
        tastes: Tensor,
        keys: Tensor,
        values: Tensor | None,
        clues: Tensor,
        owners: Indices | None,
    ) -> Tensor:
        batch, length, places, _ = clues.shape
        owners = (np.arange(batch) if owners is None else owners).repeat(length)
        energies = np.empty((batch * length, self.heads, places), np.float32)
        out = np.empty((batch * length, queries.shape[-1]), np.float32)
        found = _rows(keys), _rows(keys)[:0] if values is None else _rows(values)
        attention.aim(_rows(queries), _rows(tastes), *found, _rows(clues), owners, energies, out)
        result = torch.from_numpy(energies if values is None else out)
        return torch.unflatten(result, 0, (batch, length))


class Top(Twin):
    def __init__(self, twin: leaves.Top) -> None:
        super().__init__()
        packed, columns = _packed(twin)
        self.weight = packed, columns, len(twin.weight), twin.others
        self.outputs = columns.shape[1] + twin.others

    def __call__(
        self, states: Tensor, count: int, copies: leaves.Copies | None = None
    ) -> tuple[Floats, Indices]:
        return self.best(states.numpy(), count, copies)

    def best(
        self, states: Floats, count: int, copies: leaves.Copies | None = None
    ) -> tuple[Floats, Indices]:
        shape = len(states), count
        scores, ids = np.empty(shape, np.float32), np.empty(shape, np.int64)
        tokens, odds = (x.numpy() for x in copies) if copies else (ids, _NOTHING)
        logits = softmax.room(len(states), self.outputs)
        softmax.top(states, *self.weight, tokens, odds, logits, scores, ids)
        return scores, ids


class Affine(Twin):
    """PyTorch's own linear layer, which has a bias."""

    def __init__(self, twin: nn.Linear) -> None:
        super().__init__()
        self.packed, self.columns = kernels.pack(twin.weight.numpy())
        self.outputs, self.bias = twin.out_features, twin.bias

    def __call__(self, x: Tensor) -> Tensor:
        out = np.empty((*x.shape[:-1], self.outputs), np.float32)
        rows, found = _rows(x.contiguous()), out.reshape(-1, self.outputs)
        kernels.linear(rows, _NOTHING, self.packed, self.columns, False, _NOTHING, found)
        if self.bias is not None:
            out += self.bias.numpy()
        return torch.from_numpy(out)


class ByLength(Twin):
    """A pretrained model, given sentences of one length at a time: padding would change sums."""

    def __init__(self, twin: Body) -> None:
        super().__init__()
        self.body = twin
        for module in list(twin.modules()):
            for name, child in module.named_children():
                if type(child) is nn.Linear and not any(n % LANES for n in child.weight.shape):
                    setattr(module, name, Affine(child))

    def __call__(self, ids: Tensor, mask: Tensor) -> Layers:
        lengths, states = mask.sum(1), list[Tensor]()
        for length in lengths.unique().tolist():
            rows = (lengths == length).nonzero()[:, 0]
            found = self.body(ids[rows, :length], mask[rows, :length])
            states = states or [torch.zeros(*ids.shape, self.body.width) for _ in found]
            for whole, part in zip(states, found, strict=True):
                whole[rows, :length] = part
        return tuple(states)


_TWINS: dict[type[nn.Module], type[nn.Module]] = {
    layers.Embedding: Embedding,
    leaves.Norm: Norm,
    leaves.Linear: Linear,
    leaves.Rotate: Rotate,
    leaves.Attend: Attend,
    leaves.Aim: Aim,
    leaves.Top: Top,
    Body: ByLength,
}


def quantize(module: nn.Module) -> None:
    """Swap every leaf of a frozen float32 module for its twin. The wiring stays as it is."""
    for name, child in module.named_children():
        if type(child) in _TWINS:
            setattr(module, name, _TWINS[type(child)](child))
        else:
            quantize(child)
            if isinstance(child, TransformerDecoder):
                setattr(module, name, replayed(child))
