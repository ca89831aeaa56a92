"""The GATology paper, and the SGB paper's Tables 6 and 7: what a GAT learns of relations.

    python experiments/gatology.py DATA OUTPUT [--scale paper] [--only best grid bert]

DATA/ud holds the Chinese, Russian and German PUD treebanks. For each of zh, ru and de, DATA also
holds one folder such as multi30k-de-en, with train, dev and test files. docs/papers/gatology.md
has the results, and where this departs from the paper.
"""

import gzip
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from findings import HELD, NOT_HELD, Conclusion, Gap, beside, publish, table, verdict
from lab import Lab, Run, Settings, main
from sgb import HEADS, LANGUAGES, corpus_of
from splits import save

import plait
from plait.report import Dots, Grid, Lines, Scatter, Section, p_text

Probed = Any  # what `plait.analyze_probe` returns
Found = dict[str, Probed]  # by language
Findings = Iterator[Section | Conclusion]

CODES = "zh", "ru", "de"
PARTS = "best", "grid", "bert"
MODELS = {"gat": "GAT", "frozen": "MT-B", "tuned": "UD-B"}
UNEQUAL = "The GAT sees the gold edges, and BERT sees only the text."
RARE = 100  # words in the treebank
MARGIN = 0.10  # by which Plait's probe is meant to beat the papers' best


@dataclass(frozen=True)
class Scale:
    encoders: dict[str, str]
    recipe: str  # for translation, with a place for the language
    translation: Settings
    pairs: tuple[int, int, int]  # train, dev and test
    steps: int
    splits: int  # for all but Plait's probe, which always has five
    gat: Settings  # for the papers' probe at its best size
    grid: Settings
    bert: Settings
    cuts: dict[str, str]  # what each part leaves out


QUICK_GAT = {"gat.epochs": 15, "gat.batch": 16, "gat.learning_rate": 1e-3}
QUICK_GRID = {
    "grid.layers": [2, 4, 6],
    "gat.width": 192,
    "gat.epochs": 6,
    "gat.batch": 32,
    "gat.optimizer": "muon",
    "gat.learning_rate": 0.01,
    "gat.warmup": 5,
    "gat.cooldown": 0.5,
}
SCALES = {
    "paper": Scale(
        encoders={
            "zh": "hfl/chinese-bert-wwm-ext",
            "ru": "DeepPavlov/rubert-base-cased",
            "de": "google-bert/bert-base-german-cased",
        },
        recipe="sgb-{}",
        translation={},
        pairs=(1_200_000, 6_000, 6_000),
        steps=120_000,
        splits=5,
        gat={},
        grid={},
        bert={},
        cuts={},
    ),
    "quick": Scale(
        encoders={
            "zh": "google-bert/bert-base-chinese",
            "ru": "google-bert/bert-base-multilingual-cased",
            "de": "google-bert/bert-base-german-cased",
        },
        recipe="bert",
        translation={
            "encoders.source.states": "last",
            "encoders.source.tuned_layers": 2,
            "model.width": 128,
            "model.heads": 4,
            "model.feedforward": 256,
            "decoder.layers": 1,
            "training.batch_tokens": 300,
            "training.shards": 1,
        },
        pairs=(2_000, 20, 20),
        steps=80,
        splits=1,
        gat=QUICK_GAT,
        grid=QUICK_GRID,
        bert=QUICK_GAT
        | {
            "tuned.layers": 6,
            "tuned.tuned_layers": 2,
            "tuned.embeddings": False,
            "tuned.epochs": 2,
            "tuned.batch": 16,
            "tuned.encoder_rate": 3e-4,
            "tuned.learning_rate": 3e-3,
            "tuned.warmup": 10,
            "tuned.cooldown": 0.5,
            "frozen.epochs": 10,
            "frozen.learning_rate": 1e-3,
            "frozen.cooldown": 0.5,
        },
        cuts={
            "best": "The GAT has the papers' shape, and trains for 15 epochs at 1e-3, not 2e-5.",
            "grid": "These GATs are 192 wide, not 768, and train for 6 epochs with Muon. "
            "That width does not divide among eight heads, so those get a further projection, "
            "which the others lack.",
            "bert": "The GAT trains for 15 epochs at 1e-3. BERT keeps its lowest 6 layers and "
            "tunes the top 2 of those, at higher rates: for 2 epochs on the treebank, and then for "
            "80 steps on 2,000 pairs. Chinese has bert-base-chinese, and Russian has mBERT.",
        },
    ),
}

