"""The script's plan at the paper's scale, and its report on made-up results."""

import json
import random

import pytest
import torch
import uyghur
from lab import Lab
from splits import Splits

from plait.neural.hardware import Hardware
from plait.nn.network import Network
from plait.recipes import sizing, tables
from plait.recipes.plan import Plan
from plait.system import Budget

CHARACTERS = "今年就业政策的另一个特点是与岗位配套出台规模数量大超过了往"


@pytest.fixture
def text():
    chance = random.Random(0)
    pairs = [(f"sentence {n}", "".join(chance.sample(CHARACTERS, 12))) for n in range(90)]
    return Splits("ug", "zh", pairs[:40], pairs[40:50], pairs[50:])


def test_each_single_system_is_trained_once_on_pairs_that_no_combiner_learns_from(text, tmp_path):
    lab = Lab(tmp_path, dry=True)
    systems = uyghur.train(lab, text, uyghur.SCALES["paper"]).systems
    trained = [run for run in lab.runs.values() if not run.weights]
    assert sum(not run.views for run in trained) == 7
    assert sum(run.recipe == "uyghur-musc" for run in trained) == 4 + 6
    assert sum(run.recipe == "uyghur-vosc" for run in trained) == 3
    for run in trained:
        for view in run.views.values():
            assert sorted(view.text.train + run.text.train) == sorted(text.train)
            assert set(run.text.train) <= set(view.text.test)
    hybrid = systems["HBSC, 7 systems"]
    assert len(hybrid.views) == 9 and hybrid.weights == systems["VOSC, Group 2"]


@pytest.mark.parametrize("scale", uyghur.SCALES)
def test_every_network_builds(scale, text, tmp_path):
    lab = Lab(tmp_path, dry=True)
    uyghur.train(lab, text, uyghur.SCALES[scale])
    for run in lab.runs.values():
        if run.recipe.startswith("uyghur") and not run.weights:
            given = tables.merge(tables.read(run.recipe), tables.nest(run.settings))
            plan = Plan.of(given, lab.arguments(run)["knowledge"])
            sizes = sizing.Facts(1_000, 30), Budget(steps=run.steps), Hardware.find("cpu")
            recipe = sizing.complete(plan.tables, *sizes, views=plan.reads)
            assert set(recipe.views) == {"source", *run.views}
            Network(recipe, recipe.vocabulary.size, torch.arange(9))


def test_the_choice_of_fusion_and_the_verdicts_follow_the_results(
    text, tmp_path, monkeypatch, capsys
):
    def pretend(lab, run):
        rates = {"HBSC": 0.05, "parallel": 0.2, "flat": 0.8, "Swapped": 0.7}
        rate = next((rate for word, rate in rates.items() if word in run.label), 0.4)
        chance = random.Random(0)
        output = [
            "".join(one if chance.random() >= rate else "错" for one in line)
            for line in run.text.references
        ]
        card = {"seed": run.seed, "dev": {"scores": {"bleu": 1 - rate}}, "data": {"train": 20}}
        (lab.folder / "runs").mkdir(exist_ok=True)
        record = {"output": output, "card": card, "seconds": 1}
        (lab.folder / f"{lab.model(run)}.json").write_text(json.dumps(record))

    text.write(tmp_path)
    monkeypatch.setattr(Lab, "_do", pretend)
    uyghur.experiment(Lab(tmp_path / "out"), tmp_path, "quick")
    printed = capsys.readouterr().out
    assert "chose the parallel fusion" in printed
    for line in (
        "[48.42]",
        "[+1.71]",
        "[+0.66]",
        "[+12.5]",
        "| Hierarchical fusion is the best | not held",
        "| Flat is the worst | held",
        "| Group 1: MUSC loses to the best single system | not held",
        "| Group 2: the voter trained on group 2 is the better | held",
        "| Group 3: the voter trained on group 2 is the better | not held",
        "| HBSC over all seven beats MUSC and VOSC | held",
    ):
        assert line in printed
