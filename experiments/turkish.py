"""The English-Turkish paper: attention, tokens, layers and heads (doi 10.7717/peerj-cs.3072).

    python experiments/turkish.py DATA OUTPUT [--scale paper]

DATA holds train, dev and test files in .en and .tr. docs/papers/turkish.md has the results, and
where this departs from the paper.
"""

import random
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, combinations, product
from pathlib import Path
from typing import NamedTuple

import sentencepiece
from findings import MAIN, Conclusion, Errors, Gap, Scored, beside, publish, table, verdict
from lab import FAST, Lab, Result, Run, Settings, main
from splits import Pairs, Splits, sample

from plait.report import Bars, Lines, Ranges, Section

BPE, WORDS = "BPE", "words"
ATTENTIONS = {
    "no attention": "none",
    "Bahdanau": "additive",
    "hybrid": "sum",
    "weighted hybrid": "weighted",
    "learned hybrid": "learned",
}
LEADERS = BEST, BAHDANAU, HYBRID = "Transformer, words", "GRU, Bahdanau, BPE", "GRU, hybrid, BPE"
HEADS = 4, 8
DEEP = 5  # from this many layers, the paper also changes the learning rate and the dropout
METRICS = MAIN | {"chrF1": "chrf:beta=1", "TER": "ter", "WER": "wer", "METEOR": "meteor"}
METRICS |= {f"ROUGE-{n}": f"rouge{n.lower()}:measure=recall" for n in "12L"}
METRICS |= {"Levenshtein": "levenshtein"}
ERRORS = {"Morphological": "inflection", "Lexical": "word_choice", "Word order": "reordering"}


@dataclass(frozen=True)
class Scale:
    gru: Settings
    transformer: Settings
    tokens: dict[str, Settings]
    attentions: dict[str, list[str]]  # by tokens
    layers: tuple[int, ...]
    grid_tokens: str
    deep: Settings
    epochs: float
    batches: tuple[int, int]  # sentences in the GRU's and the Transformer's, roughly
    repeats: int  # of the paper's three leading systems
    train: int | None = None
    dev: int | None = None
    test: int | None = None


SCALES = {
    "paper": Scale(
        gru={},
        transformer={},
        tokens={
            BPE: {"vocabulary.kind": "bpe", "vocabulary.size": 30_000},
            WORDS: {"vocabulary.kind": "words", "vocabulary.size": 120_000},
        },
        attentions={BPE: list(ATTENTIONS), WORDS: list(ATTENTIONS)},
        layers=(1, 2, 3, 4, 5, 6),
        grid_tokens=WORDS,
        deep={"optimizer.learning_rate": 0.00001, "model.dropout": 0.4},
        epochs=140,
        batches=(128, 256),
        repeats=3,
    ),
    "quick": Scale(
        gru=FAST | {"model.width": 96, "encoders.source.hidden": 192, "decoder.hidden": 192},
        transformer=FAST | {"model.feedforward": 256},
        tokens={
            BPE: {"vocabulary.kind": "bpe", "vocabulary.size": 3_000},
            # A sentence has fewer words than pieces, so this batch holds as many sentences.
            WORDS: {
                "vocabulary.kind": "words",
                "vocabulary.size": 12_000,
                "training.batch_tokens": 770,
            },
        },
        attentions={BPE: list(ATTENTIONS), WORDS: list(ATTENTIONS)[:3]},
        layers=(1, 3, 6),
        grid_tokens=BPE,
        deep={
            "optimizer.learning_rate": FAST["optimizer.learning_rate"] / 10,
            "model.dropout": FAST["model.dropout"] + 0.1,
        },
        epochs=2,
        batches=(86, 86),
        repeats=1,
        train=30_000,
        dev=150,
        test=2_000,
    ),
}

