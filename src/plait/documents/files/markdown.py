"""CommonMark, with GitHub's tables. Only the text of paragraphs, headings and cells is replaced."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import regex
from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from plait.documents.files import html
from plait.documents.files.passages import Code, Passage, Role, Task, split
from plait.documents.files.saved import Saved

Rule = Callable[[StateInline, bool], bool]

_FRONT_MATTER = regex.compile(r"(---|\+\+\+)[ \t]*\n(?=\S).*?\n\1[ \t]*(?:\n|\Z)", regex.DOTALL)
# Common extensions, which CommonMark would read as text.
_EXTENSION = regex.compile(
    r"""
    (?P<fixed> (?<![^\n]) (?: \[\^[^\]\s]++\]: | \[[ xX]\](?=\s) | \[!\w+\] | (?::::|!!!).* )
               | \{[\#:.][^{}\n]*+\} | \{%[^{}]*%\} )
    | (?P<mark> \[\^[^\]\s]++\] | (?<!\w):[a-z][\w+-]*+: )
    | \$\$[^$]++\$\$ | (?<!\w)\$[^\s$\d][^$\n]*+(?<!\s)\$(?!\w) | \[\[[^\[\]\n]++\]\]
    | \{\{[^{}]*+\}\} | <(?P<name>code|kbd|samp|tt|var)\b[^<>]*+>[^<]*+</(?P=name)>
    """,
    regex.VERBOSE,
)
_ADDRESS = regex.compile(r"\b(?:https?://|www\.)[^\s<>\[\]*`]*[\w/=#]", regex.ASCII)
_SYNTAX = regex.compile(r"[\\`*\[\]<~|]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_LINE_START = regex.compile(r"^[ \t]*+(?:\d{1,9}(?=[.)](?:\s|$))|(?=[>#+=-]))")
_LAST_BANG = regex.compile(r"!$")  # `![` begins a picture
_LAST_HASHES = regex.compile(r"(?<= )(?=#+ *$)")  # a heading may close with them
_BARE_BAR = regex.compile(r"\\[\\|](*SKIP)(*FAIL)|\|")
_ENDS = {"em": "em", "strong": "strong", "s": "del"}


class _Block(NamedTuple):
    """Text to translate, and where it is in the file."""

    start: int
    end: int
    token: Token
    margins: list[str]  # what each line after the first begins with, such as `> `
    is_cell: bool


def translate(path: Path, task: Task) -> bytes:
    saved = Saved.read(path, task.encoding)
    front = _FRONT_MATTER.match(saved.text)
    head = front[0] if front else ""
    text, parser = saved.text[len(head) :].replace("\r", "\n").replace("\0", "\ufffd"), _parser()
    references: dict[str, Any] = {}
    blocks = list(_blocks(text, parser.parse(text, references)))
    raw = [block for block in blocks if block.token.type == "html_block"]
    found = html.translate_fragments([block.token.content.strip() for block in raw], task)
    changes = list(zip(raw, found, strict=True))
    prose = [block for block in blocks if block.token.type == "inline"]
    passages = [html.apart(list(_parts(block.token.children or ()))) for block in prose]
    for block, old, new in zip(prose, passages, task.translate(passages), strict=True):
        if new is not old:
            written = _written(new)
            again = parser.parseInline(written, references)[0]
            # `*` and `_` mean emphasis only beside certain characters. Tags mean it anywhere.
            is_same = _markup(again) == _markup(block.token)
            changes.append((block, written if is_same else _written(_with_tags(new))))
    parts, end = [head], 0
    for block, written in sorted(changes, key=lambda change: change[0].start):
        if written != block.token.content.strip():
            parts += text[end : block.start], _fitted(written, block)
            end = block.end
    return saved.like("".join(parts) + text[end:])


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    rules = {"backticks": rules_inline.backtick, "link": rules_inline.link}
    rules |= {"image": rules_inline.image, "autolink": rules_inline.autolink}
    for name, rule in (rules | {"escape": rules_inline.escape}).items():
        parser.inline.ruler.at(name, _noting_source(rule))
    parser.inline.ruler.before("newline", "extension", _extension)
    return parser


def _noting_source(rule: Rule) -> Rule:
    """The parser keeps no record of how markup was spelled."""

    def noting(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if len(state.tokens) > count:
            last, raw = state.tokens[-1], state.src[start : state.pos]
            if rule in (rules_inline.link, rules_inline.image):
                opening = start + raw.index("[")
                closing = state.md.helpers.parseLinkLabel(state, opening)
                raw = state.src[closing : state.pos]
                if raw in ("]", "][]"):  # the text was its own label, and is about to change
                    raw = f"][{state.src[opening + 1 : closing]}]"
            last.meta["raw"] = raw
        return True

    return noting


def _extension(state: StateInline, silent: bool) -> bool:
    found = _EXTENSION.match(state.src, state.pos, state.posMax)
    # In `[x](address)` or `[[1]](address)`, the brackets are a link's.
    if not found or state.src.startswith("](", found.end() - 1):
        return False
    if not silent:
        role = Role.BREAK if found["fixed"] else Role.MARK if found["mark"] else Role.WORD
        state.push("extension", "", 0).meta |= {"raw": found[0], "role": role}
    state.pos = found.end()
    return True


def _blocks(text: str, tokens: Sequence[Token]) -> Iterator[_Block]:
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    read = 0
    for before, token in pairwise([Token("", "", 0), *tokens]):
        if token.type not in ("inline", "html_block") or not (token.map and token.content.strip()):
            continue
        is_cell = before.type in ("th_open", "td_open")
        content = token.content.replace("|", r"\|") if is_cell else token.content
        places = []
        for row, line in enumerate(content.strip().split("\n"), token.map[0]):
            core, limits = line.strip(), (max(starts[row], read), starts[row + 1] - 1)
            at = text.find(core, *limits) if is_cell else text.rfind(core, *limits)
            indent = len(line) - len(line.lstrip())  # HTML keeps its own
            places.append((at, text[starts[row] : at - indent * (token.type == "html_block")]))
            read = max(read, at + len(core))
        if all(at >= 0 for at, _ in places):
            yield _Block(places[0][0], read, token, [margin for _, margin in places[1:]], is_cell)


def _parts(tokens: Sequence[Token]) -> Iterator[str | Code]:
    in_address = False
    for token in tokens:
        raw = token.meta.get("raw", "")
        if token.markup == "autolink":
            in_address = token.nesting > 0
            yield from [] if in_address else [Code(Role.WORD, raw)]
        elif in_address:
            continue
        elif token.type in ("text", "text_special"):
            yield from split(token.content, _ADDRESS, lambda found: Code(Role.WORD, found[0]))
        elif token.type == "softbreak":
            yield Code(Role.SPACE, "\n")
        elif token.type == "hardbreak":
            yield Code(Role.BREAK, raw.rstrip(" \t") or "  \n")
        elif token.type == "html_inline":
            yield html.code(token.content)
        elif token.type == "image":
            yield Code(Role.OPEN, "![", "image")
            yield from _parts(token.children or ())
            yield Code(Role.CLOSE, raw, "image")
        elif token.nesting:
            role = Role.OPEN if token.nesting > 0 else Role.CLOSE
            yield Code(role, (raw or "[") if token.tag == "a" else token.markup, token.tag)
        else:
            yield Code(token.meta.get("role", Role.WORD), raw)


def _written(passage: Passage) -> str:
    """With a backslash before whatever in the text would be read as markup."""
    parts: list[str] = []
    for part, coming in pairwise([*passage, ""]):
        if isinstance(part, Code):
            parts += filter(None, [part.raw])
            continue
        text = _SYNTAX.sub(r"\\\g<0>", part)
        if not parts or parts[-1].endswith(("\n", "]:")):  # a footnote may hold blocks
            text = _LINE_START.sub(r"\g<0>\\", text)
        if isinstance(coming, Code) and coming.raw[:1] in "[":
            text = _LAST_BANG.sub(r"\\!", text)
        elif not coming:
            text = _LAST_HASHES.sub(r"\\", text)
        parts.append(text)
    return "".join(parts)


def _with_tags(passage: Passage) -> Passage:
    return [
        Code(part.role, f"<{'/' * (part.role is Role.CLOSE)}{_ENDS[part.name]}>")
        if isinstance(part, Code) and part.name in _ENDS and not part.raw.startswith("<")
        else part
        for part in passage
    ]


def _markup(token: Token) -> Counter[str]:
    found = Counter(child.type for child in token.children or () if child.nesting)
    return sum(map(_markup, token.children or ()), found)


def _fitted(written: str, block: _Block) -> str:
    """With the margin of its list or quotation on each line."""
    if block.is_cell:
        return str(_BARE_BAR.sub(r"\\|", written))
    first, *rest = written.split("\n")
    return "\n".join([first, *map(str.__add__, block.margins, rest, strict=False)])
