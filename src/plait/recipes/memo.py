"""Doing nothing twice while a plan is trained: neither a view's translations, nor its training."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from plait.cache import cache_folder, digest, remembered
from plait.errors import PlaitError
from plait.formats.atomic import new_folder
from plait.recipes import folder
from plait.system import Candidate, Machine, Part, Reader, System, Views


def recall(name: str, machine: Machine) -> Part | None:
    """The part that was stored under this name. A damaged one is forgotten."""
    if not (home := cache_folder() / name).exists():
        return None
    try:
        return folder.load_part(home, machine)
    except PlaitError:
        shutil.rmtree(home)
        return None


def store(name: str, part: Part) -> None:
    home = cache_folder() / name
    try:
        with new_folder(home) as new:
            new.chmod(0o700)
            folder.write(folder.files(part), new)
    except PlaitError, OSError:
        if not home.exists():  # if it does, another run has finished the same one meanwhile
            raise


class Remembered(Reader):
    """A system whose best translations are cached by its content and theirs.

    Longer lists are only wanted for the dev set, and are kept in memory.
    """

    def __init__(self, system: System) -> None:
        self.system, self.translates = system, system.translates
        self._lists: dict[int, dict[str, list[Candidate]]] = defaultdict(dict)  # by count

    @property
    def reads(self) -> Sequence[str]:
        return self.system.reads

    @cached_property
    def _name(self) -> str:
        return digest(folder.files(self.system))

    def propose_from(
        self, views: Views, beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        def propose(rows: list[int]) -> list[list[Candidate]]:
            some = {name: [views[name][row] for row in rows] for name in self.reads}
            return self.system.propose_from(some, None, count)

        keys = ["\n".join(row) for row in zip(*(views[name] for name in self.reads), strict=True)]
        if count == 1:
            texts = remembered(self._name, keys, lambda rows: [best for best, *_ in propose(rows)])
            return [[Candidate(text, 1.0)] for text in texts]
        known = self._lists[count]
        if new := {key: row for row, key in enumerate(keys) if key not in known}:
            known.update(zip(new, propose(list(new.values())), strict=True))
        return [known[key] for key in keys]
