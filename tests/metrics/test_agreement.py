"""Each metric against an independent implementation, sentence by sentence."""

import csv
from types import SimpleNamespace

import jiwer
import pytest
import sacrebleu
import Stemmer
from hypothesis import given
from hypothesis import strategies as st
from nltk import edit_distance
from nltk.translate.meteor_score import meteor_score
from nltk.translate.ribes_score import word_rank_alignment
from rouge_score.rouge_scorer import RougeScorer
from scipy.stats import kendalltau

import plait
from plait.metrics.tokenizers import TOKENIZERS
from plait.text.languages import lower

lines = st.lists(st.sampled_from(["a", "b", "cat", "Cat,", "(a)", "."]), max_size=9).map(" ".join)


def sentence_scores(metric, language, reference, output):
    scores = plait.score(reference, output, metrics=metric, language=language, samples=100)
    return pytest.approx(*scores[0].sentences.values())


def words(language, lines, tokenizer="words"):
    return [TOKENIZERS[tokenizer](lower(line, language)) for line in lines]


@pytest.mark.parametrize(("suffix", "chosen"), [("A", [0]), ("B", [1]), ("all", [0, 1])])
def test_official_wmt22_scores(data, wmt, suffix, chosen):
    references, outputs = wmt
    first, *others = (references[index] for index in chosen)
    scores = plait.score(first, outputs, extra_references=others, samples=100)
    with (data / "wmt22-de-en" / "official-scores.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    official = {(row["system"], row["metric"]): float(row["score"]) for row in rows}
    assert len(scores.systems) == 9
    for system in scores.systems:
        for metric, score in system.scores.items():
            assert score == pytest.approx(official[system.name, f"{metric}-{suffix}"], abs=0.001)


@pytest.mark.parametrize(
    ("metric", "peer", "options"),
    [
        ("bleu", sacrebleu.BLEU, {}),
        ("bleu:tokenize=char:case=lc", sacrebleu.BLEU, {"tokenize": "char", "lowercase": True}),
        ("bleu:tokenize=intl", sacrebleu.BLEU, {"tokenize": "intl"}),
        ("chrf:beta=1", sacrebleu.CHRF, {"beta": 1}),
        ("chrf++", sacrebleu.CHRF, {"word_order": 2}),
        ("ter", sacrebleu.TER, {}),
    ],
)
@given(st.lists(st.tuples(lines, lines, lines), max_size=3))
def test_sacrebleu_on_short_and_blank_lines_with_two_references(metric, peer, options, rows):
    first, second, output = map(list, zip(("a b", "b", "a"), *rows, strict=True))
    ours = plait.score(
        first, output, extra_references=[second], metrics=metric, language="en", samples=100
    )[0]
    (name,) = ours.scores
    whole = peer(**options).corpus_score(output, [first, second])
    single = peer(**options, **({"effective_order": True} if name == "bleu" else {}))
    each = [single.sentence_score(o, r).score for o, *r in zip(output, first, second, strict=True)]
    assert ours.scores[name] == pytest.approx(whole.score)
    assert ours.sentences[name] == pytest.approx(each)


def test_ter(sample):
    language, reference, output = sample[0], sample[1][:60], sample[2][:60]
    tokenizer = "zh" if language == "zh" else "none"
    pairs = zip(*(words(language, side, tokenizer) for side in (reference, output)), strict=True)
    expected = [sacrebleu.sentence_ter(" ".join(o), [" ".join(r)]).score for r, o in pairs]
    assert expected == sentence_scores("ter", language, reference, output)


def test_wer(sample):
    language, reference, output = sample
    split = TOKENIZERS["zh" if language == "zh" else "none"]
    peer = jiwer.process_words(*([" ".join(split(line)) for line in side] for side in sample[1:]))
    ours = plait.score(reference, output, metrics="wer")[0]
    assert ours.scores["wer"] == pytest.approx(100 * peer.wer)
    for edit in ("substitutions", "deletions", "insertions"):
        assert ours.counts["wer"][edit] == getattr(peer, edit)


@pytest.mark.parametrize("name", ["rouge1", "rouge2", "rougeL"])
@pytest.mark.parametrize(("measure", "field"), [("f1", "fmeasure"), ("recall", "recall")])
def test_rouge(sample, name, measure, field):
    language, reference, output = sample
    if language == "en":  # with the peer's own tokenizer, which keeps only ASCII
        pairs = [pair for pair in zip(reference, output, strict=True) if "".join(pair).isascii()]
        reference, output = map(list, zip(*pairs, strict=True))
        peer = RougeScorer([name])
    else:
        split = SimpleNamespace(tokenize=lambda line: words(language, [line], "alphanumeric")[0])
        peer = RougeScorer([name], tokenizer=split)
    expected = [
        100 * getattr(score[name], field)
        for score in map(peer.score, reference, output, strict=True)
    ]
    assert expected == sentence_scores(f"{name}:measure={measure}", language, reference, output)


def test_meteor(sample):
    language, reference, output = sample
    stem = str if language in ("zh", "ug") else Stemmer.Stemmer(language).stemWord
    tools = {
        "stemmer": SimpleNamespace(stem=stem),
        "wordnet": SimpleNamespace(synsets=lambda _: []),
    }
    pairs = zip(words(language, reference), words(language, output), strict=True)
    expected = [100 * meteor_score([wanted], found, **tools) for wanted, found in pairs]
    assert expected == sentence_scores("meteor", *sample)


def test_ribes(sample):
    """NLTK's alignment and SciPy's tau, since NLTK's own tau was wrong in many releases."""
    language, reference, output = sample
    ours = plait.score(reference, output, metrics="ribes", language=language)[0].sentences["ribes"]
    agreed = []
    pairs = zip(words(language, reference), words(language, output), ours, strict=True)
    for wanted, found, score in pairs:
        # Reversed, because NLTK tries the context on the right first, and RIBES the left.
        ranks = word_rank_alignment(wanted[::-1], found[::-1])
        if len(ranks) == len(set(ranks)) > 1:
            tau = (kendalltau(ranks, range(len(ranks))).statistic + 1) / 2
            brevity = sacrebleu.BLEU.compute_bleu([0], [0], len(found), len(wanted)).bp
            expected = 100 * tau * (len(ranks) / len(found)) ** 0.25 * brevity**0.1
            agreed.append(score == pytest.approx(expected))
    assert len(agreed) > 90
    assert all(agreed)


def test_levenshtein(sample):
    language = sample[0]
    reference, output = ([" ".join(line.split()) for line in side[:10]] for side in sample[1:])
    pairs = zip(reference, output, strict=True)
    expected = [100 - 100 * edit_distance(r, o) / max(len(r), len(o)) for r, o in pairs]
    assert expected == sentence_scores("levenshtein", language, reference, output)
