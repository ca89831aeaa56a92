"""The processes that `torchrun` started to train one model, or this process alone."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast

import torch
import torch.distributed as distributed
from torch import Tensor

from plait.errors import PlaitError


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Only the leader reads the clock, validates and touches the output folder."""
        return self.rank == 0

    def add_up(self, tensor: Tensor) -> Tensor:
        """Sum a tensor over the team, in place."""
        if self.size > 1:
            distributed.all_reduce(tensor)
        return tensor

    def follow[Value](self, decide: Callable[[], Value]) -> Value:
        """Have the leader run `decide`, and give everyone its result or its error."""
        if self.size == 1:
            return decide()
        outcome: list[Any] = [None]
        if self.leads:
            try:
                outcome = [decide()]
            except (PlaitError, OSError) as error:
                outcome = [error]
        distributed.broadcast_object_list(outcome, device=torch.device("cpu"))
        if isinstance(outcome[0], Exception):
            raise outcome[0]
        return cast(Value, outcome[0])


@contextmanager
def joined(device: torch.device) -> Iterator[Team]:
    """Join the team that the environment describes."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Team()
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
    try:
        yield Team(distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
