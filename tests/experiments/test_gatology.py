"""The script's plan at the paper's scale, and a rehearsal with a tiny random encoder."""

import random
import string
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import gatology
import pytest
import transformers
from lab import Lab
from splits import Splits

from plait.recipes import tables

WORDS = "house dog cat tree street sees likes hears big small red blue school water"
RELATIONS = "root", "det", "case", "nsubj", "obj", "cc"


@pytest.fixture
def folder(tmp_path):
    """Data in which every language is English, and the corpus holds the treebank's sentences."""
    chance = random.Random(0)
    lines = [" ".join(chance.sample(WORDS.split(), 6)) for _ in range(80)]
    pairs = [(line.capitalize() + ".", line.upper()) for line in lines]
    rows = (
        f"# text = {line}\n"
        + "".join(
            f"{at + 1}\t{word}\t_\t_\t_\t_\t{at}\t{RELATIONS[at]}\t_\t_\n"
            for at, word in enumerate(line.split())
        )
        for line in lines[:20]
    )
    treebank = "\n".join(rows)
    for code, language in gatology.LANGUAGES.items():
        Splits(code, "en", pairs[:60], pairs[60:70], pairs[70:]).write(tmp_path / f"a-{code}-en")
        (home := tmp_path / "ud" / f"UD_{language}-PUD").mkdir(parents=True)
        (home / "test.conllu").write_text(treebank, "utf-8")
    return tmp_path


def test_each_split_translates_on_its_own_and_never_meets_the_treebank(folder):
    gatology.experiment(lab := Lab(folder / "out", dry=True), folder, "paper")
    assert len(lab.runs) == 15
    assert all(
        len(run.text.train) == 40 and run.recipe in tables.BUILT_IN for run in lab.runs.values()
    )


def test_a_rehearsal_prints_every_table(folder, monkeypatch, capsys):
    letters = string.ascii_lowercase
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{x}" for x in letters)]
    transformers.BertTokenizer({p: n for n, p in enumerate(pieces)}).save_pretrained(
        folder / "bert"
    )
    sizes = {"hidden_size": 16, "num_attention_heads": 1, "intermediate_size": 16}
    config = transformers.BertConfig(vocab_size=len(pieces), num_hidden_layers=2, **sizes)
    transformers.BertModel(config).save_pretrained(folder / "bert")
    quick = gatology.SCALES["quick"]
    encoders = dict.fromkeys(gatology.CODES, str(folder / "bert"))
    tiny = replace(quick, encoders=encoders, gat=quick.gat | {"gat.width": 32})
    monkeypatch.setitem(gatology.SCALES, "quick", tiny)
    monkeypatch.chdir(folder)  # which the lab's worker changes
    lab = Lab(folder / "out", rehearsal=True, cores=1)
    with ThreadPoolExecutor(1) as pool:  # a process would have to import torch again
        monkeypatch.setattr(lab, "_pool", pool)
        gatology.experiment(lab, folder, "quick")
    printed = capsys.readouterr().out
    for part in (
        "Table 1",
        "Figure 1",
        "Table 2",
        "Table 3",
        "Table 4",
        "A.2",
        "[0.67]",
        "UD-B beats",
    ):
        assert part in printed
    assert (lab.folder / "report.html").exists() and (lab.folder / "grid-zh.html").exists()
