"""The Breton-French paper: Apertium as the second source of a GRU and of a Transformer.

    python experiments/breton.py DATA OUTPUT [--scale paper]

DATA holds train, dev and test files in .br and .fr. It needs Debian's apertium-br-fr and
lttoolbox-dev. docs/papers/breton.md has the results, and where this departs from the paper.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

from findings import MAIN, Conclusion, Errors, Scored, beside, publish, table
from lab import FAST, Lab, Run, Settings, main
from splits import Splits, save

import plait
from plait.report import Bars, Lines, Ranges, Section

GRU, TRANSFORMER = ARCHITECTURES = "GRU", "Transformer"
PLAIN, DICTIONARY, COPY = "plain", "dictionary as pairs", "best with a copy head"
HAND, INFERRED, NO_RULES, WORDS = (
    "hand-written rules",
    "inferred rules",
    "no rules",
    "word for word",
)
MODES = {HAND: "hand", INFERRED: "inferred", NO_RULES: "no-rules", WORDS: "words"}
ERRORS = {
    "Inflection": "inflection",
    "Reordering": "reordering",
    "Lexical": "word_choice",
    "Total": "total",
}


class Shape(NamedTuple):
    """A point on an architecture's grid. A GRU has no heads, and its depth is in transitions."""

    width: int
    depth: int
    heads: int | None = None

    def __str__(self) -> str:
        return f"{self.width} wide, {self.depth} deep" + f", {self.heads} heads" * bool(self.heads)

    @property
    def settings(self) -> Settings:
        depth, hidden = self.depth, 2 * self.width
        if self.heads:
            own = {"model.heads": self.heads, "model.feedforward": 4 * self.width}
            own |= {"encoders.source.layers": depth, "decoder.layers": depth}
        else:
            own = {"encoders.source.hidden": hidden, "decoder.hidden": hidden}
            own |= {"encoders.source.depth": depth, "decoder.depth": depth}
        return {"model.width": self.width} | own


def grid(*values: tuple[int, ...]) -> list[Shape]:
    return [Shape(*point) for point in product(*values)]


@dataclass(frozen=True)
class Scale:
    pieces: tuple[int, ...]
    first: dict[str, Shape]  # with which the sizes of vocabulary are tried
    grids: dict[str, list[Shape]]
    settings: Settings
    tuning_steps: int
    steps: int
    repeats: int
    longest: int | None = None  # words in a Breton sentence
    dev: int | None = None
    whole_dictionary: bool = True


SCALES = {
    "paper": Scale(
        pieces=(5_000, 10_000, 20_000, 30_000),
        first={GRU: Shape(512, 2), TRANSFORMER: Shape(512, 6, 8)},
        grids={
            GRU: grid((128, 256, 512), (1, 2, 4, 8)),
            TRANSFORMER: grid((128, 256, 512), (2, 4, 6), (2, 4, 8)),
        },
        settings={},
        tuning_steps=20_000,
        steps=20_000,
        repeats=3,
    ),
    "quick": Scale(
        pieces=(1_000, 2_000, 4_000),
        first={GRU: Shape(64, 2), TRANSFORMER: Shape(96, 2, 3)},
        grids={GRU: grid((48, 64), (1, 2)), TRANSFORMER: grid((96,), (1, 2), (3, 6))},
        settings=FAST,
        tuning_steps=200,
        steps=600,
        repeats=2,
        longest=12,
        dev=200,
        whole_dictionary=False,
    ),
}

