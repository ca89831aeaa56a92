"""The default plan: a network, and the statistical systems that are worth trying beside it.

On little text, or with little time, phrases beat a network; with more of both, the network wins;
and where they are close, they are better together. `choosing` lets the dev set decide.
"""

from dataclasses import replace
from itertools import islice

from msgspec.structs import replace as changed

from plait.knowledge.apertium.system import ApertiumSettings
from plait.recipes.plan import Plan
from plait.recipes.sizing import Facts
from plait.recipes.views import LearnedSettings, ModelSettings, OutputsSettings

_SETTING_UP, _TOKENS_A_SECOND = 6.0, 25_000  # a statistical system's seconds, and a thread's rate
_SMALL = 1_000_000  # tokens: past this, phrases have only been worth a small part of the time
# Parts of the budget: the most for one rival, for several, and for any past `_SMALL`.
_FOR_ONE, _FOR_SEVERAL, _IF_LARGE = 0.6, 0.24, 0.1
_AMPLE = 0.12  # the least that each is offered


def with_rivals(plan: Plan, facts: Facts, minutes: float, threads: int) -> Plan:
    """The plan of a network, with as many statistical systems as the budget has room for."""
    cost = (_SETTING_UP + facts.tokens / (_TOKENS_A_SECOND * min(threads, 4))) / (60 * minutes)
    one, several = (_FOR_ONE, _FOR_SEVERAL) if facts.tokens <= _SMALL else (_IF_LARGE, _IF_LARGE)
    room = max(1 if cost <= one else 0, int(several / cost))
    rivals = dict(islice(_contenders(plan).items(), room))
    # Tuning ends when it settles, and the network gets whatever time is left over.
    each = min(max(1.5 * cost, _AMPLE), _FOR_ONE)
    share = round(each / max(1 - each * len(rivals), 1 - _FOR_ONE), 3)  # where the network has 1
    views = plan.views | {name: changed(view, share=share) for name, view in rivals.items()}
    # A network that reads a memory trains at half the speed. As a voter, it costs nothing.
    return replace(plan.without_near_matches(), views=views, chooses=True)


def _contenders(plan: Plan) -> dict[str, LearnedSettings]:
    """Those that the plan lacks, most promising first: a post-editor for each whole translator."""
    whole = ApertiumSettings | ModelSettings | OutputsSettings
    edited = [name for name, view in plan.views.items() if isinstance(view, whole)]
    found = {f"smt_{name}"[:40]: LearnedSettings("pbmt", (name,)) for name in edited}
    found |= {"smt": LearnedSettings("pbmt"), "hiero": LearnedSettings("hiero")}
    return {n: v for n, v in found.items() if n not in plan.views and v not in plan.views.values()}
