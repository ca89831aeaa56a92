"""Finding the parts of a sentence that must come through translation unchanged."""

import re
from typing import NamedTuple

import regex

from plait.text.slots import SLOTS
from plait.text.words import LETTER, UNSPACED

EMOJI = r"\p{Regional_Indicator}+|[\d#*]\ufe0f?\u20e3|(?=\p{Extended_Pictographic})\X"

_NAME = rf"[{LETTER}\d_\-]"
_IN_ADDRESS = rf"[^\s<>\"“”«»{{}}\u3000-\u303f\uff00-\uffef{SLOTS}]"
_NEXT_TO_PROSE = rf"[{_IN_ADDRESS}--[{UNSPACED}]]"
# A path may hold any script, but only straight after a separator: Chinese prose does not pause.
_PATH = rf"(?:(?<=[/=#])[{UNSPACED}]++|\({_IN_ADDRESS}{{0,200}}?\)|[{_NEXT_TO_PROSE}--[()]])+"
# Two letters are a country's, unless they follow an initial or a number: z.dt, 3.te.
_TOP_DOMAIN = r"(?:com|org|net|edu|gov|info|io|(?<=[a-z]{2}\.)(?:[a-z]{2}|[a-z]{3,8}(?=/\w)))"
_FILE_TYPE = (
    r"(?:pdf|txt|csv|docx?|xlsx?|pptx?|od[tsp]|html?|xml|json|png|jpe?g|svg|zip|mp[34]|exe)"
)
_PLACEHOLDER = r"""
    \{\{[^{}]{0,200}\}\} | \{%[^{}]{0,200}%\} | [$%#]?\{[^{}\s]{0,200}\}    # templates, ICU
    | \{\w{1,60},[ ]?(?:number|date|time)[^{}]{0,60}\} | \{[ ][$-][\w-]{1,60}[ ]\}  # Java, Fluent
    | %[A-Za-z_][A-Za-z\d_.]{0,60}% | %[A-Z_]{2,}\d*                        # %name%, %NAME
    | (?<![\d\ufdd0-\ufdd5]) %                                              # printf, not 100%ig
      (?:\d+\$|\(\w+\))? [-+#']? (?:\d*|\*) (?:\.(?:\d+|\*))? (?:hh?|ll?|z)? [sdiuofeEgGxXcpr@]
    | (?<![\d\ufdd0-\ufdd5]) %-?[A-Za-z]\b                                  # strftime
    | %[1-9](?![.,]?\d) | %%                                                # Turkish writes %2,5
    | \$\(\w+\) | \$[A-Za-z_][A-Za-z0-9_]*\$?                               # $(ARG), $name
    | </?[A-Za-z][^<>]{0,500}> | &(?:[A-Za-z]{2,8}|\#x?[0-9A-Fa-f]{1,6}); | \\[nt]
"""
_NUMBER = r"""(?= [-−+\d] ) (?P<number>
    (?:(?<![^\s(])[-−+])? \d+
    (?: (?:[ ]\d+){2,}                                                      # a telephone's
        | [.,:/\u00a0\u202f٫٬-] \d+ | [ ] \d{3} (?!\d) )*
)"""
_NUMBERS = regex.compile(_NUMBER, regex.VERBOSE)
PLACEHOLDERS = regex.compile(_PLACEHOLDER, regex.VERBOSE)
_SPANS = regex.compile(
    rf"""
    (?! [ ] | (?<=[A-Za-z])[A-Za-z] ) (?:      # none starts here, which rules out most places
    (?: (?<![A-Za-z]) (?:[A-Za-z]{{2,12}}://|www\.) | \b[A-Z]:\\ ) {_PATH} (?<![.,;:!?'’\]])
    | (?<![{_NAME}.+]) [{_NAME}.+']{{1,64}} @ {_NAME}+ (?:\.{_NAME}+)+
    | (?<![{_NAME}.]) (?:{_NAME}{{1,63}}\.){{1,5}} {_TOP_DOMAIN} (?!{_NAME})
      (?: (?=/) {_PATH} (?<![.,;:!?'’\]]) )?
    | (?<![{_NAME}.]) (?:{_NAME}{{1,63}}\.){{1,5}} {_FILE_TYPE} (?!{_NAME})
    | (?<![^\s("'“«]) (?:~|\.\.?)? (?:/[A-Za-z_.][A-Za-z\d_.\-]*){{2,}} /? (?<!\.)
    | \b (?:(?:Ctrl|Strg|Alt|Shift|Cmd)\+)++ [A-Za-z\d]++
    | {_PLACEHOLDER}
    | {EMOJI} | [\ufdd0-\ufdef]
    | (?<!{LETTER}) {LETTER}{{64,}}
    | {_NUMBER} )
    """,
    regex.VERBOSE | regex.VERSION1,
)
# Every span but a number has one of these two, and most sentences have neither.
_HINT = regex.compile(
    r"[@%{<$&\\\p{So}\p{Extended_Pictographic}\u20e3\ufdd0-\ufdef]"
    r"|[.:][/a-z]|[/+][A-Za-z\d_.]|www\."
)
_HAS_LONG_WORD = re.compile(r"(?:[^ ]{0,63}+ )*+[^ ]{64}")
_UNITS = regex.compile(rf"{LETTER}{{1,2}}[²³]|{LETTER}+|\X", regex.VERSION1)
_ORNAMENT = regex.compile(r"(?:</?[A-Za-z][^<>]*>|\\[nt]|\d\ufe0f?\u20e3|[^\p{L}\p{N}%{])++")
_MEASURE = regex.compile(r"[\p{Sc}%‰°℃℉]|\p{L}{1,2}[²³]")
_DIGITS = regex.compile(r"\d+")


