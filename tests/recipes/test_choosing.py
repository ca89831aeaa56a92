import json

import pytest

import plait
from plait.api.training.order import Order
from plait.combination.pipeline import Pipeline
from plait.combination.reranking import Reranker, RerankSettings, Vote
from plait.recipes import choosing, folder, rivals, seen, tables
from plait.recipes.card import Card
from plait.recipes.memo import Remembered
from plait.recipes.plan import Plan
from plait.recipes.sizing import Facts
from plait.system import Budget, Languages, Machine


@pytest.mark.parametrize(
    ("knowledge", "tokens", "minutes", "names"),
    [
        ([], 300_000, 1, ["smt"]),
        ([], 300_000, 20, ["smt", "hiero"]),
        ([], 900_000, 0.2, []),
        ([], 20_000_000, 30, []),
        (["apertium:br-fr"], 300_000, 20, ["smt_apertium", "smt", "hiero"]),
        (["smt"], 300_000, 20, ["smt", "hiero"]),
        (["mine=smt"], 300_000, 1, ["mine", "hiero"]),
        ([], 2_000_000, 10, ["smt"]),
    ],
)
def test_rivals_follow_the_corpus_and_the_budget(knowledge, tokens, minutes, names):
    plan = Plan.of({}, knowledge)
    contest = rivals.with_rivals(plan, Facts(tokens, 100), minutes, threads=2)
    assert list(contest.inner) == names
    assert contest.reads == plan.reads


@pytest.fixture(scope="module")
def default(toy, tmp_path_factory):
    """With too little time for the network to catch up."""
    model = tmp_path_factory.mktemp("default") / "model"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rivals, "_SETTING_UP", 0.5)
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
    assert "smt" in json.loads((default / "seen.json").read_text())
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
    files = folder.whole(Pipeline(systems, Reranker(recipe)), phrases.profile)
    folder.write(files | seen.files({"smt": seen.by_model(tmp_path / "phrases")}), tmp_path / "m")
    return tmp_path / "m"


def test_a_reranked_model_opens_and_its_network_can_be_fine_tuned(reranked, toy, tmp_path):
    source, target = toy.unseen[0]
    assert plait.load(reranked).translate([source, "", "***"]) == [target, "", "***"]
    toy.train(tmp_path / "tuned", init=reranked)
    card = json.loads((tmp_path / "tuned" / "card.json").read_text())
    assert card["fine_tuned"]
    assert {*card["views"], *card["left_out"], card["chosen"]} >= {"smt", "network"}


def test_a_voter_that_knows_the_new_dev_set_is_trained_anew(reranked, toy, tmp_path):
    with pytest.raises(plait.PlaitError, match=r"(?s)view smt of .* the dev set.* --with smt,"):
        toy.train(tmp_path / "tuned", init=reranked, seed=2)
    toy.train(tmp_path / "tuned", init=reranked, seed=2, knowledge="smt")


def test_a_run_that_is_stopped_while_weighing_is_finished_by_the_next(toy, tmp_path, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    options = {"knowledge": f"dictionary:{toy.dictionary}", "settings": {"choose": True}}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(choosing, "weigh", stop)
        toy.train(tmp_path / "m", **options)
    assert plait.load(tmp_path / "m").translate(["Ein hund."]) == ["One dog."]
    assert not Card.find(tmp_path / "m").finished
    toy.train(tmp_path / "m", **options)
    assert Card.find(tmp_path / "m").finished


def test_a_view_that_was_left_out_is_named_as_such(toy, tmp_path):
    toy.train(tmp_path / "m", recipe="pbmt", knowledge="notes=memory")
    assert plait.load(tmp_path / "m").system.reads == ("source",)
    with pytest.raises(plait.PlaitError, match="does without notes"):
        plait.load(tmp_path / "m", knowledge=f"notes=dictionary:{toy.dictionary}")


def test_a_memory_joins_a_recipes_own_systems():
    plan = Plan.of(tables.read("vosc"), ["memory"])
    assert plan.reads == ["smt", "hiero", "transformer", "memory"]


@pytest.mark.parametrize(
    ("settings", "is_open"), [({"views.memory.set.least": 0.7}, True), ({"model.width": 64}, False)]
)
def test_only_a_setting_of_the_network_turns_the_default_off(settings, is_open):
    asked = {"recipe": None, "settings": settings, "knowledge": ["memory"], "init": None}
    assert Order.of(Languages("de", "en"), Budget(1), 1, Machine(1), **asked).is_open == is_open


def test_each_list_is_decoded_once(model, monkeypatch):
    system = plait.load(model).system
    cached, views = Remembered(system), {"source": ["Ein hund.", "Der baum.", "Ein hund."]}
    lists = system.propose_from(views, count=4)
    assert cached.propose_from(views, count=4) == lists
    monkeypatch.setattr(system, "propose_from", lambda *_: pytest.fail("decoded again"))
    assert cached.propose_from({"source": ["Der baum."]}, count=4) == lists[1:2]


def test_whatever_needs_a_network_finds_a_reranked_models(reranked, model, toy, tmp_path, run):
    status, _, message = run("export", reranked, "-o", tmp_path / "exported")
    assert not status and "the network alone" in message
    assert (tmp_path / "exported" / "model.bin").exists()

    treebank = tmp_path / "de.conllu"
    blocks = (
        "".join(f"{n}\t{w}\t_\t_\t_\t_\t{n - 1}\tdep\t_\t_\n" for n, w in enumerate(s.split(), 1))
        for s, _ in toy.unseen[:20]
    )
    treebank.write_text("\n".join(blocks), "utf-8")
    found = plait.analyze_rsa(treebank, {"plain": model, "reranked": reranked}, worst=100)
    assert found.whole.models["reranked"] == pytest.approx([1])
    options = {"splits": 1, "settings": {"frozen.epochs": 1}, "quiet": True}
    assert plait.analyze_probe(treebank, frozen=reranked, **options).probes["frozen"].weights

    with pytest.raises(plait.PlaitError, match="of kind statistical"):
        plait.export(tmp_path / "phrases", tmp_path / "other")
