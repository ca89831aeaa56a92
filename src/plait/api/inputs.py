"""Files or lists of sentences, checked and lined up for scoring."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from plait.errors import PlaitError
from plait.formats.lines import read_lines

FileName = str | os.PathLike[str]
Text = FileName | Sequence[str]
Outputs = Text | Sequence[Text] | Mapping[str, Text]


@dataclass(frozen=True)
class Column:
    """One file's lines, or one list of sentences."""

    name: str
    lines: list[str]
    path: Path | None = None

    def __str__(self) -> str:
        return str(self.path or self.name)


def read_text(text: Text, name: str, encoding: str, like: Column | None = None) -> Column:
    """A string or a path names a file; a list holds sentences, as many as `like` has."""
    if isinstance(text, str) and not _is_file(text) and " " in text and not Path(text).suffix[1:]:
        raise PlaitError(f"{name}: a string names a file. For one sentence, pass a list of one.")
    if isinstance(text, str | os.PathLike):
        column = Column(name, read_lines(Path(text), encoding), Path(text))
    else:
        column = Column(name, list(text))
        for number, line in enumerate(column.lines, 1):
            if not isinstance(line, str):
                raise PlaitError(
                    f"{name}, sentence {number}: found {type(line).__name__}, not str. Give one "
                    "file or one list of sentences; further references go in extra_references."
                )
    if like is None and not any(map(str.strip, column.lines)):
        raise PlaitError(f"{column} is empty. Give a text with one sentence on each line.")
    if like is not None and len(column.lines) != len(like.lines):
        raise PlaitError(
            f"{column} has {len(column.lines)} lines, but {like} has {len(like.lines)}. "
            "Each sentence needs one line in both, in the same order."
        )
    return column


def read_outputs(arguments: Iterable[Outputs], reference: Column, encoding: str) -> list[Column]:
    """Every system's output, each under a name of its own."""
    given = [each for argument in arguments for each in _systems(argument, reference)]
    if not given:
        raise PlaitError("There is no output to score. Give at least one after the reference.")
    short = _short_names([Path(text) for _, text in given if isinstance(text, str | os.PathLike)])
    columns: dict[str, Column] = {}
    for number, (name, text) in enumerate(given, 1):
        if name is None:
            name = short[Path(text)] if isinstance(text, str | os.PathLike) else f"output {number}"
        while name in columns:
            name = f"{name} ({number})"
        columns[name] = read_text(text, name, encoding, like=reference)
    return list(columns.values())


def several(texts: FileName | Sequence[Text]) -> Sequence[Text]:
    """A list of texts, where one file name stands for a list of one."""
    return [texts] if isinstance(texts, str | os.PathLike) else texts


def check_runs(runs: int, outputs: list[Column]) -> None:
    if runs < 1 or len(outputs) % runs:
        raise PlaitError(
            f"{len(outputs)} outputs do not make systems of {runs} runs each. "
            "List each system's runs together, the same number for every system."
        )


def check_page(page: Path, inputs: Iterable[Column]) -> None:
    """Refuse, before any slow work, a page that cannot be written or would replace a text."""
    if page.is_dir() or not page.parent.is_dir():
        raise PlaitError(f"{page}: name a file in a folder that exists, such as report.html.")
    if page.exists() and any(column.path and page.samefile(column.path) for column in inputs):
        raise PlaitError(f"{page} is one of the inputs. Choose another name for the page.")
    # `--html out/*.txt`, with the page's name forgotten, would otherwise destroy the first match.
    if page.exists() and page.suffix.lower() not in (".html", ".htm") and page.stat().st_size:
        raise PlaitError(f"{page} exists and is not a web page. Choose a name ending in .html.")


def _systems(argument: Outputs, reference: Column) -> list[tuple[str | None, Text]]:
    if isinstance(argument, str | os.PathLike):
        return [(None, argument)]
    if isinstance(argument, Mapping):
        return [(str(name), text) for name, text in argument.items()]
    items = list(argument)
    strings = [item for item in items if isinstance(item, str)]
    if not strings and all(isinstance(item, Iterable | os.PathLike) for item in items):
        return [(None, item) for item in items]
    # A list of strings is one system's sentences or several systems' files.
    fits = len(items) == len(reference.lines)
    files = len(strings) < len(items) or all(map(_is_file, strings))
    if files and fits and strings == items and reference.path is None:
        raise PlaitError(
            "The outputs could be file names or sentences. "
            "Pass files as Path objects, or sentences as {'name': sentences}."
        )
    if (files or (not fits and any(map(_is_file, strings)))) and all(
        isinstance(item, Iterable | os.PathLike) for item in items
    ):
        return [(None, item) for item in items]
    return [(None, items)]  # type: ignore[list-item]  # `read_text` checks each sentence


def _is_file(name: str) -> bool:
    return os.path.isfile(name)  # noqa: PTH113 - `Path.is_file` raises on a long sentence


def _short_names(paths: list[Path]) -> dict[Path, str]:
    """File names, with as many of their folders as it takes to tell them apart."""
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(set(paths)):
        depth += 1
    return {path: Path(*path.parts[-depth:]).as_posix() for path in paths}
