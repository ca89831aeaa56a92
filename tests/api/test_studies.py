"""The studies on a treebank, from Python and from the command line."""

import json
from statistics import mean

import numpy as np
import pytest
from sacrebleu import sentence_chrf
from scipy import stats
from scipy.spatial.distance import pdist

import plait
from plait.formats import conllu
from plait.knowledge.parsing import training
from plait.neural.inspection import layer_states
from plait.recipes import folder
from plait.system import Machine


def treebank(path, sentences, ids=None, labels=None, flat=False):
    """Each word hangs on the one before, or on the first, and its initial is its relation."""
    blocks = []
    for row, text in enumerate(sentences):
        words = text.replace(".", " .").split()
        lines = ([f"# sent_id = {ids[row]}"] if ids else []) + [f"# text = {text}"]
        for at, word in enumerate(words):
            label = "root" if at == 0 else labels[row] if labels else f"dep:{word[0]}"
            head = min(at, 1) if flat else at
            lines.append(f"{at + 1}\t{word}\t_\tX\t_\t_\t{head}\t{label}\t_\t_")
        blocks.append("\n".join(lines) + "\n\n")
    path.write_text("".join(blocks), encoding="utf-8")
    return path


# Against ten a's, Levenshtein similarity is ten points for each a.
SCORES = {
    "base": [1, 2, 3, 4, 9, 9, 9, 9],
    "new": [3, 5, 3, 9, 9, 8, 9, 9],
    "seed": [2, 2, 5, 4, 8, 9, 9, 9],
}
OUTPUTS = {name: [("a" * n).ljust(10, "b") for n in some] for name, some in SCORES.items()}
REFERENCE = ["a" * 10] * 8


@pytest.fixture
def worked(tmp_path):
    labels = ["obj", "obj", "obl:agent", "obj", "obj", "amod", "amod", "amod"]
    path = treebank(tmp_path / "de.conllu", ["eins zwei drei"] * 8, labels=labels)

    def analyze(**options):
        options = {"reference": REFERENCE, "metric": "levenshtein", "worst": 50} | options
        systems = {name: OUTPUTS[name] for name in ("base", "new")}
        return plait.analyze_relations(path, systems, **options)

    return analyze


def test_a_worked_example_of_gains(worked):
    found = worked(control={"seed": OUTPUTS["seed"]})
    assert {name: group.sentences for name, group in found.relations.items()} == {
        "root": 4,
        "obj": 3,
        "obl:agent": 1,
    }
    group = found.relations["obj"]
    new, seed = group.systems.values()
    assert (group.baseline, new.score, seed.score) == pytest.approx((70 / 3, 170 / 3, 80 / 3))
    assert (new.percent, seed.percent) == pytest.approx((1000 / 7, 100 / 7))
    assert new.over_control.mean == pytest.approx(30) and seed.over_control is None
    whole, wanted = found.whole.systems["new"], stats.ttest_rel(SCORES["new"], SCORES["base"])
    assert (whole.over_baseline.t, whole.over_baseline.p) == pytest.approx(tuple(wanted))
    assert "56.67 (+142.9%)" in str(found)


def test_without_a_control_it_warns_of_luck(worked):
    assert any("--control" in note for note in worked().notes)
    assert not any("--control" in note for note in worked(control=OUTPUTS["seed"]).notes)


def test_a_control_with_the_baselines_seed_is_no_control(worked):
    assert any("no evidence" in note for note in worked(control=OUTPUTS["base"]).notes)


def test_an_encoding_is_for_plain_text_and_leaves_the_treebank_as_it_is(tmp_path):
    path = treebank(tmp_path / "de.conllu", ["Grüße"])
    (output := tmp_path / "out").write_bytes("Grüße".encode("cp1252"))
    found = plait.analyze_relations(path, output, ["x"], reference=path, encoding="cp1252")
    assert found.sentences["out"] == [100]


