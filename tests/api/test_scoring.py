import os
import statistics
from pathlib import Path

import pytest

import plait

REFERENCE = ["The cat sat on the mat.", "It is raining again today.", "We left early."]
GOOD = ["The cat sat on a mat.", "It is raining again today.", "We left."]
POOR = ["A cat is on a rug.", "Today it rains.", "We went."]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, lines in {"ref.en": REFERENCE, "good.en": GOOD, "poor.en": POOR}.items():
        Path(name).write_text("\n".join(lines) + "\n")


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        (("ref.en", "good.en", Path("poor.en")), ["good.en", "poor.en"]),
        (("ref.en", ["good.en", "poor.en"]), ["good.en", "poor.en"]),
        ((REFERENCE, [Path("good.en"), POOR]), ["good.en", "output 2"]),
        ((REFERENCE, [GOOD, POOR]), ["output 1", "output 2"]),
        (("ref.en", GOOD, tuple(POOR)), ["output 1", "output 2"]),
        ((REFERENCE, {"new": GOOD, "old": "poor.en"}), ["new", "old"]),
    ],
)
def test_files_and_lists_give_the_same_scores(arguments, names):
    alone = [plait.score(REFERENCE, output)[0].scores for output in (GOOD, POOR)]
    scores = plait.score(*arguments)
    assert [system.name for system in scores.systems] == names
    assert [scores[name].scores for name in names] == alone


def test_files_of_one_name_are_told_apart():
    for folder in ("a", "b"):
        Path(folder).mkdir()
        Path(folder, "out.en").write_text("\n".join(GOOD))
    scores = plait.score("ref.en", "a/out.en", "b/out.en", "b/out.en")
    assert [system.name for system in scores.systems] == ["a/out.en", "b/out.en", "b/out.en (3)"]


@pytest.mark.skipif(os.name == "nt", reason="there is no /dev/fd")
def test_a_pipe_is_named_by_its_place():
    read, write = os.pipe()
    os.write(write, Path("good.en").read_bytes())
    os.close(write)
    scores = plait.score("ref.en", ["good.en", f"/dev/fd/{read}"])
    os.close(read)
    assert scores["output 2"].scores == scores["good.en"].scores


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("ref.en", GOOD[:2]), {}, "output 1 has 2 lines, but ref.en has 3"),
        (("ref.en", GOOD), {"source": ["a"]}, "the source has 1 line, but ref.en has 3"),
        (("ref.en", ["good.en", "pour.en"]), {}, "pour.en: No such file"),
        (("ref.en", ["x.en", "y.en"]), {}, "x.en: No such file"),
        (("The cat sat.", "The cat."), {}, "To give a sentence, put it in a list"),
        (([REFERENCE, GOOD], POOR), {}, "further references go in extra_references"),
        ((REFERENCE, ["a", None, "c"]), {}, "output 1, sentence 2: found NoneType"),
        ((REFERENCE, ["good.en"] * 3), {}, "could be file names or sentences"),
        ((REFERENCE, set(GOOD)), {}, "an output: found set. Give a file name or a list"),
        ((REFERENCE, {"mine": None}), {}, "mine: found NoneType"),
        (([], []), {}, "the reference is empty"),
        (("ref.en",), {}, "no output to score"),
        ((None, GOOD), {"source": POOR}, "bleu needs a reference"),
        (("ref.en", GOOD), {"language": "Turkish"}, "not a language code"),
        (("ref.en", GOOD), {"samples": 5}, "at least 100 samples"),
        (("ref.en", GOOD, POOR, GOOD), {"runs": 2}, "3 outputs do not make systems of 2 runs"),
        (("ref.en", "good.en"), {"html": "./good.en"}, "is one of the inputs"),
        (("ref.en", "good.en"), {"html": "poor.en"}, "exists and is not a web page"),
        (("ref.en", "good.en"), {"html": "nowhere/page.html"}, "a folder that exists"),
    ],
)
def test_a_mistake_is_named(arguments, options, message):
    with pytest.raises(plait.PlaitError, match=message):
        plait.score(*arguments, **options)


def test_verdicts_follow_the_direction_of_the_metric():
    outputs = {"poor": POOR * 9, "good": GOOD * 9, "twin": ["The cat.", *(GOOD * 9)[1:]]}
    scores = plait.score(REFERENCE * 9, outputs, metrics="bleu,wer")
    assert scores.compare("poor", "good", "wer").difference < 0
    assert [scores.compare("poor", "good", name).verdict for name in scores.metrics] == [
        "better"
    ] * 2
    assert scores.compare("good", "poor", "wer").verdict == "worse"
    assert scores.verdicts()[1] == (
        "WER (lower is better): good scores best. "
        "Its lead holds over poor, but could be chance over twin."
    )


def test_a_tie_is_not_a_lead():
    scores = plait.score(REFERENCE * 9, {"poor": POOR * 9, "a": GOOD * 9, "b": GOOD * 9})
    assert scores.verdicts()[0] == "BLEU: a and b tie for best. Their lead holds over poor."
    assert "_tests" not in scores.to_dict()


def test_repeated_runs():
    scores = plait.score(REFERENCE, GOOD, POOR, POOR, POOR, runs=2, metrics="chrf")
    values = [scores[run].scores["chrf"] for run in (0, 1)]
    assert scores.runs[0].means["chrf"] == pytest.approx(statistics.mean(values))
    assert scores.runs[0].deviations["chrf"] == pytest.approx(statistics.stdev(values))
    assert scores.runs[1].deviations["chrf"] == 0
    assert f"{statistics.mean(values):.2f}" in str(scores)


def test_scores_by_length():
    scores = plait.score(["a", "b", "a b c", "d e f"], ["a", "x", "a b c", "d e f"], metrics="wer")
    assert scores[0].by_length == {"wer": {"1": 50, "3": 0}}
