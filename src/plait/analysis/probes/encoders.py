"""One linear layer over an encoder that reads only the text: frozen (MT-B) or tuned (UD-B)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from plait.analysis.probes.fitting import Batch, Classifier, Probe, Schedule, Task, in_batches
from plait.analysis.probes.words import Indices, Words
from plait.neural.hardware import Hardware, Workers
from plait.neural.inspection import layer_states
from plait.neural.pieces import Pieces, padded
from plait.neural.pretrained import Pretrained
from plait.neural.system import NeuralSystem
from plait.nn.layers import initialize
from plait.nn.pooling import pooled
from plait.nn.pretrained import Body
from plait.settings import Amount, Count
from plait.text.trees import Span, subwords_of

Encoder = Pretrained | NeuralSystem

# In an encoder's config, which stays with it through training for translation.
_TUNED_ON = "plait_tuned_on"
_AT_ONCE = 16  # sentences


class FrozenSettings(Schedule, frozen=True):
    epochs: Count = 50
    learning_rate: Amount = 1e-4


class TunedSettings(Schedule, frozen=True):
    learning_rate: Amount = 1e-4
    encoder_rate: Amount = 2e-5
    layers: Count | None = None  # keep only so many, from the lowest up
    tuned_layers: Count | None = None  # tune only so many, from the highest down
    embeddings: bool = True  # tune its table of subwords too


class FrozenProbe(Probe):
    is_small = True

    def __init__(self, task: Task, states: Tensor, encoder: Encoder) -> None:
        super().__init__(task)
        self.classify = Classifier(states.shape[1], len(task.relations))
        self.states, self.fixed_weights = states, _size(encoder)
        initialize(self.classify, task.seed)

    def forward(self, batch: Batch) -> Tensor:
        x = self.states[torch.from_numpy(batch.words)]
        scores: Tensor = self.classify(x.to(self.classify.weight))
        return scores


class TunedProbe(Probe):
    pads = True

    def __init__(self, task: Task, encoder: Pretrained, settings: TunedSettings) -> None:
        super().__init__(task)
        self.classify = Classifier(encoder.width, len(task.relations))
        self.encoder = encoder.lowest(settings.layers)
        self.pieces = encoder.tokenize(task.words.texts)
        self.body = self.encoder.body(
            None, settings.tuned_layers, settings.embeddings, settings.encoder_rate
        )
        initialize(self.classify, task.seed)

    def forward(self, batch: Batch) -> Tensor:
        scores: Tensor = self.classify(_read(self.body, self.pieces, self.task.words, batch.rows))
        return scores

    def save(self, weights: dict[str, Tensor], folder: Path) -> None:
        """The encoder alone, with the keys of the sentences whose labels it has met."""
        own = {n.removeprefix("body."): x for n, x in weights.items() if n.startswith("body.")}
        encoder, (train, dev, _) = self.encoder.holding(own), self.task.split
        keys = {self.task.words.keys[row] for row in (*train, *dev)} | _tuned_on(encoder)
        setattr(encoder.model.config, _TUNED_ON, sorted(keys))
        encoder.save(folder)


def leaked(encoder: Encoder, task: Task) -> int:
    """How many of the test sentences an earlier probe tuned the encoder on."""
    met = _tuned_on(encoder) if isinstance(encoder, Pretrained) else set()
    return sum(task.words.keys[row] in met for row in task.split.test)


def word_states(encoder: Encoder, words: Words, hardware: Hardware) -> Tensor:
    """[words, width], on the CPU: the mean of each one's subwords in the last layer."""
    if isinstance(encoder, NeuralSystem):
        found = zip(layer_states(encoder, words.texts), words.spans, strict=True)
        return torch.cat([_means(one.layers[-1:], [spans], [one.spans]) for one, spans in found])
    precision, pieces = getattr(torch, hardware.fastest_floats()), encoder.tokenize(words.texts)
    body = encoder.body().requires_grad_(False).to(hardware.device, precision)
    states = torch.empty(len(words), encoder.width, dtype=precision)

    def fill(rows: Indices) -> None:
        states[torch.from_numpy(words.of(rows))] = _read(body, pieces, words, rows).cpu()

    with Workers(hardware.threads if hardware.is_cpu else 1) as workers:
        workers.map(fill, in_batches(np.arange(len(pieces)), words, _AT_ONCE))
    return states


def _read(body: Body, pieces: Sequence[Pieces], words: Words, rows: Indices) -> Tensor:
    chosen, device = [pieces[row] for row in rows], next(body.parameters()).device
    states = body(*(x.to(device) for x in padded(chosen)))[-1]
    return _means(states, [words.spans[row] for row in rows], [one.spans for one in chosen])


def _means(states: Tensor, words: list[list[Span]], subwords: list[list[Span]]) -> Tensor:
    """From [sentences, subwords, width] to [words, width]."""
    length = states.shape[1]
    ranges = [
        (first + row * length, last + row * length)
        for row, spans in enumerate(zip(words, subwords, strict=True))
        for first, last in subwords_of(*spans)
    ]
    return pooled(states.flatten(0, 1)[None], torch.tensor([ranges], device=states.device))[0]


def _tuned_on(encoder: Pretrained) -> set[str]:
    return set(getattr(encoder.model.config, _TUNED_ON, ()))


def _size(encoder: Encoder) -> int:
    if isinstance(encoder, Pretrained):
        return sum(weight.numel() for weight in encoder.model.parameters())
    own = "embedding.", "encoders."
    return sum(x.numel() for name, x in encoder.weights.items() if name.startswith(own))
