"""The finished translations in XLIFF 1.2, in Trados's sdlxliff and in XLIFF 2."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from plait.formats import xml
from plait.formats.inline import plain_text
from plait.formats.rows import LACKS_LANGUAGE, Request, Row, is_language_code, other_languages

Segment = tuple[str, str, str]  # the original, its translation, and why that is unfit for use

_UNTRANSLATED = "not translated"
_UNREVIEWED = "marked for review"
_SUGGESTIONS = frozenset({"fuzzy-match", "leveraged-mt", "mt-suggestion"})
_CONFIRMED_IN_TRADOS = frozenset({"Translated", "ApprovedTranslation", "ApprovedSignOff"})


def read_xliff(path: Path, request: Request) -> Iterator[Row]:
    runs_backwards = lru_cache(request.runs_backwards)
    found = False
    seen: dict[str, None] = {}
    for unit in xml.stream(path, "trans-unit", "unit"):
        languages = _languages(unit, path)
        seen.update(dict.fromkeys(languages))
        backwards = runs_backwards(*languages)
        found = found or backwards is not None
        if unit.get("restype") == "x-gettext-domain-header":
            continue
        segments = _version_2(unit) if xml.name_of(unit) == "unit" else _version_1(unit)
        for original, translation, flaw in segments:
            if not (original.strip() or translation.strip()):  # only tags
                continue
            if backwards is None:
                flaw = LACKS_LANGUAGE
            elif not translation.strip() or _inherited(unit, "translate") == "no":
                flaw = _UNTRANSLATED
            source, target = (translation, original) if backwards else (original, translation)
            yield unit.sourceline, source, target, flaw
    if not found:
        raise other_languages(path, seen, request)


def _languages(unit: xml.Element, path: Path) -> tuple[str, str]:
    original = _inherited(unit, "source-language") or _inherited(unit, "srcLang")
    translated = _inherited(unit, "target-language") or _inherited(unit, "trgLang")
    if not translated and (target := unit.find("{*}target")) is not None:
        translated = target.get(xml.LANG, "")
    # A copy of a template may say what it was translated into only by its name: messages.fr.xlf.
    return original, translated or next(filter(is_language_code, path.name.split(".")[1:-1]), "")


def _inherited(element: xml.Element, attribute: str) -> str:
    while element is not None and element.get(attribute) is None:
        element = element.getparent()
    return "" if element is None else str(element.get(attribute))


def _version_1(unit: xml.Element) -> Iterator[Segment]:
    target = unit.find("{*}target")
    flaw = "" if target is None or unit.get("approved") == "yes" else _flaw(target)
    originals, translations = marked_segments(unit.find("{*}seg-source")), marked_segments(target)
    if not (originals and translations):
        yield plain_text(unit.find("{*}source")), plain_text(target), flaw
        return
    records = trados_records(unit).items()
    drafts = {mid for mid, record in records if record.get("conf") not in _CONFIRMED_IN_TRADOS}
    for mid, original in originals.items():
        translation = plain_text(translations.get(mid))
        yield plain_text(original), translation, _UNREVIEWED if mid in drafts else flaw


def marked_segments(side: xml.Element | None) -> dict[str, xml.Element]:
    """The segments that a source or a target is split into, by `mid`."""
    marks = () if side is None else side.iter("{*}mrk")
    return {mark.get("mid", ""): mark for mark in marks if mark.get("mtype") == "seg"}


def trados_records(unit: xml.Element) -> dict[str, xml.Element]:
    """What Trados knows of each segment, by `mid`. That of the split segment `1 a` has no space."""
    records = unit.iterfind("{*}seg-defs/{*}seg")
    return {record.get("id", "").replace(" ", "_x0020_"): record for record in records}


def _flaw(target: xml.Element) -> str:
    state = target.get("state", "")
    if state in ("new", "needs-translation"):
        return _UNTRANSLATED
    suggested = not state and target.get("state-qualifier") in _SUGGESTIONS
    return _UNREVIEWED if suggested or state.startswith("needs-") else ""


def _version_2(unit: xml.Element) -> Iterator[Segment]:
    codes = {data.get("id"): data.text for data in unit.iterfind("{*}originalData/{*}data")}
    for segment in unit.iterfind("{*}segment"):
        original = plain_text(segment.find("{*}source"), codes)
        translation = plain_text(segment.find("{*}target"), codes)
        # No state means "initial" too, but many tools never write one.
        unfinished = segment.get("state") == "initial" or "needs-" in segment.get("subState", "")
        yield original, translation, _UNREVIEWED if unfinished else ""
