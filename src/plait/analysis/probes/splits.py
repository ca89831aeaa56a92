"""Which sentences a probe learns from, and which it is tested on."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from plait.analysis.probes.words import Indices
from plait.errors import PlaitError
from plait.settings import Settings

_Part = Annotated[float, msgspec.Meta(ge=0, lt=0.5)]


class SplitSettings(Settings, frozen=True):
    test: _Part = 0.1  # of the sentences, and at least one. Folds set their own
    dev: _Part = 0.1


class Split(NamedTuple):
    train: Indices
    dev: Indices
    test: Indices


def make_splits(
    keys: Sequence[str], settings: SplitSettings, count: int, folds: bool, seed: int
) -> list[Split]:
    """Each from a shuffle of its own, or as `folds` that test every sentence once.

    Sentences with the same key stay together, so that no test sentence has a copy in training.
    """
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    groups, total = np.array([numbers[key] for key in keys]), len(numbers)
    if total < (least := count if folds else 2):
        raise PlaitError(
            f"The treebank has {total} different sentence{'s' * (total != 1)}, and "
            f"{f'{count} folds need' if folds else 'a probe needs'} at least {least}."
        )
    splits = []
    for number in range(count):
        order = np.random.default_rng([seed, 0 if folds else number]).permutation(total)
        start, end = 0, max(1, round(settings.test * total))
        if folds:
            start, end = number * total // count, (number + 1) * total // count
        test, rest = np.split(np.roll(order, -start), [end - start])
        dev, train = np.split(rest, [min(round(settings.dev * total), len(rest) - 1)])
        splits.append(Split(*(np.flatnonzero(np.isin(groups, x)) for x in (train, dev, test))))
    return splits
