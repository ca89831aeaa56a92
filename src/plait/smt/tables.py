"""Hashing and heaps, for the kernels."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from plait.jit import kernel

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Records = NDArray[np.void]

# Numba compiles a kernel again for each narrower or constant integer that it is called with.
wide = cast(Callable[[Any], int], np.int64)

_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_LOW = (1 << 32) - 1
_STEPS = 4096.0  # to a unit of priority


@kernel
def mix(digest: int, value: int) -> int:
    """A hash, extended by one more value. Things with equal 64-bit hashes are taken as equal."""
    mixed = (np.uint64(digest) * _ODD + np.uint64(value) + _HALF) * _ODD
    return wide(mixed ^ (mixed >> _HALF))


@kernel
def home(key: int, size: int) -> int:
    """Where to start looking for a key in a table."""
    return wide((((np.uint64(key) * _ODD) >> _HALF) * np.uint64(size)) >> _HALF)


@kernel
def number(keys: Integers) -> NDArray[np.int32]:
    """Equal numbers for equal keys, counting up from 0 in order of first appearance."""
    size = len(keys) * 3 // 2 + 1
    firsts = np.zeros(size, np.int32)  # places, counted from 1
    numbers = np.empty(len(keys), np.int32)
    count = 0
    for place, key in enumerate(keys):
        slot = home(key, size)
        while firsts[slot] and keys[firsts[slot] - 1] != key:
            slot = slot + 1 if slot + 1 < size else 0
        if firsts[slot]:
            numbers[place] = numbers[firsts[slot] - 1]
        else:
            firsts[slot], numbers[place] = place + 1, count
            count += 1
    return numbers


# A heap keeps its size at [0]. Each entry is a priority above an item, so that ties go to the
# earlier item and one comparison orders both.


@kernel
def push(heap: Integers, priority: float, item: int) -> None:
    entry = (wide(-priority * _STEPS) << 32) | item
    heap[0] += 1
    at = heap[0]
    while at > 1 and heap[at >> 1] > entry:
        heap[at] = heap[at >> 1]
        at >>= 1
    heap[at] = entry


@kernel
def peek(heap: Integers) -> float:
    """The highest priority."""
    return float(-(heap[1] >> 32) / _STEPS)


@kernel
def pop(heap: Integers) -> int:
    """The item with the highest priority."""
    top, entry = heap[1], heap[heap[0]]
    heap[0] -= 1
    size, child = heap[0], 2
    while child <= size:
        child += heap[child + 1] < heap[child]  # past the end lies `entry`, which stops the loop
        if heap[child] >= entry:
            break
        heap[child >> 1] = heap[child]
        child <<= 1
    heap[child >> 1] = entry
    return wide(top & _LOW)
