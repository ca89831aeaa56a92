"""What the studies on a treebank share: its sentences, their references, and a metric."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from plait.analysis.relations import Rows, by_relation, worst_rows
from plait.api.arguments import Outputs, Place, Text
from plait.api.inputs import Column, check_language, check_page, name_outputs, read_text
from plait.api.studies.inputs import read_reference
from plait.errors import PlaitError
from plait.formats import conllu
from plait.formats.conllu import Sentence
from plait.metrics.catalogue import parse_metrics
from plait.metrics.cautions import cautions
from plait.metrics.metric import Array, Metric
from plait.metrics.texts import Texts
from plait.report.scores import MetricInfo
from plait.system import Machine


@dataclass(frozen=True)
class Scored:
    """Each sentence's score, by system."""

    metric: MetricInfo
    scores: dict[str, Array]
    notes: list[str]

    def merits(self, system: str) -> Array:
        """Scores, turned round if need be so that higher is better."""
        return self.scores[system] * (1 if self.metric.higher_is_better else -1)

    def worst(self, system: str, percent: float) -> Rows:
        return worst_rows(self.merits(system), percent)


@dataclass(frozen=True)
class Treebank:
    """Sentences to translate, and the means to judge their translations."""

    sentences: list[Sentence]
    source: Column
    references: list[list[str]]  # one, or none
    metric: Metric
    language: str | None
    encoding: str
    machine: Machine

    @classmethod
    def read(
        cls,
        treebank: Place,
        reference: Text | None,
        metric: str,
        language: str | None,
        page: Place | None,
        encoding: str,
        machine: Machine,
    ) -> Treebank:
        check_language(language)
        if "," in metric.partition(":")[0]:
            raise PlaitError(f"--metric {metric}: name one metric, such as chrf.")
        [chosen] = parse_metrics([metric]).values()
        path = Path(treebank)
        if path.is_dir():
            raise PlaitError(
                f"{path} is a folder. Name a CoNLL-U file first, and then the systems."
            )
        sentences = conllu.read(path)
        source = Column("the treebank", [sentence.text for sentence in sentences], path)
        given = []
        if reference is not None:
            given.append(read_reference(reference, sentences, source, encoding))
        if page:
            check_page(Path(page), (column.path for column in (source, *given)))
        references = [column.lines for column in given]
        return cls(sentences, source, references, chosen, language, encoding, machine)

    def systems(self, arguments: Sequence[Outputs]) -> dict[str, Path | list[str]]:
        """Model folders and the lines of the others, by name, all checked before any slow work."""
        named = name_outputs(arguments, self.source) if arguments else {}
        return {
            name: _model(text) if _is_folder(text) else self.lines(text, name)
            for name, text in named.items()
        }

    def models(self, arguments: Sequence[Outputs]) -> dict[str, Path]:
        named = name_outputs(arguments, self.source) if arguments else {}
        return {name: _model(text) for name, text in named.items()}

    def lines(self, text: Text, name: str) -> list[str]:
        return read_text(text, name, self.encoding, like=self.source).lines

    def check_scoring(self, systems: Iterable[Path | list[str]], otherwise: str = "") -> None:
        """Before any model translates, which can take an hour."""
        for model in systems:
            if isinstance(model, Path) and _needs_files(model):
                raise PlaitError(
                    f"{model} needs files beside its source, so it cannot translate {self.source} "
                    "here. `relations` and `rsa` take what `plait translate --with` writes."
                )
        if self.metric.needs_reference and not self.references:
            raise PlaitError(
                f"{self.metric.title} needs translations of {self.source}. Give them with --ref, "
                f"or use --metric transquest{otherwise}."
            )
        if self.metric.needs_source:  # a learned one, whose model may be out of reach
            first = self.source.lines[:1]
            self.metric.statistics(Texts([first], [first], self.language, first))

    def translate(
        self, model: Path, *texts: list[str], knowledge: Sequence[str] = ()
    ) -> list[list[str]]:
        from plait.api.models import load  # files of translations need none of this

        threads, device = self.machine.threads, self.machine.device
        translator = load(model, knowledge=knowledge, threads=threads, device=device)
        return [translator.translate(lines) for lines in texts]

    def score(self, systems: Mapping[str, Path | list[str]]) -> Scored:
        outputs = [
            self.translate(each, self.source.lines)[0] if isinstance(each, Path) else each
            for each in systems.values()
        ]
        metric = self.metric
        texts = Texts(self.references, outputs, self.language, self.source.lines)
        scores = metric.sentence_scores(metric.statistics(texts))
        info = MetricInfo(metric.title, metric.signature(texts), metric.higher_is_better)
        return Scored(info, dict(zip(systems, scores, strict=True)), cautions(texts, list(systems)))

    def groups(self, rows: Iterable[int]) -> dict[str, Rows]:
        """For each relation, the places in `rows` of the sentences that hold it."""
        return by_relation([self.sentences[row].tree.labels for row in rows])


def check_share(worst: float) -> None:
    if not 1 <= worst <= 100:
        raise PlaitError(f"--worst {worst:g}: give a percentage from 1 to 100, such as 30.")


def _is_folder(text: Text) -> bool:
    return isinstance(text, str | os.PathLike) and Path(text).is_dir()


def _needs_files(model: Path) -> bool:
    from plait.recipes import folder

    return any(part.kind == "supplied" for part in folder.manifests(model))


def _model(text: Text) -> Path:
    from plait.recipes import folder

    if not isinstance(text, str | os.PathLike):
        raise PlaitError("This study runs the models. Give their folders, not their translations.")
    folder.manifest(path := Path(text))
    return path
