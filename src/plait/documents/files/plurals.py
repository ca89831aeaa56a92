"""A language's plural forms, and the message to translate for each."""

import gettext
from collections import defaultdict
from dataclasses import replace

import regex
from babel.messages.plurals import PLURALS
from rapidfuzz.distance import Prefix

from plait.documents.files.messages import Message
from plait.documents.files.passages import Code, Role, write
from plait.text.labels import canonical

_RULE = regex.compile(r"nplurals *= *([1-9]) *; *plural *=([^;]+);?")
_COUNTS = *range(1, 200), 0, 1_000, 1_000_000
_NOT_A_COUNT = regex.compile(r"-.*|%%?|\{\{?|\}\}?")


def rule_for(language: str) -> str:
    """A `Plural-Forms` header. A language that Babel does not list gets English's."""
    known = PLURALS.get(language.replace("-", "_")) or PLURALS.get(canonical(language))
    return "nplurals={}; plural={};".format(*known or PLURALS["en"])


def counts(rule: str) -> list[list[int]] | None:
    """For each form, some numbers that take it. None if this is no rule."""
    if not (found := _RULE.search(rule)):
        return None
    numbers = defaultdict(list)
    try:
        form = gettext.c2py(found[2].strip())
        for count in _COUNTS:
            numbers[form(count)].append(count)
    except ValueError, ZeroDivisionError:
        return None
    return [numbers[index] for index in range(int(found[1]))]


def message_for(numbers: list[int], singular: str, plural: str, kind: str) -> Message:
    """The system reads one of the form's numbers, and so can choose the words that go with it."""
    one, many = Message(singular, kind), Message(plural, kind)
    # Russian's form for 1 is for 21 too, so it cannot do without the number.
    is_singular = 1 in numbers and 2 not in numbers
    is_singular &= set(numbers) <= {1} or len(_arguments(one)) >= len(_arguments(many))
    message = one if is_singular else many
    example = 5 if 5 in numbers else next((n for n in numbers if is_singular or n != 1), None)
    if example is not None and (count := _count(message, singular, plural)):
        message.passage[message.passage.index(count)] = replace(count, example=str(example))
    return message


def _arguments(message: Message) -> list[Code]:
    codes = (part for part in message.passage if isinstance(part, Code))
    return [c for c in codes if c.role is Role.WORD and not _NOT_A_COUNT.fullmatch(c.raw)]


def _count(message: Message, singular: str, plural: str) -> Code | None:
    """The only whole number, or else the last argument before the word that changes."""
    arguments = _arguments(message)
    numbers = [code for code in arguments if regex.fullmatch(r"%.*[diu]", code.raw)]
    if len(numbers or arguments) == 1:
        return (numbers or arguments)[0]
    same = Prefix.similarity(singular, plural)
    before = [
        code
        for code in numbers or arguments
        if len(write(message.passage[: message.passage.index(code)], str)) < same
    ]
    return before[-1] if before and singular != plural else None
