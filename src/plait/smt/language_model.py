"""An n-gram model with interpolated modified Kneser-Ney smoothing (Chen and Goodman 1998).

It runs as an automaton. A state is the longest end of the text so far that some n-gram continues,
so two hypotheses with one state have the same future.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plait.jit import kernel
from plait.smt.tables import Floats, Integers, Records, home, wide
from plait.smt.vocabulary import BEGIN, END, Words

NO_CONTEXT = 0  # the state before any word

_ENTRY = np.dtype(
    [("key", "i8"), ("score", "f4"), ("state", "i4"), ("backoff", "f4"), ("shorter", "i4")]
)
_USUAL_DISCOUNTS = np.array([0, 0.5, 1, 1.5])  # for a text too small or odd to give its own


class Ngrams(NamedTuple):
    """Shortest first: the empty n-gram, then every word of the vocabulary, and so on."""

    contexts: NDArray[np.int32]  # the n-gram that is all but the last word
    words: Words  # the last
    scores: NDArray[np.float32]  # natural logarithms, as are the backoffs
    backoffs: NDArray[np.float32]

    @classmethod
    def learn(cls, text: Words, vocabulary: int, order: int) -> Ngrams:
        return cls.smoothed(Counts.of([text], vocabulary, order), 0)

    @classmethod
    def smoothed(cls, seen: Counts, text: int) -> Ngrams:
        """The model of one of the texts. It lists the others' n-grams too."""
        chances, backoffs = np.zeros(len(seen.words)), np.ones(len(seen.words))
        chances[0] = 1 / (seen.levels[0].stop - 1 - END)  # no number below END is ever predicted
        for level in seen.levels:
            context, count = seen.contexts[level], seen.counts[text][level]
            discount = _discounts(count)[np.minimum(count, 3)]
            total = np.bincount(context, count)
            continued = np.flatnonzero(total)
            backoffs[continued] = np.bincount(context, discount)[continued] / total[continued]
            chances[level] = (count - discount) / np.maximum(1, total[context])
            chances[level] += backoffs[context] * chances[seen.shorter[level]]
        return cls.of(seen, chances, backoffs)

    @classmethod
    def of(cls, seen: Counts, chances: Floats, backoffs: Floats) -> Ngrams:
        return cls(seen.contexts, seen.words, *np.log([chances, backoffs]).astype(np.float32))

    def automaton(self, vocabulary: int) -> Records:
        """The table that `step` reads. Raises `ValueError` if these are not a model's n-grams."""
        contexts, words, scores, backoffs = self
        size = len(words)
        if not (
            contexts.shape == words.shape == scores.shape == backoffs.shape == (size,)
            and np.array_equal(words[1 : vocabulary + 1], np.arange(vocabulary))
            and not contexts[: vocabulary + 1].any()
            and ((contexts >= 0) & (contexts < np.arange(size)))[1:].all()
            and (words >= 0).all()
            and (np.abs(scores) + np.abs(backoffs) < 1e3).all()
        ):
            raise ValueError("the language model is malformed")
        table = np.zeros(2 * size, _ENTRY)
        is_continued = np.bincount(contexts, minlength=size) > 0
        if not _fill(table, self, is_continued):
            raise ValueError("the language model lacks some of its shorter n-grams")
        return table


class Counts(NamedTuple):
    """Every n-gram of some texts, in the order of `Ngrams`."""

    contexts: NDArray[np.int32]
    words: Words
    shorter: Integers  # the n-gram that is all but the first word
    counts: list[Integers]  # in each text, as Kneser-Ney has them
    levels: list[slice]  # the n-grams of each length

    @classmethod
    def of(cls, texts: Sequence[Words], vocabulary: int, order: int) -> Counts:
        text, ends = np.concatenate(texts), np.cumsum(list(map(len, texts)))
        keys, shorter = [np.append(0, np.arange(vocabulary))], [np.zeros(vocabulary + 1, np.int64)]
        seen = [np.zeros((len(texts), vocabulary + 1), np.int64)]
        is_whole = [np.zeros(vocabulary + 1, bool)]
        levels = [slice(1, vocabulary + 1)]
        grams = text.astype(np.int64) + 1  # the n-gram that ends at each place
        places = np.arange(len(text))
        for n in range(2, order + 1):
            places = places[text[places] != END] + 1
            found = grams[places - 1] * vocabulary + text[places]
            key, first, which = np.unique(found, return_index=True, return_inverse=True)
            keys.append(key)
            shorter.append(grams[places[first]])
            parts = np.split(which, np.searchsorted(places, ends[:-1]))
            seen.append(np.stack([np.bincount(part, minlength=len(key)) for part in parts]))
            is_whole.append((n == order) | (text[places[first] - n + 1] == BEGIN))
            levels.append(slice(levels[-1].stop, levels[-1].stop + len(key)))
            grams[places] = levels[-1].start + which
        contexts, words = np.divmod(np.concatenate(keys), vocabulary)
        tails, whole = np.concatenate(shorter), np.concatenate(is_whole)
        # Below the top order, what counts is how many different words come before.
        counts = [
            count * whole + np.bincount(tails[count > 0], minlength=len(tails))
            for count in np.concatenate(seen, axis=1)
        ]
        levels = [level for level in levels if level.stop > level.start]
        return cls(contexts.astype(np.int32), words.astype(np.int32), tails, counts, levels)


def _discounts(counts: Integers) -> Floats:
    """What to take from a count of 0, 1, 2, and 3 or more."""
    seen = np.bincount(np.minimum(counts, 5), minlength=5)[1:5]
    if not seen.all():
        return _USUAL_DISCOUNTS
    times = np.arange(1, 4)
    discounts = times - (times + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:3]
    return np.append(0, discounts) if (discounts > 0).all() else _USUAL_DISCOUNTS


@kernel
def _find(table: Records, state: int, word: int) -> int:
    """The slot of an n-gram, or else the free one where it would go. Slot 0 is `NO_CONTEXT`."""
    key = (state << 32) + word + 1
    slot = home(key, len(table) - 1) + 1
    while table[slot].key != key and table[slot].key:
        slot = slot + 1 if slot + 1 < len(table) else 1
    return slot


@kernel
def _fill(table: Records, ngrams: Ngrams, is_continued: NDArray[np.bool_]) -> bool:
    slots = np.zeros(len(is_continued), np.int64)
    for gram in range(1, len(slots)):
        context, word = slots[ngrams.contexts[gram]], wide(ngrams.words[gram])
        shorter = _find(table, wide(table[context].shorter), word) if context else NO_CONTEXT
        slot = slots[gram] = _find(table, context, word)
        entry = table[slot]
        if entry.key or (context and not table[shorter].key):
            return False
        entry.key, entry.shorter = (context << 32) + word + 1, shorter
        entry.score, entry.backoff = ngrams.scores[gram], ngrams.backoffs[gram]
        entry.state = slot if is_continued[gram] else table[shorter].state
    return True


@kernel
def step(table: Records, state: int, word: int) -> tuple[float, int]:
    """The log-probability of a word of the vocabulary, and the state after it."""
    score = 0.0
    while True:
        entry = table[_find(table, state, word)]
        if entry.key:
            return score + entry.score, wide(entry.state)
        score += table[state].backoff
        state = wide(table[state].shorter)
