"""The one path from a user's line to its translation, around any `System`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from functools import partial
from itertools import compress, islice
from operator import not_
from typing import Self

import regex

from plait.documents import segments, spans, tags, terms
from plait.documents.glossary import Glossary
from plait.documents.layout import TAG, Layout
from plait.documents.locating import Ask, Row
from plait.documents.masking import mark, unmark
from plait.documents.pieces import Cutter, Piece
from plait.documents.profile import Profile
from plait.errors import PlaitError
from plait.system import Candidate, System, Views
from plait.text import trees
from plait.text.cleaning import normalize
from plait.text.corpus import SOURCE
from plait.text.labels import canonical

_LINE_BREAKS = regex.compile("[\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")
_SURROGATES = regex.compile(r"\p{Cs}")
_LONGEST_GUIDED = 1_000  # bytes: each tag and term has its sentence translated once more
_CHUNK = 10_000  # lines at a time, which bounds the memory for work in progress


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
        self._cutter = Cutter(profile)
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
        if self.recall(text := _encodable(text)):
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
        rows, results = zip(*(map(_encodable, views[name]) for name in names), strict=True), []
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
        """Short numbers are left to the system, and masked only in lines where it changes one."""
        found = self._attempt(names, rows, beam, count, mask_every_number=False) if rows else []
        if failed := [at for at, candidates in enumerate(found) if not candidates]:
            again = [rows[at] for at in failed]
            second = self._attempt(names, again, beam, count, mask_every_number=True)
            for at, candidates in zip(failed, second, strict=True):
                found[at] = candidates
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
        lines = [self._pieces(row, mask_every_number) for row in rows]
        inputs = [(p.masked.text, *p.views) for pieces in lines for p in pieces if p.masked.text]
        distinct = dict.fromkeys(inputs)
        columns = {name: [texts[at] for texts in distinct] for at, name in enumerate(names)}
        found = dict(zip(distinct, self.system.propose_from(columns, beam, count), strict=True))
        target = self.profile.target
        return [
            _assemble(
                row[0], [p.finish(found.get((p.masked.text, *p.views), []), target) for p in pieces]
            )
            for row, pieces in zip(rows, lines, strict=True)
        ]

    def _pieces(self, row: Row, mask_every_number: bool) -> list[Piece]:
        """A line's pieces, each with its share of the other views."""
        pieces = self._cutter.cut(row[0], mask_every_number)
        for view in row[1:]:
            worded = [piece for piece in pieces if piece.masked.text]
            shares = self._shared_out(view, [piece.masked.text for piece in worded], normalize)
            most = 4 * self.profile.longest  # no real translation is longer
            for piece, share in zip(worded, shares, strict=True):
                piece.views += (
                    share if trees.is_tree(share) else piece.masked.alike(share[:most]),
                )
        return pieces

    def _shared_out(self, view: str, pieces: list[str], tidy: Callable[[str], str]) -> list[str]:
        """A line's tree or translation, cut to go with its pieces."""
        if trees.is_tree(view):
            return trees.shared_out(view, pieces)
        return segments.shared_out(tidy(view), pieces, self._target)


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


def _encodable(text: str) -> str:
    """Python's strings can hold half of a UTF-16 pair, which UTF-8 cannot."""
    return str(_SURROGATES.sub("\ufffd", text))


def _assemble(line: str, pieces: list[list[Candidate]]) -> list[Candidate]:
    if not pieces:
        return [Candidate(_LINE_BREAKS.sub(" ", line), 1.0)]
    if not all(pieces):
        return []
    if len(pieces) == 1 and len(pieces[0]) == 1 and line == line.strip():  # as most lines are
        return pieces[0]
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
