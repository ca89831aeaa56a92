"""HTML, as tags and text. It is never made a tree, so no tag is added or respelled."""

import html
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path

import regex
from babel import Locale, localedata

from plait.documents import spans
from plait.documents.files.passages import Code, Passage, Role, Task, split, write
from plait.documents.files.saved import Saved
from plait.text.labels import canonical


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_INLINE = _names(
    "a abbr acronym b bdi bdo big cite data del dfn em font i ins mark nobr q s small span strike "
    "strong sub sup time u"
)
_WORDS = _names("code kbd samp tt var math")  # kept whole, as a word of the sentence
_MARKS = _names("img wbr svg")
_IN_SENTENCES = _INLINE | _WORDS | _MARKS | {"", "#text", "br"}
_KEPT = _WORDS | _names("pre svg")
_VOID = _names("area base br col embed hr img input link meta source track wbr")
_ENDS_AT_NEXT = _names("p li dt dd td th tr option")
_ATTRIBUTES = _names("alt title placeholder aria-label")
_DESCRIPTIONS = _names("description og:title og:description twitter:title twitter:description")

# As in a browser, a tag, a comment or a script that is never closed runs to the end.
_REST = r"""(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+>?"""
_TOKEN = regex.compile(
    rf"""
    <!--(?:-?>|.*?(?:--!?>|\Z)) | <\?.*?(?:\?>|\Z) | <%.*?(?:%>|\Z) | <!\[CDATA\[.*?(?:\]\]>|\Z)
    | <(?P<name>script|style|textarea|xmp|iframe)(?=[\s/>]){_REST}
      (?P<contents> (?<=/>) | .*?(?:</(?P=name)(?=[\s/>])[^>]*+>?|\Z) )
    | <(?P<closes>/)?(?P<name>[A-Za-z][^\s/>]*+){_REST} | <[!/][^>]*+>?
    """,
    regex.VERBOSE | regex.DOTALL | regex.IGNORECASE,
)
_ATTRIBUTE = regex.compile(
    r"""(?P<name>[^\s/>=]++)(?:\s*+=\s*+(?P<value>"[^"]*+"|'[^']*+'|[^\s>"'][^\s>]*+))?"""
)
# Templates, the separators of titles and menus, and line ends.
_IN_TEXT = regex.compile(
    r"(?P<word>\{\{[^{}]*+\}\})|(?P<fixed>\{%[^{}]*%\}|(?<=\s)[|·•](?=\s))|(?<![ \t])[ \t]*+\n\s*+",
    regex.ASCII,
)
_CHARSET = regex.compile(r"""(charset\s*=\s*["']?)(?!utf-8)[\w:-]+""", regex.IGNORECASE)


@dataclass
class _Token:
    raw: str
    name: str = ""  # of its element, or `#text`
    closes: bool = False
    is_whole: bool = False  # an element and its contents, which are not to be translated

    def attributes(self) -> dict[str, regex.Match[str]]:
        if self.name in ("", "#text") or self.closes or self.is_whole:
            return {}
        found = _ATTRIBUTE.finditer(self.raw, len(self.name) + 1)
        return {one["name"].lower(): one for one in reversed(list(found)) if one["value"]}

    def get(self, attribute: str) -> str:
        found = self.attributes().get(attribute)
        return _unquoted(found["value"]) if found else ""

    def put(self, attribute: str, value: str) -> None:
        """`value` is already escaped."""
        if found := self.attributes().get(attribute):
            start, end = found.span("value")
            quote = "'" if found["value"][0] == "'" else '"'
            self.raw = f"{self.raw[:start]}{quote}{value}{quote}{self.raw[end:]}"
        else:
            self.raw = f'{self.raw.removesuffix(">")} {attribute}="{value}">'


def translate(path: Path, task: Task) -> bytes:
    saved = Saved.read(path, task.encoding)
    return saved.like(translate_fragments([saved.text], task)[0])


def translate_fragments(fragments: Sequence[str], task: Task) -> list[str]:
    pages = [list(_kept_whole(list(_tokens(fragment)))) for fragment in fragments]
    tokens = [token for page in pages for token in page]
    _translate_attributes(tokens, task)
    for token in tokens:
        _declare(token, task)
    runs = [[list(run) for _, run in groupby(page, _is_inline)] for page in pages]
    texts = iter(_translated([run for page in runs for run in page], task))
    return ["".join(islice(texts, len(page))) for page in runs]


def _translated(runs: Sequence[Sequence[_Token]], task: Task) -> list[str]:
    """The HTML of each run of tokens, with its text translated if it has any."""
    texts = [_source(run) for run in runs]
    passages = {at: _passage(run) for at, run in enumerate(runs) if _has_text(run)}
    translations = task.translate(list(passages.values()))
    for (at, old), new in zip(passages.items(), translations, strict=True):
        if new is not old:
            texts[at] = write(new, _escape)
    return texts


def code(tag: str) -> Code:
    """The code for one tag or comment."""
    return _code(next(_tokens(tag)))


def apart(passage: Passage) -> Passage:
    """With a BREAK before each item of a menu: links with no words between, or that touch."""
    depth, has_prose = 0, False
    for part in passage:
        if isinstance(part, Code) and part.name == "a":
            depth += 1 if part.role is Role.OPEN else -1
        has_prose |= isinstance(part, str) and depth <= 0 and spans.has_words(part)
    parts: Passage = []
    for at, part in enumerate(passage):
        opens = part.name if isinstance(part, Code) and part.role is Role.OPEN else ""
        if (opens == "a" and not has_prose) or (opens and _starts_anew(passage, at)):
            parts.append(Code(Role.BREAK, ""))
        parts.append(part)
    return parts


