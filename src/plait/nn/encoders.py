"""Encoders: each reads a view, or earlier encoders, and yields a `Memory`."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any

import msgspec
import torch
from torch import nn

from plait.nn.layers import FeedForward, SelfAttention, Shape
from plait.nn.leaves import Norm
from plait.nn.memory import Grid, Memory
from plait.settings import Count, Settings

Memories = Mapping[str, Memory]
Names = Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]


class EncoderSettings(Settings, frozen=True, tag_field="kind"):
    @property
    def views(self) -> tuple[str, ...]:
        """The views that this encoder embeds."""
        return ()

    @property
    def inputs(self) -> tuple[str, ...]:
        """The earlier encoders that it reads."""
        return ()


class TransformerSettings(EncoderSettings, frozen=True, tag="transformer"):
    view: str
    layers: Count

    @property
    def views(self) -> tuple[str, ...]:
        return (self.view,)


class TransformerEncoder(nn.Module):
    """Self-attention over the tokens of one view."""

    def __init__(self, settings: TransformerSettings, shape: Shape) -> None:
        super().__init__()
        self.view = settings.view
        self.attention = nn.ModuleList(SelfAttention(shape) for _ in range(settings.layers))
        self.feedforward = nn.ModuleList(FeedForward(shape) for _ in range(settings.layers))
        self.norm = Norm(shape.width)

    def forward(self, views: Memories, earlier: Memories) -> Memory:
        x, mask = views[self.view]
        scope = Grid(mask)
        for attention, feedforward in zip(self.attention, self.feedforward, strict=True):
            x = feedforward(attention(x, scope))
        return Memory(self.norm(x), mask)


class JoinSettings(EncoderSettings, frozen=True, tag="join"):
    over: Names

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.over


class Join(nn.Module):
    """Earlier memories, end to end along the sequence."""

    def __init__(self, settings: JoinSettings, shape: Shape) -> None:
        super().__init__()
        self.over = settings.over

    def forward(self, views: Memories, earlier: Memories) -> Memory:
        states, masks = zip(*(earlier[name] for name in self.over), strict=True)
        return Memory(torch.cat(states, 1), torch.cat(masks, 1))


class FeedForwardSettings(EncoderSettings, frozen=True, tag="feedforward"):
    over: str

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.over,)


class FeedForwardEncoder(nn.Module):
    """An earlier memory, transformed at each position."""

    def __init__(self, settings: FeedForwardSettings, shape: Shape) -> None:
        super().__init__()
        self.over = settings.over
        self.feedforward = FeedForward(shape)
        self.norm = Norm(shape.width)

    def forward(self, views: Memories, earlier: Memories) -> Memory:
        states, mask = earlier[self.over]
        return Memory(self.norm(self.feedforward(states)), mask)


AnyEncoder = TransformerSettings | JoinSettings | FeedForwardSettings

ENCODERS: dict[type[EncoderSettings], Callable[[Any, Shape], nn.Module]] = {
    TransformerSettings: TransformerEncoder,
    JoinSettings: Join,
    FeedForwardSettings: FeedForwardEncoder,
}
