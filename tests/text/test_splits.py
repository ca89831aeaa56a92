import numpy as np
import pytest

from plait.errors import PlaitError
from plait.text.splits import choose_dev


def choose(sources, targets):
    return choose_dev(np.array([sources, targets]), np.ones(len(sources), bool), seed=1)


@pytest.mark.parametrize(("pairs", "dev"), [(20, 5), (200, 10), (3000, 150), (50_000, 1000)])
def test_size(pairs, dev):
    assert len(choose(range(pairs), range(pairs))) == dev


def test_too_few_pairs():
    with pytest.raises(PlaitError, match=r"at least 20 usable pairs, and there are 19.*--dev"):
        choose(range(19), range(19))


def test_pairs_that_cost_training_nothing_come_first():
    sources = [row // 2 for row in range(90)] + [100, 101, 102, 103, 104]
    assert choose(sources, range(95)) == [90, 91, 92, 93, 94]


def test_no_sentence_is_chosen_twice():
    assert sorted(row % 3 for row in choose(range(60), [0, 1, 2] * 20)) == [0, 1, 2]
