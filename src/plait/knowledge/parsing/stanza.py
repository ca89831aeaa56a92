"""Stanza as a part of a model, which names it and keeps none of its files."""

import logging
import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec

from plait.errors import PlaitError, require
from plait.knowledge.parsing.parser import Parser
from plait.settings import Settings
from plait.system import Machine
from plait.text.labels import canonical
from plait.text.trees import Multiword, Tree, joined

LANGUAGE = r"\A[a-z]{2,3}(-[a-z]{2,8})?\Z"

_TRADITIONAL = re.compile(r"zh[-_](hant|tw|hk|mo)", re.IGNORECASE)
_BATCH = 1_000  # sentences, whose annotations are in memory together
_log = logging.getLogger(__name__)


class StanzaRecipe(Settings, frozen=True):
    language: Annotated[str, msgspec.Meta(pattern=LANGUAGE)]
    version: str


def installed(language: str) -> StanzaRecipe:
    return StanzaRecipe(language, require("stanza", "stanza").__version__)


def code_for(language: str) -> str:
    """Stanza's name for a source language."""
    return "zh-hant" if _TRADITIONAL.match(language) else canonical(language)


class Stanza(Parser):
    RECIPE = StanzaRecipe
    recipe: StanzaRecipe

    def __init__(self, language: str, machine: Machine) -> None:
        self.recipe, self._lock = installed(language), threading.Lock()
        try:
            self._pipeline = require("stanza", "stanza").Pipeline(
                lang=language,
                processors="tokenize,pos,lemma,depparse",  # it adds mwt where a language has that
                tokenize_no_ssplit=True,
                download_method="reuse_resources",
                use_gpu=machine.device != "cpu",
                logging_level="ERROR",
            )
        except Exception as error:  # it has no base class for a failed download or a missing model
            reason = str(error).partition("\n")[0].rstrip(".")
            raise PlaitError(
                f"Stanza has no parser for {language} here: {reason:.200}.\n"
                f"Fetch one with stanza.download({language!r}), or give a UDPipe model."
            ) from error

    @classmethod
    def load(cls, folder: Path, recipe: StanzaRecipe, machine: Machine) -> Self:
        parser = cls(recipe.language, machine)
        if parser.recipe != recipe:
            _log.warning(
                "This model was trained with Stanza %.20r, and the trees of %s may differ.",
                recipe.version,
                parser.recipe.version,
            )
        return parser

    def files(self) -> dict[str, bytes]:
        return {}

    def parse(self, pieces: Sequence[str]) -> list[Tree]:
        with self._lock:
            return [
                joined(map(_tree, document.sentences))
                for at in range(0, len(pieces), _BATCH)
                for document in self._pipeline.bulk_process(list(pieces[at : at + _BATCH]))
            ]


def _tree(sentence: Any) -> Tree:
    shared = (token for token in sentence.tokens if len(token.words) > 1)
    return Tree(
        tuple(word.text for word in sentence.words),
        tuple(word.head for word in sentence.words),
        tuple(word.deprel for word in sentence.words),
        tuple(Multiword(token.words[0].id, token.words[-1].id, token.text) for token in shared),
    )
