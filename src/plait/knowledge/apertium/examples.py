"""Sentence pairs as the rule learner sees them: looked up, aligned, and explained word by word."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from plait.knowledge.apertium import stream
from plait.knowledge.apertium.morphology import Morphology, Words
from plait.knowledge.apertium.pipeline import Pipeline, Stage
from plait.knowledge.apertium.stream import Form
from plait.knowledge.apertium.templates import Match, Output
from plait.text.alignment import align
from plait.text.corpus import Corpus

_MOST_PAIRS, _MOST_WORDS = 30_000, 60


class Word(NamedTuple):
    """A source word and what the bilingual dictionary makes of it."""

    kind: Match | None  # with no lemma; None for punctuation, which no rule may touch
    lemma: str  # empty for a number or a slot, which a rule may move but not name
    translation: str
    tags: str  # the translation's


@dataclass
class Example:
    words: list[Word]
    reference: list[Words]
    links: list[list[int]]  # for each source word, its places in the reference
    # What writes the reference from each place on, and how many of its words that covers. An
    # integer lemma is an index into `words`.
    writers: list[tuple[Output, int] | None]

    def outputs(self, start: int, end: int) -> Iterator[tuple[Output, ...]]:
        """The ways to write what the words from `start` to `end` are aligned with."""
        inside = [place for places in self.links[start:end] for place in places]
        if not inside:
            yield ()
            return
        linked = {place for places in self.links[:start] + self.links[end:] for place in places}
        first, last = min(inside), max(inside) + 1
        # Articles and the like are often aligned with nothing, so the edges are tried wider too.
        for left, right in (first, last), (first - 1, last), (first - 2, last), (first, last + 1):
            fits = left >= 0 and right <= len(self.reference)
            if fits and linked.isdisjoint(range(left, right)):
                yield from self._written(left, right, start)

    def _written(self, place: int, stop: int, start: int) -> Iterator[tuple[Output, ...]]:
        output = []
        while place < stop and (writer := self.writers[place]):
            word, length = writer
            output.append(
                Output(word.lemma - start, word.tags) if isinstance(word.lemma, int) else word
            )
            place += length
        if place == stop:
            yield tuple(output)


def sample(corpus: Corpus) -> Corpus:
    """Distinct pairs of modest length, and no more than are worth the time."""
    pairs = dict.fromkeys(zip(corpus.source, corpus.target, strict=True))
    short = [pair for pair in pairs if all(0 < len(side.split()) <= _MOST_WORDS for side in pair)]
    chosen = random.Random(0).sample(short, min(len(short), _MOST_PAIRS))
    return Corpus.of([pair[0] for pair in chosen], [pair[1] for pair in chosen])


def prepare(
    corpus: Corpus, lookup: Sequence[Stage], morphology: Morphology, threads: int
) -> list[Example]:
    answers = Pipeline(lookup, threads).run([stream.encode(line) for line in corpus.source])
    word = cache(_word)
    sentences = [list(map(word, stream.units(stream.fenced(answer or "")))) for answer in answers]
    references = [morphology.read(stream.with_stand_ins(line)) for line in corpus.target]
    lemmas = {text: str(form.lemma) for text, form in morphology.forms.items()}
    alignments = align(
        [[word.lemma or word.translation for word in words if word.kind] for words in sentences],
        [[lemmas.get(word[0], word[0]) for word in reference] for reference in references],
        threads,
    )
    inflections = cache(lambda word: _inflections(word, morphology))
    examples = []
    for words, reference, pairs in zip(sentences, references, alignments, strict=True):
        aligned = [index for index, word in enumerate(words) if word.kind]
        links: list[list[int]] = [[] for _ in words]
        for source, target in pairs.tolist():
            links[aligned[source]].append(target)
        text = tuple(word[0] for word in reference)
        writers = [(form, 1) if (form := morphology.forms.get(word)) else None for word in text]
        for index in reversed(aligned):
            for place in reversed(links[index]):
                for length in 1, 2, 3, 4:
                    tags = inflections(words[index]).get(text[place : place + length])
                    if tags is not None:
                        writers[place] = Output(index, tags), min(length, len(text) - place)
        examples.append(Example(words, reference, links, writers))
    return examples


def nearest_first(word: Word, morphology: Morphology) -> list[str]:
    """The tags that the translation can be generated with, by likeness to the dictionary's."""
    given = set(word.tags.split("<"))
    options = sorted(morphology.paradigm(word.translation)) or [word.tags]
    return sorted(options, key=lambda tags: len(given ^ set(tags.split("<"))))


def _inflections(word: Word, morphology: Morphology) -> dict[Words, str]:
    options = reversed(nearest_first(word, morphology))
    return {morphology.spell(word.translation, tags): tags for tags in options}


def _word(unit: str) -> Word:
    source, target = map(Form.parse, (*stream.readings(unit), "")[:2])
    kind = Match(source.category, target.tags) if any(map(str.isalnum, source.head)) else None
    lemma = "" if stream.may_stand_in(source.head) else source.head.lower()
    return Word(kind, lemma, target.lemma, target.tags)
