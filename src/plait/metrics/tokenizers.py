"""Sentences into the tokens that metrics count."""

import pkgutil
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import Any, Literal

import regex

Tokenizer = Literal["13a", "zh", "intl", "char", "none", "words", "alphanumeric"]
Split = Callable[[str], list[str]]

FOR_ANY_SCRIPT = frozenset({"words", "alphanumeric"})
CHINESE = frozenset({"zh", "yue", "wuu", "lzh"})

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
_IDEOGRAPHS = regex.compile(r"([\u4e00-\u9fa5]+)")

_13A = "tokenizer_13a:Tokenizer13a"
_ZH = "tokenizer_zh:TokenizerZh"
_INTL = "tokenizer_intl:TokenizerV14International"


@cache
def _sacrebleu(name: str) -> Any:
    """One of its tokenizers. Importing any imports all of sacreBLEU, which chrF can do without."""
    return pkgutil.resolve_name(f"sacrebleu.tokenizers.{name}")()


def _word_by_word(split: Split) -> Split:
    """A faster equal of a tokenizer whose rules never look past a space: words repeat."""
    remembered = lru_cache(maxsize=1 << 16)(split)
    return lambda line: list(chain.from_iterable(map(remembered, line.split())))


def _chinese(line: str) -> list[str]:
    """sacreBLEU's zh. A common ideograph is always a token, so only the gaps need its rules."""
    parts = _IDEOGRAPHS.split(line)
    tokens: list[str] = []
    for index in range(0, len(parts), 2):
        # One ideograph stands in for each neighbour: the rules treat a line's ends differently.
        before, after = "中" * (index > 0), "中" * (index + 1 < len(parts))
        gap = _sacrebleu(_ZH)(before + parts[index] + after).split()
        tokens += gap[len(before) : len(gap) - len(after)]
        tokens += parts[index + 1] if after else ""
    return tokens


_letters_and_digits = _word_by_word(_ALPHANUMERIC.findall)

TOKENIZERS: dict[Tokenizer, Split] = {
    "13a": _word_by_word(lambda word: [word] if word.isalnum() else _sacrebleu(_13A)(word).split()),
    "zh": _chinese,
    "intl": lambda line: _sacrebleu(_INTL)(line.rstrip()).split(),
    "char": lambda line: list("".join(line.split())),
    "none": str.split,
    "words": _word_by_word(_WORDS.findall),
    # A line such as "***" keeps its symbols, or a perfect copy of it would score nothing.
    "alphanumeric": lambda line: _letters_and_digits(line) or line.split(),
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
