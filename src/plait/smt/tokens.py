"""Text into tokens and back, by the habits of a corpus and with no rules for any one language.

Tokens carry no spacing. Where a text departs from the corpus's habit, a `JOIN` or `SPACE` token
says so. Only typography is lost: the form of a quotation mark or apostrophe, the width of a space,
and whether there is one inside brackets, before a stop, or at the edge of an unspaced script.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

import msgspec
import regex

from plait.text.slots import NUMBER_SLOTS, OTHER_SLOTS, SLOTS

JOIN, SPACE, OPEN, CLOSE = "<join>", "<space>", "<open>", "<close>"
APOSTROPHE = "ʼ"  # every apostrophe inside a word. Unicode counts this one as a letter.

# The letters between which a line may break: Chinese, Japanese, Thai and the like.
_UNSPACED = r"[\p{L}&&[\p{lb=ID}\p{lb=CJ}\p{lb=NS}\p{lb=SA}]]"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{Cf}}]--{_UNSPACED}]"
_WORDLIKE = rf"[{_LETTER}\d{SLOTS}]"
_PIECE = regex.compile(
    rf"(?V1)(\s*+)({_LETTER}[{_LETTER}\d]*|\d+(?:[.,:]\d+)*|[{SLOTS}\"“”„«»「」]|\S\p{{M}}*)"
)
APOSTROPHES = regex.compile(rf"(?V1)['’ʼ](?<={_WORDLIKE}.)(?={_WORDLIKE})")
_QUOTES = frozenset('"“”„«»「」')

# Spacing is learned between kinds of token. A sign is a kind of its own.
_WORD, _PREFIX, _SUFFIX, _CHARACTER, _NUMBER, _MARKUP, _ANY = "a", "aʼ", "ʼa", "字", "0", "m", "any"
_KINDS = {
    _SUFFIX: regex.compile(APOSTROPHE),
    _PREFIX: regex.compile(f".*{APOSTROPHE}$"),
    _CHARACTER: regex.compile(f"(?V1){_UNSPACED}"),
    _WORD: regex.compile(f"(?V1){_LETTER}"),
    _NUMBER: regex.compile(rf"[\d{NUMBER_SLOTS}]"),
    _MARKUP: regex.compile(f"[{OTHER_SLOTS}]"),
}
_SPACED_KINDS = _WORD, _PREFIX, _SUFFIX, _NUMBER, _MARKUP
_OPENS = regex.compile(rf"[\p{{Ps}}¿¡]|{OPEN}")
_CLOSES = regex.compile(rf"[\p{{Pe}}\p{{Terminal_Punctuation}}…]|{CLOSE}")
_TIGHT = frozenset({_CHARACTER, "-", "/", "_"})
_LEAST_HOSTS = 3

Piece = tuple[str, str]  # a token, and the white space before it


class Tokenizer(msgspec.Struct, frozen=True):
    clitics: frozenset[str]  # such as lʼ and ʼs, which are split from their words
    gaps: dict[str, str]  # what usually stands at a kind of boundary
    quotes: tuple[str, str]

    @classmethod
    def learn(cls, lines: Sequence[str]) -> Tokenizer:
        found = [_PIECE.findall(APOSTROPHES.sub(APOSTROPHE, line)) for line in lines]
        words = Counter(token.lower() for pieces in found for _, token in pieces)
        marks = ([token for _, token in pieces if token in _QUOTES] for pieces in found)
        pairs = Counter((mark[0], mark[1]) for mark in marks if len(mark) == 2)
        bare = cls(_clitics(words), {}, max(pairs, key=pairs.__getitem__, default=('"', '"')))
        others = _QUOTES.difference(bare.quotes)  # which may be spaced in another way
        seen = Counter(
            (_boundary(_kind(left), _kind(right))[0], gap[:1])
            for line in lines
            if others.isdisjoint(line)
            for (_, left), (gap, right) in pairwise(bare._pieces(line))
        )
        return cls(bare.clitics, _usual_gaps(seen), bare.quotes)

    def split(self, line: str) -> list[str]:
        pieces = self._pieces(line)
        tokens = [token for _, token in pieces[:1]]
        for at in range(1, len(pieces)):
            gap, token = pieces[at]
            name, usual, is_typography = _boundary(_kind(tokens[-1]), _kind(token))
            if bool(gap) != bool(self.gaps.get(name, usual)) and (
                not is_typography or _leans_on_a_word(pieces, at)
            ):
                tokens.append(SPACE if gap else JOIN)
            tokens.append(token)
        return tokens

    def join(self, tokens: Iterable[str], apostrophe: str = "'") -> str:
        written = {OPEN: self.quotes[0], CLOSE: self.quotes[1]}
        parts: list[str] = []
        mark = left = ""
        for token in tokens:
            if token in (JOIN, SPACE):
                mark = token
                continue
            right = _kind(token)
            if left:
                last = parts[-1][-1:]
                name, usual, _ = _boundary(left, right)
                if (
                    mark == SPACE
                    or left == right == _WORD
                    or (last.isdecimal() and token[0].isdecimal())
                ):
                    parts.append(" ")  # a stray JOIN must not make two words into one
                elif mark != JOIN:
                    parts.append(self.gaps.get(name, usual))
            parts.append(written.get(token, token))
            mark, left = "", right
        return "".join(parts).replace(APOSTROPHE, apostrophe)

    def _pieces(self, line: str) -> list[Piece]:
        found = _PIECE.findall(APOSTROPHES.sub(APOSTROPHE, line))
        pieces: list[Piece] = []
        is_quoting = False
        for at, (gap, token) in enumerate(found):
            if token in _QUOTES:
                is_quoting = _opens_a_quotation(found, at, is_quoting)
                token = OPEN if is_quoting else CLOSE
            elif APOSTROPHE in token[1:-1]:
                head, _, tail = token.partition(APOSTROPHE)
                cut = len(head) + 1
                if token[:cut].lower() not in self.clitics:
                    cut = token.rindex(APOSTROPHE)
                    cut *= token[cut:].lower() in self.clitics
                if cut and tail[0].isalpha():
                    pieces.append((gap, token[:cut]))
                    gap, token = "", token[cut:]
            pieces.append((gap, token))
        return pieces


def _clitics(words: Counter[str]) -> frozenset[str]:
    """The parts before and after an apostrophe whose hosts are mostly words in their own right."""
    hosts: dict[str, list[bool]] = defaultdict(list)
    for word, count in words.items():
        if APOSTROPHE in word[1:-1]:
            first, last = word.index(APOSTROPHE) + 1, word.rindex(APOSTROPHE)
            for clitic, host in (word[:first], word[first:]), (word[last:], word[:last]):
                hosts[clitic].append(10 * words[host] >= count)
    return frozenset(
        clitic for clitic, free in hosts.items() if sum(free) >= max(_LEAST_HOSTS, len(free) / 2)
    )


def _usual_gaps(seen: Counter[tuple[str, str]]) -> dict[str, str]:
    """The commonest kind of space for each boundary that mostly has one, and else nothing."""
    balance: Counter[str] = Counter()
    spaces: dict[str, str] = {}
    for (name, gap), count in seen.most_common():
        balance[name] += count if gap else -count
        if gap:
            spaces.setdefault(name, gap)
    return {name: spaces[name] if lead > 0 else "" for name, lead in balance.items() if lead}


def _opens_a_quotation(pieces: Sequence[Piece], at: int, is_quoting: bool) -> bool:
    if at in (0, len(pieces) - 1):
        return at == 0
    is_apart_before = bool(pieces[at][0] or _OPENS.match(pieces[at - 1][1]))
    is_apart_after = bool(pieces[at + 1][0] or _CLOSES.match(pieces[at + 1][1]))
    return not is_quoting if is_apart_before == is_apart_after else is_apart_before


def _leans_on_a_word(pieces: Sequence[Piece], at: int) -> bool:
    """Whether a stop is the start or middle of something, as in .NET or a:b."""
    if at + 1 == len(pieces) or pieces[at + 1][0] or not _CLOSES.match(pieces[at][1]):
        return False
    return _kind(pieces[at + 1][1]) in _SPACED_KINDS and _kind(pieces[at - 1][1]) != _CHARACTER


@lru_cache(maxsize=1 << 16)
def _kind(token: str) -> str:
    return next((kind for kind, pattern in _KINDS.items() if pattern.match(token)), token)


@lru_cache(maxsize=1 << 12)
def _boundary(left: str, right: str) -> tuple[str, str, bool]:
    """A name for it, its gap if the corpus does not say, and whether that gap is typography."""
    if _CLOSES.match(right):
        return f"{_ANY} {right}", "", True
    if _OPENS.match(left):
        return f"{left} {_ANY}", "", True
    kinds = {left, right}
    is_wide = any(unicodedata.east_asian_width(kind[0]) in "WF" for kind in kinds)
    is_tight = is_wide or left == _PREFIX or right == _SUFFIX or not _TIGHT.isdisjoint(kinds)
    return f"{left} {right}", "" if is_tight else " ", is_wide and kinds != {_CHARACTER}
