"""What can be said of a word from its spelling and from an unlabelled tree, in any language.

Every column has a last entry for no word, so that it can be indexed by any relative.
"""

import unicodedata
from collections.abc import Callable, Hashable
from itertools import groupby
from operator import itemgetter

import numpy as np

from plait.analysis.probes.words import Indices, Words, coded

_BANDS = 1, 2, 3, 4, 6, 9, 15
_AFFIXES = 1, 2, 3, 4  # characters
_FIRST, _LAST = 4, 2  # dependents that are listed


class Features:
    def __init__(self, words: Words) -> None:
        self.total = total = len(words)
        heads, places = np.append(words.heads, total), np.arange(total + 1)
        depths, sizes, firsts, lasts = _subtrees(heads)
        before, after = places - 1, places + 1
        before[words.starts] = after[words.starts + words.lengths - 1] = total
        before[total] = after[total] = total
        dependents, elder, younger = _families(heads)
        self.relatives: dict[str, Indices] = {
            "word": places,
            "head": heads,
            "previous": before,
            "next": after,
            "elder": elder,  # the sibling before it
            "younger": younger,
            "start": firsts,  # of its subtree
            "end": lasts,
            "before": before[firsts],
            "after": after[lasts],
            "first": dependents[:, 0],
            "last": np.where(sizes > 1, (dependents * (dependents < total)).max(1), total),
            "child": dependents,  # [words, several], as is the next
            "sibling": np.where(dependents[heads] == places[:, None], total, dependents[heads]),
        }

        forms = [unicodedata.normalize("NFC", form) for form in words.forms]
        folded = [form.casefold() for form in forms]
        self.spelling = {"form": coded(folded)}
        for size in _AFFIXES:
            self.spelling[f"prefix{size}"] = _each(folded, itemgetter(slice(size)))
            self.spelling[f"suffix{size}"] = _each(folded, itemgetter(slice(-size, None)))

        side, groups = np.sign(places - heads) * (heads < total), sides(heads)
        counts = np.bincount(groups, minlength=2 * total + 2)
        left, right = (counts.reshape(-1, 2).clip(max=4) * (places < total)[:, None]).T
        ranks = _ranks(groups)
        others = counts[groups] - 1 - ranks
        inner, outer = np.where(side < 0, (others, ranks), (ranks, others)) * abs(side)
        self.outline: dict[str, Indices] = {
            "shape": _each(forms, _shape),
            "length": _each(forms, lambda form: min(len(form), 9)),
            "opens": (before == total) * 1,
            "side": side,
            "leaf": side * (1 + (sizes == 1)),  # with its side
            "distance": side * _band(places - heads),
            "gap": side * _band(np.where(side > 0, firsts, lasts) - heads),
            "size": _band(sizes),
            "depth": depths.clip(max=4),
            "left": left,  # how many dependents
            "right": right,
            "inner": side * (1 + inner.clip(max=2)),  # its rank among the siblings on its side
            "outer": outer.clip(max=2),
        }

    def joint(self, template: str) -> Indices:
        """[words, one or several]: a hash of the values that a template names, or 0.

        `head.form+side` joins the head's form with the word's own side.
        """
        columns, hashes = self.spelling | self.outline, np.ones((self.total, 1), np.uint64)
        for relative, _, column in (part.rpartition(".") for part in template.split("+")):
            places = self.relatives[relative or "word"][:-1].reshape(self.total, -1)
            values = columns[column][places].astype(np.uint64)
            mixed = ((hashes ^ hashes >> 29) + values) * 0x9E3779B97F4A7C15 | 1
            hashes = mixed * ((hashes > 0) & ((places < self.total) | (places.shape[1] == 1)))
        return hashes.view(np.int64)


def sides(heads: Indices) -> Indices:
    """Twice the index of the head, and one more if the word is to its right."""
    return 2 * heads + (np.arange(len(heads)) > heads)


def _each(forms: list[str], change: Callable[[str], Hashable]) -> Indices:
    changed = {form: change(form) for form in set(forms)}
    return coded([changed[form] for form in forms])


def _shape(form: str) -> str:
    """Its runs of capitals, small letters, digits, quotation marks and so on."""
    return "".join(kind for kind, _ in groupby(map(unicodedata.category, form)))


def _band(numbers: Indices) -> Indices:
    return np.digitize(abs(numbers), _BANDS)


def _subtrees(heads: Indices) -> tuple[Indices, Indices, Indices, Indices]:
    """Each word's depth, and the size, first word and last word of its subtree."""
    below, above = np.arange(len(heads)), heads
    depths, sizes, firsts, lasts = below * 0, below * 0 + 1, below.copy(), below.copy()
    while (inside := above < len(heads) - 1).any():
        below, above = below[inside], above[inside]
        depths[below] += 1
        np.add.at(sizes, above, 1)
        np.minimum.at(firsts, above, below)
        np.maximum.at(lasts, above, below)
        above = heads[above]
    return depths, sizes, firsts, lasts


def _families(heads: Indices) -> tuple[Indices, Indices, Indices]:
    """Each word's first and last few dependents, and its siblings on either side."""
    total = len(heads) - 1
    order = np.argsort(heads, kind="stable")[: (heads < total).sum()]
    ranks, above = _ranks(heads)[order], heads[order]
    skipped = (np.bincount(heads)[above] - _FIRST - _LAST).clip(min=0)
    listed = (ranks < _FIRST) | (ranks >= _FIRST + skipped)
    dependents = np.full((total + 1, _FIRST + _LAST), total)
    dependents[above[listed], (ranks - skipped * (ranks >= _FIRST))[listed]] = order[listed]
    (elder, younger), later = np.full((2, total + 1), total), np.flatnonzero(ranks)
    elder[order[later]], younger[order[later - 1]] = order[later - 1], order[later]
    return dependents, elder, younger


def _ranks(groups: Indices) -> Indices:
    """For each item, how many of its group come before it."""
    order = np.argsort(groups, kind="stable")
    ranks = np.empty_like(groups)
    ranks[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return ranks
