"""One vocabulary for every view and the target: lossless subwords, or whole words."""

import io
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

import sentencepiece

from plait.settings import Count, Settings
from plait.text.slots import SLOTS
from plait.text.words import GLUE, close_up, set_apart

PAD = 0
END = 1  # it also starts the decoder
UNKNOWN = 2  # for whole words only: subwords can spell any character in bytes

_RESERVED = 3 + 256 + len(SLOTS)  # PAD, END and UNKNOWN; a piece for each byte; the slots
_SMALLEST = _RESERVED + 32
_SAMPLE_CHARACTERS = 3_000_000  # of each column: more takes longer, and changes little
_CHUNK = 20_000
# SentencePiece writes a space as this sign, so a real one travels as a noncharacter.
SPACE_SIGN, SIGN_STAND_IN = "▁", "\ufdef"
BYTES = {f"<0x{byte:02X}>": byte for byte in range(256)}


class VocabularySettings(Settings, frozen=True):
    size: Count  # at most: a small corpus may have fewer pieces to offer
    kind: Literal["bpe", "words", "marian"] = "bpe"


class Subwords:
    """Nothing is normalised. Byte-pair pieces spell rare characters in bytes."""

    FILE = "sentencepiece.model"  # where a model folder keeps `model`

    def __init__(self, model: bytes, settings: VocabularySettings) -> None:
        self.model, self._is_words = model, settings.kind == "words"
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)

    @classmethod
    def learn(cls, columns: Sequence[Sequence[str]], settings: VocabularySettings) -> Subwords:
        size = max(settings.size, _SMALLEST)
        is_bpe = settings.kind == "bpe"
        characters = _SAMPLE_CHARACTERS * (1 if is_bpe else 10)  # a word left out is lost
        lines = [line for column in columns for line in sample(column, characters)]
        # SentencePiece fails if the characters alone overflow the vocabulary: hide the rarest.
        by_count = Counter("".join(lines)).most_common()
        rare = {ord(char): " " for char, _ in by_count[(size - _RESERVED) * 3 // 4 :]}
        if rare and is_bpe:
            lines = [line.translate(rare) for line in lines]
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(lines) if is_bpe else map(set_apart, lines),
            model_writer=model,
            model_type="bpe" if is_bpe else "word",
            vocab_size=size,
            hard_vocab_limit=False,
            character_coverage=1.0,
            byte_fallback=is_bpe,
            split_digits=True,
            normalization_rule_name="identity",
            remove_extra_whitespaces=False,
            max_sentence_length=1 << 16,
            user_defined_symbols=list(SLOTS) if is_bpe else [],
            pad_id=PAD,
            eos_id=END,
            unk_id=UNKNOWN,
            unk_surface="",
            bos_id=-1,
            num_threads=1,
            minloglevel=2,
        )
        return cls(model.getvalue(), settings)

    def __len__(self) -> int:
        return len(self._processor)

    @property
    def pieces(self) -> list[str]:
        return list(self._processor.id_to_piece(list(range(len(self)))))

    @property
    def target(self) -> Subwords:
        """The same ids, as the target language is cut into them."""
        return self

    def encode(self, lines: Sequence[str], threads: int = 1) -> list[list[int]]:
        return encoded(self._processor, self._escaped(lines), int, threads)

    def offsets(self, lines: Sequence[str]) -> list[list[tuple[int, int]]]:
        """The characters of each id that `encode` gives, without any space before them.

        A bare space has an empty span, and every byte of a character has the character's.
        """
        found = encoded(self._processor, self._escaped(lines), str)
        return [list(self._spans(*pair)) for pair in zip(lines, found, strict=True)]

    def _spans(self, line: str, pieces: list[str]) -> Iterator[tuple[int, int]]:
        glue = GLUE if self._is_words else " "
        places = [at for at, char in enumerate(line) if char not in (" ", glue)]
        done, span = 0, (0, 0)
        for piece in pieces:
            size = len(piece) - piece.count(SPACE_SIGN) - piece.count(glue)
            if not self._is_words and (byte := BYTES.get(piece)) is not None:
                if 0x80 <= byte < 0xC0:  # it continues a character
                    yield span
                    continue
                size = 1
            if some := places[done : done + size]:
                span, done = (some[0], some[-1] + 1), done + size
            else:
                span = span[1], span[1]
            yield span

    def _escaped(self, lines: Sequence[str]) -> list[str]:
        spaced = map(set_apart, lines) if self._is_words else lines
        return [line.replace(SPACE_SIGN, SIGN_STAND_IN) for line in spaced]

    def encode_in_chunks(self, lines: Sequence[str], threads: int) -> Iterator[list[list[int]]]:
        for start in range(0, max(len(lines), 1), _CHUNK):
            yield self.encode(lines[start : start + _CHUNK], threads)

    def decode(self, ids: list[int], source: str = "") -> str:
        """`source` is the text that they translate, which a published model's pieces need."""
        text = str(self._processor.decode(ids)).replace(SIGN_STAND_IN, SPACE_SIGN)
        return close_up(text) if self._is_words else text


def encoded[Piece: (int, str)](
    processor: sentencepiece.SentencePieceProcessor,
    lines: list[str],
    kind: type[Piece],
    threads: int = 1,
) -> list[list[Piece]]:
    if threads > 1:
        return list(processor.encode(lines, out_type=kind, num_threads=threads))
    # Given a list it always starts a thread, which takes longer than a sentence does.
    return [processor.encode(line, out_type=kind) for line in lines]


def sample(lines: Sequence[str], characters: int) -> Sequence[str]:
    """About so many characters of `lines`, the same ones every time."""
    total = sum(map(len, lines))
    if total <= characters:
        return lines
    return random.Random(0).sample(lines, max(1, len(lines) * characters // total))
