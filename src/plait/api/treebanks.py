"""What the studies on a treebank share: its sentences, their references, and a metric."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec

from plait.analysis.relations import Rows, by_relation, worst_rows
from plait.api.inputs import (
    Column,
    FileName,
    Outputs,
    Text,
    check_language,
    check_page,
    name_outputs,
    read_text,
)
from plait.errors import PlaitError
from plait.formats import conllu
from plait.formats.conllu import Sentence
from plait.formats.lines import read_lines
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
        treebank: FileName,
        reference: Text | None,
        metric: str,
        language: str | None,
        page: FileName | None,
        encoding: str,
        machine: Machine,
    ) -> "Treebank":
        check_language(language)
        if "," in metric.partition(":")[0]:
            raise PlaitError(f"--metric {metric}: name one metric, such as chrf.")
        [chosen] = parse_metrics([metric]).values()
        path = Path(treebank)
        if path.is_dir():
            raise PlaitError(
                f"{path} is a folder. Name a CoNLL-U file first, and then the systems."
            )
        sentences = conllu.read(path, encoding)
        source = Column("the treebank", [sentence.text for sentence in sentences], path)
        given = [] if reference is None else [_reference(reference, sentences, source, encoding)]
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

    def check_metric(self, otherwise: str = "") -> None:
        """Before any model translates, which can take an hour."""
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
        from plait.recipes import folder

        if any(part.kind == "supplied" for part in folder.manifests(model)):
            raise PlaitError(
                f"{model} needs files beside its source, so it cannot translate {self.source} "
                "here. Run `plait translate --with`, and study the file that it writes."
            )
        threads, device = self.machine.threads, self.machine.device
        translator = load(model, knowledge=knowledge, threads=threads, device=device)
        return [translator.translate(lines) for lines in texts]

    def score(self, systems: Mapping[str, Path | list[str]]) -> Scored:
        outputs = [
            self.translate(each, self.source.lines)[0] if isinstance(each, Path) else each
            for each in systems.values()
        ]
        metric, texts = (
            self.metric,
            Texts(self.references, outputs, self.language, self.source.lines),
        )
        scores = metric.sentence_scores(metric.statistics(texts))
        info = MetricInfo(metric.title, metric.signature(texts), metric.higher_is_better)
        return Scored(info, dict(zip(systems, scores, strict=True)), cautions(texts, list(systems)))

    def groups(self, rows: Iterable[int]) -> dict[str, Rows]:
        """For each relation, the places in `rows` of the sentences that hold it."""
        return by_relation([self.sentences[row].tree.labels for row in rows])


def check_share(worst: float) -> None:
    if not 1 <= worst <= 100:
        raise PlaitError(f"--worst {worst:g}: give a percentage from 1 to 100, such as 30.")


class _Relation(msgspec.Struct):
    f1: Annotated[float, msgspec.Meta(ge=0, le=1)]


class _Probe(msgspec.Struct):
    relations: dict[str, _Relation]


def read_probe(probe: FileName | Mapping[str, float] | None) -> dict[str, float]:
    """F1 by relation."""
    if probe is None or isinstance(probe, Mapping):
        return dict(probe or {})
    try:
        found = msgspec.json.decode("\n".join(read_lines(Path(probe))), type=_Probe)
    except msgspec.DecodeError as error:
        raise PlaitError(
            f"{probe}: {error}. Give a file that `plait analyze probe TREEBANK --json` wrote."
        ) from error
    return {name: relation.f1 for name, relation in found.relations.items()}


def _reference(text: Text, sentences: list[Sentence], source: Column, encoding: str) -> Column:
    if not (isinstance(text, str | os.PathLike) and str(text).lower().endswith(conllu.SUFFIXES)):
        return read_text(text, "the reference", encoding, like=source)
    path = Path(text)
    others = conllu.read(path, encoding)
    if all("sent_id" in sentence.rows for sentence in (*sentences, *others)):
        others = _by_id(others, path, sentences, source)
    elif len(others) != len(sentences):
        raise PlaitError(
            f"{path} has {len(others):,} sentences, but {source} has {len(sentences):,}. "
            "Give both the same sentences in the same order, or give every sentence a sent_id."
        )
    return Column("the reference", [sentence.text for sentence in others], path)


def _by_id(
    others: list[Sentence], path: Path, sentences: list[Sentence], source: Column
) -> list[Sentence]:
    counts, named = Counter(other.id for other in others), {other.id: other for other in others}
    for sentence in sentences:
        if (count := counts[sentence.id]) != 1:
            raise PlaitError(
                f"{source}, line {sentence.line}: {path} has {count or 'no'} sentences with the id "
                f"{sentence.id}. It needs one; or give the references as plain lines, in order."
            )
    return [named[sentence.id] for sentence in sentences]


def _is_folder(text: Text) -> bool:
    return isinstance(text, str | os.PathLike) and Path(text).is_dir()


def _model(text: Text) -> Path:
    from plait.recipes import folder

    if not isinstance(text, str | os.PathLike):
        raise PlaitError("This study runs the models. Give their folders, not their translations.")
    folder.manifest(path := Path(text))
    return path
