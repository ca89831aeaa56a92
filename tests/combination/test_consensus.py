import gzip
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

import plait
from plait.combination import consensus
from plait.combination.consensus import Consensus, agreement
from plait.system import Candidate, System

RIGHT = ["the big dog sees a small cat", "a red bird likes the tree", "one house and one street"]


@given(st.lists(st.text("ab c.", max_size=12), min_size=2, max_size=4))
def test_agreement_is_sacrebleus_sentence_scores(lines):
    found = agreement([[line] for line in lines])[:, :, 0]
    expected = [[sacrebleu.sentence_chrf(b, [a]).score for b in lines] for a in lines]
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_the_majority_outvotes_each_systems_mistake():
    outputs = [[*RIGHT[:n], "quite another thing", *RIGHT[n + 1 :]] for n in range(3)]
    assert plait.combine(outputs) == RIGHT


def test_a_blank_line_wins_only_if_all_are_blank():
    assert plait.combine([["", "", "a"], [" ", "", "a"], ["a dog", "", "a"]]) == ["a dog", "", "a"]


def test_a_runaway_line_does_not_win():
    [line] = plait.combine([["the dog " * 5_000], ["the dog runs"], ["the dog runs off"]])
    assert line.startswith("the dog runs")


def test_a_long_text_is_done_in_blocks_with_the_same_result(monkeypatch):
    columns = [RIGHT, RIGHT[::-1], [*RIGHT[1:], ""]]
    weights = np.array([[1.0, 0, 0], [0, 0, 1], [0, 1, 0]])
    whole = consensus.choose(columns), agreement(columns)
    monkeypatch.setattr(consensus, "_BLOCK", 18)
    assert consensus.choose(columns, weights) == [0, 2, 1]
    assert consensus.choose(columns) == whole[0]
    np.testing.assert_array_equal(agreement(columns), whole[1])


def test_no_line_holds_a_line_break():
    assert plait.combine([["a\rb\u2028c"]] * 3) == ["a b c"]


def test_a_dev_set_lets_one_good_system_outvote_two_bad_ones():
    wrong = [" ".join(line.split()[::-2]) for line in RIGHT]
    outputs = [wrong, wrong, RIGHT]
    assert plait.combine(outputs) == wrong
    weighted = plait.combine(outputs, dev_outputs=outputs, dev_reference=RIGHT)
    assert weighted == RIGHT
    assert weighted.weights["output 3"] > 0.5


def test_an_n_best_list_is_reordered_by_the_same_vote():
    class Lists(System):
        def propose(self, sentences, beam=None, count=1):
            texts = ["no", "the big dog runs", "the big dog ran", "a big dog runs"]
            return [[Candidate(text, 0.5) for text in texts[:count]], [Candidate("only", 0.1)]]

    assert Consensus(Lists(), 4).translate(["x", "y"]) == ["the big dog runs", "only"]


def test_the_command_writes_the_lines_and_spares_its_inputs(run, tmp_path):
    files = [tmp_path / name for name in "abc"]
    for file, lines in zip(files, (RIGHT[::-1], RIGHT, RIGHT), strict=True):
        file.write_text("\r\n".join(lines), encoding="utf-16")
    assert run("combine", *files)[:2] == (0, "\n".join(RIGHT) + "\n")
    assert run("combine", *files, "-o", tmp_path / "out.gz")[0] == 0
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()).decode().splitlines() == RIGHT
    assert "100% of the lines" in run("combine", files[1], files[1], files[0])[2]
    assert "would overwrite an input" in run("combine", *files, "-o", files[1])[2]
    assert "3 --dev files" in run("combine", *files, "--dev-ref", files[1])[2]
    files[2].write_text("one line")
    assert "c has 1 line, but" in run("combine", *files)[2]


def test_combining_and_glossing_never_import_torch(toy):
    code = (
        "import sys, plait; plait.combine([['a'], ['b']]); plait.load(sys.argv[1]).translate(['a'])"
        "; sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, f"dictionary:{toy.dictionary}"], check=True)


def test_models_of_opposite_directions_make_no_ensemble(model, tmp_path):
    """Their joint vocabulary may well be the same."""
    file = shutil.copytree(model, tmp_path / "back") / "text.json"
    file.write_text(json.dumps(json.loads(file.read_bytes()) | {"source": "en", "target": "de"}))
    with pytest.raises(plait.PlaitError, match="languages or direction"):
        plait.ensemble([model, file.parent], tmp_path / "both")


def test_an_ensemble_of_a_model_with_itself_is_that_model(model, toy, run, tmp_path):
    assert run("combine", model, model, "-o", tmp_path / "both")[0] == 0
    lines = [source for source, _ in toy.unseen]
    assert plait.load(tmp_path / "both").translate(lines) == plait.load(model).translate(lines)


def test_an_ensemble_follows_the_member_that_is_sure(model, toy, tmp_path):
    toy.train(tmp_path / "raw", recipe="gru", steps=1)
    plait.ensemble([tmp_path / "raw", model], tmp_path / "both")
    assert plait.load(tmp_path / "both").translate(["Der hund sieht rot."]) == ["The dog sees red."]
    toy.train(tmp_path / "other", settings={"vocabulary.size": 320})
    with pytest.raises(plait.PlaitError, match="in its vocabulary"):
        plait.ensemble([model, tmp_path / "other"], tmp_path / "mixed")
