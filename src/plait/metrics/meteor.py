"""METEOR (Lavie and Agarwal, 2007), with NLTK's greedy alignment and Snowball's stems."""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import pairwise
from pathlib import Path

from plait.errors import PlaitError
from plait.metrics.metric import Array, MeanMetric, WordMetric, best_of
from plait.metrics.stems import stemmer
from plait.metrics.texts import Texts
from plait.text.languages import lower

ALPHA, BETA, GAMMA = 0.9, 3, 0.5

Stage = Callable[[str], Iterable[object]]  # two words match if they share one of these keys


class Meteor(WordMetric, MeanMetric, frozen=True):
    """`synonyms` names a text file with one set of synonyms a line, or a WordNet `dict` folder."""

    stem: bool = True
    synonyms: str | None = None

    def fractions(self, texts: Texts) -> Array:
        stem = self._stemmer(texts)
        stages: list[Stage] = [lambda word: (word,)]
        if stem:
            stages.append(cache(lambda word: (stem(word),)))
        if self.synonyms:
            stages.append(_synonym_stage(_read_sets(self.synonyms), texts.language, stem))
        return best_of(partial(_meteor, stages=stages), *self.tokens(texts))

    def settings(self, texts: Texts) -> dict[str, object]:
        synonyms = "no"
        if self.synonyms:
            digest = hashlib.sha256(repr(_read_sets(self.synonyms)).encode()).hexdigest()
            synonyms = f"{Path(self.synonyms).name}-{digest[:8]}"
        stem = f"snowball-{texts.language}" if self._stemmer(texts) else "none"
        return {**super().settings(texts), "stem": stem, "synonyms": synonyms}

    def _stemmer(self, texts: Texts) -> Callable[[str], str] | None:
        return stemmer(texts.language) if self.stem else None


def _meteor(reference: list[str], output: list[str], stages: list[Stage]) -> float:
    links = sorted(_align(reference, output, stages).items())
    if not links:
        return 0.0
    chunks = 1 + sum(after != (i + 1, j + 1) for (i, j), after in pairwise(links))
    f_mean = len(links) / (ALPHA * len(reference) + (1 - ALPHA) * len(output))
    return f_mean * (1 - GAMMA * (chunks / len(links)) ** BETA)


def _align(reference: list[str], output: list[str], stages: list[Stage]) -> dict[int, int]:
    """At each stage, from the end, an output word takes the last free word that matches it."""
    links: dict[int, int] = {}
    free = dict(enumerate(reference))
    for keys in stages:
        places: dict[object, list[int]] = {}
        for j, word in free.items():
            for key in keys(word):
                places.setdefault(key, []).append(j)
        for i in reversed(range(len(output))):
            if i in links:
                continue
            last = -1
            for key in keys(output[i]):
                candidates = places.get(key)
                while candidates and candidates[-1] not in free:
                    candidates.pop()
                if candidates and candidates[-1] > last:
                    last = candidates[-1]
            if last >= 0:
                links[i] = last
                del free[last]
    return links


def _synonym_stage(
    sets: list[list[str]], language: str, stem: Callable[[str], str] | None
) -> Stage:
    # Looked up by stem, so that "cars" finds the set that holds "car".
    base = stem or str
    sets_of = defaultdict(set)
    for number, words in enumerate(sets):
        for word in words:
            sets_of[base(lower(word, language))].add(number)
    return lambda word: sets_of.get(base(word), ())


def _read_sets(name: str) -> list[list[str]]:
    path = Path(name).expanduser()  # a shell leaves the ~ in meteor:synonyms=~/file alone
    if not path.is_dir():
        return [line.replace(",", " ").replace(";", " ").split() for line in _lines(path)]
    # A synset is: offset, file, type, a hexadecimal count, then each word and a number. An
    # adjective may end in a marker such as (p), and the licence's lines begin with a space.
    lines = [
        line for part in ("noun", "verb", "adj", "adv") for line in _lines(path / f"data.{part}")
    ]
    synsets = (line.split() for line in lines if line[:1].isdigit())
    return [[word.partition("(")[0] for word in row[4::2][: int(row[3], 16)]] for row in synsets]


def _lines(path: Path) -> list[str]:
    try:
        return unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig")).splitlines()
    except (OSError, UnicodeDecodeError) as error:
        raise PlaitError(
            f"{path}: cannot read synonyms from this. Name a UTF-8 file with one set of synonyms "
            "on each line, or WordNet's dict folder."
        ) from error
