"""One lossless subword vocabulary for every view and the target."""

import io
import random
from collections import Counter
from collections.abc import Iterator, Sequence

import sentencepiece

from plait.settings import Count, Settings
from plait.text.slots import SLOTS

PAD = 0
END = 1  # it also starts the decoder
UNKNOWN = 2  # never used, since any character can be spelled in bytes

_RESERVED = 3 + 256 + len(SLOTS)  # PAD, END and UNKNOWN; a piece for each byte; the slots
_SMALLEST = _RESERVED + 32
_SAMPLE_CHARACTERS = 3_000_000  # of each column: more takes longer, and changes little
_CHUNK = 20_000
# SentencePiece writes a space as this sign, so a real one travels as a noncharacter.
_SPACE_SIGN, _STAND_IN = "▁", "\ufdef"


class VocabularySettings(Settings, frozen=True):
    size: Count  # at most: a small corpus may have fewer pieces to offer


class Subwords:
    """Byte-pair pieces. Rare characters are spelled in bytes, and nothing is normalised."""

    def __init__(self, model: bytes) -> None:
        self.model = model
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)

    @classmethod
    def learn(cls, columns: Sequence[Sequence[str]], settings: VocabularySettings) -> "Subwords":
        size = max(settings.size, _SMALLEST)
        lines = [line for column in columns for line in sample(column, _SAMPLE_CHARACTERS)]
        # SentencePiece fails if the characters alone overflow the vocabulary: hide the rarest.
        by_count = Counter("".join(lines)).most_common()
        if rare := {ord(char): " " for char, _ in by_count[(size - _RESERVED) * 3 // 4 :]}:
            lines = [line.translate(rare) for line in lines]
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(lines),
            model_writer=model,
            model_type="bpe",
            vocab_size=size,
            hard_vocab_limit=False,
            character_coverage=1.0,
            byte_fallback=True,
            split_digits=True,
            normalization_rule_name="identity",
            remove_extra_whitespaces=False,
            max_sentence_length=1 << 16,
            user_defined_symbols=list(SLOTS),
            pad_id=PAD,
            eos_id=END,
            unk_id=UNKNOWN,
            bos_id=-1,
            num_threads=1,
            minloglevel=2,
        )
        return cls(model.getvalue())

    def __len__(self) -> int:
        return len(self._processor)

    @property
    def pieces(self) -> list[str]:
        return list(self._processor.id_to_piece(list(range(len(self)))))

    def encode(self, lines: Sequence[str], threads: int = 1) -> list[list[int]]:
        escaped = [line.replace(_SPACE_SIGN, _STAND_IN) for line in lines]
        return list(self._processor.encode(escaped, num_threads=threads))

    def encode_in_chunks(self, lines: Sequence[str], threads: int) -> Iterator[list[list[int]]]:
        for start in range(0, len(lines), _CHUNK):
            yield self.encode(lines[start : start + _CHUNK], threads)

    def decode(self, ids: list[int]) -> str:
        return str(self._processor.decode(ids)).replace(_STAND_IN, _SPACE_SIGN)


def sample(lines: Sequence[str], characters: int) -> Sequence[str]:
    """About so many characters of `lines`, the same ones every time."""
    total = sum(map(len, lines))
    if total <= characters:
        return lines
    return random.Random(0).sample(lines, max(1, len(lines) * characters // total))