# The figures in the paper's running text. BEST's BLEU is given there as 2.35 above its reverse's.
PAPER_FORWARD = {
    BEST: {"BLEU": 47.85},
    BAHDANAU: {"BLEU": 41.92, "TER": 24.7, "ROUGE-1": 72.23, "ROUGE-2": 60.05, "ROUGE-L": 71.55},
    HYBRID: {"BLEU": 41.55, "ROUGE-1": 71.88, "ROUGE-2": 58.76, "ROUGE-L": 69.93},
    "GRU, Bahdanau, words": {"TER": 25.5},
    "GRU, hybrid, words": {"BLEU": 40.81},
}
PAPER_BACKWARD = {
    BEST: {"BLEU": 45.5, "METEOR": 67.5, "chrF1": 59.0, "TER": 20.5},
    BAHDANAU: {"BLEU": 39.0, "METEOR": 73.0, "chrF1": 77.0, "TER": 26.0},
    HYBRID: {"BLEU": 38.7, "METEOR": 73.5, "chrF1": 77.5, "TER": 25.5},
}
PAPER_GRID = {  # BLEU, by heads and then layers
    4: {1: 35.96, 2: 47.34, 3: 47.66, 4: 36.33, 6: 9.08},
    8: {1: 38.52, 2: 20.57, 3: 47.85, 4: 27.55, 6: 13.14},
}
PAPER_P = {(BEST, BAHDANAU): 0.0301, (BEST, HYBRID): 0.0394, (BAHDANAU, HYBRID): 0.0472}
PAPER_ERRORS = {BAHDANAU: (1.17, 0.60, 0.87), BEST: (0.73, 0.47, 0.78)}


class Point(NamedTuple):
    """A Transformer on the grid. One that is `slowed` has the paper's settings for deep models."""

    layers: int
    heads: int
    slowed: bool = False

    def __str__(self) -> str:
        return f"{self.layers} layers, {self.heads} heads" + ", slowed" * self.slowed


class Runs(NamedTuple):
    forward: dict[str, list[Run]]
    backward: dict[str, list[Run]]
    grid: dict[Point, Run]
    stripped: Run
    sealed: Run  # on a random split, with the test set's sentences taken out of training
    leaky: Run  # on the same split, with them left in


def train(lab: Lab, whole: Splits, scale: Scale) -> Runs:
    text = whole.at_most(scale.train, scale.dev, scale.test)
    gru_steps, steps = (round(scale.epochs * len(text.train) / size) for size in scale.batches)

    def gru(attention: str, tokens: str) -> Run:
        settings = scale.gru | scale.tokens[tokens] | {"decoder.attention": ATTENTIONS[attention]}
        return Run(f"GRU, {attention}, {tokens}", text, "turkish-gru", settings, steps=gru_steps)

    def transformer(label: str, tokens: str, point: Point) -> Run:
        settings = scale.transformer | scale.tokens[tokens] | (scale.deep if point.slowed else {})
        settings |= {"encoders.source.layers": point.layers, "decoder.layers": point.layers}
        settings |= {"model.heads": point.heads}
        return Run(f"Transformer, {label}", text, "turkish-transformer", settings, steps=steps)

    systems = [gru(name, tokens) for tokens, names in scale.attentions.items() for name in names]
    systems += [transformer(tokens, tokens, Point(3, 8)) for tokens in scale.tokens]
    forward = {r.label: r.repeated(scale.repeats if r.label in LEADERS else 1) for r in systems}
    turned = text.reversed()
    backward = {name: [forward[name][0].but(f"{name}, reversed", text=turned)] for name in LEADERS}

    points = [Point(layers, heads) for layers, heads in product(scale.layers, HEADS)]
    points += [point._replace(slowed=True) for point in points if point.layers >= DEEP]
    grid = {point: transformer(str(point), scale.grid_tokens, point) for point in points}

    usual, at_random = forward[BAHDANAU][0], split_at_random(whole, text)
    stripped = usual.but(f"{BAHDANAU}, no accents", text=text.each(_unaccented_pairs))
    sealed = usual.but(f"{BAHDANAU}, random split", text=at_random)
    leaky = sealed.but(f"{sealed.label}, leaky", leaky=True)
    lab.finish(
        chain(grid.values(), *forward.values(), *backward.values(), [stripped, sealed, leaky])
    )
    return Runs(forward, backward, grid, stripped, sealed, leaky)


