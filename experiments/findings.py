"""From results to tables, and to a verdict on each of a paper's conclusions."""

import statistics
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, product
from pathlib import Path
from typing import NamedTuple

from lab import Lab, Result

import plait
from plait.report import Section, Table, write_page

Systems = Mapping[str, Sequence[Result]]  # the repeated runs of each, all on one test set

MAIN = {"BLEU": "bleu", "chrF++": "chrf++"}
HELD, NOT_HELD, UNCLEAR = "held", "not held", "no significant difference"
_LEVEL = 0.05
_RULE = (
    f"A difference counts if the paired bootstrap gives p < {_LEVEL}, the same way round, for "
    "every pairing of the two systems' runs. The figure is the margin in favour of the claim."
)


class Gap(NamedTuple):
    """How far one system is ahead of another."""

    size: float
    p: float

    @classmethod
    def over(cls, pairings: Sequence[Gap]) -> Gap:
        """The bootstrap knows nothing of the luck of training, so all runs have to agree."""
        sizes = [gap.size for gap in pairings]
        agree = min(sizes) > 0 or max(sizes) < 0
        return cls(statistics.mean(sizes), max(gap.p for gap in pairings) if agree else 1.0)

    def __neg__(self) -> Gap:
        return Gap(-self.size, self.p)


class Conclusion(NamedTuple):
    text: str
    verdicts: dict[str, str]  # by measure


def verdict(gaps: Sequence[Gap]) -> str:
    """Of the claim that every gap is above zero, with the gap that decides it."""
    if against := [gap.size for gap in gaps if gap.p < _LEVEL and gap.size < 0]:
        return f"{NOT_HELD} ({min(against):+.1f})"
    if unclear := [gap.size for gap in gaps if gap.p >= _LEVEL]:
        return f"{UNCLEAR} ({min(unclear):+.1f})"
    return f"{HELD} ({min(gap.size for gap in gaps):+.1f})"


def verdict_of_no_effect(gap: Gap) -> str:
    return f"{NOT_HELD if gap.p < _LEVEL else UNCLEAR} ({gap.size:+.1f})"


class Scored:
    """Systems' test scores, by the titles in `metrics`. Those in `judges` give verdicts."""

    def __init__(
        self, systems: Systems, metrics: Mapping[str, str] = MAIN, judges: Collection[str] = MAIN
    ) -> None:
        self._judges = judges
        self.systems, self.text = systems, next(iter(systems.values()))[0].text
        outputs = {_run(name, result): result.output for name, result in _each(systems)}
        self._scores = plait.score(
            self.text.references, outputs, language=self.text.target, metrics=[*metrics.values()]
        )
        self._keys = dict(zip(metrics, self._scores.metrics, strict=True))

    def mean(self, name: str, metric: str) -> float:
        return statistics.mean(self._values(name, metric))

    def cell(self, name: str, metric: str) -> str:
        return spread(self._values(name, metric))

    def range(self, name: str, metric: str) -> tuple[float, float, float]:
        """The mean, between ends that take in every run's 95% interval."""
        ends = [self._scores[run].intervals[self._keys[metric]] for run in self._runs(name)]
        return min(map(min, ends)), self.mean(name, metric), max(map(max, ends))

    def gap(self, ahead: str, behind: str, metric: str) -> Gap:
        pairings = product(self._runs(behind), self._runs(ahead))
        tests = [self._scores.compare(*pairing, self._keys[metric]) for pairing in pairings]
        return Gap.over([Gap(test.difference, test.p) for test in tests])

    def beats(self, text: str, *pairs: tuple[str, str]) -> Conclusion:
        """The claim that the first of each pair is the better."""
        gaps = {m: [self.gap(*pair, m) for pair in pairs] for m in self._judges}
        return Conclusion(text, {m: verdict(some) for m, some in gaps.items()})

    def equals(self, text: str, one: str, other: str) -> Conclusion:
        gaps = {m: self.gap(one, other, m) for m in self._judges}
        return Conclusion(text, {m: verdict_of_no_effect(gap) for m, gap in gaps.items()})

    def write_sentences(self, page: Path) -> None:
        """Each system's first run, sentence by sentence."""
        outputs = {name: results[0].output for name, results in self.systems.items()}
        sources = [source for source, _ in self.text.test]
        plait.score(
            self.text.references, outputs, language=self.text.target, source=sources, html=page
        )

    def _runs(self, name: str) -> list[str]:
        return [_run(name, result) for result in self.systems[name]]

    def _values(self, name: str, metric: str) -> list[float]:
        return [self._scores[run].scores[self._keys[metric]] for run in self._runs(name)]


