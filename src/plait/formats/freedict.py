"""FreeDict dictionaries, as dictd databases or TEI XML."""

import gzip
import re
import string
import zlib
from collections.abc import Iterator
from pathlib import Path

from plait.errors import PlaitError
from plait.formats import xml
from plait.formats.lines import iter_lines, open_bytes
from plait.formats.rows import Request
from plait.text.labels import by_language

Entry = tuple[str, str]

INSTALLED = Path("/usr/share/dictd")
MAX_BYTES = 1 << 30  # unpacked
MAX_WORDS = 4  # anything longer is a definition, or an example sentence

_NAME = re.compile(r"(?:dict-)?(freedict-[a-z]{3}-[a-z]{3})")
_DICTD = re.compile(r"\.(dict\.dz|dict|index)$")
_TEI = re.compile(r"\.(tei|xml)(\.gz)?$", re.IGNORECASE)
_CODES = re.compile(r"(?:freedict-)?([a-z]{3})-([a-z]{3})\.")
_TITLE = re.compile(r"(\w+) ?- ?(\w+) FreeDict")
_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"

_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\}")
_SOUND = re.compile(r"(?<!\S)/[^/\s][^/]*/")
_NUMBER = re.compile(r"\s*(?:(?:\d+|[IVX]+)\.(?:\s+|$))+")
_NEXT_NUMBER = re.compile(r"\s\d+\.\s*$")
_LABEL = re.compile(r"\s*(?:see(?: also)?|synonyms?|antonyms?|note|\w+ (?:of|from)):", re.I)
_POINTER = re.compile(r"\s*\((?:see|cf|bak|voir|siehe)\.?\)", re.I)  # to another headword
_EXAMPLE = re.compile(r'\s+"([^"]+)"(.*?) - (.+)')
_BETWEEN = re.compile(r"[,;，；、،؛](?![^()\[\]<>{}]*[)\]>}])(?!\d)")
# A full stop ends the list, and some dictionaries run on with phrases.
_RUN_ON = re.compile(r"(?<=\w\w)\.\s*$|(?<=[\w)]{3})\. (?![^()\[\]<>{}]*[)\]>}]|\s*[,;]).*")
_GRAMMAR = re.compile(r"(?: (?:adj|adv|conj|interj|pl|pr[eé]p|pron|[nvmf])\.?)+$")
_NOT_A_WORD = re.compile(r"^[-~]|-$|\.\.\.|…|\w\. |[=/\"<>()\[\]{}:+*]")
_FORMS = re.compile(r"(>)?\s*\(([^()]*)\)\s*$")
# An article filed under one word of a phrase: `route (mettre en r.)`, `(lakaat e.) en-dro`.
_FILED = re.compile(r"(?P<word>[^()]+) \((?P<phrase>[^()]+)\)")
_FILED_AFTER = re.compile(r"\((?P<phrase>[^()]+)\) (?P<word>[^()]+)")


def find(path: Path) -> Path | None:
    """The TEI file or the dictd index that `path` stands for, if it is a dictionary of either."""
    if _TEI.search(path.name):
        return path
    if path.is_file() and not _DICTD.search(path.name):
        return None
    index = path.parent / f"{_DICTD.sub('', path.name)}.index"
    if index.is_file():
        return index
    if path.name.endswith(".dict.dz") and path.is_file():
        raise PlaitError(f"{path} needs {index.name} beside it. Copy both files.")
    if name := _NAME.fullmatch(str(path)):
        if not (index := INSTALLED / f"{name[1]}.index").is_file():
            raise PlaitError(f"{name[1]} is not installed. Run: apt-get install dict-{name[1]}")
        return index
    return None


def read_freedict(path: Path, request: Request | None) -> list[Entry]:
    """The entries of a file that `find` gave, turned to the direction that is asked for."""
    title, entries = _read_dictd(path) if path.suffix == ".index" else _read_tei(path)
    named = _CODES.match(path.name) or _TITLE.search(title)
    if request is None or named is None:
        return list(entries)
    places = by_language(named.groups(), request.source, request.target)
    if places is None:
        raise PlaitError(
            f"{path} is a dictionary from {named[1]} to {named[2]}. "
            f"Name one between {request.source} and {request.target}."
        )
    return [(entry[places[0]], entry[places[1]]) for entry in entries]


def _read_dictd(index: Path) -> tuple[str, Iterator[Entry]]:
    body = _unpack(index)
    title, spans = "", set()
    for line, text in enumerate(iter_lines(index), 1):
        try:
            key, *numbers = text.split("\t")
            start, length = map(_number, numbers[:2])
        except ValueError as error:
            raise PlaitError(
                f"{index}, line {line}: this is not a dictd index. Copy or install it again."
            ) from error
        if start + length > len(body):
            raise PlaitError(
                f"{index}, line {line}: this points past the end of the dictionary. "
                "Copy or install both files again."
            )
        if not (key := key.replace("-", "")).startswith("00database"):
            spans.add((start, start + length))
        elif key == "00databaseshort":
            title = body[start : start + length].decode(errors="replace")
    return title, _articles(body, sorted(spans), index)


def _articles(body: bytes, spans: list[tuple[int, int]], index: Path) -> Iterator[Entry]:
    try:
        for start, end in spans:
            yield from _read_article(body[start:end].decode())
    except UnicodeDecodeError as error:
        raise PlaitError(f"{index}: its dictionary is not UTF-8. Get a newer edition.") from error


