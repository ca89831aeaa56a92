"""`*` in a recipe stands for the views that it does not name, however many there are."""

from collections.abc import Sequence
from typing import Any

from plait.errors import PlaitError
from plait.recipes.tables import Tables, merge
from plait.text.corpus import SOURCE

EACH = "*"
FUSIONS = ("serial", "parallel", "flat", "hierarchical")  # Libovický et al. 2018
_JOINED = "joined"


def wire(tables: Tables, views: Sequence[str]) -> Tables:
    """The tables of a network, with every `*` written out.

    The encoder `*` becomes one for each view: the source's encoder, with whatever `*` changes.
    The read `*` becomes reads of those encoders, in the way that `fusion` names.
    """
    tables = dict(tables)
    fusion, given = tables.pop("fusion", "serial"), tables.get("encoders")
    if fusion not in FUSIONS:
        raise PlaitError(f"fusion must be one of {', '.join(FUSIONS)}.")
    if not isinstance(given, dict) or not all(isinstance(e, dict) for e in given.values()):
        return tables  # for the check to explain
    named = [encoder.get("view") for encoder in given.values()]
    free = [view for view in views if view not in named]
    made = free if EACH in given else []
    encoders: Tables = {}
    for name, encoder in given.items():
        if name == EACH:
            source = given.get(SOURCE, {})
            is_like = encoder.get("kind") in (None, source.get("kind"))
            pattern = merge(source if is_like else {}, encoder)
            encoders |= {v: merge(pattern | {"view": v}, given.get(v, {})) for v in made}
        elif name not in made:
            encoders[name] = _spliced(_spliced(encoder, "views", free), "over", made)
    if fusion == "flat" and made:
        encoders[_JOINED] = {"kind": "join", "over": made}
    tables["encoders"] = encoders
    tables["copy"] = _spliced(tables.get("copy", {}), "over", made)
    decoder = tables.get("decoder")
    if isinstance(decoder, dict) and isinstance(decoder.get("reads"), list):
        reads = [_reads(made, fusion) if read == EACH else [read] for read in decoder["reads"]]
        tables["decoder"] = decoder | {"reads": [read for some in reads for read in some]}
    return tables


def splice(names: Sequence[str], each: Sequence[str]) -> list[str]:
    return [one for name in names for one in (each if name == EACH else [name])]


def _spliced(table: Any, key: str, each: Sequence[str]) -> Any:
    is_list = isinstance(table, dict) and isinstance(table.get(key), list)
    return table | {key: splice(table[key], each)} if is_list else table


def _reads(encoders: list[str], fusion: str) -> list[Tables]:
    if fusion == "serial" or not encoders:
        return [{"over": [name]} for name in encoders]
    if fusion == "flat":
        return [{"over": [_JOINED]}]
    return [{"over": encoders, "fusion": "sum" if fusion == "parallel" else fusion}]
