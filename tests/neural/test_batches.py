from itertools import islice

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from plait.neural.batches import Examples, cut
from plait.neural.columns import Column
from plait.text.subwords import END, PAD


def test_padding():
    column = Column([[[5, 6, 7], []], [[8]]])
    assert column.padded(np.array([2, 1, 0])).tolist() == [
        [8, END, PAD, PAD],
        [END, PAD, PAD, PAD],
        [5, 6, 7, END],
    ]


@given(st.lists(st.tuples(st.integers(1, 60), st.integers(1, 60)), min_size=1), st.integers(1, 200))
def test_batches_hold_every_row_once_and_stay_within_their_size(pairs, tokens):
    lengths = np.array(pairs).T
    batches = cut(np.arange(len(pairs)), lengths, tokens)
    assert np.concatenate(batches).tolist() == list(range(len(pairs)))
    for rows in batches:
        assert len(rows) == 1 or len(rows) * lengths[:, rows].max(axis=1).mean() <= tokens


def test_each_epoch_has_every_row_in_a_new_order():
    column = Column([[[3] * 4] * 100])
    rows = np.concatenate(list(islice(Examples({"source": column}, column).shuffled(50, 1), 20)))
    assert sorted(rows[:100]) == sorted(rows[100:]) == list(range(100))
    assert rows[:100].tolist() != rows[100:].tolist()
