"""COMET and TransQuest, on small untrained checkpoints with the layout of the published ones."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import plait

SOURCE = ["Der Hund bellt.", "Es regnet heute den ganzen Tag.", "Danke."]
REFERENCE = ["The dog barks.", "It rains all day today.", "Thanks."]
OUTPUTS = {
    "a": ["The dog\ris barking.", "Today it rains.", "Thanks."],
    "b": ["Dog.", "", "Thanks."],
}


def test_comet_equals_its_library(need, tiny_xlm_roberta, tmp_path):
    command = shutil.which(os.environ.get("PLAIT_COMET") or "comet-score")
    need(command, "COMET is not installed: set PLAIT_COMET to its comet-score command")
    rows = [
        {"src": source, "mt": line.replace("\r", " "), "ref": reference}
        for output in OUTPUTS.values()
        for source, line, reference in zip(SOURCE, output, REFERENCE, strict=True)
    ]
    script = Path(__file__).with_name("make_comet_checkpoint.py")
    python = Path(command).resolve().with_name("python")
    made = subprocess.run(
        [python, script, tiny_xlm_roberta, tmp_path, json.dumps(rows)],
        stdout=subprocess.PIPE,
        check=True,
    )
    expected = [100 * score for score in json.loads(made.stdout.splitlines()[-1])]
    scores = plait.score(REFERENCE, OUTPUTS, source=SOURCE, metrics=[f"comet:model={tmp_path}"])
    found = scores["a"].sentences["comet"] + scores["b"].sentences["comet"]
    assert max(expected) - min(expected) > 5
    assert found == pytest.approx(expected, abs=0.3)  # comet-score computes in half precision


def test_comet_is_missing(monkeypatch):
    monkeypatch.setenv("PLAIT_COMET", "no-such-command")
    with pytest.raises(plait.PlaitError, match="pip install unbabel-comet"):
        plait.score(REFERENCE, OUTPUTS, source=SOURCE, metrics="comet")


@pytest.mark.skipif(os.name == "nt", reason="the failing command is a shell script")
def test_comet_fails(monkeypatch, tmp_path):
    command = tmp_path / "comet-score"
    command.write_text("#!/bin/sh\necho Traceback >&2\necho no such model >&2\nexit 1\n")
    command.chmod(0o755)
    monkeypatch.setenv("PLAIT_COMET", str(command))
    with pytest.raises(plait.PlaitError, match="comet-score failed: no such model\n"):
        plait.score(REFERENCE, OUTPUTS, source=SOURCE, metrics="comet")
    with pytest.raises(plait.PlaitError, match=r"model\.ckpt is missing"):
        plait.score(REFERENCE, OUTPUTS, source=SOURCE, metrics=[f"comet:model={tmp_path}"])


def save_model(kind, encoder, folder):
    import torch
    import transformers

    torch.manual_seed(0)
    config = transformers.AutoConfig.from_pretrained(encoder, num_labels=1)
    model = getattr(transformers, kind).from_config(config).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model, tokenizer


def test_transquest_equals_its_model_and_needs_no_reference(tiny_xlm_roberta, tmp_path):
    model, tokenizer = save_model("AutoModelForSequenceClassification", tiny_xlm_roberta, tmp_path)
    outputs = {**OUTPUTS, "long": ["word " * 5000, "Rain.", "Yes."]}
    metric = f"transquest:model={tmp_path}:batch_size=3"
    scores = plait.score(None, outputs, source=SOURCE, metrics=[metric])
    for name, output in outputs.items():
        pairs = (
            tokenizer([source], [line], truncation=True, max_length=128, return_tensors="pt")
            for source, line in zip(SOURCE, output, strict=True)
        )
        expected = [100 * model(**pair).logits.item() for pair in pairs]
        assert len(set(expected)) == 3
        assert scores[name].sentences["transquest"] == pytest.approx(expected, abs=0.01)
    assert scores.metrics["transquest"].signature.startswith(f"nrefs:0|model:{tmp_path}|")


def test_transquest_refuses_a_plain_encoder(tiny_xlm_roberta, tmp_path):
    save_model("AutoModel", tiny_xlm_roberta, tmp_path)
    with pytest.raises(plait.PlaitError, match="no trained layer with one output"):
        plait.score(None, OUTPUTS, source=SOURCE, metrics=[f"transquest:model={tmp_path}"])
