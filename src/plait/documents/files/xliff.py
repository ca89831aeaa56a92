"""XLIFF 1.2, with Trados's segments, and XLIFF 2."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import regex
from lxml import etree

from plait.documents.files.messages import Message
from plait.documents.files.passages import Code, Passage, Role, Task, write
from plait.documents.files.saved import newline_of
from plait.errors import PlaitError
from plait.formats import xml
from plait.formats.lines import open_bytes
from plait.formats.xliff import marked_segments, trados_records
from plait.formats.xml import Element, name_of

_AROUND = "g", "mrk", "pc"  # the other inline elements hold no text of the sentence
_STARTS, _ENDS = ("bpt", "bx", "sc", "sm"), ("ept", "ex", "ec", "em")
_LINE_BREAKS = "lb", "x-br", "xlf:lb"
_HALF = regex.compile(r"(START|CLOSE)_(\w+?)(?:_\d+)?")  # the id of Angular's <x/> for a tag
_UNTRANSLATED = "new", "needs-translation", "initial"
_NOT_XML = regex.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_HERE = "\ufffe"  # marks the place of an element in text, since no XML holds it
_DEEPEST = 100
_DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'

_Identity = tuple[str, str | None]  # an element's name and id


class _Gap(NamedTuple):
    """A segment with no translation yet."""

    unit: Element  # a trans-unit, or in XLIFF 2 a segment
    source: Element
    target: Element
    elements: Counter[_Identity]  # in the unit's whole target
    record: Element | None = None  # Trados's


def translate(path: Path, task: Task) -> bytes:
    tree = xml.parse(path)
    with open_bytes(path) as file:
        data = file.read()
    if name_of(root := tree.getroot()) != "xliff":
        raise PlaitError(f"{path} is not XLIFF: it begins with <{name_of(root):.40}>.")
    if deep := root.xpath("/*" * (_DEEPEST + 1)):
        raise PlaitError(
            f"{path}, line {deep[0].sourceline}: elements are nested over {_DEEPEST} deep. "
            "Export it again."
        )
    is_second = root.get("version", "").startswith("2")
    for holder in [root] if is_second else root.iterfind("{*}file"):
        _set_language(holder, "trgLang" if is_second else "target-language", path, task)
    units = root.iterfind(".//{*}unit/{*}segment" if is_second else ".//{*}trans-unit")
    if not (gaps := [gap for unit in list(units) for gap in _gaps(unit)]):
        return data
    contents = [_Content(gap, task.translator.memory) for gap in gaps]
    passages = task.translate([content.passage for content in contents])
    for gap, content, passage in zip(gaps, contents, passages, strict=True):
        _fill(gap.target, content.safe(passage))
        _mark(gap, is_second, task)
    # A CR in the text is written as a reference, so each line end here is the file's own.
    written = _DECLARATION + etree.tostring(tree, encoding="utf-8") + b"\n"
    return bytes(written.replace(b"\n", newline_of(data).encode()))


def _set_language(holder: Element, attribute: str, path: Path, task: Task) -> None:
    language = holder.get(attribute, "")
    if task.is_other_language(language) and any(
        _text(target) and not _is_copy(target) for target in holder.iter("{*}target")
    ):
        raise PlaitError(
            f"{path}, line {holder.sourceline}: this holds translations into {language:.20}, and "
            f"this model writes {task.target}. Export it without them, or correct {attribute}."
        )
    if task.target and (not language or task.is_other_language(language)):
        holder.set(attribute, task.target.replace("_", "-"))


def _gaps(unit: Element) -> Iterator[_Gap]:
    """Adds an empty target where there is none."""
    source, segmented, target = (unit.find(f"{{*}}{n}") for n in ("source", "seg-source", "target"))
    if source is None or _is_locked(unit) or not _text(source):
        return
    pieces = marked_segments(segmented)
    is_new = target is None or not _text(target) or _is_copy(target)
    if target is None:
        target = unit.makeelement(source.tag.removesuffix("source") + "target")
        last = source if segmented is None else segmented
        last.addnext(target)
        target.tail, last.tail = last.tail, unit.text if (unit.text or "").isspace() else None
    if segmented is None or not pieces:
        if is_new:
            yield _Gap(unit, source, target, _identities(target))
        return
    if is_new and not marked_segments(target):
        target.text, target[:] = segmented.text, [deepcopy(child) for child in segmented]
    records, elements = trados_records(unit), _identities(target)
    for name, piece in marked_segments(target).items():
        record = records.get(name)
        is_locked = record is not None and record.get("locked") == "true"
        is_wanted = name in pieces and _text(pieces[name]) and not is_locked
        if is_wanted and (is_new or not _text(piece)):
            yield _Gap(unit, pieces[name], piece, elements, record)


def _is_locked(unit: Element) -> bool:
    says = (one.get("translate") for one in (unit, *unit.iterancestors()))
    return next(filter(None, says), "yes") == "no" or unit.get("approved") == "yes"


def _is_copy(target: Element) -> bool:
    """Some tools fill a target with the source, and say that it is still to be translated."""
    unit = target.getparent()
    source = unit.find("{*}source")
    is_waiting = (target.get("state") or unit.get("state")) in _UNTRANSLATED
    return is_waiting and source is not None and _text(source) == _text(target)


def _text(element: Element) -> str:
    inside = (_text(child) for child in element if name_of(child) in _AROUND)
    return "".join([element.text or "", *inside, *(child.tail or "" for child in element)]).strip()


class _Content:
    """A source as a passage. The elements are codes, and the text between them a message."""

    def __init__(self, gap: _Gap, memory: Container[str]) -> None:
        self._in_unit, self._in_segment = gap.elements, _identities(gap.target)
        parts = list(self._parts(gap.source))
        codes = (part for part in parts if isinstance(part, Code))
        whole_text = "".join(p if isinstance(p, str) else _HERE for p in parts)
        self._message = Message(whole_text, memory=memory)
        self.passage: Passage = []
        for part in self._message.passage:
            for text in filter(None, re.split(f"({_HERE})", write([part], str))):
                piece = text if isinstance(part, str) else replace(part, raw=text)
                self.passage.append(next(codes) if text == _HERE else piece)

    def safe(self, translation: Passage) -> Passage:
        return self._message.safe(translation)

    def _parts(self, element: Element) -> Iterator[str | Code]:
        yield element.text or ""
        for child in element:
            name = name_of(child)
            is_kept = child.get("translate") == "no" or child.get("mtype") == "protected"
            link = child.get("startRef") or child.get("rid") or child.get("id") or ""
            if name in _AROUND and not is_kept:
                yield Code(Role.OPEN, child, name)
                yield from self._parts(child)
                yield Code(Role.CLOSE, None, name)
            elif name in _STARTS or name in _ENDS:
                yield Code(Role.OPEN if name in _STARTS else Role.CLOSE, [child], f"#{link}")
            elif half := _HALF.fullmatch(link):
                yield Code(Role.OPEN if half[1] == "START" else Role.CLOSE, [child], half[2])
            elif name == "it" or (child.get("ctype") or child.get("subType")) in _LINE_BREAKS:
                yield Code(Role.BREAK, [child])
            elif not self._is_outside(child):
                yield Code(Role.WORD if isinstance(child.tag, str) else Role.MARK, [child])
            yield child.tail or ""

    def _is_outside(self, code: Element) -> bool:
        """Trados moves a code at the edge of a segment out of it, and it must not come twice."""
        identity = name_of(code), code.get("id")
        return bool(code.get("id")) and self._in_unit[identity] > self._in_segment[identity]


def _identities(holder: Element) -> Counter[_Identity]:
    return Counter((name_of(element), element.get("id")) for element in holder.iter())


def _fill(target: Element, passage: Passage) -> None:
    """A code's `raw` is text, an element to open, None to close it, or a list of one to copy."""
    target.text, target[:] = None, []
    nest = [target]
    for part in passage:
        raw = part if isinstance(part, str) else part.raw
        if raw is None:
            nest.pop()
        elif isinstance(raw, list):
            nest[-1].append(deepcopy(raw[0]))
            nest[-1][-1].tail = None
        elif not isinstance(raw, str):
            nest.append(etree.SubElement(nest[-1], raw.tag, raw.attrib))
        elif len(nest[-1]):
            nest[-1][-1].tail = (nest[-1][-1].tail or "") + _NOT_XML.sub("", raw)
        else:
            nest[-1].text = (nest[-1].text or "") + _NOT_XML.sub("", raw)


def _mark(gap: _Gap, is_second: bool, task: Task) -> None:
    """Say that a machine wrote the target, and that it needs review."""
    target = gap.unit.find("{*}target")
    if is_second:
        gap.unit.attrib.update({"state": "initial", "subState": "plait:needs-review"})
    else:
        target.set("state", "needs-review-translation")
        target.set("state-qualifier", "mt-suggestion")
    if task.is_other_language(target.get(xml.LANG, "")):
        target.set(xml.LANG, task.target.replace("_", "-"))
    if gap.record is not None:
        gap.record.attrib.update({"conf": "Draft", "origin": "mt", "origin-system": "Plait"})
