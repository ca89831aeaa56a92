"""What both searches build, and the best distinct translations in it.

An edge applies an option to as many as two earlier nodes. Edges that have the same future make a
node: a list, best first, which goes by the number of its first edge. Edge 0 is the empty start.
"""

from typing import NamedTuple

import numpy as np

from plait.jit import kernel
from plait.smt.language_model import NO_CONTEXT, step
from plait.smt.menu import LANGUAGE_MODEL, NONE, TURNS, Menu
from plait.smt.tables import Floats, Integers, Records, mix, pop, push, wide
from plait.smt.vocabulary import BEGIN, END, FIRST_GAP, SECOND_GAP

EDGE = np.dtype(
    [
        ("option", "i8"),
        ("first", "i8"),  # the node in the first gap, or the one that a phrase continues
        ("second", "i8"),
        ("score", "f8"),  # of the best derivation that ends in this edge
        ("promise", "f8"),  # the same, with a guess at what is still to come
        ("state", "i8"),  # of the language model
        ("key", "i8"),  # equal where the future is
        ("digest", "u8"),  # of that derivation's words, as the digits of a number
        ("shift", "u8"),  # the base, to the power of how many they are
        ("next", "i8"),  # in its node
    ]
)
# A derivation is an earlier one, with another edge taken at one node.
_DETOUR = np.dtype([("parent", "i8"), ("node", "i8"), ("edge", "i8"), ("score", "f8")])
_BASE = np.uint64(0x100000001B3)
_TRIES = 10  # derivations to look at for each translation wanted


class Translations(NamedTuple):
    """Best first. Row n of `ends` is where the nth starts in `output` and in `trail`."""

    scores: Floats
    features: Floats
    digests: Integers  # of the output
    ends: Integers
    output: Integers
    trail: Integers  # the options used, each before those that it builds on


@kernel
def begin(edges: Records, model: Records) -> None:
    start = edges[0]
    start.option, start.score, start.next = 0, 0.0, NONE
    start.digest, start.shift = 0, 1
    start.state = step(model, wide(NO_CONTEXT), wide(BEGIN))[1]


@kernel
def settle(
    edges: Records, first: int, end: int, nodes: Integers, heap: Integers, menu: Menu
) -> int:
    """Gather a run of new edges into the most promising `nodes`, and say how many there are.

    A node keeps one edge for each wording, or its alternatives would be mostly repeats.
    """
    options, words, output = menu.options, menu.words, menu.output
    heap[0] = size = 0
    for index in range(first, end):
        push(heap, edges[index].promise, index)
    while heap[0]:
        index, at = pop(heap), 0
        edge, option = edges[index], options[edges[index].option]
        while at < size and edges[nodes[at]].key != edge.key:
            at += 1
        if at == len(nodes):
            break
        before = edges[0 if option.gaps else edge.first]
        edge.digest, edge.shift, edge.next = before.digest, before.shift, NONE
        for place in range(option.start, option.end):
            digest, shift = np.uint64(mix(wide(1), output[place])), _BASE
            if words[place] <= SECOND_GAP:
                child = edges[edge.first if words[place] == FIRST_GAP else edge.second]
                digest, shift = child.digest, child.shift
            edge.digest, edge.shift = edge.digest * shift + digest, edge.shift * shift
        if at == size:
            nodes[at] = index
            size += 1
            continue
        other = edges[nodes[at]]
        while other.digest != edge.digest and other.next != NONE:
            other = edges[other.next]
        if other.digest != edge.digest:
            other.next = index
    return size


@kernel
def best(
    edges: Records,
    goal: int,
    menu: Menu,
    model: Records,
    copies: Integers,
    count: int,
) -> Translations:
    """Up to `count` translations that differ in their words.

    Walking a derivation from the top, each node past its last detour offers a further one. So every
    derivation has one parent, and none is better than its parent (Eppstein 1998).
    """
    options, widest = menu.options, 0
    for option in options:
        widest = max(widest, option.end - option.start)
    most_edges, tries = 2 * len(copies) + 1, 1 + _TRIES * (count - 1)
    most_words = most_edges * widest
    scores, digests = np.empty(count), np.empty(count, np.int64)
    features, ends = np.zeros((count, LANGUAGE_MODEL + 1)), np.zeros((count + 1, 2), np.int64)
    output, trail = np.empty(count * most_words, np.int64), np.empty(count * most_edges, np.int64)
    detours = np.empty(tries * most_edges + 1, _DETOUR)
    heap = np.empty(len(detours) + 1, np.int64)
    waiting = np.empty(most_words + most_edges, np.int64)  # nodes, and ~places in menu.output
    taken = np.zeros(len(edges), np.int32)  # by node, where that is not its first edge

    detours[0].node, detours[0].edge, detours[0].score = goal, goal, edges[goal].score
    heap[0] = found = wide(0)
    push(heap, edges[goal].score, found)
    made = found + 1
    while heap[0] and tries and found < count:
        tries -= 1
        current = ancestor = pop(heap)
        while ancestor:
            taken[detours[ancestor].node] = detours[ancestor].edge
            ancestor = detours[ancestor].parent
        detour, is_past, digest = detours[current], False, wide(0)
        words, steps, waiting[0], depth = ends[found, 0], ends[found, 1], goal, 1
        while depth:
            depth -= 1
            node = waiting[depth]
            if node < 0:
                output[words], digest = menu.output[~node], mix(digest, menu.output[~node])
                words += 1
            if node <= 0:
                continue
            edge, taken[node] = edges[taken[node] or node], 0
            is_past |= node == detour.node
            if is_past and edge.next != NONE:
                new = detours[made]
                new.parent = detour.parent if current and node == detour.node else current
                new.node, new.edge = node, edge.next
                new.score = detour.score - edge.score + edges[edge.next].score
                push(heap, new.score, made)
                made += 1
            trail[steps] = edge.option
            steps += 1
            for at in range(options[edge.option].end - 1, options[edge.option].start - 1, -1):
                word = menu.words[at]
                waiting[depth] = (
                    edge.first if word == FIRST_GAP else edge.second if word == SECOND_GAP else ~at
                )
                depth += 1
            if not options[edge.option].gaps:
                waiting[depth] = edge.first
                depth += 1

        is_new = True
        for earlier in range(found):
            is_new &= digests[earlier] != digest
        if is_new:
            for at in range(ends[found, 1], steps):
                for feature in range(TURNS):
                    features[found, feature] += menu.features[trail[at], feature]
            state = edges[0].state
            for at in range(ends[found, 0], words + 1):
                word = (
                    END if at == words else output[at] if output[at] >= 0 else copies[~output[at]]
                )
                score, state = step(model, state, word)
                features[found, LANGUAGE_MODEL] += score
            scores[found], digests[found] = detour.score, digest
            found += 1
            ends[found, 0], ends[found, 1] = words, steps
    return Translations(
        scores[:found], features[:found], digests[:found], ends[: found + 1], output, trail
    )
