"""F1 by relation and over relations, and whether two probes differ."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from plait.metrics.significance import TTest, mean_and_deviation, paired_t_test


@dataclass(frozen=True)
class Tally:
    """Counts of words by relation."""

    gold: dict[str, int]
    predicted: dict[str, int]
    right: dict[str, int]

    @classmethod
    def of(cls, gold: Sequence[str], predicted: Sequence[str]) -> Tally:
        right = [label for label, guess in zip(gold, predicted, strict=True) if label == guess]
        return cls(*(dict(Counter(labels)) for labels in (gold, predicted, right)))

    @classmethod
    def pooled(cls, tallies: Sequence[Tally]) -> Tally:
        columns = zip(*((each.gold, each.predicted, each.right) for each in tallies), strict=True)
        return cls(*(dict(sum(map(Counter, column), Counter[str]())) for column in columns))

    @property
    def f1(self) -> dict[str, float]:
        """For each relation in the gold trees."""
        return {
            name: 2 * self.right.get(name, 0) / (count + self.predicted.get(name, 0))
            for name, count in sorted(self.gold.items())
        }

    @property
    def macro_f1(self) -> float:
        return fmean(self.f1.values())

    @property
    def strict_macro_f1(self) -> float:
        """With a zero for each relation that was predicted but is not in the gold trees."""
        return sum(self.f1.values()) / len(self.gold.keys() | self.predicted.keys())

    @property
    def micro_f1(self) -> float:
        """Every word has one label, so this is also the accuracy."""
        return sum(self.right.values()) / sum(self.gold.values())

    @property
    def zeros(self) -> int:
        return len(self.gold) - len(self.right)


@dataclass(frozen=True)
class Trial:
    """One probe, trained and tested on one split."""

    test: Tally
    dev_macro_f1: float | None
    weights: int
    learned_weights: int
    seconds: float
    encoder: str | None = None  # the folder where the tuned encoder was kept


@dataclass(frozen=True)
class Scores:
    """One probe's means over the splits. F1 by relation is of all their test words together."""

    macro_f1: float
    deviation: float
    strict_macro_f1: float
    micro_f1: float
    dev_macro_f1: float | None
    zeros: float  # relations that it never gets right
    relations: dict[str, float]
    weights: int
    learned_weights: int
    seconds: float
    trials: list[Trial]

    @classmethod
    def of(cls, trials: list[Trial]) -> Scores:
        tests = [trial.test for trial in trials]
        devs = [trial.dev_macro_f1 for trial in trials if trial.dev_macro_f1 is not None]
        return cls(
            *mean_and_deviation([test.macro_f1 for test in tests]),
            strict_macro_f1=fmean(test.strict_macro_f1 for test in tests),
            micro_f1=fmean(test.micro_f1 for test in tests),
            dev_macro_f1=fmean(devs) if devs else None,
            zeros=fmean(test.zeros for test in tests),
            relations=Tally.pooled(tests).f1,
            weights=round(fmean(trial.weights for trial in trials)),
            learned_weights=round(fmean(trial.learned_weights for trial in trials)),
            seconds=fmean(trial.seconds for trial in trials),
            trials=trials,
        )


@dataclass(frozen=True)
class Difference:
    """F1 of one probe less another's, paired by relation."""

    relations: int
    ahead: int  # the relations on which it is higher
    test: TTest

    @classmethod
    def of(
        cls, one: Mapping[str, float], other: Mapping[str, float], zeros: bool
    ) -> Difference | None:
        """Without `zeros`, a relation that either never gets right is left out."""
        pairs = np.array([(f1, other[n]) for n, f1 in one.items() if zeros or (f1 and other[n])])
        if len(pairs) < 2:
            return None
        ones, others = pairs.T
        return cls(len(pairs), int((ones > others).sum()), paired_t_test(others, ones))
