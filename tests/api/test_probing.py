"""`plait analyze probe`, on a made-up language with a relation that only the tree can tell."""

import json
import random
import string

import pytest
import torch
import transformers

import plait
from plait import PlaitError
from plait.api.studies import probe_trials
from plait.api.studies.inputs import read_probe

NOUNS = "hund", "кошка", "房子", "ئىت", "<b>"
QUICK = {
    "plait.width": 16,
    "plait.least_steps": 40,
    "gat.width": 32,
    "gat.heads": 2,
    "gat.epochs": 2,
    "frozen.epochs": 2,
    "tuned.epochs": 2,
}


def block(chance, tag="_"):
    """A determiner, three nouns and a verb. The last noun hangs from the verb or from a noun."""
    nouns, (head, label) = chance.choices(NOUNS, k=3), chance.choice([(3, "obl"), (4, "nmod:poss")])
    rows = [("der", 2, "det"), (nouns[0], 3, "nsubj"), (f"mag{chance.randrange(99)}", 0, "root")]
    rows += [(nouns[1], 3, "obj"), (nouns[2], head, label)]
    lines = (
        f"{n}\t{form}\t_\t{label if tag == 'gold' else tag}\t_\t_\t{head}\t{label}\t_\t_\n"
        for n, (form, head, label) in enumerate(rows, 1)
    )
    return "".join(lines) + "\n"


def write(path, count=60, tag="_"):
    chance = random.Random(0)
    path.write_text("".join(block(chance, tag) for _ in range(count)), "utf-8")
    return path


def probe(treebank, settings=(), **options):
    options = {"splits": 1, "quiet": True, "threads": 1, "device": "cpu"} | options
    return plait.analyze_probe(treebank, settings=QUICK | dict(settings), **options)


def answers(found):
    return [trial.test for scores in found.probes.values() for trial in scores.trials]


