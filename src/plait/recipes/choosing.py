"""The default: statistical rivals beside the network, and then whichever the dev set prefers.

On little text, or with little time, phrases beat a network; with more of both, the network wins;
and where they are close, they are better together. The rules here only say what is worth trying.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from msgspec.structs import replace as changed

from plait.combination.pipeline import Supplied, chain
from plait.combination.reranking import Reranker, RerankSettings, Vote, gather
from plait.combination.weighing import weigh
from plait.knowledge.apertium.system import ApertiumSettings
from plait.knowledge.memory import Memory
from plait.neural.system import NeuralSystem
from plait.recipes.folder import NETWORK
from plait.recipes.plan import Plan
from plait.recipes.shelf import Shelf
from plait.recipes.sizing import Facts
from plait.recipes.views import LearnedSettings, ModelSettings, OutputsSettings
from plait.smt.system import StatisticalSystem
from plait.system import Outcome, Part, Point

_Ranking = NeuralSystem | StatisticalSystem | Memory  # systems that say how sure they are
_LIST = 4  # translations that each of those proposes: more gained nothing
_WEIGHING, _LISTING = 1.0, 2.5  # for each system: seconds, and times as long as scoring it took
_SETTING_UP, _TOKENS_A_SECOND = 6.0, 25_000  # a statistical system's seconds, and a thread's rate
_SMALL = 1_000_000  # tokens: past this, phrases have only been worth a small part of the time
_MOST_SHARE, _MOST_SHARE_IF_LARGE, _AMPLE_SHARE = 0.6, 0.1, 0.12


def with_rivals(plan: Plan, facts: Facts, minutes: float, threads: int) -> Plan:
    """The plan of a network, with as many statistical systems as the budget has room for."""
    cost = (_SETTING_UP + facts.tokens / (_TOKENS_A_SECOND * min(threads, 4))) / (60 * minutes)
    room = _MOST_SHARE if facts.tokens <= _SMALL else _MOST_SHARE_IF_LARGE
    given = [view for view in plan.views.values() if isinstance(view, LearnedSettings)]
    rivals: dict[str, LearnedSettings] = {}
    for name, view in _contenders(plan).items():
        is_new = name not in plan.views and view not in given
        if is_new and cost * (len(rivals) + 1) <= (min(room, 2 * _AMPLE_SHARE) if rivals else room):
            rivals[name] = view
    # Tuning ends when it settles, and the network gets whatever time is left over.
    share = min(max(1.5 * cost, _AMPLE_SHARE), _MOST_SHARE)
    share = share / max(1 - share * len(rivals), 1 - _MOST_SHARE)
    views = plan.views | {
        name: changed(view, share=round(share, 3)) for name, view in rivals.items()
    }
    # A network that reads a memory trains at half the speed. As a voter, it costs nothing.
    memories = [name for name, inner in plan.inner.items() if inner.learner == "memory"]
    read_anyway = {name for inner in plan.inner.values() for name in inner.reads}
    reads = [name for name in plan.reads if name not in memories or name in read_anyway]
    return replace(plan, views=views, reads=reads, chooses=True)


def _contenders(plan: Plan) -> dict[str, LearnedSettings]:
    """The most promising first: a post-editor for each whole translator that the user gave."""
    whole = ApertiumSettings | ModelSettings | OutputsSettings
    edited = [name for name, view in plan.views.items() if isinstance(view, whole)]
    editors = {f"smt_{name}"[:40]: LearnedSettings("pbmt", (name,)) for name in edited}
    return editors | {"smt": LearnedSettings("pbmt"), "hiero": LearnedSettings("hiero")}


def seconds(plan: Plan, shelf: Shelf) -> float:
    """About how long `settle` will take, if systems yet to come are as slow as the slowest."""
    if not (plan.chooses and shelf.seconds):
        return 0
    slowest = max(shelf.seconds.values())
    names = {*shelf.seconds, *plan.inner, NETWORK}
    return sum(_WEIGHING + _LISTING * shelf.seconds.get(name, slowest) for name in names)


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
