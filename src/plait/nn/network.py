"""A whole translation network: an embedding, encoders in order, a decoder and a softmax."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from plait.nn.architecture import DECODERS, ENCODERS, Architecture
from plait.nn.copying import CopyHead, Follower, whole_progress
from plait.nn.layers import Embedding, initialize
from plait.nn.leaves import Copies, Scores, Top
from plait.nn.loss import cross_entropy, cross_entropy_with_copying
from plait.nn.memory import Indices, Memory
from plait.nn.pretrained import AnyBody
from plait.nn.roles import FEED, feed_of
from plait.nn.search import Step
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

    @classmethod
    def holding(cls, architecture: Architecture, weights: Weights) -> "Network":
        """A network around existing weights, which are not copied."""
        network = cls(architecture, len(weights["embedding.weight"]), weights["outputs"])
        network.load_state_dict(weights, assign=True)
        return network

    def initialize(self, seed: int) -> "Network":
        initialize(self, seed)
        return self

    def borrow(self, bodies: Mapping[str, AnyBody]) -> "Network":
        """Give each pretrained encoder its model, which comes with its weights."""
        for name, body in bodies.items():
            self.encoders[list(self.architecture.encoders).index(name)].body = body  # type: ignore[assignment]
        return self

    def encode(self, views: Mapping[str, Tensor], until: str | None = None) -> dict[str, Memory]:
        """Every encoder's memory, or those up to and with the one named."""
        tokens = {name: views[name] for name in self.architecture.embedded if name in views}
        given = {name: Memory(self.embedding(ids), ids != PAD, ids) for name, ids in tokens.items()}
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

    def embed_target(self, previous: Tensor, start: int = 0) -> Tensor:
        """`END` opens a translation, but in Marian's style the padding's vector stands for it."""
        if self.architecture.model.is_marian:
            previous = previous.masked_fill(previous == END, PAD)
        x: Tensor = self.embedding(previous, start)
        return x

    def forward(self, views: Mapping[str, Tensor], target: Tensor) -> tuple[Tensor, Copies | None]:
        """The states that predict each target token, [batch, length, width], and its copies."""
        memories = self.encode(views)
        previous = nn.functional.pad(target[:, :-1], (1, 0), value=END)
        x, mask = self.embed_target(previous), target != PAD
        if not self.copy:
            return self.decoder(Memory(x, mask), memories), None
        progress = whole_progress(self.copy.inputs(memories), previous)
        states = self.decoder(Memory(self.copy.guided(x, progress), mask), memories)
        return states, Copies(progress.inputs.tokens[:, None], self.copy.odds(states, progress))

    def loss(self, batch: Batch, smoothing: float) -> Tensor:
        """The cross-entropy, summed over the batch's real target tokens."""
        target = batch.target.flatten()
        real = (target != PAD).nonzero()[:, 0]
        states, copies = self(batch.views, batch.target)
        states = states.flatten(0, 1).index_select(0, real)
        weight, labels = self.softmax_weight(), torch.searchsorted(self.outputs, target[real])
        if (bias := self.softmax_bias()) is not None:  # the weight of a feature that is always 1
            states = nn.functional.pad(states, (0, 1), value=1.0)
            weight = torch.cat([weight, bias[:, None]], 1)
        if not copies:
            return cross_entropy(states, weight, labels, smoothing)
        right = (copies.tokens == batch.target[:, :, None]).flatten(0, 1)[real]
        odds = copies.odds.flatten(0, 1).index_select(0, real)
        return cross_entropy_with_copying(states, weight, labels, smoothing, odds, right)

    def softmax_weight(self) -> Tensor:
        return nn.functional.embedding(self.outputs, self.embedding.weight)

    def softmax_bias(self) -> Tensor | None:
        return None if self.bias is None else self.bias[self.outputs]


class Predictor(nn.Module):
    """A trained network, as search sees it."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network.requires_grad_(False)
        # The softmax's tokens come first. Any other can still be copied.
        outputs = network.outputs.numpy()
        others = np.setdiff1d(np.arange(len(network.embedding.weight)), outputs)
        self.tokens = np.concatenate([outputs, others])
        self.rows, self.choices = np.argsort(self.tokens), len(outputs)
        copied = len(others) if network.copy else 0
        self.top = Top(network.softmax_weight(), copied, network.softmax_bias())

    def start(self, views: Mapping[str, Indices], capacity: int, skipping: float = 0.0) -> Step:
        """Encode a batch, and return the function that search calls at each position."""
        embed, decoder, copy = self.network.embed_target, self.network.decoder, self.network.copy
        device = self.network.outputs.device

        def tensor(ids: Indices) -> Tensor:
            return torch.from_numpy(ids).to(device)

        memories = self.network.encode({name: tensor(ids) for name, ids in views.items()})
        state = decoder.start(memories, capacity)

        def step(at: int, parents: Indices, tokens: Indices, count: int) -> tuple[Scores, Indices]:
            states = decoder.step(embed(tensor(tokens[:, None]), at), parents, state)
            return self._best(states, count, None)

        if not copy:
            return step
        follower = Follower(copy.inputs(memories), copy.ratio.item())

        def copying(at: int, parents: Indices, ids: Indices, count: int) -> tuple[Scores, Indices]:
            progress = follower.step(parents, ids)
            x = copy.guided(embed(tensor(ids[:, None]), at), progress)
            states = decoder.step(x, parents, state)
            copies = Copies(tensor(self.rows[follower.tokens]), copy.odds(states, progress)[:, 0])
            scores, ids = self._best(states, count, copies)
            scores -= skipping * follower.skipped(at, ids)
            order = np.argsort(-scores, kind="stable")
            return np.take_along_axis(scores, order, 1), np.take_along_axis(ids, order, 1)

        return copying

    def _best(self, states: Tensor, count: int, copies: Copies | None) -> tuple[Scores, Indices]:
        scores, rows = self.top(states[:, 0], min(count, self.choices), copies)
        return scores, self.tokens[rows]
