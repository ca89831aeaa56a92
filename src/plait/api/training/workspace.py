"""The output folder of a training run, and the state that is kept beside it meanwhile."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import filelock

from plait.errors import PlaitError
from plait.recipes import folder
from plait.recipes.card import CARD, PLAIN_FILES, Card

_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}  # left by file managers
_LOCK, _RUN, _STATE, _NEW, _OLD = "lock", "run.txt", "state", "new", "old"


class Workspace:
    """`MODEL` is written whole or not at all. `MODEL.training` exists until the run finishes."""

    def __init__(self, output: Path, overwrite: bool) -> None:
        self.name, self.overwrite = output, overwrite
        self.output = output.resolve()
        if os.path.ismount(self.output) or self.output == Path.cwd():
            raise PlaitError(f"{output} cannot be replaced. Name a folder inside it with -o.")
        self.rejects = self.output.with_name(f"{self.output.name}.rejects.jsonl")
        self._beside = self.output.with_name(f"{self.output.name}.training")
        self.scratch = self._beside / _STATE
        self._lock = filelock.FileLock(self._beside / _LOCK, blocking=False)

    def reserve(self) -> None:
        """Take the folder for this process, unless it holds files that are not a model's."""
        self._refuse_strangers()
        if _names(self._beside) - {_LOCK, _RUN, _STATE, _NEW, _OLD}:
            raise PlaitError(f"{self._beside} holds other files. Move it, or choose another -o.")
        self._beside.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise PlaitError(
                f"Another run is training {self.name}. Wait for it, or choose another -o."
            ) from None

    def claim(self, fingerprint: str) -> bool:
        """Make ready for the run with this fingerprint. False if it has already finished."""
        card, run = Card.find(self.output), self._beside / _RUN
        if _names(self.output) and not self.overwrite:
            if not card or card.fingerprint != fingerprint:
                raise PlaitError(
                    f"{self.name} holds a model from other data or settings. "
                    "Choose another -o, or add --overwrite."
                )
            if card.finished:
                if run.exists() and run.read_text() == fingerprint:  # killed while tidying up
                    shutil.rmtree(self.scratch, ignore_errors=True)
                return False
        for leftover in self.scratch.rglob("*.tmp"):  # from a run that was killed while saving
            leftover.unlink()
        if not _names(self.scratch):
            run.write_text(fingerprint)
        elif not run.exists() or run.read_text() != fingerprint:
            if not self.overwrite:
                raise PlaitError(
                    f"{self.name} has an unfinished run with other data or settings. Repeat its "
                    "command to resume it, choose another -o, or add --overwrite."
                )
            shutil.rmtree(self.scratch)
            run.write_text(fingerprint)
        self.scratch.mkdir(exist_ok=True)
        return True

    def publish(self, files: dict[str, bytes], finished: bool) -> None:
        """Make `files` the model folder. A finished run's checkpoints are then deleted."""
        new, old = self._beside / _NEW, self._beside / _OLD
        for leftover in new, old:
            shutil.rmtree(leftover, ignore_errors=True)
        folder.write(files, new)
        if self.output.exists():
            self.output.rename(old)
        new.rename(self.output)
        # Last, so that a rename that fails cannot leave them in a folder that is then deleted.
        for path in list(_strangers(old)):  # put there while we trained
            (self.output / path).parent.mkdir(parents=True, exist_ok=True)
            (old / path).rename(self.output / path)
        shutil.rmtree(old, ignore_errors=True)
        if finished:
            shutil.rmtree(self.scratch)

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *error: object) -> None:
        if self._lock.is_locked:
            resumable = bool(_names(self.scratch))
            self._lock.release()
            if not resumable:
                shutil.rmtree(self._beside, ignore_errors=True)

    def _refuse_strangers(self) -> None:
        if self.output.is_file():
            raise PlaitError(f"{self.name} is a file. Name a folder with -o.")
        if stranger := next(_strangers(self.output), None):
            raise PlaitError(
                f"{self.name} holds {stranger}, which is no part of a model. "
                "Choose a new or empty folder with -o."
            )


def _strangers(model: Path) -> Iterator[Path]:
    """The files and folders in a model folder that Plait did not write, relative to it."""
    card = Card.find(model)
    is_model = {folder.MANIFEST, CARD} <= _names(model)
    own = set(map(Path, card.files if card else PLAIN_FILES)) if is_model else set()
    homes = {parent for path in own for parent in path.parents} | {Path()}
    for home in sorted(homes):
        inside = (home / name for name in sorted(_names(model / home)))
        yield from (path for path in inside if path not in own | homes)


def _names(place: Path) -> set[str]:
    """What a folder holds: nothing, if it does not exist."""
    return {path.name for path in place.glob("*")} - _LITTER
