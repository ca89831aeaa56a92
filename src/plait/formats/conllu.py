"""CoNLL-U, the format of Universal Dependencies treebanks and of most parsers' output."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from conllu import parse_token_and_metadata
from conllu.exceptions import ParseException

from plait.errors import PlaitError
from plait.formats.lines import iter_lines
from plait.text.trees import Multiword, Tree

_SUFFIXES = ".conllu", ".conllu.gz", ".conll", ".conll.gz"
_SPACES = re.compile("  +")
_FIELDS = "id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"
# Taking apart the columns that are not used would be slow, and could only find fault with them.
_AS_WRITTEN = {name: lambda cells, at: cells[at] for name in _FIELDS if name != "id"}


class Sentence(NamedTuple):
    id: str  # its `sent_id`, or else its number in the file
    text: str
    tree: Tree
    line: int  # where it starts
    rows: str  # as the file has them, with the tags and the comments


def is_named(path: str | os.PathLike[str]) -> bool:
    """Whether its name is that of a CoNLL-U file."""
    return os.fspath(path).lower().endswith(_SUFFIXES)


def within(folder: Path) -> list[Path]:
    """A folder's CoNLL-U files, without hidden ones such as the `._` twins that macOS leaves."""
    return sorted(filter(is_named, folder.glob("[!.]*")))


def read(path: Path) -> list[Sentence]:
    """Every sentence of a file. There is at least one, and each is a sound tree."""
    if not (found := list(sentences(iter_lines(path), str(path)))):
        raise PlaitError(f"{path} has no sentences. Give a CoNLL-U file.")
    return found


def sentences(lines: Iterable[str], name: str) -> Iterator[Sentence]:
    """The sentences in the lines of the file called `name`, read as they are needed."""
    count = 0
    for is_block, block in groupby(enumerate(_rows(lines), 1), lambda row: bool(row[1])):
        numbers, rows = zip(*block, strict=True)
        if any("\r" in row for row in rows):
            raise PlaitError(
                f"{name}, line {numbers[0]}: lines end in CR. Save it with LF or CRLF."
            )
        if not is_block or all(row.startswith("#") for row in rows):
            continue
        count += 1
        try:
            yield _sentence(unicodedata.normalize("NFC", "\n".join(rows)), count, numbers[0])
        except (ParseException, ValueError) as error:
            ids = (row.partition("=")[2].strip() for row in rows if row.startswith("# sent_id"))
            raise PlaitError(
                f"{name}, line {numbers[0]}, sentence {next(ids, count)}: "
                f"{str(error).rstrip('.'):.200}. Correct it, or parse the text again as CoNLL-U."
            ) from None


def _rows(lines: Iterable[str]) -> Iterator[str]:
    """The format is UTF-8 by definition, whatever `--encoding` says of the files beside it."""
    try:
        # Files that were joined with `cat` have a byte-order mark wherever one of them began.
        yield from (line.lstrip("\ufeff").strip("\t\r ") for line in lines)
    except PlaitError as error:
        if not isinstance(error.__cause__, UnicodeDecodeError):
            raise
        place = str(error).rpartition(": ")[0]
        raise PlaitError(f"{place}: CoNLL-U must be UTF-8. Save the file in that.") from error


def _sentence(rows: str, number: int, line: int) -> Sentence:
    if any("\t" not in row and not row.startswith("#") for row in rows.split("\n")):
        raise ValueError("a row has no tabs between its columns")
    # The library would take two spaces, even within a word, for the end of a column.
    parsed = parse_token_and_metadata(_SPACES.sub(" ", rows), _FIELDS, _AS_WRITTEN)
    words: list[dict[str, Any]] = []
    text: list[str] = []
    multiwords, covered = [], 0
    for row in parsed:
        match row["id"]:
            case (_, ".", _):  # an empty node, which is no part of the basic tree
                continue
            case _ if len(row) < len(_FIELDS):
                raise ValueError(f"a row has {len(row)} columns between tabs, and needs 10")
            case _ if not (row["form"].strip() and row["deprel"].strip()):
                raise ValueError("a row's FORM or DEPREL is empty, where it needs at least a _")
            case (first, "-", last):
                multiwords.append(Multiword(first, last, row["form"]))
                covered = last
            case index:
                words.append(row)
                if index != len(words):
                    raise ValueError(f"word {len(words)} is numbered {index or 0}")
                if not row["head"].isdecimal():
                    raise ValueError(f"the head of word {index} is {row['head']!r}, not a number")
                if index <= covered:
                    continue
        text += row["form"], "" if "SpaceAfter=No" in row["misc"].split("|") else " "
    tree = Tree(
        tuple(word["form"] for word in words),
        tuple(int(word["head"]) for word in words),
        tuple(word["deprel"] for word in words),
        tuple(multiwords),
    )
    _check(tree.heads)
    name, raw = parsed.metadata.get("sent_id"), parsed.metadata.get("text")
    return Sentence(name or str(number), raw or "".join(text).strip(), tree, line, rows)


def _check(heads: Sequence[int]) -> None:
    """Every word must lead to the one root."""
    roots = [word for word, head in enumerate(heads, 1) if not head]
    if len(roots) > 1:
        raise ValueError(f"words {roots[0]} and {roots[1]} are both roots")
    reached_from = [-1] + [0] * len(heads)
    for start in range(1, len(heads) + 1):
        word = start
        while not reached_from[word]:
            reached_from[word], word = start, heads[word - 1]
        if reached_from[word] == start:
            raise ValueError(f"the heads form a cycle through word {word}")
    if not roots:
        raise ValueError("it has no words")
