"""Guided attention (Chen et al. 2016): one head of a read is told where the aligner would look.

Left alone, a network spends much of a small budget on finding out which words translate which.
"""

from typing import Any

import torch
from torch import Tensor


def guided(energies: Tensor, hints: Tensor) -> Tensor:
    """The same energies, [batch, heads, queries, keys], but with more gradient for the first head.

    That is the gradient of its cross-entropy with `hints`, which is [batch, queries, keys]. The
    reported loss stays that of translating.
    """
    same: Tensor = _Guided.apply(energies, hints)
    return same


class _Guided(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, energies: Tensor, hints: Tensor) -> Tensor:
        ctx.save_for_backward(energies, hints)
        return energies.view_as(energies)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        energies, hints = ctx.saved_tensors
        gradient = gradient.clone()
        gradient[:, 0] += energies[:, 0].softmax(-1) * hints.sum(-1, keepdim=True) - hints
        return gradient, None
