"""What follows `tree:`, and the parser that it stands for."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from plait.cache import digest
from plait.errors import PlaitError
from plait.formats import conllu
from plait.knowledge.parsing import stanza, training
from plait.knowledge.parsing.parser import Parser
from plait.knowledge.parsing.udpipe import UDPipe
from plait.settings import Settings
from plait.system import Languages, Machine

_STANZA = re.compile(r"stanza(?::(?P<language>.*))?")
_FORMS = "a UDPipe model, a treebank's .conllu files or folder, FILE.conllu:aligned or stanza"


class ParserSettings(Settings, frozen=True):
    # A UDPipe model; CoNLL-U files between commas, or a treebank's folder; or stanza[:LANGUAGE].
    parser: str
    # CoNLL-U files teach a parser, unless they are `aligned`: the trees of the text itself.
    use: Literal["parse", "aligned"] = "parse"


def build(
    settings: ParserSettings,
    languages: Languages | None,
    machine: Machine,
    say: Callable[[str], None] = lambda message: None,
) -> Parser:
    """The parser, for settings that are not `aligned`. If it must be trained, `say` is told."""
    if language := _stanza_language(settings, languages):
        return stanza.Stanza(language, machine)
    paths = _files(settings)
    if all(map(conllu.is_named, paths)):
        return training.trained(paths, machine, say)
    if len(paths) > 1:
        raise PlaitError(f"tree:{settings.parser}: give one UDPipe model, or only .conllu files.")
    try:
        return UDPipe(_content(paths[0]), machine)
    except ValueError as error:
        raise PlaitError(f"{paths[0]}: {error}.\nAfter tree:, give {_FORMS}.") from None


def aligned_files(settings: ParserSettings) -> tuple[Path, Path | None]:
    """For `aligned` settings: the trees of the text, and those of a dev set with its own files."""
    first, *rest = _named(settings)
    if len(rest) > 1:
        raise PlaitError(
            f"tree:{settings.parser}:aligned: give one file for the text, and at most one for "
            "--dev. Join the trees of several corpora into one file."
        )
    return first, rest[0] if rest else None


def identity(settings: ParserSettings, languages: Languages | None) -> str:
    """A name for the content that decides the trees, found without training anything."""
    if language := _stanza_language(settings, languages):
        return digest(stanza.installed(language))
    return digest(settings.use, *map(_content, _files(settings)))


def _stanza_language(settings: ParserSettings, languages: Languages | None) -> str | None:
    if not (match := _STANZA.fullmatch(settings.parser)):
        return None
    language = match["language"] or (stanza.code_for(languages.source) if languages else "")
    if not re.match(stanza.LANGUAGE, language := language.lower()):
        raise PlaitError(f"tree:{settings.parser}: give a language's code, as in tree:stanza:de.")
    return language


def _named(settings: ParserSettings) -> list[Path]:
    given = settings.parser
    names = [given] if Path(given).expanduser().exists() else given.split(",")
    for name in names:
        if not name or not Path(name).expanduser().exists():
            raise PlaitError(f"tree:{given}: there is no {name!r}. Give {_FORMS}.")
    return [Path(name).expanduser() for name in names]


def _files(settings: ParserSettings) -> list[Path]:
    return [f for path in _named(settings) for f in (_within(path) if path.is_dir() else [path])]


def _within(folder: Path) -> list[Path]:
    """A treebank's training files, or else all but its test files."""
    files = conllu.within(folder)
    parts = {path: re.split(r"[-_.]", path.name.lower()) for path in files}
    chosen = [path for path in files if "train" in parts[path]]
    if chosen := chosen or [path for path in files if "test" not in parts[path]]:
        return chosen
    if files:
        raise PlaitError(f"{folder} holds only a test set. To train on it, give tree:{files[0]}")
    raise PlaitError(f"{folder} has no .conllu file. After tree:, give {_FORMS}.")


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise PlaitError(f"{path}: {error.strerror}.") from error
