"""The papers' probe: graph attention over word vectors that are learned from scratch."""

from typing import Annotated, Literal

import msgspec
import torch
import torch.nn.functional as F
from torch import Tensor

from plait.analysis.probes.fitting import Batch, Classifier, Probe, Schedule, Task
from plait.analysis.probes.words import among, coded, numbered
from plait.nn.graph.attention import GraphAttention, GraphLayer, GraphSettings, pick
from plait.nn.graph.edges import Graph
from plait.nn.layers import Vectors, initialize
from plait.settings import Count, Settings, Share

_MOST_WORDS = 30_000
_SIGMOID_GAIN = 4  # undoes its slope, or each layer would leave the words more alike
_Counts = Annotated[tuple[Count, ...], msgspec.Meta(min_length=1)]


class GatSettings(Schedule, frozen=True):
    epochs: Count = 100  # the papers' rate is very low
    batch: Count = 4
    width: Count = 768
    layers: Count = 2
    heads: Count = 4
    activation: Literal["sigmoid", "elu"] = "sigmoid"
    dropout: Share = 0.2


class GridSettings(Settings, frozen=True):
    layers: _Counts = (2, 3, 4, 5, 6)
    heads: _Counts = (2, 4, 6, 8)


class GatProbe(Probe):
    """Edges run both ways and have no label. An edge is classed by the states at its two ends."""

    def __init__(self, task: Task, settings: GatSettings) -> None:
        super().__init__(task)
        self.ids = numbered(coded(task.words.forms), task.known, _MOST_WORDS)
        self.embedding = Vectors(int(self.ids.max()) + 1, settings.width, 1.0)
        shape = GraphSettings(
            layers=settings.layers,
            heads=settings.heads,
            activation=settings.activation,
            dropout=settings.dropout,
        )
        self.attention = GraphAttention(settings.width, shape)
        self.classify = Classifier(2 * settings.width, len(task.relations))
        for module in self.attention.modules():
            if isinstance(module, GraphLayer) and settings.activation == "sigmoid":
                module.project.deviation *= _SIGMOID_GAIN
        initialize(self, task.seed)

    def forward(self, batch: Batch) -> Tensor:
        words = self.task.words
        graph = Graph.of(words.numbered_heads[batch.words], words.lengths[batch.rows])
        x = self.attention(pick(self.embedding.weight, self.ids[batch.words]), graph)
        heads = among(batch.words, words.heads[batch.words], len(words))
        scores: Tensor = self.classify(torch.cat([x, pick(F.pad(x, (0, 0, 0, 1)), heads)], 1))
        return scores
