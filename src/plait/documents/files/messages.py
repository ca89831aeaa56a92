"""The syntax in a program's messages: placeholders, layout, choices and keyboard shortcuts."""

from collections.abc import Container, Iterator

import regex

from plait.documents.files.passages import Code, Passage, Role, split
from plait.text.cleaning import normalize

# A conversion that takes the next argument, whichever that is.
_UNNUMBERED = regex.compile(r"%(?![%m({]|<(?!PRI)|\d+\$|\d+$|L\d|n$).+|\{(?:[:!][^{}]*)?\}")

_BRACES = r"(?P<braces>\{(?:[^{}]++|\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\})*+\})"
_PRINTF = r"""
    % (?:\d+\$|\([^()]*\))? [-+ \#0'I]* (?:\d+|\*(?:\d+\$)?)? (?:\.(?:\d+|\*(?:\d+\$)?)?)?
    (?:hh|ll|[hlLqjztZ](?=[diouxXeEfFgGaAcsn]))? (?:<PRI\w+>|[A-Za-z%@]) | %[{<]\w+[}>] | %
"""
# By the sign that they reserve: the directives of gettext's kinds of format string.
_DIRECTIVES = {
    "%": _PRINTF,
    "%1": r"%L?\d+ | %L?n | %",
    "{}": r"\{\{ | \}\} | \{(?:[^{}]|\{[^{}]*\})*+\} | [{}]",
    "$": r"\$\w+ | \$\{\w+\} | \$",
    "~": r"~[\d,:@]*. | ~",
    # With no kind named, only what is surely a directive. The translator protects more.
    "": r"(?<![\d%]) % [-+\#]? \d* (?:\.\d+)? l{0,2} [sdiuf@] (?![\w%]) | (?<![{$]) \{\}",
}
_KINDS = {
    **dict.fromkeys(["qt", "qt-plural", "kde", "kde-kuit", "smalltalk", "ycp"], "%1"),
    **dict.fromkeys(["python-brace", "perl-brace", "csharp", "java", "rust", "c++"], "{}"),
    **dict.fromkeys(["lisp", "scheme"], "~"),
    "sh": "$",
    "": "",
}
_LAYOUT = r"""
    \{\{[^{}%\n]*+\}\} (*SKIP)(*FAIL)                                   # protected whole
    | (?P<wrap> (?<=[\p{L},]) [ ]?\n[ \t]*+ (?=\p{Ll}) )
    | (?P<gap> [ ]*+[\x00-\x1f\x7f|\x85\u2028\u2029]\s* | [ ]{2,} )
    | (?<![^\s(\["']) --?[A-Za-z][\w=-]*                                # --option
    | (?<![^\s(\["']) [A-Za-z]++ (?:_[A-Za-z\d]++)++ (?![@/]|\.\w)      # a_name
"""
_PATTERNS = {
    signs: regex.compile(rf"{directives} | {_LAYOUT}", regex.VERBOSE)
    for signs, directives in _DIRECTIVES.items()
}
_ARGUMENT = regex.compile(_BRACES)
_CHOICE = regex.compile(r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,")
_COUNT = regex.compile("#")
_SHORTCUT = regex.compile(r"(?:(?<![\w&])[&_](?=\p{L})|(?<=\p{L})&(?=\p{Ll}))(?!\w*[;_(])")
_LABEL = regex.compile(r"[^\n<{=/@]{2,80}")
_FREE_LETTER = regex.compile(r"[%$]\S*(*SKIP)(*FAIL)|\p{L}")
_RISKY = "<>{}|"  # syntax in too many programs to let a system make them up


class Message:
    """`kind` is that of a format string, as gettext names it: `c`, `python-brace` and so on.

    A message in `memory` keeps its shortcut, since its translation has one already.
    """

    def __init__(self, text: str, kind: str = "", memory: Container[str] = ()) -> None:
        self.kind, self._signs = kind, _KINDS.get(kind, "%")
        self._shortcut, self._place = "", 0
        shortcuts = list(_SHORTCUT.finditer(text))
        if len(shortcuts) == 1 and _LABEL.fullmatch(text) and normalize(text) not in memory:
            at = self._place = shortcuts[0].start()
            self._shortcut, text = text[at : at + 2], text[:at] + text[at + 1 :]
        self.passage = list(self._parts(text.replace("''", "'") if kind == "java" else text))
        plain = "".join(part for part in self.passage if isinstance(part, str))
        barred = self._signs.rstrip("1") + "".join(sign for sign in _RISKY if sign not in plain)
        self._table = str.maketrans({"'": "''"} if kind == "java" else {})
        self._table |= dict.fromkeys(map(ord, barred), "")

    def safe(self, translation: Passage) -> Passage:
        """Without syntax that the system made up, and with the keyboard shortcut."""
        parts = [p.translate(self._table) if isinstance(p, str) else p for p in translation]
        if not self._shortcut:
            return parts
        sign, wanted = self._shortcut[0], self._shortcut[1].lower()
        # The same letter is best, and then the one nearest to the old place.
        letters = [
            (found[0].lower() != wanted, abs(found.start() - self._place), index, found.start())
            for index, part in enumerate(parts)
            if isinstance(part, str)
            for found in _FREE_LETTER.finditer(part)
        ]
        if letters:
            *_, index, at = min(letters)
            text = str(parts[index])
            parts[index] = text[:at] + sign + text[at:]
        return parts

    def _parts(self, text: str) -> Iterator[str | Code]:
        """ICU's `plural` and `select` keep their syntax, and each branch is a message."""
        end = 0
        for choice in _ARGUMENT.finditer(text) if _CHOICE.search(text) else ():
            if not _CHOICE.match(choice[0]):
                continue
            yield from split(text[end : choice.start()], _PATTERNS[self._signs], self._code)
            end = choice.start()
            for branch in _ARGUMENT.finditer(text, end + 1, choice.end() - 1):
                yield Code(Role.BREAK, text[end : branch.start() + 1])
                for part in self._parts(branch[0][1:-1]):
                    yield from split(part, _COUNT, self._code) if isinstance(part, str) else [part]
                end = branch.end() - 1
            yield Code(Role.BREAK, text[end : choice.end()])
            end = choice.end()
        yield from split(text[end:], _PATTERNS[self._signs], self._code)

    def _code(self, found: regex.Match[str]) -> Code:
        if found.lastgroup in ("wrap", "gap"):
            return Code(Role.WRAP if found.lastgroup == "wrap" else Role.BREAK, found[0])
        is_ordered = bool(_UNNUMBERED.fullmatch(found[0])) or found[0].startswith("~")
        return Code(Role.WORD, found[0], is_ordered=is_ordered)
