"""A sentence with its words in a random order."""

import random
from collections.abc import Iterable

from plait.metrics.tokenizers import TOKENIZERS
from plait.text.trees import Span


def shuffled(text: str, spans: Iterable[Span], seed: int) -> str:
    """The words at `spans` change places, and never all keep their own.

    Punctuation and spaces stay where they are: a full stop in the middle would make two
    sentences of one. The order depends only on the sentence and the seed.
    """
    places = _places(text, spans)
    words = [text[start:end] for start, end in places]
    moved, chance = words.copy(), random.Random(f"{seed} {text}")
    while moved == words and len(set(words)) > 1:
        chance.shuffle(moved)
    result, done, last = "", 0, ""
    for (start, end), word in zip(places, moved, strict=True):
        # Two Latin words that meet in Chinese text need a space to stay two.
        gap = text[done:start] or " " * _fuse(last, word)
        result, done, last = result + gap + word, end, word
    return result + text[done:]


def _places(text: str, spans: Iterable[Span]) -> list[Span]:
    """Words that are written as one, like German "im" or French "l'eau", move as one."""
    places: list[Span] = []
    for start, end in sorted(spans):
        if not any(map(str.isalnum, text[start:end])):
            continue
        first, last = places[-1] if places else (-1, -1)
        if start < last or (start == last and _fuse(text[first:last], text[start:end])):
            places[-1] = first, max(last, end)
        else:
            places.append((start, end))
    return places


def _fuse(left: str, right: str) -> bool:
    """Whether two words would read as one with no space between."""
    split = TOKENIZERS["words"]
    return len(split(left + right)) < len(split(left)) + len(split(right))
