"""A published Marian model's vocabulary: a SentencePiece model for each side, and one list."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy

import msgspec
from sentencepiece import SentencePieceProcessor

from plait.errors import PlaitError
from plait.text.marian_slots import with_slots, with_stand_ins
from plait.text.subwords import (
    BYTES,
    SIGN_STAND_IN,
    SPACE_SIGN,
    UNKNOWN,
    Subwords,
    VocabularySettings,
    encoded,
)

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
    def target(self) -> MarianSubwords:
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
        texts = [with_stand_ins(line).replace(SPACE_SIGN, SIGN_STAND_IN) for line in lines]
        found = encoded(side, texts, str, threads)
        return [[*opening, *self._numbered(pieces)] for pieces in found]

    def decode(self, ids: list[int], source: str = "") -> str:
        pieces = map(self._pieces.__getitem__, ids)
        data = b"".join(bytes([BYTES[p]]) if p in BYTES else p.encode() for p in pieces)
        text = data.decode(errors="replace").replace(SPACE_SIGN, " ").strip(" ")
        return with_slots(text.replace(SIGN_STAND_IN, SPACE_SIGN), source)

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