def _number(digits: str) -> int:
    number = 0
    for digit in digits:
        number = number * 64 + _DIGITS.index(digit)
    return number


def _unpack(index: Path) -> bytes:
    plain, packed = index.with_suffix(".dict"), index.with_suffix(".dict.dz")
    if not plain.is_file() and not packed.is_file():
        raise PlaitError(f"{index} needs {packed.name} beside it. Copy both files.")
    path = plain if plain.is_file() else packed
    try:
        with open_bytes(path) as stream:
            body = (stream if path == plain else gzip.GzipFile(fileobj=stream)).read(MAX_BYTES + 1)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise PlaitError(f"{path} is damaged. Copy or install it again.") from error
    if len(body) > MAX_BYTES:
        raise PlaitError(f"{path} unpacks to over 1 GiB. Give a word list of the entries you need.")
    return body


def _read_tei(path: Path) -> tuple[str, Iterator[Entry]]:
    title = ""
    entries: list[Entry] = []
    for element in xml.stream(path, "title", "entry"):
        if xml.name_of(element) == "title":
            title = title or _text(element)
        else:
            entries += _entry(element)
    return title, iter(entries)


def _entry(entry: xml.Element) -> Iterator[Entry]:
    """TEI P5 has `<cit type="trans"><quote>`, and P4 has `<trans><tr>`."""
    heads = [
        head for orth in entry.iterfind("{*}form//{*}orth") for head in _spellings(_text(orth))
    ]
    translations: list[str] = []
    phrases: list[Entry] = []
    for element in entry.iter("{*}quote", "{*}tr"):
        parent = element.getparent()
        if parent.tag.endswith("cit") and parent.get("type") not in ("trans", "translation"):
            continue
        if (example := next(parent.iterancestors("{*}cit", "{*}eg"), None)) is None:
            translations += _senses(_text(element))
        elif (quote := example.find("{*}quote")) is not None:
            phrases += _phrase(_text(quote), _text(element))
    if not translations:  # beside translations, a definition is in the headword's language
        translations = [sense for text in entry.iter("{*}def") for sense in _senses(_text(text))]
    yield from ((head, translation) for head in heads for translation in translations)
    yield from phrases


def _text(element: xml.Element) -> str:
    return "".join(element.itertext())


def _read_article(text: str) -> Iterator[Entry]:
    """An article as FreeDict lays it out for dictd: a head, then senses and examples."""
    head, *lines = text.strip().split("\n")
    translations: list[str] = []
    phrases: list[Entry] = []
    expected = True  # a sense's first line translates; any more define, or comment
    for line in lines:
        if example := _EXAMPLE.match(line):
            phrases += _phrase(example[1], example[3])
        elif not _LABEL.match(line) and not line.startswith("   "):
            if number := _NUMBER.match(line):
                line = line[number.end() :]
                expected = bool(line) or not translations
            if expected and _bare(line):
                expected = False
                expression, dash, meaning = line.partition(" - ")
                if dash:
                    phrases += _phrase(expression, meaning)
                else:
                    translations += _senses(_NEXT_NUMBER.sub("", line))
    for word in _headwords(head):
        yield from ((word, translation) for translation in translations)
    yield from phrases


def _senses(text: str) -> list[str]:
    """The translations in a list of them, without their labels and glosses."""
    parts = [] if _POINTER.match(text) else _BETWEEN.split(_RUN_ON.sub("", text))
    found = (_GRAMMAR.sub("", _bare(_unfiled(part))) for part in parts)
    return [sense for sense in found if _is_term(sense)]


def _spellings(text: str) -> list[str]:
    """The headwords in a list of them. Affixes are not words."""
    return [word for part in _BETWEEN.split(text) if _is_term(word := _bare(_unfiled(part)))]


def _phrase(source: str, translations: str) -> list[Entry]:
    """An example, if it is a set phrase and not a sentence."""
    source = _bare(source)
    if not _is_term(source) or re.search(r"[,;.?!]", source):
        return []
    return [(source, sense) for sense in _senses(translations)]


def _headwords(head: str) -> list[str]:
    """Its spellings, and the inflected forms in brackets: `bugel <g> (bugale)`."""
    head = _SOUND.sub("", head)
    words = _spellings(re.sub(r"<[^<>]*>.*|\[[^\[\]]*\]", "", head))
    if words and (forms := _FORMS.search(head)):
        # Brackets also hold what a word is used with, but never after its part of speech.
        words += [
            form
            for form in _spellings(forms[2])
            if form.count(" ") == words[0].count(" ")
            and (forms[1] or form[:3] == words[0][:3])
            and "." not in form
        ]
    return words


def _unfiled(text: str) -> str:
    if "(" in text and (filed := _FILED.match(text.strip()) or _FILED_AFTER.match(text.strip())):
        word = filed["word"].strip() or "~"
        mention = rf"~|(?<!\w){re.escape(word[0])}\.|(?<!\w){re.escape(word)}(?!\w)"
        whole, count = re.subn(mention, lambda _: word, filed["phrase"], count=1)
        if count:
            return whole
    return text


def _bare(text: str) -> str:
    for _ in range(3):  # brackets nest
        text, count = _ASIDE.subn("", text)
        if not count:
            break
    return " ".join((_SOUND.sub("", text) if "/" in text else text).split())


def _is_term(text: str) -> bool:
    return (
        text.count(" ") < MAX_WORDS and any(map(str.isalpha, text)) and not _NOT_A_WORD.search(text)
    )
