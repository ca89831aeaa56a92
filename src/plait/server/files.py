"""Uploaded documents. One is on disk only while it is translated, and its result is in memory."""

import asyncio
import re
import secrets
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from starlette.datastructures import UploadFile

from plait.api import documents
from plait.documents.profile import Profile
from plait.documents.translator import Translator
from plait.errors import PlaitError
from plait.server import limits
from plait.server.limits import Busy, Refusal, TooLarge
from plait.system import Candidate, System

_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"|?*\u202a-\u202e\u2066-\u2069]')  # in a file's name
_OVERHEAD = 10_000  # bytes added to the size of a kept file, so that tiny ones are bounded too


class File(NamedTuple):
    name: PureWindowsPath  # which knows both kinds of slash
    content: bytes

    @classmethod
    async def of(cls, upload: object) -> File:
        if not isinstance(upload, UploadFile):
            raise Refusal("Send the document as the `file` of a multipart form.")
        name = PureWindowsPath(PureWindowsPath(upload.filename or "").name[-200:])
        if name.suffix.lower() not in documents.SUFFIXES:
            raise Refusal(f"{name}: the server translates only {', '.join(documents.SUFFIXES)}.")
        if (upload.size or 0) > limits.FILE_BYTES:
            raise TooLarge
        return cls(name, await upload.read())


class _Listener(System):
    """Notes the first sentences that it is given, and changes none."""

    def __init__(self) -> None:
        self.heard: list[str] = []

    def propose(
        self, sentences: Sequence[str], beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        self.heard = [*self.heard, *sentences][:100]
        return [[Candidate(sentence, 1.0)] for sentence in sentences]


class Files:
    """Translates files one at a time, and keeps each result for whoever has its token."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "plait-files")
        self._kept: dict[str, File] = {}
        self._waiting = self._bytes = 0

    async def translate(self, translator: Translator, file: File) -> str:
        """Gives the token."""
        result, token = await self._run(translator, file), secrets.token_urlsafe(24)
        self._kept[token] = result
        self._bytes += len(result.content) + _OVERHEAD
        asyncio.get_running_loop().call_later(60 * limits.KEPT_MINUTES, self._forget, token)
        return token

    async def text_of(self, file: File, target: str) -> str:
        """What would be translated, without the markup and headers around it."""
        listener = _Listener()
        await self._run(Translator(listener, Profile.blank("und", target)), file)
        return " ".join(listener.heard)

    async def _run(self, translator: Translator, file: File) -> File:
        if self._waiting >= limits.WAITING_FILES or self._bytes >= limits.KEPT_BYTES:
            raise Busy("files")
        self._waiting += 1
        try:
            return await asyncio.wrap_future(self._thread.submit(_translated, translator, file))
        finally:
            self._waiting -= 1

    def get(self, token: str) -> File:
        if token not in self._kept:
            raise Refusal(
                f"There is no such file. A translation is kept for {limits.KEPT_MINUTES} minutes."
            )
        return self._kept[token]

    def _forget(self, token: str) -> None:
        self._bytes -= len(self._kept.pop(token).content) + _OVERHEAD

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)


def _translated(translator: Translator, file: File) -> File:
    name = file.name
    with TemporaryDirectory(prefix="plait-") as folder:  # which only this user can read
        source, output = (Path(folder, stem + name.suffix.lower()) for stem in ("in", "out"))
        source.write_bytes(file.content)
        try:
            documents.translate_file(translator, source, output)
        except PlaitError as error:
            message = str(error).replace(str(source), str(name)).replace(str(output), str(name))
            raise Refusal(message) from error
        renamed = _UNSAFE.sub("_", f"{name.stem}.{translator.profile.target}{name.suffix}")
        return File(PureWindowsPath(renamed), output.read_bytes())
