"""The predictor for a CPU."""

from typing import Any

from plait.nn.int8 import twins
from plait.nn.int8.replay import Replay
from plait.nn.memory import Indices
from plait.nn.network import Network
from plait.nn.predictor import Found, Predictor

_CACHE_BYTES = 8 << 20  # for a thread's keys, which every step reads
_LEAST_TOKENS = 640  # in a batch: with fewer, the weights would be read for too few rows


class Int8Predictor(Predictor):
    """Runs on the leaves' twins. With a decoder that is on a tape, a step never makes a tensor."""

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        twins.quantize(self)
        self._parts: tuple[Any, Any, Any] = network.embedding, network.decoder, self.top
        if type(network.decoder) is Replay:  # others spend too long in Python for small batches
            self.most_tokens = max(_CACHE_BYTES // network.decoder.key_bytes, _LEAST_TOKENS)

    def step(self, state: Any, at: int, parents: Indices, tokens: Indices, count: int) -> Found:
        embedding, decoder, top = self._parts
        if type(decoder) is not Replay:
            return super().step(state, at, parents, tokens, count)
        x = embedding.rows(self.previous(at, tokens), at)[:, 0]
        scores, rows = top.best(decoder.step_rows(x, parents, state), min(count, self.choices))
        return scores, self.tokens[rows]
