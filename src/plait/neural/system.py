"""A trained network as a `System`."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.torch
import torch
from msgspec.structs import replace

from plait.errors import PlaitError
from plait.neural.batches import cut
from plait.neural.borrowed import Borrowed
from plait.neural.columns import Column, Feed
from plait.neural.feeds import inputs
from plait.neural.hardware import Hardware, Workers
from plait.neural.recipe import Recipe
from plait.nn.int8.predictor import Int8Predictor
from plait.nn.memory import Indices
from plait.nn.network import Network, Weights
from plait.nn.predictor import Predictor
from plait.nn.search import MAX_BEAM, Hypothesis, Step, search
from plait.nn.voting import HypothesesSettings
from plait.system import Candidate, Machine, Part, Views
from plait.text.corpus import SOURCE
from plait.text.marian import subwords_class
from plait.text.subwords import Subwords

WEIGHTS = "weights.safetensors"
Start = Callable[[Mapping[str, Indices], int], Step]  # see `Predictor.start`

_CPU_TOKENS, _GPU_TOKENS = 8_000, 32_000  # source tokens in a batch, times the beam
_LEAST_TOKENS = 96  # that are worth a thread of their own


class NeuralSystem(Part):
    """Runs in int8 on a CPU, one batch to a thread, and in float32 on a GPU."""

    RECIPE = Recipe
    recipe: Recipe

    def __init__(
        self,
        recipe: Recipe,
        subwords: Subwords,
        weights: Weights,
        hardware: Hardware,
        borrowed: Borrowed | None = None,
    ) -> None:
        self.recipe, self.subwords, self.hardware = recipe, subwords, hardware
        self.borrowed, self.weights = (borrowed or Borrowed()).taking(recipe, weights)
        network = Network.holding(recipe, self.weights)
        network.borrow(self.borrowed.bodies(recipe, hardware.device))
        kind = Int8Predictor if hardware.is_cpu else Predictor
        self._predictor = kind(network).to(hardware.device)

    @classmethod
    def load(cls, folder: Path, recipe: Recipe, machine: Machine) -> Self:
        weights = safetensors.torch.load((folder / WEIGHTS).read_bytes())
        kind = subwords_class(recipe.vocabulary)
        subwords = kind((folder / kind.FILE).read_bytes(), recipe.vocabulary)
        if len(subwords) != len(weights["embedding.weight"]):
            raise ValueError(f"{kind.FILE} belongs to another model")
        return cls(recipe, subwords, weights, Hardware.of(machine), Borrowed.load(folder, recipe))

    def files(self) -> dict[str, bytes]:
        own = {WEIGHTS: safetensors.torch.save(self.weights)}
        return own | {self.subwords.FILE: self.subwords.model} | self.borrowed.files()

    def voting_among(self, views: Sequence[str]) -> NeuralSystem | None:
        """The same weights with other hypotheses to vote on, if this network votes."""
        encoders = {
            name: replace(e, views=tuple(views)) if isinstance(e, HypothesesSettings) else e
            for name, e in self.recipe.encoders.items()
        }
        recipe = replace(self.recipe, encoders=encoders)
        if set(recipe.views) != {SOURCE, *views}:
            return None
        return NeuralSystem(recipe, self.subwords, self.weights, self.hardware, self.borrowed)

    @property
    def reads(self) -> Sequence[str]:
        return self.recipe.views

    def propose_from(
        self, views: Views, beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        return self.search(self.start, views, beam, count)

    def start(self, views: Mapping[str, Indices], capacity: int) -> Step:
        return self._predictor.start(views, capacity, self.recipe.search.skipping)

    def search(
        self, start: Start, views: Views, beam: int | None, count: int
    ) -> list[list[Candidate]]:
        beam = self.recipe.search.beam if beam is None else beam
        if not (1 <= beam <= MAX_BEAM and 1 <= count <= MAX_BEAM):
            raise PlaitError(f"The beam and the n-best size must be from 1 to {MAX_BEAM}.")
        width = max(beam, count)
        margin = self.recipe.search.margin if count == 1 else math.inf
        read = {name: views[name] for name in self.recipe.views}
        tokens, feeds = inputs(read, self.recipe, self.subwords, self.borrowed)
        columns: dict[str, Column | Feed] = {**tokens, **feeds}
        texts = next(iter(read.values()))
        lengths = np.stack([column.lengths for column in columns.values()])

        def translate(rows: Indices) -> list[list[Candidate]]:
            padded = {name: column.padded(rows) for name, column in columns.items()}
            limits = 3 * lengths[:, rows].max(axis=0) + 10
            source = np.atleast_3d(next(iter(padded.values())))[..., 0].copy()
            with torch.inference_mode():
                step = start(padded, width * int(lengths[0, rows].sum()))
                found = search(step, source, limits, width, margin)
            return [
                [self._candidate(one, texts[row]) for one in ranked[:count]]
                for row, ranked in zip(rows.tolist(), found, strict=True)
            ]

        most = (_CPU_TOKENS if self.hardware.is_cpu else _GPU_TOKENS) // width
        batches = _batches(lengths, min(most, self._predictor.most_tokens), self._workers.count)
        results: list[list[Candidate]] = [[] for _ in range(lengths.shape[1])]
        for rows, translations in zip(batches, self._workers.map(translate, batches), strict=True):
            for row, candidates in zip(rows.tolist(), translations, strict=True):
                results[row] = candidates
        return results

    def _candidate(self, found: Hypothesis, source: str) -> Candidate:
        return Candidate(self.subwords.decode(found.tokens, source), math.exp(found.score))

    @cached_property
    def _workers(self) -> Workers:
        return Workers(self.hardware.threads if self.hardware.is_cpu else 1)


def _batches(lengths: Indices, most: int, workers: int) -> list[Indices]:
    """Longest first. Each costs Python time at every step, so a small input gets one a worker."""
    order = np.argsort(lengths.sum(axis=0), kind="stable")
    tokens = lengths.mean(axis=0)[order].cumsum()
    total = tokens.max(initial=0)
    parts = int(np.clip(total // _LEAST_TOKENS, 1, workers))
    shares = np.split(order, np.searchsorted(tokens, total * np.arange(1, parts) / parts))
    return [batch for share in shares for batch in cut(share, lengths, most)][::-1]
