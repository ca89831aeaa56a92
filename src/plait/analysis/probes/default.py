"""Plait's own probe: a small network and a linear model, which make different mistakes.

The network keeps apart what graph attention averages away. Each layer reads the word, its head,
the words beside it and its dependents on either side, every one through weights of its own.
"""

from collections.abc import Iterable
from typing import Literal

import msgspec
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from plait.analysis.probes.features import Features, sides
from plait.analysis.probes.fitting import Batch, Classifier, Probe, Schedule, Task
from plait.analysis.probes.words import among, numbered
from plait.nn.dropout import dropout
from plait.nn.layers import Vectors, initialize
from plait.nn.leaves import Linear
from plait.settings import Amount, Count, Share

_MOST_VALUES = 3_000  # of one feature: every step updates the whole table
_LINEAR_DROPOUT, _LINEAR_RATE = 0.3, 0.03
# What the linear model reads, besides the word's own features. See `Features.joint`.
_TEMPLATES = """
    form+side form+leaf suffix1+leaf suffix2+leaf suffix3+side prefix1+leaf shape+leaf length+leaf
    distance+size left+right+side inner+outer
    head.form+side head.suffix1+side head.suffix2+side head.suffix3 head.prefix1+side head.prefix4
    head.shape+shape+side head.distance+side head.depth+leaf head.left+head.right+side
    head.form+form head.suffix2+suffix2 head.suffix1+suffix1+side head.shape+form head.side+form
    child.form child.form+child.side+side child.suffix2+child.side child.shape+child.leaf
    child.form+head.shape child.form+head.side first.form+first.side+side+head.shape
    last.form+last.side first.suffix2+suffix2 first.form+head.suffix2
    sibling.form+side sibling.form+form sibling.form+leaf+shape elder.form+side younger.form+side
    elder.shape+elder.leaf+leaf younger.shape+younger.leaf+leaf
    previous.form+leaf next.form+leaf previous.suffix2 next.suffix2 previous.form+form
    next.form+form previous.shape+shape+next.shape
    start.form+side end.form+side before.form+side after.form+side start.shape+shape+side
"""


class DefaultSettings(Schedule, frozen=True):
    epochs: Count = 20
    batch: Count = 32
    learning_rate: Amount = 0.01
    optimizer: Literal["adam", "muon"] = "muon"
    weight_decay: Amount = 0.1
    warmup: Count = 10
    cooldown: Share = 0.7
    keep: Literal["best", "last"] = "last"
    least_steps: Count = 80
    most_words: Count | None = 400_000
    width: Count = 96
    layers: Count = 2
    dropout: Share = 0.25
    word_dropout: Share = 0.15  # all of a word's spelling at once
    smoothing: Share = 0.05
    balance: Amount = 0.6  # at 1, a rare relation is as likely as a common one
    context: Amount = 0.3  # the weight of learning the head's and a dependent's relations too


class DefaultProbe(Probe):
    def __init__(self, task: Task, settings: DefaultSettings) -> None:
        super().__init__(task)
        features = Features(task.words)
        self.network, self.linear = _Network(task, features, settings), _Linear(task, features)
        self.bias = -settings.balance * np.log(np.bincount(task.targets[task.known]))

    def stages(self, schedule: Schedule) -> list[tuple[Probe, Schedule]]:
        plain = msgspec.structs.replace(
            schedule,
            epochs=(2 * schedule.epochs + 2) // 3,
            batch=2 * schedule.batch,
            learning_rate=_LINEAR_RATE,
            weight_decay=0.0,
        )
        return [(self.network, schedule), (self.linear, plain)]

    def forward(self, batch: Batch) -> Tensor:
        """Logit adjustment (Menon et al. 2021) favours rare relations, as macro F1 does."""
        scores: Tensor = (self.network(batch) + self.linear(batch)) / 2
        return scores + self.tensor(self.bias.astype(np.float32))