class Span(NamedTuple):
    start: int
    end: int
    is_number: bool
    # One that a model can learn to copy, and whose value may shape the words around it.
    is_short_number: bool = False


def find(text: str, alphabet: frozenset[str] | None = None) -> list[Span]:
    """Numbers, addresses, placeholders, emoji and words that stray from `alphabet`, in order."""
    spans = [
        Span(m.start(), m.end(), bool(m["number"]), len(m[0]) <= 2 and m[0].isdecimal())
        for m in (_SPANS if _may_have_more_than_numbers(text) else _NUMBERS).finditer(text)
    ]
    if alphabet and not alphabet.issuperset(text):
        starts, ends = [0, *(s.end for s in spans)], [*(s.start for s in spans), len(text)]
        spans += [
            Span(unit.start(), unit.end(), False)
            for start, end in zip(starts, ends, strict=True)
            for unit in _UNITS.finditer(text, start, end)
            if not alphabet.issuperset(unit[0])
        ]
    return _merged(text, spans) if len(spans) > 1 else spans


def _merged(text: str, spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and _belong_together(text, merged[-1], span):
            last = merged.pop()
            span = Span(last.start, span.end, last.is_number or span.is_number)
        merged.append(span)
    return merged


def verbatim(text: str) -> list[tuple[int, int]]:
    """Where each address, placeholder and emoji is."""
    found = _SPANS.finditer(text) if _may_have_more_than_numbers(text) else ()
    return [match.span() for match in found if not match["number"]]


def has_words(text: str) -> bool:
    return any(
        map(str.isalpha, _SPANS.sub("", text) if _may_have_more_than_numbers(text) else text)
    )


def _may_have_more_than_numbers(text: str) -> bool:
    return bool(_HINT.search(text) or _HAS_LONG_WORD.match(text))


def _belong_together(text: str, first: Span, second: Span) -> bool:
    """Neighbours share a slot, but a number shares its own only with its currency or measure."""
    if text[first.end : second.start].strip():
        return False
    if first.is_number or second.is_number:
        other = second if first.is_number else first
        return bool(_MEASURE.fullmatch(text, other.start, other.end))
    return True


def is_ornament(span: str) -> bool:
    """Whether a span is only signs and tags, and so plays no part in the grammar."""
    return bool(_ORNAMENT.fullmatch(span))


def digits(text: str) -> list[str]:
    """Its runs of digits, sorted."""
    return sorted(_DIGITS.findall(text))
