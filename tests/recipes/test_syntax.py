"""How --with encoder: and --with tree: fit into recipes."""

import pytest

from plait.errors import PlaitError
from plait.neural.hardware import Hardware
from plait.recipes import sizing, tables
from plait.recipes.plan import Plan
from plait.recipes.syntax import with_encoder
from plait.system import Budget

CPU = Hardware.find("cpu")


def completed(given, views=(), trees=(), budget=None, init=None):
    facts, budget = sizing.Facts(100_000, 80), budget or Budget(steps=1)
    return sizing.complete(given, facts, budget, CPU, 1, init, [*views, *trees], trees)


def kinds(recipe):
    return {name: encoder.__struct_config__.tag for name, encoder in recipe.encoders.items()}


@pytest.mark.parametrize("name", [None, "transformer", "gru", "vosc"])
def test_any_recipe_takes_an_encoder_and_a_tree_beside_other_views(name):
    given = with_encoder(Plan.of(tables.read(name)).tables if name else {}, "C:/bert:tuned")
    recipe = completed(given, ["hint"], ["tree"])
    assert list(kinds(recipe))[:3] == ["pretrained", "blend", "source"]
    assert (recipe.encoders["pretrained"].name, recipe.encoders["pretrained"].tuned) == (
        "C:/bert",
        True,
    )
    assert recipe.encoders["source_with_graph"].over == ("source", "tree_graph")
    assert recipe.decoder.inputs[0] == "source_with_graph"
    assert recipe.embedded == ["source", "hint"]
    assert completed({}, ["hint"], ["tree"], init=recipe).encoders == recipe.encoders


def test_the_graph_that_a_tree_adds_can_be_adjusted():
    recipe = completed(tables.nest({"encoders.tree_graph.labels": True}), trees=["tree"])
    assert recipe.encoders["tree_graph"].labels and recipe.encoders["tree_graph"].over == "source"


@pytest.mark.parametrize("name", ["sgbc", "sgbd"])
def test_a_graph_is_over_the_pretrained_encoder_or_else_plaits_own(name):
    given = tables.read(name)
    assert kinds(completed(given, trees=["tree"]))["source"] == "transformer"
    found = kinds(completed(with_encoder(given, "bert"), ["hint"], ["tree"]))
    assert (found["source"], found["hint"], found["graph"]) == ("pretrained", "transformer", "gat")


@pytest.mark.parametrize("variant", ["", "-c", "-d"])
@pytest.mark.parametrize(
    ("name", "model", "width", "heads"),
    [
        ("de", "google-bert/bert-base-german-cased", 768, 4),
        ("ru", "DeepPavlov/rubert-base-cased", 768, 4),
        ("zh", "hfl/chinese-bert-wwm-ext", 768, 6),
        ("xlmr", "FacebookAI/xlm-roberta-large", 1024, 4),
    ],
)
def test_the_papers_recipes_have_its_settings(name, model, width, heads, variant):
    recipe = completed(tables.read(f"sgb-{name}{variant}"), trees=["tree"] if variant else [])
    source = recipe.encoders["source"]
    assert (source.name, source.tuned, source.states, source.learning_rate) == (
        model,
        True,
        "last",
        2e-5,
    )
    assert (recipe.model.width, recipe.model.heads, recipe.decoder.layers) == (width, 8, 6)
    assert (
        recipe.decoder.inputs
        == {"": ("source",), "-c": ("both",), "-d": ("both", "syntax")}[variant]
    )
    if variant:
        graph = recipe.encoders["graph"]
        assert (graph.layers, graph.heads, graph.activation, graph.residual) == (
            2,
            heads,
            "sigmoid",
            False,
        )


@pytest.mark.parametrize(
    ("what", "minutes", "tuned"),
    [("x", 10, False), ("x", 600, True), ("x:tuned", 10, True), ("x:frozen", 600, False)],
)
def test_an_encoder_is_tuned_if_the_budget_can_afford_it(monkeypatch, what, minutes, tuned):
    monkeypatch.setattr(sizing, "weights_in", lambda *_: 85_000_000)
    monkeypatch.setattr(Hardware, "flops", lambda _: 8e11)
    recipe = completed(with_encoder({}, what), budget=Budget(minutes))
    assert recipe.encoders["pretrained"].tuned == tuned


@pytest.mark.parametrize(
    ("name", "settings", "trees", "message"),
    [
        ("bert", {}, [], "--with encoder:"),
        ("sgbc", {}, [], "--with tree:"),
        ("sgbd", {"encoders.syntax.over": "both", "copy.over": ["graph"]}, ["tree"], "no tokens"),
        (
            "sgbc",
            {
                "encoders.x": {"kind": "gat", "over": "both", "view": "tree"},
                "decoder.reads": [{"over": ["x"]}],
            },
            ["tree"],
            "no single text",
        ),
        ("transformer", {"encoders.source.view": "tree"}, ["tree"], "only a gat"),
        ("sgb-de", {"encoders.source.frozen": True}, [], "no setting encoders.source.frozen"),
    ],
)
def test_a_mistake_is_explained(name, settings, trees, message):
    with pytest.raises(PlaitError, match=message):
        sizing.check(tables.merge(tables.read(name), tables.nest(settings)), None, trees, trees)


def test_a_pretrained_encoder_brings_a_deeper_decoder_and_adam_for_what_is_as_wide():
    own = completed(tables.read("sgbd"), trees=["tree"])
    wide = completed(with_encoder(tables.read("sgbd"), "bert"), trees=["tree"])
    assert (own.decoder.layers, wide.decoder.layers) == (1, 2)
    for name in "graph", "syntax":
        assert (own.encoders[name].learning_rate, wide.encoders[name].learning_rate) == (None, 1e-3)
