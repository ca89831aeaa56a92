"""What a network asks of any encoder and any decoder.

Each kind is built from its own settings, the network's `Shape`, and the `Widths` of the memories
before it. It draws no random weights: `Network.initialize` does, for each module that has a
`weight` and a `deviation`.
"""

from abc import ABC, abstractmethod
from typing import Annotated

import msgspec
from torch import Tensor, nn

from plait.nn.memory import Indices, Memories, Memory
from plait.nn.reads import ReadSettings
from plait.settings import Settings

FEED = ".feed"  # no view has this name


def feed_of(encoder: str) -> str:
    """Where a batch holds the rows of numbers that `plait.neural.feeds` made for an encoder."""
    return encoder + FEED


class EncoderSettings(Settings, frozen=True, tag_field="kind"):
    @property
    def embeds(self) -> tuple[str, ...]:
        """The views whose tokens this encoder reads."""
        return ()

    @property
    def inputs(self) -> tuple[str, ...]:
        """The earlier encoders that it reads."""
        return ()

    @property
    def reads(self) -> tuple[str, ...]:
        """The views that it needs, whether as tokens or for its feed."""
        return self.embeds

    @property
    def text(self) -> str | None:
        """The view, if its memory has a place for each subword of just one."""
        return self.embeds[0] if len(self.embeds) == 1 else None

    @property
    def pools(self) -> str | None:
        """An earlier encoder whose states it finds by their characters."""
        return None

    @property
    def replaces(self) -> str | None:
        """A view whose embedding, for all later encoders, is this one's memory."""
        return None


class Encoder(nn.Module, ABC):
    width: int  # of the states that it yields

    @abstractmethod
    def forward(self, views: Memories, earlier: Memories) -> Memory:
        """`views` holds each view's embedded tokens, and its own `FEED`, with padding last."""


class DecoderSettings(Settings, frozen=True, tag_field="kind"):
    reads: Annotated[tuple[ReadSettings, ...], msgspec.Meta(min_length=1)]

    @property
    def inputs(self) -> tuple[str, ...]:
        """The encoders that the decoder reads."""
        return tuple(name for read in self.reads for name in read.over)


class Decoder[State](nn.Module, ABC):
    """Whole sequences for training; start and step for search. Its output is `Shape.width` wide."""

    @abstractmethod
    def forward(self, target: Memory, memories: Memories) -> Tensor:
        """The state after each embedded target token: [batch, length, width]."""

    @abstractmethod
    def start(self, memories: Memories, capacity: int) -> State:
        """One empty hypothesis a sentence, expecting about `capacity` tokens in all."""

    @abstractmethod
    def step(self, x: Tensor, parents: Indices, state: State) -> Tensor:
        """Extend hypothesis `parents[i]` by the embedded token `x[i]`: [hypotheses, 1, width]."""
