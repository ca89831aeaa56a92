"""Inferring structural transfer rules from a corpus, as alignment templates.

Aligned phrases propose templates, from short to long and from general to particular. One is kept if
it brings the corpus's translation closer to the references than the templates kept before it do.
"""

import math
import operator
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from plait.errors import PlaitError
from plait.knowledge.apertium import examples, transfer
from plait.knowledge.apertium.examples import Example
from plait.knowledge.apertium.morphology import Morphology, Words
from plait.knowledge.apertium.pair import Pair
from plait.knowledge.apertium.templates import LONGEST, Match, Output, Template
from plait.text.corpus import Corpus

Outputs = tuple[Output, ...]
Place = tuple["_Draft", int]  # a sentence, and the word at which a pattern starts

_REWARDS = (1.0, 1.0, 1.0)  # for each 1-, 2- and 3-gram that the reference has
_COST = 0.45  # for each word written, besides its chance of being in any reference
_LEAST_EVIDENCE = 1.5  # the gains' sum over their root sum of squares: √n for n equal gains
_LEAST_SEEN, _MOST_TRIED, _MOST_PLACES = 2, 4, 300


def infer(pair: Pair, corpus: Corpus, threads: int) -> list[Template]:
    """Templates in rising order of precedence."""
    lookup, generation = transfer.around_rules(pair)
    corpus = examples.sample(corpus)
    if not len(corpus):
        raise PlaitError(
            f"Inferring rules needs a corpus. Run: plait train CORPUS --with "
            f"apertium:{pair.name}:inferred --recipe alone"
        )
    morphology = Morphology(generation, corpus.target)
    return learn(examples.prepare(corpus, lookup, morphology, threads), morphology)


def learn(corpus: Sequence[Example], morphology: Morphology) -> list[Template]:
    costs = _costs(corpus)
    drafts = [_Draft(example, morphology, costs) for example in corpus]
    templates = [_plainest(kinds, places, morphology) for kinds, places in _groups(drafts, 1)]
    for length in range(1, LONGEST + 1):
        for draft in drafts:
            draft.translate()
        for kinds, places in _groups(drafts, length):
            if sum(start in draft.before for draft, start in places) >= _LEAST_EVIDENCE**2:
                templates += _improve(kinds, places)
    return templates


def _costs(corpus: Sequence[Example]) -> dict[str, float]:
    """Without these it would pay to put the commonest words everywhere."""
    weights: Counter[str] = Counter()
    for example in corpus:
        for word in set().union(*example.reference):
            weights[word] += len(example.words)
    total = max(1, sum(len(example.words) for example in corpus))
    return {word: _COST + weight / total for word, weight in weights.items()}


class _Draft:
    """A sentence's translation by the templates so far, and what a change to it would be worth."""

    def __init__(self, example: Example, morphology: Morphology, costs: dict[str, float]) -> None:
        self.example, self.words = example, example.words
        self._spell, self._costs = morphology.spell, costs
        # At each word: the length of the template that would apply there, and what it writes.
        self.choices = [(1, self._spell(word.translation, word.tags)) for word in self.words]
        reference = example.reference
        self._wanted = {
            gram
            for end in range(1, len(reference) + 1)
            for start in range(max(0, end - len(_REWARDS)), end)
            for gram in product(*reference[start:end])
        }
        self.before: dict[int, Words] = {}  # at each word where a template does start

    def translate(self) -> None:
        """Apply the choices from left to right, as Apertium will."""
        context = len(_REWARDS) - 1
        self._after: list[tuple[Words, float]] = [((), 0.0)] * (len(self.words) + 1)
        for start in reversed(range(len(self.words))):
            length, text = self.choices[start]
            following, worth = self._after[start + length]
            self._after[start] = (text + following)[:context], worth + self._score(text, following)
        self.before, start, written = {}, 0, tuple[str, ...]()
        while start < len(self.words):
            self.before[start] = written
            length, text = self.choices[start]
            start, written = start + length, (written + text)[-context:]

    def write(self, start: int, output: Outputs) -> Words:
        text: Words = ()
        for word in output:
            lemma = word.lemma
            lemma = self.words[start + lemma].translation if isinstance(lemma, int) else lemma
            text += self._spell(lemma, word.tags)
        return text

    def worth(self, start: int, length: int, text: Words) -> float:
        """The score of the sentence from `start` on, if `length` words there became `text`."""
        following, worth = self._after[start + length]
        return worth + self._score(self.before[start] + text, following)

    def _score(self, text: Words, following: Words) -> float:
        """For the n-grams that start in `text`."""
        score, whole = 0.0, text + following
        for start, word in enumerate(text):
            score -= self._costs.get(word, _COST)
            for end, reward in enumerate(_REWARDS, start + 1):
                if end > len(whole) or whole[start:end] not in self._wanted:
                    break
                score += reward
        return score


