"""What holds for every recipe, and for every way of wiring encoders to reads."""

import multiprocessing
import random
import shutil
import sys

import numpy as np
import pytest
import torch
from msgspec.structs import replace

import plait
from plait.neural.borrowed import Borrowed
from plait.neural.columns import Column
from plait.neural.feeds import inputs
from plait.neural.hardware import Hardware
from plait.neural.learner import NeuralLearner
from plait.neural.team import Team
from plait.nn.int8.predictor import Int8Predictor
from plait.nn.network import Network
from plait.nn.predictor import Predictor
from plait.recipes import sizing, syntax, tables, wiring
from plait.recipes.plan import Plan
from plait.system import Budget, Job, Languages, Machine
from plait.text.corpus import Corpus
from plait.text.subwords import END, Subwords
from plait.text.trees import Tree

BOTH = {
    "source": {"kind": "transformer", "view": "source"},
    "hint": {"kind": "transformer", "view": "hint"},
}
DERIVED = {
    "both": {"kind": "join", "over": ["source", "hint"]},
    "more": {"kind": "feedforward", "over": "hint"},
}
NO_COPYING = {"copy": {"over": []}}
# Each is a built-in recipe and changes to it, and reads the view `hint` beside the source.
WIRINGS = {
    "serial": ("transformer", NO_COPYING),
    "copying": ("transformer", {"copy": {"over": ["source", "*"]}}),
    "recurrent": ("gru", NO_COPYING),
    "recurrent-copying": ("gru", {}),
    "sum": ("transformer", {"encoders": BOTH, "decoder": {"reads": [{"over": [*BOTH]}]}}),
    "join-and-concat": (
        "reference",
        {
            "encoders": BOTH | DERIVED,
            "decoder": {"reads": [{"over": ["both", "more"], "fusion": "concat"}]},
            "optimizer": {"kind": "muon", "learning_rate": 0.005},
        },
    ),
    "voting": ("vosc", NO_COPYING),
    **{fusion: ("musc", NO_COPYING | {"fusion": fusion}) for fusion in wiring.FUSIONS[1:]},
}
# Built-in recipes with a tiny encoder, or a parser, or both. The papers' other languages differ
# from German only in the encoder's name and the graph's heads.
SYNTAX = {
    "bert": ("bert", "bert:frozen", False),
    "sgbc": ("sgbc", None, True),
    "sgbd": ("sgbd", "xlmr:frozen", True),
    "sgb-de": ("sgb-de", "bert", False),
    "sgb-de-c": ("sgb-de-c", "bert", True),
    "sgb-xlmr-d": ("sgb-xlmr-d", "xlmr", True),
    "blended": ("transformer", "xlmr:tuned", False),
    "recurrent-syntax": ("gru", "bert", True),
}
PLAIN = [name for name in tables.BUILT_IN if not name.startswith(("bert", "sgb"))]
NEURAL = [name for name in PLAIN if Plan.of(tables.read(name)).learner == "neural"]
CPU = Hardware.find("cpu")


def recipe_for(name, toy, views):
    is_wired, (name, wired) = name in WIRINGS, WIRINGS.get(name, (name, {}))
    given = tables.merge(tables.read(name), tables.nest(toy.settings_for(name)))
    if "layers" in given["decoder"]:
        given["decoder"]["layers"] = len(views)
    plan = Plan.of(tables.merge(given, wired))
    views = views if is_wired or plan.reads else []
    return sizing.complete(plan.tables, sizing.Facts(1_000, 30), Budget(steps=1), CPU, views=views)


@pytest.mark.parametrize("int8", [False, True])
@pytest.mark.parametrize("name", [*NEURAL, *WIRINGS])
def test_stepping_equals_teacher_forcing(name, int8, toy):
    torch.manual_seed(0)
    recipe = recipe_for(
        name, toy, ["hint", "other"][: 1 + (name not in ("sum", "join-and-concat"))]
    )
    network = Network(
        recipe, 30, torch.arange(3, 30).index_fill(0, torch.tensor(0), END)
    ).requires_grad_(False)
    for parameter in network.parameters():
        parameter.normal_(float(parameter.ndim == 1), 0.1)
    rows, sentences = np.arange(2), [[5, 3, 7, 8, 9], [10, 11]]
    views = {
        view: Column([sentences[:: (-1) ** i]]).padded(rows) for i, view in enumerate(recipe.views)
    }
    assert_stepping_equals_teacher_forcing(network, views, int8)


