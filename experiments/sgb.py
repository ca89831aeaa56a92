"""The SGB paper: a pretrained encoder, with and without graph attention over the source's tree.

    python experiments/sgb.py DATA OUTPUT [--scale paper] [--only de]

For each of de, zh and ru, DATA holds one folder such as multi30k-de-en, with train, dev and test
files. DATA/ud holds those languages' GSD and PUD treebanks, and English EWT and PUD. The probe's
grid (Tables 6 and 7) is in gatology.py. docs/papers/sgb.md has the results, and where this
departs from the paper.
"""

import gzip
import json
import os
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from findings import Conclusion, Gap, Scored, beside, publish, table, verdict
from lab import Lab, Run, Settings, main
from splits import digest, save

import plait
from plait.report import Boxes, Dots, Lines, Scatter, Section, p_text

Data = dict[str, Any]  # a study's result, as its `--json` prints it
Engines = dict[str, Run]
Findings = Iterator[Section | Conclusion]

LANGUAGES = {"de": "German", "zh": "Chinese", "ru": "Russian"}
BASELINE, SGBC, SGBD = ENGINES = "Baseline", "SGBC", "SGBD"
GRAPHS, CONTROL = ENGINES[1:], "Second seed"
HEADS = {"de": 4, "zh": 6, "ru": 4}


class Family(NamedTuple):
    """The three engines on one encoder."""

    recipes: tuple[str, str, str]
    steps: dict[int, int]  # for each number of training pairs; the largest is studied on PUD
    pud: int  # sentences
    encoder: str | None = None  # in place of the recipes' own. It is frozen for those steps
    tuning_steps: int = 0  # that follow, and fine-tune it

    @property
    def is_tuned(self) -> bool:
        return self.encoder is None or self.tuning_steps > 0


@dataclass(frozen=True)
class Scale:
    berts: dict[str, Family]
    xlmrs: dict[str, Family]
    settings: Settings
    dev: int
    test: int
    metrics: dict[str, str]  # for Table 3, by title
    sentence_metric: str
    probe: str
    wrong_parser: str  # the part of EWT that trains it


