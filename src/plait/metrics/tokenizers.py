"""Sentences into the tokens that metrics count."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Literal

import regex
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
from sacrebleu.tokenizers.tokenizer_intl import TokenizerV14International
from sacrebleu.tokenizers.tokenizer_zh import TokenizerZh

Tokenizer = Literal["13a", "zh", "intl", "char", "none", "words", "alphanumeric"]

FOR_ANY_SCRIPT = frozenset({"words", "alphanumeric"})
CHINESE = frozenset({"zh", "zho", "chi", "cmn", "yue", "wuu", "lzh"})

# Scripts that put no space between words.
_UNSPACED = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}\p{Yi}"
    r"\p{Javanese}\p{Balinese}\p{Tai_Tham}\p{Tai_Le}\p{New_Tai_Lue}\p{Tai_Viet}]"
)
# Vowel signs and the Persian zero-width non-joiner are parts of a word.
_RUN = rf"[[\p{{L}}\p{{M}}\p{{N}}\p{{Join_Control}}]--{_UNSPACED}]+"
_LETTER = rf"[{_UNSPACED}&&[\p{{L}}\p{{N}}]]\p{{M}}*"
_WORDS = regex.compile(rf"(?V1){_RUN}(?:(?:['’-]|(?<=\d)[.,](?=\d)){_RUN})*|{_LETTER}|\S")
_ALPHANUMERIC = regex.compile(rf"(?V1){_RUN}|{_LETTER}")

_13A, _ZH, _INTL = Tokenizer13a(), TokenizerZh(), TokenizerV14International()


@lru_cache(maxsize=1 << 16)
def _split_word(word: str) -> list[str]:
    return str(_13A(word)).split()


def _mteval_13a(line: str) -> list[str]:
    """sacreBLEU's 13a. No rule of it looks past a space, so most words can skip them all."""
    tokens = []
    for word in line.split():
        if word.isalnum():
            tokens.append(word)
        else:
            tokens += _split_word(word)
    return tokens


def _alphanumeric(line: str) -> list[str]:
    # A line such as "***" keeps its symbols, or a perfect copy of it would score nothing.
    return _ALPHANUMERIC.findall(line) or line.split()


TOKENIZERS: dict[Tokenizer, Callable[[str], list[str]]] = {
    "13a": _mteval_13a,
    "zh": lambda line: _ZH(line).split(),
    "intl": lambda line: _INTL(line.rstrip()).split(),
    "char": lambda line: list("".join(line.split())),
    "none": str.split,
    "words": _WORDS.findall,
    "alphanumeric": _alphanumeric,
}


def unspaced_tokenizer(reference: Sequence[str], language: str | None) -> Tokenizer | None:
    """The tokenizer for a reference written without spaces, or None if it has them.

    The script decides, so a missing, wrong or unusual language code cannot make a whole
    sentence count as one word.
    """
    if language in CHINESE:
        return "zh"
    text = "\n".join(reference)
    unspaced = "".join(regex.findall(f"{_UNSPACED}+", text))
    if not unspaced or len(unspaced) < len(regex.findall(f"(?V1){_RUN}", text)):
        return None
    han = len(regex.findall(r"\p{Han}", unspaced))
    return "zh" if han >= 0.9 * len(unspaced) else "char"
