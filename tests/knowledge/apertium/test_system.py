import itertools
import random
import shutil

import msgspec
import pytest

from plait.errors import PlaitError
from plait.knowledge.apertium import transducer
from plait.knowledge.apertium.expansion import expand
from plait.knowledge.apertium.pair import Pair
from plait.knowledge.apertium.system import Apertium, ApertiumRecipe, ApertiumSettings
from plait.knowledge.apertium.templates import Match, Output, Template
from plait.recipes import folder
from plait.system import Languages, Machine
from plait.text.corpus import Corpus

MACHINE = Machine(2)
NOTHING = Corpus.of([], [])


def build(pair, mode="hand", corpus=NOTHING):
    return Apertium.build(ApertiumSettings(str(pair), mode), corpus, None, MACHINE)


@pytest.fixture(scope="module")
def systems(pair):
    """The corpus has agreement, reordering and an added word, but no cow and nothing new."""

    def phrase(noun, adjective):
        word, gender = pair.nouns[noun]
        article, ending = {"m": ("el", "o"), "f": ("la", "a")}[gender]
        return f"the {adjective} {noun}", f"{article} {word} {pair.adjectives[adjective]}{ending}"

    nouns = [noun for noun in pair.nouns if noun != "cow"]
    pairs = [phrase(*words) for words in itertools.product(nouns, ["red", "white", "black"])]
    for a, b in itertools.permutations(nouns, 2):
        (owner, gender), (thing, _) = pair.nouns[a], pair.nouns[b]
        pairs.append((f"{a} {b}", f"{thing} {'del' if gender == 'm' else 'de la'} {owner}"))
    corpus = Corpus.of(*map(list, zip(*pairs, strict=True)))
    return {mode: build(pair.folder, mode, corpus) for mode in ("hand", "no-rules", "inferred")}


@pytest.mark.parametrize(
    "mode, sentence, translation",
    [
        ("hand", "The new cow of the yak", "El vaca nueva del yak"),
        ("no-rules", "The new cow of the yak", "El nuevo vaca del yak"),
        ("inferred", "The new cow", "La vaca nueva"),
        ("inferred", "Cow dog", "Perro de la vaca"),
        ("inferred", "dog cow", "vaca del perro"),
    ],
)
def test_each_mode_has_its_rules(systems, mode, sentence, translation):
    assert systems[mode].translate([sentence]) == [translation]


@pytest.mark.parametrize("mode", ["hand", "no-rules", "inferred"])
def test_all_but_words_stays_in_place(systems, mode):
    lines = [
        "",
        "*{0}* #{0} @{0} ~{0} {0}/x \\ [x] ^$ <b> {{}} \0",
        "\ufdd6{0}\ufdd7 \ufdd1, 731 \ufdd0",
    ]
    translations = systems[mode].translate([line.format("of") for line in lines])
    assert translations == [line.format("de") for line in lines]


def test_words_gives_the_expanded_dictionary(pair, caplog):
    entries = expand(str(pair.folder), Languages("en", "es"), 1)
    nouns = [(word, lemma) for word, (lemma, _) in pair.nouns.items()]
    adjectives = [(word, f"{stem}o") for word, stem in pair.adjectives.items()]
    assert entries == sorted([*nouns, *adjectives, ("the", "el"), ("of", "de")])
    assert build(pair.folder, "words").translate(["red ice cream"]) == ["rojo helado"]
    assert caplog.text.count("Listing the words of eng-spa") == 1  # the second time, it is cached


def test_modes_that_cannot_work_say_why(pair, monkeypatch):
    with pytest.raises(PlaitError, match="needs a corpus"):
        build(pair.folder, "inferred")
    with pytest.raises(PlaitError, match="recursive rules"):
        Apertium(Pair("a-b", (("rtx-proc",),)), "no-rules", MACHINE).translate(["a"])
    with pytest.raises(PlaitError, match="only lttoolbox dictionaries"):
        transducer.entries(("hfst-proc", str(pair.folder / "morf.bin")))
    monkeypatch.setattr(transducer, "MOST_ENTRIES", 5)
    with pytest.raises(PlaitError, match="over 5 word forms"):
        build(pair.folder, "words")


def test_a_crash_names_its_sentence(fake, caplog):
    system = Apertium(Pair("aa-bb", (fake,)), "hand", MACHINE)
    assert system.propose(["a", "a  crash", "b"]) == [[("a", 1)], [("a  crash", 0)], [("b", 1)]]
    assert "'a  crash'" in caplog.text


