"""Opening and exporting a model folder."""

from os import PathLike
from pathlib import Path

from plait.documents.translator import Translator
from plait.neural.export import to_ctranslate2
from plait.neural.hardware import Hardware
from plait.recipes import folder

Place = str | PathLike[str]


def load(model: Place, *, device: str = "cpu", threads: int | None = None) -> Translator:
    """Open a model folder. Its `translate` takes a list of lines and gives one for each.

    It runs on every CPU core, unless `threads` says fewer or `device` is `cuda`, `cuda:N` or `mps`.
    """
    return Translator(*folder.load(Path(model), Hardware.find(device, threads)))


def export(model: Place, output: Place) -> None:
    """Write a model as a new CTranslate2 folder, with its `sentencepiece.model`."""
    system, _ = folder.load(Path(model), Hardware.find("cpu"))
    to_ctranslate2(system, Path(output))
