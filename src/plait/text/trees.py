"""Dependency trees: as one line of a view, and laid over a sentence's characters and subwords."""

import math
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import msgspec

from plait.text.slots import SLOTS

Span = tuple[int, int]  # from the first, up to but without the last

_SIGN = "\ufdee"  # a noncharacter, which tells a tree from the text in any other view
_REACH = 64  # tokens and characters that are searched to get back in step, which keeps it linear
_CONVINCING = 16  # characters in step
_PASSING = 0.25  # what it costs to pass over a token or a character, where one in step earns 1
_UNITS = re.compile(rf"[{SLOTS}](?:['’]?\w+)?|\w+|\S")  # a slot keeps its ending: 1990'da
_UNESCAPED_BREAKS = re.compile("[\x85\u2028\u2029]")  # JSON escapes the others


class Multiword(NamedTuple):
    """Words that are written as one token, as "in dem" is written "im"."""

    first: int  # counted from 1, like heads
    last: int
    surface: str


class Tree(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A form, a head and a label for each word. Heads count from 1, and the root's is 0."""

    forms: tuple[str, ...] = ()
    heads: tuple[int, ...] = ()
    labels: tuple[str, ...] = ()
    multiwords: tuple[Multiword, ...] = ()

    def __post_init__(self) -> None:
        size, done = len(self.forms), 0
        if not size == len(self.heads) == len(self.labels):
            raise ValueError("each word needs a form, a head and a label")
        if size and not 0 <= min(self.heads) <= max(self.heads) <= size:
            word = next(n for n, head in enumerate(self.heads, 1) if not 0 <= head <= size)
            raise ValueError(f"the head of word {word} is not one of the {size} words")
        for first, last, _ in self.multiwords:
            if not done < first <= last <= size:
                raise ValueError(f"the range {first}-{last} does not fit the words")
            done = last

    def __len__(self) -> int:
        return len(self.forms)

    def line(self) -> str:
        """As a row of a view."""
        text = _SIGN + msgspec.json.encode(self).decode() if self.forms else ""
        return _UNESCAPED_BREAKS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)

    @staticmethod
    def parse(line: str) -> Tree:
        """The tree that gave this line. Any other text raises `ValueError`."""
        return _DECODER.decode(line.removeprefix(_SIGN)) if line else Tree()

    def tokens(self) -> list[str]:
        """The words as the text writes them, with one token for each multiword."""
        tokens = list(self.forms)
        for first, last, surface in reversed(self.multiwords):
            tokens[first - 1 : last] = [surface]
        return tokens

    def spans(self, text: str) -> list[Span]:
        """Where each word is in the text, whose capitals may differ and which may have slots.

        A word that has been replaced lies on what replaced it, and one that has gone has an empty
        span. The words of a multiword share a span.
        """
        spans = _locate([_fold(_composed(token)) for token in self.tokens()], _fold(text))
        for first, last, _ in self.multiwords:
            spans[first - 1 : first] *= last - first + 1
        return spans

    def part(self, start: int, end: int) -> Tree:
        """A slice that cuts no multiword. A word whose head is outside it becomes a root."""
        inside = slice(*(bisect_left(self.multiwords, (at + 1,)) for at in (start, end)))
        return Tree(
            self.forms[start:end],
            tuple(head - start if start < head <= end else 0 for head in self.heads[start:end]),
            self.labels[start:end],
            tuple(Multiword(a - start, b - start, text) for a, b, text in self.multiwords[inside]),
        )


_DECODER = msgspec.json.Decoder(Tree)


def is_tree(line: str) -> bool:
    """Whether a row of a view is a tree, which must not be edited as text is."""
    return line.startswith(_SIGN)


def shared_out(line: str, pieces: Sequence[str]) -> list[str]:
    """A tree's line as a line for each of the pieces that its text was cut into."""
    if len(pieces) < 2:
        return [line] * len(pieces)
    tree = Tree.parse(line)
    starts = [start for start, _ in tree.spans(" ".join(pieces))]
    ends = accumulate(len(piece) + 1 for piece in pieces)
    cuts = [0, *(bisect_left(starts, end) for end in ends)]
    return [tree.part(start, end).line() for start, end in pairwise(cuts)]


