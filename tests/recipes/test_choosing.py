import json

import pytest

import plait
from plait.combination.pipeline import Pipeline
from plait.combination.reranking import Reranker, RerankSettings, Vote
from plait.recipes import choosing, folder
from plait.recipes.plan import Plan
from plait.recipes.sizing import Facts


@pytest.mark.parametrize(
    ("knowledge", "tokens", "minutes", "rivals"),
    [
        ([], 300_000, 1, ["smt"]),
        ([], 300_000, 20, ["smt", "hiero"]),
        ([], 900_000, 0.2, []),
        ([], 20_000_000, 30, []),
        (["apertium:br-fr"], 300_000, 20, ["smt_apertium", "smt", "hiero"]),
        (["smt"], 300_000, 20, ["smt", "hiero"]),
    ],
)
def test_rivals_follow_the_corpus_and_the_budget(knowledge, tokens, minutes, rivals):
    plan = Plan.of({}, knowledge)
    contest = choosing.with_rivals(plan, Facts(tokens, 100), minutes, threads=2)
    assert list(contest.inner) == rivals
    assert contest.reads == plan.reads


@pytest.fixture(scope="module")
def default(toy, tmp_path_factory):
    """With too little time for the network to catch up."""
    model = tmp_path_factory.mktemp("default") / "model"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(choosing, "_SETTING_UP", 0.5)
        options = {"source": "de", "target": "en", "minutes": 0.05, "quiet": True, "device": "cpu"}
        plait.train(toy.corpus, output=model, **options)
    return model


def test_the_default_is_no_worse_than_anything_that_it_tried(default, toy):
    card = json.loads((default / "card.json").read_text())
    tried = card["views"] | card["left_out"]
    assert {"smt", "network"} <= {*tried, card["chosen"]}
    for view in tried.values():
        assert sum(view["scores"].values()) <= sum(card["dev"]["scores"].values())
        assert 0 < view["p"]["bleu"] <= 1
    sources, targets = zip(*toy.unseen, strict=True)
    found = plait.load(default).translate(sources)
    assert sum(a == b for a, b in zip(found, targets, strict=True)) > 90
    for page in "README.md", "card.html":
        assert "What helped" in (default / page).read_text(encoding="utf-8")


@pytest.fixture
def reranked(model, toy, tmp_path):
    """A model that chooses between a network and phrases."""
    phrases = toy.train(tmp_path / "phrases", recipe="pbmt")
    systems = {"smt": phrases.system, "network": plait.load(model).system}
    recipe = RerankSettings(dict.fromkeys(systems, Vote(4, words=1, phrases=1)), length=-2)
    folder.write(folder.whole(Pipeline(systems, Reranker(recipe)), phrases.profile), tmp_path / "m")
    return tmp_path / "m"


def test_a_reranked_model_opens_and_its_network_can_be_fine_tuned(reranked, toy, tmp_path):
    source, target = toy.unseen[0]
    assert plait.load(reranked).translate([source, "", "***"]) == [target, "", "***"]
    toy.train(tmp_path / "tuned", init=reranked)
    card = json.loads((tmp_path / "tuned" / "card.json").read_text())
    assert card["fine_tuned"]
    assert {*card["views"], *card["left_out"], card["chosen"]} >= {"smt", "network"}


def test_exporting_a_reranked_model_points_to_its_network(reranked, tmp_path):
    with pytest.raises(plait.PlaitError, match=r"views.network"):
        plait.export(reranked, tmp_path / "exported")
    plait.export(reranked / "views" / "network", tmp_path / "exported")
    assert (tmp_path / "exported" / "model.bin").exists()
