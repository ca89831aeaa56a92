"""Batched beam search over any step function.

Each sentence's beam is settled on its own, so its translation never depends on its batch-mates.
"""

from collections.abc import Callable
from typing import Annotated, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from plait.jit import kernel
from plait.nn.leaves import Scores
from plait.nn.memory import Indices
from plait.settings import Amount, Settings
from plait.text.subwords import END, PAD

# Takes a position, then for each hypothesis its parent's row in the last call and its newest
# token, then a count. Gives that many best continuations of each: log-probabilities and tokens.
Step = Callable[[int, Indices, Indices, int], tuple[Scores, Indices]]

MAX_BEAM = 100
_SPARE = 3  # continuations beyond the beam, to replace those that would loop or end at once


class SearchSettings(Settings, frozen=True):
    beam: Annotated[int, msgspec.Meta(ge=1, le=MAX_BEAM)]
    margin: Annotated[float, msgspec.Meta(gt=0)]  # drop what falls so many nats behind the best
    skipping: Amount = 0.0  # with a copy head: nats for each input token that is left out


class Hypothesis(NamedTuple):
    tokens: list[int]  # without END
    score: float  # mean log-probability of the tokens and END


class _Beams(NamedTuple):
    """Live hypotheses, grouped by sentence."""

    tokens: Indices  # [hypotheses, longest]
    totals: NDArray[np.float64]  # log-probabilities
    owners: Indices  # sentences


class _Ended(NamedTuple):
    tokens: Indices  # [sentences, beam, longest]
    lengths: Indices  # [sentences, beam]
    totals: NDArray[np.float64]  # [sentences, beam]
    counts: Indices  # [sentences]


def search(
    step: Step, source: Indices, limits: Indices, beam: int, margin: float
) -> list[list[Hypothesis]]:
    """Up to `beam` hypotheses for each row of the padded `source`, best first.

    None is empty, repeats itself much more than its source does, or is longer than its entry in
    `limits`. One that falls `margin` nats behind the best is dropped.
    """
    size, longest = len(source), int(limits.max())
    parents, newest = np.arange(size), np.full(size, END)
    beams = _Beams(np.zeros((size, longest), np.int64), np.zeros(size), parents)
    ended = _Ended(
        np.zeros((size, beam, longest), np.int64),
        np.zeros((size, beam), np.int64),
        np.full((size, beam), -np.inf),
        np.zeros(size, np.int64),
    )
    allowed = _allowances(source)
    for at in range(longest + 1):
        scores, tokens = step(at, parents, newest, beam + _SPARE)
        parents, newest, kept = _advance(at, scores, tokens, beams, ended, limits, allowed, margin)
        if not len(parents):
            break
        beams = _Beams(*kept)
    means = ended.totals / (ended.lengths + 1)
    ranks = np.argsort(-means, kind="stable").tolist()
    return [
        [
            Hypothesis(ended.tokens[i, j, : ended.lengths[i, j]].tolist(), float(means[i, j]))
            for j in ranks[i][: ended.counts[i]]
        ]
        for i in range(size)
    ]


@kernel
def _advance(
    at: int,
    scores: Scores,
    tokens: Indices,
    beams: _Beams,
    ended: _Ended,
    limits: Indices,
    allowed: Indices,
    margin: float,
) -> tuple[Indices, Indices, tuple[Indices, NDArray[np.float64], Indices]]:
    """Keep each sentence's best continuations: their parents, tokens, and `_Beams` fields.

    A hypothesis that ends moves to `ended`, and its sentence's beam narrows by one.
    """
    rows, beam = len(scores), ended.totals.shape[1]
    parents, newest = np.empty(rows * beam, np.int64), np.empty(rows * beam, np.int64)
    totals = np.empty(rows * beam)
    taken = np.zeros(rows, np.int64)  # how far down each row's sorted continuations we are
    kept = last = 0
    while last < rows:
        first, sentence = last, beams.owners[last]
        while last < rows and beams.owners[last] == sentence:
            last += 1
        room, before, lead = beam - ended.counts[sentence], kept, -np.inf
        for place in range(ended.counts[sentence]):
            lead = max(lead, ended.totals[sentence, place])
        while room:
            row, total = -1, lead - margin
            for other in range(first, last):
                if taken[other] < scores.shape[1]:
                    offer = beams.totals[other] + scores[other, taken[other]]
                    if offer > total:
                        row, total = other, offer
            if row < 0:
                break
            token = tokens[row, taken[row]]
            taken[row] += 1
            if token == END:
                if at == 0:
                    continue
                _end(ended, sentence, beams.tokens[row], at, total)
            else:
                if at == limits[sentence]:
                    continue
                beams.tokens[row, at] = token
                copies, repeats = _repetition(beams.tokens[row], at + 1, 3)
                if copies > allowed[sentence, 0] or repeats > allowed[sentence, 1]:
                    continue
                parents[kept], newest[kept], totals[kept] = row, token, total
                kept += 1
            lead = max(lead, total)
            room -= 1
        if kept == before and not ended.counts[sentence]:  # nowhere to go: stop at the best so far
            _end(ended, sentence, beams.tokens[first], at, beams.totals[first] + scores[first, -1])
    written, owners = np.empty((kept, beams.tokens.shape[1]), np.int64), np.empty(kept, np.int64)
    for row in range(kept):
        for place in range(at):
            written[row, place] = beams.tokens[parents[row], place]
        written[row, at], owners[row] = newest[row], beams.owners[parents[row]]
    return parents[:kept], newest[:kept], (written, totals[:kept], owners)


@kernel
def _end(ended: _Ended, sentence: int, tokens: Indices, length: int, total: float) -> None:
    place = ended.counts[sentence]
    for at in range(length):
        ended.tokens[sentence, place, at] = tokens[at]
    ended.lengths[sentence, place], ended.totals[sentence, place] = length, total
    ended.counts[sentence] += 1


@kernel
def _repetition(tokens: Indices, end: int, order: int) -> tuple[int, int]:
    """How `tokens[:end]` repeats at its end.

    The most back-to-back copies of a closing phrase, and the count of the last `order` tokens.
    """
    copies = repeats = 1
    for period in range(1, end):
        same = 0
        while same + period < end and tokens[end - 1 - same] == tokens[end - 1 - same - period]:
            same += 1
        if same:
            copies = max(copies, 1 + same // period)
            repeats += same >= order
    return copies, repeats


@kernel
def _allowances(source: Indices) -> Indices:
    """The most `_repetition` that each sentence's translation may have: a little over its own."""
    allowed = np.empty((len(source), 2), np.int64)
    for sentence in range(len(source)):
        most_copies = most_repeats = 1
        for end in range(1, source.shape[1] + 1):
            if source[sentence, end - 1] == PAD:
                break
            copies, repeats = _repetition(source[sentence], end, 2)
            most_copies, most_repeats = max(most_copies, copies), max(most_repeats, repeats)
        allowed[sentence, 0], allowed[sentence, 1] = most_copies + 1, most_repeats + 1
    return allowed