def _groups(drafts: Sequence[_Draft], length: int) -> list[tuple[tuple[Match, ...], list[Place]]]:
    """Each run of so many kinds of word, and where it occurs."""
    groups = defaultdict(list)
    for draft in drafts:
        kinds = tuple(word.kind for word in draft.words)
        for start in range(len(kinds) - length + 1):
            if all(run := kinds[start : start + length]):
                groups[run].append((draft, start))
    return [(tuple(filter(None, run)), places) for run, places in groups.items()]


def _plainest(kinds: tuple[Match, ...], places: list[Place], morphology: Morphology) -> Template:
    """For one word, the nearest tags that can be generated. It needs no evidence."""
    words = dict.fromkeys(draft.words[start] for draft, start in places)
    votes = Counter(examples.nearest_first(word, morphology)[0] for word in words)
    return _adopt(Template(kinds, (Output(0, votes.most_common(1)[0][0]),)), places)


def _improve(kinds: tuple[Match, ...], places: list[Place]) -> Iterator[Template]:
    """The templates worth having for one run of kinds."""
    length = len(kinds)
    proposals: dict[Words, Counter[Outputs]] = defaultdict(Counter)
    runs = [tuple(word.lemma for word in d.words[start : start + length]) for d, start in places]
    seen: Counter[tuple[Words, Outputs]] = Counter()
    for (draft, start), run in zip(places, runs, strict=True):
        seen.update((run, output) for output in draft.example.outputs(start, start + length))
    for (run, output), count in seen.items():
        for lemmas in _generalised(run, output):
            proposals[lemmas][output] += count
    repeated = {
        lemmas: outputs
        for lemmas, counts in proposals.items()
        if (outputs := [o for o, n in counts.most_common(_MOST_TRIED) if n >= _LEAST_SEEN])
    }
    matches: dict[Words, list[Place]] = defaultdict(list)
    for named in {tuple(map(bool, lemmas)) for lemmas in repeated}:
        for place, run in zip(places, runs, strict=True):
            # A string times False is empty.
            lemmas = tuple(map(operator.mul, run, named, strict=True))
            if lemmas in repeated and tuple(map(bool, lemmas)) == named:
                matches[lemmas].append(place)
    for lemmas in sorted(repeated, key=lambda lemmas: (-len(matches[lemmas]), lemmas)):
        if (best := _best(repeated[lemmas], matches[lemmas], length)) is not None:
            pattern = (Match(k.category, k.tags, n) for k, n in zip(kinds, lemmas, strict=True))
            yield _adopt(Template(tuple(pattern), best), matches[lemmas])


def _generalised(lemmas: Words, output: Outputs) -> set[Words]:
    """Which lemmas a pattern may name. It must name those whose translation it does not write."""
    written = Counter(word.lemma for word in output)
    free = [index for index in range(len(lemmas)) if written[index] == 1]
    if not all(lemma or index in free for index, lemma in enumerate(lemmas)):
        return set()
    open_sets = [[], free, *([i] for i in free), *([j for j in free if j != i] for i in free)]
    return {
        tuple("" if index in opened else lemma for index, lemma in enumerate(lemmas))
        for opened in open_sets
    }


def _best(outputs: Sequence[Outputs], places: Sequence[Place], length: int) -> Outputs | None:
    """The output that gains most, if its gain is unlikely to be chance."""
    places = [(draft, start) for draft, start in places if start in draft.before][:_MOST_PLACES]
    if len(places) < _LEAST_EVIDENCE**2:
        return None
    now = [draft.worth(start, *draft.choices[start]) for draft, start in places]
    best, most = None, 1e-6
    for output in outputs:
        gains = [
            draft.worth(start, length, draft.write(start, output)) - worth
            for (draft, start), worth in zip(places, now, strict=True)
        ]
        if sum(gains) > max(most, _LEAST_EVIDENCE * math.hypot(*gains)):
            best, most = output, sum(gains)
    return best


def _adopt(template: Template, places: Sequence[Place]) -> Template:
    for draft, start in places:
        draft.choices[start] = len(template.pattern), draft.write(start, template.output)
    return template
