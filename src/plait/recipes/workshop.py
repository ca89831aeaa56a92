"""Carrying out a plan: build each view in turn, compute its column, then train what reads them."""

import shutil
from dataclasses import replace

from plait.cache import digest
from plait.combination.folds import FoldSettings, out_of_fold
from plait.combination.pipeline import chain, view_of
from plait.errors import PlaitError
from plait.knowledge.dictionary.source import DictionarySettings, entries
from plait.recipes import choosing, enriching, knowledge, memo
from plait.recipes.learners import LEARNERS, Bench
from plait.recipes.memo import Remembered
from plait.recipes.plan import Plan
from plait.recipes.shelf import Shelf
from plait.recipes.views import LearnedSettings, has_column
from plait.system import Budget, Job, Outcome, Part, System
from plait.text.corpus import SOURCE, Corpus

_FOLD_SHARE = 0.8  # of a fold's time that goes on training, and not on translating
_MOST_ENTRIES = 100_000  # of a gloss, that statistical systems also take as pairs


def _trained_on(plan: Plan) -> list[str]:
    return plan.reads if LEARNERS[plan.learner].share else []


class _Stopped(Exception):
    """The user stopped the run while a view was being trained, with this outcome."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


class Workshop:
    def __init__(
        self, plan: Plan, bench: Bench, corpus: Corpus, held_out: Corpus, job: Job
    ) -> None:
        self.plan, self.bench, self.job, self.shelf = plan, bench, job, Shelf(corpus, job)
        self._real, self._held_out, self._plans = corpus, held_out, plan.inner
        self._glossed = Corpus.of([], [])  # entries that only statistical systems take as pairs
        self._shares = {
            name: view.share or LEARNERS[self._plans[name].learner].share
            for name, view in plan.views.items()
            if isinstance(view, LearnedSettings)
        }
        if self._plans and bench.team.size > 1:
            name = min(self._plans)
            raise PlaitError(f"{name} cannot be trained under torchrun. Use one process.")

    def finish(self) -> tuple[System, Outcome]:
        """The whole system, and how the training of its last part went."""
        plan, shelf = self.plan, self.shelf
        self._add_entries()
        self._add_back_translations()
        try:
            voters = (name for name, view in plan.views.items() if has_column(view))
            for name in dict.fromkeys([*plan.reads, *self.bench.views, *voters]):
                shelf.keep(name, self._build(name))
        except _Stopped as stop:
            outcome = choosing.best(shelf, stop.outcome._replace(finished=False))
        else:
            budget = self.job.budget.less(choosing.seconds_to_settle(plan, shelf))
            job = replace(self.job, budget=budget)
            outcome = self._learn(plan, self.bench, shelf.text(_trained_on(plan)), job)
            outcome = choosing.settle(plan, shelf, outcome)
        return chain(shelf.views, outcome.system), outcome

    def _add_entries(self) -> None:
        job, shelf = self.job, self.shelf
        for view in self.plan.views.values():
            if not isinstance(view, DictionarySettings):
                continue
            if view.use == "gloss" and "statistical" not in self.plan.learners:
                continue
            found = entries(view, job.languages, job.machine)
            if view.use != "gloss":
                pairs = enriching.entries_as_pairs(found, self._held_out, job.languages)
                shelf.corpus = enriching.extended(shelf.corpus, pairs)
                job.watcher.say(f"Added {len(pairs):,} dictionary entries as training pairs.")
            elif len(found) <= _MOST_ENTRIES:
                pairs = enriching.entries_as_pairs(found, self._held_out, job.languages)
                self._glossed = enriching.extended(self._glossed, pairs)

    def _add_back_translations(self) -> None:
        job, shelf = self.job, self.shelf
        if (mono := self.bench.mono) and "neural" in self.plan.learners:
            some = enriching.worth_translating(mono, self._real, len(self.plan.reads), job)
            job.watcher.say(f"Back-translating {len(some):,} sentences.")
            pairs, taken = enriching.back_translated(some, self._real, job), set(some)
            shelf.corpus = enriching.extended(shelf.corpus, pairs)
            self.bench = replace(self.bench, mono=[line for line in mono if line not in taken])

    def _build(self, name: str) -> System:
        view, job = self.plan.views.get(name), self.job
        if view is None:
            return self.bench.views[name]
        if isinstance(view, LearnedSettings):
            return self._learn_view(name)
        return knowledge.build(name, view, self._real, job.languages, job.machine, job.watcher.say)

    def _learn(self, plan: Plan, bench: Bench, corpus: Corpus, job: Job) -> Outcome:
        job = replace(job, dev=self.shelf.dev(_trained_on(plan)), validate=self.shelf.validate)
        bench = replace(bench, views=self.shelf.views)
        return LEARNERS[plan.learner].learn(plan, bench, corpus, job)

    def _learn_view(self, name: str) -> System:
        """Train the system on all pairs, and on folds if anything will be trained on its output."""
        plan = self._plans[name]
        count = self.plan.folds.count_or(LEARNERS[plan.learner].folds)
        folds = FoldSettings(count, self.plan.folds.holdout)
        corpus = self.shelf.text(_trained_on(plan))
        allowance = self._allowance(name)
        if not any(name in _trained_on(reader) for reader in (self.plan, *self._plans.values())):
            return self._fit(name, "all", corpus, allowance)
        # Time goes with the amount of text, and the folds' systems see count - 1 corpora in all.
        each = 1.0 if folds.holdout else 1 / count
        whole = None if folds.holdout else self._fit(name, "all", corpus, allowance * each)
        systems = []

        def translate(fold: int, training: Corpus, held: Corpus) -> list[str]:
            part = each * _FOLD_SHARE * (1 if folds.holdout else (count - 1) / count)
            systems.append(self._fit(name, f"fold {fold + 1}", training, allowance * part, whole))
            return view_of(Remembered(systems[-1]), held.views)

        found = out_of_fold(corpus, self.job.languages, folds, self.job.seed, translate)
        self.shelf.fill(name, found, plan.reads)
        return whole or systems[0]

    def _allowance(self, name: str) -> float:
        """The view's part of the time that is left, as a share of the whole budget."""
        budget, last = self.job.budget, LEARNERS[self.plan.learner].share
        if not budget.minutes:
            return 1.0
        later = [share for other, share in self._shares.items() if other not in self.shelf.views]
        seconds = 60 * budget.minutes
        # With no last learner to make up the time, keep some for scoring the view and the model.
        scoring = max(self.shelf.seconds.values(), default=0)
        closing = 6 * scoring + choosing.seconds_to_settle(self.plan, self.shelf)
        kept = 0 if last else max(closing, 0.01 * seconds)
        left = max(0.01, 1 - (budget.elapsed + kept) / seconds)
        return left * self._shares[name] / (sum(later) + last)

    def _fit(
        self, name: str, text: str, corpus: Corpus, share: float, whole: System | None = None
    ) -> System:
        """One system, from the cache if it was ever trained to its end. `text` names the pairs."""
        plan, job, budget = self._plans[name], self.job, self.job.budget
        if plan.learner == "statistical" and not plan.reads:
            corpus = enriching.extended(corpus, self._glossed)
        twins = [other for other in self._plans if self._plans[other] == plan]
        seed = job.seed + twins.index(name)  # or a recipe given twice would be the same system
        key = self._cache_key(plan, corpus, seed, whole)
        if found := memo.recall(key, job.machine):
            return found
        job.watcher.say(f"Training {name} on {len(corpus):,} pairs ({text}).")
        own = Budget(budget.minutes and budget.minutes * share, budget.steps)
        job = replace(job, budget=own, seed=seed, scratch=job.scratch / key)
        job.scratch.mkdir(exist_ok=True)
        outcome = self._learn(plan, Bench(mono=self.bench.mono, whole=whole), corpus, job)
        if outcome.finished:
            memo.store(key, outcome.system)
            shutil.rmtree(job.scratch)
        if outcome.interrupted or not outcome.finished:
            raise _Stopped(outcome)
        return memo.recall(key, job.machine) or outcome.system

    def _cache_key(self, plan: Plan, corpus: Corpus, seed: int, whole: System | None) -> str:
        """All that decides a view's training. The time is as asked for, not as the clock has it."""
        budget = self.job.budget
        asked = plan.learner, plan.tables, plan.reads, self.job.languages, seed
        shares = self._shares, LEARNERS[self.plan.learner].share, self.plan.folds
        time = (float(budget.minutes), shares) if budget.minutes else budget.steps
        texts = corpus, self.shelf.dev(_trained_on(plan))
        columns = [one.views[view] for one in texts for view in (SOURCE, *plan.reads)]
        others = self.bench.mono, whole.recipe if isinstance(whole, Part) else None
        return digest(asked, time, others, *columns, *(one.target for one in texts))
