"""Attention along a graph's edges, forward and backward, with no copy of a state for each edge."""

import numpy as np

from plait.jit import kernel
from plait.nn.int8.kernels import Floats
from plait.nn.int8.vectors import LANES, load, splat, store, total
from plait.nn.memory import Indices
from plait.nn.recurrent.kernels import Rows

SLOPE = 0.2  # of the LeakyReLU below zero


@kernel
def attend(
    values: Rows,
    vectors: Rows,
    starts: Indices,
    sources: Indices,
    energies: Floats,
    weights: Floats,
    out: Rows,
) -> None:
    """`attention.attend`. It also fills `energies` and `weights`: [edges, heads]."""
    heads = weights.shape[1]
    size = values.shape[1] // heads
    for i in range(len(out)):
        first, last = starts[i], starts[i + 1]
        for k in range(heads):
            low, high = k * size, (k + 1) * size
            own, peak, mass = _dot(vectors, 0, values, i, low, high), -np.inf, 0.0
            for e in range(first, last):
                energy = own + _dot(vectors, 1, values, sources[e], low, high)
                energies[e, k] = max(energy, SLOPE * energy)
                peak = max(peak, energies[e, k])
            for e in range(first, last):
                weights[e, k] = np.exp(energies[e, k] - peak)
                mass += weights[e, k]
            for e in range(first, last):
                weights[e, k] /= mass
            for j in range(low, high, LANES):
                found = splat(0)
                for e in range(first, last):
                    found += splat(weights[e, k]) * load(values, sources[e], j)
                store(out, i, j, found)


@kernel
def attend_back(
    values: Rows,
    vectors: Rows,
    errors: Rows,
    starts: Indices,
    sources: Indices,
    energies: Floats,
    weights: Floats,
    to_values: Floats,
    to_vectors: Floats,
) -> None:
    """Add the gradients of `attend` to the last two."""
    heads = weights.shape[1]
    size = values.shape[1] // heads
    to_weights = np.empty(len(sources), np.float32)
    to_halves = np.zeros((len(values), heads, 2), np.float32)  # of the energies
    for i in range(len(errors)):
        for k in range(heads):
            low, high, mean = k * size, (k + 1) * size, 0.0
            for e in range(starts[i], starts[i + 1]):
                to_weights[e] = _dot(errors, i, values, sources[e], low, high)
                mean += weights[e, k] * to_weights[e]
                _add(weights[e, k], errors, i, to_values, sources[e], low, high)
            for e in range(starts[i], starts[i + 1]):
                change = weights[e, k] * (to_weights[e] - mean)
                change *= 1.0 if energies[e, k] > 0 else SLOPE
                to_halves[i, k, 0] += change
                to_halves[sources[e], k, 1] += change
    for i in range(len(values)):
        for k in range(heads):
            low, high = k * size, (k + 1) * size
            for half in range(2):
                _add(to_halves[i, k, half], vectors, half, to_values, i, low, high)
                _add(to_halves[i, k, half], values, i, to_vectors, half, low, high)


@kernel
def _dot(x: Rows, i: int, y: Rows, r: int, low: int, high: int) -> float:
    sums = splat(0)
    for j in range(low, high, LANES):
        sums += load(x, i, j) * load(y, r, j)
    found: float = total(sums)
    return found


@kernel
def _add(scale: float, x: Rows, i: int, onto: Floats, r: int, low: int, high: int) -> None:
    for j in range(low, high, LANES):
        store(onto, r, j, load(onto, r, j) + splat(scale) * load(x, i, j))
