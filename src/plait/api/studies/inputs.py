"""What a study reads beside its treebank: the references, and a probe's F1 by relation."""

import os
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import msgspec

from plait.api.arguments import Place, Text
from plait.api.inputs import Column, read_text
from plait.errors import PlaitError
from plait.formats import conllu
from plait.formats.conllu import Sentence
from plait.formats.lines import read_lines
from plait.report.probes import Probed

Probe = Place | Probed | Mapping[str, Any]


class _Relation(msgspec.Struct):
    f1: Annotated[float, msgspec.Meta(ge=0, le=1)]


class _Probe(msgspec.Struct):
    relations: dict[str, _Relation]


def read_probe(probe: Probe | None) -> dict[str, float]:
    """F1 by relation, from a probe's result in any of its forms, or from such a dict."""
    if probe is None:
        return {}
    place = probe if isinstance(probe, str | os.PathLike) else "The probe"
    try:
        if isinstance(probe, str | os.PathLike):
            probe = msgspec.json.decode("\n".join(read_lines(Path(probe))))
        elif isinstance(probe, Mapping) and "relations" not in probe:
            probe = {"relations": {name: {"f1": float(f1)} for name, f1 in probe.items()}}
        found = msgspec.convert(probe, _Probe, from_attributes=True)
    except (msgspec.DecodeError, TypeError, ValueError) as error:
        raise PlaitError(
            f"{place}: {error}. Give what `plait analyze probe TREEBANK --json` wrote."
        ) from error
    return {name: relation.f1 for name, relation in found.relations.items()}


def read_reference(text: Text, sentences: list[Sentence], source: Column, encoding: str) -> Column:
    """A line for each of the sentences, from plain text or from another treebank."""
    if not (isinstance(text, str | os.PathLike) and conllu.is_named(text)):
        return read_text(text, "the reference", encoding, like=source)
    others = conllu.read(path := Path(text))
    both = sentences, others
    # A parser numbers whatever sentences it finds, so its numbers say nothing of which they are.
    if all(map(_have_ids, both)) and not all(map(_are_counted, both)):
        others = _by_id(others, path, sentences, source)
    elif len(others) != len(sentences):
        raise PlaitError(
            f"{path} has {len(others):,} sentences, but {source} has {len(sentences):,}. Give both "
            "the same sentences in the same order, or a sent_id that is more than their number."
        )
    return Column("the reference", [sentence.text for sentence in others], path)


def _have_ids(sentences: list[Sentence]) -> bool:
    return all("sent_id" in sentence.rows for sentence in sentences)


def _are_counted(sentences: list[Sentence]) -> bool:
    """Whether each id is one more than the last, or starts again as where files were joined."""
    ids = [sentence.id for sentence in sentences]
    return all(map(str.isdecimal, ids)) and all(
        this in (0, 1, last + 1) for last, this in pairwise([0, *map(int, ids)])
    )


def _by_id(
    others: list[Sentence], path: Path, sentences: list[Sentence], source: Column
) -> list[Sentence]:
    counts, named = Counter(other.id for other in others), {other.id: other for other in others}
    for sentence in sentences:
        if (count := counts[sentence.id]) != 1:
            raise PlaitError(
                f"{source}, line {sentence.line}: {path} has {count or 'no'} sentences with the id "
                f"{sentence.id}. It needs one; or give the references as plain lines, in order."
            )
    return [named[sentence.id] for sentence in sentences]
