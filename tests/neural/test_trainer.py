import copy
import math
from typing import NamedTuple

import pytest
import safetensors.torch
import torch

from plait.errors import PlaitError
from plait.neural.hardware import Workers
from plait.neural.optimizer import OptimizerSettings, orthogonalize
from plait.neural.team import Team
from plait.neural.trainer import Trainer
from plait.nn.leaves import Linear


class Points(NamedTuple):
    x: torch.Tensor

    @property
    def size(self):
        return len(self.x)


def squares(model, batch):
    return (model(batch.x.to(model.weight.dtype)) - 1).square().sum()


@pytest.fixture
def make():
    torch.manual_seed(0)
    with Workers(2) as workers:

        def make(kind="adam", precision=torch.float32):
            model = Linear(8, 4)
            model.weight.data.normal_()
            settings = OptimizerSettings(kind, 0.05, 0.1, warmup=1, cooldown=0.5)
            return Trainer(
                model, lambda b: squares(model, b), settings, precision, workers, Team(), 1
            )

        yield make


def test_adam_in_shards_equals_torch_on_the_whole_batch(make):
    trainer = make()
    twin = copy.deepcopy(trainer.model)
    theirs = torch.optim.AdamW(twin.parameters(), 0.05, (0.9, 0.98), 1e-9, 0.1)
    for x in torch.randn(5, 10, 8):
        trainer.step([Points(x[:3]), Points(x[3:])], done=0)
        theirs.zero_grad()
        (squares(twin, Points(x)) / 10).backward()
        torch.nn.utils.clip_grad_norm_(twin.parameters(), 1)
        theirs.step()
    torch.testing.assert_close(trainer.weights()["weight"], twin.weight)


@pytest.mark.parametrize("precision", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("kind", ["adam", "muon"])
def test_the_loss_falls(make, kind, precision):
    trainer, batch = make(kind, precision), Points(torch.randn(6, 8))
    losses = [trainer.step([batch], step / 300)[0] for step in range(300)]
    assert losses[-1] < losses[0] / 20
    assert trainer.weights()["weight"].dtype == torch.float32


def test_a_non_finite_loss_is_skipped_and_then_stops_the_run(make):
    trainer, bad = make(), Points(torch.full((2, 8), math.nan))
    before = trainer.weights()
    for _ in range(9):
        assert trainer.step([bad], 0) == (0, 0)
    torch.testing.assert_close(trainer.weights(), before)
    assert trainer.step([Points(torch.ones(2, 8))], 0)[1] == 2
    with pytest.raises(PlaitError, match="no longer a finite number"):
        for _ in range(10):
            trainer.step([bad], 0)


@pytest.mark.parametrize("shape", [(32, 96), (96, 32)])
def test_orthogonalize_evens_out_singular_values(shape):
    torch.manual_seed(0)
    u, _, v = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    matrix = u * torch.logspace(2, 0.7, 32) @ v
    result, same, zeros = orthogonalize(torch.stack([matrix, matrix / 1024, 0 * matrix]))
    values = (u.T @ result @ v.T).diagonal()
    assert values.min() > 0.6
    assert values.max() < 1.4
    torch.testing.assert_close(same, result)
    assert not zeros.any()


@pytest.mark.parametrize(
    ("step", "done", "rate"),
    [(0, 0, 0.025), (39, 0.01, 1), (500, 0.5, 1), (750, 0.75, 0.5), (2, 0.2, 1)],
)
def test_schedule(step, done, rate):
    assert OptimizerSettings("adam", 1, 0, 40, 0.5).schedule(step, done) == pytest.approx(rate)


@pytest.mark.parametrize("size", [1e-30, 1e-20, 1e-13, 1e-9])
def test_a_vanishing_gradient_is_not_blown_up(size):
    assert orthogonalize(size * torch.randn(1, 32, 16)).abs().max() <= 1.1


@pytest.mark.parametrize("kind", ["adam", "muon"])
@pytest.mark.parametrize("place", ["cpu", "gpu"])
def test_stacks_take_over_a_run_and_make_the_same_updates(kind, place, request, monkeypatch):
    device = "cpu" if place == "cpu" else request.getfixturevalue("gpu")
    torch.manual_seed(0)
    model = torch.nn.Sequential(*(Linear(8, 8, norm=True, bias=True) for _ in range(4)))
    for layer in model:
        layer.weight.data.normal_(0, 0.3)
    model[3].learning_rate = 0.001
    settings, batches = OptimizerSettings(kind, 0.01, 0.1, 1, 0.5), torch.randn(4, 2, 30, 8)

    def train(device, batches, state=None):
        own = copy.deepcopy(model).to(device)
        with Workers(1) as workers:
            setting = torch.float32, workers, Team(), 1
            trainer = Trainer(own, lambda b: (own(b.x) - 1).square().sum(), settings, *setting)
            if state:
                trainer.restore(state)
            for shards in batches.to(device):
                trainer.step([Points(x) for x in shards], 0)
        return trainer

    half, whole = train("cpu", batches[:2]), train("cpu", batches)
    monkeypatch.setattr("plait.neural.trainer._UNSTACKED", set())
    stacked = train(device, batches[2:], half.state())
    assert (len(whole.optimizers), len(stacked.optimizers)) == (12, 4)
    saved = safetensors.torch.load(safetensors.torch.save(stacked.state()))
    torch.testing.assert_close(saved, whole.state(), atol=2e-3 if place == "gpu" else 1e-4, rtol=0)
