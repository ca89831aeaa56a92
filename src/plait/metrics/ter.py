"""Translation edit rate (Snover et al., 2006): edits, where moving a phrase counts as one."""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np
from rapidfuzz.distance import Levenshtein

from plait.metrics.edits import DELETION, INSERTION, MATCH, as_strings, by_side, edit_path
from plait.metrics.metric import Array, RateMetric, WordMetric, pairwise
from plait.metrics.ngrams import totals
from plait.metrics.texts import Texts

# The best set of shifts is too costly to find, so TER is defined by a greedy search. These are
# the limits of tercom and sacreBLEU; the last is what keeps a huge line from hanging.
LONGEST_PHRASE = 10
FARTHEST_SHIFT = 50
MOST_CANDIDATES = 1000

Shift = tuple[int, int, int]  # start, length, target


class Ter(WordMetric, RateMetric, frozen=True):
    """Statistics: edits against the nearest reference, and the references' mean length."""

    usual_tokenizer = "none"

    def statistics(self, texts: Texts) -> Array:
        references, outputs = self.tokens(texts)
        edits = pairwise(count_edits, references, outputs).min(axis=0)
        lengths = totals(references, 1)[..., 0].mean(axis=0)
        return np.stack(np.broadcast_arrays(edits, lengths), axis=-1)


def count_edits(reference_words: list[str], output_words: list[str]) -> int:
    """Make the shift that saves most edits until none saves any; count shifts and edits left."""
    reference, output = as_strings(reference_words, output_words)
    distance = Levenshtein.distance(reference, output)
    shifts, budget = 0, MOST_CANDIDATES
    while distance > 1:
        candidates = []
        for shift in _shifts(reference, output):
            candidates.append(shift)
            budget -= 1
            if not budget:
                return shifts + distance
        if not candidates:
            break
        # Among equals: the longest phrase, then the earliest, then the earliest target.
        candidates.sort(key=lambda shift: (-shift[1], shift[0], shift[2]))
        moved = [_move(output, *shift) for shift in candidates]
        distances = [Levenshtein.distance(reference, each) for each in moved]
        if min(distances) >= distance:
            break
        distance = min(distances)
        output = moved[distances.index(distance)]
        shifts += 1
    return shifts + distance


def _shifts(reference: str, output: str) -> Iterator[Shift]:
    """Moves of a phrase with an error in it to where the reference has it, also with an error."""
    path = edit_path(reference, output, prefer=INSERTION)
    reference_edits, output_edits = by_side(path)
    # after[j]: how many output words the path has passed once it has passed j reference words.
    passed = accumulate(edit != DELETION for edit in path)
    after = [0, *(count for count, edit in zip(passed, path, strict=True) if edit != INSERTION)]
    for start, word in enumerate(output):
        stop = start + FARTHEST_SHIFT + 1
        place = reference.find(word, max(start - FARTHEST_SHIFT, 0), stop)
        while place >= 0:
            wrong_here = wrong_there = False
            for length in range(1, LONGEST_PHRASE + 1):
                here, there = start + length - 1, place + length - 1
                if (
                    here == len(output)
                    or there == len(reference)
                    or output[here] != reference[there]
                    or start < after[place + 1] <= start + length  # it is already there
                ):
                    break
                wrong_here |= output_edits[here] != MATCH
                wrong_there |= reference_edits[there] != MATCH
                if wrong_here and wrong_there:
                    for target in dict.fromkeys(after[place : place + length + 1]):
                        yield start, length, target
            place = reference.find(word, place + 1, stop)


def _move(words: str, start: int, length: int, target: int) -> str:
    rest = words[:start] + words[start + length :]
    # As in tercom, a target within the phrase means so many words further on.
    place = target - length if target > start + length else target
    return rest[:place] + words[start : start + length] + rest[place:]
