"""A trained network, as search sees it: a function to call at each position."""

import sys
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from plait.nn.copying import CopyHead, Follower
from plait.nn.leaves import Copies, Scores, Top
from plait.nn.memory import Indices
from plait.nn.network import Network
from plait.nn.search import Step

Found = tuple[Scores, Indices]  # what a `Step` gives


class Predictor(nn.Module):
    most_tokens = sys.maxsize  # of a view, past which a batch gets slower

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
        """Encode a batch. `capacity` is about how many tokens its hypotheses will have in all."""
        memories = self.network.encode({name: self._tensor(ids) for name, ids in views.items()})
        state = self.network.decoder.start(memories, capacity)
        if copy := self.network.copy:
            follower = Follower(copy.inputs(memories), copy.ratio.item())
            return self._copying(state, copy, follower, skipping)
        return partial(self.step, state)

    def step(self, state: Any, at: int, parents: Indices, tokens: Indices, count: int) -> Found:
        states = self.network.decoder.step(self._embedded(at, tokens), parents, state)
        return self._best(states, count, None)

    def previous(self, at: int, tokens: Indices) -> Indices:
        """What the decoder reads at a position: [hypotheses, 1]."""
        return (tokens if at else np.full_like(tokens, self.network.opening))[:, None]

    def _copying(self, state: Any, copy: CopyHead, follower: Follower, skipping: float) -> Step:
        def step(at: int, parents: Indices, tokens: Indices, count: int) -> Found:
            progress = follower.step(parents, tokens)
            x = copy.guided(self._embedded(at, tokens), progress)
            states = self.network.decoder.step(x, parents, state)
            places = self._tensor(self.rows[follower.tokens])
            copies = Copies(places, copy.odds(states, progress)[:, 0])
            scores, ids = self._best(states, count, copies)
            scores -= skipping * follower.skipped(at, ids)
            order = np.argsort(-scores, kind="stable")
            return np.take_along_axis(scores, order, 1), np.take_along_axis(ids, order, 1)

        return step

    def _embedded(self, at: int, tokens: Indices) -> Tensor:
        x: Tensor = self.network.embedding(self._tensor(self.previous(at, tokens)), at)
        return x

    def _best(self, states: Tensor, count: int, copies: Copies | None) -> Found:
        scores, rows = self.top(states[:, 0], min(count, self.choices), copies)
        return scores, self.tokens[rows]

    def _tensor(self, ids: Indices) -> Tensor:
        return torch.from_numpy(ids).to(self.network.outputs.device)
