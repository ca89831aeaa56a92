import numpy as np
import pytest
import torch

from plait.neural.columns import Column
from plait.neural.hints import Hints
from plait.nn.guidance import guided
from plait.nn.memory import Memory, joined
from plait.system import Budget, Job, Machine


def test_the_gradient_gains_that_of_the_first_heads_cross_entropy():
    torch.manual_seed(0)
    energies, errors = torch.randn(2, 3, 4, 5, requires_grad=True), torch.randn(2, 3, 4, 5)
    hints = torch.rand(2, 4, 5) * (torch.rand(2, 4, 5) < 0.3)
    same = guided(energies, hints)
    assert torch.equal(same, energies)
    whole = (energies * errors).sum() - (energies[:, 0].log_softmax(-1) * hints).sum()
    found, expected = (
        torch.autograd.grad(same, energies, errors),
        torch.autograd.grad(whole, energies),
    )
    torch.testing.assert_close(found, expected)


def test_a_join_keeps_hints_at_their_places():
    plain = Memory(torch.zeros(1, 2, 4), torch.ones(1, 2, dtype=torch.bool))
    hinted = plain._replace(hints=torch.tensor([[[1.0], [2.0]]]))
    assert joined([plain, hinted, plain]).hints.flatten().tolist() == [0, 0, 1, 2, 0, 0]
    assert joined([plain, plain]).hints is None


def test_a_target_token_shares_the_weight_among_its_links():
    hints = Hints({7: np.array([[0, 1], [2, 1], [1, 0]])}, 0.5).padded(np.array([3, 7]), 3, 2)
    assert not hints[0].any()
    assert hints[1].tolist() == [[0, 0.25], [0.5, 0], [0, 0.25]]


@pytest.mark.parametrize(
    ("budget", "length", "pairs"),
    [
        (Budget(minutes=0.5), 9, 30_000),
        (Budget(minutes=0.5), 99, 1_200),
        (Budget(minutes=3.2), 9, 32_000),
        (Budget(minutes=3.9), 9, 32_000),
        (Budget(steps=1_700), 9, 34_000),
    ],
)
def test_the_pairs_aligned_follow_the_budget_and_their_length(budget, length, pairs, monkeypatch):
    monkeypatch.setattr("plait.neural.hints.align", lambda source, *_: source)
    column = Column([[[3] * length] * 40_000])
    job = Job(None, None, Machine(1), budget, 1, None, None, None)
    assert len(Hints.find(column, column, 1.0, job).links) == pairs


@pytest.mark.parametrize(("most", "rows"), [(1000, 300), (100, 100)])
def test_hints_link_the_tokens_that_translate_each_other(most, rows, monkeypatch):
    monkeypatch.setattr("plait.neural.hints._MOST_PAIRS", most)
    random = np.random.default_rng(0)
    sources = [random.choice(range(3, 23), 4, replace=False).tolist() for _ in range(300)]
    targets = [[100 + token for token in reversed(tokens)] for tokens in sources]
    job = Job(None, None, Machine(1), Budget(steps=1), 1, None, None, None)
    links = Hints.find(Column([sources]), Column([targets]), 1.0, job).links
    assert len(links) == rows
    assert max(links) > 290
    assert np.mean(np.concatenate(list(links.values())).sum(axis=1) == 3) > 0.9