def test_a_saved_system_finds_its_pair_again(pair, systems, tmp_path, monkeypatch):
    saved = systems["inferred"]
    for name, data in saved.files().items():
        (tmp_path / name).write_bytes(data)
    assert b"/" not in msgspec.json.encode(saved.recipe)
    with monkeypatch.context() as patch:
        patch.setattr(Pair, "installed", lambda name: None)
        with pytest.raises(PlaitError, match=r"(?s)apt install apertium-eng-spa.*apertium:FOLDER"):
            Apertium.load(tmp_path, saved.recipe, MACHINE)
    moved = shutil.copytree(pair.folder, tmp_path / "moved")
    relocated = Apertium.load(tmp_path, saved.recipe, MACHINE._replace(pairs=(str(moved),)))
    monkeypatch.setenv("APERTIUM_DATADIR", str(moved))
    for system in relocated, Apertium.load(tmp_path, saved.recipe, MACHINE):
        assert (system.recipe, system.files()) == (saved.recipe, saved.files())
        assert system.translate(["The new cow"]) == ["La vaca nueva"]


@pytest.mark.parametrize("name", ["../br-fr", "/tmp/br-fr", "br-fr\n", "-br-fr", "br-fr;x", ""])
def test_a_saved_pair_is_only_a_name(tmp_path, name):
    manifest = folder.Manifest(1, "apertium", {"pair": name, "mode": "hand", "version": ""})
    (tmp_path / folder.MANIFEST).write_bytes(folder.as_json(manifest))
    with pytest.raises(PlaitError, match=r"damaged.*\$\.pair"):
        folder.load(tmp_path, MACHINE)


def test_another_version_of_the_pair_is_noticed(pair, systems, tmp_path, caplog):
    saved, copy = systems["hand"].recipe, shutil.copytree(pair.folder, tmp_path / "pair")
    machine = MACHINE._replace(pairs=(str(copy),))
    Apertium.load(tmp_path, saved, machine)
    assert not caplog.text
    shutil.copy(copy / "gen.bin", copy / "pgen.bin")
    assert Apertium.load(tmp_path, saved, machine).recipe.version != saved.version
    assert "another version of the Apertium pair eng-spa" in caplog.text


@pytest.mark.parametrize(
    "rules", ["<transfer/>", '[{"pattern": [["n", ""]], "output": [[1, ""]]}]', None]
)
def test_damaged_rules_are_refused(pair, tmp_path, rules):
    if rules:
        (tmp_path / "rules.json").write_text(rules)
    recipe = ApertiumRecipe("eng-spa", "inferred", "")
    with pytest.raises(ValueError, match=r"rules\.json"):
        Apertium.load(tmp_path, recipe, MACHINE._replace(pairs=(str(pair.folder),)))


def test_a_rule_that_gives_up_repeats_no_sign(pair):
    rule = Template((Match("n", "<n><f>"), Match("n", "<n><f>")), ())
    system = Apertium(Pair.find(str(pair.folder), None), "inferred", MACHINE, [rule])
    assert system.translate(["dog/cat (dog"]) == ["perro/gato (perro"]


def test_the_text_of_a_rule_stays_text(pair):
    rule = Template((Match("n", "<n><m>"),), (Output('"&x;"', ""),))
    system = Apertium(Pair.find(str(pair.folder), None), "inferred", MACHINE, [rule])
    assert system.translate(["dog"]) == ['"&x;"']


@pytest.mark.parametrize("mode", ["hand", "no-rules"])
def test_order_does_not_matter_on_a_real_pair(need, data, mode):
    need(Pair.installed("br-fr"), "apt install apertium-br-fr")
    lines = (data / "ofis-br-fr/dev.br").read_text("utf-8").splitlines()[:60]
    shuffled = random.Random(0).sample(lines, len(lines))
    first, second = (
        dict(zip(order, build("br-fr", mode).translate(order), strict=True))
        for order in (lines, shuffled)
    )
    assert first == second


def test_a_listed_word_gets_no_capital_and_one_spelling(need, monkeypatch):
    need(Pair.installed("br-fr"), "apt install apertium-br-fr")
    forms = [("ti", "ti<n><m><sg>"), ("edemp boas da", "bezañ<vbloc><pii><p1><pl># boas da")]
    monkeypatch.setattr(transducer, "entries", lambda stage: forms)
    (_, phrase), word = expand("br-fr", None, 1)
    assert word == ("ti", "maison")
    assert phrase.startswith("nous avions") and "/" not in phrase
