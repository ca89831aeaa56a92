"""What counts as a word, and setting words apart in a way that can be undone."""

import regex

# Scripts that put no spaces between words, where "the word around a letter" means nothing.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]"

GLUE = "\ufde0"  # a noncharacter, like the slots: the space beside it was not in the text

_TOKEN = regex.compile(rf"{LETTER}+|\d+|.", regex.VERSION1 | regex.DOTALL)
_IS_WORD = regex.compile(LETTER, regex.VERSION1)
_GLUED = regex.compile(f" {GLUE}|{GLUE} ?")


def tokens(text: str) -> list[str]:
    """The words, numbers and signs of a text. Each Han character is one."""
    return [token for token in _TOKEN.findall(text) if not token.isspace()]


def set_apart(text: str) -> str:
    """With a space between all words, numbers and signs. The glue goes on the sign."""
    parts = _TOKEN.findall(text)
    for at in range(1, len(parts)):
        if " " not in (parts[at - 1], parts[at]):
            parts[at] = (f"{GLUE} " if _IS_WORD.match(parts[at]) else f" {GLUE}") + parts[at]
    return "".join(parts)


def close_up(text: str) -> str:
    """Undo `set_apart`."""
    return str(_GLUED.sub("", text))
