import math
import random
import re
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from plait.formats.lines import read_lines
from plait.smt.language_model import NO_CONTEXT, Ngrams, step
from plait.smt.mixing import mixed
from plait.smt.vocabulary import BEGIN, END, FIRST_WORD, UNKNOWN, Vocabulary

IRSTLM = Path("/usr/lib/irstlm/bin/tlm")


def trained(sentences, order):
    vocabulary = Vocabulary(word for sentence in sentences for word in sentence)
    ngrams = Ngrams.learn(vocabulary.encode(sentences), len(vocabulary), order)
    return vocabulary, ngrams.automaton(len(vocabulary))


def chance(table, context, word):
    state = NO_CONTEXT
    for earlier in context:
        state = step(table, state, earlier)[1]
    return math.exp(step(table, state, word)[0])


def zipfian(count):
    draw = random.Random(count)
    words, weights = list(map(str, range(150))), [n**-1.3 for n in range(1, 151)]
    return [draw.choices(words, weights, k=draw.randrange(8)) for _ in range(count)]


@pytest.mark.parametrize(("count", "order"), [(1, 4), (5, 8), (300, 2), (300, 4)])
def test_probabilities_sum_to_one(count, order):
    sentences = zipfian(count)
    vocabulary, table = trained(sentences, order)
    contexts = [[BEGIN, *map(vocabulary.__getitem__, words)] for words in sentences[:20]]
    for context in [], [BEGIN], [UNKNOWN], [BEGIN, UNKNOWN, len(vocabulary) - 1], *contexts:
        total = sum(chance(table, context, word) for word in range(END, len(vocabulary)))
        assert total == pytest.approx(1, abs=1e-5)


def mixture(own, other, typical):
    vocabulary = Vocabulary(word for sentence in own + other for word in sentence)
    typical = [list(map(vocabulary.__getitem__, words)) for words in typical]
    ngrams = mixed(*map(vocabulary.encode, (own, other)), typical, len(vocabulary), 3)
    return vocabulary, ngrams.automaton(len(vocabulary))


@pytest.mark.parametrize("typical", [[], zipfian(9)])
def test_a_mixture_sums_to_one(typical):
    other = [[*words, "new"] for words in zipfian(200)]
    vocabulary, table = mixture(zipfian(50), other, typical)
    for words in [], *zipfian(50)[:10], *other[:10]:
        context = [BEGIN, *map(vocabulary.__getitem__, words)]
        total = sum(chance(table, context, word) for word in range(END, len(vocabulary)))
        assert total == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("typical", "word"), [("", "ours"), ("ours", "ours"), ("theirs", "theirs")]
)
def test_monolingual_text_counts_by_its_fit_and_not_by_its_size(typical, word):
    texts = [["a", "ours"]] * 10, [["a", "theirs"]] * 10_000, [["a", typical]] * 100 * bool(typical)
    vocabulary, table = mixture(*texts)
    assert chance(table, [BEGIN, vocabulary["a"]], vocabulary[word]) > 0.7


def test_it_equals_the_equations():
    sentences, order = zipfian(300), 3
    vocabulary, table = trained(sentences, order)
    rows = [(BEGIN, *map(vocabulary.__getitem__, words), END) for words in sentences]
    seen = Counter(row[i : i + n] for row in rows for n in (2, 3) for i in range(len(row) - n + 1))
    counts = Counter({g: c for g, c in seen.items() if len(g) == order or g[0] == BEGIN})
    counts.update(gram[1:] for gram in seen)

    def literal(context, word):
        level = {gram: count for gram, count in counts.items() if len(gram) == len(context) + 1}
        n = Counter(level.values())
        y = n[1] / (n[1] + 2 * n[2])
        discounts = [0, *(k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3))]
        after = Counter({gram[-1]: count for gram, count in level.items() if gram[:-1] == context})
        lower = literal(context[1:], word) if context else 1 / (len(vocabulary) - END)
        if not after:
            return lower
        spare = sum(discounts[min(count, 3)] for count in after.values())
        return (after[word] - discounts[min(after[word], 3)] + spare * lower) / after.total()

    for row in rows[:15]:
        for end in range(1, len(row)):
            for word in row[end], UNKNOWN, FIRST_WORD + 20:
                wanted = literal(row[max(0, end - order + 1) : end], word)
                assert chance(table, row[:end], word) == pytest.approx(wanted, rel=1e-5)


def test_perplexity_is_that_of_irstlm(data, need, tmp_path):
    need(IRSTLM.exists(), "irstlm is not installed")
    train, dev = (
        [re.findall(r"\w+|\S", line.lower()) for line in read_lines(data / "multi30k-de-en" / name)]
        for name in ("train.en.gz", "dev.en")
    )
    vocabulary, table = trained(train, 4)
    # The two give unknown words different shares, so sentences that have one are left out.
    dev = [words for words in dev if UNKNOWN not in map(vocabulary.__getitem__, words)]
    rows = [[BEGIN, *map(vocabulary.__getitem__, words), END] for words in dev]
    logs = [math.log(chance(table, row[:n], row[n])) for row in rows for n in range(1, len(row))]
    for name, text in ("train", train), ("dev", dev):
        (tmp_path / name).write_text("".join(f"<s> {' '.join(words)} </s>\n" for words in text))
    command = [IRSTLM, "-tr=train", "-te=dev", "-n=4", "-lm=ikn", "-ps=no"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    theirs = float(re.search(r"PP=([\d.]+)", said)[1])
    assert np.exp(-np.mean(logs)) == pytest.approx(theirs, rel=0.02)
