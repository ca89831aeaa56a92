"""What a translator knows about the source text that it was trained on."""

from collections.abc import Sequence
from typing import Annotated

import msgspec
import numpy as np

from plait.documents import casing
from plait.text.subwords import sample

_SAMPLE_CHARACTERS = 2_000_000
_SHORTEST, _LONGEST = 100, 800  # bounds on `Profile.longest`

# Typographic forms of one sign. One that training never showed is read as one that it did.
_ALIKE = "'’ʼ‘´`", '"“”„«»', "-‐‑–—−", " \u00a0\u202f\u2009\u3000", ",，،", "?？؟", "!！", ":："


class Profile(msgspec.Struct, frozen=True):
    source: str
    target: str
    alphabet: str
    longest: Annotated[int, msgspec.Meta(ge=_SHORTEST)]  # bytes: longer sentences are cut
    casing: dict[str, str]

    @classmethod
    def learn(cls, sentences: Sequence[str], source: str, target: str) -> "Profile":
        seen = {" "}
        for sentence in sentences:
            seen.update(sentence)
        letters = "".join(seen)
        some = sample(sentences, _SAMPLE_CHARACTERS)
        longest = 1.25 * np.quantile([len(sentence.encode()) for sentence in some], 0.999)
        return cls(
            source,
            target,
            alphabet="".join(sorted(set(letters + letters.lower() + letters.upper()))),
            longest=int(np.clip(longest, _SHORTEST, _LONGEST)),
            casing=casing.learn(some, source),
        )

    def extending(self, earlier: "Profile") -> "Profile":
        """The profile of a model that was trained on `earlier` text too."""
        return msgspec.structs.replace(
            self,
            alphabet="".join(sorted(set(self.alphabet + earlier.alphabet))),
            longest=max(self.longest, earlier.longest),
            casing=earlier.casing | self.casing,
        )

    def substitutes(self) -> dict[int, str]:
        """A table for `str.translate`, from unknown signs to known ones that mean the same."""
        return {
            ord(sign): known[0]
            for signs in _ALIKE
            if (known := [sign for sign in signs if sign in self.alphabet])
            for sign in signs
            if sign not in known
        }
