"""The default beside `pbmt` and `transformer`, as the corpus grows, with three minutes a run.

    python benchmarks/sizes.py DATA [WORK]

Run it on an idle machine; it takes about 50 minutes. It resumes from the results under WORK, and
draws the curves in WORK/sizes.html.
"""

import argparse
import random
from functools import partial
from pathlib import Path
from typing import Any

from measure import languages, lines, remembered, train, write_lines

from plait.report import Table
from plait.report.figures import Lines
from plait.report.page import Section, write_page

CORPORA = "multi30k-de-en", "ofis-br-fr", "mixed-ug-zh"
SIZES, MINUTES = (1_000, 5_000, 28_000), 3
SYSTEMS = {
    "pbmt": ("--recipe", "pbmt"),
    "transformer": ("--recipe", "transformer"),
    "default": (),
}


def sampled(corpus: Path, size: int, work: Path) -> Path:
    """The corpus with so many training pairs, drawn at random. Each sample holds the smaller."""
    folder = work / "data" / f"{size}-of-{corpus.name}"
    folder.mkdir(parents=True, exist_ok=True)
    for language in languages(corpus):
        training = lines(corpus / "train", language)
        random.Random(0).shuffle(training)
        write_lines(folder / f"train.{language}", training[:size])
        for part in "dev", "test":
            write_lines(folder / f"{part}.{language}", lines(corpus / part, language))
    return folder


def measure(sample: Path, system: str, folder: Path) -> dict[str, Any]:
    return train(sample, *languages(sample), folder, "--minutes", MINUTES, *SYSTEMS[system])


def curves(corpus: Path, work: Path) -> Lines:
    most = len(lines(corpus / "train", languages(corpus).source))
    sizes = sorted({min(size, most) for size in SIZES})
    series: dict[str, list[float]] = {system: [] for system in SYSTEMS}
    for size in sizes:
        sample = sampled(corpus, size, work)
        for system, scores in series.items():
            job = partial(measure, sample, system)
            scores.append(remembered(work, f"{sample.name}-{system}", job)["bleu"])
    return Lines(corpus.name, [f"{size:,}" for size in sizes], series, "Pairs", "Test BLEU")


def table(figures: list[Lines]) -> Table:
    rows = []
    for figure in figures:
        for pairs, *scores in zip(figure.labels, *figure.series.values(), strict=True):
            lead = scores[-1] - max(scores[:-1])
            rows.append([figure.title, pairs, *(f"{bleu:.1f}" for bleu in scores), f"{lead:+.1f}"])
    return Table(["Corpus", "Pairs", *SYSTEMS, "Its lead"], rows, "lrrrrr")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, nargs="?", default=Path("runs/sizes"))
    data, work = vars(parser.parse_args()).values()
    figures = [curves(data / name, work) for name in CORPORA]
    section = Section(f"{MINUTES} minutes a run", figures=figures, tables=[table(figures)])
    write_page(work / "sizes.html", "The default, by the size of the corpus", [section])
    print(table(figures))
