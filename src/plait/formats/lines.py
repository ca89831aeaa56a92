"""Plain text, one segment a line. Every text format turns its bytes into text here."""

import codecs
import gzip
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, cast

import webencodings

from plait.errors import PlaitError

CHUNK_BYTES = 256 * 1024


def open_bytes(path: Path) -> BinaryIO:
    """Open a file for reading, unpacking it if its name ends in `.gz`."""
    try:
        return cast(BinaryIO, gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb"))
    except OSError as error:
        raise PlaitError(f"{path}: {error.strerror}.") from error


def read_lines(path: Path, encoding: str = "utf-8") -> list[str]:
    """All the lines of a file, without their line ends."""
    return list(iter_lines(path, encoding))


def iter_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """The lines of a file, read as they are needed."""
    with open_bytes(path) as stream:
        for lines in stream_lines(stream, str(path), encoding):
            yield from lines


def stream_lines(stream: BinaryIO, name: str, encoding: str = "utf-8") -> Iterator[list[str]]:
    """The complete lines of each chunk, as soon as it arrives.

    Only LF or CRLF ends a line: `str.splitlines` would also break at CR, U+2028 and others, and
    shift one side of a corpus against the other. A byte-order mark overrides `encoding`.
    """
    decoder = webencodings.IncrementalDecoder(_lookup(encoding), errors="strict")
    unfinished: list[str] = []
    lines_read = bytes_read = 0
    while True:
        chunk = _read_chunk(stream, name)
        bytes_read += len(chunk)
        # The decoder waits for three bytes in case they are a byte-order mark. A whole line is not.
        flush = not chunk or (bytes_read < 3 and chunk.endswith(b"\n"))
        try:
            text = decoder.decode(chunk, final=flush)
        except UnicodeDecodeError as error:
            before, _ = decoder.encoding.codec_info.decode(error.object[: error.start], "replace")
            line = lines_read + before.count("\n") + 1
            raise PlaitError(
                f"{name}, line {line}: this is not {decoder.encoding.name} text. Save the file as "
                "UTF-8, or name its encoding, as in --encoding windows-1252."
            ) from error
        unfinished.append(text)
        if "\n" in text:
            *lines, rest = "".join(unfinished).replace("\r\n", "\n").split("\n")
            unfinished = [rest]
            lines_read += len(lines)
            yield lines
        if not chunk:
            break
    if last := "".join(unfinished):
        yield [last]


def _read_chunk(stream: BinaryIO, name: str) -> bytes:
    # `read1` returns what a pipe holds now; a buffered `read` would wait for a full chunk.
    read = getattr(stream, "read1", stream.read)
    try:
        return read(CHUNK_BYTES)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise PlaitError(
            f"{name}: this is not a whole gzip file. Copy or download it again."
        ) from error


def _lookup(encoding: str) -> webencodings.Encoding:
    # Python's spellings (latin-1, utf_8) are as common as the web's (latin1, utf-8).
    with suppress(LookupError):
        if found := webencodings.lookup(encoding) or webencodings.lookup(
            codecs.lookup(encoding).name
        ):
            return found
    raise PlaitError(
        f"--encoding {encoding} is unknown. Use a name such as utf-8, utf-16le, windows-1252 "
        "or gb18030."
    )
