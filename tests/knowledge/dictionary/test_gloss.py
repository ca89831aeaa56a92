import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plait.knowledge.dictionary.gloss import Gloss
from plait.system import Languages, Machine
from plait.text.corpus import Corpus
from plait.text.slots import SLOTS

BRETON = "ti=maison,ti=foyer,ti-kêr=mairie,kêr=ville,ti kêr bras=palais,c'hoar=sœur,had=semence"
CHINESE = "我=I,我们=we,喜欢=like,猫=cat"
ENGLISH = "we=我们,like=喜欢,cats=猫"


def gloss_of(entries, pair):
    languages = Languages(*pair.split("-")) if pair else None
    return Gloss.of([tuple(entry.split("=")) for entry in entries.split(",")], languages)


@pytest.mark.parametrize(
    ("entries", "pair", "text", "expected"),
    [
        (BRETON, "br-fr", "un ti, ur gêr", "un maison | foyer, ur gêr"),
        (BRETON, "", "ti kêr kêr, ti-kêr bras", "mairie ville, palais"),
        (BRETON, "br-fr", "Ti. KÊR ha Kêr-se", "Maison | Foyer. VILLE ha Ville-se"),
        (BRETON, "br-fr", "c’hoar cʼhoar marc'had ke\u0302r", "sœur sœur marc'had ville"),
        (BRETON, "br-fr", f" «kêr»\t{SLOTS[6]}kêr  12 ", f" «ville»\t{SLOTS[6]}ville  12 "),
        (
            "l'=the,eau=water,de l'eau=some water",
            "fr-en",
            "L’eau, de l'eau",
            "The water, some water",
        ),
        ("'s=de,cat=chat", "en-fr", "cat's", "chat de"),
        ("ışık=light,için=for", "tr-en", "IŞIK İçin", "LIGHT For"),
        ("for=için,light=ışık", "en-tr", "For LIGHT", "İçin IŞIK"),
        ("Essen=food,essen=eat", "de-en", "wir essen Essen. Essen", "wir eat food. Eat | Food"),
        (CHINESE, "zh-en", f"我们喜欢{SLOTS[0]}猫和我。", f"we like {SLOTS[0]} cat和I。"),
        (ENGLISH, "en-zh", "We like cats, Tom", "我们喜欢猫, Tom"),
        ("แมว=cat,กิน=eat", "th-en", "แมวกิน", "cat eat"),
    ],
)
def test_word_for_word(entries, pair, text, expected):
    assert gloss_of(entries, pair).translate([text]) == [expected]


@given(st.text() | st.text("ab'’ʼ-‐ \x1c\u0301猫İ" + SLOTS))
def test_text_without_a_headword_is_unchanged(text):
    assert gloss_of("quux=x,qu'=y", "fr-en").translate([text]) == [text]


@pytest.fixture(scope="module")
def language():
    """Words with a plural in -ler, and a k that becomes g after the particle `a`."""
    chance = random.Random(0)

    def coin(first):
        return first + "".join(chance.choice("bdfmnprtvz") + chance.choice("aiou") for _ in "123")

    words = {coin(chance.choice("kkmp")): coin("") for _ in range(700)}
    listed = list(words)
    seen, unseen = listed[:600], listed[600:]
    sources, targets = [], []
    for _ in range(700):
        source, target = ["Zo", "ban", "Kaller"], ["Is", "bank", "Kaller"]
        if chance.random() < 0.7:
            source, target = ["Ya"], ["Yes"]
        if chance.random() < 0.5:
            source.append("Tomun" if chance.random() < 0.12 else "Tom")
            target.append("Tom")
        for word in chance.sample(seen, 3):
            plural, mutated = chance.random() < 0.4, word[0] == "k" and chance.random() < 0.5
            source.append(("a g" + word[1:] if mutated else word) + "ler" * plural)
            target.append(words[word] + "s" * plural)
        sources.append(" ".join(source))
        targets.append(" ".join(target))
    sources += ["Ya hapax dubble"] * 2
    targets += ["Yes once second"] * 2
    entries = [*words.items(), ("ya", "yes"), ("a", "of"), ("kal", "stone"), ("zo", "is")]
    entries += [("ban", "shore"), ("ban", "edge"), ("ban", "bank")]
    entries += [("dubble", "first"), ("dubble", "other"), ("dubble", "second")]
    corpus = Corpus.of(sources, targets)
    gloss = Gloss.learn(entries, corpus, Languages("xx", "yy"))
    return gloss, [(word, words[word]) for word in unseen if word[0] == "k"]


def test_rewrites_reach_words_that_the_corpus_lacks(language):
    gloss, unseen = language
    assert len(unseen) > 20
    for word, meaning in unseen:
        texts = [word, f"{word}ler", f"g{word[1:]}", f"G{word[1:]}ler"]
        assert gloss.translate(texts) == [meaning, f"{meaning}s", meaning, f"{meaning.title()}s"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ban", "bank"),  # the sense that the corpus uses
        ("ya Kaller", "yes Kaller"),  # a name, though it looks like a plural
        (f"A ban a {SLOTS[0]} a.", f"Bank {SLOTS[0]}."),  # a particle with no counterpart
        ("Ya Tomun", "Yes Tom"),  # one form of a common name
        ("a", "a"),
        ("hapax", "hapax"),  # two sentences teach nothing
    ],
)
def test_frequent_words_follow_the_corpus(language, text, expected):
    assert language[0].translate([text]) == [expected]


def test_other_entries_keep_what_was_learned_of_the_rest(language):
    gloss, [(word, _), *_] = language
    entries = [(h, sense) for h, senses in gloss.lexicon.words.items() for sense in senses]
    assert gloss.revised(entries).files() == gloss.files()
    changed = {word: "thing", "ya": "aye"}
    revised = gloss.revised((h, changed.get(h, sense)) for h, sense in entries)
    assert revised.translate([f"g{word[1:]}ler", "ya", "ban"]) == ["things", "aye", "bank"]


def test_two_sentences_do_not_choose_a_sense(language):
    assert language[0].translate(["dubble"])[0].startswith("first")


@given(st.lists(st.sampled_from(["a", "ban", "Ya", " ", "-", "'", ".", "猫", *SLOTS[:2]])))
def test_slots_survive(language, parts):
    (text,) = language[0].translate(["".join(parts)])
    assert [c for c in text if c in SLOTS] == [part for part in parts if part in SLOTS]


@pytest.mark.parametrize("rows", [0, 1])
def test_with_no_evidence_the_dictionary_holds(rows):
    corpus = Corpus.of(["ti"] * rows, ["maison"] * rows)
    gloss = Gloss.learn([("ki", "chien")], corpus, Languages("br", "fr"))
    assert gloss.translate(["Ki bras", ""]) == ["Chien bras", ""]


def test_its_files_hold_all_of_it(language, tmp_path):
    texts = [f"Zo a g{language[1][0][0][1:]}ler ban", "ti-kêr"]
    for gloss in language[0], gloss_of(BRETON, "br-fr"):
        ((name, data),) = gloss.files().items()
        (tmp_path / name).write_bytes(data)
        assert Gloss.load(tmp_path, gloss.recipe, Machine(1)).translate(texts) == gloss.translate(
            texts
        )
    for damaged in data[:-5], b'{"lexicon": 1}':
        (tmp_path / name).write_bytes(damaged)
        with pytest.raises(ValueError, match=name):
            Gloss.load(tmp_path, gloss.recipe, Machine(1))
