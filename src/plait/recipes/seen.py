"""Which pairs a model may know by heart, so that nothing is trained on its translation of those.

A model is too good on its own training text for anything to learn from that how far to trust it.
Its card has a sketch of its own corpus. `seen.json` has those of its views and its ancestors.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from plait.errors import PlaitError
from plait.recipes import folder, views
from plait.recipes.card import Card, Sketch
from plait.recipes.plan import Plan
from plait.recipes.views import ModelSettings
from plait.text.corpus import Corpus
from plait.text.splits import share_in, sketch

Seen = dict[str, list[Sketch]]  # by view

ANCESTORS = ""  # in place of a view: the models that it was fine-tuned or put together from
_FILE = "seen.json"
# Rules and glosses keep nothing that rests on one sentence.
_TRAINED = "neural", "statistical", "memory", "reranker"
_MOST = 0.1  # the share of a corpus that a view may have been trained on


def by_model(model: Path) -> list[str]:
    """A sketch of each corpus that any part of the model was trained on."""
    card = Card.find(model) if folder.manifest(model).kind in _TRAINED else None
    others = (one for sketches in _read(model).values() for one in sketches)
    return sorted({*([card.data.sketch] if card else []), *others})


def by_views(plan: Plan, init: Path | None) -> Seen:
    """What the views have seen that the plan takes ready-made."""
    kept = _read(init) if init else {}
    voters = folder.manifest(init).views if init and plan.chooses else []
    seen = {name: kept.get(name, []) for name in (*plan.reads, *voters) if name not in plan.views}
    for name, view in plan.views.items():
        if isinstance(view, ModelSettings):
            seen[name] = by_model(Path(view.folder))
    return seen


def refuse(plan: Plan, init: Path | None, train: Corpus, dev: Corpus) -> None:
    read = {name for reader in (plan, *plan.inner.values()) for name in reader.reads}
    seen = by_views(plan, init)
    for name, sketches in seen.items():
        view = plan.views.get(name)
        who = view.folder if isinstance(view, ModelSettings) else f"The view {name} of {init}"
        texts = {"these pairs": train} if name in read else {}  # a voter translates only dev
        for what, corpus in (texts | {"the dev set": dev}).items():
            if (share := _share(corpus, sketches)) > _MOST:
                alike = [other for other in seen if seen[other] == sketches]
                recipes = (n if views.is_recipe(n) else f"{n}=smt" for n in alike)
                raise PlaitError(
                    f"{who} was trained on about {share:.0%} of {what}, so the new model would "
                    f"learn to trust it blindly.\nName its recipe instead, as in --with "
                    f"{' --with '.join(recipes)}, and it is trained anew. Or use other pairs."
                )


def after(plan: Plan, init: Path | None, corpus: Corpus) -> Seen:
    """For the model that the plan makes from the corpus."""
    learned = plan.inner
    own = dict.fromkeys(learned, [sketch(corpus)] if learned else [])
    return by_views(plan, init) | own | {ANCESTORS: by_model(init) if init else []}


def files(seen: Mapping[str, list[str]]) -> dict[str, bytes]:
    some = {name: sketches for name, sketches in seen.items() if sketches}
    return {_FILE: folder.as_json(some)} if some else {}


def _share(corpus: Corpus, sketches: Iterable[str]) -> float:
    return max((share_in(corpus, one) for one in sketches), default=0.0)


def _read(model: Path) -> Seen:
    if not (model / _FILE).exists():
        return {}
    with folder.opening(model):
        return msgspec.json.decode((model / _FILE).read_bytes(), type=Seen)