@pytest.fixture(scope="module")
def treebank(tmp_path_factory):
    return write(tmp_path_factory.mktemp("probing") / "toy.conllu")


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    folder, letters = tmp_path_factory.mktemp("bert"), string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{x}" for x in letters)]
    transformers.BertTokenizer({p: n for n, p in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
    )
    transformers.BertModel(config).save_pretrained(folder)
    return folder


def test_the_command_prints_json_and_writes_a_page(run, treebank, tmp_path):
    sets = [part for key, value in QUICK.items() for part in ("--set", f"{key}={value}")]
    page = tmp_path / "probe.html"
    status, out, err = run("analyze", "probe", treebank, "--json", "--html", page, *sets)
    found = json.loads(out)
    assert (status, found["macro_f1"], found["micro_f1"]) == (0, 1, 1)
    assert found["relations"]["det"] == {"f1": 1, "count": 60} and "nmod:poss" in found["relations"]
    assert len(found["probes"]["plait"]["trials"]) == err.count("Plait, split") == 5
    assert "F1 against frequency" in page.read_text("utf-8")


def test_tags_and_threads_change_nothing(treebank, tmp_path):
    options = {"settings": {"plait.least_steps": 1, "plait.epochs": 1}, "splits": 2}
    plain = probe(treebank, probes=["plait", "gat"], **options)
    tagged = write(tmp_path / "tagged.conllu", tag="gold")
    assert answers(probe(tagged, probes=["plait", "gat"], threads=2, **options)) == answers(plain)
    assert plain.macro_f1 < 1


def test_labels_that_follow_from_nothing_are_not_predicted(tmp_path):
    chance, path = random.Random(0), tmp_path / "noise.conllu"
    rows = (
        f"{n + 1}\t{chance.randrange(300)}\t_\t_\t_\t_\t{n}\t{chance.choice('abcd')}\t_\t_\n"
        + "\n" * (n == 9)
        for _ in range(100)
        for n in range(10)
    )
    path.write_text("".join(rows), "utf-8")
    assert probe(path).micro_f1 < 0.4


def test_the_gat_learns_from_the_edges(treebank):
    settings = {"gat.epochs": 30, "gat.learning_rate": 0.03, "gat.dropout": 0, "split.test": 0.3}
    found = probe(treebank, settings, probes="gat")
    assert min(found.relations[name].f1 for name in ("det", "root", "nmod:poss")) > 0.8


def test_finished_runs_are_kept_and_the_grid_shares_them(treebank, tmp_path, monkeypatch):
    options = {"grid": True, "output": tmp_path}
    settings = {"grid.layers": [2, 3], "grid.heads": [2, 6]}
    found = probe(treebank, settings, **options)
    assert [(cell.layers, cell.heads) for cell in found.grid] == [(2, 2), (2, 6), (3, 2), (3, 6)]
    assert len(list(tmp_path.iterdir())) == 4 and "6 heads" in str(found)
    assert probe(treebank, seed=2, probes="gat", output=tmp_path).probes != found.probes
    monkeypatch.delattr(probe_trials, "fit")
    assert probe(treebank, settings, **options).to_dict() == found.to_dict()


def test_a_tuned_encoder_goes_through_translation_to_its_own_split_alone(
    treebank, bert, toy, tmp_path
):
    settings = {"tuned.epochs": 8, "tuned.learning_rate": 0.01, "tuned.encoder_rate": 0.003}
    tuned = probe(treebank, settings, tuned=bert, output=tmp_path / "probes")
    assert tuned.relations["det"].f1 == tuned.relations["root"].f1 == 1
    [trial], model = tuned.probes["tuned"].trials, tmp_path / "model"
    plait.train(
        toy.corpus,
        source="de",
        target="en",
        output=model,
        recipe="bert",
        knowledge=f"encoder:{trial.encoder}:tuned",
        settings={k: v for k, v in toy.settings.items() if not k.startswith("encoders")},
        steps=1,
        quiet=True,
    )
    found = probe(treebank, {"frozen.learning_rate": 0.05}, probes="gat", frozen=model)
    frozen = found.probes["frozen"]
    assert frozen.relations["det"] == 1 and frozen.learned_weights == 33 * 6 < frozen.weights
    assert found.comparisons[0].with_zeros.test.mean < 0 and "gold edges" in str(found)
    with pytest.raises(PlaitError, match="was tuned on the labels of"):
        probe(treebank, frozen=model, seed=2)


def test_a_model_with_no_pretrained_encoder_can_be_frozen(treebank, toy, tmp_path):
    toy.train(model := tmp_path / "model", steps=1)
    found = probe(treebank, {"frozen.learning_rate": 0.05}, frozen=model)
    assert list(found.probes) == ["frozen"]
    assert found.relations["det"].f1 == 1
    with pytest.raises(PlaitError, match="needs a pretrained encoder"):
        probe(treebank, tuned=model)


def test_two_sentences_are_enough_and_a_folder_is_read(tmp_path):
    write(tmp_path / "a.conllu", 1)
    (tmp_path / "b.conllu").write_text("1\tHi\t_\t_\t_\t_\t0\troot\t_\t_\n", "utf-8")
    found = probe(tmp_path, probes=["plait", "gat"], splits=2, folds=True, html=tmp_path / "a.html")
    assert (found.splits.train, found.splits.dev, found.splits.test) == (1, 0, 1)
    assert "rough" in found.notes[0]
    f1 = {name: relation.f1 for name, relation in found.relations.items()}
    assert read_probe(found) == read_probe(found.to_dict()) == read_probe(f1) == f1
    with pytest.raises(PlaitError, match="analyze probe"):
        read_probe({"det": 64})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"probes": "bert"}, "no probe 'bert'"),
        ({"splits": 0}, "--splits"),
        ({"seed": 2**64}, "--seed"),
        ({"splits": 100, "folds": True}, "100 folds need"),
        ({"frozen": ["a", "b"]}, "one for each"),
        ({"settings": {"gat.hedas": 2}}, "no setting gat.hedas"),
        ({"settings": {"split.test": 0.9}}, "split.test"),
    ],
)
def test_mistakes_are_named(treebank, options, message):
    with pytest.raises(PlaitError, match=message):
        probe(treebank, **options)


def test_an_unlabelled_treebank_is_refused(tmp_path):
    (path := tmp_path / "bare.conllu").write_text("1\tHi\t_\t_\t_\t_\t0\t_\t_\t_\n", "utf-8")
    with pytest.raises(PlaitError, match=r"bare\.conllu, line 1.*no relation"):
        probe(path)