def test_a_parsers_running_numbers_are_not_matched_as_ids(tmp_path):
    def scores(ids, their_ids, references):
        source = treebank(tmp_path / "de.conllu", ["eins", "zwei", "drei"], ids)
        reference = treebank(tmp_path / "en.conllu", references.split(), their_ids)
        systems = {"a": ["one", "two", "three"], "b": ["x"] * 3}
        return plait.analyze_relations(source, systems, reference=reference).sentences["a"]

    assert scores("121", "123", "one two three") == [100] * 3  # two parsed files, joined
    assert scores("134", "1234", "one other two three") == [100] * 3  # a sample
    with pytest.raises(plait.PlaitError, match="has 4 sentences, but"):
        scores("123", "1234", "on e two three")  # a line that was split


def test_the_worst_by_an_error_rate_are_the_highest_and_a_fall_is_a_gain(tmp_path):
    path = treebank(tmp_path / "de.conllu", ["eins zwei"] * 2, labels=["obj", "obl"])
    systems = {"base": ["a b c d", "a x y z"], "new": ["a b c d", "a b c z"]}
    found = plait.analyze_relations(
        path, systems, reference=["a b c d"] * 2, metric="wer", worst=50
    )
    gain = found.relations["obl"].systems["new"]
    assert (gain.score, gain.over_baseline.mean) == (25, 50) and "obj" not in found.relations


def test_luck_alone_gains_on_the_worst_and_the_control_shows_it(tmp_path):
    draws = np.random.default_rng(0).integers(11, size=(3, 300))
    base, new, seed = ([("a" * n).ljust(10, "b") for n in row] for row in draws)
    path = treebank(tmp_path / "de.conllu", ["eins zwei"] * 300)
    found = plait.analyze_relations(
        path, base, new, control=seed, reference=["a" * 10] * 300, metric="levenshtein"
    )
    gain = found.worst.systems["output 2"]
    assert found.worst.sentences == 90
    assert gain.over_baseline.p < 1e-9 and gain.over_control.p > 0.05


@pytest.fixture(scope="module")
def texts(toy, tmp_path_factory):
    """A treebank of the toy language, its sentences, and a treebank of their translations."""
    home = tmp_path_factory.mktemp("treebanks")
    source, target = map(list, zip(*toy.unseen[:40], strict=True))
    ids = [f"s{n}" for n in range(40)]
    treebank(home / "en.conllu", ["One more.", *target[::-1]], ["extra", *ids[::-1]])
    return treebank(home / "de.conllu", source, ids), source, home / "en.conllu", target


@pytest.fixture(scope="module")
def models(toy, tmp_path_factory):
    home = tmp_path_factory.mktemp("models")
    for name, seed in ("base", 1), ("other", 2):
        toy.train(home / name, steps=40, seed=seed, settings={"encoders.source.layers": 2})
    return home / "base", home / "other"


def chrf(outputs, references):
    return [sentence_chrf(*pair).score for pair in zip(outputs, zip(references), strict=True)]


def test_the_command_takes_files_a_treebank_by_id_and_a_probe(run, texts, tmp_path):
    path, source, references, target = texts
    outputs = {
        "base": [line[: 4 + n % 9] for n, line in enumerate(target)],
        "new": [line[: 5 + n % 13] for n, line in enumerate(target)],
    }
    for name, lines in outputs.items():
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
    f1 = {"root": 0.9, "dep:h": 0.2, "dep:k": 0.7, "dep:b": 0.4, "dep:s": 0.5, "absent": 1}
    probe = tmp_path / "probe.json"
    probe.write_text(json.dumps({"relations": {name: {"f1": f} for name, f in f1.items()}}))
    options = "--ref", references, "--probe", probe, "--worst", 75, "--json"
    code, out, _ = run("analyze", "relations", path, *(tmp_path / n for n in outputs), *options)

    base, new = (chrf(lines, target) for lines in outputs.values())
    worst = sorted(range(40), key=base.__getitem__)[:30]
    gains = [mean(new[row] - base[row] for row in worst)]
    gains += (mean(new[n] - base[n] for n in worst if f" {c}" in source[n]) for c in "hkbs")
    wanted, found = stats.pearsonr([*f1.values()][:5], gains), json.loads(out)
    assert code == 0 and found["sentences"]["new"] == pytest.approx(new)
    assert found["correlations"]["new"] == pytest.approx(
        {"r": wanted.statistic, "p": wanted.pvalue, "count": 5}
    )


