import numpy as np
import pytest
import torch

from plait.nn.decoder import TransformerDecoder, TransformerDecoderSettings
from plait.nn.int8.replay import Replay, replayed
from plait.nn.int8.tape import ROWS
from plait.nn.int8.twins import quantize
from plait.nn.layers import Shape, initialize
from plait.nn.memory import Memory
from plait.nn.reads import ReadSettings


def quantized(fusion, positions="rotary", **style):
    reads = ReadSettings(("b",)), ReadSettings(("a", "b"), fusion)
    shape = Shape(64, 2, 96, 0.0, positions, **style)
    decoder = TransformerDecoder(TransformerDecoderSettings(reads, 2), shape, {"a": 64, "b": 32})
    initialize(decoder, 0)
    quantize(decoder.requires_grad_(False))
    return decoder


@pytest.mark.parametrize(
    ("positions", "style"),
    [
        ("rotary", {}),
        ("sinusoidal", {}),
        ("sinusoidal", {"style": "marian", "activation": "swish"}),
    ],
)
def test_a_replayed_step_equals_the_usual_one_to_the_bit(positions, style):
    torch.manual_seed(0)
    usual, random = quantized("sum", positions, **style), np.random.default_rng(0)
    memories = {
        name: Memory(
            torch.randn(3, size, width), torch.arange(size) < torch.tensor([[2], [4], [1]])
        )
        for name, size, width in (("a", 4, 64), ("b", 7, 32))
    }
    decoders = usual, Replay(usual)
    states, before = [decoder.start(memories, 5) for decoder in decoders], 3
    for rows in 3, 2 * ROWS + 5, 40, 1:  # past the caches' room, and past one block of rows
        x, parents = torch.randn(rows, 1, 64), np.sort(random.integers(before, size=rows))
        expected, found = (d.step(x, parents, s) for d, s in zip(decoders, states, strict=True))
        assert torch.equal(found, expected)
        before = rows


@pytest.mark.parametrize("fusion", ["concat", "hierarchical"])
def test_a_step_that_needs_more_than_the_kernels_is_not_recorded(fusion):
    decoder = quantized(fusion)
    assert replayed(decoder) is decoder


def test_the_keys_of_a_token_are_counted_to_the_byte():
    decoder, mask = Replay(quantized("sum")), torch.ones(1, 1, dtype=torch.bool)
    memories = {"a": Memory(torch.zeros(1, 1, 64), mask), "b": Memory(torch.zeros(1, 1, 32), mask)}
    assert decoder.key_bytes == decoder.start(memories, 1).stores.keys.nbytes


def test_a_step_reuses_the_room_of_results_that_it_has_finished_with():
    residual, projected, rotated, context = 64, 3 * 64, 2 * 64, 64
    assert Replay(quantized("sum")).features <= 2 * (residual + projected + rotated + context)
