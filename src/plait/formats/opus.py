"""Corpora from OPUS, downloaded once and kept in the cache."""

import codecs
import os
import re
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote, urlsplit
from urllib.request import urlopen

import msgspec
from filelock import FileLock

from plait.cache import cache_folder
from plait.errors import PlaitError, require
from plait.formats.archives import DamagedArchiveError, open_archive
from plait.formats.lines import CHUNK_BYTES
from plait.formats.rows import Request
from plait.text.labels import by_language, closeness

PREFIX = "opus:"
PUBLIC_API = "https://opus.nlpl.eu/opusapi"
MAX_BYTES = 2 << 30  # packed; the corpus is then held in memory
TIMEOUT = 60  # seconds of silence

_NAME = re.compile(rf"{PREFIX}(\w[\w.+-]{{0,99}})(?:@(\w[\w.+-]{{0,49}}))?", re.ASCII)


class _Package(msgspec.Struct):
    """One download, as the API describes it."""

    source: str
    target: str
    version: str
    url: str
    size: int  # in kilobytes


def fetch(name: str, request: Request, notes: list[str]) -> tuple[Path, Path]:
    """The source and target files of `opus:NAME` or `opus:NAME@RELEASE`."""
    if not (named := _NAME.fullmatch(name)):
        raise PlaitError(f"{name}: write opus:NAME or opus:NAME@RELEASE, as in opus:Tatoeba.")
    corpus, release = named[1], named[2] or "latest"
    api = os.environ.get("PLAIT_OPUS") or PUBLIC_API
    codes = _safe(request.source), _safe(request.target)
    server = _safe(urlsplit(api).netloc.rpartition("@")[2])
    folder = cache_folder() / "opus" / server / f"{corpus}@{release}.{'.'.join(sorted(codes))}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):  # every process of a run asks at once
        if not folder.is_dir():
            with _reaching(api, name), TemporaryDirectory(dir=folder.parent) as temporary:
                work = Path(temporary)
                sides, package = _look_up(api, corpus, release, request, work)
                _download(package, work / "package.zip", name)
                files = dict(zip(sides, (f"{corpus}.{code}" for code in codes), strict=True))
                _unpack(work / "package.zip", files, work / "corpus")
                (work / "corpus" / "RELEASE").write_text(package.version, encoding="utf-8")
                (work / "corpus").rename(folder)
    version = (folder / "RELEASE").read_text(encoding="utf-8")
    notes.append(f"{name} is release {version}, kept with its terms of use in {folder}.")
    return folder / f"{corpus}.{codes[0]}", folder / f"{corpus}.{codes[1]}"


def _look_up(
    api: str, corpus: str, release: str, request: Request, work: Path
) -> tuple[list[str], _Package]:
    """OPUS's own codes for the source and the target, and their plain-text package."""

    def ask(key: str, more: str, **query: str | None) -> Any:
        client = require("opustools", "opus").OpusGet(
            directory=quote(corpus), download_dir=str(work), **query
        )
        # It has no setting for the server, and it cuts the last character off an address.
        return client.get_response(f"{api}?{client.url.partition('?')[2]}{more}")[key]

    answer = ask("languages", "languages=True&", release=None, preprocess=None)
    if not (languages := msgspec.convert(answer, list[str])):
        raise PlaitError(f"OPUS has no corpus called {corpus}. Check its spelling and capitals.")
    if not (places := by_language(languages, request.source, request.target)):
        ours = request.source, request.target
        near = [code for code in languages if any(closeness(code, side) for side in ours)]
        raise PlaitError(
            f"{PREFIX}{corpus} has {', '.join(near) or 'neither'} for {' and '.join(ours)}. "
            "Give --from and --to one of its codes each, or name another corpus."
        )
    sides = [languages[place] for place in places]
    source, target = map(quote, sides)

    def packages(release: str | None) -> list[_Package]:
        query = {"source": source, "target": target, "release": release, "preprocess": "moses"}
        found = msgspec.convert(ask("corpora", "", **query), list[_Package], strict=False)
        return [package for package in found if {package.source, package.target} == set(sides)]

    if found := packages(quote(release)):
        return sides, found[0]
    others = ", ".join(f"{PREFIX}{corpus}@{package.version}" for package in packages(None))
    raise PlaitError(
        f"{PREFIX}{corpus} has no plain text for {' with '.join(sides)} in the release "
        f"'{release}'. Name another corpus{others and f', or one of {others}'}."
    )


def _download(package: _Package, path: Path, name: str) -> None:
    too_large = PlaitError(
        f"{name} is over {MAX_BYTES >> 30} GiB packed, too much to hold in memory. "
        "Download it with opus_get, and name a part of it."
    )
    if package.size << 10 > MAX_BYTES:
        raise too_large
    if urlsplit(package.url).scheme not in ("http", "https"):
        raise ValueError("it gave a file's address that is not on the web")
    with urlopen(package.url) as response, path.open("wb") as file:
        while chunk := response.read(CHUNK_BYTES):
            file.write(chunk)
            if file.tell() > MAX_BYTES:
                raise too_large


def _unpack(package: Path, files: dict[str, str], folder: Path) -> None:
    """Write each language's text to the file named for it. No name comes from the archive."""
    folder.mkdir()
    with open_archive(package, 8 * MAX_BYTES) as archive:
        members = {name.rpartition(".")[2]: name for name in archive.namelist()}
        if not files.keys() <= members.keys():
            raise ValueError("its package lacks one of the languages")
        for ending, name in (files | {"README": "README", "LICENSE": "LICENSE"}).items():
            if ending in members:
                with archive.open(members[ending]) as packed, (folder / name).open("wb") as file:
                    file.write(codecs.BOM_UTF8)  # --encoding is for the user's own files
                    shutil.copyfileobj(packed, file)


@contextmanager
def _reaching(api: str, name: str) -> Iterator[None]:
    before = socket.getdefaulttimeout()
    socket.setdefaulttimeout(TIMEOUT)  # opustools would wait for ever
    try:
        yield
    except DamagedArchiveError as error:
        raise PlaitError(f"{name}: the download was cut short or damaged. Try again.") from error
    except (OSError, HTTPException, KeyError, TypeError, ValueError, msgspec.MsgspecError) as error:
        raise PlaitError(
            f"{name} could not be fetched from {api} ({error!s:.100}). "
            "Try again, or set PLAIT_OPUS to the address of a mirror's API."
        ) from error
    finally:
        socket.setdefaulttimeout(before)


def _safe(text: str) -> str:
    return re.sub(r"[^\w.-]", "_", text)
