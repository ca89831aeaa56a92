"""Worked examples, and what holds for every metric."""

import math
import unicodedata

import pytest

import plait
from plait.metrics.catalogue import METRICS

COUNTING = [name for name, metric in METRICS.items() if not metric.needs_source]


def one(metric, reference, output, language="en", **options):
    scores = plait.score([reference], [output], metrics=[metric], language=language, **options)
    return next(iter(scores[0].scores.values()))


@pytest.mark.parametrize(
    ("metric", "reference", "output", "expected"),
    [
        # One shift of two words, one substitution and one missing word, over eight words.
        ("ter", "we sold the old red boat last week", "Last week we sold the old ship", 300 / 8),
        ("wer", "a b c d", "a x c d e", 50),
        ("wer", "我喜欢猫", "我喜欢狗", 25),
        ("ter", "我喜欢猫", "猫我喜欢", 25),
        # Three of the six pairs of words are in order.
        ("ribes", "cats chase dogs daily", "dogs chase cats daily", 50),
        ("ribes", "a b c d", "a b x", 100 * (2 / 3) ** 0.25 * math.exp(1 - 4 / 3) ** 0.1),
        # The middle word has no context that is unique, so two of the three are placed.
        ("ribes", "a a a", "a a a", 100 * (2 / 3) ** 0.25),
        ("ribes", "yes", "yes", 100),
        ("rouge1", "кошка спит дома", "Кошка спит.", 80),
        ("rouge1:measure=precision", "кошка спит дома", "Кошка спит.", 100),
        ("rouge2:measure=recall", "我喜欢猫", "我喜欢狗", 200 / 3),
        ("rougel", "rain soaked the field", "the field soaks rain", 50),
        ("rouge1", "***", "***", 100),
        ("levenshtein", "kitten", "sitting", 400 / 7),
        ("levenshtein", "oui !", " oui\u00a0!", 100),
        ("meteor", "the cats sat", "the cat sat", 100 * (1 - 0.5 / 27)),
        ("meteor:stem=false", "the cats sat", "the cat sat", 100 * 2 / 3 * 0.5),
    ],
)
def test_worked_example(metric, reference, output, expected):
    assert one(metric, reference, output) == pytest.approx(expected)


@pytest.mark.parametrize("metric", COUNTING)
@pytest.mark.parametrize("language", ["tr", None])
def test_case_follows_the_language(metric, language):
    reference = "ışık için çok güzel bir ılık gün"
    perfect = one(f"{metric}:case=lc", reference, reference, language)
    capitals = "IŞIK İÇİN ÇOK GÜZEL BİR ILIK GÜN"
    assert one(f"{metric}:case=lc", reference, capitals, language) == perfect
    assert one(f"{metric}:case=mixed", reference, capitals, language) != perfect


@pytest.mark.parametrize("metric", COUNTING)
def test_accents_count_the_same_however_typed(metric):
    reference, output = "l'élève a été très déçu hier", "l'élève était très déçu hier"
    decomposed = unicodedata.normalize("NFD", output)
    assert one(metric, reference, decomposed, "fr") == one(metric, reference, output, "fr")


@pytest.mark.parametrize("metric", COUNTING)
def test_a_second_reference_that_matches_gives_full_marks(metric):
    output = "the cat sat on a mat"
    both = one(metric, "dogs stand near every red door", output, extra_references=[[output]])
    assert both == pytest.approx(one(metric, output, output))
    assert both == pytest.approx(100 if METRICS[metric].higher_is_better else 0, abs=0.5)


def test_blank_lines():
    scores = plait.score(["a b c d", "", ""], ["", "x", ""], metrics=COUNTING, language="en")[0]
    for metric in ("ter", "wer"):
        assert scores.sentences[metric] == [100, 100, 0]
    for metric in ("meteor", "rouge1", "rouge2", "rougel", "ribes", "levenshtein"):
        assert scores.sentences[metric] == [0, 0, 100]


@pytest.mark.parametrize("vocabulary", [3, 5000])
def test_a_line_of_5000_words(vocabulary):
    words = [f"w{n % vocabulary}" for n in range(5000)]
    reference, output = [" ".join(words)], [" ".join(words[:2500] + words[2501:])]
    scores = plait.score(reference, output, metrics=COUNTING, language="en")[0].scores
    assert scores["ter"] == scores["wer"] == pytest.approx(100 / 5000)
    errors = plait.analyze_errors(reference, output, language="en")[0].counts
    assert errors["missing"] == errors["total"] == 1


def test_meteor_says_what_it_used(tmp_path, monkeypatch):
    for home in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(home, str(tmp_path))
    (tmp_path / "same.txt").write_text("big, large\nCar automobile\n")
    wordnet = tmp_path / "dict"
    wordnet.mkdir()
    for part in ("verb", "adv"):
        (wordnet / f"data.{part}").write_text("  1 A licence.\n")
    (wordnet / "data.noun").write_text("00000010 06 n 02 car 0 automobile 0 000 | the vehicle\n")
    (wordnet / "data.adj").write_text("00000010 00 a 02 big(a) 0 large 1 000 | of a size\n")
    pair = ["the big cars"], ["the large automobiles"]
    for name in ("same.txt", "dict"):
        scores = plait.score(*pair, metrics=f"meteor:synonyms=~/{name}", language="en")
        assert scores[0].scores["meteor"] == pytest.approx(100 * (1 - 0.5 / 27))
        assert f"stem:snowball-en|synonyms:{name}-" in scores.metrics["meteor"].signature
    plain = plait.score(*pair, metrics="meteor", language="br")
    assert "stem:none|synonyms:no" in plain.metrics["meteor"].signature


def test_one_metric_twice():
    scores = plait.score(["a b c d"], ["A b c d"], metrics="bleu, bleu:case=lc", language="en")
    assert scores[0].scores["bleu"] < scores[0].scores["bleu:case=lc"] == 100


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        ("blue", "no metric 'blue'. Choose from: bleu, chrf"),
        ("", "No metric was named"),
        ("bleu:tok=char", r"(?s)unknown field `tok`.*tokenize \(13a, zh"),
        ("chrf:beta=-1", "beta"),
        ("meteor:synonyms=nowhere.txt", "nowhere.txt: cannot read synonyms"),
        ("comet", "--source"),
    ],
)
def test_a_bad_request(metric, message):
    with pytest.raises(plait.PlaitError, match=message):
        one(metric, "a", "a")
