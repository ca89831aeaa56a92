"""From every sighting of every rule to a list of the best rules, with their costs."""

from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plait.jit import kernel
from plait.smt import extraction
from plait.smt.extraction import LONGEST, NO_GAP, Rows
from plait.smt.grammar import APART, BLANK, IN_ORDER, RULE_COSTS, STEPS, SWAPPED, Grammar
from plait.smt.links import Side
from plait.smt.recipe import StatisticalRecipe, Weights
from plait.smt.tables import Floats, Integers, number

_TURN_PRIOR = 1.0  # sightings' worth of trust in the next broader estimate


class _Sighted(NamedTuple):
    """Rules as they occur in the corpus."""

    sides: tuple[Side, Side]
    phrases: Rows
    rules: Rows

    def take(self, rows: Integers | Rows) -> _Sighted:
        return self._replace(rules=self.rules[rows])

    def spell(self, side: int, width: int = 0) -> tuple[Integers, Rows]:
        """The hash of one side of each rule and, given a width, its symbols."""
        spans = np.ascontiguousarray(self.phrases[:, 2 * side : 2 * side + 2])
        symbols = np.full((len(self.rules) if width else 0, width), BLANK, np.int32)
        return extraction.spell(self.sides[side].words, spans, self.rules, symbols), symbols

    def word_costs(self, side: int) -> Floats:
        costs = self.sides[side].costs
        whole = costs[self.phrases[:, 2 * side + 1]] - costs[self.phrases[:, 2 * side]]
        whole = np.append(whole, 0)  # which NO_GAP finds
        return whole[self.rules[:, 0]] - whole[self.rules[:, 1]] - whole[self.rules[:, 2]]


def learn_grammar(source: Side, target: Side, recipe: StatisticalRecipe, pool: Executor) -> Grammar:
    found = extraction.phrases(source, target, recipe.phrase_length)
    rules = np.full((len(found), 3), NO_GAP, np.int32)
    rules[:, 0] = np.argsort(found[:, 0], kind="stable")
    parts = [_best(_Sighted((source, target), found, rules), 1, recipe, pool)]
    if recipe.rules == "hierarchical":
        found, rules = extraction.gapped(source, target, recipe.span, recipe.most_gapped)
        # Nine in ten rules with gaps occur once, and are not missed (Zollmann et al. 2008).
        parts.append(_best(_Sighted((source, target), found, rules), 2, recipe, pool))
    return Grammar.of(*map(np.concatenate, zip(*parts, strict=True)))


def _best(
    seen: _Sighted, least: int, recipe: StatisticalRecipe, pool: Executor
) -> tuple[Rows, Rows, NDArray[np.uint8]]:
    """Source sides, target sides and costs of the rules that `least` sentences have."""
    left, right = pool.map(lambda side: number(seen.spell(side)[0]), (0, 1))
    pair = number(left.astype(np.int64) << 32 | right)
    sentence = extraction.sentences(seen.sides[0])[seen.phrases[:, 0]][seen.rules[:, 0]]
    counts, firsts = _tally(pair, sentence, int(pair.max(initial=-1)) + 1)
    left, right, kept = left[firsts], right[firsts], np.flatnonzero(counts >= least)
    columns = [_smoothed(counts, left, right, kept), _smoothed(counts, right, left, kept)]

    rows = np.flatnonzero((counts >= least)[pair])
    examples, seen, left = seen.take(firsts[kept]), seen.take(rows), left[kept]
    pair = number(pair[rows].astype(np.int64))  # now a place in `kept`
    for side in 1, 0:
        columns.append(np.full(len(kept), np.inf))
        np.minimum.at(columns[-1], pair, seen.word_costs(side))
    columns.append(1 / counts[kept])
    chosen = _cheapest(left, columns, recipe.options)
    if recipe.rules == "phrases":
        for turns in _turns(*seen.sides, seen.phrases[seen.rules[:, 0]]):
            columns += _turn_costs(turns, pair, left)
    costs = [np.clip(np.rint(c[chosen] * STEPS), 0, 255).astype(np.uint8) for c in columns]
    examples = examples.take(chosen)
    width = max(recipe.phrase_length, extraction.SYMBOLS)
    return examples.spell(0, width)[1], examples.spell(1, LONGEST)[1], np.stack(costs, axis=1)


@kernel
def _tally(pair: Rows, sentence: Rows, pairs: int) -> tuple[Rows, Rows]:
    """How many sentences have each pair, and where it first occurs. `sentence` is sorted."""
    counts, firsts = np.zeros(pairs, np.int32), np.zeros(pairs, np.int32)
    latest = np.zeros(pairs, np.int32)
    for row, one in enumerate(pair):
        if not counts[one]:
            firsts[one] = row
        if not counts[one] or latest[one] != sentence[row]:
            counts[one] += 1
            latest[one] = sentence[row]
    return counts, firsts


def _smoothed(counts: Rows, given: Rows, other: Rows, kept: Integers) -> Floats:
    """Minus log p(other | given), with Kneser-Ney smoothing (Foster, Kuhn and Johnson 2006)."""
    once, twice = np.count_nonzero(counts == 1), np.count_nonzero(counts == 2)
    discount = (once + 1) / (once + 2 * twice + 2)
    spare = discount * np.bincount(given)[given[kept]]
    broad = np.bincount(other)[other[kept]] / max(1, len(counts))
    totals = np.bincount(given, counts)[given[kept]]
    return np.asarray(-np.log((counts[kept] - discount + spare * broad) / totals))


def _cheapest(left: Rows, columns: list[Floats], options: int) -> Integers:
    """The best few rules for each source side, by the default weights."""
    cost = sum(w * c for w, c in zip(Weights().vector()[:RULE_COSTS], columns, strict=True))
    order = np.argsort(left.astype(np.int64) << 32 | np.int64(cost * 1000 + 1), kind="stable")
    ranks = np.arange(len(order)) - np.searchsorted(left[order], left[order])
    return order[ranks < options]


def _turns(source: Side, target: Side, phrases: Rows) -> list[Integers]:
    """How each phrase stands in the source to the linked target words on each side of it."""
    start, end, target_start, target_end = phrases.T
    linked = np.flatnonzero(target.high >= 0)
    before, after = linked[target.linked[target_start] - 1], linked[target.linked[target_end]]

    def is_left(place: Integers) -> NDArray[np.bool_]:
        return np.asarray(source.linked[target.high[place] + 1] == source.linked[start])

    def is_right(place: Integers) -> NDArray[np.bool_]:
        return np.asarray(source.linked[target.low[place]] == source.linked[end])

    return [
        np.select([is_left(before), is_right(before)], [IN_ORDER, SWAPPED], APART),
        np.select([is_right(after), is_left(after)], [IN_ORDER, SWAPPED], APART),
    ]


def _turn_costs(turns: Integers, pair: Rows, left: Rows) -> list[Floats]:
    """Minus log p(turn | rule), leaning on its source side's, and that on the whole corpus's."""
    sightings, costs = np.bincount(pair), []
    for turn in IN_ORDER, SWAPPED, APART:
        counts = np.bincount(pair, turns == turn)
        chance = (counts.sum() + 1) / (len(turns) + 3)
        chance = (np.bincount(left, counts) + _TURN_PRIOR * chance) / (
            np.bincount(left, sightings) + _TURN_PRIOR
        )
        costs.append(-np.log((counts + _TURN_PRIOR * chance[left]) / (sightings + _TURN_PRIOR)))
    return costs
