"""Fixtures for the whole suite: outside data, and a toy language pair with its model."""

import os
import random
import shutil
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

import plait
from plait.cli import main
from plait.recipes import tables
from plait.recipes.plan import Plan

REPOSITORY = Path(__file__).resolve().parent.parent

# A shell ignores Ctrl-C in its background jobs, and some tests send one.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Test processes share the cores, so OpenMP's threads must not spin while they wait.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")

settings.register_profile("plait", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("plait")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLAIT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def need() -> Callable[[object, str], None]:
    """`need(condition, reason)` skips the test, except in CI, where a skip would hide a gap."""

    def check(condition: object, reason: str) -> None:
        if not condition:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def data(need: Callable[[object, str], None]) -> Path:
    """The folder of public corpora, which have their own licences and live outside."""
    folder = Path(os.environ.get("PLAIT_DATA") or REPOSITORY.parent / "shared" / "data")
    need(folder.is_dir(), f"no corpora in {folder}: set PLAIT_DATA to the folder that holds them")
    return folder


@pytest.fixture(scope="session")
def gpu():
    import torch  # only after OMP_WAIT_POLICY is set

    if not torch.cuda.is_available():
        pytest.skip("there is no CUDA GPU")
    return "cuda"


@pytest.fixture(scope="module")
def browser(need):
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    need(chromium, "the page is tested in Chromium, which is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


# A toy language pair: the target is the source, word for word, from another word list.
SOURCE_WORDS = "hund katze vogel haus baum straße sieht mag hört groß klein rot blau und der ein"
TARGET_WORDS = "dog cat bird house tree street sees likes hears big small red blue and the one"
LEXICON = dict(zip(SOURCE_WORDS.split(), TARGET_WORDS.split(), strict=True))

TINY = {
    "model.width": 64,
    "model.heads": 2,
    "model.feedforward": 64,
    "model.dropout": 0.05,
    "encoders.source.layers": 1,
    "decoder.layers": 1,
    "optimizer.warmup": 10,
    "training.batch_tokens": 400,
    "training.shards": 2,
    "training.precision": "float32",
}


def tiny_settings(recipe, is_view=False):
    """`TINY` for any built-in recipe, and for the systems that it trains as views."""
    given = tables.read(recipe or "transformer")
    plan = Plan.of(given)
    found = {
        f"views.{name}.set": tables.nest(tiny_settings(view.recipe, True))
        for name, view in plan.views.items()
        if not is_view
    }
    if plan.chooses:  # or a statistical system would win, and the rest go untested
        found["choose"] = False
    if plan.learner == "neural":
        found |= TINY
        if given["decoder"]["kind"] == "gru":
            del found["encoders.source.layers"], found["decoder.layers"]
            found |= {"encoders.source.hidden": 32, "decoder.hidden": 64}
    return found


def toy_pairs(count, seed=0):
    chance, pairs = random.Random(seed), {}
    while len(pairs) < count:
        words = chance.sample(sorted(LEXICON), chance.randint(3, 6))
        if chance.random() < 0.2:
            words.insert(chance.randrange(1, len(words)), str(chance.randrange(10_000)))
        source, target = " ".join(words), " ".join(LEXICON.get(word, word) for word in words)
        pairs[source.capitalize() + "."] = target.capitalize() + "."
    return list(pairs.items())


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """The toy corpus, the settings of a model small enough for tests, and a way to train one."""
    corpus = tmp_path_factory.mktemp("toy") / "pairs.tsv"
    pairs = toy_pairs(1_500)
    corpus.write_text("".join(f"{a}\t{b}\n" for a, b in pairs[100:]), encoding="utf-8")
    dictionary = corpus.with_name("words.tsv")
    dictionary.write_text("".join(f"{a}\t{b}\n" for a, b in LEXICON.items()), encoding="utf-8")

    def train(output, corpus=corpus, settings=(), **options):
        options = {"source": "de", "target": "en", "quiet": True, "device": "cpu"} | options
        if "minutes" not in options:
            options.setdefault("steps", 3)
        recipe = options.get("recipe")
        tiny = tiny_settings(recipe) if recipe in tables.BUILT_IN else TINY
        if options.get("knowledge"):  # in place of the recipe's own base systems
            tiny = {key: value for key, value in tiny.items() if not key.startswith("views.")}
        return plait.train(corpus, output=output, settings=tiny | dict(settings), **options)

    def arguments(output, *more):
        sets = [part for key, value in TINY.items() for part in ("--set", f"{key}={value}")]
        options = ["--from", "de", "--to", "en", "--device", "cpu", "-o", str(output)]
        return ["train", str(corpus), *options, *sets, *more]

    return SimpleNamespace(
        corpus=corpus,
        dictionary=dictionary,
        unseen=pairs[:100],
        settings=TINY,
        settings_for=tiny_settings,
        train=train,
        arguments=arguments,
    )


@pytest.fixture(scope="session")
def model(toy, tmp_path_factory):
    """The folder of a model that has learned the toy pair."""
    folder = tmp_path_factory.mktemp("trained") / "de-en"
    toy.train(folder, steps=300)
    return folder


@pytest.fixture
def run(monkeypatch, capfd):
    """Run `plait` in this process. Gives its exit status, standard output and standard error."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["plait", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capfd.readouterr()
        code = stop.value.code
        return (1, out, err + code) if isinstance(code, str) else (code or 0, out, err)

    return run
