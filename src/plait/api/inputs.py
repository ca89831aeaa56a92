"""Files or lists of sentences, checked and lined up for scoring."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plait.api.arguments import Outputs, Place, Text, several
from plait.errors import PlaitError
from plait.formats.lines import read_lines
from plait.metrics.cautions import cautions
from plait.metrics.texts import Texts
from plait.text.languages import primary

FILE_NAME = re.compile(r".*\.\w+|\S*/\S*")  # only to choose the more helpful of two errors
NAMELESS = re.compile(r"/dev/stdin|/(dev|proc/\w+)/fd/\d+")  # a pipe, as from the shell's <(...)


@dataclass(frozen=True)
class Column:
    """One file's lines, or one list of sentences."""

    name: str
    lines: list[str]
    path: Path | None = None

    def __str__(self) -> str:
        return str(self.path or self.name)


@dataclass(frozen=True)
class Inputs:
    """Everything that one comparison of systems reads."""

    references: list[Column]
    names: list[str]
    texts: Texts
    notes: list[str]
    runs: int
    encoding: str

    def by_system[Result](self, results: list[Result]) -> list[list[Result]]:
        """Each system's repeated runs, from one result for each output. Empty without repeats."""
        starts = range(0, len(results), self.runs) if self.runs > 1 else []
        return [results[start : start + self.runs] for start in starts]


def read_inputs(
    reference: Text | None,
    outputs: Iterable[Outputs],
    extra_references: Place | Sequence[Text],
    source: Text | None,
    language: str | None,
    encoding: str,
    runs: int,
    page: Place | None,
) -> Inputs:
    """Read and check everything, so that no mistake is found only after the slow work."""
    check_language(language)
    given = [("the reference", reference), ("the source", source)]
    given += [(f"reference {n}", text) for n, text in enumerate(several(extra_references), 2)]
    columns: dict[str, Column] = {}
    for name, text in given:
        if text is not None:
            columns[name] = read_text(text, name, encoding, next(iter(columns.values()), None))
    if not columns:
        raise PlaitError("Give a reference, or else the source with --source.")
    first = next(iter(columns.values()))
    named = name_outputs(outputs, first)
    systems = [read_text(text, name, encoding, like=first) for name, text in named.items()]
    if runs < 1 or len(systems) % runs:
        raise PlaitError(
            f"{len(systems)} outputs do not make systems of {runs} runs each. "
            "List each system's runs together, the same number for every system."
        )
    if page:
        check_page(Path(page), (column.path for column in (*columns.values(), *systems)))

    original = columns.pop("the source", None)
    references, names = list(columns.values()), [system.name for system in systems]
    texts = Texts(
        [column.lines for column in references],
        [column.lines for column in systems],
        language,
        original.lines if original else None,
    )
    return Inputs(references, names, texts, cautions(texts, names), runs, encoding)


def check_language(language: str | None) -> None:
    if language is not None and not re.fullmatch("[a-z]{2,3}", primary(language)):
        raise PlaitError(f"{language!r} is not a language code. Use one such as en, tr or zh-TW.")


def read_text(text: Text, name: str, encoding: str, like: Column | None = None) -> Column:
    """A string or a path names a file; a list holds sentences, as many as `like` has."""
    if isinstance(text, str) and not _is_file(text) and not FILE_NAME.fullmatch(text):
        raise PlaitError(f"There is no file {text!r}. To give a sentence, put it in a list.")
    if isinstance(text, str | os.PathLike):
        column = Column(name, read_lines(Path(text), encoding), Path(text))
    else:
        column = Column(name, _in_order(text, name))
        for number, line in enumerate(column.lines, 1):
            if not isinstance(line, str):
                raise PlaitError(
                    f"{name}, sentence {number}: found {type(line).__name__}, not str. Give one "
                    "file or one list of sentences; further references go in extra_references."
                )
    if like is None and not any(map(str.strip, column.lines)):
        raise PlaitError(f"{column} is empty. Give a text with one sentence on each line.")
    if like is not None and len(column.lines) != len(like.lines):
        count = "1 line" if len(column.lines) == 1 else f"{len(column.lines)} lines"
        raise PlaitError(
            f"{column} has {count}, but {like} has {len(like.lines)}. "
            "Each sentence needs one line in both, in the same order."
        )
    return column


def name_outputs(arguments: Iterable[Outputs], reference: Column) -> dict[str, Text]:
    """Every system's output, each under a name of its own."""
    given = [each for argument in arguments for each in _systems(argument, reference)]
    if not given:
        raise PlaitError("There is no output to score. Give at least one after the reference.")
    short = _short_names([path for _, text in given if (path := _named_file(text))])
    texts: dict[str, Text] = {}
    for number, (name, text) in enumerate(given, 1):
        if name is None:
            name = short[path] if (path := _named_file(text)) else f"output {number}"
        while name in texts:
            name = f"{name} ({number})"
        texts[name] = text
    return texts


def check_page(page: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse a name for a page that cannot be written, or that would destroy something."""
    if page.is_dir() or not page.parent.is_dir():
        raise PlaitError(f"{page}: name a file in a folder that exists, such as report.html.")
    if page.exists() and any(path and page.samefile(path) for path in inputs):
        raise PlaitError(f"{page} is one of the inputs. Choose another name for the page.")
    # `--html out/*.txt`, with the page's name forgotten, would otherwise destroy the first match.
    if page.exists() and page.suffix.lower() not in (".html", ".htm") and page.stat().st_size:
        raise PlaitError(f"{page} exists and is not a web page. Choose a name ending in .html.")


def _systems(argument: Outputs, reference: Column) -> list[tuple[str | None, Text]]:
    if isinstance(argument, str | os.PathLike):
        return [(None, argument)]
    if isinstance(argument, Mapping):
        return [(str(name), text) for name, text in argument.items()]
    items = _in_order(argument, "an output")
    return [(None, item) for item in (items if _are_systems(items, reference) else [items])]


def _are_systems(items: list[Any], reference: Column) -> bool:
    """Whether a list holds several systems' files or texts, and not one system's sentences."""
    if not all(isinstance(item, str) for item in items):
        return all(isinstance(item, Iterable | os.PathLike) for item in items)
    if len(items) != len(reference.lines):
        return any(map(_is_file, items)) or all(map(FILE_NAME.fullmatch, items))
    if not all(map(_is_file, items)):
        return False
    if reference.path is None:
        raise PlaitError(
            "The outputs could be file names or sentences. "
            "Pass files as Path objects, or sentences as {'name': sentences}."
        )
    return True


def _is_file(name: str) -> bool:
    """True of a pipe too. `Path`'s own tests would raise on a long sentence."""
    return os.path.exists(name) and not Path(name).is_dir()  # noqa: PTH110


def _named_file(text: Text) -> Path | None:
    if isinstance(text, str | os.PathLike) and not NAMELESS.fullmatch(os.fspath(text)):
        return Path(text)
    return None


def _in_order(items: object, name: str) -> list[Any]:
    if not isinstance(items, Iterable) or isinstance(items, Set):
        raise PlaitError(f"{name}: found {type(items).__name__}. Give a file name or a list.")
    return list(items)


def _short_names(paths: list[Path]) -> dict[Path, str]:
    """File names, with as many of their folders as it takes to tell them apart."""
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(set(paths)):
        depth += 1
    return {path: Path(*path.parts[-depth:]).as_posix() for path in paths}
