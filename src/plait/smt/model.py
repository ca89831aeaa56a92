"""All that a statistical system learns apart from its weights, and how that is stored."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from plait.smt.codec import Codec, Habits
from plait.smt.grammar import Grammar
from plait.smt.language_model import Ngrams
from plait.smt.links import aligned
from plait.smt.mixing import mixed
from plait.smt.recipe import StatisticalRecipe
from plait.smt.scoring import learn_grammar
from plait.smt.vocabulary import FIRST_WORD, Vocabulary
from plait.system import Languages
from plait.text.subwords import sample

WORDS, RULES, NGRAMS = "words.json", "rules.safetensors", "ngrams.safetensors"

_MOST_MONO = 20_000_000  # characters, which bounds the memory

_Word = Annotated[str, msgspec.Meta(min_length=1)]


class _Words(msgspec.Struct):
    habits: Habits
    source: list[_Word]
    target: list[_Word]


class Text(NamedTuple):
    source: Sequence[str]
    target: Sequence[str]
    mono: Sequence[str]  # more of the target language
    typical: Sequence[str]  # target text that is in neither, to tell how much `mono` is worth


class Model:
    def __init__(self, codec: Codec, grammar: Grammar, ngrams: Ngrams) -> None:
        self.codec, self.grammar, self.ngrams = codec, grammar, ngrams
        self.automaton = ngrams.automaton(len(codec.target))
        self.has_capital = np.array([word[0].istitle() for word in codec.target.words])

    @classmethod
    def learn(
        cls,
        text: Text,
        languages: Languages,
        recipe: StatisticalRecipe,
        threads: int,
        aligning_seconds: float,
    ) -> Model:
        mono = sample(text.mono, _MOST_MONO)
        codec, bitext = Codec.learn(text.source, text.target, mono, languages)
        sides = aligned(bitext, codec, threads, aligning_seconds)
        own, other = sides[1].words, codec.target.encode(bitext.target[len(text.target) :])
        del bitext
        count = partial(Ngrams.learn, own, len(codec.target), recipe.order)
        if mono:
            typical = [codec.copies(codec.reference(line)) for line in text.typical]
            count = partial(mixed, own, other, typical, len(codec.target), recipe.order)
        with ThreadPoolExecutor(threads) as pool:
            ngrams = pool.submit(count)
            return cls(codec, learn_grammar(*sides, recipe, pool), ngrams.result())

    def files(self) -> dict[str, bytes]:
        codec = self.codec
        words = _Words(
            codec.habits, codec.source.words[FIRST_WORD:], codec.target.words[FIRST_WORD:]
        )
        return {
            WORDS: msgspec.json.encode(words, order="deterministic"),
            RULES: _packed(Grammar._fields, self.grammar.counts()),
            NGRAMS: _packed(Ngrams._fields, self.ngrams),
        }

    @classmethod
    def load(cls, folder: Path, has_turns: bool) -> Model:
        """Kernels do not check their indices, so whatever they will read is checked here."""
        try:
            words = msgspec.json.decode((folder / WORDS).read_bytes(), type=_Words)
            grammar = Grammar.from_counts(*_unpacked(folder / RULES, Grammar._fields))
            arrays = _unpacked(folder / NGRAMS, Ngrams._fields)
            types = np.int32, np.int32, np.float32, np.float32
            ngrams = Ngrams._make(a.astype(kind) for a, kind in zip(arrays, types, strict=True))
            codec = Codec(words.habits, Vocabulary(words.source), Vocabulary(words.target))
            grammar.check(len(codec.target), has_turns)
            return cls(codec, grammar, ngrams)
        except (msgspec.DecodeError, SafetensorError, LookupError, TypeError) as error:
            raise ValueError(f"the statistical model is malformed: {error}") from error


def _packed(names: Sequence[str], arrays: Sequence[NDArray[Any]]) -> bytes:
    """Whole numbers go in the narrowest type that holds them."""
    narrow = [a if a.dtype.kind == "f" else a.astype(np.min_scalar_type(a.max())) for a in arrays]
    return safetensors.numpy.save(dict(zip(names, narrow, strict=True)))


def _unpacked(path: Path, names: Sequence[str]) -> list[NDArray[Any]]:
    arrays = safetensors.numpy.load(path.read_bytes())
    return [arrays[name] for name in names]
