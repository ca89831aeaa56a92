"""The steps between a recurrence's products, forward and backward, each in one pass.

In training they spare many small operations. In search they treat each row on its own, where
PyTorch's sigmoid and tanh would round a number differently according to its place in the batch.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from plait.jit import kernel
from plait.nn.int8.kernels import Floats
from plait.nn.int8.softmax import exponentiate
from plait.nn.int8.vectors import LANES, load, sigmoid, splat, store, tanh, total
from plait.nn.memory import Indices

Rows = NDArray[Any]  # of float32, or of bfloat16 as its bits


def supports(x: Tensor) -> bool:
    return x.is_cpu and x.dtype in (torch.float32, torch.bfloat16)


def as_rows(x: Tensor) -> Rows:
    """`x` as a matrix, which shares its memory if `x` is contiguous."""
    x = x.detach() if x.requires_grad else x
    array = (x.view(torch.uint16) if x.dtype == torch.bfloat16 else x).numpy()
    return np.ascontiguousarray(array).reshape(-1, array.shape[-1])


@kernel
def squash(x: Rows, out: Rows) -> None:
    for r in range(len(x)):
        for j in range(0, x.shape[1], LANES):
            store(out, r, j, tanh(load(x, r, j)))


@kernel
def gate(state: Rows, own: Rows, given: Rows, bias: Rows, out: Rows) -> None:
    """`gates.gate`. A `given` of one row serves them all."""
    hidden = state.shape[1]
    for r in range(len(state)):
        for j in range(0, hidden, LANES):
            _, keep, new = _gates(own, given, bias, r, j, hidden)
            store(out, r, j, new + keep * (load(state, r, j) - new))


@kernel
def gate_back(
    state: Rows,
    own: Rows,
    given: Rows,
    bias: Rows,
    errors: Rows,
    to_state: Rows,
    to_own: Rows,
    to_given: Rows,
    to_bias: Floats,
) -> None:
    """Write the gradients of `gate`, and add to that of its bias."""
    hidden, one = state.shape[1], splat(1)
    for r in range(len(state)):
        for j in range(0, hidden, LANES):
            reset, keep, new = _gates(own, given, bias, r, j, hidden)
            error = load(errors, r, j)
            to_new = error * (one - keep) * (one - new * new)
            to_keep = error * (load(state, r, j) - new) * keep * (one - keep)
            to_reset = to_new * load(own, r, 2 * hidden + j) * reset * (one - reset)
            store(to_state, r, j, error * keep)
            for part, change in enumerate((to_reset, to_keep, to_new)):
                k = part * hidden + j
                store(to_own, r, k, change * reset if part == 2 else change)
                store(to_bias, 0, k, load(to_bias, 0, k) + change)
                store(to_given, min(r, len(given) - 1), k, change)


@kernel
def _gates(own: Rows, given: Rows, bias: Rows, r: int, j: int, hidden: int) -> tuple[Any, Any, Any]:
    """One vector each of the reset gate, the update gate and the candidate state."""
    i, k, m = min(r, len(given) - 1), hidden + j, 2 * hidden + j
    reset = sigmoid(load(bias, 0, j) + load(given, i, j) + load(own, r, j))
    keep = sigmoid(load(bias, 0, k) + load(given, i, k) + load(own, r, k))
    return reset, keep, tanh(load(bias, 0, m) + load(given, i, m) + reset * load(own, r, m))


@kernel
def align(
    vector: Rows,
    keys: Rows,
    values: Rows,
    slots: Indices,
    lengths: Indices,
    owners: Indices,
    queries: Rows,
    chances: Floats,
    out: Rows,
) -> None:
    """`align.aligner` over a `Table`. `chances` gets the weights, and needs `LANES` to spare."""
    size = vector.shape[1]
    for r in range(len(queries)):
        group = owners[r]
        length = lengths[group]
        for t in range(length):
            slot, energy = slots[group, t], splat(0)
            for j in range(0, size, LANES):
                energy += load(vector, 0, j) * tanh(load(queries, r, j) + load(keys, slot, j))
            for j in range(size, keys.shape[1], LANES):
                energy += load(queries, r, j) * load(keys, slot, j)
            chances[r, t] = total(energy)
        share = exponentiate(chances, r, length)
        for t in range(length):
            chances[r, t] *= share
        for j in range(0, values.shape[1], LANES):
            context = splat(0)
            for t in range(length):
                context += splat(chances[r, t]) * load(values, slots[group, t], j)
            store(out, r, j, context)


@kernel
def align_back(
    vector: Rows,
    keys: Rows,
    values: Rows,
    slots: Indices,
    lengths: Indices,
    owners: Indices,
    queries: Rows,
    chances: Floats,
    errors: Rows,
    to_queries: Rows,
    to_vector: Floats,
    to_keys: Floats,
    to_values: Floats,
) -> None:
    """Write the gradient of `align`'s queries, and add to those of what its calls share."""
    size, one = vector.shape[1], splat(1)
    to_chances, to_query = np.empty(slots.shape[1]), np.empty((1, keys.shape[1]), np.float32)
    for r in range(len(queries)):
        group, mean = owners[r], 0.0
        for t in range(lengths[group]):
            slot, chance, product = slots[group, t], splat(chances[r, t]), splat(0)
            for j in range(0, values.shape[1], LANES):
                error = load(errors, r, j)
                product += error * load(values, slot, j)
                store(to_values, slot, j, load(to_values, slot, j) + chance * error)
            to_chances[t] = total(product)
            mean += chances[r, t] * to_chances[t]
        for j in range(0, keys.shape[1], LANES):
            store(to_query, 0, j, splat(0))
        for t in range(lengths[group]):
            slot, to_energy = slots[group, t], splat(chances[r, t] * (to_chances[t] - mean))
            for j in range(0, size, LANES):
                y = tanh(load(queries, r, j) + load(keys, slot, j))
                change = to_energy * load(vector, 0, j) * (one - y * y)
                store(to_vector, 0, j, load(to_vector, 0, j) + to_energy * y)
                store(to_query, 0, j, load(to_query, 0, j) + change)
                store(to_keys, slot, j, load(to_keys, slot, j) + change)
            for j in range(size, keys.shape[1], LANES):
                store(to_query, 0, j, load(to_query, 0, j) + to_energy * load(keys, slot, j))
                store(to_keys, slot, j, load(to_keys, slot, j) + to_energy * load(queries, r, j))
        for j in range(0, keys.shape[1], LANES):
            store(to_queries, r, j, load(to_query, 0, j))
