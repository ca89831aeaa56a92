"""From one way of cutting a sentence to another."""

import torch
from torch import Tensor


def pooled(states: Tensor, ranges: Tensor) -> Tensor:
    """The mean of the states in each range, or zeros if it is empty.

    `states` is [batch, length, width], and `ranges` is [batch, count, 2]: each from its first
    place up to but without its last. Gives [batch, count, width].
    """
    batch, length, width = states.shape
    firsts = ranges[..., 0] + length * torch.arange(batch, device=states.device)[:, None]
    sizes = (ranges[..., 1] - ranges[..., 0]).flatten()
    owners = torch.repeat_interleave(sizes)
    shifts = firsts.flatten() - sizes.cumsum(0) + sizes
    places = torch.arange(len(owners), device=states.device) + shifts[owners]
    parts = states.flatten(0, 1).index_select(0, places)
    sums = states.new_zeros(len(sizes), width).index_add(0, owners, parts)
    return (sums / sizes.clamp_min(1)[:, None]).view(batch, -1, width)
