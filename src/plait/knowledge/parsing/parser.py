"""What every parser does around its model, so that one line is always one tree."""

import re
from abc import abstractmethod
from collections.abc import Sequence

from plait.system import Candidate, Part, Views
from plait.text.cleaning import normalize
from plait.text.corpus import SOURCE
from plait.text.slots import NUMBER_SLOTS, OTHER_SLOTS
from plait.text.trees import Tree, joined

# No parser has seen a slot. `Tree.spans` lays these words on the slots that they stand for.
_STAND_INS = (
    dict.fromkeys(map(ord, NUMBER_SLOTS), "25")
    | dict.fromkeys(map(ord, OTHER_SLOTS), "Alex")
    | dict.fromkeys(range(0xD800, 0xE000), "\ufffd")  # lone surrogates have no UTF-8
)
# A parser's time grows with the square of a sentence's length, so a huge line goes in pieces.
_PIECE = re.compile(r"(?=\S)(?:.{1,1000}(?!\S)|.{1000})")


class Parser(Part):
    """Gives `Tree.line()` for each sentence."""

    translates = False

    @abstractmethod
    def parse(self, pieces: Sequence[str]) -> list[Tree]:
        """A tree for each piece of plain text, none of which is blank or huge."""

    def propose_from(
        self, views: Views, beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        cut = {
            text: _PIECE.findall(normalize(text.translate(_STAND_INS))) for text in views[SOURCE]
        }
        pieces = list(dict.fromkeys(piece for some in cut.values() for piece in some))
        trees = dict(zip(pieces, self.parse(pieces) if pieces else [], strict=True))
        lines = {text: joined(trees[piece] for piece in some).line() for text, some in cut.items()}
        return [[Candidate(lines[text], 1.0)] for text in views[SOURCE]]