# The papers' figures. A grid has a row for each number of layers, and a column for each of heads.
LAYERS, WIDTHS = (2, 3, 4, 5, 6), (2, 4, 6, 8)
PAPER_GRIDS = {
    "zh": "63 62 64 64, 64 61 62 63, 56 58 64 49, 49 50 51 50, 37 40 33 33",
    "ru": "58 61 47 56, 45 55 54 53, 44 47 56 57, 42 52 46 49, 41 36 31 33",
    "de": "64 67 64 56, 60 56 56 57, 56 50 53 53, 58 61 50 47, 48 49 48 42",
}
PAPER_F1 = {
    code: {
        (layers, heads): int(cell) / 100
        for layers, row in zip(LAYERS, grid.split(","), strict=True)
        for heads, cell in zip(WIDTHS, row.split(), strict=True)
    }
    for code, grid in PAPER_GRIDS.items()
}
PAPER_DEPTH = {  # at four heads, for each number of layers
    "zh": {
        "advmod": (0.90, 0.91, 0.90, 0.90, 0.86),
        "clf": (0.82, 0.86, 0.66, 0, 0),
        "dep": (0.63, 0.64, 0.65, 0, 0),
    },
    "ru": {
        "case": (0.99, 0.98, 0.99, 0.98, 0.95),
        "flat": (0.86, 0.86, 0.77, 0.77, 0),
        "mark": (0.94, 0.94, 0.94, 0.96, 0.97),
    },
    "de": {
        "acl:relcl": (0.75, 0.45, 0.45, 0.68, 0),
        "cc": (0.99, 0.96, 0.85, 0.82, 0.78),
        "nsubj": (0.72, 0.71, 0.73, 0.79, 0.65),
    },
}
PAPER_AHEAD = {
    "frozen": {"zh": "25 of 37", "ru": "20 of 33", "de": "20 of 32"},
    "tuned": {"zh": "8 of 37", "ru": "7 of 33", "de": "8 of 32"},
}
PAPER_RARE = {"zh": "6 of 8", "ru": "3 of 7", "de": "4 of 7"}  # that the GAT never gets right
ROBUST = "advmod", "case", "cc", "mark", "nsubj", "punct"  # never at zero, at any size
FUNCTION_WORDS = "case", "cc", "det", "mark"  # on which the GAT beats UD-B


