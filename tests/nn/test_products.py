"""Training's int8 products against PyTorch's."""

import pytest
import torch
import torch.nn.functional as F

from plait.nn.int8.products import linear, product
from plait.nn.loss import cross_entropy


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def assert_near(found, exact, share=0.05):
    assert found.shape == exact.shape
    assert (found - exact).norm() <= share * exact.norm()


@pytest.mark.parametrize("rows", [0, 1, 3, 16, 101])
@pytest.mark.parametrize(("inputs", "outputs"), [(16, 16), (80, 144)])
def test_a_layer_and_its_gradients(rows, inputs, outputs):
    shapes = (1, rows, inputs), (outputs, inputs), (outputs,)
    given = [torch.randn(shape, requires_grad=True) for shape in shapes]
    ours, theirs, errors = linear(*given), F.linear(*given), torch.randn(1, rows, outputs)
    assert_near(ours, theirs)
    for pair in zip(*(torch.autograd.grad(y, given, errors) for y in (ours, theirs)), strict=True):
        assert_near(*pair)


def test_a_slice_can_be_multiplied_and_added_on():
    a, b, before = torch.randn(9, 64)[:, 16:48], torch.randn(32, 16), torch.randn(9, 16)
    onto = before.clone()
    product(a, b, onto)
    assert_near(onto, before + a @ b)


@pytest.mark.parametrize("is_turned", [False, True])
def test_numbers_too_small_for_a_byte_still_count(is_turned):
    a = torch.full((16, 4096), 1e-3)
    a[:, 0] = 1
    a = a.T.contiguous().T if is_turned else a
    assert_near(product(a, torch.ones(4096, 16)), torch.full((16, 16), 5.095))


def test_a_shape_that_the_kernels_cannot_take_is_refused():
    with pytest.raises(ValueError, match="cannot multiply"):
        product(torch.ones(3, 16), torch.ones(16, 17))


def test_the_loss_and_its_gradients():
    given = torch.randn(700, 32, requires_grad=True), (torch.randn(50, 32) / 4).requires_grad_()
    labels = torch.randint(50, (700,))
    ours, theirs = cross_entropy(*given, labels, 0.1, product), cross_entropy(*given, labels, 0.1)
    assert_near(ours, theirs, 0.002)
    for pair in zip(*(torch.autograd.grad(loss, given) for loss in (ours, theirs)), strict=True):
        assert_near(*pair, 0.08)