def _papers(name: str, sizes: tuple[int, ...]) -> Family:
    recipes = f"sgb-{name}", f"sgb-{name}-c", f"sgb-{name}-d"
    return Family(recipes, {pairs: pairs // 10 for pairs in sizes}, 1_000)


OURS = "bert", "sgbc", "sgbd"
SMALL: Settings = {
    "vocabulary.size": 2_000,
    "model.width": 192,
    "model.heads": 4,
    "model.feedforward": 512,
    "model.dropout": 0.05,
    "decoder.layers": 1,
    "optimizer.learning_rate": 0.005,
    "training.batch_tokens": 600,
    "training.shards": 1,
}
# Fine-tuning costs several times more for each token, so the decoder first learns on frozen states.
# The rate falls only while tuning, or the untuned weights might be the best on dev, and be kept.
BEFORE_TUNING: Settings = {"optimizer.cooldown": 0.0}
TUNING: Settings = {
    "encoders.source.tuned": True,
    "model.dropout": 0.05,
    "optimizer.warmup": 5,
    "training.batch_tokens": 300,
    "training.shards": 1,
}
SCALES = {
    "paper": Scale(
        berts={code: _papers(code, (100_000, 500_000, 1_000_000)) for code in LANGUAGES},
        xlmrs={code: _papers("xlmr", (100_000,)) for code in LANGUAGES},
        settings={},
        dev=6_000,
        test=5_000,
        metrics={"BLEU": "bleu", "COMET": "comet", "TransQuest": "transquest"},
        sentence_metric="transquest",
        probe="gat",
        wrong_parser="train",
    ),
    "quick": Scale(
        berts={
            "de": Family(OURS, {5_000: 250}, 200, "google-bert/bert-base-german-cased", 60),
            "zh": Family(OURS, {2_000: 80}, 100, "google-bert/bert-base-chinese"),
            "ru": Family(OURS, {2_000: 80}, 100, "google-bert/bert-base-multilingual-cased"),
        },
        xlmrs={"de": Family(OURS, {1_500: 80}, 100, "FacebookAI/xlm-roberta-base")},
        settings=SMALL,
        dev=100,
        test=200,
        metrics={"BLEU": "bleu", "chrF": "chrf"},
        sentence_metric="chrf",
        probe="plait",
        wrong_parser="dev",
    ),
}

# The paper's figures. Each innermost tuple is in the order of ENGINES, or of GRAPHS if it is a
# pair, and its quality estimates are multiplied by 100, as Plait's are.
PAPER_BLEU = {
    "de": ((15.41, 15.79, 15.50), (26.89, 27.13, 26.92), (37.59, 37.67, 37.63)),
    "zh": ((24.26, 24.89, 24.72), (38.48, 38.71, 38.53), (47.15, 47.23, 47.17)),
    "ru": ((21.12, 21.45, 21.33), (37.69, 37.74, 37.68), (47.22, 47.36, 47.27)),
}
PAPER_LARGEST = {
    "BLEU": {code: sizes[-1] for code, sizes in PAPER_BLEU.items()},
    "COMET": {"de": (78.02, 78.66, 79.37), "zh": (82.2, 83.69, 84.78), "ru": (80.93, 81.34, 82.56)},
    "TransQuest": {
        "de": (75.49, 77.00, 77.94),
        "zh": (70.08, 72.66, 73.01),
        "ru": (81.65, 83.31, 83.95),
    },
}
PAPER_XLMR = {"de": (22.93, 23.28, 24.46), "zh": (26.28, 26.59, 27.13), "ru": (23.62, 23.86, 24.01)}
PAPER_T = {  # the mean difference, its deviation, and t
    "de": {SGBC: (0.7, 11.3, 2.16), SGBD: (1.2, 11.0, 3.61)},
    "zh": {SGBC: (2.4, 10.9, 7.18), SGBD: (3.2, 11.1, 9.12)},
    "ru": {SGBC: (2.4, 4.2, 18.38), SGBD: (3.4, 4.5, 23.67)},
}
PAPER_TOP = {
    "de": {
        SGBC: "csubj +26.1, flat +25.1, expl +17.9, compound:prt +17.4, compound +16.6",
        SGBD: "flat +41.4, csubj +23.4, expl +21.2, compound:prt +20.7, cop +16.7",
    },
    "zh": {
        SGBC: "obl:agent +52.0, discourse:sp +29.4, flat +27.6, flat:name +24.8, mark:prt +22.3",
        SGBD: "obl:agent +57.5, iobj +32.0, discourse:sp +29.1, nsubj:pass +28.8, appos +28.2",
    },
    "ru": {
        SGBC: "orphan +26.3, ccomp +9.4, aux +9.1, flat:name +8.2, fixed +7.8",
        SGBD: "orphan +18.3, aux +11.0, discourse +10.1, ccomp +9.7, fixed +9.0",
    },
}
PAPER_RSA = {  # over its five relations and both engines
    "de": "0.584 to 0.817, in layers 2 to 8",
    "zh": "0.216 to 0.418, in layers 3 to 5",
    "ru": "0.327 to 0.504, in layers 3 and 4",
}
PAPER_WRONG = {"de": (-18.53, -16.80), "zh": (-25.21, -23.14), "ru": (-17.96, -19.74)}


class Language(NamedTuple):
    """Everything that is done for one source language."""

    sizes: dict[int, Engines]
    xlmr: Engines
    studies: dict[str, Data]


def train(lab: Lab, data: Path, code: str, family: Family, scale: Scale) -> dict[int, Engines]:
    """The engines at each size. The largest BERT baseline is also trained with a second seed."""
    whole = lab.read(corpus_of(data, code), code, "en")
    encoder = (f"encoder:{family.encoder}:frozen",) if family.encoder else ()
    trees = *encoder, _parser(data, code)
    settings = scale.settings | (BEFORE_TUNING if family.tuning_steps else {})
    sizes = {}
    for pairs, steps in family.steps.items():
        text = whole.at_most(pairs, scale.dev, scale.test)
        label = f"{LANGUAGES[code]}, {family.encoder or family.recipes[0]}, {pairs:,} pairs"
        first = Run(f"{label}, baseline", text, family.recipes[0], settings, encoder, steps)
        heads = {"encoders.graph.heads": HEADS[code]}
        sizes[pairs] = {BASELINE: first} | {
            name: first.but(f"{label}, {name}", heads, recipe=recipe, knowledge=trees)
            for name, recipe in zip(GRAPHS, family.recipes[1:], strict=True)
        }
    if family is scale.berts[code]:
        sizes[pairs][CONTROL] = first.but(first.label, seed=2)
    lab.finish(run for engines in sizes.values() for run in engines.values())
    if steps := family.tuning_steps:
        for engines in sizes.values():
            engines |= {name: _tuned(run, steps) for name, run in engines.items()}
            lab.finish(engines.values())
    return sizes


def _tuned(run: Run, steps: int) -> Run:
    label = f"{run.label}, fine-tuned"
    return Run(label, run.text, run.recipe, TUNING, steps=steps, seed=run.seed, init=run)


class Desk:
    """Studies of one language's PUD. Each is done once, and leaves its JSON and its page."""

    def __init__(self, lab: Lab, data: Path, code: str, scale: Scale) -> None:
        self.lab, self.code, self.scale = lab, code, scale
        self.pud = _file(data, LANGUAGES[code], "PUD", "test")
        self.english = _file(data, "English", "EWT", scale.wrong_parser)
        self.options = {
            "reference": str(_file(data, "English", "PUD", "test")),
            "metric": scale.sentence_metric,
            "language": "en",
            "threads": lab.threads * lab.workers,
        }

    def berts(self, engines: Engines) -> dict[str, Data]:
        family, models = self.scale.berts[self.code], self._models(engines)
        part, options = self._part(family.pud), self.options
        probing = {"probes": self.scale.probe, "settings": {"gat.heads": HEADS[self.code]}}
        probing |= {"splits": 1, "quiet": True, "threads": options["threads"]}
        whole = part if self.lab.rehearsal else str(self.pud)
        probe = self._once("probe", plait.analyze_probe, whole, **probing)
        f1 = {name: relation["f1"] for name, relation in probe["relations"].items()}

        three, wrong = {name: models[name] for name in ENGINES}, str(self.english)
        perturb = self._once("perturb", plait.analyze_perturb, part, three, parser=wrong, **options)
        outputs = {n: trials["original"]["translations"] for n, trials in perturb["models"].items()}
        options = options | {"probe": f1}
        control = {CONTROL: models[CONTROL]}
        relations = self._once(
            "relations", plait.analyze_relations, part, outputs, control=control, **options
        )
        studies = {"probe": probe, "perturb": perturb, "relations": relations}
        if family.is_tuned:  # frozen encoders are all the same
            options |= {"translation": outputs[BASELINE]}
            studies["rsa"] = self._once("rsa", plait.analyze_rsa, part, models, **options)
        return studies

    def xlmrs(self, engines: Engines) -> dict[str, Data]:
        part, models = self._part(self.scale.xlmrs[self.code].pud), self._models(engines)
        return {"xlmr": self._once("xlmr", plait.analyze_relations, part, models, **self.options)}

    def _models(self, engines: Engines) -> dict[str, str]:
        return {name: str(self.lab.result(run).model) for name, run in engines.items()}

    def _part(self, count: int) -> str:
        """So many sentences of PUD, which are the same ones in every language."""
        count = 20 if self.lab.rehearsal else count
        content = self.pud.read_bytes()
        text = (gzip.decompress(content) if self.pud.suffix == ".gz" else content).decode()
        blocks = text.replace("\r\n", "\n").strip().split("\n\n")
        rows = sorted(random.Random(0).sample(range(len(blocks)), min(count, len(blocks))))
        part = "".join(f"{blocks[row]}\n\n" for row in rows)
        save(path := self.lab.folder / "corpora" / f"pud-{self.code}-{digest(part)}.conllu", part)
        return str(path)

    def _once(self, name: str, study: Callable[..., Any], *given: Any, **options: Any) -> Data:
        deciding = {key: value for key, value in options.items() if key != "threads"}
        record = self.lab.folder / "runs" / f"{name}-{digest([given, deciding])}.json"
        if not record.exists():
            start, page = sum(os.times()[:4]), self.lab.folder / f"{name}-{self.code}.html"
            result = study(*given, html=page, **options).to_dict()
            seconds = sum(os.times()[:4]) - start
            save(record, json.dumps(result | {"seconds": seconds}))
            print(f"{LANGUAGES[self.code]}, {name} on PUD; {seconds:.0f} s", file=sys.stderr)
        return dict(json.loads(record.read_bytes()))


def corpus_of(data: Path, code: str) -> Path:
    found = {path.parent for path in data.glob(f"*-{code}-en/train.{code}*")}
    if len(found) != 1:
        raise plait.PlaitError(
            f"{data} has {len(found) or 'no'} folders like NAME-{code}-en with a train.{code}. "
            "It needs one."
        )
    return found.pop()


def _file(data: Path, language: str, treebank: str, part: str) -> Path:
    folder = data.resolve() / "ud" / f"UD_{language}-{treebank}"
    if not (found := sorted(folder.glob(f"*-{part}.conllu*"))):
        raise plait.PlaitError(f"{folder} has no *-{part}.conllu. Put that UD treebank there.")
    return found[0]


def _parser(data: Path, code: str) -> str:
    """Of a folder, Plait takes the training set, or else the dev set."""
    return f"tree:{_file(data, LANGUAGES[code], 'GSD', 'dev').parent}"


def report(lab: Lab, languages: dict[str, Language], scale: Scale) -> Findings:
    def studies(name: str) -> dict[str, Data]:
        return {
            code: each.studies[name] for code, each in languages.items() if name in each.studies
        }

    yield _setup(lab, languages, scale)
    yield from _bleu(lab, languages)
    yield from _largest(lab, languages, scale)
    yield from _t_tests(studies("relations"))
    yield from _top_gains(studies("relations"))
    yield from _against_probe(studies("relations"))
    if found := studies("rsa"):
        yield from _similarities(found)
    yield from _perturbations(studies("perturb"))
    if found := studies("xlmr"):
        yield from _xlmr(lab, languages, found)


def _scored(lab: Lab, engines: Engines, metrics: Mapping[str, str] | None = None) -> Scored:
    """An engine must beat both of the baseline's seeds."""
    metrics = metrics or {"BLEU": "bleu"}
    runs = {name: [engines[name]] for name in ENGINES}
    runs[BASELINE] += [engines[CONTROL]] if CONTROL in engines else []
    return Scored(lab.results(runs), metrics, judges=metrics)


def _cells(scored: Scored, metric: str, papers: tuple[float, ...] | None) -> list[str]:
    pairs = zip(ENGINES, papers or (None,) * len(ENGINES), strict=True)
    return [beside(scored.cell(name, metric), paper, ".2f") for name, paper in pairs]


def _on_pud(text: str, *gaps: Gap) -> Conclusion:
    return Conclusion(text, {"On PUD, by the paired t-test": verdict(gaps)})


def _gap(test: Data) -> Gap:
    return Gap(test["mean"], test["p"])


def _setup(lab: Lab, languages: dict[str, Language], scale: Scale) -> Section:
    rows = []
    for code, language in languages.items():
        families = [(scale.berts[code], language.sizes[max(language.sizes)])]
        families += [(scale.xlmrs[code], language.xlmr)] if language.xlmr else []
        for family, engines in families:
            text, steps = engines[BASELINE].text, max(family.steps.values())
            counts = (f"{n:,}" for n in (len(text.train), len(text.test), family.pud, steps))
            kept = (str(lab.result(run).card["dev"]["step"]) for run in engines.values())
            tuning = f"{family.tuning_steps} (kept {', '.join(kept)})" * bool(family.tuning_steps)
            name = f"{family.encoder}, frozen" if family.encoder else family.recipes[0]
            rows.append([LANGUAGES[code], name, *counts, tuning])
    header = ["", "Encoder", "Pairs", "Test", "PUD", "Steps", "Further steps that fine-tune it"]
    return Section("Engines", tables=[table(header, rows, labels=2)])


def _bleu(lab: Lab, languages: dict[str, Language]) -> Findings:
    rows = []
    for code, language in languages.items():
        for engines, papers in zip(language.sizes.values(), PAPER_BLEU[code], strict=False):
            cells = _cells(_scored(lab, engines), "BLEU", papers)
            rows.append([LANGUAGES[code], f"{len(engines[BASELINE].text.train):,}", *cells])
    text = (
        "The paper's sizes are 0.1, 0.5 and 1 million pairs, in that order. A deviation is over "
        "the baseline's two seeds."
    )
    yield Section("BLEU by size (Table 2)", [text], tables=[table(["", "Pairs", *ENGINES], rows)])


def _largest(lab: Lab, languages: dict[str, Language], scale: Scale) -> Findings:
    rows = []
    for code, language in languages.items():
        name, scored = (
            LANGUAGES[code],
            _scored(lab, language.sizes[max(language.sizes)], scale.metrics),
        )
        for metric in scale.metrics:
            papers = PAPER_LARGEST.get(metric, {}).get(code)
            rows.append([name, metric, *_cells(scored, metric, papers)])
        for engine in GRAPHS:
            yield scored.beats(f"{name}: {engine} beats the baseline", (engine, BASELINE))
    yield Section("At the largest size (Table 3)", tables=[table(["", "", *ENGINES], rows, 2)])


def _t_tests(studies: dict[str, Data]) -> Findings:
    rows = []
    for code, study in studies.items():
        whole, metric = study["whole"], study["metric"]["title"]
        for engine, gain in whole["systems"].items():
            test, papers = gain["over_baseline"], PAPER_T[code].get(engine, (None,) * 3)
            ours = f"{test['mean']:+.2f}", f"{test['deviation']:.2f}", f"{test['t'] or 0:.2f}"
            cells = *map(beside, ours, papers, strict=True), p_text(test["p"])
            rows.append([LANGUAGES[code], engine, f"{whole['baseline']:.2f}", *cells])
        for engine in GRAPHS:
            tests = (whole["systems"][engine][key] for key in ("over_baseline", "over_control"))
            claim = f"{LANGUAGES[code]}: {engine} beats both baselines"
            yield _on_pud(claim, Gap.over([*map(_gap, tests)]))
    text = f"Sentences' {metric} against the baseline's. The paper's is TransQuest, times 100."
    header = ["", "", BASELINE, "Mean difference", "Deviation", "t", "p"]
    yield Section("Paired t-tests on PUD (Table 4)", [text], tables=[table(header, rows, 2)])


def _top_gains(studies: dict[str, Data]) -> Findings:
    def percent(group: Data, engine: str) -> float:
        return float(group["systems"][engine]["percent"] or 0)

    rows, figures, engines = [], [], (*GRAPHS, CONTROL)
    for code, study in studies.items():
        name, groups, worst = LANGUAGES[code], study["relations"], study["worst"]
        best = {e: sorted(groups, key=lambda r: -percent(groups[r], e))[:5] for e in engines}
        for engine, top in best.items():
            ours = (
                f"{r} {percent(groups[r], engine):+.1f} ({groups[r]['sentences']})" for r in top
            )
            listed = beside(", ".join(ours), PAPER_TOP[code].get(engine), "")
            rows.append([name, engine, listed, f"{percent(worst, engine):+.1f}"])
        shown = list(dict.fromkeys(best[SGBC] + best[SGBD]))
        series = {engine: [percent(groups[r], engine) for r in shown] for engine in engines}
        figures.append(Dots(f"{name}: gain in percent", shown, series))
        for engine in GRAPHS:
            claim = f"{name}: on the worst 30%, {engine} gains more than a second seed"
            yield _on_pud(claim, _gap(worst["systems"][engine]["over_control"]))
    text = (
        "The five largest gains in percent among the baseline's worst 30%, with the number of "
        "sentences. The second seed, which the paper lacks, shows what luck alone gains there."
    )
    header = ["", "", "Relations", "All of the worst"]
    yield Section("Gain by relation (Table 5)", [text], figures, [table(header, rows, 3)])


def _best_probed(study: Data, count: int) -> list[tuple[str, Data]]:
    groups = [item for item in study["relations"].items() if item[1]["f1"] is not None]
    return sorted(groups, key=lambda item: -item[1]["f1"])[:count]


def _against_probe(studies: dict[str, Data]) -> Findings:
    rows, correlations, figures, engines = [], [], [], (*GRAPHS, CONTROL)
    for code, study in studies.items():
        name, found = LANGUAGES[code], study["correlations"]
        for relation, group in _best_probed(study, 10):
            scores = group["baseline"], *(group["systems"][e]["score"] for e in engines)
            rows.append([name, relation, f"{group['f1']:.3f}", *(f"{s:.2f}" for s in scores)])
        cells = [f"{r['r']:+.2f} ({p_text(r['p'])})" if (r := found[e]) else "" for e in engines]
        correlations.append([name, *cells])
        for engine in GRAPHS:
            points = {
                relation: (group["f1"], group["systems"][engine]["over_baseline"]["mean"])
                for relation, group in _best_probed(study, len(study["relations"]))
            }
            figures.append(Scatter(f"{name}, {engine}", points, "Probe F1", "Gain"))
        gaps = [Gap(found[e]["r"], found[e]["p"]) if found[e] else Gap(0, 1) for e in GRAPHS]
        yield Conclusion(f"{name}: gain rises with the probe's F1", {"Pearson's r": verdict(gaps)})
    text = (
        "Scores among the baseline's worst 30%, for the ten relations that the probe learns best. "
        "The paper reads a positive correlation from such a table, and gives no coefficient."
    )
    tables = [
        table(["", "Relation", "F1", BASELINE, *engines], rows, 2),
        table(["Pearson's r of gain and F1 (p)", *engines], correlations),
    ]
    yield Section("Gain against the probe (Table 8)", [text], figures, tables)


def _lowest(values: list[float | None]) -> tuple[float, int]:
    """The least similarity and its layer."""
    return min((value, layer) for layer, value in enumerate(values, 1) if value is not None)


def _similarities(studies: dict[str, Data]) -> Findings:
    rows, figures = [], []
    for code, study in studies.items():
        name, whole = LANGUAGES[code], study["whole"]["models"]
        for relation, group in [*_best_probed(study, 5), ("all", study["whole"])]:
            cells = ("{:.3f} at {}".format(*_lowest(values)) for values in group["models"].values())
            rows.append([name, relation, f"{group['f1']:.3f}" if group["f1"] else "", *cells])
        depth = len(whole[SGBC])
        figures.append(Lines(name, [*map(str, range(1, depth + 1))], whole, "Layer", "Similarity"))
        layers = [_lowest(whole[engine])[1] for engine in GRAPHS]
        held = "held" if max(layers) <= 2 * depth / 3 else "not held"
        claim = f"{name}: the graph changes BERT's lower and middle layers most"
        yield Conclusion(claim, {"Least similar layers": f"{held} ({layers[0]} and {layers[1]})"})
    papers = "; ".join(f"{LANGUAGES[code]} {PAPER_RSA[code]}" for code in studies)
    text = (
        "The lowest similarity to the baseline's BERT, and its layer, for the five relations that "
        f"the probe learns best [{papers}]."
    )
    header = ["", "Relation", "F1", *whole]
    yield Section("Similarity of layers (Table 9)", [text], figures, [table(header, rows, 2)])


def _perturbations(studies: dict[str, Data]) -> Findings:
    def cells(trial: Data, paper: float | None = None) -> list[str]:
        change = beside(f"{trial['percent'] or 0:+.1f}", paper, "+.1f")
        return [f"{trial['score']:.2f}", change, p_text(trial["change"]["p"])]

    rows, figures = [], []
    for code, study in studies.items():
        name, models = LANGUAGES[code], study["models"]
        papers = dict(zip(GRAPHS, PAPER_WRONG[code], strict=True))
        for engine, trials in models.items():
            wrong = cells(trials["wrong_parser"], papers[engine]) if engine in GRAPHS else [""] * 3
            original = f"{trials['original']['score']:.2f}"
            rows.append([name, engine, original, *cells(trials["shuffled"]), *wrong])
        spreads = {
            f"{engine}, {order}": trials[order]["sentences"]
            for order in ("original", "shuffled")
            for engine, trials in models.items()
        }
        figures.append(Boxes(f"{name}: sentences' {study['metric']['title']}", spreads))
        for claim, how, engines in (
            ("shuffling hurts every engine", "shuffled", ENGINES),
            ("an English parser hurts SGBC and SGBD", "wrong_parser", GRAPHS),
        ):
            yield _on_pud(f"{name}: {claim}", *(-_gap(models[e][how]["change"]) for e in engines))
    header = ["", "", "Original", "Shuffled", "%", "p", "English parser", "%", "p"]
    title = "Shuffled words and wrong trees (Figure 3, Table 10)"
    yield Section(title, (), figures, [table(header, rows, 2)])


def _xlmr(lab: Lab, languages: dict[str, Language], studies: dict[str, Data]) -> Findings:
    rows, figures, edges = [], [], range(0, 101, 10)
    for code, study in studies.items():
        name, scored = LANGUAGES[code], _scored(lab, languages[code].xlmr)
        rows.append([name, *_cells(scored, "BLEU", PAPER_XLMR[code])])
        counts = {
            engine: np.histogram(np.clip(scores, 0, 100), edges)[0].tolist()
            for engine, scores in study["sentences"].items()
        }
        labels, metric = [f"{edge}+" for edge in edges[:-1]], study["metric"]["title"]
        figures.append(Lines(name, labels, counts, f"{metric} on PUD", "Sentences"))
        for engine in GRAPHS:
            yield scored.beats(f"{name}, XLM-R: {engine} beats the baseline", (engine, BASELINE))
    yield Section("XLM-R (Table 11, Figure 4)", (), figures, [table(["BLEU", *ENGINES], rows)])


def experiment(lab: Lab, data: Path, name: str) -> None:
    scale, languages = SCALES[name], {}
    codes = [code for code in LANGUAGES if code in (lab.only or LANGUAGES)]
    for code in codes:  # so that nothing is found missing after hours of training
        corpus_of(data, code)
        _parser(data, code)
    for code, desk in {code: Desk(lab, data, code, scale) for code in codes}.items():
        sizes, xlmr = train(lab, data, code, scale.berts[code], scale), {}
        studies = {} if lab.dry else desk.berts(sizes[max(sizes)])
        if code in scale.xlmrs:
            [xlmr] = train(lab, data, code, scale.xlmrs[code], scale).values()
            studies |= {} if lab.dry else desk.xlmrs(xlmr)
        languages[code] = Language(sizes, xlmr, studies)
    if not lab.dry:
        seconds = sum(s["seconds"] for each in languages.values() for s in each.studies.values())
        publish(lab, "Syntax by graph attention and BERT", report(lab, languages, scale), seconds)


if __name__ == "__main__":
    main(__doc__, experiment, list(LANGUAGES))
