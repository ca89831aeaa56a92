"""The model card: what a model was trained on, how, and how good it is."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import msgspec

from plait.recipes import folder
from plait.system import Point, System

CARD, README, PAGE = "card.json", "README.md", "card.html"
PLAIN_FILES = (
    folder.MANIFEST,
    folder.PROFILE,
    "weights.safetensors",
    "sentencepiece.model",
    CARD,
    README,
)
Sketch = Annotated[str, msgspec.Meta(pattern=r"\A([0-9a-f]{8})*\Z")]  # see `splits.sketch`
_Inside = Annotated[str, msgspec.Meta(pattern=r"^(\w+/)*\w[\w.-]*$")]


class Data(msgspec.Struct, frozen=True):
    """Counts of sentence pairs."""

    read: int
    dropped: dict[str, int]
    train: int
    dev: int
    validated_on: int
    sketch: Sketch = ""  # of the training pairs
    mono: int = 0  # sentences in the target language alone


class ViewCard(msgspec.Struct, frozen=True):
    """A system whose output the model reads, or that was tried in its place."""

    kind: str
    recipe: dict[str, Any]
    scores: dict[str, float]  # alone, on dev: a parser has none
    p: dict[str, float] = {}  # for each score, that its difference from the model's is chance

    @classmethod
    def of(cls, system: System, scores: dict[str, float], p: dict[str, float]) -> ViewCard:
        part, _ = folder.parts(system)
        return cls(folder.kind_of(part), msgspec.to_builtins(part.recipe), scores, p)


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
    curve: Annotated[list[Point], msgspec.Meta(min_length=1)]
    finished: bool
    fingerprint: str  # of the data and the request, to recognise the same command
    views: dict[str, ViewCard] = {}
    files: tuple[_Inside, ...] = PLAIN_FILES  # all that Plait wrote in the folder
    left_out: dict[str, ViewCard] = {}  # systems that were tried, and added nothing
    chosen: str = ""  # the one of the systems tried that became the model, if just one did
    origin: str = ""  # the published model that it began as, whose licence still applies

    @classmethod
    def find(cls, model: Path) -> Card | None:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode((model / CARD).read_bytes(), type=cls)
        return None