def _starts_anew(passage: Passage, at: int) -> bool:
    """As in `<span>Name</span><span>Price</span>`, which a style sheet sets apart."""
    if not 2 <= at < len(passage) - 1:
        return False
    before, closer, _, after = passage[at - 2 : at + 2]
    touches = isinstance(closer, Code) and closer.role is Role.CLOSE
    are_text = isinstance(before, str) and isinstance(after, str)
    return touches and are_text and str(before)[-1:].islower() and str(after)[:1].isupper()


def _tokens(text: str) -> Iterator[_Token]:
    end = 0
    for found in _TOKEN.finditer(text):
        if end < found.start():
            yield _Token(text[end : found.start()], "#text")
        name, is_whole = (found["name"] or "").lower(), found["contents"] is not None
        yield _Token(found[0], name, bool(found["closes"]), is_whole)
        end = found.end()
    if end < len(text):
        yield _Token(text[end:], "#text")


def _kept_whole(tokens: Sequence[_Token]) -> Iterator[_Token]:
    """With one token for each element that is code, or asks not to be translated."""
    at = 0
    while at < len(tokens):
        token, start = tokens[at], at
        at += 1
        refuses = token.get("translate").lower() == "no"
        refuses |= "notranslate" in token.get("class").split()
        # On the whole page, that is meant for a browser's own translator.
        is_kept = token.name in _KEPT or (refuses and token.name not in ("html", "body"))
        if is_kept and not (token.closes or token.is_whole):
            at = at if _is_empty(token) else _end(tokens, start)
            token = _Token(_source(tokens[start:at]), token.name, is_whole=True)
        yield token


def _end(tokens: Sequence[_Token], start: int) -> int:
    """Where an element ends: at its own end tag or, lacking one, its sibling or its parent's."""
    name, nest = tokens[start].name, Counter[str]()
    for at in range(start + 1, len(tokens)):
        token = tokens[at]
        if token.closes and not nest[token.name]:
            return at + (token.name == name)
        if token.name == name and name in _ENDS_AT_NEXT and not (token.closes or +nest):
            return at
        if token.name not in ("", "#text") and not _is_empty(token):
            nest[token.name] += -1 if token.closes else 1
    return len(tokens)


def _is_empty(token: _Token) -> bool:
    return token.is_whole or token.name in _VOID or token.raw.endswith("/>")


def _translate_attributes(tokens: Sequence[_Token], task: Task) -> None:
    places = [(token, name) for token in tokens for name in _readable(token)]
    passages = [list(_text(token.get(name))) for token, name in places]
    for (token, name), old, new in zip(places, passages, task.translate(passages), strict=True):
        if new is not old:
            token.put(name, write(new, html.escape))


def _readable(token: _Token) -> list[str]:
    """The attributes that a reader sees."""
    names = set(_ATTRIBUTES)
    if token.name == "meta" and (token.get("name") or token.get("property")) in _DESCRIPTIONS:
        names.add("content")
    is_button = token.name == "input" and token.get("type").lower() in ("submit", "reset", "button")
    if is_button and not token.get("name"):  # with a name, its value is what the form sends
        names.add("value")
    return [name for name in token.attributes() if name in names]


def _declare(token: _Token, task: Task) -> None:
    """Keep what a page says of its encoding, language and direction true."""
    if token.name == "meta" and (token.get("charset") or token.get("http-equiv")):
        token.raw = _CHARSET.sub(r"\1utf-8", token.raw)
    if token.name == "html" and not token.closes and task.target:
        for attribute in "lang", "xml:lang":
            if task.is_other_language(token.get(attribute)):
                token.put(attribute, html.escape(task.target.replace("_", "-")))
        if localedata.exists(language := canonical(task.target)):
            direction = Locale(language).text_direction
            if direction != (token.get("dir").lower() or "ltr"):
                token.put("dir", direction)


def _is_inline(token: _Token) -> bool:
    return token.name in _IN_SENTENCES


def _has_text(run: Sequence[_Token]) -> bool:
    return any(token.name == "#text" and token.raw.strip() for token in run)


def _passage(run: Sequence[_Token]) -> Passage:
    parts = (_text(one.raw) if one.name == "#text" else [_code(one)] for one in run)
    return apart([part for each in parts for part in each])


def _code(token: _Token) -> Code:
    raw = token.raw
    if token.name in _MARKS or raw.startswith("<!--"):
        return Code(Role.MARK, raw, is_ordered=not token.name)
    if token.is_whole and _is_inline(token):
        return Code(Role.WORD, raw)
    if token.name in _INLINE and not _is_empty(token):
        return Code(Role.CLOSE if token.closes else Role.OPEN, raw, token.name)
    return Code(Role.BREAK, raw)


def _text(raw: str) -> Iterator[str | Code]:
    roles = {"word": Role.WORD, "fixed": Role.BREAK, None: Role.SPACE}
    for part in split(raw, _IN_TEXT, lambda found: Code(roles[found.lastgroup], found[0])):
        yield html.unescape(part) if isinstance(part, str) else part


def _escape(text: str) -> str:
    return html.escape(text, quote=False).replace("\xa0", "&nbsp;")


def _source(tokens: Sequence[_Token]) -> str:
    return "".join(token.raw for token in tokens)


def _unquoted(value: str) -> str:
    return value[1:-1] if value[0] in "\"'" else value
