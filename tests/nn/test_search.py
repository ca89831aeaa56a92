"""Beam search over made-up distributions, which need no network."""

import math
from itertools import product

import numpy as np
import pytest

from plait.nn.search import search
from plait.text.subwords import END

TOKENS = [END, 2, 3, 4]


def stepper(chances):
    """A step function for `chances(prefix)`, which gives a probability for each of TOKENS."""
    prefixes = []

    def step(at, parents, tokens, count):
        prefixes[:] = [
            (*prefixes[p], t) if at else () for p, t in zip(parents, tokens, strict=True)
        ]
        scores = np.log([chances(prefix) for prefix in prefixes]).astype(np.float32)
        order = np.argsort(-scores)[:, :count]
        return np.take_along_axis(scores, order, 1), np.array(TOKENS)[order]

    return step


def find(chances, source=(5, 6, 7, END), limit=30, beam=4, margin=math.inf):
    return search(stepper(chances), np.array([source]), np.array([limit]), beam, margin)[0]


@pytest.mark.parametrize("seed", range(5))
def test_a_wide_beam_finds_what_exhaustive_search_finds(seed):
    def chances(prefix):
        return np.random.default_rng([seed, len(prefix), *prefix]).dirichlet(np.ones(4))

    def score(tokens):
        steps = enumerate((*tokens, END))
        return np.mean([math.log(chances(tokens[:at])[TOKENS.index(t)]) for at, t in steps])

    every = [tokens for size in (1, 2, 3) for tokens in product(TOKENS[1:], repeat=size)]
    found = find(chances, source=(5, 5, 5, END), limit=3, beam=100)
    assert [tuple(one.tokens) for one in found] == sorted(every, key=score, reverse=True)
    assert found[0].score == pytest.approx(score(tuple(found[0].tokens)), abs=1e-5)


@pytest.mark.parametrize("beam", [1, 4])
def test_the_output_is_never_empty(beam):
    assert find(lambda _: [0.97, 0.015, 0.01, 0.005], beam=beam, margin=3)[0].tokens == [2]


def stutter(prefix):
    return [0.01, 0.98, 0.006, 0.004]


def chant(prefix):
    return [0.01, *np.roll([0.98, 0.006, 0.004], len(prefix))]


@pytest.mark.parametrize("beam", [1, 4])
@pytest.mark.parametrize(
    ("chances", "expected"), [(stutter, [2, 2]), (chant, [2, 3, 4] * 2 + [2, 3])]
)
def test_a_loop_is_broken(chances, expected, beam):
    assert find(chances, beam=beam, margin=0.1)[0].tokens == expected


def test_a_source_that_repeats_itself_may_be_translated_so():
    assert find(stutter, source=(5, 5, 5, 5, END), beam=1)[0].tokens == [2] * 5


def test_a_hypothesis_that_never_ends_is_cut_at_the_limit():
    def chances(prefix):
        return [1e-9, *np.random.default_rng(len(prefix)).dirichlet(np.ones(3))]

    assert len(find(chances, limit=5, margin=3)[0].tokens) == 5
