import errno
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path

import filelock
import pytest

import plait
from plait.neural import pace
from plait.neural.trainer import Trainer


def card(folder):
    return json.loads((folder / "card.json").read_text(encoding="utf-8"))


def weights(folder):
    return (folder / "weights.safetensors").read_bytes()


def at_step(monkeypatch, number, action):
    """Run `action` as the trainer begins that step."""
    step = Trainer.step

    def hooked(self, *arguments):
        if self.steps == number:
            monkeypatch.setattr(Trainer, "step", step)
            action()
        return step(self, *arguments)

    monkeypatch.setattr(Trainer, "step", hooked)


def press_ctrl_c():
    signal.raise_signal(signal.SIGINT)


def test_the_toy_pair_is_learned_and_the_card_says_so(model, toy):
    sources, targets = zip(*toy.unseen, strict=True)
    output = plait.load(model).translate(sources)
    assert sum(a == b for a, b in zip(output, targets, strict=True)) >= 90
    about = card(model)
    assert len(about["data"].pop("sketch")) == 8 * 1024
    assert about["data"] == {
        "read": 1400,
        "dropped": {},
        "train": 1330,
        "dev": 70,
        "validated_on": 70,
        "mono": 0,
    }
    assert [point["step"] for point in about["curve"]] == [100, 200, 300]
    assert f"| BLEU | {about['dev']['scores']['bleu']:.2f} |" in (model / "README.md").read_text()
    assert {path.name for path in model.parent.iterdir()} == {"de-en", "de-en.rejects.jsonl"}


def test_a_step_budget_repeats_exactly_on_any_number_of_threads(toy, tmp_path):
    for name, threads, seed in ("a", 1, 1), ("b", 2, 1), ("c", 2, 2):
        toy.train(tmp_path / name, steps=10, threads=threads, seed=seed)
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(tmp_path / "c")


