"""A pretrained encoder in a network, and its states blended into Plait's own embeddings."""

import math
from collections.abc import Callable, Sequence
from typing import Literal

import torch.nn.functional as F
from torch import Tensor, nn

from plait.nn.dropout import dropout
from plait.nn.layers import HEAD_UNIT, Shape, Vectors
from plait.nn.leaves import Linear
from plait.nn.memory import Memories, Memory, Widths
from plait.nn.pooling import pooled
from plait.nn.roles import FEED, Encoder, EncoderSettings
from plait.settings import Amount, Count, Share
from plait.text.slots import SLOTS

Layers = tuple[Tensor, ...]  # each [batch, length, width]
AnyBody = Callable[[Tensor, Tensor], Layers]  # of ids and a mask, both [batch, length]
Mix = Literal["mean", "last"]


class PretrainedSettings(EncoderSettings, frozen=True, tag="pretrained"):
    view: str
    name: str  # on the hub, or a folder
    tuned: bool  # or else frozen
    layers: Count | None = None  # keep only so many, from the lowest up
    states: Mix = "mean"  # of its layers
    dropout: Share = 0.1  # on those states
    learning_rate: Amount = 5e-5
    tuned_layers: Count | None = None  # tune only so many, from the highest down
    embeddings: bool = False  # tune its table of subwords too
    width: Count = 768  # whatever a recipe says, training sets it to the model's

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.view,)

    @property
    def text(self) -> str:
        return self.view


class Body(nn.Module):
    """A `transformers` encoder. A row may hold several windows of `limit` places, end to end."""

    def __init__(self, model: nn.Module, width: int, limit: int, rate: float | None) -> None:
        super().__init__()
        self.model, self.width, self.limit, self.learning_rate = model, width, limit, rate

    def forward(self, ids: Tensor, mask: Tensor) -> Layers:
        """The states after each layer."""
        batch, length = ids.shape
        if length > self.limit:
            ids, mask = (
                F.pad(x, (0, -length % self.limit)).view(-1, self.limit) for x in (ids, mask)
            )
            mask[:, 0] = True  # so that a window of nothing but padding has something to attend to
        found = self.model(ids, attention_mask=mask, output_hidden_states=True, return_dict=True)
        layers = *found.hidden_states[1:-1], found.last_hidden_state
        return tuple(x.reshape(batch, -1, self.width)[:, :length] for x in layers)


class Dropout(nn.Dropout):
    """Stands in for a pretrained model's own, which is slow, and would not resume exactly."""

    def forward(self, input: Tensor) -> Tensor:
        return dropout(input, self.p)


def mixed(layers: Sequence[Tensor], mix: Mix) -> Tensor:
    """Layers differ in scale, so each is normalised before their mean is taken."""
    if mix == "last" or len(layers) == 1:
        return layers[-1]
    total = sum(F.layer_norm(x, x.shape[-1:]) for x in layers)
    assert isinstance(total, Tensor)
    return F.layer_norm(total, total.shape[-1:])


class PretrainedEncoder(Encoder):
    """Its feed has a row for each of the model's own subwords: its id plus 1, and its slot or 0.

    The model has read a digit or a letter in a slot's place. A vector for each slot is added here.
    """

    body: AnyBody  # given by `Network.borrow`. A frozen one is no module, so no part of the weights

    def __init__(self, settings: PretrainedSettings, shape: Shape, widths: Widths) -> None:
        super().__init__()
        self.settings = settings
        self.width = HEAD_UNIT * math.ceil(settings.width / HEAD_UNIT)
        self.slots = Vectors(len(SLOTS), self.width, 1.0)

    def forward(self, views: Memories, earlier: Memories) -> Memory:
        (ids, slots), mask = views[FEED].states.unbind(-1), views[FEED].mask
        layers = self.body((ids - 1).clamp_min(0), mask)
        states = mixed(layers, self.settings.states).to(self.slots.weight.dtype)
        if self.width > self.settings.width:
            states = F.pad(states, (0, self.width - self.settings.width))
        marks = F.embedding(slots, F.pad(self.slots.weight, (0, 0, 1, 0)), padding_idx=0)
        return Memory(dropout(states, self.settings.dropout, onto=marks), mask, layers=layers)


class BlendSettings(EncoderSettings, frozen=True, tag="blend"):
    view: str
    over: str

    @property
    def embeds(self) -> tuple[str, ...]:
        return (self.view,)

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.over,)

    @property
    def pools(self) -> str:
        return self.over

    @property
    def replaces(self) -> str:
        return self.view


class Blend(Encoder):
    """Adds to each token's embedding the states that lie on the same characters.

    So a small corpus need not teach where to look. Its feed has a row for each token: 1, and its
    range of those states.
    """

    def __init__(self, settings: BlendSettings, shape: Shape, widths: Widths) -> None:
        super().__init__()
        self.view, self.over, self.width = settings.view, settings.over, shape.width
        self.project = Linear(widths[self.over], shape.width, dropout=shape.dropout)

    def forward(self, views: Memories, earlier: Memories) -> Memory:
        view, states = views[self.view], self.project(earlier[self.over].states)
        return view._replace(states=view.states + pooled(states, views[FEED].states[..., 1:]))
