import contextlib
import gzip

import pytest
from findings import Gap, verdict, verdict_of_no_effect
from lab import Lab, Run
from splits import Splits

from plait import PlaitError


def test_a_run_is_done_once_and_only_a_leaky_one_sees_the_test_set(toy, tmp_path, monkeypatch):
    pairs = toy.unseen
    text = Splits("de", "en", pairs[:90], pairs[90:93], pairs[85:90])
    sealed = Run("sealed", text, "transformer", toy.settings)
    leaky = sealed.but("leaky", leaky=True)
    with contextlib.closing(Lab(tmp_path)) as lab:
        lab.finish([sealed, sealed.but("the same by another name"), leaky])
    assert len(lab.runs) == 2 and len(lab.result(sealed).output) == 5
    assert [lab.result(run).card["data"]["train"] for run in (sealed, leaky)] == [85, 90]

    started = []
    monkeypatch.setattr(Lab, "_do", lambda _, run: started.append(run.label))
    other_text = sealed.but("other text", text=text.at_most(train=80))
    Lab(tmp_path).finish([sealed, leaky, sealed.but("longer", steps=2), other_text])
    assert started == ["longer", "other text"]


def test_a_run_reads_other_runs_output_and_lends_its_weights(toy, tmp_path):
    pairs = toy.unseen
    first = Splits("de", "en", pairs[:45], pairs[90:93], pairs[:44:-1])
    second = Splits("de", "en", pairs[45:90], pairs[90:93], pairs[93:])
    base = Run("base", first, "transformer", toy.settings)
    voter = Run("voter", second, "vosc", toy.settings, views={"a": base, "b": base})
    again = voter.but("again", views=voter.views | {"c": voter}, weights=voter)
    with contextlib.closing(Lab(tmp_path, cores=1)) as lab:
        for run in base, voter, again:
            lab.finish([run])
    [column] = tmp_path.glob("runs/*.train.txt")
    assert column.read_text(encoding="utf-8").split("\n")[:-1] == lab.result(base).output[:9:-1]
    assert lab.result(again).model == lab.result(voter).model
    assert len(lab.result(again).output) == 7
    assert len(list(tmp_path.glob("runs/*/card.json"))) == 2


@pytest.mark.parametrize(
    ("gaps", "expected"),
    [
        ([Gap(2, 0.01), Gap(1, 0.04)], "held (+1.0)"),
        ([Gap(2, 0.01), Gap(3, 0.05)], "no significant difference (+3.0)"),
        ([Gap(2, 0.01), Gap(-3, 0.5), Gap(-1, 0.01)], "not held (-1.0)"),
        ([Gap.over([Gap(3, 0.01), Gap(-1, 0.01)])], "no significant difference (+1.0)"),
        ([Gap.over([Gap(3, 0.01), Gap(1, 0.2)])], "no significant difference (+2.0)"),
    ],
)
def test_verdicts(gaps, expected):
    assert verdict(gaps) == expected


def test_a_claim_of_no_effect_fails_either_way():
    assert verdict_of_no_effect(Gap(1, 0.01)) == "not held (+1.0)"
    assert verdict_of_no_effect(Gap(-1, 0.3)) == "no significant difference (-1.0)"


def test_reading_a_folder(tmp_path):
    pairs = [("bir\u2028iki", "one two"), ("üç", "three")]
    text = Splits("tr", "en", pairs, pairs, pairs)
    text.write(tmp_path)
    (tmp_path / "train.tr").unlink()
    (tmp_path / "train.tr.gz").write_bytes(gzip.compress("\ufeffbir\u2028iki\r\nüç".encode()))
    assert Splits.read(tmp_path, "tr", "en") == text
    for content, message in (b"one\n", "has 2 lines, but"), (b"\xfc\n\n", "Save it as UTF-8"):
        (tmp_path / "dev.en").write_bytes(content)
        with pytest.raises(PlaitError, match=message):
            Splits.read(tmp_path, "tr", "en")
    with pytest.raises(PlaitError, match=r"There is no .*train\.fr"):
        Splits.read(tmp_path, "fr", "en")
