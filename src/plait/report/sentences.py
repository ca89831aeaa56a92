"""The data behind the page's sentences, side by side."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import regex

from plait.analysis.error_classes import CLASSES, Marked
from plait.metrics.texts import Texts

RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}")


@dataclass(frozen=True)
class Ranking:
    """A score for each sentence of each system, by which the reader can sort."""

    title: str
    higher_is_better: bool
    scores: list[list[float]]


def side_by_side(
    texts: Texts, marked: Mapping[str, list[Marked]], rankings: list[Ranking]
) -> dict[str, Any]:
    """What `assets/sentences.js` reads."""
    several = len(texts.references) > 1
    given = [
        (f"Reference {number}" if several else "Reference", lines, texts.language)
        for number, lines in enumerate(texts.references, 1)
    ]
    if texts.source:
        given.insert(0, ("Source", texts.source, ""))
    return {
        "classes": CLASSES,
        "given": [
            {"name": name, "lines": lines, "lang": language, "dir": _direction(lines)}
            for name, lines, language in given
        ],
        "systems": [
            {
                "name": name,
                "lang": texts.language,
                "dir": _direction(lines),
                "pieces": list(map(_pieces, lines, sentences, strict=True)),
                "missing": list(map(_missing, sentences)),
            }
            for (name, sentences), lines in zip(marked.items(), texts.outputs, strict=True)
        ],
        "rankings": [
            {
                "title": ranking.title,
                "sign": 1 if ranking.higher_is_better else -1,
                "scores": [[round(score, 2) for score in system] for system in ranking.scores],
            }
            for ranking in rankings
        ],
    }


def _direction(lines: list[str]) -> str:
    # For the whole file: `dir="auto"` turns round an Arabic line that begins with a Latin name.
    sample = "".join(lines[:: len(lines) // 200 + 1])
    leftward, rightward = (len(side.findall(sample)) for side in (RIGHT_TO_LEFT, LEFT_TO_RIGHT))
    return "rtl" if leftward > rightward / 2 else "ltr"


def _pieces(line: str, marked: Marked) -> list[str | tuple[str, str]]:
    """The line exactly as written, cut so that each wrong word stands with its class."""
    pieces: list[str | tuple[str, str]] = []
    written = end = 0
    for place, word in enumerate(marked.output.written):
        start = line.index(word, end)
        end = start + len(word)
        if place in marked.output_errors:
            pieces += [line[written:start], (word, marked.output_errors[place])]
            written = end
    return [piece for piece in (*pieces, line[written:]) if piece]


def _missing(marked: Marked) -> list[str]:
    errors = sorted(marked.reference_errors.items())
    return [marked.reference.written[place] for place, name in errors if name == "missing"]
