"""Putting slots into a training corpus, so that a model learns to carry them across."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

import regex

from plait.documents import spans
from plait.documents.masking import put_slots
from plait.documents.spans import Span
from plait.text import trees
from plait.text.corpus import ORIGINAL, SOURCE, Corpus
from plait.text.slots import NUMBER_SLOTS, OTHER_SLOTS
from plait.text.words import LETTER, UNSPACED

Link = tuple[Span, Span]  # the same thing in the source and in the target

# Some numbers stay as they are, since short ones are first tried that way when translating.
_MASKED_SHORT_NUMBERS, _MASKED_LONG_NUMBERS = 0.3, 0.9
_DRILL_SHARE, _MOST_DRILLS = 0.03, 3_000
_SAMPLE_PAIRS, _MOST_WORDS = 4_000, 24
_LEAST_DICE = 0.5
_SEED = 1  # not the run's, so that repeated runs share their vocabulary and their cached views

_WORDS = regex.compile(rf"{LETTER}+|[{UNSPACED}]{{1,2}}", regex.VERSION1)


def with_slots(corpus: Corpus) -> Corpus:
    """The corpus with the spans that both sides share masked, in every view."""
    return _masked(corpus, random.Random(_SEED))


def with_drills(corpus: Corpus) -> Corpus:
    """As `with_slots`, with some drills added.

    Many corpora have hardly a number or an address. A drill is a copy of a pair in which a few
    words and their translations have become slots.
    """
    chance = random.Random(_SEED)
    masked = _masked(corpus, chance)
    rows = chance.sample(range(len(corpus)), min(len(corpus), _SAMPLE_PAIRS))
    plain = [row for row in rows if masked.source[row] is corpus.source[row]]
    wanted = min(_MOST_DRILLS, round(_DRILL_SHARE * len(corpus)))
    originals = list(masked.source)
    for (row, links), _ in zip(_translated_words(corpus, plain), range(wanted), strict=False):
        chosen = sorted(chance.sample(links, min(len(links), chance.choice((1, 1, 2, 3)))))
        kinds = [(a._replace(is_number=chance.random() < 0.4), b) for a, b in chosen]
        views, target = _mask(corpus, row, kinds, chance)
        for name, text in views.items():
            masked.views[name].append(text)
        masked.target.append(target)
        originals.append(corpus.source[row])
    return Corpus(masked.views | {ORIGINAL: originals}, masked.target)


def _masked(corpus: Corpus, chance: random.Random) -> Corpus:
    masked = Corpus({name: list(view) for name, view in corpus.views.items()}, list(corpus.target))
    for row, pair in enumerate(zip(corpus.source, corpus.target, strict=True)):
        if links := list(_shared_spans(*pair, chance)):
            views, masked.target[row] = _mask(corpus, row, links, chance)
            for name, text in views.items():
                masked.views[name][row] = text
    return masked


def _shared_spans(source: str, target: str, chance: random.Random) -> Iterator[Link]:
    found = spans.find(source)
    unused = spans.find(target) if found else []
    for span in found:
        text = source[span.start : span.end]
        twin = next((one for one in unused if target[one.start : one.end] == text), None)
        share = _MASKED_SHORT_NUMBERS if span.is_short_number else _MASKED_LONG_NUMBERS
        if twin and (not span.is_number or chance.random() < share):
            unused.remove(twin)
            yield span, twin


def _translated_words(corpus: Corpus, rows: Sequence[int]) -> Iterator[tuple[int, list[Link]]]:
    """Rows, with those of their words that are equal or that nearly always come together."""
    worded = [(r, _lone_words(corpus.source[r]), _lone_words(corpus.target[r])) for r in rows]
    worded = [row for row in worded if max(len(row[1]), len(row[2])) <= _MOST_WORDS]
    left = Counter(word for _, words, _ in worded for word in words)
    right = Counter(word for _, _, words in worded for word in words)
    both = Counter(link for _, ours, theirs in worded for link in product(ours, theirs))

    def dice(a: str, b: str) -> float:
        return 1.0 if a == b else 2 * both[a, b] / (left[a] + right[b] + 2)

    for row, ours, theirs in worded:
        links = []
        for a in ours if theirs else ():
            b = max(theirs, key=lambda b: dice(a, b))
            is_mutual = max(ours, key=lambda a: dice(a, b)) == a
            if is_mutual and dice(a, b) >= _LEAST_DICE:
                links.append((ours[a], theirs[b]))
        if links:
            yield row, links


def _lone_words(sentence: str) -> dict[str, Span]:
    """Where each word is, leaving out repeated ones and the shortest, which are mostly grammar."""
    matches = [match for match in _WORDS.finditer(sentence) if len(match[0].encode()) > 3]
    counts = Counter(match[0] for match in matches)
    return {m[0]: Span(m.start(), m.end(), False) for m in matches if counts[m[0]] == 1}


def _mask(
    corpus: Corpus, row: int, links: Sequence[Link], chance: random.Random
) -> tuple[dict[str, str], str]:
    """Give each link a slot. They usually start from the first, but every slot gets practice."""
    first = 0 if chance.random() < 0.6 else chance.randrange(len(OTHER_SLOTS))
    free = [list(slots[first:] + slots[:first]) for slots in (OTHER_SLOTS, NUMBER_SLOTS)]
    slotted = [(a, b, free[a.is_number].pop(0)) for a, b in links if free[a.is_number]]
    source, target = corpus.source[row], corpus.target[row]
    originals = {slot: target[b.start : b.end] for _, b, slot in slotted}
    for a, _, slot in sorted(slotted, key=lambda link: -link[0].start):
        source = source[: a.start] + slot + source[a.end :]
    for _, b, slot in sorted(slotted, key=lambda link: -link[1].start):
        target = target[: b.start] + slot + target[b.end :]
    others = {name: view[row] for name, view in corpus.views.items() if name != SOURCE}
    others |= {n: put_slots(t, originals) for n, t in others.items() if not trees.is_tree(t)}
    return {SOURCE: source} | others, target
