"""How far a score, or a difference between two, depends on which sentences were drawn."""

import math
from dataclasses import dataclass

import numpy as np

from plait.metrics.metric import Array, Metric

LEVEL = 0.05
ROUNDING = 1e-9  # scores closer than this differ only by floating-point error
SAMPLES_AT_ONCE = 50  # bounds the memory for a long test set


class Bootstrap:
    """One metric's scores on resampled test sets (Koehn, 2004). All outputs share the draws."""

    def __init__(self, metric: Metric, statistics: Array, samples: int, seed: int) -> None:
        outputs, sentences, width = statistics.shape
        by_sentence = statistics.transpose(1, 0, 2).reshape(sentences, -1)
        random = np.random.default_rng(seed)
        totals = []
        for start in range(0, samples, SAMPLES_AT_ONCE):
            draws = random.integers(
                sentences, size=(min(SAMPLES_AT_ONCE, samples - start), sentences)
            )
            times_drawn = np.array([np.bincount(draw, minlength=sentences) for draw in draws])
            totals.append(times_drawn.astype(np.float64) @ by_sentence)
        self.statistics = statistics
        self.scores = metric.reduce(statistics.sum(axis=1))  # (outputs,)
        self.resampled = metric.reduce(np.concatenate(totals).reshape(samples, outputs, width)).T

    def interval(self, output: int) -> tuple[float, float]:
        """The 95% confidence interval, by percentiles."""
        low, high = np.quantile(self.resampled[output], [LEVEL / 2, 1 - LEVEL / 2])
        return float(low), float(high)

    def p_value(self, first: int, second: int) -> float:
        """Two-sided: how often chance alone would give a difference as large as this one."""
        observed = self.scores[second] - self.scores[first]
        differences = self.resampled[second] - self.resampled[first]
        # Centring the signed differences gives their spread when neither system is better.
        as_large = np.abs(differences - differences.mean()) >= abs(observed)
        # The bootstrap is overconfident about a handful of sentences. If only k differ, coin
        # tosses would give them all to one system with probability 2 / 2^k.
        differing = int((self.statistics[first] != self.statistics[second]).any(axis=-1).sum())
        return min(1.0, max(float(as_large.sum() + 1) / (len(as_large) + 1), 2 * 0.5**differing))


@dataclass(frozen=True)
class TTest:
    """A two-sided paired t-test. `t` is None where the differences do not vary."""

    mean: float
    deviation: float
    t: float | None
    p: float


def paired_t_test(first: Array, second: Array) -> TTest:
    """Test the mean of `second - first` against zero."""
    from scipy.special import stdtr  # as slow to import as BLEU is to compute

    differences = np.asarray(second) - np.asarray(first)
    count = len(differences)
    mean, deviation = mean_and_deviation(differences)
    if deviation < ROUNDING:
        return TTest(mean, 0.0, None, 1.0 if abs(mean) < ROUNDING else min(1.0, 2 * 0.5**count))
    t = mean / (deviation / math.sqrt(count))
    return TTest(mean, deviation, t, float(2 * stdtr(count - 1, -abs(t))))


def mean_and_deviation(values: Array | list[float]) -> tuple[float, float]:
    """The mean and the sample standard deviation, which is zero for a single value."""
    return float(np.mean(values)), float(np.std(values, ddof=1)) if len(values) > 1 else 0.0
