"""Pretrained encoders: opening, splitting, freezing, tuning, keeping and inspecting them."""

import json
import shutil
import signal

import pytest
import safetensors.torch
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

import plait
from plait.neural import frozen, trainer
from plait.neural.inspection import layer_states
from plait.neural.pieces import padded, slots_of
from plait.neural.pretrained import Pretrained
from plait.nn.int8.twins import ByLength
from plait.recipes import folder
from plait.text.slots import SLOTS

LINES = ["Der hund sieht ein haus und ein vogel mag der katze.", "Ein hund.", ""]


@pytest.fixture(scope="module", params=["bert", "xlmr"])
def place(request, encoders):
    return getattr(encoders, request.param)


@pytest.fixture(scope="module")
def encoder(place):
    return Pretrained.open(place)


def weights_in(place):
    return safetensors.torch.load_file(place / "model.safetensors")


def test_each_window_has_the_states_that_transformers_gives_it(place, encoder, encoders):
    pieces, limit = encoder.tokenize(LINES), encoders.positions
    assert len(pieces[0].ids) > limit
    assert pieces[1].ids == transformers.AutoTokenizer.from_pretrained(place)(LINES[1]).input_ids
    theirs, ours = transformers.AutoModel.from_pretrained(place), encoder.body()(*padded(pieces))
    quick = ByLength(encoder.body().requires_grad_(False))(*padded(pieces))
    for row, (ids, _) in enumerate(pieces):
        windows = torch.tensor([ids]).split(limit, 1)
        expected = torch.cat([theirs(window).last_hidden_state[0] for window in windows])
        torch.testing.assert_close(ours[-1][row, : len(ids)], expected, atol=1e-4, rtol=0)
        torch.testing.assert_close(quick[-1][row, : len(ids)], expected, atol=0.1, rtol=0)
    assert len(ours) == 2 and all(layer.isfinite().all() for layer in ours)


@pytest.mark.parametrize("kind", ["distilbert", "electra", "albert", "deberta-v2", "modernbert"])
def test_other_families_can_be_shortened_tuned_quantised_and_kept(kind, encoders, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoders.bert)
    sizes = {"hidden_size": 24, "num_attention_heads": 2, "num_hidden_layers": 3, "pad_token_id": 0}
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **sizes)
    transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(tmp_path / "whole")
    tokenizer.save_pretrained(tmp_path / "whole")
    encoder = Pretrained.open(tmp_path / "whole").lowest(2)
    batch, body = padded(encoder.tokenize(LINES)), encoder.body(tuned_layers=1)
    layers = body(*batch)
    assert len(layers) == 2 and layers[-1].requires_grad
    encoder.save(tmp_path / "kept")
    quick = ByLength(Pretrained.load(tmp_path / "kept").body().requires_grad_(False))(*batch)
    torch.testing.assert_close(quick[-1][batch[1]], layers[-1][batch[1]], atol=0.1, rtol=0)


@given(st.lists(st.sampled_from(["hund", "katze", " ", "7", "猫", "[SEP]", *SLOTS]), max_size=40))
def test_no_character_is_cut_and_each_slot_has_a_subword(encoder, parts):
    line = "".join(parts)
    [(ids, spans)] = encoder.tokenize([line])
    covered = {at for start, end in spans for at in range(start, end)}
    assert len(ids) == len(spans) and covered >= {at for at, c in enumerate(line) if c != " "}
    slots = [SLOTS[number - 1] for number in slots_of(line, spans) if number]
    assert slots == [char for char in line if char in SLOTS]


def test_a_saved_encoder_opens_as_it_was_tuned(encoder, tmp_path):
    before = encoder.body()(*padded(encoder.tokenize(LINES)))
    weights = {name: 2 * x for name, x in encoder.body().state_dict().items() if ".1." in name}
    encoder.holding(weights).save(tmp_path / "tuned")
    again = Pretrained.open(tmp_path / "tuned")
    after = again.body()(*padded(again.tokenize(LINES)))
    assert torch.equal(before[0], after[0]) and not torch.allclose(before[1], after[1])
    assert torch.equal(before[1], encoder.body()(*padded(encoder.tokenize(LINES)))[1])


@pytest.mark.parametrize(
    ("lacking", "reason"),
    [("tokenizer*", "tokenizer"), ("model.*", "Cannot open"), ("config.json", "Cannot open")],
)
def test_an_incomplete_folder_is_refused(place, tmp_path, lacking, reason):
    shutil.copytree(place, tmp_path / "x", ignore=shutil.ignore_patterns(lacking))
    with pytest.raises(plait.PlaitError, match=reason):
        Pretrained.open(tmp_path / "x")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"num_hidden_layers": 3}, "lacks the weights"),
        ({"model_type": "gpt2"}, "no encoder of BERT's kind"),
        ({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}, "custom code"),
    ],
)
def test_another_kind_of_model_is_refused(encoders, tmp_path, change, reason):
    config = shutil.copytree(encoders.bert, tmp_path / "x") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(plait.PlaitError, match=reason):
        Pretrained.open(tmp_path / "x")


