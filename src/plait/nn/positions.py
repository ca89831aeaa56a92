"""The waves from which both kinds of position encoding are made."""

from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

SINUSOID_BASE = 10_000  # Vaswani et al. 2017
ROTARY_BASE = 100  # sentences are short, so slower waves than these would tell nothing apart


def waves(start: int, length: int, width: int, base: int) -> NDArray[np.float32]:
    """Sines, then cosines, for the positions from `start` on: [length, width]."""
    end = start + length
    return _array(1 << end.bit_length(), width, base)[start:end]


def sinusoids(x: Tensor, start: int, width: int, base: int) -> Tensor:
    """The `waves` for `x`, which is [batch, length, any]: of its type, and on its device."""
    end = start + x.shape[1]
    return _tensor(1 << end.bit_length(), width, base, x.dtype, x.device)[start:end]


@cache
def _array(length: int, width: int, base: int) -> NDArray[np.float32]:
    angles = np.outer(np.arange(length), float(base) ** -(np.arange(0, width, 2) / width))
    return np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)


@cache
@torch.inference_mode(False)  # training may use a table that search made
def _tensor(length: int, width: int, base: int, dtype: torch.dtype, device: torch.device) -> Tensor:
    return torch.from_numpy(_array(length, width, base)).to(device, dtype)
