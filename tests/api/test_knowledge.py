"""`--with`: views in training, in the model folder, and at translation time."""

import json
import shutil
import signal
import stat

import pytest

import plait
from plait.knowledge.dictionary.gloss import Gloss
from plait.neural.learner import NeuralLearner
from plait.neural.run import Run
from plait.recipes import memo, tables
from plait.text.trees import Tree

NEW = "zebra\tstripes\n"


def card(model):
    return json.loads((model / "card.json").read_bytes())


def write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def tiny(toy, *views):
    return {f"views.{view}.set": tables.nest(toy.settings) for view in views}


@pytest.fixture
def corpora(monkeypatch):
    """What each network is trained on, as it comes."""
    found, learn = [], NeuralLearner.learn

    def noting(self, corpus, job):
        found.append(corpus)
        return learn(self, corpus, job)

    monkeypatch.setattr(NeuralLearner, "learn", noting)
    return found


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PLAIT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def glossed(toy, tmp_path_factory):
    """A model trained with a dictionary, whose file is then deleted."""
    folder = tmp_path_factory.mktemp("glossed")
    words = folder / "words.tsv"
    words.write_text(toy.dictionary.read_text(encoding="utf-8") + NEW, encoding="utf-8")
    toy.train(folder / "model", knowledge=f"dictionary:{words}", steps=60)
    words.unlink()
    return folder / "model"


def test_a_word_that_only_the_dictionary_has_is_translated(glossed):
    assert plait.load(glossed).translate(["Der hund sieht zebra."]) == ["The dog sees stripes."]


def test_the_card_scores_each_view_alone(glossed):
    assert card(glossed)["views"]["dictionary"]["scores"]["bleu"] > 90
    assert "| dictionary | " in (glossed / "README.md").read_text(encoding="utf-8")


def test_a_view_can_be_replaced_when_translating(glossed, run, tmp_path):
    words = write(tmp_path / "other.tsv", ["der\tthe", "hund\tbird", "sieht\tsees", "rot\tred"])
    source = write(tmp_path / "in.de", ["Der hund sieht rot."])
    found = run("translate", glossed, source, "--with", f"dictionary:{words}")
    assert found == (0, "The bird sees red.\n", "")


def test_the_same_dictionary_given_again_changes_nothing(glossed, toy, tmp_path):
    words = write(tmp_path / "words.tsv", [toy.dictionary.read_text(encoding="utf-8") + NEW])
    first, second = (plait.load(glossed, knowledge=k).system for k in ((), f"dictionary:{words}"))
    assert first.views["dictionary"].files() == second.views["dictionary"].files()


def test_an_output_file_can_stand_in_for_a_view(glossed, run, tmp_path):
    source = write(tmp_path / "in.de", ["Der hund mag 4711 rot. Ein baum und haus.", ""])
    other = write(tmp_path / "other.en", ["The cat likes 4711 red. One bird and house.", "?"])
    _, out, _ = run("translate", glossed, source, "--with", f"outputs:{other}")
    assert out == "The cat likes 4711 red. One bird and house.\n\n"
    status, out, err = run("translate", glossed, write(source, "abc"), "--with", f"outputs:{other}")
    assert (status, out) == (1, "")
    assert "other.en has 2 lines, and" in err


def test_a_view_that_the_model_lacks_is_refused(model, toy):
    with pytest.raises(plait.PlaitError, match="has no view dictionary"):
        plait.load(model, knowledge=f"dictionary:{toy.dictionary}")


@pytest.mark.parametrize(
    ("knowledge", "message"),
    [("tree:stanza", "reads a translation as dictionary"), ("mono:x", "is for training")],
)
def test_only_a_translator_replaces_a_translator(glossed, knowledge, message):
    with pytest.raises(plait.PlaitError, match=message):
        plait.load(glossed, knowledge=knowledge)


def test_fine_tuning_adds_no_encoder(glossed, toy, tmp_path):
    with pytest.raises(plait.PlaitError, match="keeps the model's own encoders"):
        toy.train(tmp_path / "tuned", init=glossed, knowledge="encoder:bert")


def test_a_dictionary_runs_alone(toy, run, tmp_path):
    source = write(tmp_path / "in.de", ["Der hund mag 12 Ωmega.", ""])
    found = run("translate", f"dictionary:{toy.dictionary}", source)
    assert found == (0, "The dog likes 12 Ωmega.\n\n", "")