class Bench:
    """The probes of one language's PUD. The lab's folder keeps each run that is finished."""

    def __init__(self, lab: Lab, data: Path, code: str, scale: Scale) -> None:
        self.lab, self.data, self.code, self.scale = lab, data, code, scale
        folder = data / "ud" / f"UD_{LANGUAGES[code]}-PUD"
        if not (path := min(folder.glob("*.conllu*"), default=None)):
            raise plait.PlaitError(f"There is no treebank in {folder}. Put UD's there.")
        raw = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        self.treebank, self.rows = path, "\n".join(raw.decode().splitlines())
        if lab.rehearsal and not lab.dry:
            lab.folder.mkdir(parents=True, exist_ok=True)
            self.treebank = lab.folder / f"{code}.conllu"
            save(self.treebank, "\n\n".join(self.rows.split("\n\n")[:20]) + "\n")

    def plait(self) -> Probed:
        return self._probe({}, splits=5)

    def gat(self) -> Probed:
        return self._probe(self.scale.gat, probes="gat")

    def grid(self) -> Probed:
        return self._probe(self.scale.grid, probes="gat", grid=True)

    def bert(self) -> Probed:
        """Each split has a UD-B of its own, which goes on to be its MT-B."""
        scale, name = self.scale, LANGUAGES[self.code]
        settings = scale.bert | {"split.test": 0.15, "split.dev": 0.0}
        encoder = scale.encoders[self.code]
        tuned = self._probe(settings, tuned=encoder)
        folders = [f"probes/tuned-{n}" for n in range(1, scale.splits + 1)]  # in a dry run
        if tuned:
            folders = [f"probes/{Path(each.encoder).name}" for each in tuned.probes["tuned"].trials]

        text = self.lab.read(corpus_of(self.data, self.code), self.code, "en").at_most(*scale.pairs)
        held_out = set(map(_letters, re.findall("^# text = (.*)", self.rows, re.MULTILINE)))
        text = text.each(lambda pairs: [p for p in pairs if _letters(p[0]) not in held_out])
        first = Run("", text, scale.recipe.format(self.code), scale.translation, steps=scale.steps)
        runs = [
            first.but(f"{name}, MT-B for split {n}", knowledge=(f"encoder:{folder}:tuned",))
            for n, folder in enumerate(folders, 1)
        ]
        self.lab.finish(runs)
        models = [self.lab.folder / self.lab.model(run) for run in runs]
        return self._probe(settings, probes="gat", frozen=models, tuned=encoder)

    def _probe(self, settings: Settings, **options: Any) -> Probed:
        lab, options = self.lab, {"splits": self.scale.splits} | options
        if lab.dry:
            kinds = [name for name in ("grid", "frozen", "tuned") if name in options]
            names = ", ".join(filter(None, [options.get("probes"), *kinds])) or "plait"
            print(f"{LANGUAGES[self.code]} PUD, {options['splits']} splits: {names}")
            return None
        if lab.rehearsal:
            settings = settings | {f"{name}.epochs": 1 for name in ("plait", *MODELS)}
            settings |= {"plait.least_steps": 1, "tuned.layers": 1, "grid.layers": [2, 6]}
            options["splits"] = 1
        return plait.analyze_probe(
            self.treebank,
            settings={"gat.heads": HEADS[self.code]} | settings,
            output=lab.folder / "probes",
            threads=lab.threads * lab.workers,
            **options,
        )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _best(own: Found, papers: Found, cut: Sequence[str]) -> Findings:
    rows, margins = [], {}
    for code in CODES:
        ours, gat = own[code].probes["plait"], papers[code].probes["gat"]
        best = max(PAPER_F1[code].values())
        margins[code] = ours.macro_f1 - best
        rows.append([LANGUAGES[code], "The papers' GAT", *_scores(gat, best)])
        rows.append(["", "Plait's", *_scores(ours)])
    text = (
        f"Plait's probe has {own['de'].splits}, and the GAT has {papers['de'].splits.count} of "
        "them. Macro F1 is over the relations in a split's gold test trees, each subtype on its "
        "own. Strict also counts a zero for each that is predicted but not there."
    )
    yield Section("The best probes", [text, *cut], tables=[table(["", "", *_SCORES], rows, 2)])
    yield _claim(
        f"Not in the paper: Plait's probe beats its best F1 by {MARGIN:.2f}",
        {code: (margin >= MARGIN, f"{margin:+.3f}") for code, margin in margins.items()},
    )


_SCORES = "Macro F1", "Strict", "Micro F1", "At zero", "Weights, millions", "Seconds a split"


def _scores(scores: Any, papers: float | None = None) -> list[str]:
    macro = f"{scores.macro_f1:.3f}" + f" ± {scores.deviation:.3f}" * (len(scores.trials) > 1)
    return [
        beside(macro, papers, ".2f"),
        f"{scores.strict_macro_f1:.3f}",
        f"{scores.micro_f1:.3f}",
        f"{scores.zeros:.1f}",
        f"{scores.weights / 1e6:.1f}",
        f"{scores.seconds:.0f}",
    ]


def _grids(found: Found, cut: Sequence[str]) -> Findings:
    grids = {code: {(c.layers, c.heads): c.scores for c in found[code].grid} for code in CODES}
    depths, widths = (sorted(set(values)) for values in zip(*grids["de"], strict=True))
    header, labels = ["", "Layers", *(f"{n} heads" for n in widths)], list(map(str, depths))

    def rows(cell: Any) -> list[list[str]]:
        return [
            [LANGUAGES[code] * (d == depths[0]), str(d), *(cell(code, (d, w)) for w in widths)]
            for code in CODES
            for d in depths
        ]

    def f1(code: str, shape: tuple[int, int]) -> str:
        scores = grids[code][shape]
        macro = beside(f"{scores.macro_f1:.2f}", PAPER_F1[code][shape], ".2f")
        return f"{macro}, {scores.micro_f1:.2f}"

    figures = [
        Grid(
            f"{LANGUAGES[code]}: macro F1",
            list(map(str, widths)),
            {f"{d} layers": [grid[d, w].macro_f1 for w in widths] for d in depths},
            "Heads",
        )
        for code, grid in grids.items()
    ]
    text = f"Macro F1, and then micro F1, over {found['de'].splits}."
    title = "Layers and heads (Table 1, and SGB's Table 6)"
    yield Section(title, [text, *cut], figures, [table(header, rows(f1), 2)])

    figures = [
        Lines(
            LANGUAGES[code],
            labels,
            {f"{w} heads": [grid[d, w].zeros for d in depths] for w in widths},
            "Layers",
            "Relations at zero",
        )
        for code, grid in grids.items()
    ]
    zeros = table(header, rows(lambda code, shape: f"{round(grids[code][shape].zeros, 1):g}"), 2)
    yield Section("Relations at zero (Figure 1)", figures=figures, tables=[zeros])

    chosen = [
        [
            LANGUAGES[code],
            name,
            *(beside(_f1(grids[code][d, 4], name), papers[LAYERS.index(d)], ".2f") for d in depths),
        ]
        for code in CODES
        for name, papers in PAPER_DEPTH[code].items()
    ]
    figures = [
        Grid(
            f"{LANGUAGES[code]}: F1 by relation",
            labels,
            {name: [grid[d, 4].relations[name] for d in depths] for name in found[code].relations},
            "Layers",
        )
        for code, grid in grids.items()
    ]
    title = "Relations and depth (Table 2, and SGB's Table 7)"
    tables = [table(["", "", *(f"{d} layers" for d in depths)], chosen, 2)]
    yield Section(title, ["F1 at four heads."], figures, tables)
    yield from _grid_claims(grids, depths, widths)


