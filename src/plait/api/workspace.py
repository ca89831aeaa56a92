"""The output folder of a training run, and the state that is kept beside it meanwhile."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import filelock
import msgspec

from plait.errors import PlaitError
from plait.formats.atomic import replacing
from plait.neural.system import SUBWORDS, WEIGHTS
from plait.recipes.card import CARD, PAGE, Card
from plait.recipes.folder import MANIFEST, PROFILE

_MODEL_FILES = {MANIFEST, PROFILE, WEIGHTS, SUBWORDS, CARD, PAGE}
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
        card, run = self._card(), self._beside / _RUN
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
        for leftover in self.scratch.glob("*.tmp"):  # from a run that was killed while saving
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
        for folder in new, old:
            shutil.rmtree(folder, ignore_errors=True)
        new.mkdir()
        for name, content in files.items():
            with replacing(new / name) as temporary:
                temporary.write_bytes(content)
        if self.output.exists():
            self.output.rename(old)
        new.rename(self.output)
        # Last, so that a rename that fails cannot leave them in a folder that is then deleted.
        for name in _names(old) - _MODEL_FILES:  # put there while we trained
            (old / name).rename(self.output / name)
        shutil.rmtree(old, ignore_errors=True)
        if finished:
            shutil.rmtree(self.scratch)

    def __enter__(self) -> "Workspace":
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
        names = _names(self.output)
        if strangers := names - _MODEL_FILES if {MANIFEST, CARD} <= names else names:
            raise PlaitError(
                f"{self.name} holds {min(strangers)}, which is no part of a model. "
                "Choose a new or empty folder with -o."
            )

    def _card(self) -> Card | None:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode((self.output / CARD).read_bytes(), type=Card)
        return None


def _names(folder: Path) -> set[str]:
    return {path.name for path in folder.glob("*")} - _LITTER
