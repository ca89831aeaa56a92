"""A published Marian model's vocabulary: a SentencePiece model for each side, and one list."""

import re
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from difflib import get_close_matches

import msgspec
from sentencepiece import SentencePieceProcessor

from plait.errors import PlaitError
from plait.text.slots import NUMBER_SLOTS, OTHER_SLOTS, SLOTS
from plait.text.subwords import (
    BYTES,
    SIGN_STAND_IN,
    SPACE_SIGN,
    UNKNOWN,
    Subwords,
    VocabularySettings,
)

# The model has never seen a slot, but it has learned to copy numbers and names of products. These
# cannot clash with a sentence's own, since every number of three digits is in a slot.
_NUMBERS = "317", "428", "539", "641", "752", "863"
_NAMES = "X274", "X385", "X496", "X905", "X160", "X081"
_STAND_INS = dict(zip(NUMBER_SLOTS + OTHER_SLOTS, _NUMBERS + _NAMES, strict=True))
_TOUCHING = re.compile(rf"(?<=[\d{SLOTS}])(?=[{SLOTS}])|(?<=[{SLOTS}])(?=\d)")
_SLOT = re.compile(f"[{SLOTS}]")
# A name's letter may come out in Cyrillic or Greek, set apart, or not at all.
_FIGURE = re.compile(r"([XХΧ][ -]?)?(\d+)")
# Signs that SentencePiece reads as plainer ones at no loss, unlike ² or ½.
_VARIANTS = "\u200c", *map(chr, range(0xFF01, 0xFF66))
# A protocol buffer merges whatever is appended to it. This is a `normalizer_spec` with an empty
# `precompiled_charsmap`, and with `remove_extra_whitespaces` off.
_NO_NORMALISING = b"\x1a\x04\x12\x00\x20\x00"


class Vocabulary(msgspec.Struct, frozen=True):
    pieces: list[str]  # by id, with one for every byte
    source: bytes  # SentencePiece models
    target: bytes
    language: str | None = None  # the piece that tells a multilingual model what to write


class MarianSubwords(Subwords):
    """The source is normalised as the model expects. The target is kept as it is.

    What the list lacks is spelled in characters or bytes, so fine-tuning can teach new letters.
    """

    FILE = "subwords.json"

    def __init__(self, model: bytes, settings: VocabularySettings) -> None:
        saved = msgspec.json.decode(model, type=Vocabulary)
        self.model, self._pieces, self._is_target = model, saved.pieces, False
        self._ids = {piece: at for at, piece in enumerate(saved.pieces) if at > UNKNOWN}
        self._bytes = [self._ids[piece] for piece in BYTES]
        self._opening = [self._ids[saved.language]] if saved.language else []
        self._source = SentencePieceProcessor(model_proto=saved.source)
        self._target = SentencePieceProcessor(model_proto=saved.target + _NO_NORMALISING)
        if not (saved.source and saved.target):
            raise ValueError("a SentencePiece model is empty")

    def __len__(self) -> int:
        return len(self._pieces)

    @property
    def pieces(self) -> list[str]:
        return self._pieces

    @property
    def target(self) -> "MarianSubwords":
        other = copy(self)
        other._is_target = True
        return other

    @property
    def alphabet(self) -> str:
        """The characters that the model can read, in either case."""
        known = {p for p in _pieces_of(self._source) if len(p) == 1 and p in self._ids}
        alike = [sign for sign in _VARIANTS if known.issuperset(self._source.normalize(sign))]
        letters = "".join({" ", *known, *alike} - {SPACE_SIGN})
        return "".join(sorted(set(letters + letters.lower() + letters.upper())))

    @property
    def words(self) -> list[str]:
        """The pieces that begin a word of the source language, commonest first."""
        return [piece[1:] for piece in _pieces_of(self._source) if piece[0] == SPACE_SIGN]

    def encode(self, lines: Sequence[str], threads: int = 1) -> list[list[int]]:
        side, opening = (self._target, []) if self._is_target else (self._source, self._opening)
        found = side.encode(list(map(_with_stand_ins, lines)), out_type=str, num_threads=threads)
        return [[*opening, *self._numbered(pieces)] for pieces in found]

    def decode(self, ids: list[int], source: str = "") -> str:
        pieces = map(self._pieces.__getitem__, ids)
        data = b"".join(bytes([BYTES[p]]) if p in BYTES else p.encode() for p in pieces)
        text = data.decode(errors="replace").replace(SPACE_SIGN, " ").strip(" ")
        return _with_slots(text.replace(SIGN_STAND_IN, SPACE_SIGN), source)

    def offsets(self, lines: Sequence[str]) -> list[list[tuple[int, int]]]:
        raise PlaitError("A Marian model's pieces cannot be matched to words. Use another model.")

    def _numbered(self, pieces: Iterable[str]) -> Iterator[int]:
        for piece in pieces:
            for part in [piece] if piece in self._ids else piece:
                if part in self._ids:
                    yield self._ids[part]
                else:
                    yield from (self._bytes[byte] for byte in part.encode())


def subwords_class(settings: VocabularySettings) -> type[Subwords]:
    return MarianSubwords if settings.kind == "marian" else Subwords


def _pieces_of(side: SentencePieceProcessor) -> list[str]:
    return list(side.id_to_piece(list(range(len(side)))))


def _with_stand_ins(line: str) -> str:
    if _SLOT.search(line):
        line = _SLOT.sub(lambda slot: _STAND_INS[slot[0]], _TOUCHING.sub(" ", line))
    return line.replace(SPACE_SIGN, SIGN_STAND_IN)


def _with_slots(text: str, source: str) -> str:
    """Put the source's slots back for their stand-ins, even where one was miscopied."""
    slots = {_STAND_INS[slot].lstrip("X"): slot for slot in _SLOT.findall(source)}
    if not slots:
        return text
    own, written = ({digits for _, digits in _FIGURE.findall(side)} for side in (source, text))
    lost = [digits for digits in slots if digits not in written]

    def slotted(figure: re.Match[str]) -> str:
        letter, digits = figure[1] or "", figure[2]
        if digits in own:
            return figure[0]
        if digits not in slots:
            like = get_close_matches(digits, lost) or get_close_matches(digits, slots)
            if not (like := like or (lost if letter or len(digits) > 2 else [])):
                return figure[0]  # perhaps for a number in words
            if (digits := like[0]) in lost:
                lost.remove(digits)
        slot = slots[digits]
        has_letter = re.search(f"[XХΧ][ -]?{slot}", source)  # of its own, as in RX 580
        return f"{letter}{slot}" if has_letter and slot in NUMBER_SLOTS else slot

    return _FIGURE.sub(slotted, text)