def test_entries_can_be_training_pairs(toy, tmp_path):
    words = write(tmp_path / "words.tsv", [f"zebra{'a' * n}\tjjj{'q' * n}" for n in range(9)])
    system = toy.train(tmp_path / "model", knowledge=f"dictionary:{words}:pairs").system
    assert list(system.reads) == ["source"]
    assert set(system.subwords.encode(["jjj"])[0]) <= set(system.weights["outputs"].tolist())


@pytest.mark.parametrize("role", ["dev", "test"])
def test_an_entry_that_is_held_out_is_not_trained_on(toy, tmp_path, corpora, role):
    held = write(tmp_path / "held.tsv", ["Zebra.\tStripes.", "Ein hund.\tOne dog."])
    words = write(tmp_path / "words.tsv", [NEW.strip(), "gnu\thorns"])
    toy.train(tmp_path / "model", knowledge=f"dictionary:{words}:pairs", **{role: held})
    assert {"zebra", "gnu"} & set(corpora[0].source) == {"gnu"}


def test_pairs_are_for_training_and_replace_no_view(glossed, toy, tmp_path, corpora):
    pairs = f"dictionary:{write(tmp_path / 'words.tsv', ['gnu horns'])}:pairs"
    with pytest.raises(plait.PlaitError, match="pairs are for training"):
        plait.load(glossed, knowledge=pairs)
    tuned = toy.train(tmp_path / "tuned", init=glossed, knowledge=pairs)
    assert "gnu" in corpora[0].source
    assert tuned.system.views["dictionary"].translate(["zebra"]) == ["stripes"]


