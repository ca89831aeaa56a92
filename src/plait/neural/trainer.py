"""One update of any model that has a loss."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

import torch
from torch import Tensor, nn

from plait.errors import PlaitError
from plait.neural.hardware import Workers
from plait.neural.optimizer import Adam, Muon, Optimizer, OptimizerSettings
from plait.neural.team import Team
from plait.nn.dropout import dropping
from plait.nn.leaves import Linear
from plait.nn.network import Weights

_CLIP = 1.0  # the largest norm of a gradient
# A CPU's threads share out single parameters. On a GPU each call has a cost, so stacks make fewer.
_UNSTACKED = {"cpu"}
_PATIENCE = 10  # updates in a row that may be skipped


class Sized(Protocol):
    @property
    def size(self) -> int:
        """How many predictions the batch's loss is a sum over."""


class _Treatment(NamedTuple):
    """What parameters must share to be updated as one stack."""

    kind: type[Optimizer]
    rate: float
    decay: float
    alike: object


class Trainer[AnyBatch: Sized]:
    """Each worker takes the gradient of whole batches, then updates its share of the weights.

    A module with a `learning_rate` learns by Adam at that peak rate, with no weight decay. A
    parameter that needs no gradient stays as it is, and is left out of `weights` and `state`.
    """

    def __init__(
        self,
        model: nn.Module,
        loss: Callable[[AnyBatch], Tensor],
        settings: OptimizerSettings,
        precision: torch.dtype,
        workers: Workers,
        team: Team,
        seed: int,
    ) -> None:
        self.model, self.loss, self.settings = model, loss, settings
        self.workers, self.team, self.seed = workers, team, seed
        self.parameters = {n: p for n, p in model.named_parameters() if p.requires_grad}
        self.fixed = {n: p for n, p in model.named_parameters() if not p.requires_grad}
        for parameter in self.fixed.values():
            parameter.data = parameter.data.to(precision)
        own = {
            parameter: (rate, 0.0)
            for module in model.modules()
            if (rate := getattr(module, "learning_rate", None)) is not None
            for parameter in module.parameters()
        }
        hidden = {module.weight for module in model.modules() if isinstance(module, Linear)}
        hidden = hidden - own.keys() if settings.kind == "muon" else set()
        usual = settings.learning_rate, settings.weight_decay
        device = next(model.parameters()).device
        stacks: dict[_Treatment, list[str]] = {}
        for name, parameter in self.parameters.items():
            alike = name if device.type in _UNSTACKED else parameter.shape
            kind = Muon if parameter in hidden else Adam
            stacks.setdefault(_Treatment(kind, *own.get(parameter, usual), alike), []).append(name)
        self.treatments, self.stacks = list(stacks), list(stacks.values())
        sizes = [sum(self.parameters[name].numel() for name in names) for names in self.stacks]
        self.gradient = torch.zeros(sum(sizes), device=device)
        self.optimizers = [
            treatment.kind([self.parameters[name] for name in names], gradient, precision)
            for (treatment, names), gradient in zip(
                stacks.items(), self.gradient.split(sizes), strict=True
            )
        ]
        self.largest_first = sorted(range(len(sizes)), key=lambda index: -sizes[index])
        self.steps = self.updates = self.skipped = 0

    def step(self, batches: Sequence[AnyBatch], done: float) -> tuple[float, int]:
        """Learn from `batches` together. Gives the team's summed loss and size.

        An update whose loss or gradient is not finite is skipped, and counts for nothing.
        """

        def differentiate(index: int) -> tuple[float, Weights]:
            with dropping(self.seed, self.steps, self.team.rank, index):
                loss = self.loss(batches[index])
            parameters = list(self.parameters.values())
            found = torch.autograd.grad(loss, parameters, materialize_grads=True)
            return loss.item(), dict(zip(self.parameters, found, strict=True))

        losses, gradients = zip(*self.workers.map(differentiate, range(len(batches))), strict=True)

        def gather(index: int) -> None:
            rows = self.optimizers[index].gradient.unbind()
            first, *others = ([some[name] for name in self.stacks[index]] for some in gradients)
            torch._foreach_copy_(rows, first)
            for other in others:
                torch._foreach_add_(rows, other)

        self.workers.share(gather, self.largest_first)
        self.team.add_up(self.gradient)
        totals = torch.tensor([sum(losses), sum(batch.size for batch in batches)])
        loss, size = self.team.add_up(totals).tolist()
        parts = self.gradient.chunk(8)  # a fixed number, so that threads do not change the sum
        norm = math.sqrt(sum(self.workers.map(lambda part: part.dot(part).item(), parts))) / size
        share = self.settings.schedule(self.steps, done)
        self.steps += 1
        if not math.isfinite(loss + norm):
            self.skipped += 1
            if self.skipped >= _PATIENCE:
                raise self.diverged()
            return 0.0, 0
        self.skipped = 0
        self.updates += 1
        scale = _CLIP / max(norm, _CLIP) / size

        def update(index: int) -> None:
            _, rate, decay, _ = self.treatments[index]
            self.optimizers[index].update(self.updates, rate * share, decay, scale)

        self.workers.share(update, self.largest_first)
        return loss, int(size)

    def weights(self) -> Weights:
        """A copy of the model's state at full precision, on the CPU."""
        masters = {name: optimizer.master[row] for name, optimizer, row in self._rows()}
        if not math.isfinite(sum(master.sum().item() for master in masters.values())):
            raise self.diverged()
        state = self.model.state_dict() | masters
        return {n: x.to("cpu", copy=True) for n, x in state.items() if n not in self.fixed}

    def state(self) -> Weights:
        """Everything that `restore` needs."""
        state = {f"weights/{name}": tensor for name, tensor in self.weights().items()}
        for name, optimizer, row in self._rows():
            state[f"moments/{name}"] = optimizer.moments[:, row].contiguous().cpu()
        return state | {"counts": torch.tensor([self.steps, self.updates, self.skipped])}

    def restore(self, state: Weights) -> None:
        for name, optimizer, row in self._rows():
            optimizer.working[row] = optimizer.master[row] = state[f"weights/{name}"]
            optimizer.moments[:, row] = state[f"moments/{name}"]
        self.steps, self.updates, self.skipped = state["counts"].tolist()

    def _rows(self) -> Iterator[tuple[str, Optimizer, int]]:
        for names, optimizer in zip(self.stacks, self.optimizers, strict=True):
            yield from ((name, optimizer, row) for row, name in enumerate(names))

    def diverged(self) -> PlaitError:
        return PlaitError(
            f"Training stopped at step {self.steps}: the loss is no longer a finite number.\n"
            f"Try --set optimizer.learning_rate={self.settings.learning_rate / 4:g} --overwrite."
        )