def test_a_model_folder_stands_for_its_translation(texts, models):
    path, source, _, target = texts
    found = plait.analyze_relations(path, *models, reference=target)
    wanted = chrf(plait.load(models[1]).translate(source), target)
    assert found.sentences["other"] == pytest.approx(wanted)


def test_rsa_agrees_with_scipy_on_the_baselines_worst(run, texts, models):
    path, source, references, target = texts
    _, out, _ = run("analyze", "rsa", path, *models, "--ref", references, "--worst", 50, "--json")
    scores = chrf(plait.load(models[0]).translate(source), target)
    worst = [source[row] for row in sorted(range(40), key=scores.__getitem__)[:20]]
    group = [line for line in worst if " h" in line]
    systems = (folder.load_part(model, Machine(1)) for model in models)
    one, other = (np.stack([s.means for s in layer_states(each, group)], 1) for each in systems)
    wanted = [
        stats.pearsonr(pdist(a, "cosine"), pdist(b, "cosine")).statistic
        for a, b in zip(one, other, strict=True)
    ]
    relations = json.loads(out)["relations"]
    assert len(wanted) == 2 and max(wanted) < 0.99
    assert relations["dep:h"]["models"]["other"] == pytest.approx(wanted, abs=1e-4)
    assert min(each["sentences"] for each in relations.values()) >= 3


def test_a_model_is_wholly_like_itself_and_all_sentences_need_no_reference(texts, models, tmp_path):
    twins, page = {"a": models[0], "b": models[0]}, tmp_path / "page.html"
    found = plait.analyze_rsa(texts[0], twins, worst=100, html=page)
    assert found.whole.sentences == 40 and found.whole.models["b"] == pytest.approx([1, 1])
    assert found.notes == ["b and a have the same encoder, as two frozen ones do."]


def test_shuffled_words_are_scored_against_the_original(texts, models):
    path, source, references, target = texts
    found = plait.analyze_perturb(path, models[0], reference=references)
    for jumbled, line in zip(found.shuffled, source, strict=True):
        assert jumbled != line and sorted(jumbled[:-1].split()) == sorted(line[:-1].split())
    translator = plait.load(models[0])
    before, after = (chrf(translator.translate(x), target) for x in (source, found.shuffled))
    trials = found.models["base"]
    assert list(trials) == ["original", "shuffled"]
    assert trials["shuffled"].score == pytest.approx(mean(after))
    assert trials["shuffled"].percent == pytest.approx(100 * (mean(after) / mean(before) - 1))
    assert trials["shuffled"].change.p == pytest.approx(stats.ttest_rel(after, before).pvalue)


def test_only_a_model_with_a_parser_gets_the_wrong_one(toy, texts, models, tmp_path, monkeypatch):
    options = training.options  # a learned tokenizer would take seconds
    monkeypatch.setattr(training, "options", lambda some: ("model=generic", *options(some)[1:]))
    path, source, references, _ = texts
    flat, model = treebank(tmp_path / "flat.conllu", source, flat=True), tmp_path / "graph"
    toy.train(model, steps=40, knowledge=f"syntax=tree:{path}")
    found = plait.analyze_perturb(path, models[0], model, reference=references, parser=flat)
    trials = found.models["graph"]
    wanted = plait.load(model, knowledge=f"syntax=tree:{flat}").translate(source)
    changed = sum(a != b for a, b in zip(wanted, trials["original"].translations, strict=True))
    assert trials["wrong_parser"].translations == wanted
    assert trials["wrong_parser"].changed == changed > 0
    assert "wrong_parser" not in found.models["base"]


