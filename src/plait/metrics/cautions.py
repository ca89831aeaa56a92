"""Signs that a score does not mean what its reader will take it to mean."""

import re
from collections.abc import Iterator, Sequence

from plait.metrics.texts import Texts, identify
from plait.metrics.tokenizers import TOKENIZERS

# French puts a space before ? ! : and ; so only these marks show tokenisation.
LOOSE_PUNCTUATION = re.compile(
    r"\S [.,](?: (?![.,])|$)|[^\x00-\u2e7f] [^\x00-\u2e7f] [^\x00-\u2e7f] [。，]"
)
SUBWORD_MARKS = re.compile(r"\w@@ |▁\w| ##\w")


def cautions(texts: Texts, names: Sequence[str]) -> list[str]:
    """Plain statements about the reference and about each named output."""
    found = []
    for number, reference in enumerate(texts.references, 1):
        which = "The reference" if len(texts.references) == 1 else f"Reference {number}"
        found += [f"{which} {flaw}" for flaw in _flaws(reference)]
        if blank := sum(not line.strip() for line in reference):
            found.append(f"{which} is blank on {blank:,} of {len(texts):,} lines.")
    for name, output in zip(names, texts.outputs, strict=True):
        found += [f"{name} {flaw}" for flaw in (*_flaws(output), *_failures(output, texts))]
    return found


def _flaws(lines: list[str]) -> Iterator[str]:
    if sum(map(bool, map(SUBWORD_MARKS.search, lines))) > len(lines) / 10:
        yield "looks split into subwords. Join them before scoring."
    elif sum(map(bool, map(LOOSE_PUNCTUATION.search, lines))) > len(lines) / 4:
        yield (
            "looks tokenised (spaces before full stops or commas). Scores on tokenised text "
            "cannot be compared with published ones: detokenise it first."
        )


def _failures(output: list[str], texts: Texts) -> Iterator[str]:
    if output in texts.references:
        yield "is the same text as the reference."
        return
    reference = texts.references[0] if texts.references else None
    blank = sum(
        not line.strip() and (reference is None or bool(reference[row].strip()))
        for row, line in enumerate(output)
    )
    if blank:
        yield f"is blank on {blank:,} of {len(texts):,} lines, scored as empty translations."
    if texts.source is not None:
        # A name or a number is rightly copied, and then the reference copies it too.
        copied = sum(
            texts.source[row].split()
            == line.split()
            != (reference[row].split() if reference else [])
            for row, line in enumerate(output)
        )
        if copied > len(texts) / 20:
            yield f"is a copy of the source, untranslated, on {copied:,} of {len(texts):,} lines."
    elif (
        reference
        and _foreign(output, reference)
        and (seen := identify(output)) != (own := identify(reference))
    ):
        yield (
            f"looks like another language ({seen}) than the reference ({own}). It may be a copy "
            "of the source, untranslated: give --source to check."
        )


def _foreign(output: list[str], reference: list[str]) -> bool:
    """Whether the output has few of the reference's words: a cheap test before a slow one."""
    step = len(reference) // 200 + 1
    known, words = (
        [word for word in TOKENIZERS["words"](" ".join(lines[::step]).lower()) if word.isalpha()]
        for lines in (reference, output)
    )
    return len(words) >= 10 and sum(map(set(known).__contains__, words)) < len(words) / 3
