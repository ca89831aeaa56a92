"""Text into Apertium's stream format, and back."""

import re
import unicodedata
from typing import NamedTuple

from plait.text.languages import capitalize
from plait.text.slots import NUMBER_SLOTS, OTHER_SLOTS

# What Apertium would read as syntax or a mark travels as a number in a bracketed blank. Any such
# character that comes out bare is therefore Apertium's own.
RESERVED = re.compile(r"[][\\^$/@<>{}*#~\x00-\x1f\ud800-\udfff\ufeff\ufffe\uffff]")
_SPACES = re.compile(r"[\t\n\r ]+")
_BLANK = re.compile(r"\[([0-9a-f]*)x\]")
_MARKS = re.compile(r"\\?<[^<>]*>|(?<!\\)/[\w'’~-]*|[\\*#@~^${}]")  # tags, second forms, marks
_GLUED_SLOT = re.compile(rf"(?<=\w)(?=[{OTHER_SLOTS}])|(?<=[{OTHER_SLOTS}])(?=[\w{NUMBER_SLOTS}])")
_START = re.compile(rf"[^\W_]|[{NUMBER_SLOTS}]")
_STRAY_SPACE = re.compile(r" [.,;:!?)…”]|[(“] ")
_NUMERAL, NONWORD = "73", "zqx"
_UNIT = re.compile(r"\\.|\^((?:\\.|[^\\$])*)\$")
_SIGNS = re.compile(r"(?<!\\)\$ *[^^ ][^^]*+(?=\^)")
_READING = re.compile(r"(?:\\.|[^\\/])*(?:/|$)")
_FORM = re.compile(r"((?:\\.|[^\\<])*)((?:<[^<>]*>)*)(.*)", re.DOTALL)


def encode(sentence: str) -> str:
    text = unicodedata.normalize("NFC", _SPACES.sub(" ", sentence).strip(" "))
    text = RESERVED.sub(lambda found: f"[{ord(found[0]):x}x]", text)
    return _GLUED_SLOT.sub("[x]", text).translate(str.maketrans(_stand_ins(sentence)))


def decode(answer: str, sentence: str) -> str:
    """The translation of `sentence` as plain text, from what the last stage wrote."""
    text = _MARKS.sub("", answer)
    for slot, stand_in in _stand_ins(sentence).items():
        text = re.sub(stand_in, slot, text, flags=re.IGNORECASE)
    text = _BLANK.sub(lambda found: chr(int(found[1], 16)) if found[1] else "", text)
    text = re.sub(" +", " ", text).strip(" ")
    spaced = _SPACES.sub(" ", sentence)
    # A word that the rules drop leaves its space behind.
    return _STRAY_SPACE.sub(
        lambda found: found[0] if found[0] in spaced else found[0].strip(), text
    )


def begun_like(sentence: str, translation: str, language: str) -> str:
    """Rules that drop or move the first word often leave the translation without its capital."""
    first, ours = _START.search(sentence), _START.search(translation)
    if not (first and ours and first[0].istitle()):
        return translation
    return translation[: ours.start()] + capitalize(translation[ours.start() :], language)


def with_stand_ins(sentence: str) -> str:
    """The sentence with its slots spelled as Apertium sees them."""
    spaced = {slot: f" {text} " for slot, text in _stand_ins(sentence).items()}
    return unicodedata.normalize("NFC", sentence).translate(str.maketrans(spaced))


def may_stand_in(word: str) -> bool:
    return NONWORD in word.lower() or any(map(str.isdigit, word))


def _stand_ins(sentence: str) -> dict[str, str]:
    """A numeral for each number's slot, and for the others a word that no dictionary has."""
    stand_ins: dict[str, str] = {}
    kinds = (NUMBER_SLOTS, _NUMERAL, "124568"), (OTHER_SLOTS, NONWORD, "bcdfgh")
    for slots, stem, endings in kinds:
        while stem in sentence.lower():
            stem += stem[-1]
        pairs = zip(slots, endings, strict=True)
        stand_ins |= {slot: stem + ending for slot, ending in pairs if slot in sentence}
    return stand_ins


class Form(NamedTuple):
    """A lexical form, such as `take<vblex><inf># part`. The parts keep the stream's escapes."""

    head: str
    tags: str
    tail: str = ""

    @classmethod
    def parse(cls, text: str) -> Form:
        found = _FORM.match(text)
        assert found  # every part may be empty
        return cls(*found.groups())

    @property
    def lemma(self) -> str:
        return self.head + self.tail

    @property
    def category(self) -> str:
        """The first tag, which is the part of speech. An unknown word has none."""
        return self.tags[1:].partition(">")[0]


def units(stream: str) -> list[str]:
    """What stands between each ^ and $."""
    return [unit for unit in _UNIT.findall(stream) if unit]


def fenced(stream: str) -> str:
    """Looked-up units, with one that no rule matches wherever more than spaces part two words.

    `apertium-transfer` writes such signs twice if a rule matches across them and then gives up.
    """
    return _SIGNS.sub(r"\g<0>^|<fence>/$", stream)


def readings(unit: str) -> list[str]:
    """A unit's word, and then its analyses or translations."""
    return [reading.removesuffix("/") for reading in _READING.findall(unit + "/")[:-1]]
