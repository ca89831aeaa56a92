"""Finding the parts of a sentence that must come through translation unchanged."""

from collections import Counter
from typing import NamedTuple

import regex

from plait.text.slots import SLOTS

# Scripts that put no spaces between words, where "the word around a letter" means nothing.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]"
EMOJI = r"(?=[\p{Extended_Pictographic}\p{Regional_Indicator}])\X"

_NAME = rf"[{LETTER}\d_\-]"
_IN_ADDRESS = rf"[^\s<>\"“”«»{{}}\u3000-\u303f\uff00-\uffef{SLOTS}]"
_NEXT_TO_PROSE = rf"[{_IN_ADDRESS}--[{UNSPACED}]]"
# A path may hold any script, but only straight after a separator: Chinese prose does not pause.
_PATH = rf"(?:(?<=[/=#])[{UNSPACED}]++|\({_IN_ADDRESS}{{0,200}}?\)|[{_NEXT_TO_PROSE}--[()]])+"
_PLACEHOLDER = r"""
    \{\{[^{}]{0,200}\}\} | \{%[^{}]{0,200}%\} | [$%#]?\{[^{}\s]{0,200}\}    # templates, ICU
    | %[A-Za-z_][\w.]{0,60}% | %[A-Z_]{2,}\d*                               # %name%, %NAME
    | (?<!\d) % (?:\d+\$|\(\w+\))? [-+#]? \d* (?:\.\d+)? (?:ll?|z)? [sdiufxXgcr@]   # printf
    | %[1-9](?!\d) | %%
    | \$\(\w+\) | \$[A-Za-z_][A-Za-z0-9_]*\$?                               # $(ARG), $name
    | </?[A-Za-z][^<>]{0,500}> | &(?:[A-Za-z]{2,8}|\#x?[0-9A-Fa-f]{1,6}); | \\[nt]
"""
PLACEHOLDERS = regex.compile(_PLACEHOLDER, regex.VERBOSE)
_SPANS = regex.compile(
    rf"""
    (?: (?i:https?|ftp):// | \bwww\. ) {_PATH} (?<![.,;:!?'’\]])
    | (?<![{_NAME}.+]) [{_NAME}.+']{{1,64}} @ {_NAME}+ (?:\.{_NAME}+)+
    | (?<![{_NAME}.]) (?:{_NAME}{{1,63}}\.){{1,5}} (?:com|org|net|edu|gov|io) (?!{_NAME})
      (?: (?=/) {_PATH} (?<![.,;:!?'’\]]) )?
    | {_PLACEHOLDER}
    | {EMOJI} | [\ufdd0-\ufdef]
    | (?<!{LETTER}) {LETTER}{{64,}}
    | (?P<number> \d+ (?: [.,:/\u00a0\u202f-] \d+ | [ ] \d{{3}} (?!\d) )* )
    """,
    regex.VERBOSE | regex.VERSION1,
)
# Most sentences hold no span, and this tells so ten times faster.
_HINT = regex.compile(
    r"[\d@%{<$&\\\p{So}\p{Extended_Pictographic}\ufdd0-\ufdef]|[.:][/a-z]|www\.|(?<!\S)\S{64}"
)
_UNITS = regex.compile(rf"{LETTER}+|\X", regex.VERSION1)
_ORNAMENT = regex.compile(r"(?:</?[A-Za-z][^<>]*>|\\[nt]|[^\p{L}\p{N}%{])++")
_DIGITS = regex.compile(r"\d+")


class Span(NamedTuple):
    start: int
    end: int
    is_number: bool

    @property
    def is_short_number(self) -> bool:
        """One that a model can learn to copy, and whose value may shape the words around it."""
        return self.is_number and self.end - self.start <= 2


def find(text: str, alphabet: frozenset[str] | None = None) -> list[Span]:
    """Numbers, addresses, placeholders, emoji and words that stray from `alphabet`, in order."""
    spans = []
    if _HINT.search(text):
        spans = [Span(m.start(), m.end(), bool(m["number"])) for m in _SPANS.finditer(text)]
    if alphabet and not alphabet.issuperset(text):
        starts, ends = [0, *(s.end for s in spans)], [*(s.start for s in spans), len(text)]
        spans += [
            Span(unit.start(), unit.end(), False)
            for start, end in zip(starts, ends, strict=True)
            for unit in _UNITS.finditer(text, start, end)
            if not alphabet.issuperset(unit[0])
        ]
    merged: list[Span] = []
    for span in sorted(spans):
        last = merged[-1] if merged else None
        if last and not (last.is_number or span.is_number or text[last.end : span.start].strip()):
            span = Span(merged.pop().start, span.end, False)
        merged.append(span)
    return merged


def is_ornament(span: str) -> bool:
    """Whether a span is only signs and tags, and so plays no part in the grammar."""
    return bool(_ORNAMENT.fullmatch(span))


def digits(text: str) -> Counter[str]:
    return Counter(_DIGITS.findall(text))
