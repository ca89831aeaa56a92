"""Dropout by slices of a mask drawn once: drawing afresh costs a CPU more than the layer does."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

import numpy as np
import torch
from torch import Tensor

_POOL_SIZE = 1 << 21
_random: ContextVar[np.random.Generator | None] = ContextVar("dropout", default=None)


@contextmanager
def dropping(*seed: int) -> Iterator[None]:
    """Turn dropout on for this thread, with masks that depend on `seed` alone."""
    token = _random.set(np.random.default_rng(seed))
    try:
        yield
    finally:
        _random.reset(token)


def dropout(x: Tensor, rate: float, onto: Tensor | None = None) -> Tensor:
    """`x`, thinned if inside `dropping`, plus `onto` if given."""
    random = _random.get()
    if random is None or not rate:
        return x if onto is None else onto + x
    pool = _pool(rate, max(_POOL_SIZE, 2 << x.numel().bit_length()), x.dtype, x.device)
    start = int(random.integers(len(pool) - x.numel()))
    mask = pool[start : start + x.numel()].view(x.shape)
    return x * mask if onto is None else torch.addcmul(onto, x, mask)


@cache
def _pool(rate: float, size: int, dtype: torch.dtype, device: torch.device) -> Tensor:
    kept = torch.from_numpy(np.random.default_rng(0).random(size, dtype=np.float32) >= rate)
    return (kept / (1 - rate)).to(device, dtype)