# The paper's choices; its BLEU and chrF++; and its errors' changes in percent, in ERRORS' order.
PAPER_BEST = {GRU: (20_000, Shape(512, 2)), TRANSFORMER: (5_000, Shape(512, 4, 4))}
PAPER_ALONE = {HAND: (12.45, 35.16), INFERRED: (12.16, 33.86), NO_RULES: (8.78, 30.91)}
PAPER_SCORES = {
    PLAIN: {GRU: (21.25, 38.38), TRANSFORMER: (18.45, 36.94)},
    DICTIONARY: {GRU: (21.26, 38.68), TRANSFORMER: (18.50, 37.25)},
    HAND: {GRU: (21.36, 39.58), TRANSFORMER: (19.16, 38.80)},
    INFERRED: {GRU: (22.24, 40.12), TRANSFORMER: (19.48, 39.03)},
    NO_RULES: {GRU: (22.59, 40.49), TRANSFORMER: (19.70, 39.19)},
    WORDS: {GRU: (21.73, 39.20), TRANSFORMER: (18.24, 37.17)},
}
PAPER_ERRORS = {
    DICTIONARY: {GRU: (-1.9, -2.2, 1.2, 0.7), TRANSFORMER: (-1.0, -1.2, -0.9, -1.0)},
    HAND: {GRU: (0.6, 3.1, -1.7, -1.1), TRANSFORMER: (4.8, 11.2, -1.4, 0.1)},
    INFERRED: {GRU: (-1.5, 3.9, -4.9, -4.0), TRANSFORMER: (4.8, 9.3, -2.4, -1.0)},
    NO_RULES: {GRU: (0.8, 4.5, -6.6, -5.2), TRANSFORMER: (6.0, 9.2, -2.3, -0.8)},
    WORDS: {GRU: (-0.5, 0.5, -3.0, -2.5), TRANSFORMER: (0.7, -0.3, -0.5, -0.4)},
}
# Its plain models' errors, for each 100 of the 36,346 words of its test set.
PAPER_RATES = {GRU: (5.4, 8.2, 84.3, 97.9), TRANSFORMER: (5.1, 8.0, 75.9, 89.1)}


class Runs(NamedTuple):
    """The last three are by architecture."""

    alone: dict[str, Run]
    sweeps: dict[str, dict[int, Run]]
    grids: dict[str, dict[Shape, Run]]
    systems: dict[str, dict[str, list[Run]]]


def train(lab: Lab, text: Splits, scale: Scale) -> Runs:
    """As in the paper: choose the vocabulary, then the shape, and then add Apertium."""
    if longest := scale.longest:
        text = text.each(lambda pairs: [p for p in pairs if len(p[0].split()) <= longest])
    text = text.at_most(dev=scale.dev)
    alone = {
        name: Run(f"Apertium, {name}", text, "alone", knowledge=(f"apertium:br-fr:{mode}",))
        for name, mode in MODES.items()
    }

    def trial(kind: str, pieces: int, shape: Shape) -> Run:
        settings = scale.settings | shape.settings | {"vocabulary.size": pieces}
        label = f"{kind}, {pieces:,} pieces, {shape}"
        return Run(label, text, f"breton-{kind.lower()}", settings, steps=scale.tuning_steps)

    sweeps = {a: {n: trial(a, n, scale.first[a]) for n in scale.pieces} for a in ARCHITECTURES}
    lab.finish(chain(alone.values(), *(sweep.values() for sweep in sweeps.values())))
    grids = {a: {s: trial(a, lab.best(sweeps[a]), s) for s in scale.grids[a]} for a in sweeps}
    lab.finish(run for runs in grids.values() for run in runs.values())

    knowledge = {PLAIN: (), DICTIONARY: (_dictionary(lab, text, scale),)}
    knowledge |= {name: (f"model:{lab.model(run)}",) for name, run in alone.items()}
    firsts = {
        kind: {
            name: runs[lab.best(runs)].but(f"{kind}, {name}", knowledge=known, steps=scale.steps)
            for name, known in knowledge.items()
        }
        for kind, runs in grids.items()
    }
    lab.finish(run for runs in firsts.values() for run in runs.values())
    for runs in firsts.values():
        best = runs[lab.best({name: runs[name] for name in MODES})]
        runs[COPY] = best.but(f"{best.label}, copy head", {"copy.over": ["*"]})
    systems = {a: {n: run.repeated(scale.repeats) for n, run in firsts[a].items()} for a in firsts}
    lab.finish(chain.from_iterable(runs for some in systems.values() for runs in some.values()))
    return Runs(alone, sweeps, grids, systems)


