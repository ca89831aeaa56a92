"""Two text files in which line n of one translates line n of the other."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from plait.errors import PlaitError
from plait.formats.lines import iter_lines, read_lines
from plait.formats.rows import Row


def read_paired(source: Path, target: Path, encoding: str) -> Iterator[Row]:
    sides = zip_longest(iter_lines(source, encoding), iter_lines(target, encoding))
    for line, (left, right) in enumerate(sides, 1):
        if left is None or right is None:
            counts = [len(read_lines(path, encoding)) for path in (source, target)]
            raise PlaitError(
                f"{source} has {counts[0]:,} lines but {target} has {counts[1]:,}. "
                "Each line must translate the same line of the other file: find where they part."
            )
        yield line, left, right, ""
