"""The waves from which both kinds of position encoding are made."""

from functools import cache

import numpy as np
import torch
from torch import Tensor

SINUSOID_BASE = 10_000  # Vaswani et al. 2017
ROTARY_BASE = 100  # sentences are short, so slower waves than these would tell nothing apart


def sinusoids(x: Tensor, start: int, width: int, base: int) -> Tensor:
    """Sines, then cosines, for `x`: [batch, length, any], whose first position is `start`.

    Gives [length, width], of the same type as `x` and on its device.
    """
    end = start + x.shape[1]
    return _table(1 << end.bit_length(), width, base, x.dtype, x.device)[start:end]


@cache
@torch.inference_mode(False)  # training may use a table that search made
def _table(length: int, width: int, base: int, dtype: torch.dtype, device: torch.device) -> Tensor:
    angles = np.outer(np.arange(length), float(base) ** -(np.arange(0, width, 2) / width))
    return torch.from_numpy(np.hstack([np.sin(angles), np.cos(angles)])).to(dtype).to(device)
