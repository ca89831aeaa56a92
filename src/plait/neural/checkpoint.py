"""Everything needed to carry on training, in one file that is replaced atomically."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import safetensors.torch
import torch
from safetensors import SafetensorError

from plait.errors import PlaitError
from plait.formats.atomic import replacing
from plait.neural.recipe import Recipe
from plait.nn.network import Weights
from plait.system import Point
from plait.text.marian import subwords_class
from plait.text.subwords import Subwords

FORMAT = 1
NAME = "checkpoint.safetensors"


class Record(msgspec.Struct):
    """How far a run has come."""

    done: float = 0.0  # the share of the budget that is spent
    seconds: float = 0.0
    batches: int = 0  # drawn from the shuffled corpus, by all workers together
    tokens: int = 0
    curve: list[Point] = []
    best: Point | None = None


class _Header(msgspec.Struct):
    format: int
    recipe: Recipe
    record: Record


@dataclass
class Checkpoint:
    recipe: Recipe
    subwords: Subwords
    record: Record = field(default_factory=Record)
    trainer: Weights = field(default_factory=dict)  # empty before the first step
    best: Weights = field(default_factory=dict)  # the weights at `record.best`

    def save(self, folder: Path) -> None:
        header = msgspec.json.encode(_Header(FORMAT, self.recipe, self.record))
        tensors = {"header": _tensor(header), "subwords": _tensor(self.subwords.model)}
        tensors |= {f"trainer/{name}": tensor for name, tensor in self.trainer.items()}
        tensors |= {f"best/{name}": tensor for name, tensor in self.best.items()}
        with replacing(folder / NAME) as temporary:
            temporary.write_bytes(safetensors.torch.save(tensors))

    @classmethod
    def find(cls, folder: Path) -> Checkpoint | None:
        path = folder / NAME
        if not path.exists():
            return None
        try:
            tensors = safetensors.torch.load(path.read_bytes())
            header = msgspec.json.decode(tensors["header"].numpy().tobytes())
            if header["format"] > FORMAT:
                raise PlaitError(f"{path} was written by a newer Plait. Upgrade to resume it.")
            header = msgspec.convert(header, _Header)
        except (SafetensorError, msgspec.DecodeError, KeyError) as error:
            raise PlaitError(f"{path} is damaged ({error}). Delete it to start again.") from error
        vocabulary = header.recipe.vocabulary
        subwords = subwords_class(vocabulary)(tensors["subwords"].numpy().tobytes(), vocabulary)
        trainer, best = (
            {name.removeprefix(part): t for name, t in tensors.items() if name.startswith(part)}
            for part in ("trainer/", "best/")
        )
        return cls(header.recipe, subwords, header.record, trainer, best)


def _tensor(data: bytes) -> torch.Tensor:
    return torch.frombuffer(bytearray(data), dtype=torch.uint8)
