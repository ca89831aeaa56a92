"""XML from strangers, whole or streamed. Nothing that a file points to is ever opened."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import IO

from lxml import etree

from plait.errors import PlaitError
from plait.formats.lines import open_bytes

type Element = etree._Element

LANG = "{http://www.w3.org/XML/1998/namespace}lang"
MAX_ENTITY = 200  # characters: an entity may stand for a name, but not multiply the file's size

# `huge_tree`, because an sdlxliff file carries the original document as one run of text.
_OPTIONS = {"resolve_entities": "internal", "no_network": True, "huge_tree": True}
_RUNAWAY = re.compile("entity (amplification|reference loop|nesting)")
_REMEDY = "which is unsafe to expand. Write the text in place, and delete each <!ENTITY>."
_PLACE = re.compile(r",? line \d+, column \d+$")


def parse(path: Path) -> etree._ElementTree:
    """The whole file, with its comments, CDATA sections and blank text."""
    with open_bytes(path) as file, _explained(path):
        check_entities(file, path)
        events = etree.iterparse(file, events=(), strip_cdata=False, **_OPTIONS)
        next(events, None)  # no events were asked for, so this reads to the end
        return events.root.getroottree()


def stream(path: Path, *names: str) -> Iterator[Element]:
    """The outermost elements that have one of these names, in any namespace, in flat memory.

    Each comes with its ancestors and their attributes, and is emptied when the next is asked for.
    """
    with open_bytes(path) as file:
        yield from stream_file(file, path, *names)


def stream_file(file: IO[bytes], path: Path, *names: str) -> Iterator[Element]:
    """`stream` for a file that is already open, such as a member of an archive."""
    tags = [f"{{*}}{name}" for name in names]
    with _explained(path):
        check_entities(file, path)
        events = etree.iterparse(file, tag=tags, remove_comments=True, remove_pis=True, **_OPTIONS)
        for _, element in events:
            lineage = [element, *element.iterancestors()]
            if any(name_of(ancestor) in names for ancestor in lineage[1:]):
                continue
            yield element
            element.clear(keep_tail=True)
            for child, parent in pairwise(lineage):
                while child.getprevious() is not None:
                    del parent[0]


def name_of(element: Element) -> str:
    """An element's name without its namespace."""
    return str(element.tag).rpartition("}")[2]


def check_entities(file: IO[bytes], path: Path) -> None:
    """Refuse entities that are anything but a few words, before any is expanded. Rewinds `file`."""
    with _explained(path):
        events = etree.iterparse(file, events=["start"], resolve_entities=False, no_network=True)
        _, root = next(events)
    declared = root.getroottree().docinfo.internalDTD
    for entity in declared.iterentities() if declared is not None else ():
        text = entity.content or ""
        if entity.system_url is not None:
            fault = "is external: it names another file"
        elif "&" in text or "<" in text:
            fault = "is nested: it holds other entities or markup"
        elif len(text) > MAX_ENTITY:
            fault = f"is over {MAX_ENTITY} characters long"
        else:
            continue
        raise PlaitError(
            f"{path}, before line {root.sourceline}: the XML entity {entity.name:.40} {fault}, "
            + _REMEDY
        )
    file.seek(0)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        if _RUNAWAY.search(error.msg or ""):  # the parser's own guard was quicker than ours
            raise PlaitError(
                f"{path}: its XML entities are nested or too long, {_REMEDY}"
            ) from error
        reason = " ".join(_PLACE.sub("", error.msg or "").split())
        raise PlaitError(
            f"{path}, line {error.lineno or 1}: this is not well-formed XML ({reason:.120}). "
            "Repair it, or export it again."
        ) from error
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise PlaitError(f"{path} is damaged or cut short. Copy or download it again.") from error
