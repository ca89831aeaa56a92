"""AdamW and Muon, on float32 master copies of weights that may be held in bfloat16."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar, Literal

import torch
from torch import Tensor, nn

from plait.neural.hardware import Hardware
from plait.settings import Amount, Count, Settings, Share

_ADAM: dict[str, Any] = {"beta1": 0.9, "beta2": 0.98, "eps": 1e-9, "weight_decay": 0.0}
_ADAM |= {"amsgrad": False, "maximize": False}
_MOMENTUM = 0.9
_UPDATE_SIZE = 0.33  # the root mean square of a Muon update, which lets it share Adam's rate
# Coefficients of x, x³ and x⁵. Each is the minimax fit to 1 over the range that the one before
# leaves, so that together they take any singular value from 0.008 to 1 to within 4% of one.
_POLYNOMIALS = (
    (7.2375, -19.6199, 13.787),
    (4.0143, -3.4067, 0.7517),
    (2.8383, -2.049, 0.4333),
    (2.0145, -1.3684, 0.3671),
)


class OptimizerSettings(Settings, frozen=True):
    kind: Literal["muon", "adam"]
    learning_rate: Amount
    weight_decay: Amount
    warmup: Count  # steps
    cooldown: Share  # the last part of the budget, over which the rate falls to zero

    def schedule(self, step: int, done: float) -> float:
        """The share of the peak rate at a step, with the share `done` of the budget spent."""
        rising = max((step + 1) / self.warmup, 10 * done)  # a tiny budget cuts the warm-up short
        return min(1, rising, (1 - done) / max(self.cooldown, 1e-9))


class Optimizer(ABC):
    """Updates a stack of parameters of one shape. Each of its tensors has a row for each."""

    MOMENTS: ClassVar[int]

    def __init__(
        self, parameters: Sequence[nn.Parameter], gradient: Tensor, precision: torch.dtype
    ) -> None:
        self.master = torch.stack([parameter.data for parameter in parameters])
        self.gradient = gradient.view_as(self.master)
        self.working = self.master.to(precision, copy=True)
        for parameter, row in zip(parameters, self.working, strict=True):
            parameter.data = row
        self.moments = self.master.new_zeros(self.MOMENTS, *self.master.shape)

    def update(self, count: int, rate: float, decay: float, scale: float) -> None:
        """Make update number `count`, from the gradient times `scale`."""
        if decay and self.master.ndim > 2:  # not gains or biases
            self.master.mul_(1 - rate * decay)
        self._move(self.gradient.mul_(scale), count, rate)
        self.working.copy_(self.master)

    @abstractmethod
    def _move(self, gradient: Tensor, count: int, rate: float) -> None:
        """Change `master`. The gradient is free to use as scratch space."""


class Adam(Optimizer):
    """AdamW (Loshchilov and Hutter 2019)."""

    MOMENTS = 2

    def _move(self, gradient: Tensor, count: int, rate: float) -> None:
        # The kernel behind `torch.optim.Adam(fused=True)`: one pass over memory, and not six.
        mean, square = self.moments
        step = gradient.new_full((), count)
        torch._fused_adam_(
            [self.master], [gradient], [mean], [square], [], [step], lr=rate, **_ADAM
        )


class Muon(Optimizer):
    """Muon (Jordan et al. 2024), for hidden matrices: momentum, made nearly orthogonal."""

    MOMENTS = 1

    @cached_property
    def _floats(self) -> torch.dtype:
        """The iteration is only good to 4%, so the fastest will do."""
        floats: torch.dtype = getattr(torch, Hardware(self.master.device, 1).fastest_floats())
        return floats

    def _move(self, gradient: Tensor, count: int, rate: float) -> None:
        momentum = self.moments[0].lerp_(gradient, 1 - _MOMENTUM)
        nesterov = gradient.lerp_(momentum, _MOMENTUM).to(self._floats)
        update = gradient.copy_(orthogonalize(nesterov))
        size = _norms(update).div(update[0].numel() ** 0.5).clamp_min(1e-12)
        self.master.addcdiv_(update, size, value=-rate * _UPDATE_SIZE)


def orthogonalize(x: Tensor) -> Tensor:
    """Push the singular values of a stack of matrices towards one, by Newton-Schulz iteration."""
    tall = x.shape[1] > x.shape[2]

    def gram_of(x: Tensor) -> Tensor:
        return x.mT @ x if tall else x @ x.mT

    # The Gram matrix bounds the largest singular value far more tightly than `x` itself does.
    gram = gram_of(x)
    bound = _norms(gram.float()).clamp_min(1e-15)  # below that, squares vanish
    x, gram = x * bound.rsqrt().to(x.dtype), gram / bound.to(x.dtype)
    for index, (a, b, c) in enumerate(_POLYNOMIALS):
        gram = gram_of(x) if index else gram
        factor = torch.baddbmm(gram, gram, gram, beta=b, alpha=c)
        factor.diagonal(0, 1, 2).add_(a)
        x = x @ factor if tall else factor @ x
    return x


def _norms(matrices: Tensor) -> Tensor:
    norms: Tensor = torch.linalg.vector_norm(matrices, dim=(1, 2), keepdim=True)
    return norms
