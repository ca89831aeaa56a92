"""What `--init` makes of a run: the network that it begins with, and the views that it keeps."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from plait.documents.profile import Profile
from plait.errors import PlaitError
from plait.neural.system import NeuralSystem
from plait.recipes import folder, published, tables, views
from plait.recipes.card import Card
from plait.recipes.learners import Bench
from plait.recipes.plan import Plan
from plait.recipes.replacing import Swap
from plait.recipes.views import EncoderSettings, has_column
from plait.system import Machine


class Start(NamedTuple):
    """What a run will train, and what it begins with. The defaults are those of a new model."""

    plan: Plan
    bench: Bench
    init: Path | None = None  # the folder of a Plait model to fine-tune
    profile: Profile | None = None  # of the model to fine-tune, which may also be a published one
    origin: str = ""  # the name of any published model that it descends from
    pairs: tuple[str, ...] = ()  # where its Apertium pairs are


def from_published(
    init: Path, given: tables.Tables, knowledge: Sequence[str], machine: Machine, target: str
) -> Start:
    plan = Plan.of(given | {"with": []}, knowledge)
    encoders = [name for name, view in plan.views.items() if isinstance(view, EncoderSettings)]
    if others := [*plan.reads, *encoders]:
        raise PlaitError(
            f"{init} reads only the source, and has no place for {others[0]}. "
            "Only knowledge that adds text can go with it, such as dictionary:FILE:pairs."
        )
    network, profile = published.load(init, machine, target)
    return Start(plan, Bench(init=network), profile=profile, origin=published.name_of(init))


def from_folder(
    init: Path, given: tables.Tables, knowledge: Sequence[str], machine: Machine
) -> Start:
    """`knowledge` replaces the model's views, but for that which only adds text.

    The systems that were reranked with its network stay as they are, and are weighed again.
    """
    saved = folder.manifest(init)
    _require_network(init, saved)
    is_reranked = saved.kind == "reranker"
    listed = views.expand(knowledge)
    if any(table["kind"] == "encoder" for table in listed.values()):
        raise PlaitError("--init keeps the model's own encoders. Leave out --with encoder:NAME.")
    texts = {n: table for n, table in listed.items() if not has_column(views.check(n, table))}
    swap = Swap.of(init, {name: table for name, table in listed.items() if name not in texts})
    last, kept = swap.open(machine)
    network = kept.pop(folder.NETWORK, None) if is_reranked else last
    if not isinstance(network, NeuralSystem):
        raise PlaitError(f"--init {init}: its view {folder.NETWORK} is no network.")

    # Added text goes under names of its own, so that it takes no view's place.
    new = swap.new | {f"{name}_text" if name in swap.names else name: texts[name] for name in texts}
    names = [name for name in swap.names if name != folder.NETWORK or not is_reranked]
    trees = [name for name, system in kept.items() if not system.translates]
    plan = Plan.of(tables.merge({"views": new}, given) | {"with": []}, (), names, trees)
    if is_reranked:
        plan = replace(plan, reads=[n for n in plan.reads if n in network.reads], chooses=True)
    origin = card.origin if (card := Card.find(init)) else ""
    return Start(plan, Bench(kept, init=network), init, folder.profile(init), origin, swap.pairs)


def _require_network(init: Path, saved: folder.Manifest) -> None:
    if saved.kind == "neural" or (saved.kind == "reranker" and folder.NETWORK in saved.views):
        return
    if saved.kind == "ensemble":
        raise PlaitError(
            f"--init {init}: an ensemble cannot be fine-tuned.\n"
            "Fine-tune each model that it was made from, and `plait combine` the results."
        )
    raise PlaitError(
        f"--init {init}: it has no network to fine-tune. The default keeps one only if it helps "
        "on dev, and --recipe transformer always does.\n"
        "Leave out --init, and train on the old and the new pairs together: plait train OLD NEW ..."
    )
