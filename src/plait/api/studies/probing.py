"""`plait.analyze_probe`: how well can a model name the relations of a treebank?"""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import msgspec

from plait.analysis.probes.default import DefaultSettings
from plait.analysis.probes.encoders import FrozenSettings, TunedSettings
from plait.analysis.probes.fitting import Task
from plait.analysis.probes.gat import GatSettings, GridSettings
from plait.analysis.probes.splits import SplitSettings, make_splits
from plait.analysis.probes.words import Words
from plait.api.arguments import Place, Places, several
from plait.api.inputs import check_page
from plait.api.progress import Terminal
from plait.api.studies.probe_trials import Job, Runner
from plait.errors import PlaitError
from plait.formats import conllu
from plait.neural.hardware import Hardware, tune_memory
from plait.recipes import tables
from plait.report.probes import NAMES, Probed, Sizes
from plait.settings import Settings

_MOST_SPLITS = 1_000


class ProbeSettings(Settings, frozen=True):
    split: SplitSettings = SplitSettings()
    plait: DefaultSettings = DefaultSettings()
    gat: GatSettings = GatSettings()
    grid: GridSettings = GridSettings()
    frozen: FrozenSettings = FrozenSettings()
    tuned: TunedSettings = TunedSettings()


def analyze_probe(
    treebank: Places,
    *,
    probes: str | Sequence[str] = (),
    grid: bool = False,
    frozen: Places = (),
    tuned: Place | None = None,
    splits: int = 5,
    folds: bool = False,
    settings: Mapping[str, Any] | None = None,
    seed: int = 1,
    output: Place | None = None,
    html: Place | None = None,
    device: str | None = None,
    threads: int | None = None,
    quiet: bool = False,
) -> Probed:
    """Train probes to predict each word's relation to its head, and score them on unseen sentences.

    Args:
        treebank: CoNLL-U files, or a folder of them. They are pooled before they are split.
        probes: `plait`, and `gat` for the papers'. Both read the gold edges, without their labels.
            The default is `gat` with a grid, none with an encoder, and otherwise `plait`.
        grid: train `gat` at each number of layers and of heads.
        frozen: an encoder to put under one linear layer, or one for each split. Each is a Plait
            model, a name on the hub or a folder.
        tuned: an encoder to tune on the treebank.
        folds: make the `splits` true folds, which test every sentence once.
        settings: as `--set`, such as `{"gat.heads": 6}`.
        output: a folder for finished runs, which are not done again, and for tuned encoders.
    """
    defaults = msgspec.to_builtins(ProbeSettings())
    chosen = tables.check(tables.merge(defaults, tables.nest(settings or {})), ProbeSettings)
    if not (2 if folds else 1) <= splits <= _MOST_SPLITS:
        raise PlaitError(f"--splits must be from {2 if folds else 1} to {_MOST_SPLITS:,}.")
    if not 0 <= seed < 2**63:
        raise PlaitError("--seed must be a whole number from 0 up, of at most 18 digits.")
    if not probes and grid:
        probes = "gat"
    elif not (probes or frozen or tuned):
        probes = "plait"
    named = _jobs(chosen, several(probes), several(frozen), tuned, splits)
    shapes = list(product(chosen.grid.layers, chosen.grid.heads)) if grid else []
    cells = {shape: _cell(chosen.gat, *shape, splits) for shape in shapes}
    paths, hardware = _files(treebank), Hardware.find(device, threads)
    if html:
        check_page(Path(html), paths)
    sentences = [sentence for path in paths for sentence in _labelled(path)]
    words, labels = Words(sentences), [label for each in sentences for label in each.tree.labels]
    parts = make_splits(words.keys, chosen.split, splits, folds, seed)
    tasks = [Task(words, labels, split, seed + number) for number, split in enumerate(parts)]
    if output:
        Path(output).mkdir(parents=True, exist_ok=True)

    titles = {job: NAMES[name] for name, jobs in named.items() for job in jobs}
    for (layers, heads), jobs in cells.items():
        titles |= dict.fromkeys(jobs, f"GAT of {layers} layers and {heads} heads")
    tune_memory()
    with Terminal(quiet) as terminal:
        trials = Runner(tasks, hardware, Path(output) if output else None, terminal).run(titles)
    found = Probed.of(
        {name: [trials[job] for job in jobs] for name, jobs in named.items()},
        {shape: [trials[job] for job in jobs] for shape, jobs in cells.items()},
        Counter(labels),
        Sizes(splits, folds, seed, *map(len, parts[0])),
        msgspec.to_builtins(chosen),
    )
    if html:
        found.write(Path(html))
    return found


def _jobs(
    settings: ProbeSettings,
    probes: list[str],
    frozen: list[Place],
    tuned: Place | None,
    splits: int,
) -> dict[str, list[Job]]:
    """For each probe, one for each split."""
    own = {"plait": settings.plait, "gat": settings.gat}
    if unknown := [name for name in probes if name not in own]:
        raise PlaitError(f"There is no probe {unknown[0]!r}. Use {' or '.join(own)}.")
    if len(frozen) not in (0, 1, splits):
        raise PlaitError(
            f"There are {len(frozen)} encoders to freeze. Give one, or one for each of the splits."
        )
    jobs = {name: [Job(own[name], split) for split in range(splits)] for name in probes}
    if frozen:
        encoders = frozen if len(frozen) == splits else frozen * splits
        jobs["frozen"] = [Job(settings.frozen, n, os.fspath(one)) for n, one in enumerate(encoders)]
    if tuned:
        jobs["tuned"] = [Job(settings.tuned, n, os.fspath(tuned)) for n in range(splits)]
    return jobs


def _cell(gat: GatSettings, layers: int, heads: int, splits: int) -> list[Job]:
    settings = msgspec.structs.replace(gat, layers=layers, heads=heads)
    return [Job(settings, split) for split in range(splits)]


def _files(treebank: Places) -> list[Path]:
    paths = []
    for path in map(Path, several(treebank)):
        if not (found := conllu.within(path) if path.is_dir() else [path]):
            raise PlaitError(f"{path} holds no .conllu file. Name a treebank, or its folder.")
        paths += found
    return paths


def _labelled(path: Path) -> list[conllu.Sentence]:
    sentences = conllu.read(path)
    for sentence in sentences:
        if "_" in sentence.tree.labels:
            raise PlaitError(
                f"{path}, line {sentence.line}, sentence {sentence.id}: a word has no relation in "
                "the DEPREL column. Label it, or take the sentence out."
            )
    return sentences
