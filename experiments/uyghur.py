"""The Uyghur-Chinese paper: seven systems, two ways to combine them, and a hybrid of both.

    python experiments/uyghur.py DATA OUTPUT [--scale paper]

DATA holds train, dev and test files in .ug and .zh. docs/papers/uyghur.md has the results, and
where this departs from the paper.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from findings import Conclusion, Scored, beside, publish, table
from lab import FAST, Lab, Result, Run, Settings, main
from splits import Splits

import plait
from plait.report import Lines, Ranges, Section

METRICS = {"BLEU": "bleu:tokenize=char:case=lc", "RIBES": "ribes:tokenize=char"}
PBMT, HPMT, RNMT, TNMT = "PBMT", "HPMT", "RNMT", "TNMT"
MUSC, VOSC, HBSC = COMBINERS = "MUSC", "VOSC", "HBSC"
CONSENSUS = "Consensus"
SEEDS = {"TNMT-1": 1111, "TNMT-2": 2222, "TNMT-3": 3333}
SYSTEMS = PBMT, HPMT, RNMT, TNMT, *SEEDS
FUSIONS = "serial", "parallel", "flat", "hierarchical"
UNEQUAL, UNLIKE, ALIKE = THREES = "Group 1", "Group 2", "Group 3"
ALL = "7 systems"
GROUPS = {UNEQUAL: (PBMT, HPMT, TNMT), UNLIKE: (PBMT, HPMT, RNMT), ALIKE: (*SEEDS,)} | {
    f"{count} systems": SYSTEMS[:count] for count in range(4, 8)
}
SWAPS = {UNLIKE: ALIKE, ALIKE: UNLIKE}  # a group, and the group that its other voter learned from

_TUNING_ROUNDS = 8
_SMALL = FAST | {
    "vocabulary.size": 3_000,
    "model.width": 128,
    "model.dropout": 0.1,
    "optimizer.weight_decay": 0.45,
}
_TRANSFORMER = _SMALL | {
    "model.heads": 4,
    "model.feedforward": 384,
    "encoders.source.layers": 2,
    "decoder.layers": 1,
}
# A few thousand pairs cannot teach a softmax to repeat its input, so combiners get a copy head.
_COMBINER = _TRANSFORMER | {"encoders.source.layers": 1}


class Training(NamedTuple):
    steps: int
    settings: Settings


@dataclass(frozen=True)
class Scale:
    training: dict[str, Training]
    longest: int  # words in an Uyghur sentence
    dev: int | None = None
    test: int | None = None


SCALES = {
    "paper": Scale(
        {
            RNMT: Training(100_000, {}),
            TNMT: Training(30_000, {}),
            MUSC: Training(200_000, {}),
            VOSC: Training(30_000, {}),
        },
        longest=80,
    ),
    "quick": Scale(
        {
            RNMT: Training(700, _SMALL | {"encoders.source.hidden": 96, "decoder.hidden": 192}),
            TNMT: Training(700, _TRANSFORMER),
            MUSC: Training(150, _COMBINER | {"copy.over": ["*"]}),
            VOSC: Training(
                150, _COMBINER | {"encoders.hypotheses.layers": 1, "copy.over": ["hypotheses"]}
            ),
        },
        longest=12,
        dev=200,
        test=1_000,
    ),
}

# The paper's BLEU. Its Table 5 misprints the first group's combiners, so theirs on dev is unknown.
PAPER_DEV = dict(zip(SYSTEMS, (27.45, 27.77, 28.44, 39.03, 39.00, 39.27, 39.28), strict=True))
PAPER_DEV |= dict(zip(FUSIONS, (28.66, 28.51, 27.35, 28.78), strict=True))
PAPER_DEV |= {f"{MUSC}, {UNLIKE}": 29.06, f"{VOSC}, {UNLIKE}": 31.73}
PAPER_DEV |= {f"{MUSC}, {ALIKE}": 36.36, f"{VOSC}, {ALIKE}": 39.63}
_PAPER_COMBINED = (
    (42.37, 46.03, 46.38),
    (36.47, 39.65, 40.13),
    (43.52, 47.19, 47.25),
    (36.79, 44.56, 44.86),
    (40.14, 46.75, 47.18),
    (44.54, 47.33, 47.48),
    (44.84, 47.76, 48.42),
)
PAPER_TEST = dict(zip(SYSTEMS, (34.78, 34.89, 35.24, 46.71, 46.47, 46.43, 46.61), strict=True))
PAPER_TEST |= {f"Swapped, {UNLIKE}": 31.66, f"Swapped, {ALIKE}": 47.29}
PAPER_TEST |= {
    f"{kind}, {group}": score
    for group, scores in zip(GROUPS, _PAPER_COMBINED, strict=True)
    for kind, score in zip(COMBINERS, scores, strict=True)
}


class Runs(NamedTuple):
    text: Splits
    systems: dict[str, Run]
    fusion: str  # the best on dev


def train(lab: Lab, text: Splits, scale: Scale) -> Runs:
    """Single systems learn from half of the pairs, and combiners from their output on the rest."""
    text = text.each(lambda pairs: [p for p in pairs if len(p[0].split()) <= scale.longest])
    text = text.at_most(dev=scale.dev, test=scale.test)
    pairs, scored = random.Random(0).sample(text.train, len(text.train)), text.dev + text.test
    # As part of their test set, the second half is translated once, and kept out of their training.
    first = replace(text, train=pairs[::2], test=pairs[1::2] + scored)
    second = replace(text, train=pairs[1::2], test=scored)

    def network(label: str, recipe: str, kind: str, half: Splits) -> Run:
        steps, settings = scale.training[kind]
        return Run(label, half, f"uyghur-{recipe}", settings, steps=steps)

    def views(names: Sequence[str]) -> dict[str, Run]:
        return {f"system{number}": runs[name] for number, name in enumerate(names, 1)}

    def combiner(kind: str, group: str) -> Run:
        run = network(f"{kind}, {group}", kind.lower(), kind, second)
        return replace(run, views=views(GROUPS[group]))

    def fused(group: str, fusion: str) -> Run:
        return combiner(MUSC, group).but(f"{MUSC}, {group}, {fusion}", {"fusion": fusion})

    def vote(label: str, learned_from: str, names: Sequence[str]) -> None:
        voter = runs[f"{VOSC}, {learned_from}"]
        runs[label] = voter.but(label, views=views(names), weights=voter)

    runs = {
        PBMT: Run(PBMT, first, "pbmt", steps=_TUNING_ROUNDS),
        HPMT: Run(HPMT, first, "hiero", steps=_TUNING_ROUNDS),
        RNMT: network(RNMT, "gru", RNMT, first),
        TNMT: network(TNMT, "transformer", TNMT, first),
    }
    runs |= {name: runs[TNMT].but(name, seed=seed) for name, seed in SEEDS.items()}
    lab.finish(runs.values())

    runs |= {fusion: fused(UNLIKE, fusion) for fusion in FUSIONS}
    runs |= {f"{VOSC}, {group}": combiner(VOSC, group) for group in THREES}
    lab.finish(runs.values())

    best = lab.best({fusion: runs[fusion] for fusion in FUSIONS})
    runs |= {f"{MUSC}, {group}": fused(group, best) for group in GROUPS}
    for group, other in SWAPS.items():
        vote(f"Swapped, {group}", other, GROUPS[group])
    for group in list(GROUPS)[len(THREES) :]:  # the paper names VOSC-2 as their voter
        vote(f"{VOSC}, {group}", UNLIKE, GROUPS[group])
    lab.finish(runs.values())

    for group, names in GROUPS.items():
        everyone = *names, f"{MUSC}, {group}", f"{VOSC}, {group}"
        vote(f"{HBSC}, {group}", group if group in THREES else UNLIKE, everyone)
    lab.finish(runs.values())
    return Runs(text, runs, best)


def report(lab: Lab, runs: Runs, scale: Scale) -> Iterator[Section | Conclusion]:
    results = {name: lab.result(run) for name, run in runs.systems.items()}
    on_dev = {name: result.on(runs.text.dev) for name, result in results.items()}
    on_test = {name: result.on(runs.text.test) for name, result in results.items()}
    for group, names in GROUPS.items():
        on_test[f"{CONSENSUS}, {group}"] = _consensus(names, on_dev, on_test)
    dev, test = _scored(on_dev), _scored(on_test)
    shown = *SYSTEMS, *(f"{kind}, {ALL}" for kind in COMBINERS)
    _scored({name: on_test[name] for name in shown}).write_sentences(lab.folder / "sentences.html")

    yield _corpus(runs.text, results, scale)
    yield from _singles(dev, test, scale)
    yield from _fusions(dev, test, runs.fusion, scale)
    yield from _groups(dev, test)
    yield from _swaps(test)
    yield from _hybrid(test)
    yield from _significance(test)


def _consensus(names: Sequence[str], dev: dict[str, Result], test: dict[str, Result]) -> Result:
    output = plait.combine(
        [test[name].output for name in names],
        dev_outputs=[dev[name].output for name in names],
        dev_reference=dev[PBMT].text.references,
    )
    return test[PBMT]._replace(output=output)


def _scored(results: dict[str, Result]) -> Scored:
    return Scored({name: [result] for name, result in results.items()}, METRICS, METRICS)


def _bleu(test: Scored, name: str) -> str:
    return beside(test.cell(name, "BLEU"), PAPER_TEST.get(name), ".2f")


def _both(dev: Scored, test: Scored, name: str) -> list[str]:
    return [beside(dev.cell(name, "BLEU"), PAPER_DEV.get(name), ".2f"), _bleu(test, name)]


def _best(test: Scored, group: str) -> str:
    """The single system that is hardest to beat."""
    return max(GROUPS[group], key=lambda name: test.mean(name, "BLEU"))


def _corpus(text: Splits, results: dict[str, Result], scale: Scale) -> Section:
    counts = {
        "Single systems": (results[PBMT].card["data"]["train"], 239_711),
        "Combiners": (results[FUSIONS[0]].card["data"]["train"], 239_763),
        "Dev": (len(text.dev), 1_000),
        "Test": (len(text.test), 1_000),
    }
    cells = [beside(f"{ours:,}", papers, ",") for ours, papers in counts.values()]
    note = (
        f"Only sentences of up to {scale.longest} Uyghur words. "
        "BLEU and RIBES count characters, and ignore case."
    )
    return Section("Corpus", [note], tables=[table(["", *counts], [["Pairs", *cells]])])


def _singles(dev: Scored, test: Scored, scale: Scale) -> Iterator[Section | Conclusion]:
    rows = [[name, *_both(dev, test, name), test.cell(name, "RIBES")] for name in SYSTEMS]
    note = (
        f"RNMT trains for {scale.training[RNMT].steps:,} steps, "
        f"and each TNMT for {scale.training[TNMT].steps:,}."
    )
    figure = Ranges("BLEU", {name: test.range(name, "BLEU") for name in SYSTEMS})
    header = ["", "Dev BLEU", "Test BLEU", "Test RIBES"]
    yield Section("Single systems", [note], [figure], [table(header, rows)])
    yield test.beats("TNMT beats the other kinds", *((TNMT, name) for name in GROUPS[UNLIKE]))


def _fusions(dev: Scored, test: Scored, best: str, scale: Scale) -> Iterator[Section | Conclusion]:
    rows = [[fusion.capitalize(), *_both(dev, test, fusion)] for fusion in FUSIONS]
    note = (
        f"MUSC over PBMT, HPMT and RNMT, after {scale.training[MUSC].steps:,} steps. "
        f"Dev scores chose the {best} fusion [hierarchical] for the tables below."
    )
    yield Section("Fusions", [note], tables=[table(["", "Dev BLEU", "Test BLEU"], rows)])
    serial, parallel, flat, hierarchical = FUSIONS
    yield test.beats("Hierarchical fusion is the best", *((hierarchical, f) for f in FUSIONS[:3]))
    yield test.beats("Flat is the worst", *((f, flat) for f in (serial, parallel, hierarchical)))


def _groups(dev: Scored, test: Scored) -> Iterator[Section | Conclusion]:
    rows = []
    for group in THREES:
        best, papers = _best(test, group), max(PAPER_TEST[name] for name in GROUPS[group])
        for name in f"{MUSC}, {group}", f"{VOSC}, {group}":
            ours = test.mean(best, "BLEU")
            gain = f"{100 * (test.mean(name, 'BLEU') / ours - 1):+.1f}" if ours else "from none"
            gain = beside(gain, 100 * (PAPER_TEST[name] / papers - 1), "+.1f")
            rows.append([name, best, *_both(dev, test, name), gain])
    members = "; ".join(f"{group.lower()} is {', '.join(GROUPS[group])}" for group in THREES)
    note = (
        f"As in the paper, {members}. There, the first group's scores are unequal and the others' "
        "are close. The gain is over the best single system, in percent."
    )
    header = ["", "Best single", "Dev BLEU", "Test BLEU", "Gain"]
    yield Section("Three groups of systems", [note], tables=[table(header, rows, labels=2)])

    for group, kind, helps in (
        (UNEQUAL, MUSC, False),
        (UNEQUAL, VOSC, False),
        (UNLIKE, MUSC, True),
        (UNLIKE, VOSC, True),
        (ALIKE, MUSC, False),
        (ALIKE, VOSC, True),
    ):
        combined, best = f"{kind}, {group}", _best(test, group)
        claim = f"{group}: {kind} {'beats' if helps else 'loses to'} the best single system"
        yield test.beats(claim, (combined, best) if helps else (best, combined))
    for group in THREES:
        yield test.beats(f"{group}: VOSC beats MUSC", (f"{VOSC}, {group}", f"{MUSC}, {group}"))


def _swaps(test: Scored) -> Iterator[Section | Conclusion]:
    by_voter = {
        group: [f"{VOSC if voter == group else 'Swapped'}, {group}" for voter in SWAPS]
        for group in SWAPS
    }
    rows = [[group, *(_bleu(test, name) for name in names)] for group, names in by_voter.items()]
    header = ["Test BLEU", *(f"VOSC trained on {voter.lower()}" for voter in SWAPS)]
    yield Section("Swapped voters", tables=[table(header, rows)])
    for group, (unlike, alike) in by_voter.items():
        yield test.beats(f"{group}: the voter trained on group 2 is the better", (unlike, alike))


def _hybrid(test: Scored) -> Iterator[Section]:
    kinds = *COMBINERS, CONSENSUS
    rows = []
    for group, names in GROUPS.items():
        best = test.cell(_best(test, group), "BLEU")
        single = beside(best, max(PAPER_TEST[name] for name in names), ".2f")
        rows.append([group, single, *(_bleu(test, f"{kind}, {group}") for kind in kinds)])
    note = (
        "The larger groups are the first so many single systems, and group 2's VOSC votes on them. "
        "The last column is not in the paper: it is `plait combine`, with weights from dev."
    )
    series = {kind: [test.mean(f"{kind}, {group}", "BLEU") for group in GROUPS] for kind in kinds}
    figure = Lines("The combiners", list(GROUPS), series, "Systems", "BLEU")
    yield Section(
        "The hybrid", [note], [figure], [table(["Test BLEU", "Best single", *kinds], rows)]
    )


def _significance(test: Scored) -> Iterator[Section | Conclusion]:
    best, (musc, vosc, hbsc) = _best(test, ALL), (f"{kind}, {ALL}" for kind in COMBINERS)
    papers = {best: max(PAPER_TEST[name] for name in SYSTEMS)}
    papers |= {name: PAPER_TEST[name] for name in (musc, vosc)}
    rows = []
    for name, score in papers.items():
        bleu, ribes = (test.gap(hbsc, name, metric) for metric in METRICS)
        row = [name, beside(f"{bleu.size:+.1f}", PAPER_TEST[hbsc] - score, "+.2f"), f"{bleu.p:.3f}"]
        rows.append([*row, test.cell(name, "RIBES"), f"{ribes.size:+.1f}", f"{ribes.p:.3f}"])
    note = (
        f"How far HBSC over all seven is ahead. Its RIBES is {test.cell(hbsc, 'RIBES')}. "
        "The paper gives RIBES only in a figure."
    )
    header = ["Against", "BLEU gain", "p", "Its RIBES", "RIBES gain", "p"]
    figure = Ranges("RIBES", {name: test.range(name, "RIBES") for name in (*papers, hbsc)})
    yield Section("RIBES and the bootstrap", [note], [figure], [table(header, rows)])
    yield test.beats("HBSC over all seven beats the best single system", (hbsc, best))
    yield test.beats("HBSC over all seven beats MUSC and VOSC", (hbsc, musc), (hbsc, vosc))


def experiment(lab: Lab, data: Path, scale: str) -> None:
    runs = train(lab, lab.read(data, "ug", "zh"), SCALES[scale])
    if not lab.dry:
        publish(lab, "Hybrid system combination", report(lab, runs, SCALES[scale]))


if __name__ == "__main__":
    main(__doc__, experiment)
