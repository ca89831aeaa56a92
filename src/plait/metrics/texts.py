"""The sentences under test, and what their language asks of a metric."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from plait.metrics.tokenizers import TOKENIZERS, Tokenizer, unspaced_tokenizer
from plait.text.languages import lower, primary

Case = Literal["mixed", "lc"]
Columns = list[list[list[str]]]  # file, sentence, token


class Texts:
    """Line-aligned references, outputs and, where it is known, the source.

    Everything is held in NFC, so that an accent counts the same however it was typed.
    """

    def __init__(
        self,
        references: Sequence[Sequence[str]],
        outputs: Sequence[Sequence[str]],
        language: str | None = None,
        source: Sequence[str] | None = None,
    ) -> None:
        self.references = [composed(column) for column in references]
        self.outputs = [composed(column) for column in outputs]
        self.source = None if source is None else composed(source)
        self.stated_language = _shortest_code(language) if language else None
        if any(len(column) != len(self) for column in self.references + self.outputs):
            raise ValueError("references and outputs must have the same number of sentences")

    def __len__(self) -> int:
        return len(self.outputs[0])

    @cached_property
    def language(self) -> str:
        """The language of the references: as stated, or else identified from them."""
        return self.stated_language or identify(self.references[0])

    @cached_property
    def unspaced_tokenizer(self) -> Tokenizer | None:
        return unspaced_tokenizer(self.references[0], self.stated_language)

    def cased(self, case: Case) -> tuple[list[list[str]], list[list[str]]]:
        """The references and the outputs, lower-cased if that is asked for."""
        if case == "mixed":
            return self.references, self.outputs
        references, outputs = (
            [[lower(line, self.language) for line in column] for column in columns]
            for columns in (self.references, self.outputs)
        )
        return references, outputs

    def tokens(self, tokenizer: Tokenizer, case: Case) -> tuple[Columns, Columns]:
        """The references and the outputs, split into tokens."""
        references, outputs = (
            [list(map(TOKENIZERS[tokenizer], column)) for column in columns]
            for columns in self.cased(case)
        )
        return references, outputs

    def case_name(self, case: Case) -> str:
        """For a signature: the language is part of what lower-casing means."""
        return case if case == "mixed" else f"lc-{self.language}"


def _shortest_code(language: str) -> str:
    """`tr` for `tr-TR`, and also for FLORES's `tur_Latn`: lemmatisers know only the short code."""
    code = primary(language)
    if len(code) == 2:
        return code
    from babel.core import get_global  # slow to load

    return primary(get_global("language_aliases").get(code, code))


def composed(lines: Sequence[str]) -> list[str]:
    # Joining files that each begin with a byte-order mark leaves one at the start of a line.
    return [unicodedata.normalize("NFC", line.removeprefix("\ufeff")) for line in lines]


def identify(lines: Sequence[str]) -> str:
    """The language of a text, judged from a few hundred lines spread through it."""
    import py3langid  # slow to load, and the default metrics never need it

    sample = " ".join(line[:200] for line in lines[:: len(lines) // 200 + 1])
    return str(py3langid.classify(sample)[0])
