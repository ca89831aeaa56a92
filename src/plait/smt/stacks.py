"""Phrase-based search: a translation grows from left to right, taking phrases in any order.

Stack n holds the hypotheses that cover n source words (Koehn 2004). It is filled best first, so
that only the promising extensions ever reach the language model (Huang and Chiang 2007).
"""

import numpy as np

from plait.jit import kernel
from plait.smt.forest import EDGE, Translations, begin, settle
from plait.smt.grammar import APART, IN_ORDER, SWAPPED
from plait.smt.language_model import step
from plait.smt.menu import DISTORTION, LANGUAGE_MODEL, NONE, TURNS, Menu
from plait.smt.tables import Floats, Integers, Records, mix, peek, pop, push, wide
from plait.smt.vocabulary import END

_FOLLOWS, _PRECEDES = TURNS, TURNS + 3

# A hypothesis and a match to extend it with. Bit n of `covered` is the word at `gap + n`.
_EXTENSION = np.dtype(
    [
        ("node", "i8"),
        ("match", "i8"),
        ("rank", "i8"),  # of the next option to try
        ("turn", "i8"),
        ("gap", "i8"),  # the first word that is still to translate afterwards
        ("covered", "i8"),
        ("score", "f8"),  # before the option's own
        ("future", "f8"),
    ]
)


@kernel
def _turn(last_start: int, last_end: int, start: int, end: int) -> int:
    return IN_ORDER if start == last_end else SWAPPED if end == last_start else APART


@kernel
def _futures(menu: Menu, weights: Floats) -> Floats:
    """The best score for the words from each start to each end, taken out of context."""
    size, longest = menu.spans.shape
    futures = np.zeros((size + 1, size + 1))
    for start in range(size - 1, -1, -1):
        futures[start, start + 1 :] = -np.inf
        for middle in range(start + 1, min(size, start + longest) + 1):
            index = menu.spans[start, middle - start - 1]
            while index != NONE:
                option = menu.ranked[menu.matches[index].option]
                score = menu.options[option].estimate
                for feature in _FOLLOWS + IN_ORDER, _PRECEDES + IN_ORDER:
                    score += weights[feature] * menu.features[option, feature]
                for end in range(middle, size + 1):
                    futures[start, end] = max(futures[start, end], score + futures[middle, end])
                index = menu.matches[index].next
    return futures


@kernel
def search(
    menu: Menu, model: Records, weights: Floats, width: int, pops: int, margin: float, jump: int
) -> tuple[Records, int]:
    """The forest and its top node. A phrase that leaves a gap ends within `jump` words of it."""
    spans, matches, options, ranked, features, words, _ = menu
    size, longest = spans.shape
    futures = _futures(menu, weights)
    edges = np.empty(size * pops + 1, EDGE)
    gaps, covers = np.zeros(len(edges), np.int64), np.zeros(len(edges), np.int64)
    stacks, depths = np.zeros((size + 1, width), np.int64), np.zeros(size + 1, np.int64)
    extensions = np.empty(width * (longest + 1) * (jump + 1), _EXTENSION)
    heap = np.empty(len(extensions) + pops + 2, np.int64)
    begin(edges, model)
    depths[0] = made = wide(1)

    for done in range(1, size + 1):
        heap[0] = count = wide(0)
        for length in range(1, min(longest, done) + 1):
            for node in stacks[done - length, : depths[done - length]]:
                last_option = edges[node].option
                last = matches[options[last_option].match]
                for skip in range(min(max(jump - length, 0), size - length - gaps[node]) + 1):
                    start, bits = gaps[node] + skip, ((1 << length) - 1) << skip
                    index, end = spans[start, length - 1], start + length
                    if index == NONE or covers[node] & bits:
                        continue
                    gap, covered = gaps[node], covers[node] | bits
                    while covered & 1:
                        gap, covered = gap + 1, covered >> 1
                    # It will have to jump back to the gap (Moore and Quirk 2007).
                    future = weights[DISTORTION] * abs(end - gap) * (gap < size)
                    free, at = gap, gap
                    while covered >> (at - gap):
                        if covered >> (at - gap) & 1:
                            future, free = future + futures[free, at], at + 1
                        at += 1
                    future += futures[free, size]
                    turn = _turn(last.start, last.end, start, end)
                    score = edges[node].score + weights[DISTORTION] * abs(start - last.end)
                    score += weights[_PRECEDES + turn] * features[last_option, _PRECEDES + turn]
                    while index != NONE:
                        new, option = extensions[count], ranked[matches[index].option]
                        new.node, new.match, new.rank, new.turn = node, index, 0, turn
                        new.gap, new.covered, new.score, new.future = gap, covered, score, future
                        own = weights[_FOLLOWS + turn] * features[option, _FOLLOWS + turn]
                        push(heap, score + future + own + options[option].estimate, count)
                        index, count = matches[index].next, count + 1

        first, floor = made, peek(heap) - margin
        while heap[0] and made - first < pops and peek(heap) >= floor:
            which = pop(heap)
            extension, edge = extensions[which], edges[made]
            one, feature = matches[extension.match], _FOLLOWS + extension.turn
            option = ranked[one.option + extension.rank]
            score = extension.score + options[option].score
            score += weights[feature] * features[option, feature]
            state = edges[extension.node].state
            for at in range(options[option].start, options[option].end + (done == size)):
                chance, state = step(model, state, words[at] if at < options[option].end else END)
                score += weights[LANGUAGE_MODEL] * chance
            # The option is part of the future, since it has its own odds for the next turn.
            edge.key = mix(mix(mix(option, state), extension.gap), extension.covered)
            if done == size:
                closing = _PRECEDES + (IN_ORDER if one.end == size else APART)
                score, edge.key = score + weights[closing] * features[option, closing], 0
            edge.option, edge.first, edge.state = option, extension.node, state
            edge.score, edge.promise = score, score + extension.future
            gaps[made], covers[made] = extension.gap, extension.covered
            made += 1

            extension.rank += 1
            if extension.rank < one.count:
                option = ranked[one.option + extension.rank]
                own = weights[feature] * features[option, feature] + options[option].estimate
                push(heap, extension.score + extension.future + own, which)
        depths[done] = settle(edges, first, made, stacks[done], heap, menu)
    return edges[:made], stacks[size, 0]


@kernel
def add_reordering(found: Translations, menu: Menu) -> None:
    """Fill in the features that depend on the order of the phrases."""
    trail: Integers = found.trail
    for row in range(len(found.scores)):
        last_option, last = 0, menu.matches[0]
        for at in range(found.ends[row + 1, 1] - 1, found.ends[row, 1] - 1, -1):
            option = trail[at]
            one = menu.matches[menu.options[option].match]
            turn = _turn(last.start, last.end, one.start, one.end)
            found.features[row, _PRECEDES + turn] += menu.features[last_option, _PRECEDES + turn]
            found.features[row, _FOLLOWS + turn] += menu.features[option, _FOLLOWS + turn]
            found.features[row, DISTORTION] += abs(one.start - last.end)
            last_option, last = option, one
        closing = _PRECEDES + (IN_ORDER if last.end == len(menu.spans) else APART)
        found.features[row, closing] += menu.features[last_option, closing]
