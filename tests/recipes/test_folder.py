"""`format1` was written by version 0.1.0 from the toy pair, and stopped before its last steps.

It must never be regenerated: it stands for the folders and checkpoints that users have.
"""

import json
import shutil
from pathlib import Path

import pytest

import plait

FORMAT_1 = Path(__file__).parent / "format1"
EXPECTED = json.loads((FORMAT_1 / "expected.json").read_bytes())


def test_a_format_1_model_translates_as_it_did():
    found = plait.load(FORMAT_1 / "model").propose(list(EXPECTED["translations"]))
    for [ours], (text, confidence) in zip(found, EXPECTED["translations"].values(), strict=True):
        assert ours == (text, pytest.approx(confidence, abs=0.02))


def test_a_format_1_checkpoint_resumes(toy, tmp_path):
    copy = shutil.copytree(FORMAT_1, tmp_path / "copy")
    toy.train(copy / "model", **EXPECTED["options"])
    before, after = (json.loads((f / "model/card.json").read_bytes()) for f in (FORMAT_1, copy))
    assert after["finished"]
    assert after["curve"][:-1] == before["curve"][:-1]
    assert after["curve"][-1]["loss"] < before["curve"][0]["loss"]


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("model.json", lambda b: b.replace(b'"format": 1', b'"format": 9'), "Upgrade Plait"),
        ("model.json", lambda b: b.replace(b'"neural"', b'"os.system"'), "damaged"),
        ("model.json", lambda b: b.replace(b'"layers": 1', b'"layers": 2'), "damaged"),
        ("model.json", lambda b: b[:50], "damaged"),
        ("text.json", lambda b: b"[]", "damaged"),
        ("weights.safetensors", lambda b: b[:-9], "damaged"),
        ("sentencepiece.model", lambda b: b[:99], "damaged"),
    ],
)
def test_a_damaged_folder_is_named(tmp_path, name, damage, message):
    copy = shutil.copytree(FORMAT_1 / "model", tmp_path / "copy")
    (copy / name).write_bytes(damage((copy / name).read_bytes()))
    with pytest.raises(plait.PlaitError, match=message):
        plait.load(copy)
