"""One language model from a corpus and monolingual text, which may be larger and on other things.

Each gets a model of its own. The two are averaged, in the shares that best predict typical text.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from plait.smt.language_model import NO_CONTEXT, Counts, Ngrams, step
from plait.smt.tables import Floats
from plait.smt.vocabulary import BEGIN, END, UNKNOWN, Words

Sentences = Sequence[Sequence[int]]

_SHARES = np.linspace(0.1, 0.99, 90)  # that the corpus may have
_USUAL_SHARE, _USUAL_WORDS = 0.8, 20  # with no typical text, and how much of it that is worth
_TINY = 1e-6


def mixed(own: Words, other: Words, typical: Sentences, vocabulary: int, order: int) -> Ngrams:
    seen = Counts.of([own, other], vocabulary, order)
    models = [Ngrams.smoothed(seen, text) for text in (0, 1)]
    share = _share(*(np.exp(list(_scores(model, vocabulary, typical))) for model in models))
    ours, theirs = (np.exp(model.scores, dtype=np.float64) for model in models)
    chances = share * ours + (1 - share) * theirs

    # What a context's own n-grams leave goes to the other words, by their shorter n-grams.
    longer = slice(vocabulary + 1, None)
    left, wanted = (
        np.maximum(_TINY, 1 - np.bincount(seen.contexts[longer], taken, len(chances)))
        for taken in (chances[longer], chances[seen.shorter[longer]])
    )
    return Ngrams.of(seen, chances, left / wanted)


def _scores(model: Ngrams, vocabulary: int, sentences: Sentences) -> Iterator[float]:
    """The log-probability of each known word."""
    table = model.automaton(vocabulary)
    for sentence in sentences:
        state = step(table, NO_CONTEXT, BEGIN)[1]
        for word in *sentence, END:
            score, state = step(table, state, word)
            if word != UNKNOWN:
                yield score


def _share(ours: Floats, theirs: Floats) -> float:
    def likelihood(share: float) -> float:
        prior = _USUAL_SHARE * np.log(share) + (1 - _USUAL_SHARE) * np.log(1 - share)
        return float(np.log(share * ours + (1 - share) * theirs).sum() + _USUAL_WORDS * prior)

    return float(max(_SHARES, key=likelihood))
