"""The script's plan at the paper's scale, and its report on made-up results."""

import json
import random
from types import SimpleNamespace

import numpy as np
import pytest
import sgb
from lab import Lab
from splits import Splits

import plait
from plait.analysis.rsa import cosines
from plait.api.studies import rsa
from plait.api.studies.treebanks import Treebank
from plait.recipes import tables

WORDS = "house dog cat tree street sees likes hears big small red blue school water"
RELATIONS = "obj", "obl", "amod", "det"


@pytest.fixture
def folder(tmp_path):
    """Data in which every language is English."""
    chance = random.Random(0)
    lines = [" ".join(chance.sample(WORDS.split(), 8)) for _ in range(180)]
    pairs = list(zip(lines, lines, strict=True))
    for code in sgb.LANGUAGES:
        Splits(code, "en", pairs[:40], pairs[40:60], pairs[60:120]).write(tmp_path / f"a-{code}-en")
    blocks = [
        f"# sent_id = s{n}\n# text = {line}\n"
        + "".join(
            f"{at + 1}\t{word}\t_\t_\t_\t_\t{at}\t{RELATIONS[n % 4] if at else 'root'}\t_\t_\n"
            for at, word in enumerate(line.split())
        )
        for n, line in enumerate(lines[120:])
    ]
    for language in *sgb.LANGUAGES.values(), "English":
        for name, part in ("GSD", "dev"), ("PUD", "test"), ("EWT", "dev"), ("EWT", "train"):
            (home := tmp_path / "ud" / f"UD_{language}-{name}").mkdir(parents=True, exist_ok=True)
            (home / f"ud-{part}.conllu").write_text("\n".join(blocks), encoding="utf-8")
    return tmp_path


def test_the_papers_scale_has_every_engine_of_the_paper(folder, monkeypatch):
    pairs = [("a", "b")] * 30
    monkeypatch.setattr(Lab, "read", lambda _, __, *codes: Splits(*codes, pairs, pairs, pairs))
    sgb.experiment(lab := Lab(folder / "out", dry=True), folder, "paper")
    # For each language: three engines at three sizes, a second seed, and three on XLM-R.
    assert len(lab.runs) == 3 * (9 + 1 + 3)
    assert {run.recipe for run in lab.runs.values()} <= set(tables.BUILT_IN)


def test_verdicts_follow_the_results_and_nothing_is_done_twice(folder, monkeypatch, capsys):
    rates, translated = {"bert": 0.4, "sgbc": 0.05, "sgbd": 0.8}, []

    def garbled(lines, model):
        chance, rate = random.Random(model.name), rates[model.name.split("-")[0]]
        return [" ".join(w if chance.random() > rate else "z" for w in s.split()) for s in lines]

    def pretend(lab, run):
        (model := lab.folder / lab.model(run)).mkdir(parents=True)
        views = ["tree"] * (run.recipe != "bert")
        for home, kind, names in (model, "neural", views), (model / "views/tree", "udpipe", []):
            home.mkdir(parents=True, exist_ok=True)
            manifest = {"format": 1, "kind": kind, "recipe": {}, "views": names}
            (home / "model.json").write_text(json.dumps(manifest))
        card = {"seed": run.seed, "dev": {"step": 1}}
        record = {"output": garbled(run.text.references, model), "card": card, "seconds": 1}
        model.with_suffix(".json").write_text(json.dumps(record))

    def translate(_, model, *texts, knowledge=()):
        translated.append(model)
        return [garbled(lines, model) for lines in texts]

    def space(model, sentences, _):
        """Only the second of three layers differs between models."""
        states = np.random.default_rng(0).normal(size=(3, len(sentences), 4))
        states[1] = np.random.default_rng(list(model.name.encode())).normal(size=states[1].shape)
        return cosines(states)

    probed = {"relations": {name: {"f1": n / 4} for n, name in enumerate(RELATIONS)}}
    probe = SimpleNamespace(to_dict=lambda: probed)
    monkeypatch.setitem(vars(plait), "analyze_probe", lambda *_, **__: probe)
    monkeypatch.setattr(Lab, "_do", pretend)
    monkeypatch.setattr(Treebank, "translate", translate)
    monkeypatch.setattr(rsa, "_space", space)

    sgb.experiment(Lab(folder / "out"), folder, "quick")
    printed = capsys.readouterr().out
    rows = [row.strip("| ").split(" | ") for row in printed.split("### Conclusions")[1].split("\n")]
    verdicts = {row[0]: row[1].split(" (")[0] for row in rows if len(row) > 1}
    wanted = {
        "German: SGBC beats the baseline": "held",
        "German, XLM-R: SGBD beats the baseline": "not held",
        "Chinese: SGBC beats both baselines": "held",
        "Russian: on the worst 30%, SGBD gains more than a second seed": "not held",
        "German: an English parser hurts SGBC and SGBD": "no significant difference",
        "German: the graph changes BERT's lower and middle layers most": "held",
    }
    assert {claim: verdicts[claim] for claim in wanted} == wanted

    translated.clear()
    sgb.experiment(Lab(folder / "out"), folder, "quick")
    assert capsys.readouterr().out == printed and not translated
