"""What kind of mistake each wrong word is (Popović, 2011)."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from plait.analysis.lemmas import Words
from plait.metrics.edits import (
    DELETION,
    INSERTION,
    MATCH,
    SUBSTITUTION,
    as_strings,
    by_side,
    edit_path,
)
from plait.metrics.metric import Array

CLASSES = {
    "inflection": "the right word in the wrong form",
    "reordering": "the right word in the wrong place",
    "missing": "a reference word with nothing in its place",
    "extra": "a word that stands for nothing in the reference",
    "lexical": "another word in place of the reference's",
}
# What is reported, and the classes that each figure adds up. Which of the last three classes an
# error falls in is often an accident of the alignment, so they are also given together.
COLUMNS = {
    **{name: [index] for index, name in enumerate(CLASSES)},
    "word_choice": [2, 3, 4],
    "total": [0, 1, 2, 3, 4],
}

_CLASS_OF_EDIT = {DELETION: "missing", INSERTION: "extra", SUBSTITUTION: "lexical"}


@dataclass(frozen=True)
class Marked:
    """An output and its nearest reference, with the class of each wrong word by position."""

    reference: Words
    output: Words
    reference_errors: dict[int, str]
    output_errors: dict[int, str]

    def counts(self) -> list[int]:
        """By class. An error is counted once: in the reference, unless it is an extra word."""
        counts = Counter(self.reference_errors.values())
        counts["extra"] = list(self.output_errors.values()).count("extra")
        return [counts[name] for name in CLASSES]


def mark_all(references: list[list[Words]], outputs: list[list[Words]]) -> list[list[Marked]]:
    """Every sentence of every output, marked against its nearest reference."""
    return [
        [
            mark(_nearest(choices, sentence), sentence)
            for sentence, *choices in zip(output, *references, strict=True)
        ]
        for output in outputs
    ]


def statistics(marked: list[list[Marked]]) -> Array:
    """Shaped (outputs, sentences, classes + 1): errors by class, then the reference's length."""
    rows = [[[*each.counts(), len(each.reference.forms)] for each in output] for output in marked]
    return np.array(rows, dtype=np.float64)


def mark(reference: Words, output: Words) -> Marked:
    edits = by_side(edit_path(reference.forms, output.forms))
    wanted, found = ([n for n, edit in enumerate(side) if edit != MATCH] for side in edits)
    errors: tuple[dict[int, str], dict[int, str]] = ({}, {})
    # Words that the alignment left unmatched are paired from left to right: by form, then lemma.
    for name, reference_keys, output_keys in (
        ("reordering", reference.forms, output.forms),
        ("inflection", reference.lemmas, output.lemmas),
    ):
        waiting: dict[str, list[int]] = {}
        for i in reversed(found):
            if i not in errors[1]:
                waiting.setdefault(output_keys[i], []).append(i)
        for j in wanted:
            if j not in errors[0] and (partners := waiting.get(reference_keys[j])):
                errors[0][j] = errors[1][partners.pop()] = name
    for side, places, classes in zip(edits, (wanted, found), errors, strict=True):
        for place in places:
            classes.setdefault(place, _CLASS_OF_EDIT[side[place]])
    return Marked(reference, output, *errors)


def _nearest(references: list[Words], output: Words) -> Words:
    def rate(reference: Words) -> float:
        edits = Levenshtein.distance(*as_strings(reference.forms, output.forms))
        return edits / max(len(reference.forms), 1)

    return min(references, key=rate) if len(references) > 1 else references[0]
