"""Trees that the user already has: a CoNLL-U file that goes with a text sentence for sentence."""

from collections.abc import Sequence
from pathlib import Path

from plait.errors import PlaitError
from plait.formats import conllu
from plait.formats.lines import iter_lines
from plait.text.cleaning import normalize
from plait.text.folding import fold


def column(path: Path, texts: Sequence[str], what: str) -> list[str]:
    """A tree's line for each of the texts, which together are called `what` in a message.

    CoNLL-U has no way to write an empty sentence, so a blank text has none in the file.
    """
    rows = [row for row, text in enumerate(texts) if normalize(text)]
    lines, count, stray = [""] * len(texts), 0, ""
    for count, sentence in enumerate(conllu.sentences(iter_lines(path), str(path)), 1):
        if stray:
            continue
        place = f"{path}, line {sentence.line}, sentence {sentence.id}"
        if count > len(rows):
            stray = f"{place}: {sentence.text!r:.60} comes after the end of {what}."
        elif _is_of(sentence, text := texts[row := rows[count - 1]]):
            lines[row] = sentence.tree.line()
        else:
            stray = f"{place}: {sentence.text!r:.60} is not row {row + 1} of {what}, {text!r:.60}."
    if not stray and count < len(rows):
        row = rows[count]
        stray = f"{path} ends without a tree for row {row + 1} of {what}, {texts[row]!r:.60}."
    if stray:
        counts = f"It has {count:,} trees for {len(rows):,} sentences. " * (count != len(rows))
        raise PlaitError(f"{stray}\n{counts}Parse each line as one sentence, in the same order.")
    return lines


def _is_of(sentence: conllu.Sentence, text: str) -> bool:
    """Parsers change spacing, quotes and capitals, but not letters."""
    if sentence.text == text:
        return True
    theirs = sentence.text, "".join(sentence.tree.tokens())
    return _letters(text) in map(_letters, theirs)


def _letters(text: str) -> str:
    return fold(normalize(text).replace(" ", ""), "").replace("ı", "i")
