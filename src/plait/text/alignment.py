"""Which words of each sentence pair translate each other.

The model is Thot's eflomal (Östling and Tiedemann 2016), run in both directions and symmetrised
with grow-diag-final-and.
"""

import math
import time
from collections.abc import Hashable, Sequence
from itertools import chain

import loky
import msgspec
import numpy as np
from numpy.typing import NDArray
from thot.alignment import EflomalAlignmentModel
from thot.common import WordAlignmentMatrix

from plait.cache import digest, remembered

Sentences = Sequence[Sequence[Hashable]]
_Numerals = list[list[str]]
# For each target word, the place of its source word counted from 1, or 0 for none. And whether
# sampling ran to its end.
_OneWay = tuple[list[list[int]], bool]

LONGEST = 200  # words a side: the work grows with the product of the two lengths
_WORTH_A_PROCESS = 2_000  # pairs
_FEW = 2_000  # pairs: below this, a second sampler costs next to nothing
_MANY = 40_000  # pairs: past this, the number of sweeps stops falling
_EFFORTS = 600, 600, 1_200  # sweeps, times the root of the number of pairs
_LEAST_SWEEPS, _MOST_SWEEPS = 2, 100


def align(
    source: Sentences, target: Sentences, threads: int, seconds: float = math.inf
) -> list[NDArray[np.int32]]:
    """For each pair, its sorted [links, 2] array of (source index, target index).

    A pair with an empty side, or one of more than `LONGEST` words, has no links. Sampling is cut
    short to fit in about `seconds`. If it was not, the links are cached.
    """
    rows = [
        row
        for row, pair in enumerate(zip(source, target, strict=True))
        if all(0 < len(side) <= LONGEST for side in pair)
    ]
    links = [np.empty((0, 2), np.int32)] * len(source)
    if not rows:
        return links
    left, right = _numbered(source, rows), _numbered(target, rows)

    def compute(_: list[int]) -> list[tuple[str, float]]:
        ways, are_whole = zip(*_both_ways(left, right, threads, seconds), strict=True)
        return [(msgspec.json.encode(ways).decode(), all(are_whole))]

    [found] = remembered("links", [digest(left, right, _sweeps(len(rows)))], compute)
    for row, there, back in zip(rows, *msgspec.json.decode(found), strict=True):
        links[row] = _symmetrised(there, back)
    return links


def _numbered(sentences: Sentences, rows: Sequence[int]) -> _Numerals:
    """Words as numerals, since Thot splits on spaces and reserves names such as NULL."""
    words = dict.fromkeys(chain.from_iterable(sentences))
    names = {word: str(number) for number, word in enumerate(words)}
    return [list(map(names.__getitem__, sentences[row])) for row in rows]


def _sweeps(pairs: int) -> list[int]:
    """Over the corpus in each stage: words alone, then with jumps, then with fertility too."""
    wanted = (round(effort / math.sqrt(min(pairs, _MANY))) for effort in _EFFORTS)
    return [min(_MOST_SWEEPS, sweeps) for sweeps in wanted]


def _both_ways(left: _Numerals, right: _Numerals, threads: int, seconds: float) -> list[_OneWay]:
    if threads == 1 or len(left) < _WORTH_A_PROCESS:
        return [_one_way(left, right, seconds / 2), _one_way(right, left, seconds / 2)]
    # Thot holds the interpreter's lock, so the other direction needs a process.
    pool = loky.ProcessPoolExecutor(1, env={"OMP_NUM_THREADS": "1"})
    try:
        other = pool.submit(_one_way, right, left, seconds)
        return [_one_way(left, right, seconds), other.result()]
    finally:
        pool.shutdown(kill_workers=True)  # or Ctrl-C would wait for it


def _one_way(source: _Numerals, target: _Numerals, seconds: float) -> _OneWay:
    start, planned, done = time.monotonic(), _sweeps(len(source)), [0, 0, 0]
    model = EflomalAlignmentModel()
    model.deterministic = model.emit_training_alignments = True
    # A lone sampler starts from the diagonal, where a small text can hold it. Two start at random.
    model.num_samplers = 2 if len(source) < _FEW else 1
    for pair in zip(source, target, strict=True):
        model.add_sentence_pair(*pair)
    model.start_training()
    for stage, sweeps in enumerate(planned):
        end = start + seconds * sum(planned[: stage + 1]) / sum(planned)
        while done[stage] < _LEAST_SWEEPS or (done[stage] < sweeps and time.monotonic() < end):
            done[stage] += 1
            model.set_iterations(*done)
            model.train()
    model.end_training()
    places = [model.get_training_alignment(row)[1].to_list() for row in range(len(source))]
    return places, done == planned


def _symmetrised(forward: list[int], backward: list[int]) -> NDArray[np.int32]:
    there = WordAlignmentMatrix(len(backward), len(forward))
    back = WordAlignmentMatrix(len(forward), len(backward))
    there.put_list(forward)
    back.put_list(backward)
    back.transpose()
    return np.argwhere(there.grow_diag_final_and(back).to_numpy()).astype(np.int32)
