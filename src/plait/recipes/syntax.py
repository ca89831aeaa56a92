"""Fitting a pretrained encoder and dependency trees into any recipe for a network."""

from collections.abc import Sequence
from typing import Any

from plait.errors import PlaitError
from plait.recipes.tables import Tables, merge, read
from plait.text.corpus import SOURCE

_MODES = {"frozen": False, "tuned": True}


def with_encoder(tables: Tables, what: str) -> Tables:
    """What `--with encoder:NAME` does to a recipe. The name may close with :frozen or :tuned.

    It fills the recipe's place for a pretrained encoder. A recipe with no such place keeps its own
    encoder, whose embeddings gain the pretrained one's states.
    """
    name, _, mode = what.rpartition(":")
    chosen = {"name": name, "tuned": _MODES[mode]} if mode in _MODES else {"name": what}
    if not chosen["name"]:
        raise PlaitError("Name a hub model or a folder, as in --with encoder:NAME.")
    given = tables.get("encoders", {})
    if not is_laid_out(given):
        return tables  # for the check to explain
    if places := of_kind(given, "pretrained"):
        return merge(tables, {"encoders": dict.fromkeys(places, chosen)})
    added = {
        "pretrained": {"kind": "pretrained", "view": SOURCE} | chosen,
        "blend": {"kind": "blend", "view": SOURCE, "over": "pretrained"},
    }
    usual = {} if source_encoder(given) else read("transformer")["encoders"]
    return tables | {"encoders": merge(added | usual, given)}


def with_stand_ins(encoders: Tables) -> Tables:
    """Under a graph, Plait's own Transformer takes a pretrained encoder's place if it is empty."""
    encoders = dict(encoders)
    under_graphs = [encoders[name].get("over") for name in of_kind(encoders, "gat")]
    for name in of_kind(encoders, "pretrained"):
        if "name" not in encoders[name]:
            if name not in under_graphs:
                raise PlaitError(
                    "This recipe needs a pretrained encoder. Name a hub model or a folder, as in "
                    "--with encoder:google-bert/bert-base-multilingual-cased."
                )
            encoders[name] = encoders[name] | {"kind": "transformer"}
    return encoders


def with_graphs(tables: Tables, trees: Sequence[str]) -> Tables:
    """Join a graph to the source's encoder, as SGBC does, for each tree that nothing reads."""
    encoders, decoder = dict(tables["encoders"]), tables["decoder"]
    viewed = [e.get("view") for name, e in encoders.items() if name != f"{e.get('view')}_graph"]
    graphs = {f"{tree}_graph": tree for tree in trees if tree not in viewed}
    source = source_encoder(encoders)
    if not (graphs and source and isinstance(decoder, dict)):
        return tables
    for name, tree in graphs.items():
        graph = read("sgbc")["encoders"]["graph"] | {"over": source, "view": tree}
        encoders[name] = graph | encoders.pop(name, {})
    both = f"{source}_with_graph"
    encoders.pop(both, None)
    encoders[both] = {"kind": "join", "over": [source, *graphs]}

    def redirected(part: Any) -> Any:
        if isinstance(part, dict) and isinstance(part.get("over"), list):
            return part | {"over": [both if name == source else name for name in part["over"]]}
        return list(map(redirected, part)) if isinstance(part, list) else part

    reads = redirected(decoder.get("reads"))
    return tables | {"encoders": encoders, "decoder": decoder | {"reads": reads}}


def is_laid_out(encoders: Any) -> bool:
    return isinstance(encoders, dict) and all(isinstance(e, dict) for e in encoders.values())


def of_kind(encoders: Tables, kind: str) -> list[str]:
    return [name for name, encoder in encoders.items() if encoder.get("kind") == kind]


def source_encoder(encoders: Tables) -> str | None:
    """The last one that the tables lay out over the source's text."""
    found = (n for n, e in reversed(encoders.items()) if "kind" in e and e.get("view") == SOURCE)
    return next(found, None)
