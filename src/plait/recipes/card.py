"""The model card: what a model was trained on, how, and how good it is."""

from collections.abc import Iterator
from typing import Any

import msgspec

from plait.recipes.folder import as_json
from plait.system import Point

CARD, PAGE = "card.json", "README.md"


class Data(msgspec.Struct, frozen=True):
    """Counts of sentence pairs."""

    read: int
    dropped: dict[str, int]
    train: int
    dev: int
    validated_on: int


class Card(msgspec.Struct, frozen=True):
    plait: str  # the version that trained it
    source: str
    target: str
    data: Data
    fine_tuned: bool
    minutes: float | None
    steps: int | None
    seed: int
    hardware: str
    recipe: dict[str, Any]
    dev: Point  # where on the curve the weights are from
    signatures: dict[str, str]
    curve: list[Point]
    finished: bool
    fingerprint: str  # of the data and the request, to recognise the same command

    def files(self) -> dict[str, bytes]:
        return {CARD: as_json(self), PAGE: "\n".join(self._page()).encode() + b"\n"}

    def _page(self) -> Iterator[str]:
        data, last = self.data, self.curve[-1]
        yield f"# Translator from {self.source} to {self.target}\n"
        yield (
            f"{'Fine-tuned' if self.fine_tuned else 'Trained'} by Plait {self.plait} on "
            f"{self.hardware}: {last.step:,} steps in {last.seconds / 60:.1f} minutes, with seed "
            f"{self.seed}.{'' if self.finished else ' The run was stopped before its end.'}\n"
        )
        yield f"## Dev score\n\nAt step {self.dev.step:,}, on {data.validated_on:,} pairs.\n"
        yield "| Metric | Score | Signature |\n| --- | ---: | --- |"
        for name, score in self.dev.scores.items():
            signature = self.signatures[name].replace("|", "\\|")
            yield f"| {name} | {score:.2f} | `{signature}` |"
        yield f"\n## Data\n\n| | Pairs |\n| --- | ---: |\n| Read | {data.read:,} |"
        yield from (f"| Dropped: {why} | {count:,} |" for why, count in data.dropped.items())
        yield f"| Training | {data.train:,} |\n| Dev | {data.dev:,} |"
        yield "\n## Learning curve\n"
        yield f"| Step | Seconds | Epochs | Loss | {' | '.join(last.scores)} |"
        yield "|" + " ---: |" * (4 + len(last.scores))
        for point in self.curve:
            scores = " | ".join(f"{score:.2f}" for score in point.scores.values())
            loss = f"{point.loss:.2f}" if point.step else ""
            progress = f"{point.step:,} | {point.seconds:.0f} | {point.epochs:.1f}"
            yield f"| {progress} | {loss} | {scores} |"
        yield f"\n## Settings\n\n```json\n{as_json(self.recipe).decode()}```"