def test_frozen_states_are_computed_once_for_training_and_kept_for_nothing_else(
    toy, encoders, tmp_path, monkeypatch
):
    monkeypatch.setenv("PLAIT_CACHE", str(tmp_path / "cache"))
    compute, rows = frozen.Frozen._compute, []
    monkeypatch.setattr(frozen.Frozen, "_compute", lambda *a: rows.append(len(a[1])) or compute(*a))
    first = toy.train(tmp_path / "first", knowledge=f"encoder:{encoders.bert}")
    assert sum(rows) > 50
    rows.clear()
    second = toy.train(tmp_path / "second", knowledge=f"encoder:{encoders.bert}")
    assert not rows and first.system.files() == second.system.files()
    for _ in range(2):
        second.translate(["Ein haus haus."])
    assert rows == [1, 1]
    kept, original = weights_in(tmp_path / "first/encoders/pretrained"), weights_in(encoders.bert)
    assert all(torch.equal(x, original[f"bert.{name}"]) for name, x in kept.items())


@pytest.mark.parametrize(
    ("settings", "moved", "still"),
    [
        ({}, "layer.0.", "word_embeddings"),
        ({"embeddings": True}, "word_embeddings", "nothing"),
        ({"tuned_layers": 1}, "layer.1.", "layer.0."),
    ],
)
def test_tuning_moves_the_chosen_weights_at_their_own_rate(
    toy, encoders, tmp_path, settings, moved, still
):
    settings = settings | {"layers": 2, "learning_rate": 1e-4}
    settings = {f"encoders.source.{key}": value for key, value in settings.items()}
    knowledge = f"encoder:{encoders.bert}:tuned"
    toy.train(tmp_path / "m", recipe="bert", knowledge=knowledge, settings=settings)
    original, tuned = weights_in(encoders.bert), weights_in(tmp_path / "m/encoders/source")
    changes = {name: (x - original[f"bert.{name}"]).abs().max() for name, x in tuned.items()}
    assert 1e-5 < max(change for name, change in changes.items() if moved in name) < 4e-4
    assert not any(change for name, change in changes.items() if still in name)


@pytest.mark.parametrize("mode", ["frozen", "tuned"])
def test_a_stopped_run_resumes_to_the_same_weights(
    toy, encoders, udpipe, tmp_path, monkeypatch, mode
):
    options = {"recipe": "sgbd", "steps": 6}
    options["knowledge"] = [f"encoder:{encoders.xlmr}:{mode}", f"tree:{udpipe}"]
    whole, step = toy.train(tmp_path / "whole", **options), trainer.Trainer.step

    def stopping(self, *arguments):
        if self.steps == 2:
            signal.raise_signal(signal.SIGINT)
        return step(self, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trainer.Trainer, "step", stopping)
        toy.train(tmp_path / "parts", **options)
    [checkpoint] = tmp_path.rglob("checkpoint.safetensors")
    names = " ".join(safetensors.torch.load_file(checkpoint))
    assert (".body." in names) == (mode == "tuned") and "word_embeddings" not in names
    assert folder.files(toy.train(tmp_path / "parts", **options).system) == folder.files(
        whole.system
    )


@pytest.fixture(scope="module")
def baseline(toy, encoders, tmp_path_factory):
    """A model whose encoder's own folder has since gone."""
    home = tmp_path_factory.mktemp("baseline")
    knowledge = f"encoder:{shutil.copytree(encoders.bert, home / 'bert')}:tuned"
    toy.train(
        home / "m", recipe="bert", knowledge=knowledge, settings={"encoders.source.layers": 2}
    )
    shutil.rmtree(home / "bert")
    return home / "m"


def test_a_model_can_be_trained_further_with_only_its_own_folder(toy, baseline, tmp_path):
    settings = {"encoders.source.layers": 2, "encoders.source.tuned": False}
    toy.train(tmp_path / "m", init=baseline, settings=settings)
    place = "encoders/source/model.safetensors"
    assert (tmp_path / "m" / place).read_bytes() == (baseline / place).read_bytes()


@pytest.mark.parametrize("file", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_damaged_encoder_is_named(baseline, tmp_path, file):
    (shutil.copytree(baseline, tmp_path / "m") / "encoders/source" / file).write_text("{}")
    with pytest.raises(plait.PlaitError, match="damaged or incomplete"):
        plait.load(tmp_path / "m")


def test_export_gives_the_reason(toy, baseline, udpipe, tmp_path):
    toy.train(tmp_path / "graph", knowledge=f"tree:{udpipe}")
    for model, reason in (baseline, "no pretrained encoder"), (tmp_path / "graph", "graph|view"):
        with pytest.raises(plait.PlaitError, match=reason):
            plait.export(model, tmp_path / "ct2")


@pytest.mark.parametrize(("kind", "shape"), [("baseline", (2, 32)), ("model", (1, 64))])
def test_each_layers_states_come_with_their_characters(request, kind, shape):
    system = plait.load(request.getfixturevalue(kind), device="cpu").system
    found = list(layer_states(system, LINES))
    for line, one in zip(LINES, found, strict=True):
        assert "".join(line[a:b] for a, b in one.spans) == line.replace(" ", "")
        assert one.layers.shape[1] == len(one.spans) and one.means.shape == shape
    torch.testing.assert_close(next(layer_states(system, LINES[1:2])).layers, found[1].layers)


def test_slots_reach_the_decoder(toy, encoders, tmp_path):
    translator = toy.train(
        tmp_path / "m", recipe="bert", knowledge=f"encoder:{encoders.bert}", steps=1
    )
    found = [translator.system.propose([f"Ein {slot}."])[0][0].confidence for slot in SLOTS]
    assert len(set(found)) == len(SLOTS)
