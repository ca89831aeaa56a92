"""Each int8 kernel against its PyTorch twin."""

import os
import platform
import subprocess
import sys

import numpy as np
import pytest
import torch

from plait.nn import layers, leaves
from plait.nn.int8 import twins
from plait.nn.memory import Grid, Table


@pytest.fixture(autouse=True)
def _seeded_and_frozen():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def linear(inputs, outputs, **options):
    layer = leaves.Linear(inputs, outputs, **options).requires_grad_(False)
    for parameter in layer.parameters():
        parameter.normal_()
    return layer


@pytest.mark.parametrize("rows", [1, 5, 48, 131])
@pytest.mark.parametrize(("inputs", "outputs"), [(16, 16), (256, 80), (528, 192)])
@pytest.mark.parametrize("extras", [False, True])
def test_linear(rows, inputs, outputs, extras):
    layer = linear(inputs, outputs, norm=extras, relu=extras)
    x = 3 * torch.randn(rows, 1, inputs) + 1
    residual = torch.randn(rows, 1, outputs) if extras else None
    exact = layer(x, residual)
    assert (twins.Linear(layer)(x, residual) - exact).norm() < 0.03 * exact.norm()


@pytest.mark.parametrize("bias", [False, True])
def test_norm(bias):
    layer, x = leaves.Norm(48, bias).requires_grad_(False), 3 * torch.randn(5, 2, 48) + 1
    for parameter in layer.parameters():
        parameter.normal_()
    torch.testing.assert_close(twins.Norm(layer)(x), layer(x))


@pytest.mark.parametrize("positions", ["rotary", "sinusoidal"])
def test_embedding(positions):
    layer = layers.Embedding(9, layers.Shape(48, 1, 16, 0.1, positions)).requires_grad_(False)
    layer.weight.normal_()
    tokens = torch.randint(9, (2, 5))
    assert torch.equal(twins.Embedding(layer)(tokens, 3), layer(tokens, 3))


def test_a_row_gives_the_same_bits_in_any_batch():
    layer, x = twins.Linear(linear(64, 64, norm=True)), torch.randn(99, 64)
    assert torch.equal(layer(x), torch.cat([layer(row[None]) for row in x]))


def test_a_row_of_zeros_gives_zeros():
    assert not twins.Linear(linear(32, 32, norm=True))(torch.zeros(2, 32)).any()


@pytest.mark.parametrize("width", [32, 96, 128])
def test_rotation_makes_products_depend_on_distance_alone(width):
    rotate, x = leaves.Rotate(heads=2), torch.randn(3, 5, 2 * width)[..., :width]
    torch.testing.assert_close(twins.Rotate(rotate)(x, 70), rotate(x, 70))
    near, far = rotate(x, 0), rotate(x, 70)
    torch.testing.assert_close(near @ near.mT, far @ far.mT, atol=1e-3, rtol=0)
    assert not torch.allclose(near @ near.mT, x @ x.mT, atol=1e-3)


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize(("length", "width"), [(1, 96), (16, 32), (37, 96), (6, 128), (7, 160)])
def test_attention_over_a_grid(length, width, causal):
    mask = torch.rand(3, length) < (2 if causal else 0.7)  # a join leaves holes
    mask[:, 0] = True
    arguments = *torch.randn(3, length, 3 * width).chunk(3, -1), Grid(mask, causal)
    attend = leaves.Attend(heads=2)
    torch.testing.assert_close(
        twins.Attend(attend)(*arguments), attend(*arguments), atol=1e-4, rtol=0
    )


def test_attention_over_a_table():
    table = Table(np.array([[4, 0, 7], [2, 0, 0]]), np.array([3, 1]), np.array([1, 0, 0]))
    queries, keys, values = torch.randn(3, 1, 32), torch.randn(9, 1, 32), torch.randn(9, 1, 32)
    attend = leaves.Attend(heads=2)
    contexts = twins.Attend(attend)(queries, keys, values, table)
    torch.testing.assert_close(contexts, attend(queries, keys, values, table), atol=1e-4, rtol=0)
    torch.testing.assert_close(contexts[0], values[2])


@pytest.mark.parametrize(("tokens", "count"), [(3, 3), (64, 7), (1001, 40)])
def test_top(tokens, count):
    top, states = leaves.Top(torch.randn(tokens, 64) / 4), torch.randn(50, 64)
    scores, ids = twins.Top(top)(states, count)
    exact = (states @ top.weight.T).log_softmax(-1).numpy()
    np.testing.assert_allclose(scores, top(states, count)[0], atol=0.15)
    np.testing.assert_allclose(scores, np.take_along_axis(exact, ids, 1), atol=0.15)
    assert all(len(set(row)) == count for row in ids)


@pytest.mark.parametrize("count", [1, 7, 15, 16, 17])
@pytest.mark.parametrize("layout", ["random", "tied", "one lane"])
def test_the_few_best_tokens_are_the_head_of_the_whole_ranking(count, layout):
    weight, states = torch.randn(400, 64) / 4, torch.randn(50, 64)
    if layout == "tied":
        weight = weight[torch.randint(3, (400,))]
    elif layout == "one lane":
        weight[::16] *= 10
    top = twins.Top(leaves.Top(weight))
    for few, whole in zip(top(states, count), top(states, 400), strict=True):
        np.testing.assert_array_equal(few, whole[:, :count])


_EXTREMES = """
import numpy as np
from plait.nn.int8 import kernels, vectors
random = np.random.default_rng(0)
w = random.choice([-64, 64, 64, 3], (80, 64)).astype(np.float32)
out, nothing = np.empty((8, 80), np.float32), np.empty((0, 0), np.float32)
(packed, columns), scales, errors = kernels.pack(w), np.ones(8, np.float32), []
for is_coarse, most in (False, 255), (True, 127):
    x = random.choice([1, most, most, 7], (8, 64)).astype(np.uint8)
    kernels.multiply(x.view(np.int8), scales, is_coarse, packed, columns, False, nothing, out)
    errors.append(np.abs(out - (x.astype(int) - vectors.OFFSET) @ w.T).max())
print(max(errors))
"""


@pytest.mark.parametrize("features", [None, "+avx2", ""], ids=["native", "avx2", "portable"])
def test_every_instruction_set_is_exact_on_extreme_bytes(features, tmp_path):
    environment = dict(os.environ)
    if features is not None:
        if features and not torch.cpu.get_capabilities().get("avx2"):
            pytest.skip(f"this {platform.machine()} processor has no AVX2")
        environment |= {
            "NUMBA_CPU_NAME": "generic",
            "NUMBA_CPU_FEATURES": features,
            "NUMBA_CACHE_DIR": str(tmp_path),
        }
    error = subprocess.check_output([sys.executable, "-c", _EXTREMES], env=environment)
    assert float(error) == 0
