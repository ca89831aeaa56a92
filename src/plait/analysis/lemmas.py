"""Lemmas, which tell a wrong form of the right word from a wrong word."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from plait.errors import PlaitError
from plait.metrics.stems import stemmer
from plait.metrics.texts import Texts, composed
from plait.metrics.tokenizers import TOKENIZERS
from plait.text.languages import lower

PREFIX = 4  # letters that stand in for a lemma, as in Hjerson
SIMPLEMMA_CODES = {"bs": "hbs", "hr": "hbs", "sr": "hbs", "no": "nb", "fil": "tl"}
ELIDING = frozenset({"ca", "fr", "it", "oc"})  # l'eau is two words, and Breton's c'hoar is one
ELISION = re.compile(r"(?<=\w['’ʼ])(?=\w)")
APOSTROPHES = str.maketrans("’ʼ", "''")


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
        form = cache(partial(_form, language=language))
        lemma = cache(lambda word: form(self.lemma(word)))
        sentences = []
        for line in lines:
            words = _words(line, language)
            forms = list(map(form, words))
            sentences.append(Words(words, forms, list(map(lemma, forms))))
        return sentences


def best_lemmatiser(texts: Texts) -> Lemmatiser:
    """A lemmatiser for the references' language, or the nearest thing to one."""
    import simplemma

    language = texts.language
    if texts.unspaced_tokenizer:
        return Lemmatiser("none: each character counts as a word, and none is inflected", str)
    code = SIMPLEMMA_CODES.get(language, language)
    try:
        simplemma.lemmatize("a", code)
    except ValueError:
        lacking = f"as there is no lemmatiser for {language}"
        if stem := stemmer(language):
            return Lemmatiser(f"Snowball stems, {lacking}", stem)
        return Lemmatiser(f"each word's first {PREFIX} letters, {lacking}", lambda w: w[:PREFIX])
    return Lemmatiser(
        f"simplemma {simplemma.__version__} for {code}",
        cache(lambda word: simplemma.lemmatize(word, code)),
    )


def listed_lemmatiser(lines: list[str], name: str, language: str) -> Lemmatiser:
    """From a word list: a form, a tab and its lemma. A word that is not listed is its own lemma."""
    table: dict[str, str] = {}
    for number, line in enumerate(composed(lines), 1):
        cells = [cell.strip() for cell in _form(line, language).split("\t")]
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
        for split in (partial(_words, language=language), TOKENIZERS["words"], str.split):
            words, lemmas = split(line), split(_form(copy, language))
            if len(words) == len(lemmas):
                break
        else:
            raise PlaitError(
                f"{name}, line {number}: {len(lemmas)} lemmas for {len(words)} words. Give one "
                "lemma for each word, with the files in order: references, then outputs."
            )
        sentences.append(Words(words, [_form(word, language) for word in words], lemmas))
    return sentences


def _words(line: str, language: str) -> list[str]:
    words = TOKENIZERS["words"](line)
    if language in ELIDING:
        return [part for word in words for part in ELISION.split(word)]
    return words


def _form(text: str, language: str) -> str:
    """Case and the shape of an apostrophe are typography, not a choice of word or ending."""
    return lower(text, language).translate(APOSTROPHES)
