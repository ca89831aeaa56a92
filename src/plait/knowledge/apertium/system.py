"""Apertium as a part of a model."""

import logging
import os
import shutil
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

import msgspec

from plait.errors import PlaitError
from plait.knowledge.apertium import stream, transfer
from plait.knowledge.apertium.pair import NAME, Pair, install_line
from plait.knowledge.apertium.pipeline import Edit, Pipeline, Stage
from plait.knowledge.apertium.templates import Template, rule_file
from plait.settings import Settings
from plait.system import Candidate, Languages, Machine, Part, Views
from plait.text.corpus import SOURCE, Corpus

Rules = Literal["hand", "inferred", "no-rules"]

_RULES_FILE = "rules.json"
_log = logging.getLogger(__name__)


class ApertiumSettings(Settings, frozen=True):
    pair: str  # an installed mode such as br-fr, or a folder holding a built pair
    mode: Literal["hand", "inferred", "no-rules", "words"] = "hand"


class ApertiumRecipe(Settings, frozen=True):
    pair: Annotated[str, msgspec.Meta(pattern=NAME)]
    mode: Rules
    version: str  # a digest of the pair's data


class Apertium(Part):
    """A language pair with its own rules, with only the one-word ones, or with inferred ones."""

    RECIPE = ApertiumRecipe
    recipe: ApertiumRecipe

    def __init__(
        self, pair: Pair, mode: Rules, machine: Machine, templates: Sequence[Template] = ()
    ) -> None:
        self.recipe = ApertiumRecipe(pair.name, mode, pair.version())
        self._pair, self._templates, self._threads = pair, templates, machine.threads
        self._pipeline: Pipeline | None = None

    @classmethod
    def build(
        cls,
        settings: ApertiumSettings,
        corpus: Corpus,
        languages: Languages | None,
        machine: Machine,
    ) -> Part:
        """The system for `settings`. Only the mode `inferred` reads the corpus."""
        # Imported here, since opening a model needs neither and they are slow to import.
        if settings.mode == "words":
            from plait.knowledge.apertium.expansion import expand
            from plait.knowledge.dictionary.gloss import Gloss

            return Gloss.of(expand(settings.pair, languages, machine.threads), languages)
        pair = Pair.find(settings.pair, languages)
        if settings.mode == "inferred":
            from plait.knowledge.apertium.inference import infer

            return cls(pair, settings.mode, machine, infer(pair, corpus, machine.threads))
        return cls(pair, settings.mode, machine)

    @classmethod
    def load(cls, folder: Path, recipe: ApertiumRecipe, machine: Machine) -> Self:
        if not (pair := Pair.again(recipe.pair, recipe.version, machine.pairs)):
            raise PlaitError(
                f"This model needs the Apertium pair {recipe.pair}. {install_line(recipe.pair)}\n"
                "If you built the pair yourself, add --with apertium:FOLDER."
            )
        templates = []
        if recipe.mode == "inferred":
            try:
                data = (folder / _RULES_FILE).read_bytes()
                templates = msgspec.json.decode(data, type=list[Template])
            except (OSError, msgspec.DecodeError) as error:
                raise ValueError(f"{_RULES_FILE}: {error}") from None
        system = cls(pair, recipe.mode, machine, templates)
        if system.recipe.version != recipe.version:  # no error: upgrading a package would cause it
            _log.warning(
                "This model was trained with another version of the Apertium pair %s, so its "
                "translations may differ.\nIf you have that one, add --with apertium:FOLDER.",
                recipe.pair,
            )
        return system

    def files(self) -> dict[str, bytes]:
        # Data and not the rule file itself, since XML can name other files to read.
        inferred = self.recipe.mode == "inferred"
        return {_RULES_FILE: msgspec.json.encode(self._templates)} if inferred else {}

    def propose_from(
        self, views: Views, beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        distinct = list(dict.fromkeys(views[SOURCE]))
        # Two threads may each make one, which is harmless, while a lock would not survive a fork.
        self._pipeline = pipeline = self._pipeline or Pipeline(self._stages(), self._threads)
        answers = pipeline.run([stream.encode(sentence) for sentence in distinct])
        found = dict(
            zip(distinct, map(self._candidate, distinct, answers, strict=True), strict=True)
        )
        return [[found[sentence]] for sentence in views[SOURCE]]

    def _candidate(self, sentence: str, answer: str | None) -> Candidate:
        if answer is None:
            _log.warning("Apertium crashed or hung on %.200r, which stays untranslated.", sentence)
            return Candidate(sentence, 0.0)
        text = stream.decode(answer, sentence)
        return Candidate(stream.begun_like(sentence, text, self._pair.languages.target), 1.0)

    def _stages(self) -> Sequence[Stage | Edit]:
        if self.recipe.mode == "hand":
            return self._pair.stages
        folder = Path(tempfile.mkdtemp(prefix="plait-apertium-"))
        weakref.finalize(self, _remove, folder, os.getpid())
        if self.recipe.mode == "no-rules":
            return transfer.one_word_stages(self._pair, folder)
        lookup, generation = transfer.around_rules(self._pair)
        rules = transfer.compile_rules(rule_file(self._templates), folder / "inferred.xml")
        return [*lookup, stream.fenced, ("apertium-transfer", "-z", "-b", *rules), *generation]


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # after a fork it is still the parent's
        shutil.rmtree(folder, ignore_errors=True)
