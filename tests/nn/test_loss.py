import pytest
import torch
import torch.nn.functional as F

from plait.nn.dropout import dropout, dropping
from plait.nn.loss import cross_entropy


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
def test_loss_and_gradients_equal_torch(smoothing):
    torch.manual_seed(0)
    inputs = torch.randn(700, 16, requires_grad=True), torch.randn(50, 16, requires_grad=True)
    labels = torch.randint(50, (700,))
    ours = cross_entropy(*inputs, labels, smoothing)
    theirs = F.cross_entropy(F.linear(*inputs), labels, reduction="sum", label_smoothing=smoothing)
    torch.testing.assert_close(ours, theirs)
    gradients = (torch.autograd.grad(3 * loss, inputs) for loss in (ours, theirs))
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-4)


def test_dropout_keeps_the_mean_and_follows_its_seed():
    x = torch.ones(300, 200)

    def thinned(seed):
        with dropping(seed):
            return dropout(x, 0.25)

    assert (thinned(1) == 0).float().mean() == pytest.approx(0.25, abs=0.01)
    assert thinned(1).mean() == pytest.approx(1, abs=0.02)
    assert torch.equal(thinned(1), thinned(1))
    assert not torch.equal(thinned(1), thinned(2))
    assert dropout(x, 0.25) is x
