"""The model folder: JSON, safetensors and a tokenizer. Nothing in it is run as code."""

from pathlib import Path
from typing import Any, Literal

import msgspec
from safetensors import SafetensorError

from plait.documents.profile import Profile
from plait.errors import PlaitError
from plait.neural.hardware import Hardware
from plait.neural.recipe import Recipe
from plait.neural.system import NeuralSystem

FORMAT = 1
MANIFEST, PROFILE = "model.json", "text.json"


class _Version(msgspec.Struct):
    format: int


class _Manifest(_Version):
    kind: Literal["neural"]
    recipe: Recipe


def files(system: NeuralSystem, profile: Profile) -> dict[str, bytes]:
    """The contents of the folder that `load` reads, by file name."""
    manifest = _Manifest(FORMAT, "neural", system.recipe)
    return {MANIFEST: as_json(manifest), PROFILE: as_json(profile), **system.files()}


def load(folder: Path, hardware: Hardware) -> tuple[NeuralSystem, Profile]:
    if not (folder / MANIFEST).is_file():
        raise PlaitError(f"{folder} is not a model folder. Name one that `plait train` made.")
    try:
        text = (folder / MANIFEST).read_bytes()
        if (version := msgspec.json.decode(text, type=_Version).format) != FORMAT:
            raise PlaitError(
                f"{folder} is in format {version}, and this Plait reads {FORMAT}. Upgrade Plait."
            )
        recipe = msgspec.json.decode(text, type=_Manifest).recipe
        profile = msgspec.json.decode((folder / PROFILE).read_bytes(), type=Profile)
        return NeuralSystem.load(folder, recipe, hardware), profile
    except (ValueError, LookupError, RuntimeError, FileNotFoundError, SafetensorError) as error:
        why = str(error).splitlines()[0]
        raise PlaitError(f"{folder} is damaged or incomplete ({why}). Copy it again.") from error


def as_json(value: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"
