"""The Transformer encoder, and two small ones that rework earlier memories."""

from collections.abc import Sequence
from typing import cast

from msgspec.structs import replace
from torch import nn

from plait.nn.layers import FeedForward, SelfAttention, Shape, last_norm
from plait.nn.leaves import Norm
from plait.nn.memory import Grid, Memories, Memory, Widths, joined
from plait.nn.reads import Read, ReadSettings
from plait.nn.roles import Encoder, EncoderSettings
from plait.settings import Amount, Count, Names


class TransformerSettings(EncoderSettings, frozen=True, tag="transformer"):
    view: str
    layers: Count
    over: str | None = None  # an earlier encoder, to which every layer also attends

    @property
    def embeds(self) -> tuple[str, ...]:
        return (self.view,)

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.over,) if self.over else ()


class Stack(nn.Module):
    """Transformer layers, each of which may also attend to an earlier encoder."""

    def __init__(
        self, layers: int, over: str | None, shape: Shape, widths: Widths, same_depth: bool = False
    ) -> None:
        super().__init__()
        self.over, self.same_depth = over, same_depth
        self.attention = nn.ModuleList(SelfAttention(shape) for _ in range(layers))
        self.reads = nn.ModuleList(
            Read(ReadSettings((over,)), shape, widths) for _ in range(layers) if over
        )
        self.feedforward = nn.ModuleList(FeedForward(shape) for _ in range(layers))
        self.norm = last_norm(shape)

    def encode(self, views: Sequence[Memory], earlier: Memories) -> list[Memory]:
        """Each view on its own, through the same weights."""
        scopes, layers = [Grid(view.mask) for view in views], [[view.states for view in views]]
        for depth, feedforward in enumerate(self.feedforward):
            states = list(map(self.attention[depth], layers[-1], scopes, strict=True))
            if self.over:
                read, memory = cast(Read, self.reads[depth]), self._other(earlier[self.over], depth)
                keys, scope = read.keys({self.over: memory}), {self.over: Grid(memory.mask)}
                states = [read(x, keys, scope) for x in states]
            layers.append(list(map(feedforward, states)))
        return [
            view._replace(states=self.norm(states[-1]), layers=states)
            for view, states in zip(views, zip(*layers[1:], strict=True), strict=True)
        ]

    def _other(self, memory: Memory, depth: int) -> Memory:
        if not self.same_depth or depth >= min(len(memory.layers), len(self.reads)) - 1:
            return memory
        states = memory.layers[depth]
        return memory._replace(states=nn.functional.layer_norm(states, states.shape[-1:]))


class TransformerEncoder(Stack, Encoder):
    """Self-attention over the tokens of one view."""

    def __init__(self, settings: TransformerSettings, shape: Shape, widths: Widths) -> None:
        super().__init__(settings.layers, settings.over, shape, widths)
        self.view, self.width = settings.view, shape.width

    def forward(self, views: Memories, earlier: Memories) -> Memory:
        return self.encode([views[self.view]], earlier)[0]


class JoinSettings(EncoderSettings, frozen=True, tag="join"):
    over: Names

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.over


class Join(Encoder):
    """Earlier memories, end to end along the sequence."""

    def __init__(self, settings: JoinSettings, shape: Shape, widths: Widths) -> None:
        super().__init__()
        self.over, self.width = settings.over, widths[settings.over[0]]
        if any(widths[name] != self.width for name in self.over):
            raise ValueError(f"{' and '.join(self.over)} differ in width, so cannot be joined")

    def forward(self, views: Memories, earlier: Memories) -> Memory:
        return joined([earlier[name] for name in self.over])


class FeedForwardSettings(EncoderSettings, frozen=True, tag="feedforward"):
    over: str
    learning_rate: Amount | None = None  # for Adam, in place of the optimizer

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.over,)


class FeedForwardEncoder(Encoder):
    """An earlier memory, transformed at each position."""

    def __init__(self, settings: FeedForwardSettings, shape: Shape, widths: Widths) -> None:
        super().__init__()
        self.over, self.width = settings.over, widths[settings.over]
        self.learning_rate = settings.learning_rate
        self.feedforward = FeedForward(replace(shape, width=self.width, heads=1))
        self.norm = Norm(self.width)

    def forward(self, views: Memories, earlier: Memories) -> Memory:
        memory = earlier[self.over]
        return memory._replace(states=self.norm(self.feedforward(memory.states)))
