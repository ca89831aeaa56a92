"""From a corpus to a statistical system: count, then tune on the dev set."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from plait.smt.model import Model, Text
from plait.smt.recipe import StatisticalRecipe, Weights
from plait.smt.system import StatisticalSystem
from plait.smt.tuning import DevSet, improve
from plait.system import Job, Languages, Outcome, Point
from plait.text.corpus import SOURCE, Corpus

_ALIGNING_SHARE = 0.4  # of the time, at most
_SAVING_SECONDS = 1
_FIRST_ROUND = 250  # dev sentences. It runs however late it is, since it gains most and costs least
_AMPLE = 8  # passes over the dev set: with time for fewer, none goes on the untuned system
_SETTLED = 0.1  # no weight moved further than this


@dataclass(frozen=True)
class StatisticalLearner:
    recipe: StatisticalRecipe
    mono: Sequence[str] = ()  # more target text, for the language model
    like: StatisticalSystem | None = None  # lends its weights: nothing is then tuned or validated

    def learn(self, corpus: Corpus, job: Job) -> Outcome:
        began = time.monotonic()
        untuned = tuned = StatisticalSystem(self.recipe, self._count(corpus, job), job.machine)
        rate = sum(len(line.split()) for line in corpus.target) / (time.monotonic() - began)

        def point(step: int, scores: dict[str, float]) -> Point:
            return Point(step, job.budget.elapsed, 1.0, 0.0, rate, scores)

        if self.like or not len(job.dev):
            system = untuned.with_weights((self.like or untuned).recipe.weights)
            return Outcome(system, [kept := point(0, {})], kept, finished=True)

        dev = DevSet(job.dev.views[self.recipe.view], job.dev.target, untuned.model.codec)
        curve: list[Point] = []

        def validate(system: StatisticalSystem, step: int) -> None:
            curve.append(point(step, job.validate(system)))
            job.watcher.scored(curve[-1])

        step, finished = 0, True
        try:
            seconds = dev.seconds(untuned)
            if _AMPLE * seconds < job.budget.seconds_left - _SAVING_SECONDS:
                validate(untuned, 0)
            for step, tuned in _tuned(untuned, dev, job, seconds, rate):  # noqa: B007
                pass
        except KeyboardInterrupt:
            job.watcher.say("Stopping: writing the model. Another Ctrl-C quits at once.")
            finished = False
        if step or not curve:
            validate(tuned, step)
        # Tuning scores its own tokens. What the user will see has the last word.
        if _merit(curve[-1]) >= _merit(curve[0]):
            return Outcome(tuned, curve, curve[-1], finished)
        return Outcome(untuned, curve, curve[0], finished)

    def _count(self, corpus: Corpus, job: Job) -> Model:
        job.watcher.say(f"Aligning words and counting phrases in {len(corpus):,} pairs.")
        view, (source, target) = self.recipe.view, job.languages
        model = Model.learn(
            Text(corpus.views[view], corpus.target, self.mono, job.dev.target),
            Languages(source if view == SOURCE else target, target),
            self.recipe,
            job.machine.threads,
            _ALIGNING_SHARE * job.budget.seconds_left,
        )
        job.watcher.say(
            f"Learned {len(model.grammar.costs):,} rules and {len(model.ngrams.words):,} n-grams."
        )
        return model


def _merit(point: Point) -> float:
    return point.scores.get("bleu", sum(point.scores.values()))


def _tuned(
    system: StatisticalSystem, dev: DevSet, job: Job, seconds: float, rate: float
) -> Iterator[tuple[int, StatisticalSystem]]:
    """The system after each round: translate dev sentences, then fit weights to all lists so far.

    Each round goes on where the last one stopped, with as many as there is time for. `seconds` is
    a guess at one pass over them all, and that much is kept for the last validation.
    """
    size, budget = len(dev.pairs), job.budget
    rounds = min(system.recipe.rounds, budget.steps or system.recipe.rounds) if size else 0
    weights = prior = system.recipe.weights.vector()
    lists, done, count, left = None, 0, min(size, _FIRST_ROUND), seconds * rounds
    for step in range(1, rounds + 1):
        job.watcher.advance((step - 1) / rounds, min(left, budget.seconds_left), rate)
        start = time.monotonic()
        latest = dev.translate(system, [(done + n) % size for n in range(count)])
        lists, done = latest.merged(lists), done + count
        last, weights = weights, improve(lists, weights, prior).round(4)
        system = system.with_weights(Weights(*weights.tolist()))
        yield step, system
        each = (time.monotonic() - start) / count
        spare = budget.seconds_left - seconds - _SAVING_SECONDS
        count, left = int(min(size, spare / each)), each * size * (rounds - step)
        if count < min(size, _FIRST_ROUND) / 2:
            return
        if done >= size and np.abs(weights - last).max() < _SETTLED:
            return