def _f1(scores: Any, relation: str) -> str:
    return f"{scores.relations[relation]:.2f}" if relation in scores.relations else "not tested"


def _grid_claims(grids: Mapping[str, Any], depths: list[int], widths: list[int]) -> Findings:
    claims: dict[str, dict[str, tuple[bool, str]]] = {}
    for code, grid in grids.items():
        ends = [(grid[depths[0], w], grid[depths[-1], w]) for w in widths]
        fall = min(shallow.macro_f1 - deep.macro_f1 for shallow, deep in ends)
        rise = min(deep.zeros - shallow.zeros for shallow, deep in ends)
        layers, heads = max(grid, key=lambda shape: grid[shape].dev_macro_f1)
        lost = [name for name in ROBUST if any(s.relations.get(name) == 0 for s in grid.values())]
        for text, outcome in {
            "Two layers beat six, whatever the heads": (fall > 0, f"{fall:+.2f}"),
            "Six layers leave more relations at zero": (rise > 0, f"{rise:+.1f}"),
            "The best size has two layers and four heads or more": (
                layers == 2 and heads >= 4,
                f"{layers} and {heads} on dev",
            ),
            f"None of {', '.join(ROBUST)} is ever at zero": (not lost, f"{len(lost)} of them"),
        }.items():
            claims.setdefault(text, {})[code] = outcome
    yield from (_claim(text, outcomes) for text, outcomes in claims.items())


def _berts(found: Found, cut: Sequence[str]) -> Findings:
    rows = [
        [LANGUAGES[code] * (key == "gat"), name, *_scores(found[code].probes[key])]
        for code in CODES
        for key, name in MODELS.items()
    ]
    text = f"Over {found['de'].splits}. MT-B's seconds are for its last stage alone. {UNEQUAL}"
    title = "GAT and BERT, with their sizes and times (Appendix A.2)"
    yield Section(title, [text, *cut], tables=[table(["", "", *_SCORES], rows, 2)])

    pairs = {(code, c.probe, c.other): c for code in CODES for c in found[code].comparisons}
    rows = []
    for code, other in ((code, other) for code in CODES for other in PAPER_AHEAD):
        pair = pairs[code, "gat", other]
        for zeros, each in (("kept", pair.with_zeros), ("dropped", pair.without_zeros)):
            if each:
                ahead = f"{each.ahead} of {each.relations}"
                ahead += f" [{PAPER_AHEAD[other][code]}]" * (zeros == "kept")
                t = "" if each.test.t is None else f"{each.test.t:.2f}"
                test = (
                    f"{each.test.mean:+.3f}",
                    f"{each.test.deviation:.3f}",
                    t,
                    p_text(each.test.p),
                )
                rows.append([LANGUAGES[code], f"GAT less {MODELS[other]}", zeros, ahead, *test])
    header = ["", "", "Zeros", "GAT ahead on", "Difference", "Deviation", "t", "p"]
    text = "F1 is paired by relation. The paper drops those where either is zero."
    yield Section("Paired t-tests (Table 3)", [text], tables=[table(header, rows, 3)])
    yield from (_relations(code, found[code]) for code in CODES)

    for text, key, zeros, sign in (
        ("The GAT beats MT-B, without the relations at zero", "frozen", "without_zeros", 1),
        ("The GAT beats MT-B, with them", "frozen", "with_zeros", 1),
        ("UD-B beats the GAT", "tuned", "with_zeros", -1),
    ):
        tests = {LANGUAGES[code]: getattr(pairs[code, "gat", key], zeros) for code in CODES}
        verdicts = {
            name: verdict([Gap(100 * sign * x.test.mean, x.test.p)]) if x else "too few relations"
            for name, x in tests.items()
        }
        yield Conclusion(f"{text} (F1 × 100)", verdicts)
    yield from _relation_claims(found)