class Errors:
    """Systems' errors by class, each against every run of the first system."""

    def __init__(self, systems: Systems) -> None:
        (_, baseline), *others = systems.items()
        outputs = {_run(name, result): result.output for name, result in _each(dict(others))}
        text = baseline[0].text
        analyses = [
            plait.analyze_errors(text.references, {"": run.output} | outputs, language=text.target)
            for run in baseline
        ]
        self._baseline = [analysis[0] for analysis in analyses]
        self._pairings = {
            name: [(each[0], each[_run(name, run)]) for each, run in product(analyses, results)]
            for name, results in others
        }

    def rate(self, name: str, kind: str) -> float:
        """For each 100 reference words."""
        runs = [run for _, run in self._pairings.get(name, ())] or self._baseline
        return statistics.mean(run.rates[kind] for run in runs)

    def change(self, name: str, kind: str) -> str:
        """In percent, over all pairings of runs."""
        changes = [run.change[kind] for _, run in self._pairings[name]]
        defined = [change for change in changes if change is not None]
        return spread(defined, "+") if defined == changes else "from none"

    def fewer(self, text: str, kind: str, *names: str) -> Conclusion:
        return _about_errors(text, [self._saving(name, kind) for name in names])

    def more(self, text: str, kind: str, *names: str) -> Conclusion:
        return _about_errors(text, [-self._saving(name, kind) for name in names])

    def _saving(self, name: str, kind: str) -> Gap:
        pairings = self._pairings[name]
        return Gap.over([Gap(a.rates[kind] - b.rates[kind], b.p[kind]) for a, b in pairings])


def _about_errors(text: str, gaps: Sequence[Gap]) -> Conclusion:
    return Conclusion(text, {"Errors in 100 words": verdict(gaps)})


def _each(systems: Systems) -> Iterator[tuple[str, Result]]:
    return ((name, result) for name, results in systems.items() for result in results)


def _run(name: str, result: Result) -> str:
    return f"{name}, seed {result.card['seed']}"


def spread(values: Sequence[float], sign: str = "") -> str:
    """The mean, with the sample deviation if there are several."""
    mean = f"{statistics.mean(values):{sign}.1f}"
    return f"{mean} ± {statistics.stdev(values):.1f}" if len(values) > 1 else mean


def beside(ours: str, papers: float | None, form: str = "g") -> str:
    return ours if papers is None else f"{ours} [{papers:{form}}]"


def table(header: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> Table:
    """A table of figures, after so many columns of words."""
    return Table(list(header), list(map(list, rows)), ("l" * labels).ljust(len(header), "r"))


def publish(
    lab: Lab,
    title: str,
    findings: Iterable[Section | Conclusion],
    more_seconds: float = 0,
    rule: str = _RULE,
) -> None:
    """Print the sections and then the conclusions, and write them with the figures as a page.

    `more_seconds` is the processor time of any work beside the lab's runs. `rule` says how
    the verdicts were reached.
    """
    found = list(findings)
    minutes = (more_seconds + sum(lab.result(run).seconds for run in lab.runs.values())) / 60
    runs = f"{len(lab.runs)} runs in " if lab.runs else ""
    note = f"{runs}{minutes:.0f} core-minutes. The paper's figures are in [ ]."
    if lab.rehearsal:
        note = f"A rehearsal, whose scores mean nothing. {note}"
    sections = [each for each in found if isinstance(each, Section)]
    sections.append(_conclusions([each for each in found if isinstance(each, Conclusion)], rule))
    write_page(lab.folder / "report.html", title, sections, [note])
    print(note, *(block for section in sections for block in _markdown(section)), sep="\n\n")


def _conclusions(conclusions: list[Conclusion], rule: str) -> Section:
    def measures(conclusion: Conclusion) -> list[str]:
        return list(conclusion.verdicts)

    tables = []
    for titles, group in groupby(sorted(conclusions, key=measures), measures):
        rows = [[conclusion.text, *conclusion.verdicts.values()] for conclusion in group]
        tables.append(table(["Conclusion", *titles], rows, labels=1 + len(titles)))
    return Section("Conclusions", [rule], tables=tables)


def _markdown(section: Section) -> Iterator[str]:
    if section.tables:  # the rest are figures, which only the page can show
        yield f"### {section.title}"
        yield from section.text
    yield from (each.markdown() for each in section.tables)
