"""Hierarchical search: a chart of spans, filled from the bottom up by cube pruning (Chiang 2007).

A cell holds translations of one span by one rule. Beside those, each place has a cell for the
sentence up to there, made by gluing such translations together from left to right.
"""

import numpy as np

from plait.jit import kernel
from plait.smt.forest import EDGE, begin, settle
from plait.smt.language_model import NO_CONTEXT, step
from plait.smt.menu import LANGUAGE_MODEL, NONE, Menu
from plait.smt.tables import Floats, Integers, Records, mix, pop, push, wide
from plait.smt.vocabulary import END, FIRST_GAP, SECOND_GAP

# A corner of a cube: a match, a cell for each of its gaps, and a rank in each of the three.
_MATCH, _FIRST_CELL, _SECOND_CELL, _RANK, _FIRST_RANK, _SECOND_RANK = range(6)
_INNER_SHARE = 4  # a cell inside the sentence gets this many times fewer pops than a glued one

# An edge's first few words are scored again once it is known what comes before them.
_OPENING = np.dtype(
    [
        ("count", "i8"),
        ("score", "f8"),  # what they have been given so far
        ("is_sealed", "?"),  # nothing that comes before them can reach the words after them
    ],
    align=True,
)


@kernel
def search(
    menu: Menu, model: Records, weights: Floats, width: int, pops: int, margin: float, order: int
) -> tuple[Records, int]:
    """The forest and its top node."""
    spans, matches, options, ranked, _, words, _ = menu
    size, span = spans.shape
    # The cell of a span is `end * row + length`, and length 0 is for the glued sentence. So cell 0
    # holds the empty start, which also fills the gaps that a rule lacks.
    row = span + 1
    cells = np.zeros(((size + 1) * row, width), np.int64)
    depths = np.zeros(len(cells), np.int64)
    inner_pops = pops // _INNER_SHARE
    edges = np.empty(size * (span * inner_pops + pops) + 1, EDGE)
    openings = np.empty(len(edges), _OPENING)
    first_words = np.empty((len(edges), order - 1), np.int64)
    corners = np.empty((len(matches) + span + 3 * pops, 6), np.int64)
    heap = np.empty(len(corners) + 2, np.int64)
    begin(edges, model)
    openings[0].count, openings[0].score, openings[0].is_sealed = 0, 0.0, True
    depths[0] = made = wide(1)

    for end in range(1, size + 1):
        longest = min(span, end)
        for length in range(1, longest + 2):
            is_glued = length > longest
            count = _cubes(corners, spans, matches, end, 0 if is_glued else length)
            first, offered, heap[0], floor = made, 0, 0, -np.inf
            while made - first < (pops if is_glued else inner_pops):
                for corner in range(offered, count):
                    index, a, b = corners[corner, 0], corners[corner, 1], corners[corner, 2]
                    rank, i, j = corners[corner, 3], corners[corner, 4], corners[corner, 5]
                    if rank < matches[index].count and i < depths[a] and j < depths[b]:
                        own = options[ranked[matches[index].option + rank]].estimate
                        guess = own + edges[cells[a, i]].score + edges[cells[b, j]].score
                        floor = max(floor, guess - margin)
                        if guess >= floor:
                            push(heap, guess, corner)
                offered = count
                if not heap[0]:
                    break
                corner, edge = pop(heap), edges[made]
                best_option = matches[corners[corner, _MATCH]].option
                edge.option = ranked[best_option + corners[corner, _RANK]]
                edge.first = cells[corners[corner, _FIRST_CELL], corners[corner, _FIRST_RANK]]
                edge.second = cells[corners[corner, _SECOND_CELL], corners[corner, _SECOND_RANK]]
                option = options[edge.option]
                symbols = words[option.start : option.end]
                score = _join(made, symbols, edges, openings, first_words, model)
                if is_glued and end == size:
                    score, edge.key = score + step(model, edge.state, wide(END))[0], 0
                edge.score = option.score + edges[edge.first].score + edges[edge.second].score
                edge.promise = edge.score = edge.score + weights[LANGUAGE_MODEL] * score
                made += 1
                # A rank rises only while the later ones are 0, so each corner is reached once.
                for rising in _SECOND_RANK, _FIRST_RANK, _RANK:
                    for column in range(6):
                        corners[count, column] = corners[corner, column] + (column == rising)
                    count += 1
                    if corners[corner, rising]:
                        break
            cell = end * row + (0 if is_glued else length)
            depths[cell] = settle(edges, first, made, cells[cell], heap, menu)
    return edges[:made], cells[size * row, 0]


@kernel
def _cubes(corners: Integers, spans: Integers, matches: Records, end: int, length: int) -> int:
    """Write the best corner of each cube for a cell, and say how many there are."""
    row, count = spans.shape[1] + 1, 0
    if not length:
        for start in range(max(0, end - row + 1), end):
            corners[count] = 0
            corners[count, _FIRST_CELL] = start * row
            corners[count, _SECOND_CELL] = end * row + end - start
            count += 1
        return count
    index = spans[end - length, length - 1]
    while index != NONE:
        one = matches[index]
        corners[count] = 0
        corners[count, _MATCH] = index
        corners[count, _FIRST_CELL] = one.first_end * row + one.first_end - one.first_start
        corners[count, _SECOND_CELL] = one.second_end * row + one.second_end - one.second_start
        index, count = one.next, count + 1
    return count


@kernel
def _join(
    new: int,
    symbols: Integers,
    edges: Records,
    openings: Records,
    first_words: Integers,
    model: Records,
) -> float:
    """Set an edge's state, opening and key. Gives what it adds to the language model's score."""
    edge, opening = edges[new], openings[new]
    opening.count, opening.score, opening.is_sealed = 0, 0.0, False
    state, total, key = wide(NO_CONTEXT), 0.0, wide(0)
    for symbol in symbols:
        is_gap = symbol <= SECOND_GAP
        child = edge.first if symbol == FIRST_GAP else edge.second
        for at in range(openings[child].count if is_gap else 1):
            word = first_words[child, at] if is_gap else symbol
            score, state = step(model, state, word)
            total += score
            if not opening.is_sealed:
                first_words[new, opening.count], key = word, mix(key, word)
                opening.count, opening.score = opening.count + 1, opening.score + score
                opening.is_sealed = opening.count == first_words.shape[1]
        if is_gap:
            total -= openings[child].score
            if openings[child].is_sealed:
                state, opening.is_sealed = edges[child].state, True
    edge.state, edge.key = state, mix(key, state)
    return total
