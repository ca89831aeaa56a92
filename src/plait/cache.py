"""What took long to compute, such as a corpus's views, kept on disk by its content."""

import hashlib
import importlib.metadata
import os
import sqlite3
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec
import platformdirs

from plait.errors import PlaitError

_CHUNK = 5_000  # sentences between saves, which is the most that a kill can lose


def cache_folder() -> Path:
    """What goes in it holds pieces of the user's text, so only they may read that."""
    folder = Path(os.environ.get("PLAIT_CACHE") or platformdirs.user_cache_dir("plait"))
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()  # now, and not once a system has been trained
    except OSError as error:
        raise PlaitError(
            f"The cache {folder} cannot be written: {error.strerror}. "
            "Set PLAIT_CACHE to another folder."
        ) from error
    return folder


def digest(*values: Any) -> str:
    """A name for these values, the same in every process that runs this version of Plait."""
    hashed = hashlib.sha256(importlib.metadata.version("plait").encode())
    for value in values:
        hashed.update(msgspec.msgpack.encode(value, order="sorted"))
    return hashed.hexdigest()[:32]


def remembered[Content: (bytes, str)](
    name: str, keys: Sequence[str], compute: Callable[[list[int]], Sequence[tuple[Content, float]]]
) -> list[Content]:
    """The text or bytes for each key, from the store called `name`, or else `compute` on its rows.

    A result with no confidence at all is not stored.
    """
    path = cache_folder() / f"{name}.sqlite"
    path.touch(0o600)
    try:
        with closing(sqlite3.connect(path, timeout=60)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS texts (key TEXT PRIMARY KEY, text TEXT)")
            query = "SELECT key, text FROM texts WHERE key = ?"
            with store:
                store.execute("BEGIN")  # one lock for all the look-ups
                known = dict(row for key in keys for row in store.execute(query, (key,)))
            rows = list({key: row for row, key in enumerate(keys) if key not in known}.values())
            for start in range(0, len(rows), _CHUNK):
                some = rows[start : start + _CHUNK]
                found = dict(zip([keys[row] for row in some], compute(some), strict=True))
                known.update((key, text) for key, (text, _) in found.items())
                with store:
                    sound = ((key, text) for key, (text, sure) in found.items() if sure > 0)
                    store.executemany("INSERT OR REPLACE INTO texts VALUES (?, ?)", sound)
    except sqlite3.DatabaseError as error:
        raise PlaitError(
            f"{path}: {error}. It is only a cache: delete it, or set PLAIT_CACHE to another folder."
        ) from error
    return [known[key] for key in keys]
