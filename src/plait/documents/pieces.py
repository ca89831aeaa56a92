"""A line as the masked sentences that a system is given, and its answers as text again."""

import re
from collections.abc import Iterator
from itertools import islice

import msgspec
import regex

from plait.documents import casing, segments, spans
from plait.documents.masking import OTHER, Masked, count_marks, mark, unmark
from plait.documents.profile import Profile
from plait.system import Candidate
from plait.text.cleaning import normalize
from plait.text.labels import canonical
from plait.text.languages import upper

_LETTER = regex.compile(r"\p{L}")
_VISIBLE = regex.compile(r"[\p{L}\p{N}]")
_BULLET = regex.compile(
    r"(?:[-–—•*·>#]+|\(?(?:\p{L}|\d\d?)\)) (?=.*\p{L})|[-–—](?=\p{Lu})|(?:\.\.\.|…) ?(?=\p{L})"
)
_STOP = regex.compile(r"\p{Sentence_Terminal}$")
# A no-break space between words is layout, which a model would take for spelling.
_GLUE = regex.compile(r"\xa0(?<=\p{L}\xa0)(?=\p{L})")
# Search stops pieces from looping, but different pieces can still spell one syllable over and over.
# The lookahead changes no match, and makes the search three times as fast.
_STUTTER = re.compile(r"(?=(.).{0,3}\1.{0,3}\1)([^\W\d_]{1,3}?)(?:[ ,，、]?\2){3,}")


class Piece(msgspec.Struct):
    """Part of a line. Only `masked` is translated, and it may be empty."""

    before: str
    masked: Masked
    after: str = ""
    in_capitals: bool = False
    is_cut_short: bool = False
    views: tuple[str, ...] = ()  # its share of each view beside the source

    def finish(self, proposals: list[Candidate], language: str) -> list[Candidate]:
        """A system's translations, as the line needs them. Empty if the best changed a number."""
        masked, finished = self.masked, []
        if not masked.text:
            return [Candidate(self.before, 1.0)]
        numbers = spans.digits(masked.text)
        for rank, (raw, confidence) in enumerate(proposals):
            text = masked.repair(normalize(raw.replace("\ufffd", "")))
            if _STUTTER.search(text) and not _STUTTER.search(masked.text):
                text = _STUTTER.sub(r"\2\2", text)
            if numbers and spans.digits(text) != numbers:
                if rank == 0:
                    return []
                continue
            if not _VISIBLE.search(text):
                text, confidence = masked.text, 0.0  # the source serves better than nothing
            if self.is_cut_short and not _STOP.search(masked.text):
                text = _STOP.sub("", text)
            if self.in_capitals:
                text = upper(text, language)
            finished.append(Candidate(self.before + masked.restore(text) + self.after, confidence))
        return finished


class Cutter:
    """Cuts lines into pieces like the sentences that a model was trained on."""

    def __init__(self, profile: Profile) -> None:
        self._profile, self._language = profile, canonical(profile.source)
        self._substitutes = profile.substitutes()
        self._substituted = frozenset(map(chr, self._substitutes))
        self._alphabet = self._substituted.union(profile.alphabet)

    def cut(self, line: str, mask_every_number: bool) -> list[Piece]:
        """A line without words has no pieces."""
        text = normalize(line)
        found = spans.find(text, self._alphabet)
        marked, kept = mark(text, [s for s in found if mask_every_number or not s.is_short_number])
        if not _LETTER.search(marked):
            return []
        originals, pieces = iter(kept), []
        for sentence in segments.sentences(marked, self._language):
            parts = segments.shortened(sentence, self._profile.longest)
            for index, part in enumerate(map(str.strip, parts), 1):
                if part:
                    pieces.append(self._piece(part, originals, index < len(parts)))
        return pieces

    def _piece(self, part: str, originals: Iterator[str], is_cut_short: bool) -> Piece:
        taken = list(islice(originals, count_marks(part)))
        if not _LETTER.search(part):
            return Piece(unmark(part, iter(taken)), Masked("", {}))
        bullet = _BULLET.match(part)
        before = bullet[0] if bullet else ""
        core, after = part[len(before) :], ""
        # An emoji or a tag at either end belongs exactly there, whatever the system would think.
        if core[0] == OTHER and spans.is_ornament(taken[0]):
            rest = core[1:].lstrip()
            before, core = before + taken.pop(0) + core[1 : len(core) - len(rest)], rest
        if core[-1] == OTHER and spans.is_ornament(taken[-1]):
            rest = core[:-1].rstrip()
            core, after = rest, core[len(rest) : -1] + taken.pop()
        plain = _GLUE.sub(" ", core)
        if not self._substituted.isdisjoint(plain):  # `translate` is slow
            plain = plain.translate(self._substitutes)
        core = normalize(plain) or core
        if in_capitals := casing.is_in_capitals(core):
            core = casing.normal(core, self._language, self._profile.casing)
        return Piece(before, Masked.of(core, taken), after, in_capitals, is_cut_short)
