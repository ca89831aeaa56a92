"""Gettext catalogues and templates. Only the entries that get a translation are written anew."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import regex

from plait.documents.files import plurals
from plait.documents.files.messages import Message
from plait.documents.files.passages import Code, Passage, Task, write
from plait.documents.files.saved import Saved
from plait.errors import PlaitError

_STRING = r'"(?:[^"\\\n]++|\\[ntrabfv\\"0-7]|\\x[0-9a-fA-F]{2})*+"'
_STRINGS = rf"(?:\s*+{_STRING})++"
_ENTRY = regex.compile(
    rf"""
    (?P<comments> (?:\s*+\#[^\n]*+)*+ \s*+ )
    (?: (?P<context> msgctxt {_STRINGS} \s*+ )?
        msgid (?P<singular>{_STRINGS}) \s*+ (?: msgid_plural (?P<plural>{_STRINGS}) \s*+ )?
        (?P<answers> (?: \s*+ msgstr (?:\[\d\])? (?P<form>{_STRINGS}) )++ ) )?
    """,
    regex.VERBOSE,
)
_VALID_LINE = regex.compile(rf"\s*(?:#.*|(?:msg[a-z_]+(?:\[\d\])?)?(?:\s*{_STRING})+)?\s*")
_EACH_STRING = regex.compile(_STRING)
_OBSOLETE = regex.compile(r"^#~.*", regex.MULTILINE)
# Flags come after the other comments, but before the previous msgid.
_PLACE_FOR_FLAGS = regex.compile(r"^(?=#\|)|(?=[ \t]*\Z)", regex.MULTILINE)
_LINE = regex.compile(r"[^\n]*\n|[^\n]+")
_FLAGS = regex.compile(r"^#,(.*)", regex.MULTILINE)
_KIND = regex.compile(r"(?<![\w-])(?!no-|impossible-)(?:possible-)?([\w+-]+)-format")
_ESCAPES = {code: f"\\{code:03o}" for code in range(32)} | str.maketrans(
    {"\\": r"\\", '"': r"\"", "\n": r"\n", "\t": r"\t", "\r": r"\r"}
)
_NUMBERED_KINDS = "c", "objc", "php", "awk", "java-printf"  # these can say %2$s
_NO_HEADER = 'msgid ""\nmsgstr ""\n\n'


@dataclass
class _Entry:
    found: regex.Match[str]
    forms: list[str]
    messages: dict[int, Message] = field(default_factory=dict)  # for the forms to translate

    @property
    def is_header(self) -> bool:
        return not (self.found["context"] or _value(self.found["singular"]))

    @property
    def comments(self) -> str:
        """Its own, without the obsolete entries before it."""
        return str(_OBSOLETE.split(self.found["comments"])[-1])


def translate(path: Path, task: Task) -> bytes:
    saved = Saved.read(path, task.encoding)
    text, entries = saved.text, list(_entries(saved.text, path))
    if not any(entry.is_header for entry in entries):
        text = _NO_HEADER + text
        entries = list(_entries(text, path))
    header = next(entry for entry in entries if entry.is_header)
    has_translations = any(any(entry.forms) for entry in entries if entry is not header)
    fields = _header(header.forms[0], has_translations, path, task)
    counts = plurals.counts(_field(fields, "Plural-Forms")) or [[1], [2]]
    for entry in entries:
        if not entry.is_header:
            _plan(entry, counts, task.translator.memory)
    waiting = [message for entry in entries for message in entry.messages.values()]
    passages = iter(task.translate([_free_to_move(message) for message in waiting]))
    parts = []
    for entry in entries:
        if entry.messages:
            for form, message in entry.messages.items():
                entry.forms[form] = write(message.safe(_numbered(next(passages))), str)
            parts.append(_rewritten(entry, is_fuzzy=True))
        elif entry is header and fields != header.forms[0]:
            parts.append(_rewritten(replace(entry, forms=[fields]), is_fuzzy=False))
        else:
            parts.append(entry.found[0])
    # gettext takes a byte-order mark for a syntax error.
    return saved._replace(has_mark=False).like("".join(parts) + text[entries[-1].found.end() :])


def _entries(text: str, path: Path) -> Iterator[_Entry]:
    end = 0
    while (found := _ENTRY.match(text, end)) and found["answers"]:
        yield _Entry(found, [_value(form) for form in found.captures("form")])
        end = found.end()
    if found and found.end() < len(text):
        first = text.count("\n", 0, found.end())
        lines = enumerate(islice(text.split("\n"), first, None), first + 1)
        line = next((n for n, one in lines if not _VALID_LINE.fullmatch(one)), first + 1)
        raise PlaitError(
            f"{path}, line {line}: this is not valid PO. "
            "Look for a missing keyword or an unescaped quotation mark."
        )


def _value(strings: str) -> str:
    escaped = "".join(string[1:-1] for string in _EACH_STRING.findall(strings))
    data = escaped.encode().decode("unicode_escape").encode("latin-1", "replace")
    return data.decode(errors="replace")


def _header(fields: str, has_translations: bool, path: Path, task: Task) -> str:
    """With the encoding, the language and its plural rule."""
    language = _field(fields, "Language")
    is_other = task.is_other_language(language)
    if is_other and has_translations:
        raise PlaitError(
            f"{path} holds translations into {language}, and this model writes {task.target}. "
            "Give it the .pot template, or correct Language in the header."
        )
    if (is_other or not language) and task.target:
        language = task.target.replace("-", "_")
        fields = _with_field(fields, "Language", language)
    if is_other or not plurals.counts(_field(fields, "Plural-Forms")):
        fields = _with_field(fields, "Plural-Forms", plurals.rule_for(language))
    if not _field(fields, "Content-Type").lower().endswith("utf-8"):
        fields = _with_field(fields, "Content-Type", "text/plain; charset=UTF-8")
    return fields


def _field(fields: str, name: str) -> str:
    found = regex.search(rf"(?im)^{name}:(.*)", fields)
    return found[1].strip() if found else ""


def _with_field(fields: str, name: str, value: str) -> str:
    changed, count = regex.subn(rf"(?im)^{name}:.*", lambda _: f"{name}: {value}", fields)
    return str(changed) if count else f"{fields.rstrip()}\n{name}: {value}\n".lstrip()


def _plan(entry: _Entry, counts: list[list[int]], memory: Container[str]) -> None:
    """Note a message for each form that is empty."""
    kinds = _KIND.findall(" ".join(_FLAGS.findall(entry.comments)))
    singular, kind = _value(entry.found["singular"]), kinds[0] if kinds else ""
    if entry.found["plural"] is None:
        entry.messages = {} if entry.forms[0] else {0: Message(singular, kind, memory)}
    elif not all(entry.forms):
        plural = _value(entry.found["plural"])
        kept = entry.forms if any(entry.forms[len(counts) :]) else entry.forms[: len(counts)]
        entry.forms = kept + [""] * (len(counts) - len(kept))
        for form, numbers in enumerate(counts):
            if not entry.forms[form]:
                entry.messages[form] = plurals.message_for(numbers, singular, plural, kind)


def _free_to_move(message: Message) -> Passage:
    """Where the language has `%2$s`, arguments may change places: each is named by its number."""
    ordered = [part for part in message.passage if isinstance(part, Code) and part.is_ordered]
    if message.kind not in _NUMBERED_KINDS or any("*" in code.raw for code in ordered):
        return message.passage
    free = {c: replace(c, is_ordered=False, name=f"{n}$") for n, c in enumerate(ordered, 1)}
    return [free.get(part, part) if isinstance(part, Code) else part for part in message.passage]


def _numbered(passage: Passage) -> Passage:
    names = [int(part.name[:-1]) for part in passage if isinstance(part, Code) and part.name]
    if names == sorted(names):
        return passage
    return [
        replace(p, raw=f"%{p.name}{p.raw[1:]}") if isinstance(p, Code) and p.name else p
        for p in passage
    ]


def _rewritten(entry: _Entry, is_fuzzy: bool) -> str:
    found, own = entry.found, entry.comments
    earlier = found["comments"][: len(found["comments"]) - len(own)]
    if is_fuzzy and not any("fuzzy" in flags for flags in _FLAGS.findall(own)):
        own, has_flags = _FLAGS.subn(r"#, fuzzy,\1", own, count=1)
        if not has_flags:
            own = _PLACE_FOR_FLAGS.sub("#, fuzzy\n", own, count=1)
    keys = ["msgstr"] if found["plural"] is None else [f"msgstr[{n}]" for n in range(10)]
    answers = "\n".join(f"{k} {_quoted(text)}" for k, text in zip(keys, entry.forms, strict=False))
    question = found.string[found.end("comments") : found.start("answers")]
    return f"{earlier}{own}{question}{answers}"


def _quoted(text: str) -> str:
    lines = _LINE.findall(text)
    lines = lines if len(lines) == 1 else ["", *lines]
    return "\n".join(f'"{line.translate(_ESCAPES)}"' for line in lines)
