"""The int8 inner loops. Each treats every row on its own, so no result depends on the batch."""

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
    exp,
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
from plait.nn.memory import Indices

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
    sums = np.empty((len(inputs), PANEL), np.int32)
    floor = splat(0.0 if relu else -np.inf)
    for panel in range(len(packed)):
        for r in range(0, len(out), 4):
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
            store(sums, r, 0, a)
            store(sums, r + 1, 0, b)
            store(sums, r + 2, 0, c)
            store(sums, r + 3, 0, d)
        start = panel * PANEL
        for r in range(len(out)):
            for j in range(start, min(start + PANEL, out.shape[1]), LANES):
                y = (load(sums, r, j - start) - load(columns, 1, j)) * load(columns, 0, j)
                y = y * splat(scales[r])
                if len(columns) > 2:
                    y += load(columns, 2, j)
                y = maximum(y, floor)
                if len(onto):
                    y += load(onto, r, j)
                store(out, r, j, y)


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


@kernel
def attend(
    queries: Floats,
    keys: Floats,
    values: Floats,
    slots: Indices,
    lengths: Indices,
    owners: Indices,
    heads: int,
    out: Floats,
) -> None:
    """Scaled dot-product attention of each query over the keys that a `Table` gives it."""
    size = queries.shape[1] // heads
    scale = np.float32(size**-0.5)
    weights = np.empty((heads, slots.shape[1] + LANES), np.float32)
    for r in range(len(queries)):
        group = owners[r]
        length = lengths[group]
        coming = owners[min(r + 1, len(queries) - 1)]
        for t in range(length):
            slot, next_slot = slots[group, t], slots[coming, t]
            if next_slot != slot:  # the processor cannot guess these rows
                for j in range(0, keys.shape[1], LANES):
                    prefetch(keys, next_slot, j)
                    prefetch(values, next_slot, j)
            for head in range(heads):
                energy = splat(0)
                for j in range(head * size, (head + 1) * size, LANES):
                    energy += load(queries, r, j) * load(keys, slot, j)
                weights[head, t] = total(energy) * scale
        for head in range(heads):
            share = splat(exponentiate(weights, head, length))
            for j in range(head * size, (head + 1) * size, LANES):
                context = splat(0)
                for t in range(length):
                    context += splat(weights[head, t]) * load(values, slots[group, t], j)
                store(out, r, j, context * share)


@kernel
def aim(
    queries: Floats,
    tastes: Floats,
    keys: Floats,
    values: Floats,
    clues: Floats,
    owners: Indices,
    energies: Floats,
    out: Floats,
) -> None:
    """Fill `energies`, [queries, heads, places], and `out` with contexts if there are `values`."""
    _, heads, places = energies.shape
    size = queries.shape[1] // heads
    scale = splat(size**-0.5)
    for r in range(len(queries)):
        first = owners[r] * places
        for head in range(heads):
            peak = np.float32(-np.inf)
            for t in range(places):
                energies[r, head, t] = -np.inf
                if clues[r * places + t, 0]:
                    energy = splat(0)
                    for j in range(head * size, (head + 1) * size, LANES):
                        energy += load(queries, r, j) * load(keys, first + t, j)
                    liking = load(tastes, r, head * LANES) * load(clues, r * places + t, 0)
                    energies[r, head, t] = total(energy * scale + liking)
                    peak = max(peak, energies[r, head, t])
            if len(values):
                mass = np.float32(0)
                for t in range(places):
                    energies[r, head, t] = np.exp(energies[r, head, t] - peak)
                    mass += energies[r, head, t]
                for j in range(head * size, (head + 1) * size, LANES):
                    context = splat(0)
                    for t in range(places):
                        context += splat(energies[r, head, t]) * load(values, first + t, j)
                    store(out, r, j, context * splat(1 / mass))


@kernel
def exponentiate(x: Floats, row: int, length: int) -> float:
    """Make `x[row, :length]` its softmax, but for the factor given. Needs `LANES` to spare."""
    store(x, row, length, splat(-np.inf))
    peak, mass = _peak(x, row, length), splat(0)
    for t in range(0, length, LANES):
        chances = exp(load(x, row, t) - splat(peak))
        store(x, row, t, chances)
        mass += chances
    share: float = np.float32(1) / total(mass)
    return share


@kernel
def top(
    x: Floats,
    packed: Bytes,
    columns: Floats,
    tokens: int,
    others: int,
    copied: Indices,
    odds: Floats,
    scores: Floats,
    ids: Indices,
) -> None:
    """Fill `scores` and `ids` with the best of each row's log-softmax over `tokens` outputs.

    If there are `odds`, the tokens `copied` are mixed in, and may be among so many `others`.
    """
    logits = np.empty((min(BLOCK, len(x)), columns.shape[1] + others + LANES), np.float32)
    nothing, count = np.empty((0, 0), np.float32), scores.shape[1]
    for first in range(0, len(x), BLOCK):
        block = x[first : first + BLOCK]
        linear(block, nothing, packed, columns, False, nothing, logits)
        for r in range(len(block)):
            i = first + r
            for start in range(tokens, tokens + others + 1, LANES):
                store(logits, r, start, splat(-np.inf))
            store(logits, r, tokens + others, splat(-np.inf))
            peak, mass = _peak(logits, r, tokens), splat(0)
            for start in range(0, tokens, LANES):
                mass += exp(load(logits, r, start) - splat(peak))
            softmax = normalizer = peak + np.log(total(mass))
            for t in range(odds.shape[1]):
                if odds[i, t] > -20:
                    token, extra = copied[i, t], softmax + odds[i, t]
                    logits[r, token] = np.logaddexp(logits[r, token], extra)
                    normalizer = np.logaddexp(normalizer, extra)
            for place in range(count):
                scores[i, place], ids[i, place] = -np.inf, 0
            for start in range(0, tokens + others, LANES):
                if largest(load(logits, r, start)) > scores[i, count - 1]:
                    for token in range(start, start + LANES):
                        place = count
                        while place and logits[r, token] > scores[i, place - 1]:
                            place -= 1
                            if place + 1 < count:
                                scores[i, place + 1] = scores[i, place]
                                ids[i, place + 1] = ids[i, place]
                        if place < count:
                            scores[i, place], ids[i, place] = logits[r, token], token
            for place in range(count):
                scores[i, place] -= normalizer


@kernel
def _peak(x: Floats, row: int, length: int) -> float:
    """The largest of `x[row, :length]`, which minus infinity follows."""
    peak = splat(-np.inf)
    for j in range(0, length, LANES):
        peak = maximum(peak, load(x, row, j))
    result: float = largest(peak)
    return result
