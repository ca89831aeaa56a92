"""What each layer of a trained network's encoder makes of a sentence."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from plait.errors import PlaitError
from plait.neural.batches import cut
from plait.neural.columns import Column, Feed
from plait.neural.feeds import Text, inputs
from plait.neural.system import NeuralSystem
from plait.nn.network import Network
from plait.text.corpus import SOURCE
from plait.text.trees import Span

_SENTENCES = 200  # whose states are held at once
_TOKENS = 1_000


class States(NamedTuple):
    layers: Tensor  # [layers, subwords, width], in float32
    spans: list[Span]  # of each subword: empty for those that open and close a sentence

    @property
    def means(self) -> Tensor:
        """[layers, width], over the subwords that stand for some text."""
        real = [at for at, (start, end) in enumerate(self.spans) if start < end]
        return self.layers[:, real].sum(1) / max(len(real), 1)


def layer_states(system: NeuralSystem, sentences: Sequence[str]) -> Iterator[States]:
    """For each sentence in turn, from the last encoder over the source's text. Never in int8."""
    recipe, borrowed, device = system.recipe, system.borrowed, system.hardware.device
    names = (name for name, each in reversed(recipe.encoders.items()) if each.text == SOURCE)
    if (name := next(names, None)) is None:
        raise PlaitError("This model has no encoder over the source's text. Name another.")
    network = Network.holding(recipe, system.weights)
    network.borrow({place: model.body() for place, model in borrowed.models.items()})
    network.requires_grad_(False).to(device)
    for start in range(0, len(sentences), _SENTENCES):
        views = {SOURCE: sentences[start : start + _SENTENCES]}
        spans = Text(views, recipe, system.subwords, borrowed).spans(name)
        tokens, feeds = inputs(views, recipe, system.subwords, borrowed)
        columns: dict[str, Column | Feed] = {**tokens, **feeds}
        lengths = np.array([list(map(len, spans))])
        found: dict[int, Tensor] = {}
        for rows in cut(np.argsort(lengths[0]), lengths, _TOKENS):
            batch = {n: torch.from_numpy(c.padded(rows)).to(device) for n, c in columns.items()}
            memory = network.encode(batch, until=name)[name]
            layers = torch.stack(memory.layers or (memory.states,), 1).float().cpu()
            found |= dict(zip(rows.tolist(), layers, strict=True))
        yield from (States(found[row][:, : len(one)], one) for row, one in enumerate(spans))
