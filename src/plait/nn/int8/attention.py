"""The inner loops of attention, in float32. Each query is treated on its own."""

import numpy as np

from plait.jit import kernel
from plait.nn.int8.kernels import Floats
from plait.nn.int8.softmax import exponentiate
from plait.nn.int8.vectors import LANES, load, prefetch, splat, store, total, totals
from plait.nn.memory import Indices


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
    weights = np.empty((heads, slots.shape[1] + LANES), np.float32)
    shares = np.empty(heads, np.float32)
    for r in range(len(queries)):
        group, coming = owners[r], owners[min(r + 1, len(queries) - 1)]
        for t in range(lengths[coming]):
            if slots[coming, t] != slots[group, t]:  # the processor cannot guess these rows
                for j in range(0, keys.shape[1], LANES):
                    prefetch(keys, slots[coming, t], j)
                    prefetch(values, slots[coming, t], j)
        _match(queries, r, keys, slots, group, lengths[group], weights)
        for head in range(heads):
            shares[head] = exponentiate(weights, head, lengths[group])
        _blend(weights, shares, values, slots, group, lengths[group], out, r)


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
    weights = np.empty((heads, places + LANES), np.float32)
    shares, slots = np.empty(heads, np.float32), np.empty((1, places), np.int64)
    energies[:] = -np.inf
    for r in range(len(queries)):
        first, length = owners[r] * places, 0
        for place in range(places):
            if clues[r * places + place, 0]:  # not padding, which would change the order of sums
                slots[0, length] = first + place
                length += 1
        _match(queries, r, keys, slots, 0, length, weights)
        for t in range(length):
            place = slots[0, t] - first
            for head in range(heads):
                liking = load(tastes, r, head * LANES) * load(clues, r * places + place, 0)
                weights[head, t] += total(liking)
                energies[r, head, place] = weights[head, t]
        if len(values):
            for head in range(heads):
                shares[head] = exponentiate(weights, head, length)
            _blend(weights, shares, values, slots, 0, length, out, r)


@kernel
def _match(
    queries: Floats, r: int, keys: Floats, slots: Indices, group: int, length: int, out: Floats
) -> None:
    """Fill `out`, [heads, keys], with the energies of `queries[r]`, for four keys at a time."""
    size, last = queries.shape[1] // len(out), length - 1
    scale = splat(1 / np.sqrt(size))
    for t in range(0, length, 4):
        first, second = slots[group, t], slots[group, min(t + 1, last)]
        third, fourth = slots[group, min(t + 2, last)], slots[group, min(t + 3, last)]
        for head in range(len(out)):
            a = b = c = d = splat(0)
            for j in range(head * size, (head + 1) * size, LANES):
                query = load(queries, r, j)
                a += query * load(keys, first, j)
                b += query * load(keys, second, j)
                c += query * load(keys, third, j)
                d += query * load(keys, fourth, j)
            store(out, head, t, totals(a, b, c, d) * scale)


@kernel
def _blend(
    weights: Floats,
    shares: Floats,
    values: Floats,
    slots: Indices,
    group: int,
    length: int,
    out: Floats,
    r: int,
) -> None:
    """Fill `out[r]` with the values, by each head's weights and times its share."""
    size = values.shape[1] // len(weights)
    for head in range(len(weights)):
        share, last = splat(shares[head]), (head + 1) * size - LANES
        for i in range(head * size, last + 1, 4 * LANES):
            # In a narrow head, some of the four vectors are the same.
            j, k, m = min(i + LANES, last), min(i + 2 * LANES, last), min(i + 3 * LANES, last)
            a = b = c = d = splat(0)
            for t in range(length):
                slot, weight = slots[group, t], splat(weights[head, t])
                a += weight * load(values, slot, i)
                b += weight * load(values, slot, j)
                c += weight * load(values, slot, k)
                d += weight * load(values, slot, m)
            store(out, r, i, a * share)
            store(out, r, j, b * share)
            store(out, r, k, c * share)
            store(out, r, m, d * share)