def joined(trees: Iterable[Tree]) -> Tree:
    """One tree for a text that was parsed in pieces: later roots hang from the first."""
    forms: list[str] = []
    heads: list[int] = []
    labels: list[str] = []
    multiwords: list[Multiword] = []
    root = 0
    for tree in trees:
        shift = len(forms)
        forms += tree.forms
        multiwords += (Multiword(a + shift, b + shift, text) for a, b, text in tree.multiwords)
        for head, label in zip(tree.heads, tree.labels, strict=True):
            heads.append(head + shift if head else root)
            labels.append("parataxis" if root and not head else label)
            if not heads[-1]:
                root = len(heads)
    return Tree(tuple(forms), tuple(heads), tuple(labels), tuple(multiwords))


def subwords_of(spans: Sequence[Span], offsets: Sequence[Span]) -> list[Span]:
    """For each word's span, the range of subwords that overlap it, or (0, 0) if none does.

    `offsets` are the subwords' characters, in order. An empty one, as a special token has, counts
    as a position and belongs to no word.
    """
    real = [(at, start, end) for at, (start, end) in enumerate(offsets) if start < end]
    places, starts, ends = zip(*real, strict=True) if real else ((), (), ())
    ranges = []
    for start, end in spans:
        first, last = bisect_right(ends, start), bisect_left(starts, end)
        is_there = start < end and first < last
        ranges.append((places[first], places[last - 1] + 1) if is_there else (0, 0))
    return ranges


def _composed(token: str) -> str:
    return unicodedata.normalize("NFC", token)


def _fold(text: str) -> str:
    """In one case whatever the language, with every character staying in its place."""
    if text.isascii():
        return text.lower()
    return text.replace("İ", "i").lower().replace("ı", "i").replace("ς", "σ")


def _locate(tokens: Sequence[str], text: str) -> list[Span]:
    spans: list[Span] = []
    at = 0
    while (done := len(spans)) < len(tokens):
        at = _after_spaces(text, at)
        if text.startswith(tokens[done], at):
            spans.append((at, at := at + len(tokens[done])))
        else:
            token, place = _back_in_step(tokens, done, text, at)
            if 1 < token - done < len(tokens):  # some of those passed over may be there after all
                within = _locate(tokens[done:token], text[at:place])
                spans += ((at + start, at + end) for start, end in within)
            else:
                spans += _laid_over(token - done, text, at, place)
            at = place
    return spans


def _after_spaces(text: str, at: int) -> int:
    while text[at : at + 1].isspace():
        at += 1
    return at


def _back_in_step(tokens: Sequence[str], done: int, text: str, at: int) -> tuple[int, int]:
    """The token and the character from which the two agree again, soonest and longest."""
    horizon = min(done + _REACH, len(tokens))
    # With no better idea those tokens have gone, or if they are the last, the rest stands for them.
    best = horizon, at if horizon < len(tokens) else min(len(text), at + _REACH)
    least, replaced = math.inf, 0
    for token in range(done, horizon):
        if (token - done) * _PASSING - _CONVINCING >= least:
            break
        place = text.find(tokens[token], at, at + _REACH + len(tokens[token]))
        if place >= 0:
            unexplained = max(0, place - at - replaced)
            cost = (token - done + place - at) * _PASSING + unexplained
            if (cost := cost - _agreement(tokens, token, text, place)) < least:
                best, least = (token, place), cost
        replaced += len(tokens[token]) + 1
    return best


def _agreement(tokens: Sequence[str], token: int, text: str, start: int) -> int:
    """How many characters agree from here. Agreeing up to a slot or the end is convincing."""
    at = start
    for form in tokens[token : token + _CONVINCING]:
        if not text.startswith(form, at):
            break
        at = _after_spaces(text, at + len(form))
    return _CONVINCING if text[at : at + 1] in SLOTS else min(at - start, _CONVINCING)


def _laid_over(count: int, text: str, start: int, end: int) -> list[Span]:
    """Spans for so many tokens, over the words, signs and slots that stand in their place."""
    units = [match.span() for match in _UNITS.finditer(text, start, end)]
    if not (size := len(units)):
        return [(start, start)] * count
    firsts = [n * size // count for n in range(count + 1)] if count else []
    return [
        (units[firsts[n]][0], units[max(firsts[n], firsts[n + 1] - 1)][1]) for n in range(count)
    ]
