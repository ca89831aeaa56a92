"""The inner loops of a softmax, and of finding the likeliest tokens."""

from typing import Any

import numpy as np

from plait.jit import kernel
from plait.nn.int8.kernels import BLOCK, Bytes, Floats, aligned_floats, linear
from plait.nn.int8.vectors import LANES, exceeding, exp, largest, load, maximum, splat, store, total
from plait.nn.memory import Indices


@kernel
def exponentiate(x: Floats, row: int, length: int) -> float:
    """Make `x[row, :length]` its softmax, but for the factor given. Needs `LANES` to spare."""
    store(x, row, length, splat(-np.inf))
    peak, mass = largest(_peaks(x, row, length)), splat(0)
    for t in range(0, length, LANES):
        chances = exp(load(x, row, t) - splat(peak))
        store(x, row, t, chances)
        mass += chances
    share: float = np.float32(1) / total(mass)
    return share


def room(rows: int, outputs: int) -> Floats:
    """For `top` to keep logits in."""
    return aligned_floats(min(rows, BLOCK), (outputs // LANES + 2) * LANES)


@kernel
def top(
    x: Floats,
    packed: Bytes,
    columns: Floats,
    tokens: int,
    others: int,
    copied: Indices,
    odds: Floats,
    logits: Floats,
    scores: Floats,
    ids: Indices,
) -> None:
    """Fill `scores` and `ids` with the best of each row's log-softmax over `tokens` outputs.

    If there are `odds`, the tokens `copied` are mixed in, and may be among so many `others`.
    """
    nothing, spare = np.empty((0, 0), np.float32), np.empty((1, LANES), np.float32)
    for first in range(0, len(x), BLOCK):
        block = x[first : first + BLOCK]
        linear(block, nothing, packed, columns, False, nothing, logits)
        for r in range(len(block)):
            i = first + r
            for start in range(tokens, tokens + others + 1, LANES):
                store(logits, r, start, splat(-np.inf))
            store(logits, r, tokens + others, splat(-np.inf))
            peaks = _peaks(logits, r, tokens)
            peak, mass = largest(peaks), splat(0)
            for start in range(0, tokens, LANES):
                mass += exp(load(logits, r, start) - splat(peak))
            softmax = normalizer = peak + np.log(total(mass))
            for t in range(odds.shape[1]):
                if odds[i, t] > -20:
                    token, extra = copied[i, t], softmax + odds[i, t]
                    logits[r, token] = np.logaddexp(logits[r, token], extra)
                    normalizer = np.logaddexp(normalizer, extra)
            floor = _floor(peaks, scores.shape[1], spare)
            _select(logits, r, tokens + others, floor, scores, ids, i)
            for place in range(scores.shape[1]):
                scores[i, place] -= normalizer


@kernel
def _peaks(x: Floats, row: int, length: int) -> Any:
    """The largest in each lane of `x[row, :length]`, which minus infinity follows."""
    peaks = splat(-np.inf)
    for j in range(0, length, LANES):
        peaks = maximum(peaks, load(x, row, j))
    return peaks


@kernel
def _floor(peaks: Any, count: int, spare: Floats) -> float:
    """The highest lane that `count` others are above, or else minus infinity."""
    store(spare, 0, 0, peaks)
    floor = -np.inf
    for lane in range(LANES):
        peak = spare[0, lane]
        floor = max(floor, peak if exceeding(peaks, peak) >= count else floor)
    return floor


@kernel
def _select(
    x: Floats, row: int, length: int, floor: float, scores: Floats, ids: Indices, i: int
) -> None:
    """Put the largest of `x[row, :length]` in `scores[i]`, best first. All are above `floor`."""
    count = scores.shape[1]
    for place in range(count):
        scores[i, place], ids[i, place] = floor, 0
    for start in range(0, length, LANES):
        if exceeding(load(x, row, start), scores[i, count - 1]):
            for token in range(start, start + LANES):
                place = count
                while place and x[row, token] > scores[i, place - 1]:
                    place -= 1
                    if place + 1 < count:
                        scores[i, place + 1], ids[i, place + 1] = scores[i, place], ids[i, place]
                if place < count:
                    scores[i, place], ids[i, place] = x[row, token], token
