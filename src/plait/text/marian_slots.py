"""Slots for a published model, which has never seen one, but copies numbers and product names."""

import unicodedata
from difflib import get_close_matches

import regex

from plait.text.slots import NUMBER_SLOTS, OTHER_SLOTS, SLOTS

# These cannot clash with a sentence's own, since every number of three digits is in a slot.
_NUMBERS = "317", "428", "539", "641", "752", "863"
_NAMES = "274", "385", "496", "905", "160", "081"  # each after an X
_DIGITS = dict(zip(SLOTS, _NUMBERS + _NAMES, strict=True))

_SLOT = regex.compile(f"[{SLOTS}]")
_TOUCHING = regex.compile(rf"(?<=[\d{SLOTS}])(?=[{SLOTS}])|(?<=[{SLOTS}])(?=\d)")
_X = "[XХΧ]"  # Latin, Cyrillic and Greek
_SPELLED = f"{_X}|[иіе]кс|[إاأ][كک]س|ا[يی][كک]س|אקס|एक्स|এক্স|エックス|엑스"
_RESPELLED = regex.compile(rf"(?<!\p{{Cased}})(?i:{_SPELLED})[ -]?(?=(\d+))")
_FIGURE = regex.compile(rf"( ?)({_X}?)(\d+)")
_LONE_X = regex.compile(rf"( ?)(?<![\p{{Cased}}\d-]){_X}(?![\p{{Cased}}\d-])")


def with_stand_ins(line: str) -> str:
    def stand_in(slot: regex.Match[str]) -> str:
        return "X" * (slot[0] in OTHER_SLOTS) + _DIGITS[slot[0]]

    return str(_SLOT.sub(stand_in, _TOUCHING.sub(" ", line))) if _SLOT.search(line) else line


def with_slots(text: str, source: str) -> str:
    """Put the source's slots back for their stand-ins, and drop what is left of miscopied ones."""
    slots = {_DIGITS[slot]: slot for slot in _SLOT.findall(source)}
    if not slots:
        return text
    names = [digits for digits in slots if digits in _NAMES]
    text = _RESPELLED.sub(lambda found: "X" if _plain(found[1]) in names else found[0], text)
    # In a sentence without names, an X is no sign of a stand-in.
    own = {(bool(names and x), _plain(digits)) for _, x, digits in _FIGURE.findall(source)}
    written = {_plain(digits) for *_, digits in _FIGURE.findall(text)}
    lost = [digits for digits in slots if digits not in written]
    has_stumbled = any(digits in names for digits in lost)

    def slotted(figure: regex.Match[str]) -> str:
        space, letter, digits = figure[1], figure[2], _plain(figure[3])
        is_name = bool(names and letter)
        if {(is_name, digits), (True, digits)} & own:
            return str(figure[0])
        if digits not in slots:
            alike = [one for one in lost if (one in names) == is_name] or lost
            is_long = is_name or len(digits) > 2
            if not (like := get_close_matches(digits, lost) or (alike if is_long else [])):
                return "" if is_name else figure[0]  # a number may have been in words
            lost.remove(digits := like[0])
        slot = slots[digits]
        is_own = not names or regex.search(f"{_X}[ -]?{slot}", source)  # as in RX 580
        return f"{space}{letter if is_own and slot in NUMBER_SLOTS else ''}{slot}"

    text = _FIGURE.sub(slotted, text)
    if has_stumbled and not _LONE_X.search(source):  # otherwise it is a word: rayons X
        waiting = (slots[digits] for digits in lost if digits in names)
        text = _LONE_X.sub(lambda x: x[1] + slot if (slot := next(waiting, "")) else "", text)
    return text.strip(" ")


def _plain(digits: str) -> str:
    """A model writes the digits of its target's script."""
    return "".join(str(unicodedata.decimal(digit, digit)) for digit in digits)
