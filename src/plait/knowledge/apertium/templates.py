"""Inferred rules: as data in a model folder, and as a rule file for `apertium-transfer`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated
from xml.etree.ElementTree import Element

import msgspec

LONGEST = 5  # words in a pattern

Text = Annotated[str, msgspec.Meta(pattern=r"\A[^\x00-\x1f\ufffe\uffff]*\Z")]  # that XML can hold


class _Word(msgspec.Struct, frozen=True, cache_hash=True, gc=False, array_like=True):
    """Quick to make and to hash, since inference makes so many."""


class Match(_Word, frozen=True, forbid_unknown_fields=True):
    """A source word by its part of speech, the tags of its translation, and perhaps its lemma."""

    category: Text
    tags: Text
    lemma: Text = ""


class Output(_Word, frozen=True, forbid_unknown_fields=True):
    """A target word: a fixed lemma, or the translation of the pattern's word at this index."""

    lemma: int | Text
    tags: Text


class Template(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pattern: Annotated[tuple[Match, ...], msgspec.Meta(min_length=1, max_length=LONGEST)]
    output: tuple[Output, ...]

    def __post_init__(self) -> None:
        for word in self.output:
            if isinstance(word.lemma, int) and not 0 <= word.lemma < len(self.pattern):
                raise ValueError("a rule writes a word that it did not match")


def rule_file(templates: Sequence[Template]) -> Element:
    """The longest match from the left applies, and of those as long, the last in the list."""
    rules: dict[tuple[str, ...], list[Template]] = defaultdict(list)
    for template in reversed(templates):
        rules[tuple(match.category for match in template.pattern)].append(template)
    categories = sorted({category for sequence in rules for category in sequence} | {""})
    return _node(
        "transfer",
        _node("section-def-cats", *map(_category, categories)),
        _node("section-def-vars", _node("def-var", n="tags"), _node("def-var", n="begun")),
        _node("section-rules", *(_rule(*rule) for rule in rules.items())),
    )


def _category(name: str) -> Element:
    patterns = (name, f"{name}.*") if name else ("",)
    return _node("def-cat", *(_node("cat-item", tags=tags) for tags in patterns), n=f"c_{name}")


def _rule(categories: Sequence[str], templates: Sequence[Template]) -> Element:
    """A pattern sees only the source side, so the action tests the rest and may give up."""
    by_tags: dict[str, list[Template]] = defaultdict(list)
    for template in templates:
        by_tags["".join(f"{match.tags}|" for match in template.pattern)].append(template)
    tags = [part for n in range(len(categories)) for part in (_clip(n, "tl", "tags"), _lit("|"))]
    cases = [
        _when([_node("equal", _var("tags"), _lit(key))], _choose([*map(_case, alike)]))
        for key, alike in by_tags.items()
    ]
    return _node(
        "rule",
        _node("pattern", *(_node("pattern-item", n=f"c_{name}") for name in categories)),
        _node("action", _node("let", _var("tags"), _node("concat", *tags)), _choose(cases)),
    )


def _case(template: Template) -> Element:
    tests = [
        _node("equal", _clip(n, "sl", "lem"), _lit(match.lemma), caseless="yes")
        for n, match in enumerate(template.pattern)
        if match.lemma
    ]
    words = [part for word in template.output for part in (_node("b"), _word(word))][1:]
    actions = [*_lowering(template), _node("out", *words), _node("let", _var("begun"), _lit("yes"))]
    return _when(tests or [_node("equal", _lit(""), _lit(""))], *actions)


def _lowering(template: Template) -> list[Element]:
    """A sentence's first word loses its capital if it moves, unless it may be a name."""
    moves = any(word.lemma == 0 for word in template.output[1:])
    if not moves or template.pattern[0].category in ("np", ""):
        return []
    case = _node("case-of", pos="1", side="sl", part="lem")
    tests = [_node("equal", _var("begun"), _lit("")), _node("equal", case, _lit("Aa"))]
    return [_node("choose", _when(tests, _node("modify-case", _clip(0, "tl", "lemh"), _lit("aa"))))]


def _word(word: Output) -> Element:
    """A multiword's fixed part, which follows #, goes after the tags."""
    if isinstance(word.lemma, int):
        head, tail = _clip(word.lemma, "tl", "lemh"), _clip(word.lemma, "tl", "lemq")
        return _node("lu", head, _lit(word.tags), tail)
    first, mark, rest = word.lemma.partition("#")
    return _node("lu", _lit(first + word.tags + mark + rest))


def _choose(cases: Sequence[Element]) -> Element:
    give_up = _node("otherwise", _node("reject-current-rule", shifting="no"))
    return _node("choose", *cases, give_up)


def _when(tests: Sequence[Element], *actions: Element) -> Element:
    return _node("when", _node("test", _node("and", *tests) if tests[1:] else tests[0]), *actions)


def _clip(index: int, side: str, part: str) -> Element:
    return _node("clip", pos=str(index + 1), side=side, part=part)


def _lit(text: str) -> Element:
    return _node("lit", v=text)


def _var(name: str) -> Element:
    return _node("var", n=name)


def _node(name: str, /, *children: Element, **attributes: str) -> Element:
    node = Element(name, attributes)
    node.extend(children)
    return node
