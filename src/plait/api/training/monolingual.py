"""Reading text that is in the target language only."""

from collections.abc import Iterable, Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from plait.documents.segments import sentences
from plait.errors import PlaitError
from plait.formats.lines import iter_lines
from plait.system import Languages
from plait.text.cleaning import MAX_CHARACTERS, normalize
from plait.text.corpus import Corpus
from plait.text.folding import fingerprints
from plait.text.subwords import sample
from plait.text.words import tokens

MOST_CHARACTERS = 50_000_000  # of each file: the rest is not read

_SAMPLE_CHARACTERS = 200_000


def read_monolingual(
    path: Path,
    train: Corpus,
    held_out: Corpus,
    languages: Languages,
    encoding: str,
    notes: list[str],
) -> list[str]:
    """Its sentences, each once, but for those that the corpus or the held-out text has."""
    known = [*train.target, *held_out.target]
    known += [part for line in known for part in sentences(line, languages.target)]
    known_keys = fingerprints(known, languages.target)

    def new(lines: list[str]) -> list[str]:
        is_known = np.isin(fingerprints(lines, languages.target), known_keys)
        return list(dict.fromkeys(compress(lines, ~is_known)))

    rest = iter_lines(path, encoding)
    lines = new(_head(rest))
    parts = (part.strip() for line in lines for part in sentences(line, languages.target))
    found = new([part for part in parts if 0 < len(part) <= MAX_CHARACTERS])
    if not found:
        raise PlaitError(f"{path} has no sentence that the corpus lacks. Give mono: other text.")
    if _known_share(found, train.source) > _known_share(found, train.target):
        raise PlaitError(
            f"{path} looks more like {languages.source} than {languages.target}. "
            "Give mono: text in the language to translate into."
        )
    part = "" if next(rest, None) is None else f"the first {MOST_CHARACTERS:,} characters of "
    notes.append(f"Took {len(found):,} new sentences from {part}{path}.")
    return found


def _head(lines: Iterable[str]) -> list[str]:
    head, size = [], 0
    for line in lines:
        if (size := size + len(line)) > MOST_CHARACTERS:
            break
        head.append(normalize(line))
    return head


def _known_share(text: Sequence[str], side: Sequence[str]) -> float:
    words, known = (tokens(" ".join(sample(lines, _SAMPLE_CHARACTERS))) for lines in (text, side))
    return sum(map(set(known).__contains__, words)) / len(words)
