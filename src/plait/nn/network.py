"""A whole translation network: an embedding, encoders in order, a decoder and a softmax."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from plait.nn.architecture import DECODERS, ENCODERS, Architecture
from plait.nn.copying import CopyHead, whole_progress
from plait.nn.int8 import products
from plait.nn.int8.vectors import LANES
from plait.nn.layers import Embedding, initialize
from plait.nn.leaves import Copies, Linear
from plait.nn.loss import Product, cross_entropy, cross_entropy_with_copying, exact
from plait.nn.memory import Memory
from plait.nn.pretrained import AnyBody
from plait.nn.roles import FEED, feed_of
from plait.text.corpus import SOURCE
from plait.text.subwords import END, PAD

Weights = dict[str, Tensor]


@dataclass(frozen=True)
class Batch:
    """Padded token ids, [batch, length]. Every sentence closes with `END`.

    Among the views are the encoders' feeds, [batch, length, numbers].
    """

    views: dict[str, Tensor]
    target: Tensor
    size: int  # real target tokens
    hints: Tensor | None = None  # about the source: see `Memory`


class Network(nn.Module):
    """One embedding serves every view, the target and the softmax.

    The softmax covers only `outputs`, the sorted ids that the target language uses.
    """

    outputs: Tensor

    def __init__(self, architecture: Architecture, tokens: int, outputs: Tensor) -> None:
        super().__init__()
        shape, decoder, copy = architecture.model, architecture.decoder, architecture.copy
        self.architecture = architecture
        self.embedding = Embedding(tokens, shape)
        self.encoders = nn.ModuleList()
        widths: dict[str, int] = {}
        for name, settings in architecture.encoders.items():
            encoder = ENCODERS[type(settings)](settings, shape, widths)
            self.encoders.append(encoder)
            widths[name] = encoder.width
        self.decoder = DECODERS[type(decoder)](decoder, shape, widths)
        self.copy = CopyHead(copy, shape, widths) if copy.over else None
        self.bias = nn.Parameter(torch.zeros(tokens)) if shape.is_marian else None  # of the softmax
        self.register_buffer("outputs", outputs)
        # The token whose vector stands for the `END` that opens a translation.
        self.opening = PAD if shape.is_marian else END
        self.product: Product = exact

    @classmethod
    def holding(cls, architecture: Architecture, weights: Weights) -> Network:
        """A network around existing weights, which are not copied."""
        network = cls(architecture, len(weights["embedding.weight"]), weights["outputs"])
        network.load_state_dict(weights, assign=True)
        return network

    def initialize(self, seed: int) -> Network:
        initialize(self, seed)
        return self

    def learn_in_int8(self) -> Network:
        """Take the large products of `loss` in bytes. The weights stay in float32, on the CPU."""
        self.product = products.product
        for module in self.modules():
            if isinstance(module, Linear) and not any(n % LANES for n in module.weight.shape):
                module.multiply = products.linear
        return self

    def borrow(self, bodies: Mapping[str, AnyBody]) -> Network:
        """Give each pretrained encoder its model, which comes with its weights."""
        for name, body in bodies.items():
            self.encoders[list(self.architecture.encoders).index(name)].body = body  # type: ignore[assignment]
        return self

    def encode(
        self, views: Mapping[str, Tensor], until: str | None = None, hints: Tensor | None = None
    ) -> dict[str, Memory]:
        """Every encoder's memory, or those up to and with the one named."""
        tokens = {name: views[name] for name in self.architecture.embedded if name in views}
        given = {name: Memory(self.embedding(ids), ids != PAD, ids) for name, ids in tokens.items()}
        if hints is not None:
            given[SOURCE] = given[SOURCE]._replace(hints=hints)
        memories: dict[str, Memory] = {}
        settings = self.architecture.encoders
        for name, encoder in zip(settings, self.encoders, strict=True):
            if (feed := views.get(feed_of(name))) is not None:
                given[FEED] = Memory(feed, feed[..., 0] != PAD)
            memories[name] = encoder(given, memories)
            if view := settings[name].replaces:
                given[view] = memories[name]
            if name == until:
                break
        return memories

    def forward(
        self, views: Mapping[str, Tensor], target: Tensor, hints: Tensor | None = None
    ) -> tuple[Tensor, Copies | None]:
        """The states that predict each target token, [batch, length, width], and its copies."""
        memories = self.encode(views, hints=hints)
        previous = nn.functional.pad(target[:, :-1], (1, 0), value=END)
        x = self.embedding(previous.masked_fill(previous == END, self.opening))
        mask = target != PAD
        if not self.copy:
            return self.decoder(Memory(x, mask), memories), None
        progress = whole_progress(self.copy.inputs(memories), previous)
        states = self.decoder(Memory(self.copy.guided(x, progress), mask), memories)
        return states, Copies(progress.inputs.tokens[:, None], self.copy.odds(states, progress))

    def loss(self, batch: Batch, smoothing: float) -> Tensor:
        """The cross-entropy, summed over the batch's real target tokens."""
        target = batch.target.flatten()
        real = (target != PAD).nonzero()[:, 0]
        states, copies = self(batch.views, batch.target, batch.hints)
        states = states.flatten(0, 1).index_select(0, real)
        weight, labels = self.softmax_weight(), torch.searchsorted(self.outputs, target[real])
        if (bias := self.softmax_bias()) is not None:  # the weight of a feature that is always 1
            states = nn.functional.pad(states, (0, LANES), value=1.0)
            weight = torch.cat([weight, nn.functional.pad(bias[:, None], (0, LANES - 1))], 1)
        if not copies:
            return cross_entropy(states, weight, labels, smoothing, self.product)
        right = (copies.tokens == batch.target[:, :, None]).flatten(0, 1)[real]
        odds = copies.odds.flatten(0, 1).index_select(0, real)
        return cross_entropy_with_copying(
            states, weight, labels, smoothing, odds, right, self.product
        )

    def softmax_weight(self) -> Tensor:
        return nn.functional.embedding(self.outputs, self.embedding.weight)

    def softmax_bias(self) -> Tensor | None:
        return None if self.bias is None else self.bias[self.outputs]
