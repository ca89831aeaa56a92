"""A grammar, a language model and their weights as a `System`."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from plait.errors import PlaitError
from plait.smt import chart, forest, menu, stacks
from plait.smt.capitals import CAPITAL
from plait.smt.codec import Sentence
from plait.smt.forest import Translations
from plait.smt.model import Model
from plait.smt.recipe import FEATURES, MAX_BEAM, StatisticalRecipe, Weights
from plait.system import Candidate, Machine, Part, Views

LONGEST = 250  # tokens: a longer sentence is translated a part at a time

# For each unit of the beam: hypotheses kept in a stack or a cell, and tried for it.
_SIZES = {"phrases": (12, 60), "hierarchical": (12, 40)}
# Nats behind the best of a stack or a cell, past which nothing is tried. Each unit of the beam adds
# one, and a longer list counts as a wider beam, so that tuning sees poor translations too.
_MARGIN = 5.0
_BATCH = 8
_FORWARD = FEATURES.index("forward_words")
_NEW_WORD_DOUBT = 5.0  # nats


class StatisticalSystem(Part):
    RECIPE = StatisticalRecipe
    recipe: StatisticalRecipe

    def __init__(self, recipe: StatisticalRecipe, model: Model, machine: Machine) -> None:
        self.recipe, self.model, self.machine = recipe, model, machine
        self._weights = recipe.weights.vector()

    @classmethod
    def load(cls, folder: Path, recipe: Any, machine: Machine) -> Self:
        return cls(recipe, Model.load(folder, has_turns=recipe.rules == "phrases"), machine)

    def files(self) -> dict[str, bytes]:
        return self.model.files()

    def with_weights(self, weights: Weights) -> Self:
        recipe = msgspec.structs.replace(self.recipe, weights=weights)
        return type(self)(recipe, self.model, self.machine)

    @property
    def reads(self) -> Sequence[str]:
        return (self.recipe.view,)

    def propose_from(
        self, views: Views, beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        beam = self.recipe.beam if beam is None else beam
        if not (1 <= beam <= MAX_BEAM and 1 <= count <= MAX_BEAM):
            raise PlaitError(f"The beam and the n-best size must be from 1 to {MAX_BEAM}.")
        return self.map(lambda text: self._propose(text, beam, count), views[self.recipe.view])

    def map[Item, Result](
        self, work: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """Do some work on each item, using every thread."""
        batches = [items[start : start + _BATCH] for start in range(0, len(items), _BATCH)]
        if min(len(batches), self.machine.threads) <= 1:
            return list(map(work, items))
        with ThreadPoolExecutor(self.machine.threads) as pool:
            done = pool.map(lambda batch: list(map(work, batch)), batches)
            return [result for results in done for result in results]

    def search(self, sentence: Sentence, beam: int, count: int) -> Translations:
        """The best translations of a sentence that has at least one token."""
        recipe, model, weights = self.recipe, self.model, self._weights
        is_chain = recipe.rules == "phrases"
        width, pops = (beam * size for size in _SIZES[recipe.rules])
        margin = _MARGIN + max(beam, count)
        span = recipe.phrase_length if is_chain else recipe.span
        spans, matches = menu.match(model.grammar, sentence.words, span, not is_chain)
        parts = model.grammar, model.automaton, model.has_capital
        choices = menu.compose(spans, matches, *parts, weights, *sentence[2:])
        search, limit = (stacks.search, recipe.jump) if is_chain else (chart.search, recipe.order)
        edges, top = search(choices, model.automaton, weights, width, pops, margin, limit)
        found = forest.best(edges, top, choices, model.automaton, sentence.copies, count)
        if is_chain:
            stacks.add_reordering(found, choices)
        return found

    def _propose(self, text: str, beam: int, count: int) -> list[Candidate]:
        codec = self.model.codec
        sentence = codec.read(text)
        size = len(sentence.tokens)
        if not size:
            return [Candidate("", 1.0)]
        # Only the last part of a very long sentence varies from one candidate to the next.
        settled: list[int] = []
        # Doubt is how unsure the choice of words was. A new name is seldom wrong.
        doubt = _NEW_WORD_DOUBT * np.count_nonzero(sentence.is_new & (sentence.cases != CAPITAL))
        for start in range(0, size, LONGEST):
            found = self.search(sentence.part(start, start + LONGEST), beam, count)
            output = found.output[: found.ends[-1, 0]]
            tokens = np.where(output < 0, output - start, output).tolist()
            outputs = [settled + tokens[a:b] for a, b in pairwise(found.ends[:, 0].tolist())]
            settled, doubt = outputs[0], doubt - found.features[0, _FORWARD] / 2
        behind = np.maximum.accumulate(found.scores[0] - found.scores)
        candidates: dict[str, float] = {}
        for one, confidence in zip(outputs, np.exp(-(doubt + behind) / size).tolist(), strict=True):
            candidates.setdefault(codec.write(one, sentence), confidence)
        return [Candidate(*candidate) for candidate in candidates.items()]