def assert_stepping_equals_teacher_forcing(network, views, int8):
    rows, target = np.arange(2), np.array([[5, 4, 7, END], [9, 8, 7, END]])
    tensors = {name: torch.from_numpy(view) for name, view in views.items()}
    states, copies = network(tensors, torch.from_numpy(target))
    whole = torch.zeros(2, 4, len(network.embedding.weight))
    whole[..., network.outputs] = (states @ network.softmax_weight().T).softmax(-1)
    if copies:
        whole.scatter_add_(2, copies.tokens.expand_as(copies.odds), copies.odds.exp())
    whole = (whole / whole.sum(-1, keepdim=True)).log().numpy()

    predictor = (Int8Predictor if int8 else Predictor)(network)
    step, tokens, order = predictor.start(views, capacity=3), np.full(2, END), rows
    for at in range(4):
        parents = rows[::-1].copy() if at else rows  # swap the hypotheses, as search would
        order = order[parents]
        scores, ids = step(at, parents, tokens[parents], 27)
        expected = np.take_along_axis(whole[order, at], ids, 1)
        np.testing.assert_allclose(scores, expected, atol=0.2 if int8 else 1e-4, equal_nan=False)
        tokens = target[order, at]


def syntactic_recipe(name, encoder, has_tree, toy, encoders):
    given = tables.merge(tables.read(name), tables.nest(toy.settings_for(name)))
    given = syntax.with_encoder(given, f"{encoders.bert.parent}/{encoder}") if encoder else given
    facts, trees = sizing.Facts(1_000, 30), ["tree"] * has_tree
    return sizing.complete(given, facts, Budget(steps=1), CPU, views=trees, trees=trees)


def star(words, centre):
    heads = tuple(0 if word == centre else words.index(centre) + 1 for word in words)
    return Tree(tuple(words), heads, ("dep",) * len(words)).line()


@pytest.mark.parametrize("int8", [False, True])
@pytest.mark.parametrize("name", SYNTAX)
def test_stepping_equals_teacher_forcing_with_syntax(name, int8, toy, encoders):
    recipe = syntactic_recipe(*SYNTAX[name], toy, encoders)
    borrowed = Borrowed.open(recipe)
    recipe, lines = borrowed.described_in(recipe), ["ein hund sieht", "katze"]
    subwords = Subwords.learn([lines], recipe.vocabulary)
    # One tree has a word that its text lacks, and the other is empty.
    views = {"source": lines, "tree": [star(["ein", "hund", "sieht", "dich"], "hund"), ""]}
    tokens, feeds = inputs(views, recipe, subwords, borrowed)
    network = Network(recipe, len(subwords), torch.arange(END, 30)).initialize(0)
    network.borrow(borrowed.bodies(recipe, CPU.device)).requires_grad_(False)
    padded = {name: column.padded(np.arange(2)) for name, column in (tokens | feeds).items()}
    assert_stepping_equals_teacher_forcing(network, padded, int8)


@pytest.fixture(scope="module")
def train(toy, encoders, udpipe):
    def train(name, folder, device="cpu"):
        knowledge = [f"dictionary:{toy.dictionary}"] if name == "alone" else []
        recipe, encoder, has_tree = SYNTAX.get(name, (name, None, False))
        knowledge += [f"encoder:{encoders.bert.parent}/{encoder}"] * bool(encoder)
        knowledge += [f"tree:{udpipe}"] * has_tree
        steps = 8 if name in SYNTAX else 30
        return toy.train(folder, recipe=recipe, knowledge=knowledge, steps=steps, device=device)

    return train


@pytest.fixture(scope="module", params=[*PLAIN, *SYNTAX])
def trained(request, train, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param) / "model"
    return train(request.param, folder), folder


@pytest.mark.parametrize("name", [*PLAIN, *SYNTAX])
def test_what_a_gpu_trained_is_about_as_sure_of_itself_on_a_cpu(name, gpu, train, toy, tmp_path):
    train(name, tmp_path / "model", gpu)
    lines = [source for source, _ in toy.unseen[:30]]
    systems = (plait.load(tmp_path / "model", device=device).system for device in (gpu, "cpu"))
    here, there = (np.mean([best.confidence for (best,) in s.propose(lines)]) for s in systems)
    assert 0 < here == pytest.approx(there, rel=0.2)


