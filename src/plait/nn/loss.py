"""Label-smoothed cross-entropy, fused with the output layer so that logits stay in cache."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from plait.nn.int8.vectors import LANES

Product = Callable[..., Tensor]  # called as `exact` is

_CPU_ROWS = 512
_NEVER = -1e4  # log-odds that count as zero, and keep gradients finite


def exact(a: Tensor, b: Tensor, onto: Tensor | None = None) -> Tensor:
    """`a @ b`, which is added in place to `onto` if that is given."""
    return a @ b if onto is None else onto.addmm_(a, b)


def cross_entropy(
    states: Tensor, weight: Tensor, labels: Tensor, smoothing: float, product: Product = exact
) -> Tensor:
    """The summed loss of `softmax(states @ weight.T)` at `labels`."""
    loss: Tensor = _CrossEntropy.apply(states, weight, labels, smoothing, None, product)[0]
    return loss


def cross_entropy_with_copying(
    states: Tensor,
    weight: Tensor,
    labels: Tensor,
    smoothing: float,
    odds: Tensor,
    right: Tensor,
    product: Product = exact,
) -> Tensor:
    """As `cross_entropy`, when a token can also be copied from places that are `right` for it.

    `odds` is [tokens, places]: the log-odds of copying each against using the softmax. Splitting
    each token between the two ways, by their posterior shares, gives the mixture's own loss and
    gradient, and lets the softmax keep its fused form.
    """
    copying = odds.masked_fill(~right, _NEVER).logsumexp(-1)
    loss, shares = _CrossEntropy.apply(states, weight, labels, smoothing, copying.detach(), product)
    total = F.pad(odds, (0, 1)).logsumexp(-1)
    entropy = torch.special.entr(shares) + torch.special.entr(1 - shares)
    result: Tensor = loss + (total - (1 - shares) * copying - entropy).sum()
    return result


class _CrossEntropy(torch.autograd.Function):
    """Takes the gradient on the way forward, a block of rows at a time.

    Also gives the softmax's share of each token, given the log-odds of a `rival` way to write it.
    """

    @staticmethod
    def forward(
        ctx: Any,
        states: Tensor,
        weight: Tensor,
        labels: Tensor,
        smoothing: float,
        rival: Tensor | None,
        product: Product,
    ) -> tuple[Tensor, Tensor]:
        tokens, padded = len(weight), F.pad(weight, (0, 0, 0, -len(weight) % LANES))
        to_states, to_weight = torch.empty_like(states), torch.zeros_like(padded)
        logs = states.new_empty(len(states), dtype=torch.float32)
        shares = torch.ones_like(logs)
        size = _CPU_ROWS if states.is_cpu else len(states)
        for start in range(0, len(states), size):
            rows = slice(start, start + size)
            inputs = states[rows]
            right = torch.arange(len(inputs), device=states.device), labels[rows]
            logits = product(inputs, padded.T)
            logits[:, tokens:] = -torch.inf
            errors = torch.softmax(logits, -1, out=logits)
            logs[rows] = errors[right].float().clamp_min(1e-30).log()
            errors[right] -= 1 - smoothing  # `scatter_` would copy all of a bfloat16 matrix, twice
            errors -= smoothing / len(weight)
            to_states[rows] = product(errors, padded)
            if rival is not None:
                shares[rows] = (logs[rows] - rival[rows]).sigmoid()
                scale = shares[rows, None].to(states.dtype)
                to_states[rows] *= scale
                inputs = inputs * scale
            product(errors.T, inputs, to_weight)
        ctx.save_for_backward(to_states, to_weight[:tokens])
        ctx.mark_non_differentiable(shares)
        # Smoothing adds the right token's lead over the mean logit, which needs no logits.
        leads = (states * (weight[labels] - weight.mean(0))).sum(1, dtype=torch.float32)
        return (shares * (smoothing * leads - logs)).sum(), shares

    @staticmethod
    def backward(ctx: Any, scale: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
        to_states, to_weight = ctx.saved_tensors
        return to_states * scale, to_weight * scale, None, None, None, None