def _dictionary(lab: Lab, text: Splits, scale: Scale) -> str:
    """All of it would take most of a short run's steps, so that gets the corpus's words only."""
    if scale.whole_dictionary:
        return "dictionary:apertium:br-fr:pairs"
    path = lab.folder / f"dictionary-{text.name}.tsv"
    if not (lab.dry or path.exists()):
        breton = " ".join(source for source, _ in text.train)
        words = sorted(set(re.findall(r"[^\W\d_]+(?:['’][^\W\d_]+)*", breton)))
        entries = zip(words, plait.load("apertium:br-fr:no-rules").translate(words), strict=True)
        save(path, "".join(f"{word}\t{french}\n" for word, french in entries if french != word))
    return f"dictionary:{path.name}:pairs"


def report(lab: Lab, runs: Runs, scale: Scale) -> Iterator[Section | Conclusion]:
    yield _corpus(runs.alone[HAND].text, scale)
    yield _tuning(lab, runs, scale)
    yield from _scores(lab, runs, scale)
    yield from _errors(lab, runs)


def _corpus(text: Splits, scale: Scale) -> Section:
    parts = {
        "Train": (text.train, (139_489, 1_096_311, 1_116_100)),
        "Dev": (text.dev, (2_000, 25_291, 24_835)),
        "Test": (text.test, (3_000, 37_054, 36_346)),
    }
    rows = []
    for name, (pairs, papers) in parts.items():
        counts = len(pairs), *(sum(len(pair[side].split()) for pair in pairs) for side in (0, 1))
        rows.append(
            [name, *(beside(f"{n:,}", p, ",") for n, p in zip(counts, papers, strict=True))]
        )
    cut = [f"Only sentences of up to {scale.longest} Breton words."] if scale.longest else []
    return Section("Corpus", cut, tables=[table(["", "Pairs", "Breton", "French words"], rows)])


def _tuning(lab: Lab, runs: Runs, scale: Scale) -> Section:
    rows, choices = [], []
    for kind, (pieces, shape) in PAPER_BEST.items():
        sweep, shapes = runs.sweeps[kind], runs.grids[kind]
        for run in {run.label: run for run in (*sweep.values(), *shapes.values())}.values():
            dev = lab.result(run).dev
            rows.append([run.label, f"{dev['bleu']:.1f}", f"{dev['chrf']:.1f}"])
        choices.append(f"{shapes[lab.best(shapes)].label} [{pieces:,} pieces, {shape}]")
    figure = Lines(
        "The size of the vocabulary",
        [f"{pieces:,}" for pieces in scale.pieces],
        {a: [lab.result(r).dev["chrf"] for r in runs.sweeps[a].values()] for a in ARCHITECTURES},
        "Pieces",
        "chrF on dev",
    )
    text = f"Dev scores after {scale.tuning_steps:,} steps chose {', and '.join(choices)}."
    return Section("Vocabulary and shape", [text], [figure], [table(["", "BLEU", "chrF"], rows)])