def unaccented(text: str) -> str:
    """The paper's spelling for BPE: lower case, and no accents."""
    letters = unicodedata.normalize("NFD", text).lower()
    return "".join(letter for letter in letters if unicodedata.category(letter) != "Mn")


def _unaccented_pairs(pairs: Pairs) -> Pairs:
    return [(unaccented(source), unaccented(target)) for source, target in pairs]


def split_at_random(whole: Splits, like: Splits) -> Splits:
    """The paper's split, of a random tenth for testing, cut to the size of `like` if that was cut.

    A cut keeps every pair that shares a side with the test set, so as to leak no less.
    """
    pairs = whole.train + whole.test
    random.Random(1).shuffle(pairs)
    test, rest = pairs[: len(pairs) // 10], pairs[len(pairs) // 10 :]
    if len(like.train) == len(whole.train):
        return replace(like, train=rest, test=test)
    test = sample(test, len(like.test))
    held_out = set(chain.from_iterable(test))
    return replace(like, train=sorted(rest, key=held_out.isdisjoint)[: len(like.train)], test=test)


def report(lab: Lab, runs: Runs, scale: Scale) -> Iterator[Section | Conclusion]:
    forward, backward = (Scored(lab.results(some), METRICS) for some in runs[:2])
    forward.write_sentences(lab.folder / "sentences.html")
    yield _corpus(forward.systems[BAHDANAU][0])
    yield from _systems(forward, backward, scale)
    yield _bootstrap(forward)
    yield from _grid(lab, runs.grid, scale)
    yield from _errors(forward)
    yield _protocol(lab, runs)


def _corpus(result: Result) -> Section:
    text = result.text
    bpe = sentencepiece.SentencePieceProcessor(str(result.model / "sentencepiece.model"))
    papers = (3_931_639, 20_591, "eotanishr"), (2_960_173, 92_199, "aienrmldı")
    rows = []
    for side, (tokens, kinds, commonest) in enumerate(papers):
        lines = [pair[side] for pair in text.train]
        words, tested = _words(lines), _words([pair[side] for pair in text.test])
        letters = Counter(filter(str.isalpha, "".join(lines))).most_common(len(commonest))
        unseen = sum(count for word, count in tested.items() if word not in words)
        rows.append(
            [
                ("English", "Turkish")[side],
                beside(f"{words.total():,}", tokens, ","),
                beside(f"{len(words):,}", kinds, ","),
                f"{unseen / tested.total():.1%}",
                f"{sum(map(len, bpe.encode(lines))) / words.total():.2f}",
                f"{''.join(letter for letter, _ in letters)} [{commonest}]",
            ]
        )
    header = ["", "Words", "Distinct", "Test words unseen", "Pieces a word", "Commonest letters"]
    example = " ".join(bpe.encode("kitaplarım", out_type=str)).lstrip("▁ ")
    about = (
        f"{len(text.train):,} [425,731] pairs to train on and {len(text.test):,} [47,304] to test. "
        f"With {len(bpe):,} [30,000] pieces, “kitaplarım” is “{example}”."
    )
    return Section("Corpus", [about], tables=[table(header, rows)])


def _words(lines: list[str]) -> Counter[str]:
    """In lower case, and without the punctuation around them."""
    words = (word.strip(".,;:!?\"“”'()") for line in lines for word in line.split())
    return Counter(word.replace("İ", "i").lower() for word in words if word)


def _systems(forward: Scored, backward: Scored, scale: Scale) -> Iterator[Section | Conclusion]:
    def rows(scored: Scored, papers: dict[str, dict[str, float]]) -> Iterator[list[str]]:
        for name in scored.systems:
            known = papers.get(name, {})
            cells = {metric: f"{scored.mean(name, metric):.1f}" for metric in METRICS}
            cells["BLEU"] = scored.cell(name, "BLEU")
            yield [name, *(beside(cell, known.get(metric)) for metric, cell in cells.items())]

    firsts = {name: results[0] for name, results in forward.systems.items()}
    epochs = [result.epochs for result in firsts.values()]
    about = (
        f"After {min(epochs):.1f} to {max(epochs):.1f} epochs. A deviation marks a mean of "
        "repeated runs. ROUGE is recall, chrF1 has beta 1, and TER and WER count errors."
    )
    figures = [Ranges(m, {name: forward.range(name, m) for name in forward.systems}) for m in MAIN]
    tables = [
        table(["English to Turkish", *METRICS], rows(forward, PAPER_FORWARD)),
        table(["Turkish to English", *METRICS], rows(backward, PAPER_BACKWARD)),
    ]
    yield Section("Attention, tokens and direction", [about], figures, tables)
    groups = {
        f"GRU on {t}": [f"GRU, {a}, {t}" for a in some] for t, some in scale.attentions.items()
    }
    groups["Transformer"] = [f"Transformer, {tokens}" for tokens in scale.tokens]
    curves = [_curves(title, {n: firsts[n] for n in names}) for title, names in groups.items()]
    yield Section("BLEU by epoch", figures=curves)

    attending = [(f"GRU, Bahdanau, {t}", f"GRU, no attention, {t}") for t in scale.tokens]
    subwords = [(f"GRU, {a}, {BPE}", f"GRU, {a}, {WORDS}") for a in ("Bahdanau", "hybrid")]
    over_grus = (BEST, BAHDANAU), (BEST, HYBRID)
    yield forward.beats("Attention beats none", *attending)
    yield forward.beats("Bahdanau's attention beats the hybrid", (BAHDANAU, HYBRID))
    yield forward.beats("For the GRU, BPE beats words", *subwords)
    yield forward.beats("For the Transformer, words beat BPE", (BEST, f"Transformer, {BPE}"))
    yield forward.beats("The Transformer on words beats the GRUs", *over_grus)
    yield backward.beats("It does so from Turkish too", *over_grus)
    yield Conclusion(
        "Scores from Turkish are lower (by whether intervals overlap)",
        {m: verdict([_apart(forward, backward, name, m) for name in LEADERS]) for m in MAIN},
    )


def _apart(ahead: Scored, behind: Scored, name: str, metric: str) -> Gap:
    """Scores in two languages cannot be paired. Intervals that do not meet are a stricter test."""
    (low, one, high), (start, other, end) = ahead.range(name, metric), behind.range(name, metric)
    return Gap(one - other, p=float(low <= end and start <= high))


def _curves(title: str, results: dict[str, Result]) -> Lines:
    curves = {name: result.card["curve"] for name, result in results.items()}
    epochs = [f"{point['epochs']:.1f}" for point in next(iter(curves.values()))]
    scores = {name: [point["scores"]["bleu"] for point in curve] for name, curve in curves.items()}
    return Lines(title, epochs, scores, "Epochs", "BLEU on dev")


def _bootstrap(scored: Scored) -> Section:
    rows = []
    for pair in combinations(LEADERS, 2):
        gap = scored.gap(*pair, "BLEU")
        rows.append([*pair, f"{gap.size:+.1f}", beside(f"{gap.p:.3f}", PAPER_P[pair])])
    about = "The largest p among the pairings of runs, or 1 if they disagree on which is ahead."
    return Section("Bootstrap", [about], tables=[table(["", "Against", "BLEU", "p"], rows, 2)])


def _grid(lab: Lab, grid: dict[Point, Run], scale: Scale) -> Iterator[Section | Conclusion]:
    scored = Scored(lab.results({str(point): [run] for point, run in grid.items()}))
    rows = []
    for layers, slowed in dict.fromkeys((point.layers, point.slowed) for point in grid):
        rows.append([f"{layers}, slowed" if slowed else str(layers)])
        for heads in HEADS:
            name = str(Point(layers, heads, slowed))
            paper = PAPER_GRID[heads].get(layers) if slowed == (layers >= DEEP) else None
            rows[-1] += beside(scored.cell(name, "BLEU"), paper), scored.cell(name, "chrF++")
    lines = {
        f"{heads} heads, {title}": [
            scored.mean(str(Point(n, heads, confounded and n >= DEEP)), "BLEU")
            for n in scale.layers
        ]
        for title, confounded in (("as in the paper", True), ("all alike", False))
        for heads in HEADS
    }
    figures = [Lines("Depth", list(map(str, scale.layers)), lines, "Layers", "BLEU")]
    for heads in HEADS:
        results = {
            str(point): lab.result(run) for point, run in grid.items() if point.heads == heads
        }
        figures.append(_curves(f"{heads} heads, by epoch", results))
    header = ["Layers", *(f"{heads} heads, {metric}" for heads in HEADS for metric in MAIN)]
    about = (
        f"The Transformer on {scale.grid_tokens}. A slowed model has a tenth of the learning rate "
        "and 0.1 more dropout, as the paper's deepest do."
    )
    yield Section("Layers and heads", [about], figures, [table(header, rows)])

    def three_against(layers: int, slowed: bool = False) -> list[tuple[str, str]]:
        return [(str(Point(3, heads)), str(Point(layers, heads, slowed))) for heads in HEADS]

    yield scored.beats("Three layers beat one", *three_against(1))
    yield scored.beats("Three layers beat six that are slowed", *three_against(6, slowed=True))
    yield scored.beats("Three layers beat six that are trained alike", *three_against(6))
    more_heads = [(str(Point(layers, 8)), str(Point(layers, 4))) for layers in (1, 3)]
    yield scored.beats("Eight heads beat four, at one layer and at three", *more_heads)


def _errors(scored: Scored) -> Iterator[Section | Conclusion]:
    errors = Errors({name: scored.systems[name] for name in PAPER_ERRORS})
    rates = {name: [errors.rate(name, kind) for kind in ERRORS.values()] for name in PAPER_ERRORS}
    rows = [
        [name, *(beside(f"{r:.1f}", p, ".2f") for r, p in zip(rates[name], papers, strict=True))]
        for name, papers in PAPER_ERRORS.items()
    ]
    about = "Errors in 100 reference words. The paper does not give the unit of its rates."
    figure = Bars("Errors in 100 reference words", list(ERRORS), rates)
    yield Section("Errors", [about], [figure], [table(["", *ERRORS], rows)])
    for title, kind in ERRORS.items():
        yield errors.fewer(f"The Transformer makes fewer {title.lower()} errors", kind, BEST)


def _protocol(lab: Lab, runs: Runs) -> Section:
    usual, stripped = lab.result(runs.forward[BAHDANAU][0]), lab.result(runs.stripped)
    rescored = usual._replace(text=stripped.text, output=list(map(unaccented, usual.output)))
    spelled = Scored({"As above": [usual]})
    bare = Scored({"Scored without case or accents": [rescored], "Also trained so": [stripped]})
    sealed, leaky = "Random split, sealed", "Random split, leaky"
    split = Scored(lab.results({sealed: [runs.sealed], leaky: [runs.leaky]}))
    rows = []
    for first, rest in (spelled, bare), (split, split):
        baseline = next(iter(first.systems))
        rows.append([baseline, *(first.cell(baseline, metric) for metric in MAIN)])
        for name in (name for name in rest.systems if name != baseline):
            gains = {m: rest.mean(name, m) - first.mean(baseline, m) for m in MAIN}
            rows.append([name, *(f"{rest.cell(name, m)} ({gains[m]:+.1f})" for m in MAIN)])

    words = _words([target for _, target in usual.text.train])
    merged = len(words) - len(set(map(unaccented, words)))
    seen, test = set(chain.from_iterable(split.text.train)), split.text.test
    leaked = sum(not seen.isdisjoint(pair) for pair in test) / len(test)
    about = (
        f"One run each of “{BAHDANAU}”. Stripping accents merges {merged:,} of {len(words):,} "
        f"Turkish words with others. The random split has a test set of its own, and {leaked:.1%} "
        "of its pairs have a side in the training text unless it is sealed. For the leak's effect "
        f"on BLEU, p is {split.gap(leaky, sealed, 'BLEU').p:.3f}."
    )
    return Section("What the paper's protocol adds", [about], tables=[table(["", *MAIN], rows)])


def experiment(lab: Lab, data: Path, scale: str) -> None:
    runs = train(lab, lab.read(data, "en", "tr"), SCALES[scale])
    if not lab.dry:
        publish(lab, "English and Turkish", report(lab, runs, SCALES[scale]))


if __name__ == "__main__":
    main(__doc__, experiment)
