"""A whole translation network: an embedding, encoders in order, a decoder and a softmax."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from plait.nn.decoder import DecoderSettings, TransformerDecoder
from plait.nn.encoders import ENCODERS, AnyEncoder
from plait.nn.layers import Embedding, Shape
from plait.nn.leaves import Linear, Scores, Top
from plait.nn.loss import cross_entropy
from plait.nn.memory import Indices, Memory
from plait.nn.search import Step
from plait.settings import Settings
from plait.text.subwords import END, PAD

Weights = dict[str, Tensor]


class Architecture(Settings, frozen=True):
    """The tables of a recipe that describe a network."""

    model: Shape
    encoders: dict[str, AnyEncoder]
    decoder: DecoderSettings

    def __post_init__(self) -> None:
        readers = [(f"encoder {name}", encoder.inputs) for name, encoder in self.encoders.items()]
        readers.append(("the decoder", tuple(n for read in self.decoder.reads for n in read.over)))
        names = list(self.encoders)
        for position, (reader, inputs) in enumerate(readers):
            if unknown := set(inputs) - set(names[:position]):
                raise ValueError(f"{reader} reads {min(unknown)!r}, which is no earlier encoder")
        if unread := set(names).difference(*(inputs for _, inputs in readers)):
            raise ValueError(f"nothing reads the encoder {min(unread)!r}")
        if odd := [name for name in names if not name.isidentifier()]:
            raise ValueError(f"the encoder name {odd[0]!r} may hold only letters, digits and _")

    @property
    def views(self) -> list[str]:
        """The views that the encoders need."""
        return list(dict.fromkeys(v for encoder in self.encoders.values() for v in encoder.views))


@dataclass(frozen=True)
class Batch:
    """Padded token ids, [batch, length]. Every sentence closes with `END`."""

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
        shape = architecture.model
        self.architecture = architecture
        self.embedding = Embedding(tokens, shape)
        self.encoders = nn.ModuleList(
            ENCODERS[type(settings)](settings, shape) for settings in architecture.encoders.values()
        )
        self.decoder = TransformerDecoder(architecture.decoder, shape)
        self.register_buffer("outputs", outputs)

    @classmethod
    def holding(cls, architecture: Architecture, weights: Weights) -> "Network":
        """A network around existing weights, which are not copied."""
        network = cls(architecture, len(weights["embedding.weight"]), weights["outputs"])
        network.load_state_dict(weights, assign=True)
        return network

    def initialize(self, seed: int) -> "Network":
        random = torch.Generator().manual_seed(seed)
        for module in self.modules():
            if isinstance(module, Linear | Embedding):
                module.weight.data.normal_(generator=random).mul_(module.deviation)
        return self

    def encode(self, views: Mapping[str, Tensor]) -> dict[str, Memory]:
        embedded = {name: Memory(self.embedding(ids), ids != PAD) for name, ids in views.items()}
        memories: dict[str, Memory] = {}
        for name, encoder in zip(self.architecture.encoders, self.encoders, strict=True):
            memories[name] = encoder(embedded, memories)
        return memories

    def forward(self, views: Mapping[str, Tensor], target: Tensor) -> Tensor:
        """The states that predict each target token: [batch, length, width]."""
        previous = nn.functional.pad(target[:, :-1], (1, 0), value=END)
        embedded = Memory(self.embedding(previous), target != PAD)
        states: Tensor = self.decoder(embedded, self.encode(views))
        return states

    def loss(self, batch: Batch, smoothing: float) -> Tensor:
        """The cross-entropy, summed over the batch's real target tokens."""
        target = batch.target.flatten()
        real = (target != PAD).nonzero()[:, 0]
        states = self(batch.views, batch.target).flatten(0, 1).index_select(0, real)
        labels = torch.searchsorted(self.outputs, target[real])
        return cross_entropy(states, self.softmax_weight(), labels, smoothing)

    def softmax_weight(self) -> Tensor:
        return nn.functional.embedding(self.outputs, self.embedding.weight)


class Predictor(nn.Module):
    """A trained network, as search sees it."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network.requires_grad_(False)
        self.top = Top(network.softmax_weight())
        self.outputs = network.outputs.numpy()

    def start(self, views: Mapping[str, Indices], capacity: int) -> Step:
        """Encode a batch, and return the function that search calls at each position."""
        embedding, decoder = self.network.embedding, self.network.decoder
        device = embedding.weight.device
        tensors = {name: torch.from_numpy(ids).to(device) for name, ids in views.items()}
        state = decoder.start(self.network.encode(tensors), capacity)

        def step(at: int, parents: Indices, tokens: Indices, count: int) -> tuple[Scores, Indices]:
            x = embedding(torch.from_numpy(tokens[:, None]).to(device), at)
            states = decoder.step(x, parents, state)
            scores, rows = self.top(states[:, 0], min(count, len(self.outputs)))
            return scores, self.outputs[rows]

        return step