def _scores(lab: Lab, runs: Runs, scale: Scale) -> Iterator[Section | Conclusion]:
    systems = {f"{a}, {name}": some for a in runs.systems for name, some in runs.systems[a].items()}
    scored = Scored(lab.results({n: [run] for n, run in runs.alone.items()} | systems))
    scored.write_sentences(lab.folder / "sentences.html")

    def cells(name: str, papers: tuple[float | None, ...] | None) -> list[str]:
        pairs = zip(MAIN, papers or (None, None), strict=True)
        return [beside(scored.cell(name, metric), paper) for metric, paper in pairs]

    alone = [[name.capitalize(), *cells(name, PAPER_ALONE.get(name))] for name in MODES]
    neural = []
    for name in runs.systems[GRU]:
        row = [f"Second source: {name}" if name in MODES else name.capitalize()]
        for kind in ARCHITECTURES:
            row += cells(f"{kind}, {name}", PAPER_SCORES.get(name, {}).get(kind))
        # A batch is counted in tokens, so a wordy second source leaves fewer epochs.
        neural.append([*row, f"{scored.systems[f'{GRU}, {name}'][0].epochs:.1f}"])
    header = ["", *(f"{a} {metric}" for a in ARCHITECTURES for metric in MAIN), "GRU's epochs"]
    copying = " and ".join(f"“{some[COPY][0].label}”" for some in runs.systems.values())
    text = (
        f"The mean and deviation of {scale.repeats} runs of {scale.steps:,} steps. The last row is "
        f"not in the paper: it is {copying}, whose sources were chosen on dev."
    )
    figures = [Ranges(m, {name: scored.range(name, m) for name in scored.systems}) for m in MAIN]
    tables = [table(["Apertium alone", *MAIN], alone), table(header, neural)]
    yield Section("Test scores", [text], figures, tables)

    yield scored.beats("Alone, rules beat no rules", (HAND, NO_RULES), (INFERRED, NO_RULES))
    yield scored.beats(
        "The plain GRU beats the plain Transformer", (f"{GRU}, {PLAIN}", f"{TRANSFORMER}, {PLAIN}")
    )
    for kind in ARCHITECTURES:
        plain, pairs, hand, inferred, no_rules, words = (f"{kind}, {n}" for n in PAPER_SCORES)
        yield scored.beats(f"{kind}: plain beats Apertium alone", (plain, HAND))
        yield scored.beats(f"{kind}: a second source with no rules beats plain", (no_rules, plain))
        yield scored.beats(
            f"{kind}: no rules make a better source than rules",
            (no_rules, hand),
            (no_rules, inferred),
        )
        yield scored.beats(f"{kind}: no rules beat word for word", (no_rules, words))
        yield scored.equals(f"{kind}: the dictionary as pairs changes nothing", pairs, plain)


def _errors(lab: Lab, runs: Runs) -> Iterator[Section | Conclusion]:
    rows, rates = [], {}
    for kind, systems in runs.systems.items():
        errors = Errors(lab.results(systems))
        for name in systems:
            rates[f"{kind}, {name}"] = [errors.rate(name, e) for e in list(ERRORS.values())[:-1]]
            if name == PLAIN:
                plain = zip(ERRORS.values(), PAPER_RATES[kind], strict=True)
                cells = [beside(f"{errors.rate(name, e):.1f}", paper) for e, paper in plain]
            else:
                papers = PAPER_ERRORS[name][kind] if name in PAPER_ERRORS else (None,) * len(ERRORS)
                changes = zip(ERRORS.values(), papers, strict=True)
                cells = [beside(errors.change(name, e), paper, "+.1f") for e, paper in changes]
            rows.append([f"{kind}, {name}", *cells])
        yield errors.fewer(f"{kind}: no rules cut lexical errors", "word_choice", NO_RULES)
        yield errors.more(f"{kind}: rules add reordering errors", "reordering", HAND, INFERRED)
    text = (
        "The plain models' errors in 100 reference words, and the others' change from those in "
        "percent, over every pairing of runs."
    )
    figure = Bars("Errors in 100 reference words", list(ERRORS)[:-1], rates)
    yield Section("Errors", [text], [figure], [table(["", *ERRORS], rows)])


def experiment(lab: Lab, data: Path, scale: str) -> None:
    runs = train(lab, lab.read(data, "br", "fr"), SCALES[scale])
    if not lab.dry:
        publish(lab, "Apertium as a second source", report(lab, runs, SCALES[scale]))


if __name__ == "__main__":
    main(__doc__, experiment)
