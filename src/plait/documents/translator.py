"""The one path from a user's line to its translation, around any `System`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import partial
from itertools import compress, islice
from operator import not_
from typing import NamedTuple, Self

import regex

from plait.documents import casing, segments, spans, tags, terms
from plait.documents.glossary import Glossary
from plait.documents.layout import TAG, Layout
from plait.documents.locating import Ask, Row
from plait.documents.masking import OTHER, Masked, count_marks, mark, unmark
from plait.documents.profile import Profile
from plait.errors import PlaitError
from plait.system import Candidate, System, Views
from plait.text import trees
from plait.text.cleaning import normalize
from plait.text.corpus import SOURCE
from plait.text.labels import canonical
from plait.text.languages import upper

_LINE_BREAKS = regex.compile("[\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")
_SURROGATES = regex.compile(r"\p{Cs}")
_LETTER = regex.compile(r"\p{L}")
_VISIBLE = regex.compile(r"[\p{L}\p{N}]")
_BULLET = regex.compile(
    r"(?:[-–—•*·>#]+|\(?(?:\p{L}|\d\d?)\)) (?=.*\p{L})|[-–—](?=\p{Lu})|(?:\.\.\.|…) ?(?=\p{L})"
)
_STOP = regex.compile(r"\p{Sentence_Terminal}$")
# A no-break space between words is layout, which a model would take for spelling.
_GLUE = regex.compile(r"\xa0(?<=\p{L}\xa0)(?=\p{L})")
# Search stops pieces from looping, but different pieces can still spell one syllable over and over.
_STUTTER = re.compile(r"([^\W\d_]{1,3}?)(?:[ ,，、]?\1){3,}")
_LONGEST_GUIDED = 1_000  # bytes: each tag and term has its sentence translated once more
_CHUNK = 10_000  # lines at a time, which bounds the memory for work in progress


class _Piece(NamedTuple):
    """Part of a line. Only `masked` is translated, and it may be empty."""

    before: str
    masked: Masked
    after: str
    in_capitals: bool
    is_cut_short: bool


class Translator(System):
    """Splits lines into sentences, protects what must not change, and checks that it did not.

    `memory` holds people's translations, by their source as `normalize` leaves it. They are given
    back as they are, so the glossary does not touch them.
    """

    def __init__(
        self,
        system: System,
        profile: Profile,
        glossary: Glossary | None = None,
        memory: Mapping[str, str] | None = None,
    ) -> None:
        self.system, self.profile, self.glossary = system, profile, glossary
        self.memory = memory or {}
        self._substitutes = profile.substitutes()
        self._alphabet = frozenset(profile.alphabet).union(map(chr, self._substitutes))
        self._language, self._target = canonical(profile.source), canonical(profile.target)

    def with_glossary(self, entries: Iterable[tuple[str, str]]) -> Self:
        """The same model, made to use these (term, translation) pairs."""
        other = copy(self)
        other.glossary = Glossary(entries, self._language, self._target)
        return other

    def with_system(self, system: System) -> Self:
        other = copy(self)
        other.system = system
        return other

    def recall(self, text: str) -> str | None:
        """The memory's translation of exactly this text, within the same white space."""
        found = self.memory.get(normalize(text)) if self.memory else None
        return _spaced_like(text, found) if found else None

    def sentences(self, text: str) -> list[str]:
        """The text cut between its sentences, but not within a protected span or a known text."""
        if self.recall(text):
            return [text]
        marked, kept = mark(text, [span for span in spans.find(text) if not span.is_short_number])
        originals = iter(kept)
        return [
            unmark(part, originals)
            for sentence in segments.sentences(marked, self._language)
            for part in segments.shortened(sentence, _LONGEST_GUIDED)
        ]

    def propose(
        self, sentences: Sequence[str], beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        if isinstance(sentences, str):
            raise PlaitError("Give a list of sentences, even for one: translate([text]).")
        return self.propose_from({SOURCE: sentences}, beam, count)

    def propose_from(
        self, views: Views, beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        """Views beside the source, such as translations or trees, replace the model's own."""
        names = [SOURCE, *(name for name in views if name != SOURCE)]
        if len({len(column) for column in views.values()}) > 1:
            raise PlaitError("Give each view one line for each source line.")
        rows, results = zip(*(views[name] for name in names), strict=True), []
        plain = partial(self._plain, names, beam)
        ask = self._recalling(_either(self._needs_guiding, partial(self._guided, plain), plain))
        while chunk := list(islice(rows, _CHUNK)):
            results += ask(chunk, count)
        return results

    def _recalling(self, ask: Ask) -> Ask:
        def recalled(rows: Sequence[Row], _: int) -> list[list[Candidate]]:
            return [[Candidate(str(self.recall(row[0])), 1.0)] for row in rows]

        return _either(self.recall, recalled, ask) if self.memory else ask

    def _needs_guiding(self, line: str) -> bool:
        return bool(
            ("<" in line and TAG.search(line))
            or (self.glossary and self.glossary.calls(line))
            or (self.memory and any(map(self.recall, self.sentences(line))))
        )

    def _guided(self, ask: Ask, rows: Sequence[Row], count: int) -> list[list[Candidate]]:
        """Lines with tags, terms or known sentences, by way of their plain sentences."""
        if self.glossary:
            ask = partial(terms.translate, self.glossary, ask)
        ask = self._recalling(ask)
        layouts = [Layout.of(_LINE_BREAKS.sub(" ", row[0]), self.sentences) for row in rows]
        inputs: list[Row] = []
        for layout, (_, *others) in zip(layouts, rows, strict=True):
            texts = [sentence.text for sentence in layout.sentences]
            shares = (self._shared_out(view, texts, partial(TAG.sub, "")) for view in others)
            inputs += zip(texts, *shares, strict=True)
        sentences = [sentence for layout in layouts for sentence in layout.sentences]
        found = iter(tags.translate(ask, sentences, inputs, count, self._target))
        return [_ranked(list(islice(found, len(one.sentences))), one.join) for one in layouts]

    def _plain(
        self, names: list[str], beam: int | None, rows: Sequence[Row], count: int
    ) -> list[list[Candidate]]:
        found = self._attempt(names, rows, beam, count, mask_every_number=False) if rows else []
        if failed := [row for row, candidates in enumerate(found) if not candidates]:
            again = self._attempt(names, [rows[row] for row in failed], beam, count, True)
            for row, candidates in zip(failed, again, strict=True):
                found[row] = candidates
        return found

    def _attempt(
        self,
        names: list[str],
        rows: Sequence[Row],
        beam: int | None,
        count: int,
        mask_every_number: bool,
    ) -> list[list[Candidate]]:
        """Candidates for each line: none if the system changed a number that was left to it."""
        plans = [self._plan(*row, mask_every_number=mask_every_number) for row in rows]
        inputs = list({texts: 0 for plan in plans for _, texts in plan if texts})
        columns = {name: [texts[at] for texts in inputs] for at, name in enumerate(names)}
        proposals = dict(zip(inputs, self.system.propose_from(columns, beam, count), strict=True))
        return [
            _assemble(row[0], [self._finish(p, proposals.get(texts, [])) for p, texts in plan])
            for row, plan in zip(rows, plans, strict=True)
        ]

    def _plan(
        self, line: str, *others: str, mask_every_number: bool
    ) -> list[tuple[_Piece, tuple[str, ...]]]:
        """A line's pieces, each with what the system is given for it in each view, if anything."""
        pieces = list(self._pieces(line, mask_every_number))
        sources = [piece.masked.text for piece in pieces if piece.masked.text]
        most = 4 * self.profile.longest  # no real translation is longer
        shares = (self._shared_out(view, sources, _clean) for view in others)
        rows = zip(sources, *shares, strict=True)
        plan = []
        for piece in pieces:
            texts = next(rows) if piece.masked.text else ()
            views = (t if trees.is_tree(t) else piece.masked.alike(t[:most]) for t in texts[1:])
            plan.append((piece, (*texts[:1], *views)))
        return plan

    def _shared_out(self, view: str, pieces: list[str], tidy: Callable[[str], str]) -> list[str]:
        """A line's tree or translation, cut to go with its pieces."""
        if trees.is_tree(view):
            return trees.shared_out(view, pieces)
        return segments.shared_out(tidy(view), pieces, self._target)

    def _pieces(self, line: str, mask_every_number: bool) -> Iterator[_Piece]:
        text = _clean(line)
        found = spans.find(text, self._alphabet)
        marked, kept = mark(text, [s for s in found if mask_every_number or not s.is_short_number])
        if not _LETTER.search(marked):
            return
        originals = iter(kept)
        for sentence in segments.sentences(marked, self._language):
            parts = [part.strip() for part in segments.shortened(sentence, self.profile.longest)]
            for index, part in enumerate(parts, 1):
                if part:
                    yield self._piece(part, originals, index < len(parts))

    def _piece(self, part: str, originals: Iterator[str], is_cut_short: bool) -> _Piece:
        taken = list(islice(originals, count_marks(part)))
        if not _LETTER.search(part):
            return _Piece(unmark(part, iter(taken)), Masked("", {}), "", False, False)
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
        core = normalize(_GLUE.sub(" ", core).translate(self._substitutes)) or core
        if in_capitals := casing.is_in_capitals(core):
            core = casing.normal(core, self._language, self.profile.casing)
        return _Piece(before, Masked.of(core, iter(taken)), after, in_capitals, is_cut_short)

    def _finish(self, piece: _Piece, proposals: list[Candidate]) -> list[Candidate]:
        masked, finished = piece.masked, []
        if not masked.text:
            return [Candidate(piece.before, 1.0)]
        numbers = spans.digits(masked.text)
        for rank, (raw, confidence) in enumerate(proposals):
            text = masked.repair(normalize(raw.replace("\ufffd", "")))
            if _STUTTER.search(text) and not _STUTTER.search(masked.text):
                text = _STUTTER.sub(r"\1\1", text)
            if numbers and spans.digits(text) != numbers:
                if rank == 0:
                    return []
                continue
            if not _VISIBLE.search(text):
                text, confidence = masked.text, 0.0  # the source serves better than nothing
            if piece.is_cut_short and not _STOP.search(masked.text):
                text = _STOP.sub("", text)
            if piece.in_capitals:
                text = upper(text, self.profile.target)
            text = piece.before + masked.restore(text) + piece.after
            finished.append(Candidate(text, confidence))
        return finished


def _either(test: Callable[[str], object], chosen: Ask, other: Ask) -> Ask:
    """Asks `chosen` for the rows whose source passes the test, and `other` for the rest."""

    def ask(rows: Sequence[Row], count: int) -> list[list[Candidate]]:
        passes = [bool(test(row[0])) for row in rows]
        if not any(passes):
            return other(rows, count)
        firsts = iter(chosen(list(compress(rows, passes)), count))
        seconds = iter(other(list(compress(rows, map(not_, passes))), count))
        return [next(firsts if flag else seconds) for flag in passes]

    return ask


def _clean(line: str) -> str:
    return normalize(_SURROGATES.sub("\ufffd", line))


def _assemble(line: str, pieces: list[list[Candidate]]) -> list[Candidate]:
    if not pieces:
        return [Candidate(_LINE_BREAKS.sub(" ", line), 1.0)]
    if not all(pieces):
        return []
    return _ranked(pieces, lambda texts: _spaced_like(line, segments.join(texts)))


def _spaced_like(line: str, text: str) -> str:
    indent, trail = line[: -len(line.lstrip())], line[len(line.rstrip()) :]
    return str(_LINE_BREAKS.sub(" ", indent + text + trail))


def _ranked(pieces: list[list[Candidate]], join: Callable[[Sequence[str]], str]) -> list[Candidate]:
    """Join each piece's n-th candidate. A line is only as sure as its least sure piece."""
    if not pieces:
        return [Candidate(join(()), 1.0)]
    lines: dict[str, float] = {}
    for rank in range(max(map(len, pieces))):
        texts, confidences = zip(*(p[rank] if rank < len(p) else p[0] for p in pieces), strict=True)
        lines.setdefault(join(texts), min(confidences))
    return [Candidate(*candidate) for candidate in lines.items()]
