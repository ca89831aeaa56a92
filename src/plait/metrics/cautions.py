"""Signs that a score does not mean what its reader will take it to mean."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from plait.metrics.texts import Texts, identify
from plait.metrics.tokenizers import TOKENIZERS
from plait.text.folding import fingerprints

# French puts a space before ? ! : and ; so only full stops and commas show tokenisation.
LOOSE_PUNCTUATION = re.compile(r"\S (?:[.,](?: (?![.,])|$)|[。，、،۔।])")
SUBWORD_MARKS = re.compile(r"\w@@ |▁\w| ##\w")


def cautions(texts: Texts, names: Sequence[str]) -> list[str]:
    """Plain statements about the reference and about each named output."""
    found = []
    for number, reference in enumerate(texts.references, 1):
        which = "The reference" if len(texts.references) == 1 else f"Reference {number}"
        found += [f"{which} {flaw}" for flaw in _flaws(reference)]
        if blank := sum(not line.strip() for line in reference):
            found.append(f"{which} is blank on {blank:,} of {len(texts):,} lines.")
    for name, output, copied in zip(names, texts.outputs, _copied(texts), strict=True):
        found += [f"{name} {flaw}" for flaw in (*_flaws(output), *_failures(output, copied, texts))]
    return found


def _flaws(lines: list[str]) -> Iterator[str]:
    if sum(map(bool, map(SUBWORD_MARKS.search, lines))) > len(lines) / 10:
        yield "looks split into subwords. Join them before scoring."
    elif sum(map(bool, map(LOOSE_PUNCTUATION.search, lines))) > len(lines) / 4:
        yield (
            "looks tokenised (spaces before full stops or commas). Scores on tokenised text "
            "cannot be compared with published ones: detokenise it first."
        )


def _failures(output: list[str], copied: int, texts: Texts) -> Iterator[str]:
    if any(_same_words(output, reference) for reference in texts.references):
        yield "is the same text as the reference."
        return
    reference = texts.references[0] if texts.references else None
    blank = sum(
        not line.strip() and (reference is None or bool(reference[row].strip()))
        for row, line in enumerate(output)
    )
    if blank:
        yield f"is blank on {blank:,} of {len(texts):,} lines, scored as empty translations."
    if copied > len(texts) / 20:
        yield f"is a copy of the source, untranslated, on {copied:,} of {len(texts):,} lines."
    elif (
        reference
        and _foreign(output, reference)
        and (seen := identify(output)) != (own := identify(reference))
    ):
        advice = " It may be a copy of the source, untranslated: give --source to check."
        yield (
            f"looks like another language ({seen}) than the reference ({own})."
            + (advice if texts.source is None else "")
        )


def _same_words(one: list[str], other: list[str]) -> bool:
    return all(line.split() == twin.split() for line, twin in zip(one, other, strict=True))


def _copied(texts: Texts) -> Iterator[int]:
    """For each output, how many lines repeat the source, even if lower-cased or tokenised."""
    if texts.source is None:
        yield from (0 for _ in texts.outputs)
        return
    language = "und"  # the source's is not known
    source = fingerprints(texts.source, language)
    # A name or a number is rightly copied, and then a reference copies it too.
    to_translate = np.all([fingerprints(each, language) != source for each in texts.references], 0)
    for output in texts.outputs:
        is_copy = (fingerprints(output, language) == source) & to_translate
        yield int((is_copy & [bool(line.strip()) for line in output]).sum())


def _foreign(output: list[str], reference: list[str]) -> bool:
    """Whether the output has few of the reference's words: a cheap test before a slow one."""
    step = len(reference) // 200 + 1
    known, words = (
        [word for word in TOKENIZERS["words"](" ".join(lines[::step]).lower()) if word.isalpha()]
        for lines in (reference, output)
    )
    return len(words) >= 10 and sum(map(set(known).__contains__, words)) < len(words) / 3
