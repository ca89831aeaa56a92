"""The pairs of several files in one corpus, each remembering where it came from."""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from plait.formats.locate import Part
from plait.formats.rows import NoPairsError, Request
from plait.text.cleaning import Sieve, normalize
from plait.text.corpus import Corpus


@dataclass(frozen=True)
class Pairs:
    """Normalized text. The sieve starts without the rows that their readers found unfit."""

    sieve: Sieve
    parts: list[Part]
    ends: list[int]  # the row after each part's last
    lines: array[int]

    def reject(self, row: int, reason: str) -> dict[str, str | int]:
        """A dropped pair as the rejects file shows it."""
        part = self.parts[bisect_right(self.ends, row)]
        return {
            "reason": reason,
            **dict(zip(("file", "target_file"), map(str, part.files), strict=False)),
            **({"sheet": part.sheet.name} if part.sheet else {}),
            "line": self.lines[row],
            "source": self.sieve.corpus.source[row],
            "target": self.sieve.corpus.target[row],
        }


def read_pairs(parts: Iterable[Part], request: Request, notes: list[str]) -> Pairs:
    """Read the parts in order. A folder's files in other languages are added to `notes`."""
    sources: list[str] = []
    targets: list[str] = []
    lines = array("L")
    flaws: dict[str, list[int]] = defaultdict(list)
    read, ends = [], []
    for part in parts:
        start = len(lines)
        try:
            for line, source, target, flaw in part.rows(request):
                if flaw:
                    flaws[flaw].append(len(lines))
                lines.append(line)
                sources.append(normalize(source))
                targets.append(normalize(target))
        except NoPairsError as error:
            if not part.in_folder:
                raise
            notes.append(f"Not read: {error}")
            del sources[start:], targets[start:], lines[start:]
            for rows in flaws.values():
                del rows[bisect_right(rows, start - 1) :]
        else:
            read.append(part)
            ends.append(len(lines))
    sieve = Sieve(Corpus.of(sources, targets))
    for flaw, rows in flaws.items():
        sieve.drop(flaw, rows)
    return Pairs(sieve, read, ends, lines)