class _Table(Vectors):
    """A row for each value of each template, and row 0 for those too rare to learn."""

    def __init__(
        self, task: Task, features: Features, templates: Iterable[str], width: int, deviation: float
    ) -> None:
        columns, rows = [], 0
        for template in templates:
            numbers = numbered(features.joint(template), task.known, _MOST_VALUES)
            columns.append(((numbers + rows) * (numbers > 0)).astype(np.int32))
            rows += int(numbers.max())
        super().__init__(rows + 1, width, deviation)
        self.ids = np.concatenate(columns, 1)

    def forward(self, batch: Batch, rate: float, kept: Tensor | None = None) -> Tensor:
        """The sum of each word's rows, under dropout. `kept` weighs the first few."""
        ids = torch.from_numpy(self.ids[batch.words]).to(self.weight.device)
        weights = dropout(self.weight.new_ones(ids.shape), rate)
        if kept is not None:
            weights[:, : kept.shape[1]] *= kept
        return F.embedding_bag(
            ids, self.weight, mode="sum", per_sample_weights=weights, padding_idx=0
        )


class _Linear(Probe):
    is_small = True

    def __init__(self, task: Task, features: Features) -> None:
        super().__init__(task)
        templates = *features.spelling, *features.outline, *_TEMPLATES.split()
        self.table = _Table(task, features, templates, len(task.relations), 0.0)
        nn.init.zeros_(self.table.weight)

    def forward(self, batch: Batch) -> Tensor:
        scores: Tensor = self.table(batch, _LINEAR_DROPOUT)
        return scores


class _Layer(nn.Module):
    def __init__(self, width: int, rate: float) -> None:
        super().__init__()
        self.send = Linear(width, width, norm=True, relu=True)
        self.expand = Linear(6 * width, 3 * width, relu=True, dropout=rate)
        self.exit = Linear(3 * width, width, dropout=rate, scale=0.3)

    def forward(self, x: Tensor, neighbours: Tensor, sides: Tensor) -> Tensor:
        count, width = x.shape
        own = F.layer_norm(x, (width,))
        below = x.new_zeros(2 * count + 2, width).index_add(0, sides, self.send(x))
        beside = F.pad(own, (0, 0, 0, 1)).index_select(0, neighbours.flatten())
        parts = own, below[:-2].view(count, -1), beside.view(count, -1)
        y: Tensor = self.exit(self.expand(torch.cat(parts, 1)), x)
        return y


class _Network(Probe):
    is_small = True

    def __init__(self, task: Task, features: Features, settings: DefaultSettings) -> None:
        super().__init__(task)
        width, relatives = settings.width, features.relatives
        self.settings, self.spelled = settings, len(features.spelling)
        self.neighbours = np.stack([relatives[name] for name in ("head", "previous", "next")], 1)
        self.taught = relatives["head"], relatives["first"]
        self.table = _Table(task, features, features.spelling | features.outline, width, 0.05)
        self.layers = nn.ModuleList(_Layer(width, settings.dropout) for _ in range(settings.layers))
        self.classify = Classifier(width, len(task.relations))
        self.context = nn.ModuleList(Classifier(width, len(task.relations)) for _ in self.taught)
        initialize(self, task.seed)

    def forward(self, batch: Batch) -> Tensor:
        scores: Tensor = self.classify(self._states(batch))
        return scores

    def loss(self, batch: Batch) -> Tensor:
        x, targets, settings = self._states(batch), self.task.targets, self.settings
        own = self.tensor(targets[batch.words])
        loss = F.cross_entropy(
            self.classify(x), own, reduction="sum", label_smoothing=settings.smoothing
        )
        for classify, relatives in zip(self.context, self.taught, strict=True):
            theirs = self.tensor(targets[relatives[batch.words]])
            loss = loss + settings.context * F.cross_entropy(classify(x), theirs, reduction="sum")
        return loss

    def _states(self, batch: Batch) -> Tensor:
        settings = self.settings
        kept = dropout(self.table.weight.new_ones(batch.size, 1), settings.word_dropout) > 0
        x = self.table(batch, settings.dropout, kept.expand(-1, self.spelled))
        x = dropout(x, settings.dropout)
        neighbours = among(batch.words, self.neighbours[batch.words], len(self.task.words))
        places = self.tensor(neighbours), self.tensor(sides(neighbours[:, 0]))
        for layer in self.layers:
            x = layer(x, *places)
        return F.layer_norm(x, x.shape[1:])
