"""Text in a pretrained encoder's own subwords."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import torch
from torch import Tensor

from plait.text.slots import NUMBER_SLOTS, SLOTS
from plait.text.trees import Span

# Its tokenizer would drop a slot, so it reads a word of one character in that place.
_STAND_INS = {ord(slot): " 5 " if slot in NUMBER_SLOTS else " X " for slot in SLOTS}
_SLOT = re.compile(f"[{SLOTS}]")


class Pieces(NamedTuple):
    ids: list[int]
    spans: list[Span]  # in characters: empty for the tokens that open and close a window


class Splitter:
    """A line past the `limit` of positions becomes several windows, all full but the last."""

    def __init__(self, tokenizer: Any, limit: int) -> None:
        self.tokenizer, self.limit = tokenizer, limit

    def __call__(self, lines: Sequence[str]) -> list[Pieces]:
        if not lines:
            return []
        found = self.tokenizer(
            [line.translate(_STAND_INS) for line in lines],
            add_special_tokens=False,
            split_special_tokens=True,  # "[SEP]" in a user's text is text
            return_offsets_mapping=True,
            verbose=False,
        )
        spans = map(_in_line, lines, found["offset_mapping"], strict=True)
        return list(map(self._windows, found["input_ids"], spans, strict=True))

    def _windows(self, ids: list[int], spans: list[Span]) -> Pieces:
        whole, size = Pieces([], []), self.limit - 2
        opening, closing = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        for start in range(0, max(len(ids), 1), size):
            whole.ids.extend([opening, *ids[start : start + size], closing])
            whole.spans.extend([(0, 0), *spans[start : start + size], (0, 0)])
        return whole


def _in_line(line: str, spans: list[Span]) -> list[Span]:
    """Spans of the text with stand-ins, as spans of the line itself."""
    if not _SLOT.search(line):
        return spans
    steps = (step for char in line for step in ((0, 1, 0) if char in SLOTS else (1,)))
    places = list(accumulate(steps, initial=0))
    return [(places[start], places[end]) for start, end in spans]


def slots_of(line: str, spans: Sequence[Span]) -> list[int]:
    """For each span, the number of the slot in it, counted from 1, or else 0."""
    found = (_SLOT.search(line, *span) for span in spans)
    return [SLOTS.index(slot[0]) + 1 if slot else 0 for slot in found]


def padded(pieces: Sequence[Pieces]) -> tuple[Tensor, Tensor]:
    """The ids and the mask that a `Body` takes."""
    rows = [torch.tensor(one.ids) for one in pieces]
    ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)
    return ids.clamp_min(0), ids >= 0
