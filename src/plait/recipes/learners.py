"""The kinds of learner that a plan can name, each with the check that runs before any work."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from plait.errors import PlaitError
from plait.knowledge.memory import Memory, MemorySettings
from plait.neural.hardware import Hardware
from plait.neural.learner import NeuralLearner
from plait.neural.system import NeuralSystem
from plait.neural.team import Team
from plait.recipes import sizing, tables
from plait.recipes.enriching import apart, balanced, worth_counting
from plait.recipes.plan import Plan
from plait.recipes.views import EncoderSettings, MonoSettings, OutputsSettings
from plait.settings import Settings
from plait.smt.learner import StatisticalLearner
from plait.smt.recipe import StatisticalRecipe
from plait.smt.system import StatisticalSystem
from plait.system import Job, Outcome, Part, Point, System
from plait.text.corpus import SOURCE, Corpus


@dataclass(frozen=True)
class Bench:
    """What a learner may draw on, beside its plan and its job."""

    views: Mapping[str, System] = field(default_factory=dict)  # those built so far
    team: Team = field(default_factory=Team)
    init: NeuralSystem | None = None  # a system to fine-tune
    mono: Sequence[str] = ()  # more target text
    whole: System | None = None  # for a fold: the same system, trained on all the pairs


class Kind(NamedTuple):
    check: Callable[[Plan, Bench], Sequence[str]]  # gives the views that it will read
    learn: Callable[[Plan, Bench, Corpus, Job], Outcome]
    share: float  # of a time budget, relative to other learners'; 0 if it trains on no text
    folds: int = 2  # more cost more, but each then translates more like the whole system


def _check_neural(plan: Plan, bench: Bench) -> Sequence[str]:
    sizing.check(
        plan.tables, bench.init.recipe if bench.init else None, plan.reads, list(plan.trees)
    )
    return plan.reads


def _neural(plan: Plan, bench: Bench, corpus: Corpus, job: Job) -> Outcome:
    corpus = balanced(corpus)
    hardware, facts = Hardware.of(job.machine), sizing.Facts.of(corpus)
    init = bench.init.recipe if bench.init else None
    recipe = sizing.complete(
        plan.tables,
        facts,
        job.budget,
        hardware,
        bench.team.size,
        init,
        plan.reads,
        list(plan.trees),
    )
    return NeuralLearner(recipe, hardware, bench.team, bench.init).learn(corpus, job)


def _statistical_recipe(plan: Plan) -> StatisticalRecipe:
    texts = [SOURCE, *plan.translations]
    recipe = tables.check({"view": texts[-1]} | plan.tables, StatisticalRecipe)
    if recipe.view not in texts:
        raise PlaitError(f"The recipe reads the view {recipe.view!r}. Add it with --with.")
    return recipe


def _check_statistical(plan: Plan, bench: Bench) -> Sequence[str]:
    return [_statistical_recipe(plan).view]


def _statistical(plan: Plan, bench: Bench, corpus: Corpus, job: Job) -> Outcome:
    real, made_up = apart(corpus)
    like = bench.whole if isinstance(bench.whole, StatisticalSystem) else None
    mono = worth_counting([*bench.mono, *made_up.target], job)
    return StatisticalLearner(_statistical_recipe(plan), mono, like).learn(real, job)


def _check_memory(plan: Plan, bench: Bench) -> Sequence[str]:
    tables.check(plan.tables, MemorySettings)
    return []


def _memory(plan: Plan, bench: Bench, corpus: Corpus, job: Job) -> Outcome:
    real, _ = apart(corpus)
    pairs = list(zip(real.source, real.target, strict=True))
    return _untrained(Memory(tables.check(plan.tables, MemorySettings), pairs), job)


class _Revote(Settings, frozen=True):
    voter: str  # the view whose weights vote again, among all the views


def _check_revote(plan: Plan, bench: Bench) -> Sequence[str]:
    if (voter := tables.check(plan.tables, _Revote).voter) not in plan.reads:
        raise PlaitError(f"The voter {voter!r} is no view.")
    return plan.translations


def _revote(plan: Plan, bench: Bench, corpus: Corpus, job: Job) -> Outcome:
    name = tables.check(plan.tables, _Revote).voter
    voter = bench.views[name]
    if not (isinstance(voter, NeuralSystem) and (system := voter.voting_among(plan.translations))):
        raise PlaitError(f"{name} does not vote. Give it the recipe vosc.")
    return _untrained(system, job)


def _check_alone(plan: Plan, bench: Bench) -> Sequence[str]:
    tables.check(plan.tables, Settings)
    if not plan.translations:
        raise PlaitError("This recipe trains nothing itself. Name a system with --with.")
    if isinstance(plan.views.get(plan.reads[-1]), OutputsSettings):
        raise PlaitError("A file of output is no translator. To score it, use `plait score`.")
    return plan.translations[-1:]


def _alone(plan: Plan, bench: Bench, corpus: Corpus, job: Job) -> Outcome:
    system = bench.views[plan.reads[-1]]
    if not isinstance(system, Part):
        raise PlaitError(f"{plan.reads[-1]} is a whole model already. Translate with it as it is.")
    return _untrained(system, job)


def _untrained(system: Part, job: Job) -> Outcome:
    point = Point(0, job.budget.elapsed, 0, 0, 0, job.validate(system))
    return Outcome(system, [point], point, finished=True)


LEARNERS = {
    "neural": Kind(_check_neural, _neural, 1.0),
    "statistical": Kind(_check_statistical, _statistical, 0.3, folds=4),
    "memory": Kind(_check_memory, _memory, 0.02, folds=5),
    "revote": Kind(_check_revote, _revote, 0.0),
    "alone": Kind(_check_alone, _alone, 0.0),
}
_USERS: dict[type, set[str]] = {  # the learners that can use a kind of view that has no column
    EncoderSettings: {"neural"},
    MonoSettings: {"neural", "statistical"},
}


def check(plan: Plan, bench: Bench) -> None:
    """Find a mistake in the settings before any time goes into reading the corpus."""
    if bench.init and plan.learner != "neural":
        raise PlaitError("--init fine-tunes a neural model, and this recipe trains none.")
    read = set(LEARNERS[plan.learner].check(plan, bench))
    for name, inner in plan.inner.items():
        if not LEARNERS[inner.learner].share:
            raise PlaitError(f"The recipe of {name} trains nothing, so it is no view.")
        check(inner, Bench())
        read.update(inner.reads)
    for name, view in plan.views.items():
        users = _USERS.get(type(view))
        if users and not users & plan.learners:
            raise PlaitError(f"Nothing in this recipe would use {name}. Leave it out.")
    if unread := [name for name in plan.reads if name not in read]:
        raise PlaitError(
            f"Nothing would read {unread[0]}: a statistical system, or the recipe alone, takes one "
            "translation, and only a network takes trees. Leave it out, or choose another recipe."
        )
