"""Getting a glossary's terms into translations, with any system.

A translation that has its terms is left alone, and one of the system's alternatives that has them
is the next best. Otherwise a term takes the place of the system's own word for it. If that word
cannot be told for just one term, the sentence is translated again with a stand-in for it.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import regex

from plait.documents import locating, segments
from plait.documents.glossary import Answer, Call, Glossary
from plait.documents.locating import NEVER, Ask, Clue, Phrase, Row
from plait.system import Candidate
from plait.text.languages import capitalize, upper

Edit = tuple[int, int, str]  # from, to, and the new text

_ALTERNATIVES = 8
_SURE = 0.5  # the likeness of a run of words to the system's translation of the term alone
_EDGES = regex.compile(r"([\p{P}\p{S}]*+).*?([\p{P}\p{S}]*)", regex.DOTALL)
_FIRST_WORD = regex.compile(r"[\p{L}\p{N}{]")


def translate(
    glossary: Glossary, ask: Ask, rows: Sequence[Row], count: int, may_retry: bool = True
) -> list[list[Candidate]]:
    """Translate sentences, so that each candidate has the terms that its source calls for."""
    drafts = [
        [_Draft(glossary, calls, candidate) for candidate in candidates]
        for row, candidates in zip(rows, ask(rows, count), strict=True)
        for calls in [glossary.calls(row[0])]
    ]
    if count == 1 and (lacking := [at for at, each in enumerate(drafts) if any(each[0].faults)]):
        alternatives = ask([rows[at] for at in lacking], _ALTERNATIVES)
        for at, others in zip(lacking, alternatives, strict=True):
            options = (_Draft(glossary, drafts[at][0].calls, other) for other in others)
            drafts[at] = [min([drafts[at][0], *options], key=lambda draft: draft.faults)]
    views = len(rows[0]) if rows else 1
    phrases = (call.phrase for each in drafts for draft in each for call in draft.missing)
    clues = locating.investigate(ask, phrases, views, glossary.target)
    mended = [[draft.mended(clues) for draft in each] for each in drafts]
    results = [[candidate for candidate, _ in each] for each in mended]
    # Several stand-ins leave a system too little to go on, and it copies the rest. An outside
    # system's view cannot be had again for the changed sentence.
    doubts = {at: each[0][1][0] for at, each in enumerate(mended) if len(each[0][1]) == 1}
    if may_retry and views == 1 and doubts:
        hollow = [call.phrase.hollowed() for call in doubts.values()]
        again = translate(glossary, ask, [(text,) for text, _ in hollow], count, may_retry=False)
        for (at, call), (_, hole), found in zip(doubts.items(), hollow, again, strict=True):
            results[at] = [c._replace(text=_filled(glossary, c.text, hole, call)) for c in found]
    return results


class _Draft:
    """A translation, and the terms that it has and lacks."""

    def __init__(self, glossary: Glossary, calls: list[Call], candidate: Candidate) -> None:
        self.glossary, self.candidate, self.text = glossary, candidate, candidate.text
        self.calls = calls
        self.words = locating.words(self.text, glossary.target) if calls else []
        answers = list(zip(calls, glossary.answers(calls, self.text, self.words), strict=True))
        self.answers = [answer for _, answer in answers if answer]
        self.missing = [call for call, answer in answers if not answer]
        self.present = {call.targets[0].text for call, answer in answers if answer}
        self.faults = len(self.missing), sum(not answer.is_enough for answer in self.answers)

    def mended(self, clues: Mapping[Phrase, Clue]) -> tuple[Candidate, list[Call]]:
        """With every term in it, and the calls whose place in it is a guess."""
        edits = [edit for answer in self.answers for edit in self._respelled(answer)]
        taken = {at for answer in self.answers for at in answer.words}
        present, doubts, dropped = set(self.present), [], []
        for call in self.missing:
            run, is_sure = self._find(clues[call.phrase], taken)
            if not is_sure and call.targets[0].text in present:
                continue  # the source repeats the term, and the translation need not
            present.add(call.targets[0].text)
            doubts += [] if is_sure else [call]
            if run:
                edits.append(self._replacement(call, clues[call.phrase], run))
                taken.update(run)
            else:
                dropped.append(call)
        edits += (self._insertion(call, clues[call.phrase], taken) for call in dropped)
        text = self.text
        for start, end, new in sorted(edits, reverse=True):
            text = text[:start] + new + text[end:]
        return self.candidate._replace(text=text), doubts

    def _respelled(self, answer: Answer) -> list[Edit]:
        """`Github` as the glossary's `GitHub`, and `mice` as `mouse` if it has to be that."""
        term, found = answer.term, [self.words[at] for at in answer.words]
        if not answer.is_enough and (place := term.place(self.text, found)):
            old, language = self.text[slice(*place)], self.glossary.target
            case = upper if old.isupper() else capitalize if old[0].isupper() else None
            return [(*place, case(term.text, language) if case else term.text)]
        if term.has_capitals_in(self.text, found):
            return []
        return [
            (word.start, word.start + ours.end - ours.start, term.text[ours.start : ours.end])
            for word, ours in zip(found, term.words, strict=True)
            if word.key.startswith(ours.key) and word.end - word.start >= ours.end - ours.start
        ]

    def _find(self, clue: Clue, taken: set[int]) -> tuple[range, bool]:
        """The words that render a term, if any do, and whether that is sure."""
        likeness = clue.likeness(self.words)
        barred = [
            at in taken
            or (word.is_protected and word.key not in clue.source)
            or (self._is_joined(at) and likeness[at] < _SURE)
            for at, word in enumerate(self.words)
        ]
        scores = clue.scores(self.words) + NEVER * np.array(barred)
        if not (scores > 0).any():
            return range(0), False
        run = locating.best_stretch(scores)
        if alike := [at for at in run if likeness[at]]:
            run = range(alike[0], alike[-1] + 1)
        return run, bool(likeness[run].mean() >= _SURE)

    def _is_joined(self, at: int) -> bool:
        """Whether a word follows an apostrophe, as the suffix of `Ankara'da` does."""
        return at > 0 and self.text[self.words[at - 1].end : self.words[at].start] in ("'", "’")

    def _replacement(self, call: Call, clue: Clue, run: range) -> Edit:
        start, last = self.words[run[0]].start, self.words[run[-1]]
        # A word that only looks inflected, as `building` does, is the same when translated alone.
        like = last.key if call.is_inflected or last.key not in clue.alone else ""
        term = self.glossary.spell(call, run[0] == 0 and _has_capital(call), like)
        lead, trail = _EDGES.fullmatch(call.phrase.text).groups()  # a copied `C++` goes whole
        start -= len(lead) * self.text.endswith(lead, 0, start)
        return start, last.end + len(trail) * self.text.startswith(trail, last.end), term

    def _insertion(self, call: Call, clue: Clue, taken: set[int]) -> Edit:
        scores = clue.scores(self.words)
        places = range(1, len(scores))  # not the first, whose word has the capital
        free = [at for at in places if not ({at - 1, at} <= taken or self._is_joined(at))]
        at = max(free, key=scores.__getitem__, default=0)
        start = self.words[at].start if self.words else 0
        term = self.glossary.spell(call, at == 0 and _has_capital(call))
        return start, start, term + " " * segments.are_spaced(term, self.text[start:])


def _filled(glossary: Glossary, text: str, hole: str, call: Call) -> str:
    first = _FIRST_WORD.search(text)
    opens_sentence = text.startswith(hole, first.start() if first else 0)
    return text.replace(hole, glossary.spell(call, opens_sentence and _has_capital(call)))


def _has_capital(call: Call) -> bool:
    """Whether its sentence begins with a capital, or with a letter that has no case."""
    first = _FIRST_WORD.search(call.phrase.sentence)
    return bool(first and not first[0].islower())
