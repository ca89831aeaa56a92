"""Pairs that the user did not give: a dictionary's entries, and back-translated text."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from plait.cache import digest
from plait.documents.teaching import with_slots
from plait.recipes import memo
from plait.smt.learner import StatisticalLearner
from plait.smt.recipe import StatisticalRecipe
from plait.system import Job, Languages
from plait.text.cleaning import normalize, too_long
from plait.text.corpus import ORIGINAL, SOURCE, Corpus
from plait.text.splits import keys_of, overlapping
from plait.text.subwords import sample

MADE_UP = "_made_up"  # a column, which is not blank where the source is a back-translation

_MOST_MADE_UP = 10  # times as much text as is real
_MADE_UP_TO_REAL = 2  # in what a network is trained on, roughly
_TIME_SHARE = 0.15  # of the budget, for back-translating
_BYTES_A_SECOND, _BYTES_A_STEP = 30_000, 4_000  # that a thread translates; that a step can use
# Characters for each second of a budget: training on them takes about a tenth of it, and a quarter.
_REVERSE_TEXT, _COUNTED_TEXT = 15_000, 150_000


def entries_as_pairs(
    entries: Sequence[tuple[str, str]], held_out: Corpus, languages: Languages
) -> Corpus:
    pairs = Corpus.of(*([normalize(entry[side]) for entry in entries] for side in (0, 1)))
    kept = ~overlapping(*(keys_of(text, *languages) for text in (pairs, held_out)))
    return pairs.take(np.flatnonzero(kept & ~too_long(pairs, kept)).tolist())


def worth_translating(mono: Sequence[str], corpus: Corpus, views: int, job: Job) -> Sequence[str]:
    """As much of the text as the budget has use for, given that each view must translate it too.

    The clock plays no part, so that a run resumes.
    """
    if job.budget.minutes:
        seconds = 60 * job.budget.minutes * _TIME_SHARE / (1 + views)
        size = seconds * _BYTES_A_SECOND * job.machine.threads
    else:
        size = (job.budget.steps or 1) * _BYTES_A_STEP
    characters = sum(map(len, corpus.target))
    width = sum(len(line.encode()) for line in corpus.target) / characters
    return sample(mono, round(min(size / width, _MOST_MADE_UP * characters)))


def worth_counting(mono: Sequence[str], job: Job) -> Sequence[str]:
    """As much of the text as a language model has time for."""
    budget = job.budget
    return sample(mono, round(_COUNTED_TEXT * budget.seconds_left)) if budget.minutes else mono


def back_translated(mono: Sequence[str], corpus: Corpus, job: Job) -> Corpus:
    """By a phrase-based system, which takes seconds to train, and on little text is the better."""
    languages = Languages(*job.languages[::-1])
    if job.budget.minutes:
        excess = sum(map(len, corpus.target)) / (_REVERSE_TEXT * 60 * job.budget.minutes)
        corpus = corpus.take(range(0, len(corpus), math.ceil(excess)))
    key = digest("reverse", languages, corpus.source, corpus.target)
    if not (reverse := memo.recall(key, job.machine)):
        untuned = replace(job, languages=languages, dev=corpus.take([]))
        learner = StatisticalLearner(StatisticalRecipe())
        reverse = learner.learn(Corpus.of(corpus.target, corpus.source), untuned).system
        memo.store(key, reverse)
    pairs = with_slots(Corpus.of(memo.Remembered(reverse).translate(mono), list(mono)))
    return Corpus(pairs.views | {MADE_UP: ["yes"] * len(pairs)}, pairs.target)


def extended(corpus: Corpus, pairs: Corpus) -> Corpus:
    """A column that only one of the two has is blank in the other's rows."""
    first, second = corpus.views, {ORIGINAL: pairs.views[SOURCE]} | pairs.views
    views = {
        name: first.get(name, [""] * len(corpus)) + second.get(name, [""] * len(pairs))
        for name in first | pairs.views
    }
    return Corpus(views, corpus.target + pairs.target)


def apart(corpus: Corpus) -> tuple[Corpus, Corpus]:
    """The real pairs, and those with a made-up source."""
    if MADE_UP not in corpus.views:
        return corpus, corpus.take([])
    is_made_up = np.array(corpus.views[MADE_UP]) != ""
    real, made_up = (np.flatnonzero(rows).tolist() for rows in (~is_made_up, is_made_up))
    return corpus.take(real), corpus.take(made_up)


def balanced(corpus: Corpus) -> Corpus:
    """With the real pairs repeated, if the made-up ones would drown them."""
    real, made_up = apart(corpus)
    times = len(made_up) // (_MADE_UP_TO_REAL * max(len(real), 1))
    return extended(corpus, real.take([*range(len(real))] * (times - 1))) if times > 1 else corpus
