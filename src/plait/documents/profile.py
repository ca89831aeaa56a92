"""What a translator knows about the source text that it was trained on."""

import unicodedata
from collections.abc import Sequence
from typing import Annotated

import msgspec
import numpy as np

from plait.documents import casing
from plait.text.subwords import sample

_SAMPLE_CHARACTERS = 2_000_000
_SHORTEST, _LONGEST = 100, 800  # bounds on `Profile.longest`

# Forms of one sign or letter. One that training never showed is read as one that it did.
_ALIKE = (
    " \u00a0\u202f\u3000" + "".join(map(chr, range(0x2002, 0x200B))),
    *("'’ʼ‘´`", '"“”„«»', "-‐‑–—−", ",，،", "?？؟", "!！", ":："),
    *("یي", "کك", "șş", "ȘŞ", "țţ", "ȚŢ", "её", "ЕЁ"),
)
_STRAY = 0.002  # a form this much rarer than its commonest kin is too rare to have been learned
# The ellipsis, ligatures, Arabic presentation forms and full-width forms: all stand for plain text.
_COMPATIBLE = 0x2026, *range(0xFB00, 0xFDD0), *range(0xFE70, 0xFEFD), *range(0xFF21, 0xFF5B)
# What a word means the same without.
_OPTIONAL = (
    *(0xAD, 0x61C, *range(0x200B, 0x2010), *range(0x202A, 0x202F), 0x2060, *range(0x2066, 0x206A)),
    *(0x301, 0x640, *range(0x64B, 0x653), *range(0x5B0, 0x5BE)),  # stress, Arabic and Hebrew vowels
)


class Profile(msgspec.Struct, frozen=True):
    source: str
    target: str
    alphabet: str
    longest: Annotated[int, msgspec.Meta(ge=_SHORTEST)]  # bytes: longer sentences are cut
    casing: dict[str, str]

    @classmethod
    def learn(cls, sentences: Sequence[str], source: str, target: str) -> Profile:
        seen = {" "}
        for sentence in sentences:
            seen.update(sentence)
        some = sample(sentences, _SAMPLE_CHARACTERS)
        letters = "".join(seen - _strays("".join(some)))
        longest = 1.25 * np.quantile([len(sentence.encode()) for sentence in some], 0.999)
        return cls(
            source,
            target,
            alphabet="".join(sorted(set(letters + letters.lower() + letters.upper()))),
            longest=int(np.clip(longest, _SHORTEST, _LONGEST)),
            casing=casing.learn(some, source),
        )

    @classmethod
    def blank(cls, source: str, target: str) -> Profile:
        """For a system that was not trained, and takes any letter."""
        return cls(source, target, alphabet="", longest=_LONGEST, casing={})

    def extending(self, earlier: Profile) -> Profile:
        """The profile of a model that was trained on `earlier` text too."""
        return msgspec.structs.replace(
            self,
            alphabet="".join(sorted(set(self.alphabet + earlier.alphabet))),
            longest=max(self.longest, earlier.longest),
            casing=earlier.casing | self.casing,
        )

    def substitutes(self) -> dict[int, str]:
        """A table for `str.translate`, from unknown characters to known ones that mean the same."""
        if not (known := set(self.alphabet)):
            return {}
        table = dict.fromkeys(_OPTIONAL, "")
        for code in _COMPATIBLE:
            if known.issuperset(plain := unicodedata.normalize("NFKC", chr(code))):
                table[code] = plain
        for signs in _ALIKE:
            if seen := [sign for sign in signs if sign in known]:
                table |= dict.fromkeys(map(ord, signs), seen[0])
        return {code: text for code, text in table.items() if chr(code) not in known}


def _strays(text: str) -> set[str]:
    """Forms that the text has only by accident, such as a few no-break spaces in German."""
    strays: set[str] = set()
    for signs in _ALIKE:
        counts = {sign: text.count(sign) for sign in signs}
        strays.update(sign for sign in signs if counts[sign] < _STRAY * max(counts.values()))
    return strays - {" "}
