"""Two text files in which line n of one translates line n of the other."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from plait.errors import PlaitError
from plait.formats.rows import Request, Row


def read_paired(source: Path, target: Path, request: Request) -> Iterator[Row]:
    sides = zip_longest(request.lines(source), request.lines(target))
    for line, (left, right) in enumerate(sides, 1):
        if left is not None and right is not None:
            yield line, left, right, ""
        elif (left or right or "").strip():  # blank lines after the last pair shift nothing
            counts = [sum(1 for _ in request.lines(path)) for path in (source, target)]
            raise PlaitError(
                f"{source} has {counts[0]} lines but {target} has {counts[1]}. "
                "Each line must translate the same line of the other file: find where they part."
            )
