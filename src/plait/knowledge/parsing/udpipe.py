"""A UDPipe 1 model as a part of a model, which keeps it."""

import hashlib
import multiprocessing
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from plait.errors import PlaitError
from plait.knowledge.parsing import engine
from plait.knowledge.parsing.parser import Parser
from plait.settings import Settings
from plait.system import Machine
from plait.text.trees import Tree

_MODEL_FILE = "parser.udpipe"
_BATCH = 32  # sentences that a worker takes at a time


class UDPipeRecipe(Settings, frozen=True):
    sha256: str  # of the model, since UDPipe does not notice all damage


class UDPipe(Parser):
    RECIPE = UDPipeRecipe
    recipe: UDPipeRecipe

    def __init__(self, model: bytes, machine: Machine) -> None:
        """A model that cannot parse raises `ValueError`."""
        self.recipe = UDPipeRecipe(hashlib.sha256(model).hexdigest())
        self._model, self._threads = model, machine.threads
        self._lock = threading.Lock()
        self._pool: Any = None
        self._size, self._owner = 0, os.getpid()
        self._run(["A test."])

    @classmethod
    def load(cls, folder: Path, recipe: UDPipeRecipe, machine: Machine) -> Self:
        try:
            model = (folder / _MODEL_FILE).read_bytes()
        except OSError as error:
            raise ValueError(f"{_MODEL_FILE}: {error.strerror}") from None
        if hashlib.sha256(model).hexdigest() != recipe.sha256:
            raise ValueError(f"{_MODEL_FILE} has changed since it was saved")
        return cls(model, machine)

    def files(self) -> dict[str, bytes]:
        return {_MODEL_FILE: self._model}

    def parse(self, pieces: Sequence[str]) -> list[Tree]:
        try:
            return self._run(pieces)
        except ValueError as error:
            raise PlaitError(f"The parser failed: {error}. Try again, or give another.") from None

    def _run(self, pieces: Sequence[str]) -> list[Tree]:
        batches = [pieces[at : at + _BATCH] for at in range(0, len(pieces), _BATCH)]
        with self._lock:
            # Workers stay for the next call, and there are only as many as a call has had work for.
            size, self._size = self._size, 0
            if self._owner != os.getpid() or size < min(self._threads, len(batches)):
                size, self._owner = min(self._threads, len(batches)), os.getpid()
                self._pool = engine.workers(size, self._model)
            try:
                with engine.using(self._pool):
                    waiting = [self._pool.submit(engine.parse, batch) for batch in batches]
                    trees = [tree for batch in waiting for tree in batch.result()]
            except engine.CRASH:
                raise ValueError("UDPipe crashed on the model, or was killed") from None
            if multiprocessing.parent_process():  # as it ends, it would wait for them for ever
                self._pool.shutdown()
            else:
                self._size = size
        return trees