def test_a_tilde_is_the_home_folder_in_every_kind(glossed, model, tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    shutil.copytree(model, tmp_path / "model")
    write(tmp_path / "out.en", ["One dog and cat."])
    write(tmp_path / "words.tsv", ["ein\tone", "hund\tdog", "und\tand", "katze\tcat"])
    for knowledge in "model:~/model", "outputs:~/out.en", "dictionary:~/words.tsv":
        translator = plait.load(glossed, knowledge=knowledge)
        assert translator.translate(["Ein hund und katze."]) == ["One dog and cat."]


@pytest.mark.parametrize(
    ("name", "languages"), [("my-own.tsv", "und-und"), ("old-de-en.tsv", "de-en")]
)
def test_a_dictionary_alone_takes_only_real_languages_from_its_name(toy, tmp_path, name, languages):
    profile = plait.load(f"dictionary:{shutil.copy(toy.dictionary, tmp_path / name)}").profile
    assert f"{profile.source}-{profile.target}" == languages


def test_a_dictionary_in_another_encoding_gets_a_remedy_that_works(toy, tmp_path):
    (words := tmp_path / "words.tsv").write_text("straße\tstreet\n", encoding="cp1252")
    options = {"knowledge": f"dictionary:{words}", "recipe": "alone"}
    with pytest.raises(plait.PlaitError, match=r"--set views\.dictionary\.encoding=windows-1252"):
        toy.train(tmp_path / "m", **options)
    toy.train(tmp_path / "m", settings={"views.dictionary.encoding": "windows-1252"}, **options)


def test_views_are_cached_by_content(toy, tmp_path, monkeypatch):
    toy.train(tmp_path / "first", knowledge=f"dictionary:{toy.dictionary}")
    monkeypatch.setattr(Gloss, "propose_from", lambda *_: pytest.fail("computed again"))
    moved = shutil.copy(toy.dictionary, tmp_path / "moved.tsv")
    toy.train(tmp_path / "second", knowledge=f"dictionary:{moved}")
    assert card(tmp_path / "first")["views"] == card(tmp_path / "second")["views"]


def test_a_changed_dictionary_is_another_run(toy, tmp_path):
    words = write(tmp_path / "words.tsv", ["hund\tdog"])
    toy.train(tmp_path / "model", knowledge=f"dictionary:{words}")
    toy.train(tmp_path / "model", knowledge=f"dictionary:{words}")
    write(words, ["hund\thound"])
    with pytest.raises(plait.PlaitError, match="other data or settings"):
        toy.train(tmp_path / "model", knowledge=f"dictionary:{words}")


def test_a_users_file_among_the_views_is_never_overwritten(glossed, toy, tmp_path):
    copy = shutil.copytree(glossed, tmp_path / "copy")
    notes = write(copy / "views/dictionary/notes.txt", ["mine"])
    with pytest.raises(plait.PlaitError, match=r"notes\.txt, which is no part of a model"):
        toy.train(copy, overwrite=True)
    notes.unlink()
    toy.train(copy, overwrite=True)
    assert not (copy / "views").exists()


def test_fine_tuning_keeps_the_views(glossed, toy, tmp_path):
    tuned = toy.train(tmp_path / "tuned", init=glossed, recipe="transformer")
    assert tuned.translate(["Der hund sieht zebra."]) == ["The dog sees stripes."]


@pytest.mark.parametrize("views", [[".."], [], ["dictionary"] * 2, ["dictionary", "x"], ["loop"]])
def test_a_strangers_list_of_views_must_be_what_the_folder_holds(glossed, tmp_path, views):
    copy = shutil.copytree(glossed, tmp_path / "copy")
    (copy / "views/loop").symlink_to(copy, target_is_directory=True)
    manifest = json.loads((copy / "model.json").read_bytes()) | {"views": views}
    (copy / "model.json").write_text(json.dumps(manifest))
    with pytest.raises(plait.PlaitError, match="damaged"):
        plait.load(copy)


@pytest.mark.parametrize("recipe", [{"encoders": []}, {"view": {}}, {"encoders": {"a": 1}}])
def test_a_strangers_view_is_checked_before_it_is_replaced(glossed, model, tmp_path, recipe):
    file = shutil.copytree(glossed, tmp_path / "copy") / "views/dictionary/model.json"
    file.write_text(json.dumps(json.loads(file.read_bytes()) | {"recipe": recipe}))
    with pytest.raises(plait.PlaitError, match="damaged"):
        plait.load(tmp_path / "copy", knowledge=f"model:{model}")


def test_a_model_is_trained_on_output_files(toy, tmp_path):
    pairs = [line.split("\t") for line in toy.corpus.read_text(encoding="utf-8").splitlines()]
    other = write(tmp_path / "other.en", [target for _, target in pairs])
    translator = toy.train(tmp_path / "model", knowledge=f"outputs:{other}", steps=40)
    assert card(tmp_path / "model")["dev"]["scores"]["bleu"] > 90
    with pytest.raises(plait.PlaitError, match="--with outputs=outputs:FILE"):
        translator.translate(["Ein hund."])
    source, other_system = ["Ein hund und katze."], write(tmp_path / "in.en", ["One dog and cat."])
    tuned = toy.train(tmp_path / "tuned", init=tmp_path / "model", knowledge=f"outputs:{other}")
    assert list(tuned.system.views) == ["outputs"]
    brought = plait.load(tmp_path / "tuned", knowledge=f"outputs:{other_system}")
    assert brought.translate(source) == ["One dog and cat."]
    assert brought.with_glossary([("gnu", "horns")]).translate(source) == ["One dog and cat."]
    with pytest.raises(plait.PlaitError, match="has 1 lines, and the text has 2"):
        brought.translate(source * 2)
    with pytest.raises(plait.PlaitError, match="cannot be a view"):
        toy.train(tmp_path / "outer", knowledge=f"model:{tmp_path / 'model'}")
    with pytest.raises(plait.PlaitError, match="has 1 lines, and the corpus has 1,400"):
        toy.train(tmp_path / "short", knowledge=f"outputs:{write(other, ['One dog.'])}")


def test_a_model_that_has_seen_the_pairs_is_refused_as_a_view(model, toy, tmp_path):
    with pytest.raises(plait.PlaitError, match="trained on about 100% of these pairs"):
        toy.train(tmp_path / "blind", knowledge=f"model:{model}")
    new = write(tmp_path / "new.tsv", map("\t".join, toy.unseen))
    toy.train(tmp_path / "fair", corpus=new, knowledge=f"model:{model}")
    assert (tmp_path / "fair/views/model/weights.safetensors").is_file()


def test_a_model_is_noticed_however_it_came_by_the_pairs(model, toy, tmp_path):
    new = write(tmp_path / "new.tsv", map("\t".join, toy.unseen))
    lone = {"knowledge": "transformer", "settings": tiny(toy, "transformer")}
    toy.train(tmp_path / "alone", recipe="alone", **lone)
    toy.train(tmp_path / "tuned", corpus=new, init=model)
    toy.train(tmp_path / "outer", corpus=new, knowledge=f"model:{model}")
    plait.ensemble([model, model], tmp_path / "ensemble")
    for name in "alone", "tuned", "outer", "ensemble":
        with pytest.raises(plait.PlaitError, match="100% of these pairs"):
            toy.train(tmp_path / "blind", knowledge=f"model:{tmp_path / name}")
    with pytest.raises(plait.PlaitError, match=r"about 9\d% of the dev set"):
        toy.train(tmp_path / "blind", corpus=new, dev=toy.corpus, knowledge=f"model:{model}")
    with pytest.raises(plait.PlaitError, match=r"The view model of .* 100% of these pairs"):
        toy.train(tmp_path / "blind", init=tmp_path / "outer")
    toy.train(tmp_path / "again", corpus=new, init=tmp_path / "outer")


def test_fine_tuning_on_the_same_pairs_trains_a_learned_view_again(toy, tmp_path):
    options = {"knowledge": "transformer", "settings": tiny(toy, "transformer"), "recipe": "musc"}
    toy.train(tmp_path / "first", **options)
    with pytest.raises(plait.PlaitError, match="trust it blindly"):
        toy.train(tmp_path / "second", init=tmp_path / "first")
    assert toy.train(tmp_path / "second", init=tmp_path / "first", **options).translate(["Hund."])


def test_a_learned_view_is_trained_once_for_each_fold_and_then_never_again(toy, tmp_path, corpora):
    options = {"knowledge": "transformer", "settings": tiny(toy, "transformer"), "seed": 7}
    toy.train(tmp_path / "first", **options)
    whole, first, second, combiner = map(len, corpora)
    assert whole == combiner == first + second
    toy.train(tmp_path / "second", recipe="vosc", **options)
    assert list(map(len, corpora[4:])) == [whole]


def test_a_holdout_keeps_the_combiners_pairs_from_the_base_system(toy, tmp_path, corpora, cache):
    settings = tiny(toy, "transformer") | {"folds.holdout": True}
    toy.train(tmp_path / "model", knowledge="transformer", settings=settings)
    base, combiner = corpora
    assert min(len(base), len(combiner)) > 600
    assert set(base.source).isdisjoint(combiner.source)


def test_a_recipe_given_twice_is_two_systems(toy, tmp_path):
    settings = tiny(toy, "transformer", "transformer2") | {"folds.holdout": True}
    found = toy.train(tmp_path / "m", knowledge=["transformer"] * 2, settings=settings)
    first, second = found.system.views.values()
    assert first.files() != second.files()


def test_ctrl_c_as_a_view_finishes_stops_the_run_with_the_best_so_far(
    toy, tmp_path, corpora, cache, monkeypatch
):
    knowledge, validate = [f"dictionary:{toy.dictionary}", "transformer"], Run.validate
    options = {"knowledge": knowledge, "settings": tiny(toy, "transformer")}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Run, "validate", lambda r: (signal.raise_signal(signal.SIGINT), validate(r)))
        toy.train(tmp_path / "m", **options)
    assert plait.load(tmp_path / "m").translate(["Ein hund."]) == ["One dog."]
    assert len(corpora) == 1 and not card(tmp_path / "m")["finished"]
    toy.train(tmp_path / "m", **options)
    assert len(corpora) == 4 and card(tmp_path / "m")["finished"]


