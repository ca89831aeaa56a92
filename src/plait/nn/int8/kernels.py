"""The inner loops of a layer. Each treats a row on its own, so no result depends on the batch."""

import math

import numpy as np
from numpy.typing import NDArray

from plait.jit import kernel
from plait.nn.int8.vectors import (
    LANES,
    LARGEST_WEIGHT,
    OFFSET,
    PANEL,
    coarse_dot,
    dot,
    largest,
    load,
    maximum,
    no_sums,
    prefetch,
    sigmoid,
    splat,
    store,
    total,
)

Floats = NDArray[np.float32]
Bytes = NDArray[np.int8]

BLOCK = 48  # rows that go through all the weights together, and stay in cache meanwhile
_EPSILON = 1e-5  # PyTorch's, in a norm


def pack(weight: Floats, bias: Floats | None = None) -> tuple[Bytes, Floats]:
    """Quantise [outputs, inputs] by row, and lay it out in the order that `dot` reads it.

    Also gives, for each output, its scale, the excess that `OFFSET` adds to its sum, and any bias.
    """
    weight = np.pad(weight, ((0, -len(weight) % PANEL), (0, 0)))
    scales = np.maximum(np.abs(weight).max(axis=1), 1e-30) / LARGEST_WEIGHT
    whole = np.rint(weight / scales[:, None]).astype(np.int8)
    panels = whole.view(np.int32).reshape(-1, PANEL, weight.shape[1] // 4).transpose(0, 2, 1)
    packed = aligned(whole.size).reshape(len(panels), -1)
    packed.view(np.int32).reshape(panels.shape)[:] = panels
    biases = [] if bias is None else [np.pad(bias, (0, len(weight) - len(bias)))]
    return packed, np.stack([scales, OFFSET * whole.sum(axis=1), *biases]).astype(np.float32)


def aligned(size: int) -> Bytes:
    """Room for so many bytes. A load that straddles cache lines costs double."""
    spare = np.empty(size + 64, np.int8)
    return spare[-spare.ctypes.data % 64 :][:size]


def aligned_floats(*shape: int) -> Floats:
    return aligned(4 * math.prod(shape)).view(np.float32).reshape(shape)


@kernel
def linear(
    x: Floats, gain: Floats, packed: Bytes, columns: Floats, relu: bool, onto: Floats, out: Floats
) -> None:
    """`out = relu(norm(x) @ weight.T + bias) + onto`. An empty `gain` or `onto` is left out."""
    inputs = np.zeros((BLOCK, x.shape[1]), np.int8)
    scales, row = np.empty(BLOCK, np.float32), np.empty((1, x.shape[1]), np.float32)
    for first in range(0, len(x), BLOCK):
        last = min(first + BLOCK, len(x))
        for r in range(last - first):
            scales[r] = _quantize(x, first + r, gain, row, inputs, r)
        multiply(inputs, scales, False, packed, columns, relu, onto[first:last], out[first:last])


@kernel
def multiply(
    inputs: Bytes,
    scales: Floats,
    is_coarse: bool,
    packed: Bytes,
    columns: Floats,
    relu: bool,
    onto: Floats,
    out: Floats,
) -> None:
    """As `linear`, for a few rows that are bytes already, and are read four at a time.

    They are coarse if all are below 128.
    """
    sums = np.empty((4, PANEL), np.int32)
    floor = splat(0.0 if relu else -np.inf)
    ahead = packed.shape[1] // BLOCK  # bytes of the next panel that each row fetches
    for panel in range(len(packed)):
        start = panel * PANEL
        for r in range(0, len(out), 4):
            for k in range(r * ahead, (r + 4) * ahead, 64):
                prefetch(packed, panel + 1, k)
            a = b = c = d = no_sums()
            if is_coarse:
                for k in range(0, inputs.shape[1], 8):
                    a = coarse_dot(inputs, r, k, packed, panel, a)
                    b = coarse_dot(inputs, r + 1, k, packed, panel, b)
                    c = coarse_dot(inputs, r + 2, k, packed, panel, c)
                    d = coarse_dot(inputs, r + 3, k, packed, panel, d)
            else:
                for k in range(0, inputs.shape[1], 4):
                    a = dot(inputs, r, k, packed, panel, a)
                    b = dot(inputs, r + 1, k, packed, panel, b)
                    c = dot(inputs, r + 2, k, packed, panel, c)
                    d = dot(inputs, r + 3, k, packed, panel, d)
            store(sums, 0, 0, a)
            store(sums, 1, 0, b)
            store(sums, 2, 0, c)
            store(sums, 3, 0, d)
            for j in range(start, min(start + PANEL, out.shape[1]), LANES):
                scale, excess = load(columns, 0, j), load(columns, 1, j)
                bias = load(columns, 2, j) if len(columns) > 2 else splat(0)
                for i in range(r, min(r + 4, len(out))):
                    y = (load(sums, i - r, j - start) - excess) * scale
                    y = maximum(y * splat(scales[i]) + bias, floor)
                    store(out, i, j, y + load(onto, i, j) if len(onto) else y)


@kernel
def _quantize(x: Floats, i: int, gain: Floats, row: Floats, out: Bytes, r: int) -> float:
    """Write `x[i]`, normalised if there is a gain, as bytes in `out[r]`. Gives their scale."""
    width, mean, spread = x.shape[1], splat(_mean(x, i) if len(gain) else 0.0), 1.0
    squares = peak = splat(0)
    for j in range(0, width, LANES):
        y = load(x, i, j) - mean
        if len(gain):
            squares += y * y
            y = y * load(gain, 0, j)
        peak = maximum(peak, maximum(y, splat(0) - y))
        store(row, 0, j, y)
    if len(gain):
        spread = np.sqrt(total(squares) / width + _EPSILON)
    scale: float = max(largest(peak), 1e-20) / 127
    for j in range(0, width, LANES):
        store(out, r, j, load(row, 0, j) * splat(1 / scale) + splat(OFFSET))
    return scale / spread


@kernel
def normalize(x: Floats, affine: Floats, out: Floats) -> None:
    """Layer normalisation. The two rows of `affine` are the gain and the bias."""
    width = x.shape[1]
    for r in range(len(x)):
        mean, squares = _mean(x, r), splat(0)
        for j in range(0, width, LANES):
            y = load(x, r, j) - splat(mean)
            squares += y * y
        scale = splat(1 / np.sqrt(total(squares) / width + _EPSILON))
        for j in range(0, width, LANES):
            y = (load(x, r, j) - splat(mean)) * scale
            store(out, r, j, y * load(affine, 0, j) + load(affine, 1, j))


@kernel
def _mean(x: Floats, row: int) -> float:
    sums = splat(0)
    for j in range(0, x.shape[1], LANES):
        sums += load(x, row, j)
    mean: float = total(sums) / x.shape[1]
    return mean


@kernel
def swish(x: Floats) -> None:
    for r in range(len(x)):
        for j in range(0, x.shape[1], LANES):
            y = load(x, r, j)
            store(x, r, j, y * sigmoid(y))


@kernel
def rotate(x: Floats, waves: Floats, out: Floats) -> None:
    """Rotary positions. Row `r` takes its sines and cosines from `waves[r % len(waves)]`."""
    half = waves.shape[1] // 2
    for r in range(len(x)):
        at = r % len(waves)
        for head in range(0, x.shape[1], 2 * half):
            for j in range(0, half if half >= LANES else 0, LANES):
                j = min(j, half - LANES)  # the last vector may overlap the one before
                sines, cosines = load(waves, at, j), load(waves, at, half + j)
                firsts, seconds = load(x, r, head + j), load(x, r, head + half + j)
                store(out, r, head + j, firsts * cosines - seconds * sines)
                store(out, r, head + half + j, seconds * cosines + firsts * sines)
            for j in range(half if half < LANES else 0):  # too narrow for a vector
                sine, cosine = waves[at, j], waves[at, half + j]
                first, second = x[r, head + j], x[r, head + half + j]
                out[r, head + j] = first * cosine - second * sine
                out[r, head + half + j] = second * cosine + first * sine
