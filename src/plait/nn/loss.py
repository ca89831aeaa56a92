"""Label-smoothed cross-entropy, fused with the output layer so that logits stay in cache."""

from typing import Any

import torch
from torch import Tensor

_CPU_ROWS = 512


def cross_entropy(states: Tensor, weight: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    """The summed loss of `softmax(states @ weight.T)` at `labels`."""
    loss: Tensor = _CrossEntropy.apply(states, weight, labels, smoothing)
    return loss


class _CrossEntropy(torch.autograd.Function):
    """Takes the gradient on the way forward, a block of rows at a time."""

    @staticmethod
    def forward(
        ctx: Any, states: Tensor, weight: Tensor, labels: Tensor, smoothing: float
    ) -> Tensor:
        to_states, to_weight = torch.empty_like(states), torch.zeros_like(weight)
        chances = states.new_empty(len(states), 1)
        size = _CPU_ROWS if states.is_cpu else len(states)
        for start in range(0, len(states), size):
            rows = slice(start, start + size)
            right = labels[rows, None]
            errors = (states[rows] @ weight.T).softmax(-1)
            chances[rows] = errors.gather(1, right)
            errors.scatter_(1, right, chances[rows] - (1 - smoothing))
            errors -= smoothing / len(weight)
            torch.mm(errors, weight, out=to_states[rows])
            to_weight.addmm_(errors.T, states[rows])
        ctx.save_for_backward(to_states, to_weight)
        # Smoothing adds the right token's lead over the mean logit, which needs no logits.
        lead = (states * (weight[labels] - weight.mean(0))).sum(dtype=torch.float32)
        return smoothing * lead - chances.float().clamp_min(1e-30).log().sum()

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor, Tensor, None, None]:
        to_states, to_weight = ctx.saved_tensors
        return to_states * scale, to_weight * scale, None, None