def test_supplied_trees_go_with_tags_and_terms_but_not_through_a_study(toy, texts, tmp_path):
    path, source, _, target = texts
    (corpus := tmp_path / "a.tsv").write_text("\n".join(map("\t".join, toy.unseen[:40])), "utf-8")
    toy.train(model := tmp_path / "model", corpus, steps=1, knowledge=f"tree:{path}:aligned")
    views = {"source": ["Ein <b>hund</b> mag."], "tree": [conllu.read(path)[0].tree.line()]}
    translator = plait.load(model).with_glossary([("hund", "hound")])
    [[found]] = translator.propose_from(views, beam=1)
    assert "<b>" in found.text and "hound" in found.text.lower()
    with pytest.raises(plait.PlaitError, match="needs files beside its source"):
        plait.analyze_relations(path, source, model, reference=target)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("relations DE BASE --ref EN", "at least one system to compare"),
        ("relations DE BASE OTHER", "Give them with --ref"),
        ("relations DE BASE SHORT --ref EN", "has 1 line, but"),
        ("relations BASE OTHER", "is a folder. Name a CoNLL-U file first"),
        ("relations EN BASE OTHER --ref DE", "has no sentences with the id extra"),
        ("relations DE BASE OTHER --ref UNNAMED", "has 1 sentences, but"),
        ("relations DE BASE OTHER --ref EN --worst 0.3", "a percentage from 1 to 100"),
        ("relations DE BASE OTHER --ref EN --metric chrf,bleu", "name one metric"),
        ("relations DE BASE OTHER --ref EN --probe SHORT", "plait analyze probe"),
        ("relations DE BASE OTHER --ref EN --html EN", "is one of the inputs"),
        ("rsa DE BASE OTHER", "or --worst 100"),
        ("rsa DE BASE SHORT --worst 100", "is not a model folder"),
        ("rsa DE BASE OTHER --ref EN --worst 5", "That is 2 sentences"),
        ("perturb DE BASE --ref EN --parser DE", "None of these models has a parser"),
    ],
)
def test_mistakes(run, texts, models, tmp_path, arguments, message):
    (tmp_path / "short.txt").write_text("One line.\n")
    names = {"DE": texts[0], "EN": texts[2], "BASE": models[0], "OTHER": models[1]}
    names |= {"SHORT": tmp_path / "short.txt", "UNNAMED": treebank(tmp_path / "a.conllu", ["A b"])}
    code, out, err = run("analyze", *(names.get(word, word) for word in arguments.split()))
    assert (code, out) == (1, "") and message in err


def test_the_pages_draw_their_figures_and_keep_names_as_text(browser, texts, models, tmp_path):
    page, file = browser.new_page(), tmp_path / "page.html"
    named = {"base": models[0], "<b>new</b>": models[1]}
    f1 = {"root": 0.9, "dep:h": 0.2, "dep:k": 0.7, "dep:b": 0.4}
    for analyze, options, kinds in [
        (plait.analyze_relations, {"probe": f1, "worst": 100}, ["dots", "scatter"]),
        (plait.analyze_rsa, {"worst": 100}, ["lines", "grid"]),
        (plait.analyze_perturb, {}, ["boxes"]),
    ]:
        analyze(texts[0], named, reference=texts[2], html=file, **options)
        page.goto(file.as_uri())
        assert [each.get_attribute("class") for each in page.locator("figure").all()] == kinds
        assert "<b>new</b>" in page.locator("figure").first.inner_text()
        assert page.locator("b").count() == 0


def test_a_gpu_finds_the_same_likeness(gpu, texts, models):
    found, wanted = (
        plait.analyze_rsa(texts[0], *models, worst=100, device=device).whole.models["other"]
        for device in (gpu, "cpu")
    )
    assert found == pytest.approx(wanted, abs=0.01)
