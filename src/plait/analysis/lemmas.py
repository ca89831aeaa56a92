"""Lemmas, which tell a wrong form of the right word from a wrong word."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from plait.errors import PlaitError
from plait.metrics.stems import stemmer
from plait.metrics.texts import Texts, composed
from plait.metrics.tokenizers import TOKENIZERS
from plait.text.languages import lower

PREFIX = 4  # letters that stand in for a lemma, as in Hjerson


@dataclass(frozen=True)
class Words:
    """A sentence's words as written, in lower case, and as lemmas."""

    written: list[str]
    forms: list[str]
    lemmas: list[str]


@dataclass(frozen=True)
class Lemmatiser:
    description: str
    lemma: Callable[[str], str]  # of a lower-case word

    def analyse(self, lines: list[str], language: str) -> list[Words]:
        form = cache(lambda word: lower(word, language))
        lemma = cache(lambda word: form(self.lemma(word)))
        sentences = []
        for words in map(TOKENIZERS["words"], lines):
            forms = list(map(form, words))
            sentences.append(Words(words, forms, list(map(lemma, forms))))
        return sentences


def best_lemmatiser(texts: Texts) -> Lemmatiser:
    """A lemmatiser for the references' language, or the nearest thing to one."""
    import simplemma

    language = texts.language
    if texts.unspaced_tokenizer:
        return Lemmatiser("none: each character counts as a word, and none is inflected", str)
    try:
        simplemma.lemmatize("a", language)
    except ValueError:
        lacking = f"as there is no lemmatiser for {language}"
        if stem := stemmer(language):
            return Lemmatiser(f"Snowball stems, {lacking}", stem)
        return Lemmatiser(f"each word's first {PREFIX} letters, {lacking}", lambda w: w[:PREFIX])
    return Lemmatiser(
        f"simplemma {simplemma.__version__} for {language}",
        cache(lambda word: simplemma.lemmatize(word, language)),
    )


def listed_lemmatiser(lines: list[str], name: str, language: str) -> Lemmatiser:
    """From a word list: a form, a tab and its lemma. A word that is not listed is its own lemma."""
    table: dict[str, str] = {}
    for number, line in enumerate(composed(lines), 1):
        cells = [cell.strip() for cell in lower(line, language).split("\t")]
        if not any(cells):
            continue
        if len(cells) < 2 or not all(cells[:2]):
            raise PlaitError(
                f"{name}, line {number}: expected a word, a tab and its lemma. For lemmatised "
                "sentences instead, give one file for each reference and each output."
            )
        table.setdefault(cells[0], cells[1])
    return Lemmatiser(f"the word list {name}", lambda word: table.get(word, word))


def with_lemmas(lines: list[str], lemma_lines: list[str], name: str, language: str) -> list[Words]:
    """Sentences beside their lemmatised copies, which may have punctuation split off or not."""
    sentences = []
    for number, (line, copy) in enumerate(zip(lines, composed(lemma_lines), strict=True), 1):
        for split in (TOKENIZERS["words"], str.split):
            words, lemmas = split(line), split(lower(copy, language))
            if len(words) == len(lemmas):
                break
        else:
            raise PlaitError(
                f"{name}, line {number}: {len(lemmas)} lemmas for {len(words)} words. Give one "
                "lemma for each word, with the files in order: references, then outputs."
            )
        sentences.append(Words(words, [lower(word, language) for word in words], lemmas))
    return sentences