def _relation_claims(found: Found) -> Findings:
    wins, rare = {}, {}
    for code, probed in found.items():
        gat, tuned = (probed.probes[key].relations for key in ("gat", "tuned"))
        won = [name for name in FUNCTION_WORDS if gat.get(name, 0) > tuned.get(name, 0)]
        wins[code] = len(won) == len(FUNCTION_WORDS), f"on {len(won)}"
        few = [gat[name] for name, each in probed.relations.items() if each.count < RARE]
        others = [gat[name] for name, each in probed.relations.items() if each.count >= RARE]
        is_harder = bool(few and others) and fmean(few) < fmean(others)
        rare[code] = is_harder, f"{few.count(0)} of {len(few)} at zero [{PAPER_RARE[code]}]"
    yield _claim(f"The GAT beats UD-B on {', '.join(FUNCTION_WORDS)}", wins)
    yield _claim(f"The GAT does worse on relations with under {RARE} words", rare)


def _relations(code: str, probed: Probed) -> Section:
    counts = {name: relation.count for name, relation in probed.relations.items()}
    series = {n: [probed.probes[key].relations[r] for r in counts] for key, n in MODELS.items()}
    points = {name: (counts[name], relation.f1) for name, relation in probed.relations.items()}
    figures = [
        Scatter("The GAT's F1 against frequency", points, "Words", "F1", log_x=True),
        Dots("F1 by relation", list(counts), series),
    ]
    rows = [
        [name, f"{counts[name]:,}", *(f"{f1:.2f}" for f1 in values)]
        for name, *values in zip(counts, *series.values(), strict=True)
    ]
    tables = [table(["Relation", "Words", *series], rows)]
    return Section(f"{LANGUAGES[code]} relations (Table 4)", figures=figures, tables=tables)


def _claim(text: str, outcomes: Mapping[str, tuple[bool, str]]) -> Conclusion:
    verdicts = {
        LANGUAGES[code]: f"{HELD if holds else NOT_HELD} ({figure})"
        for code, (holds, figure) in outcomes.items()
    }
    return Conclusion(text, verdicts)


def report(parts: Mapping[str, Found], scale: Scale) -> Findings:
    cuts = {part: [scale.cuts[part]] if part in scale.cuts else [] for part in PARTS}
    if "plait" in parts:
        yield from _best(parts["plait"], parts["gat"], cuts["best"])
    if "grid" in parts:
        yield from _grids(parts["grid"], cuts["grid"])
    if "bert" in parts:
        yield from _berts(parts["bert"], cuts["bert"])


def experiment(lab: Lab, data: Path, scale: str) -> None:
    benches = {code: Bench(lab, data, code, SCALES[scale]) for code in CODES}
    parts: dict[str, Found] = {}
    for part, code in ((p, code) for p in PARTS if p in (lab.only or PARTS) for code in CODES):
        for name in ("plait", "gat") if part == "best" else (part,):
            parts.setdefault(name, {})[code] = getattr(benches[code], name)()
    if lab.dry:
        return
    trials = {}  # a run that two tables share is counted once
    for name, found in parts.items():
        for code, probed in found.items():
            probed.write(lab.folder / f"{name}-{code}.html")
            for scores in (*probed.probes.values(), *(cell.scores for cell in probed.grid)):
                trials |= {repr(trial): trial.seconds for trial in scores.trials}
    rule = (
        "GAT and BERT are compared by a paired t-test over relations, at p < 0.05. The other "
        "verdicts are read from the tables, with no test."
    )
    publish(lab, "What a GAT knows", report(parts, SCALES[scale]), sum(trials.values()), rule=rule)


if __name__ == "__main__":
    main(__doc__, experiment, PARTS)
