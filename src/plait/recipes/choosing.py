"""The dev set's last word: the learner's system, one of its views, or a reranker over them all."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace as changed

from plait.combination.pipeline import Supplied, chain
from plait.combination.reranking import Reranker, RerankSettings, Vote, gather
from plait.combination.weighing import weigh
from plait.knowledge.memory import Memory
from plait.neural.system import NeuralSystem
from plait.recipes.folder import NETWORK
from plait.recipes.plan import Plan
from plait.recipes.shelf import Shelf
from plait.smt.system import StatisticalSystem
from plait.system import Outcome, Part, Point

_Ranking = NeuralSystem | StatisticalSystem | Memory  # systems that say how sure they are
_LIST = 4  # translations that each of those proposes: more gained nothing
_WEIGHING = 0.5  # seconds for each voter
_LISTING = 1.5  # a system's lists take so many times as long as scoring it did


def seconds_to_settle(plan: Plan, shelf: Shelf) -> float:
    """A guess, which takes it that systems yet to come are as slow as the slowest."""
    if not (plan.chooses and shelf.seconds):
        return 0
    taken = {n: s for n, s in shelf.seconds.items() if isinstance(shelf.views[n], _Ranking)}
    slowest = max((taken or shelf.seconds).values())
    names = {*taken, *plan.inner, NETWORK}  # the others' translations are in the cache
    return sum(_WEIGHING + _LISTING * taken.get(name, slowest) for name in names)


def settle(plan: Plan, shelf: Shelf, outcome: Outcome) -> Outcome:
    """What the dev set makes of the last learner's outcome."""
    if not plan.chooses:
        return _without_useless_matches(shelf, outcome) if outcome.finished else outcome
    if not shelf.scores:
        return outcome
    shelf.keep(NETWORK, outcome.system, outcome.kept.scores)
    single = best(shelf, outcome)
    if outcome.finished and not outcome.interrupted:
        with suppress(KeyboardInterrupt):
            return max([single, *_reranked(shelf, outcome)], key=_merit)
    return single._replace(finished=False)  # the same command will weigh them


def best(shelf: Shelf, outcome: Outcome) -> Outcome:
    """The outcome, unless one of the views alone is better."""
    outcomes = [outcome]
    for name, scores in shelf.scores.items():
        part = shelf.views[name]
        if not isinstance(part, Part) or isinstance(part, Supplied):
            part = Reranker(RerankSettings({name: Vote(1)}))
        point = Point(0, shelf.job.budget.elapsed, 0, 0, 0, scores)
        outcomes.append(outcome._replace(system=part, curve=[point], kept=point))
    return max(outcomes, key=_merit)


def _merit(outcome: Outcome) -> float:
    return sum(outcome.kept.scores.values())


def _reranked(shelf: Shelf, outcome: Outcome) -> Iterator[Outcome]:
    job = shelf.job
    job.watcher.say(f"Weighing {', '.join(shelf.scores)} on dev.")
    votes = {n: Vote(_LIST if isinstance(shelf.views[n], _Ranking) else 1) for n in shelf.scores}
    lists = gather(shelf.cached, job.dev.views, votes)
    if recipe := weigh(lists, votes, job.dev.target, job.languages.target):
        scores = shelf.validate(reranker := Reranker(recipe))
        yield outcome._replace(system=reranker, kept=changed(outcome.kept, scores=scores))


def _without_useless_matches(shelf: Shelf, outcome: Outcome) -> Outcome:
    """Empty each memory whose near matches do the system that reads them no good."""
    for name, view in shelf.views.items():
        if isinstance(view, Memory) and name in outcome.system.reads:
            empty = Memory(view.recipe, [])
            scores = shelf.job.validate(chain(shelf.cached | {name: empty}, outcome.system))
            without = outcome._replace(kept=changed(outcome.kept, scores=scores))
            if _merit(without) >= _merit(outcome):
                shelf.job.watcher.say("Near matches gain nothing on dev, so are left out.")
                shelf.views[name] = shelf.cached[name] = empty
                outcome = without
    return outcome