def test_the_cache_is_private_and_a_damaged_system_in_it_is_trained_again(toy, tmp_path, cache):
    cache.mkdir(0o755)
    options = {"knowledge": "transformer", "settings": tiny(toy, "transformer"), "recipe": "alone"}
    first = toy.train(tmp_path / "first", **options).system
    assert {stat.S_IMODE(path.stat().st_mode) & 0o77 for path in cache.iterdir()} == {0}
    [weights] = cache.glob("*/weights.safetensors")
    memo.store(weights.parent.name, first)  # as a second run would, on finishing later
    weights.write_bytes(b"")
    assert toy.train(tmp_path / "second", **options).system.files() == first.files()


def test_a_cache_that_cannot_be_written_is_named_before_any_work(toy, tmp_path, cache, corpora):
    cache.touch()
    with pytest.raises(plait.PlaitError, match="Set PLAIT_CACHE"):
        toy.train(tmp_path / "model", knowledge="transformer")
    assert not corpora


@pytest.mark.parametrize(
    ("knowledge", "settings", "message"),
    [
        ("apertium", {}, "write apertium:PAIR"),
        ("wordnet:x", {}, "write apertium:PAIR"),
        ("dictionary:nowhere.tsv", {}, "nowhere.tsv"),
        ("source=dictionary:x", {}, "cannot be called 'source'"),
        ("network=gru", {}, "name network is kept"),
        ("smt:apertium", {}, "reads 'apertium', which is no earlier view"),
        ("vosc", {}, "needs views of its own"),
        (["gru", "alone:gru"], {}, "recipe of alone trains nothing"),
        (["gru", "dictionary:nowhere.tsv"], {}, "nowhere.tsv"),
        (["gru", "apertium:qaa-qab"], {}, "not installed"),
        ("dictionary:x", {"views.dictionary.use": "all"}, r"at views\.dictionary\.use"),
        ("dictionary:x", {"views.dictionnary.use": "both"}, "no view 'dictionnary'"),
        ("gru", {"views.gru.set.model.width": 100}, "multiples of 16"),
        ("gru", {"fusion": "mean"}, "fusion must be one of"),
    ],
)
def test_a_mistake_is_named_before_any_work(toy, tmp_path, corpora, knowledge, settings, message):
    with pytest.raises(plait.PlaitError, match=message):
        toy.train(tmp_path / "model", knowledge=knowledge, settings=settings)
    assert not corpora and not (tmp_path / "model").exists()


