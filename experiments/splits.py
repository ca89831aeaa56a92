"""A corpus in memory, so that an experiment can cut it, turn it round or respell it."""

import gzip
import hashlib
import json
import random
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from plait import PlaitError

Pairs = list[tuple[str, str]]

PARTS = "train", "dev", "test"


@dataclass(frozen=True)
class Splits:
    source: str
    target: str
    train: Pairs
    dev: Pairs
    test: Pairs

    @classmethod
    def read(cls, folder: Path, source: str, target: str) -> Splits:
        """From `train`, `dev` and `test`, each a file for each language, gzipped or not."""
        return cls(source, target, *(_pairs(folder / part, source, target) for part in PARTS))

    @cached_property
    def name(self) -> str:
        """The same for the same text."""
        return f"{self.source}-{self.target}-{digest([self.train, self.dev, self.test])}"

    @property
    def references(self) -> list[str]:
        return [target for _, target in self.test]

    def each(self, change: Callable[[Pairs], Pairs]) -> Splits:
        return replace(self, train=change(self.train), dev=change(self.dev), test=change(self.test))

    def reversed(self) -> Splits:
        turned = self.each(lambda pairs: [(target, source) for source, target in pairs])
        return replace(turned, source=self.target, target=self.source)

    def at_most(
        self, train: int | None = None, dev: int | None = None, test: int | None = None
    ) -> Splits:
        parts = sample(self.train, train), sample(self.dev, dev), sample(self.test, test)
        return Splits(self.source, self.target, *parts)

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for part, pairs in zip(PARTS, (self.train, self.dev, self.test), strict=True):
            for side, language in enumerate((self.source, self.target)):
                if not (path := folder / f"{part}.{language}").exists():
                    save(path, "".join(f"{pair[side]}\n" for pair in pairs))


def sample(pairs: Pairs, count: int | None) -> Pairs:
    """At most so many pairs, the same ones every time."""
    return pairs if count is None or count >= len(pairs) else random.Random(0).sample(pairs, count)


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def save(path: Path, text: str) -> None:
    """Whole or not at all, since a file that exists is taken to be finished."""
    unfinished = path.with_name(f"{path.name}.tmp")
    unfinished.write_bytes(text.encode())
    unfinished.replace(path)


def _pairs(prefix: Path, source: str, target: str) -> Pairs:
    sources, targets = _lines(f"{prefix}.{source}"), _lines(f"{prefix}.{target}")
    if len(sources) != len(targets):
        raise PlaitError(
            f"{prefix}.{source} has {len(sources):,} lines, but {prefix}.{target} has "
            f"{len(targets):,}. Each sentence needs one line in both."
        )
    return list(zip(sources, targets, strict=True))


def _lines(name: str) -> list[str]:
    plain, packed = Path(name), Path(f"{name}.gz")
    if not (plain.is_file() or packed.is_file()):
        raise PlaitError(f"There is no {plain}. Name a folder with train, dev and test files.")
    try:
        data = plain.read_bytes() if plain.is_file() else gzip.decompress(packed.read_bytes())
        text = data.decode("utf-8-sig")
    except (OSError, EOFError, zlib.error, UnicodeDecodeError) as error:
        raise PlaitError(f"{name}: {error}. Save it as UTF-8, with one sentence a line.") from error
    return [line.strip() for line in text.removesuffix("\n").split("\n")]
