"""Choosing weights from lists of translations: minimum error rate training, smoothed.

A prior holds them near their defaults, the more firmly the smaller the dev set.
"""

import random
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from plait.jit import kernel
from plait.metrics.bleu import ORDER
from plait.metrics.expected import ExpectedBleu
from plait.smt.codec import Codec
from plait.smt.menu import LANGUAGE_MODEL
from plait.smt.recipe import Weights
from plait.smt.system import StatisticalSystem
from plait.smt.tables import Floats, Integers

LIST = 100  # translations of each sentence in each round

_MOST_SENTENCES, _MOST_TOKENS = 2_000, 100
_TIMED = 48  # sentences
_SHARPNESS = 1.5
_PRIOR = 10.0  # log BLEU times reference tokens, for a squared unit of distance from the start
_FEW_TOKENS = 4_000  # a dev set much smaller than this is mostly noise, even about length
_CAUTION = 0.003  # log BLEU, for the same from the last round, whose lists do not see far
_UNITS = np.maximum(1, np.abs(Weights().vector()) / 2)  # a large weight needs large changes


class Lists(NamedTuple):
    """A row for each translation, sorted by sentence."""

    sentences: Integers
    digests: Integers
    features: Floats
    statistics: Floats  # as `Bleu` has them

    def merged(self, older: Lists | None) -> Lists:
        """Both sets of lists. A translation keeps the features of its latest derivation."""
        both = Lists._make(map(np.concatenate, zip(self, older, strict=True))) if older else self
        rows = np.unique(both.digests + both.sentences, return_index=True)[1]
        rows = rows[np.argsort(both.sentences[rows], kind="stable")]
        return Lists._make(column[rows] for column in both)


class DevSet:
    """Scored on the system's own tokens, so Chinese and Japanese are scored by character."""

    def __init__(self, source: Sequence[str], target: Sequence[str], codec: Codec) -> None:
        numbers = dict(codec.target.numbers)

        def numbered(tokens: list[str]) -> Integers:
            return np.array([numbers.setdefault(t, len(numbers)) for t in tokens], np.int64)

        # Shuffled, so that any run of them is a fair sample.
        rows = random.Random(0).sample(range(len(source)), min(len(source), _MOST_SENTENCES))
        pairs = ((codec.read(source[row]), target[row]) for row in rows)
        self.pairs = [
            (sentence, numbered(sentence.tokens), numbered(codec.reference(reference)))
            for sentence, reference in pairs
            if 0 < len(sentence.tokens) <= _MOST_TOKENS and reference.strip()
        ]

    def seconds(self, system: StatisticalSystem) -> float:
        """About how long it takes to translate them all."""
        if not self.pairs:
            return 0.0
        self.translate(system, [0])  # compiles, which would pass for slow search
        rows, start = range(min(_TIMED, len(self.pairs))), time.monotonic()
        self.translate(system, rows)
        return (time.monotonic() - start) * len(self.pairs) / len(rows)

    def translate(self, system: StatisticalSystem, rows: Sequence[int]) -> Lists:
        def one(row: int) -> Lists:
            sentence, tokens, reference = self.pairs[row]
            found = system.search(sentence, system.recipe.beam, LIST)
            statistics = _statistics(found.output, found.ends, tokens, reference)
            return Lists(np.full(len(statistics), row), found.digests, found.features, statistics)

        lists = system.map(one, rows)
        return Lists._make(map(np.concatenate, zip(*lists, strict=True)))


@kernel
def _statistics(output: Integers, ends: Integers, tokens: Integers, reference: Integers) -> Floats:
    """`Bleu.statistics` for a list whose translations are still numbers."""
    statistics = np.zeros((len(ends) - 1, 2 * ORDER + 1))
    used = np.zeros(len(reference), np.int64)  # bit n: the (n + 1)-gram that starts here
    for row in range(len(statistics)):
        start, end = ends[row, 0], ends[row + 1, 0]
        used[:] = 0
        for at in range(start, end):
            matched = 0
            for place in range(len(reference)):
                for n in range(min(ORDER, end - at, len(reference) - place)):
                    word = output[at + n]
                    if (word if word >= 0 else tokens[~word]) != reference[place + n]:
                        break
                    if not (matched | used[place]) >> n & 1:
                        matched, used[place] = matched | 1 << n, used[place] | 1 << n
                        statistics[row, n] += 1
        for n in range(ORDER):
            statistics[row, ORDER + n] = max(0, end - start - n)
        statistics[row, -1] = len(reference)
    return statistics


def improve(lists: Lists, weights: Floats, prior: Floats) -> Floats:
    """The weights with the best expected BLEU. The language model's stays, and sets the scale."""
    expected = ExpectedBleu(lists.sentences, lists.features, lists.statistics)
    firmness = _PRIOR / expected.tokens * (1 + _FEW_TOKENS / expected.tokens)

    def loss(trial: Floats) -> tuple[float, Floats]:
        value, slope = expected(_SHARPNESS * trial)
        slope *= _SHARPNESS
        for centre, strength in (prior, firmness), (weights, _CAUTION):
            value -= strength * np.square((trial - centre) / _UNITS).sum()
            slope -= 2 * strength * (trial - centre) / _UNITS**2
        return -value, -slope

    bounds = [(-100.0, 100.0)] * len(weights)
    bounds[LANGUAGE_MODEL] = weights[LANGUAGE_MODEL], weights[LANGUAGE_MODEL]
    options = {"maxiter": 40, "ftol": 1e-5}
    return np.asarray(minimize(loss, weights, jac=True, bounds=bounds, options=options).x)