def test_minutes_bound_the_call_and_are_used(model, toy, tmp_path, monkeypatch):
    ticks = iter(range(10**6))  # a clock that gains a second whenever a step is taken
    now = [1.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    step = Trainer.step
    monkeypatch.setattr(Trainer, "step", lambda *a: (now.insert(0, 2.0 + next(ticks)), step(*a))[1])
    toy.train(tmp_path / "m", minutes=0.5)
    assert 25 <= now[0] - 1 <= 30


def test_a_tiny_corpus_ends_before_its_time(toy, tmp_path):
    toy.train(tmp_path / "m", minutes=60, settings={"training.max_epochs": 0.5})
    assert 0.5 <= card(tmp_path / "m")["curve"][-1]["epochs"] < 0.6


def test_ctrl_c_leaves_a_usable_model_and_the_run_resumes_exactly(toy, tmp_path, monkeypatch):
    toy.train(tmp_path / "unbroken", steps=40)
    at_step(monkeypatch, 30, press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        toy.train(tmp_path / "m", steps=40)
    assert plait.load(tmp_path / "m").translate(["Ein hund."])[0]
    assert not card(tmp_path / "m")["finished"]
    at_step(monkeypatch, 0, lambda: pytest.fail("it started again"))
    toy.train(tmp_path / "m", steps=40)
    assert weights(tmp_path / "m") == weights(tmp_path / "unbroken")
    assert not (tmp_path / "m.training").exists()


def test_a_killed_run_resumes_exactly(model, toy, tmp_path):
    eager = "import plait.cli, plait.neural.pace as p; p._CHECKPOINT_SECONDS = 0; plait.cli.main()"
    command = [sys.executable, "-c", eager, *toy.arguments(tmp_path / "m", "--steps", "300")]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not list(tmp_path.rglob("checkpoint.safetensors")):
            time.sleep(0.01)
        process.kill()
    assert not (tmp_path / "m").exists()
    with pytest.raises(plait.PlaitError, match="unfinished run"):
        toy.train(tmp_path / "m", steps=301)
    assert "Resuming from step" in subprocess.run(command, capture_output=True, text=True).stderr
    assert weights(tmp_path / "m") == weights(model)


def test_a_full_disk_is_named_and_spares_the_last_checkpoint(toy, run, tmp_path, monkeypatch):
    def half_written(path, data):
        with path.open("wb") as file:
            file.write(data[:100])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(pace.Pace, "wants_checkpoint", lambda _: True)
    arguments = toy.arguments(tmp_path / "m", "--steps", "6")
    with monkeypatch.context() as patch:
        at_step(patch, 4, lambda: patch.setattr(Path, "write_bytes", half_written))
        status, _, messages = run(*arguments)
    assert status == 1
    assert f"checkpoint.safetensors: {os.strerror(errno.ENOSPC)}" in messages
    assert "Resuming from step 4." in run(*arguments)[2]


def test_weights_that_diverged_are_never_saved(toy, tmp_path):
    with pytest.raises(plait.PlaitError, match="no longer a finite number"):
        toy.train(tmp_path / "m", steps=50, settings={"optimizer.learning_rate": 1e6})
    assert not (tmp_path / "m").exists()


def test_the_same_command_finds_its_work_done(model, toy, monkeypatch):
    at_step(monkeypatch, 0, lambda: pytest.fail("it trained again"))
    assert toy.train(model, steps=300).translate(["Ein hund und katze."]) == ["One dog and cat."]


def test_a_model_named_like_its_corpus_does_not_hide_it(toy, tmp_path, monkeypatch):
    shutil.copy(toy.corpus, tmp_path / "pairs.tsv")
    toy.train(tmp_path / "pairs", corpus=tmp_path / "pairs")
    at_step(monkeypatch, 0, lambda: pytest.fail("it trained again"))
    assert toy.train(tmp_path / "pairs", corpus=tmp_path / "pairs").profile.source == "de"


def test_another_model_is_replaced_only_when_asked(model, toy, tmp_path):
    folder = shutil.copytree(model, tmp_path / "m")
    with pytest.raises(plait.PlaitError, match="--overwrite"):
        toy.train(folder)
    assert weights(folder) == weights(model)
    toy.train(folder, overwrite=True)
    assert card(folder)["steps"] == 3


@pytest.mark.parametrize("name", ["m/notes.txt", "m/README.md", "m/.git", "m.training/notes", "m"])
def test_other_files_are_never_overwritten(toy, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(plait.PlaitError, match="-o"):
        toy.train(tmp_path / "m", overwrite=True)
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize("renames", [True, False])
def test_a_file_added_during_the_run_survives(toy, tmp_path, monkeypatch, renames):
    folder, rename = tmp_path / "m", Path.rename

    def held_open(path, target):  # as Windows answers while a program is using the folder
        if path == folder and not renames:
            raise PermissionError
        return rename(path, target)

    folder.mkdir()
    monkeypatch.setattr(Path, "rename", held_open)
    at_step(monkeypatch, 1, lambda: (folder / "notes.txt").write_text("mine"))
    with nullcontext() if renames else pytest.raises(PermissionError):
        toy.train(folder)
    assert (folder / "notes.txt").read_text() == "mine"


def test_a_run_killed_while_tidying_up_is_tidied_by_the_next(model, toy, tmp_path):
    folder, beside = shutil.copytree(model, tmp_path / "m"), tmp_path / "m.training"
    (beside / "state").mkdir(parents=True)
    (beside / "state" / "checkpoint.safetensors").touch()
    (beside / "run.txt").write_text(card(folder)["fingerprint"])
    toy.train(folder, steps=300)
    assert not beside.exists()


def test_a_run_in_progress_is_left_alone(toy, tmp_path):
    with filelock.FileLock(tmp_path / "m.training" / "lock"):
        with pytest.raises(plait.PlaitError, match="Another run"):
            toy.train(tmp_path / "m", overwrite=True)
        assert (tmp_path / "m.training").exists()


def test_fine_tuning_learns_new_words_and_keeps_the_old(model, toy, tmp_path):
    corpus = tmp_path / "new.tsv"
    text = toy.corpus.read_text(encoding="utf-8")
    corpus.write_text(text.replace("dog", "hund").replace("Dog", "Hund"), encoding="utf-8")
    tuned = plait.train(
        corpus, source="de", target="en", output=tmp_path / "m", init=model, steps=150, quiet=True
    )
    assert tuned.translate(["Ein hund und katze."]) == ["One hund and cat."]
    assert card(tmp_path / "m")["curve"][0]["scores"]["bleu"] > 30
    with pytest.raises(plait.PlaitError, match="keeps the model's"):
        toy.train(tmp_path / "wider", init=model, settings={"model.width": 128})


@pytest.mark.parametrize(
    ("kind", "remedy"),
    [
        ("statistical", "--recipe transformer.*\nLeave out --init"),
        ("reranker", "--recipe transformer.*\nLeave out --init"),
        ("ensemble", "Fine-tune each model"),
    ],
)
def test_a_model_without_one_network_is_not_fine_tuned(toy, tmp_path, kind, remedy):
    (tmp_path / "model.json").write_text(json.dumps({"format": 1, "kind": kind, "recipe": {}}))
    with pytest.raises(plait.PlaitError, match=remedy):
        toy.train(tmp_path / "tuned", init=tmp_path)


def test_two_processes_under_torchrun_match_one(toy, tmp_path, need):
    import safetensors.torch
    import torch

    need(torch.distributed.is_available(), "this build of torch cannot run distributed")
    halves = ["--set", "training.shards=1", "--set", "training.batch_tokens=200"]
    # Left open, these would be sized for twice the budget.
    fixed = {"model.dropout": 0, "optimizer.weight_decay": 0.1}
    sets = [f"--set={key}={value}" for key, value in fixed.items()]
    arguments = toy.arguments(tmp_path / "two", "--steps", "5", *sets, *halves)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    local = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    subprocess.run([*torchrun, *local, "-m", "plait", *arguments], check=True)
    toy.train(tmp_path / "one", steps=5, settings=fixed)
    one, two = (safetensors.torch.load(weights(tmp_path / name)) for name in ("one", "two"))
    torch.testing.assert_close(two, one, atol=1e-5, rtol=0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"minutes": 1, "steps": 1}, "not both"),
        ({"minutes": 0}, "above 0"),
        ({"minutes": float("nan")}, "above 0"),
        ({"steps": -1}, "above 0"),
        ({"seed": -1}, "--seed"),
        ({"threads": 0}, "--threads"),
        ({"device": "abacus"}, "no device 'abacus'"),
        ({"source": "<b>"}, "language code"),
        ({"target": "Turkish"}, "--to Turkish: give a language code"),
        ({"init": "nowhere"}, "not a model folder"),
        ({"corpus": "nowhere"}, "nowhere"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing_behind(toy, tmp_path, options, message):
    with pytest.raises(plait.PlaitError, match=message):
        toy.train(tmp_path / "m", **options)
    assert not list(tmp_path.iterdir())


def test_without_a_budget_it_says_how_long_and_shows_progress(toy, run, tmp_path, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    status, out, messages = run(*toy.arguments(tmp_path / "m", "--set", "training.max_epochs=0.5"))
    assert (status, out) == (0, "")
    assert f"up to {card(tmp_path / 'm')['minutes']:g} minutes" in messages
    assert re.search(r"\d:\d\d left, [\d,]+ tokens/s, dev BLEU \d", messages)
