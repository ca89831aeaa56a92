"""SubRip and WebVTT. Numbers, times, settings, notes and styles stay as they are."""

import html
from collections.abc import Callable, Iterator
from pathlib import Path

import regex

from plait.documents.files.passages import Code, Passage, Role, Task, split, write
from plait.documents.files.saved import Saved
from plait.errors import PlaitError

_TIMES = r"[ \t]*\d[\d:.,]*+[ \t]*-->[^\n]*+"
# A cue's text ends at a blank line or, where that was forgotten, at the next cue. Automatic
# captions begin with a line of spaces.
_CUE = regex.compile(
    rf"^{_TIMES}(?:\n[ \t]++(?=\n))?"
    rf"(?P<text>(?:\n(?![ \t]*(?:\n|\Z)|(?:\d+[ \t]*\n)?{_TIMES})[^\n]++)++)",
    regex.MULTILINE,
)
_MARKUP = regex.compile(
    r"""
    <(?P<closes>/?)(?P<name>[A-Za-z]+)[^<>\n]*+> | (?P<fixed> <\d[\d:.]*> | \{\\[^{}\n]*+\} )
    | (?<=(?:^|\n)(?:-[ ]?)?) \p{Lu}[\p{Lu}\d .'-]{1,30}+: (?=\s[^\n]*\p{Ll})    # who is speaking
    | (?P<line> [ \t]*+\n[ \t]*+ ) | [<>{}]
    """,
    regex.VERBOSE,
)
_TAGS = r"(?:<[^<>\n]*>|\{[^{}\n]*\})*"
# A new speaker, a sound, a line of a song, or the end of a sentence.
_NEW_TURN = regex.compile(
    rf"(?<=[\p{{Sentence_Terminal}}:\])♪]\p{{Quotation_Mark}}?{_TAGS})\s"
    rf"|\s+{_TAGS}(?:[-–—\[(♪]|>>|&gt;|<v\b)"
)
_RUNS_ON = regex.compile(r"[^<{\[(♪]*[\p{L}\p{N},]\s*")
_GOES_ON = regex.compile(r"\p{Ll}[^<{]*")
_MOST_CUES = 4  # to a sentence, since captions may have no punctuation at all
_SRT_SYNTAX = str.maketrans("", "", "<>{}")


def translate_srt(path: Path, task: Task) -> bytes:
    """SubRip has no escapes, so the signs of its markup are dropped from new text."""
    saved = Saved.read(path, task.encoding)
    if saved.text.strip() and "-->" not in saved.text:
        raise PlaitError(f"{path} has no times such as 00:00:01,000 --> 00:00:02,000. Is it SRT?")
    return saved.like(_translate(saved.text, task, str, lambda text: text.translate(_SRT_SYNTAX)))


def translate_vtt(path: Path, task: Task) -> bytes:
    saved = Saved.read(path, task.encoding)
    if not saved.text.lstrip().startswith("WEBVTT"):
        raise PlaitError(f"{path}, line 1: a WebVTT file begins with WEBVTT. Is it SRT?")
    escaped = _translate(saved.text, task, html.unescape, lambda text: html.escape(text, False))
    return saved.like(escaped)


def _translate(
    text: str, task: Task, unescape: Callable[[str], str], escape: Callable[[str], str]
) -> str:
    groups = list(_sentences(text))
    passages = [list(_parts(text, group, unescape)) for group in groups]
    parts: list[str] = []
    end = 0
    for group, old, new in zip(groups, passages, task.translate(passages), strict=True):
        if new is not old:
            parts += text[end : group[0].start], write(new, escape)
            end = group[-1].stop
    return "".join(parts) + text[end:]


def _sentences(text: str) -> Iterator[list[range]]:
    """Where the text of each cue is. Cues that share a sentence come together."""
    group: list[range] = []
    last = ""
    for cue in _CUE.finditer(text):
        now = cue["text"][1:]
        goes_on = _RUNS_ON.fullmatch(last) and _GOES_ON.fullmatch(now)
        if group and not (goes_on and len(group) < _MOST_CUES):
            yield group
            group = []
        group.append(range(cue.start("text") + 1, cue.end()))
        last = now
    if group:
        yield group


def _parts(text: str, cues: list[range], unescape: Callable[[str], str]) -> Iterator[str | Code]:
    for index, cue in enumerate(cues):
        if index:
            yield Code(Role.WRAP, text[cues[index - 1].stop : cue.start], is_ordered=True)
        passage: Passage = split(text[cue.start : cue.stop], _MARKUP, _code)
        yield from (unescape(part) if isinstance(part, str) else part for part in passage)


def _code(found: regex.Match[str]) -> Code:
    if name := found["name"]:
        return Code(Role.CLOSE if found["closes"] else Role.OPEN, found[0], name.lower())
    if found["line"] and not _NEW_TURN.match(found.string, found.start()):
        return Code(Role.WRAP, found[0])
    return Code(Role.BREAK, found[0])
