"""Matrix products for training, in bytes: twice as fast as float32, and within a few percent.

Both factors are quantised afresh, to seven bits, with a scale for each row of the first and each
column of the second. The first is rounded at random, which is right on average: most of a gradient
is in numbers that would otherwise round to zero.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from plait.jit import kernel
from plait.nn.int8.kernels import BLOCK, Bytes, Floats, aligned, multiply
from plait.nn.int8.vectors import (
    LANES,
    LARGEST_WEIGHT,
    PANEL,
    dot,
    interleave,
    largest,
    load,
    maximum,
    no_sums,
    splat,
    store,
)

_PERIOD, _STRIDE = 2048, 331  # of the noise; from one row's noise to the next row's
_OFFSET = 64  # which keeps the first factor positive
_NOTHING = np.empty((0, 0), np.float32)


class _Rounding(NamedTuple):
    most: int  # what the largest magnitude becomes
    shifts: Floats  # [1, places]: added before rounding


_NOISE = np.random.default_rng(0).permutation(np.linspace(-0.499, 0.499, _PERIOD + LANES))
_FIRST = _Rounding(_OFFSET - 1, (_OFFSET + _NOISE[None]).astype(np.float32))
_SECOND = _Rounding(LARGEST_WEIGHT, np.zeros_like(_FIRST.shifts))


def product(a: Tensor, b: Tensor, onto: Tensor | None = None) -> Tensor:
    """`a @ b`, which is added in place to `onto` if that is given. It has no gradient.

    The width of `b`, and at least one side of `a`, must be multiples of `LANES`.
    """
    if b.shape[1] % LANES or (a.shape[0] % LANES and a.shape[1] % LANES):
        raise ValueError(f"cannot multiply {tuple(a.shape)} by {tuple(b.shape)} in bytes")
    panels, depth = math.ceil(b.shape[1] / PANEL), 8 * math.ceil(b.shape[0] / 8)
    packed = aligned(panels * depth * PANEL).reshape(panels, depth * PANEL)
    columns = np.empty((2, panels * PANEL), np.float32)
    _pack(*_in_memory_order(b), _SECOND, packed, columns)
    out = a.new_empty(a.shape[0], b.shape[1]) if onto is None else onto
    addend = _NOTHING if onto is None else onto.numpy()
    _multiply(*_in_memory_order(a), _FIRST, packed, columns, addend, out.numpy())
    return out


def _in_memory_order(matrix: Tensor) -> tuple[Floats, bool]:
    """The matrix or its transpose, in rows of whole vectors, and whether it was turned."""
    x = matrix.detach().numpy()
    is_turned = bool(x.shape[1] % LANES) or (x.flags.f_contiguous and not len(x) % LANES)
    return np.ascontiguousarray(x.T if is_turned else x), is_turned


def linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """PyTorch's `linear`, with both its gradients in bytes too."""
    y: Tensor = _Linear.apply(x.flatten(0, -2), weight)
    y = y.view(*x.shape[:-1], len(weight))
    return y if bias is None else y + bias


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(x, weight)
        return product(x, weight.T)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        (x, weight), gradient = ctx.saved_tensors, gradient.contiguous()
        return product(gradient, weight), product(gradient.T, x)


@kernel
def _pack(x: Floats, is_turned: bool, rounding: _Rounding, packed: Bytes, columns: Floats) -> None:
    """As `kernels.pack` does, for a second factor: `x`, or `x.T` if it is turned."""
    depth = packed.shape[1] // PANEL
    rows, sums = np.zeros((PANEL, depth), np.int8), np.empty((1, PANEL), np.int32)
    offsets = np.full((1, depth), _OFFSET, np.int8)
    if not is_turned:
        _quantize_columns(x, rounding, packed, columns[0])
    for panel in range(len(packed)):
        first = panel * PANEL
        if is_turned:
            _quantize_rows(x, first, rounding, rows, columns[0, first:])
            _turn(rows, packed[panel].reshape(depth // 4, 4 * PANEL))
        excess = no_sums()
        for k in range(0, depth, 4):
            excess = dot(offsets, 0, k, packed, panel, excess)
        store(sums, 0, 0, excess)
        for j in range(0, PANEL, LANES):
            store(columns, 1, first + j, load(sums, 0, j))


@kernel
def _multiply(
    x: Floats,
    is_turned: bool,
    rounding: _Rounding,
    packed: Bytes,
    columns: Floats,
    onto: Floats,
    out: Floats,
) -> None:
    """Multiply a first factor, `x` or `x.T`, by a packed one."""
    size, depth = PANEL if is_turned else BLOCK, packed.shape[1] // PANEL
    rows, scales = np.zeros((size, depth), np.int8), np.empty(len(out), np.float32)
    panels = np.empty((math.ceil(len(out) / PANEL) if is_turned else 0, depth * PANEL), np.int8)
    if is_turned:
        _quantize_columns(x, rounding, panels, scales)
    for first in range(0, len(out), size):
        if is_turned:
            _turn(panels[first // PANEL].reshape(depth // 4, 4 * PANEL), rows)
        else:
            _quantize_rows(x, first, rounding, rows, scales[first:])
        some = slice(first, first + size)
        multiply(rows, scales[some], True, packed, columns, False, onto[some], out[some])


@kernel
def _quantize_rows(x: Floats, first: int, rounding: _Rounding, out: Bytes, scales: Floats) -> None:
    """Fill `out` with rows of `x`, from the `first` on."""
    for r in range(min(len(out), len(x) - first)):
        i, peak = first + r, splat(1e-20)
        for j in range(0, x.shape[1], LANES):
            peak = maximum(peak, maximum(load(x, i, j), splat(0) - load(x, i, j)))
        scales[r] = largest(peak) / rounding.most
        factor = splat(1 / scales[r])
        for j in range(0, x.shape[1], LANES):
            shifts = load(rounding.shifts, 0, (i * _STRIDE + j) % _PERIOD)
            store(out, r, j, load(x, i, j) * factor + shifts)


@kernel
def _quantize_columns(x: Floats, rounding: _Rounding, out: Bytes, scales: Floats) -> None:
    """Fill `out`, [panels, depth / 4 * PANEL * 4], with the columns of `x`, and then zeros."""
    rows, width = x.shape
    factors = np.full((1, width), 1e-20, np.float32)
    for i in range(rows):
        for j in range(0, width, LANES):
            size = maximum(load(x, i, j), splat(0) - load(x, i, j))
            store(factors, 0, j, maximum(load(factors, 0, j), size))
    for j in range(width):
        scales[j] = factors[0, j] / rounding.most
        factors[0, j] = 1 / scales[j]

    def levels(i: int, j: int) -> Any:
        y = load(x, i, j) * load(factors, 0, j) if i < rows else splat(0)
        return y + load(rounding.shifts, 0, (i * _STRIDE + j) % _PERIOD)

    for i in range(0, out.shape[1] // PANEL, 4):
        for j in range(0, width, LANES):
            four = levels(i, j), levels(i + 1, j), levels(i + 2, j), levels(i + 3, j)
            interleave(out, j // PANEL, i * PANEL + 4 * (j % PANEL), four)


@kernel
def _turn(x: Bytes, out: Bytes) -> None:
    """Transpose, with each four bytes as one element."""
    words, turned = x.view(np.int32), out.view(np.int32)
    for i in range(words.shape[0]):
        for j in range(words.shape[1]):
            turned[j, i] = words[i, j]
