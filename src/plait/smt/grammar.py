"""The rules of a system: a tree of source sides, whose nodes list their translations."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plait.smt.recipe import FEATURES
from plait.smt.tables import Integers
from plait.smt.vocabulary import (
    FIRST_GAP,
    FIRST_WORD,
    SECOND_GAP,
    SMALL_NUMBER,
    UNKNOWN,
    Words,
)

COPY, GLUE = range(2)  # the rules of the root, which every grammar has
IN_ORDER, SWAPPED, APART = range(3)  # the turns: how two phrases stand in the source

RULE_COSTS = FEATURES.index("rules")
TURN_COSTS = 6  # follow the rule costs, in a grammar of phrases
STEPS = 6  # to a nat: a cost is kept in one byte
BLANK = -1  # pads a row of symbols

_ROOT_TARGETS = UNKNOWN, FIRST_GAP, SECOND_GAP
_MOST_SYMBOLS = 31  # on either side of a rule


class Grammar(NamedTuple):
    """Node n has children `children[n]` up to `children[n + 1]`; `rules` and `targets` likewise."""

    labels: Words  # the symbol that leads to each node, rising among siblings
    children: Words
    rules: Words
    targets: Words  # by rule: where its symbols are
    symbols: Words
    costs: NDArray[np.uint8]  # [rules, features]

    @classmethod
    def of(cls, sources: Words, targets: Words, costs: NDArray[np.uint8]) -> Grammar:
        """From a padded row of symbols for each side of each rule."""
        nodes, keys, size = np.zeros(len(sources), np.int64), [], 1
        for symbols in sources.T:
            rows = np.flatnonzero(symbols != BLANK)
            level, which = np.unique(nodes[rows] << 32 | symbols[rows], return_inverse=True)
            nodes[rows] = size + which
            keys.append(level)
            size += len(level)
        parents, labels = np.divmod(np.concatenate(keys), 1 << 32)
        order = np.argsort(nodes, kind="stable")
        targets, is_symbol = targets[order], (targets != BLANK)[order]
        root_costs = np.zeros((2, costs.shape[1]), np.uint8)
        if len(costs):
            root_costs[COPY, RULE_COSTS:] = np.median(costs[:, RULE_COSTS:], axis=0)
        return cls.from_counts(
            np.append(0, labels),
            np.bincount(parents, minlength=size),
            np.bincount(np.append([0, 0], nodes), minlength=size),
            np.append([1, 2], is_symbol.sum(axis=1)),
            np.concatenate([_ROOT_TARGETS, targets[is_symbol]], dtype=np.int32),
            np.concatenate([root_costs, costs[order]]),
        )

    @classmethod
    def from_counts(cls, *arrays: NDArray[np.integer]) -> Grammar:
        if [array.ndim for array in arrays] != [1, 1, 1, 1, 1, 2]:
            raise ValueError("the rules are malformed")
        labels, children, rules, targets, symbols = (a.astype(np.int32) for a in arrays[:5])
        children, rules, targets = (
            np.cumsum(np.insert(counts, 0, first), dtype=np.int32)
            for first, counts in ((1, children), (0, rules), (0, targets))
        )
        return cls(labels, children, rules, targets, symbols, arrays[5].astype(np.uint8))

    def counts(self) -> list[NDArray[np.integer]]:
        """What `from_counts` takes: small numbers, which store well."""
        return [self.labels, *map(np.diff, self[1:4]), self.symbols, self.costs]

    def check(self, vocabulary: int, has_turns: bool) -> None:
        """Raise `ValueError` unless search can safely trust every number here."""
        labels, children, rules, targets, symbols, costs = self
        nodes = len(labels)
        if not (
            len(children) == len(rules) == nodes + 1 > 1
            and all((starts[1:] >= starts[:-1]).all() for starts in self[1:4])
            and (children[-1], rules[-1], targets[-1]) == (nodes, len(targets) - 1, len(symbols))
            and (children[:-1] > np.arange(nodes)).all()
            and costs.shape == (len(targets) - 1, RULE_COSTS + TURN_COSTS * has_turns)
            and (rules[1], *targets[:3], *symbols[:3]) == (2, 0, 1, 3, *_ROOT_TARGETS)
            and np.diff(targets).max() <= _MOST_SYMBOLS
            and 0 <= symbols.min() <= symbols.max() < vocabulary
            and labels.min() >= 0
        ):
            raise ValueError("the rules are malformed")
        if not self._sides_agree():
            raise ValueError("the two sides of a rule have different gaps")

    def _sides_agree(self) -> bool:
        """Whether each rule's target has just the gaps and class members that its source has."""
        marks = _marks(self.labels)
        marks[0], first, end = 0, 0, 1
        for _ in range(_MOST_SYMBOLS):
            counts = np.diff(self.children[first : end + 1])
            marks[end : self.children[end]] += np.repeat(marks[first:end], counts)
            first, end = end, self.children[end]
        wanted = np.repeat(marks[1:], np.diff(self.rules[1:]))
        found = np.diff(np.append(0, np.cumsum(_marks(self.symbols)))[self.targets[2:]])
        return end == len(marks) and np.array_equal(wanted, found)


def _marks(symbols: Words) -> Integers:
    """Numbers whose sum over a side of a rule tells how many it has of each reserved symbol."""
    values = np.append((_MOST_SYMBOLS + 1) ** np.arange(FIRST_WORD), 0)
    values[SMALL_NUMBER:FIRST_WORD] = values[SMALL_NUMBER]
    return np.asarray(values[np.minimum(symbols, FIRST_WORD)])
