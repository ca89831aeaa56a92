"""With a beam wide enough, each search finds what trying everything finds."""

import random
from functools import cache
from itertools import product

import numpy as np
import pytest

from plait.smt import chart, forest, menu, stacks
from plait.smt.grammar import APART, IN_ORDER, SWAPPED
from plait.smt.language_model import NO_CONTEXT, step
from plait.smt.menu import DISTORTION, LANGUAGE_MODEL, TURNS
from plait.smt.vocabulary import BEGIN, END, FIRST_GAP, SECOND_GAP
from plait.text.corpus import Corpus

WIDE, JUMP, SPAN = 3_000, 3, 4


@pytest.fixture(scope="module", params=["phrases", "hierarchical"])
def muddled(request, animals):
    """A system with many doubtful rules: every third word of its corpus was swapped or changed."""
    chance, target = random.Random(0), []
    source = [chance.choices("abcd", k=chance.randint(1, 6)) for _ in range(300)]
    for words in source:
        words = [chance.choice([word * 2] * 4 + [word * 3, f"{word * 2} e"]) for word in words]
        target.append(sorted(words, key=lambda w: words.index(w) + 2 * chance.random()))
    corpus = Corpus.of(*(list(map(" ".join, side)) for side in (source, target)))
    return animals.learn(corpus, rules=request.param, options=2, order=3).system


def orderings(choices, weights, left, last):
    """Every way to translate the words that are `left`: the target, and its score so far."""
    before = choices.matches[choices.options[last]["match"]]
    turns = choices.features[:, TURNS:] * weights[TURNS:DISTORTION]
    if not left:
        yield (), turns[last, 3 + (IN_ORDER if before["end"] == len(choices.spans) else APART)]
    for index, option in list(enumerate(choices.options))[1:]:
        start, end = choices.matches[option["match"]].tolist()[:2]
        if left >= set(range(start, end)) and (start == min(left) or end - min(left) <= JUMP):
            turn = {before["end"]: IN_ORDER}.get(
                start, SWAPPED if end == before["start"] else APART
            )
            score = option["score"] + turns[last, 3 + turn] + turns[index, turn]
            score += weights[DISTORTION] * abs(start - before["end"])
            for words, rest in orderings(choices, weights, left - set(range(start, end)), index):
                yield (*choices.words[option["start"] : option["end"]], *words), score + rest


def parses(choices):
    """Every way to parse the sentence: the target, and its score so far."""

    @cache
    def inside(start, end):
        found = [((), 0.0)] * (start == end)
        for option in choices.options[1:]:
            one = choices.matches[option["match"]].tolist()
            if one[:2] == (start, end):
                for (first, a), (second, b) in product(inside(*one[2:4]), inside(*one[4:6])):
                    gaps = {FIRST_GAP: first, SECOND_GAP: second}
                    symbols = choices.words[option["start"] : option["end"]]
                    words = tuple(word for s in symbols for word in gaps.get(s, (s,)))
                    found.append((words, option["score"] + a + b))
        return found

    def glued(end):
        return [((), 0.0)] * (end == 0) + [
            (head + tail, a + b + choices.options[0]["score"])
            for start in range(end)
            for (head, a), (tail, b) in product(glued(start), inside(start, end))
        ]

    return glued(len(choices.spans))


@pytest.mark.parametrize("seed", range(5))
def test_search_is_exact(muddled, seed):
    chance, model, is_chart = random.Random(seed), muddled.model, muddled.recipe.rules != "phrases"
    sentence = model.codec.read(" ".join(chance.choices("aabbccddz", k=5 if is_chart else 4)))
    weights = muddled.recipe.weights.vector()
    weights += [chance.uniform(-0.5, 0.5) for _ in weights]
    table = model.automaton
    found = menu.match(model.grammar, sentence.words, SPAN, is_chart)
    choices = menu.compose(*found, model.grammar, table, model.has_capital, weights, *sentence[2:])
    if is_chart:
        everything = parses(choices)
    else:
        everything = orderings(choices, weights, set(range(len(sentence.words))), 0)

    @cache
    def fluency(words):
        total, state = 0.0, step(table, NO_CONTEXT, BEGIN)[1]
        for word in *words, END:
            score, state = step(table, state, word)
            total += score
        return weights[LANGUAGE_MODEL] * total

    wanted = {}
    for words, score in everything:
        wanted[words] = max(wanted.get(words, -np.inf), score + fluency(words))
    assert len(wanted) > 20
    wanted = sorted(wanted.values(), reverse=True)[:5]

    def scores(searched):
        search, limit = (chart.search, muddled.recipe.order) if is_chart else (stacks.search, JUMP)
        top = search(searched, table, weights, WIDE, 5 * WIDE, np.inf, limit)
        return forest.best(*top, choices, table, sentence.copies, 100).scores[:5]

    assert scores(choices)[0] == pytest.approx(wanted[0], abs=1e-3)
    assert (scores(choices) < np.add(wanted, 1e-3)).all()
    # A node drops an edge whose best wording it has, and so the runners-up beneath that edge.
    # If no two edges seem to have one wording, the later candidates are exact too.
    unmerged = choices._replace(output=np.arange(len(choices.output)))
    assert scores(unmerged) == pytest.approx(wanted, abs=1e-3)


def test_a_margin_saves_work_and_even_none_leaves_a_translation(muddled):
    model, weights = muddled.model, muddled.recipe.weights.vector()
    is_chart, sentence = muddled.recipe.rules != "phrases", model.codec.read("a b c d z d a b")
    found = menu.match(model.grammar, sentence.words, SPAN, is_chart)
    parts = model.grammar, model.automaton, model.has_capital
    choices = menu.compose(*found, *parts, weights, *sentence[2:])
    search, limit = (chart.search, muddled.recipe.order) if is_chart else (stacks.search, JUMP)
    forests = [search(choices, model.automaton, weights, 48, 240, m, limit) for m in (0.0, np.inf)]
    (few, top), (many, _) = forests
    assert len(few) < len(many) / 4
    assert forest.best(few, top, choices, model.automaton, sentence.copies, 1).ends[1, 0] >= 8


def test_matching_finds_every_source_side(muddled):
    model, has_gaps = muddled.model, muddled.recipe.rules != "phrases"
    grammar, words = model.grammar, model.codec.read("a b a c d").words

    def fits(node, start, end, gaps):
        if end > start and grammar.rules[node + 1] > grammar.rules[node]:
            yield start, end, *(*gaps, 0, 0, 0, 0)[:4]
        for child in range(grammar.children[node], grammar.children[node + 1]):
            for after in range(end + 1, min(len(words), start + SPAN) + 1):
                if grammar.labels[child] <= SECOND_GAP:
                    yield from fits(child, start, after, (*gaps, end, after))
                elif after == end + 1 and grammar.labels[child] == words[end]:
                    yield from fits(child, start, after, gaps)

    matches = menu.match(grammar, words, SPAN, has_gaps)[1]
    found = sorted(one.tolist()[:6] for one in matches if one["rule"] > 1)
    assert found == sorted(one for start in range(5) for one in fits(0, start, start, ()))
    assert any(one[5] for one in found) == has_gaps


def test_a_score_is_its_features_times_their_weights(muddled):
    sentence = muddled.model.codec.read("a B 7 c z d a b c d d a")
    found = muddled.search(sentence, 1, 50)
    assert len(found.scores) > 20
    assert found.features @ muddled.recipe.weights.vector() == pytest.approx(found.scores)
