"""The same untuned network on other languages, and on a corpus of 200 pairs.

    python benchmarks/corpora.py DATA [WORK]

Run it on an idle machine; it takes about 16 minutes. It resumes from the results under WORK.
"""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import regex
from measure import languages, lines, remembered, train, write_lines

from plait.report import Table

CORPORA = "tatoeba-en-tr", "tatoeba-zh-en", "mixed-ug-zh"
LOOP = regex.compile(r"(\p{L}.{0,60}?)\W*(?:\1\W*){3}")  # a phrase four times running


def first_pairs(corpus: Path, count: int, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for part, end in ("train", count), ("dev", count), ("test", None):
        for language in languages(corpus):
            write_lines(folder / f"{part}.{language}", lines(corpus / part, language)[:end])
    return folder


def measure(corpus: Path, folder: Path) -> dict[str, Any]:
    source, target = languages(corpus)
    result = train(corpus, source, target, folder, "--recipe", "transformer", "--minutes", 5)
    output = lines(folder / "test", target)
    faults = sum(not line.strip() or bool(LOOP.search(line)) for line in output)
    return result | {"faults": faults, "lines": len(output)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, nargs="?", default=Path("runs/corpora"))
    data, work = vars(parser.parse_args()).values()
    tiny = first_pairs(data / "multi30k-de-en", 200, work / "data" / "200-of-multi30k-de-en")
    rows = []
    for corpus in *(data / name for name in CORPORA), tiny:
        row = remembered(work, corpus.name, partial(measure, corpus))
        figures = f"{row['seconds']:.0f}", f"{row['bleu']:.1f}", f"{row['chrf']:.1f}"
        rows.append([corpus.name, *figures, f"{row['faults']} of {row['lines']:,}"])
    print(Table(["Corpus", "Seconds", "Test BLEU", "Test chrF", "Empty or looping"], rows, "lrrrr"))