def test_a_translation_does_not_depend_on_its_batch(trained, toy):
    translator, _ = trained
    lines = [source for source, _ in toy.unseen[:20]]
    together = translator.propose([" ".join(lines).replace(".", ""), *lines])[1:]
    assert together == [translator.propose([line])[0] for line in lines]


def test_a_moved_model_gives_the_same_output(trained, toy, tmp_path):
    translator, folder = trained
    moved = shutil.copytree(folder, tmp_path / "elsewhere")
    lines = [source for source, _ in toy.unseen]
    assert plait.load(moved, device="cpu").propose(lines) == translator.propose(lines)
    for path in moved.rglob("*.*"):
        assert str(folder.parent.parent).encode() not in path.read_bytes()


def test_every_system_gives_one_line_for_each(trained):
    lines = ["", " ", "hund katze " * 100, "<b>Hund</b> &amp; {x}", "ein\rhund\u2028und\n", "\0"]
    for system in trained[0], trained[0].system:
        assert len(system.translate(lines)) == len(lines)
        assert system.translate([]) == []
    assert all(len(f"{line}.".splitlines()) == 1 for line in trained[0].translate(lines))


class Nobody:
    def __getattr__(self, name):
        return lambda *_: None


@pytest.fixture(params=["cpu", "gpu"])
def learner(request):
    """Gives a recipe's learner. On a GPU it trains in the fastest floats."""
    if request.param == "cpu":
        return lambda recipe: NeuralLearner(recipe, CPU, Team())
    gpu = Hardware.find(request.getfixturevalue("gpu"))
    precision = gpu.fastest_floats()
    return lambda r: NeuralLearner(
        replace(r, training=replace(r.training, precision=precision)), gpu, Team()
    )


@pytest.mark.parametrize("name", WIRINGS)
def test_a_task_that_needs_the_second_view_is_learned_from_it(name, learner, toy, tmp_path):
    chance = random.Random(0)
    hints = [" ".join(chance.sample("abcdefgh", 2)) for _ in range(600)]
    corpus = Corpus({"source": ["say it"] * 600, "hint": hints}, [h.upper() for h in hints])
    place = Languages("en", "en"), corpus, Machine(2)
    job = Job(*place, Budget(steps=80), 1, tmp_path, lambda _: {"none": 0}, Nobody())
    system = learner(recipe_for(name, toy, ["hint"])).learn(corpus, job).system

    def accuracy(hints):
        found = system.propose_from({"source": corpus.source, "hint": hints})
        return np.mean([a[0].text == b for a, b in zip(found, corpus.target, strict=True)])

    assert accuracy(hints) > 0.95
    assert accuracy(chance.sample(hints, len(hints))) < 0.1


@pytest.mark.parametrize(
    ("name", "encoder"),
    [
        ("bert", "bert:tuned"),
        ("sgbc", "bert:tuned"),
        ("sgbd", "xlmr:frozen"),
        ("transformer", None),
    ],
)
def test_a_task_that_needs_the_tree_is_learned_only_with_it(
    name, encoder, learner, toy, encoders, tmp_path
):
    """The text is always the same, and the translation is the word at the centre of its tree."""
    words, has_tree = ["hund", "haus", "vogel", "baum"], name != "bert"
    centres = random.Random(0).choices(words, k=200)
    views = {"source": [" ".join(words)] * 200, "tree": [star(words, word) for word in centres]}
    corpus = Corpus(views, centres)
    place = Languages("de", "de"), corpus, Machine(2)
    job = Job(*place, Budget(steps=100), 1, tmp_path, lambda _: {"none": 0}, Nobody())
    recipe = syntactic_recipe(name, encoder, has_tree, toy, encoders)
    found = learner(recipe).learn(corpus, job).system.propose_from(views)
    accuracy = np.mean([a[0].text == b for a, b in zip(found, centres, strict=True)])
    assert accuracy == 1 if has_tree else accuracy < 0.35


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_a_translator_still_works_in_a_forked_child(trained):
    expected = trained[0].translate(["Ein hund."])
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    context.Process(
        target=lambda: answers.put(trained[0].translate(["Ein hund."])), daemon=True
    ).start()
    assert answers.get(timeout=30) == expected