@pytest.mark.parametrize("recipe", ["alone", "pbmt"])
def test_a_view_that_nothing_reads_is_refused(toy, tmp_path, recipe):
    with pytest.raises(plait.PlaitError, match="Nothing would read gru"):
        toy.train(tmp_path / "model", recipe=recipe, knowledge=["gru", "transformer"])


def test_a_voting_model_takes_any_number_of_other_systems(toy, model, tmp_path):
    gloss = f"dictionary:{toy.dictionary}"
    toy.train(tmp_path / "vosc", recipe="vosc", knowledge=[gloss, gloss], steps=40)
    others = plait.load(tmp_path / "vosc", knowledge=[f"model:{model}"] * 3)
    assert list(others.system.views) == ["model", "model2", "model3"]
    assert others.translate(["Der hund sieht rot."]) == ["The dog sees red."]


def test_a_dictionary_can_be_both_a_gloss_and_pairs(toy, tmp_path, corpora):
    words = write(tmp_path / "words.tsv", ["gnu\thorns", "hund\tdog"])
    toy.train(tmp_path / "model", knowledge=f"dictionary:{words}:both")
    [corpus] = corpora
    row = corpus.source.index("gnu")
    assert (corpus.views["dictionary"][row], corpus.target[row]) == ("horns", "horns")


def test_a_memory_holds_no_held_out_pair_and_shows_no_pair_its_own_translation(
    toy, tmp_path, corpora
):
    lines = toy.corpus.read_text(encoding="utf-8").splitlines()[:200]
    held = {"dev": lines[:20], "test": lines[20:40]}
    files = {role: write(tmp_path / f"{role}.tsv", some) for role, some in held.items()}
    toy.train(tmp_path / "m", write(tmp_path / "all.tsv", lines), knowledge="memory", **files)
    assert plait.load(tmp_path / "m").memory == dict(line.split("\t") for line in lines[40:])
    [corpus] = corpora
    assert any(corpus.views["memory"])
    assert not any(a == b for a, b in zip(corpus.views["memory"], corpus.target, strict=True))


def test_aligned_trees_stay_with_their_rows_beside_pairs_that_have_none(toy, tmp_path, corpora):
    def conllu(sentence):
        words = enumerate(sentence.split(), 1)
        return "".join(f"{n}\t{w}\t_\t_\t_\t_\t{n - 1}\tdep\t_\t_\n" for n, w in words)

    pairs = toy.unseen[:60]
    trees = write(tmp_path / "de.conllu", (conllu(source) for source, _ in pairs))
    mono = write(tmp_path / "mono.en", (target for _, target in toy.unseen[60:]))
    knowledge = [f"tree:{trees}:aligned", f"mono:{mono}", f"dictionary:{toy.dictionary}:pairs"]
    toy.train(tmp_path / "m", write(tmp_path / "p.tsv", map("\t".join, pairs)), knowledge=knowledge)
    [corpus], given = corpora, dict(pairs)
    texts = (" ".join(Tree.parse(line).forms) for line in corpus.views["tree"])
    found = dict(zip(corpus.source, texts, strict=True))
    assert found["hund"] == "" and all(found[source] == source for source in found.keys() & given)
    translator = plait.load(tmp_path / "m", knowledge=knowledge[0])
    assert len(translator.translate(list(given))) == len(given)
