"""A published Marian (OPUS-MT) model, in a folder or on the hub, as a system of Plait's own."""

import re
from collections.abc import Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from safetensors import SafetensorError

from plait.documents import casing
from plait.documents.profile import Profile
from plait.errors import PlaitError, require
from plait.recipes import folder
from plait.system import Budget, Machine
from plait.text.labels import canonical
from plait.text.marian import MarianSubwords

if TYPE_CHECKING:
    from plait.neural.marian import Marian
    from plait.neural.recipe import Recipe
    from plait.neural.system import NeuralSystem

_HUB_NAME = re.compile(r"(\w[\w-]*)/\w[\w.-]*", re.ASCII)
_CHOICE = re.compile(r"(.{2,}):(?:(\w+)-)?(\w+)")  # NAME:TO or NAME:FROM-TO
_NAMED = re.compile(r"opus-mt.*-(\w+)-(\w+)")
_LISTED = 12  # languages in a message


def is_named(place: str | PathLike[str]) -> bool:
    """Whether this is a folder in the hub's layout, or else can only be a name on the hub."""
    path = Path(name := _split(place)[0])
    if path.exists():
        return (path / "config.json").is_file() and not (path / folder.MANIFEST).exists()
    # A slip in a local path is not sent to the hub.
    return bool((found := _HUB_NAME.fullmatch(name)) and not Path(found[1]).exists())


def load(
    place: str | PathLike[str], machine: Machine, wanted: str | None = None
) -> tuple["NeuralSystem", Profile]:
    """A multilingual model writes the language that `place` names, or else the `wanted` one."""
    from plait.neural.hardware import Hardware  # these import torch
    from plait.neural.marian import Marian
    from plait.neural.system import NeuralSystem

    name, source, target = _split(place)
    try:
        model = Marian(partial(_on_disk if Path(name).exists() else _from_hub, name))
        language = _language(name, model.languages, target or wanted)
        vocabulary = model.vocabulary(language)
        recipe = _recipe(model, len(vocabulary.pieces))
        subwords = MarianSubwords(msgspec.json.encode(vocabulary), recipe.vocabulary)
        system = NeuralSystem(recipe, subwords, model.weights(), Hardware.of(machine))
    except (ValueError, LookupError, RuntimeError, OSError, SafetensorError) as error:
        why = " ".join(" ".join(str(error).strip().split("\n")[:2]).split()).rstrip(".")
        raise PlaitError(
            f"Cannot open {name}: {why}.\n"
            "Name a folder that `plait train` made, or a whole Marian (OPUS-MT) model."
        ) from error
    named = _languages(name, model)
    if target and not language and canonical(named[1]) not in ("und", canonical(target)):
        raise PlaitError(f"{name} translates only into {named[1]}, not into {target}.")
    source, target = source or named[0], target or language or named[1]
    # A piece is a byte or more, so a sentence of this many bytes has about enough positions.
    longest = min(model.config.max_position_embeddings, Profile.blank(source, target).longest)
    usual = casing.usual_forms(subwords.words, source)
    return system, Profile(source, target, subwords.alphabet, longest, usual)


def _split(place: str | PathLike[str]) -> tuple[str, str | None, str | None]:
    """The model, and any languages that follow its name."""
    path = Path(place)
    found = None if path.exists() else _CHOICE.fullmatch(path.as_posix())
    return (found[1], found[2], found[3]) if found else (path.as_posix(), None, None)


def _on_disk(model: str, file: str) -> Path | None:
    return path if (path := Path(model, file)).is_file() else None


def _from_hub(model: str, file: str) -> Path | None:
    hub = require("huggingface_hub", "pretrained")
    errors = require("huggingface_hub.errors", "pretrained")
    try:
        return Path(hub.hf_hub_download(model, file))
    except (errors.EntryNotFoundError, errors.RepositoryNotFoundError) as error:
        if file == "config.json":
            raise ValueError("it is no folder, and the hub lacks it or is out of reach") from error
        return None


def _language(name: str, offered: Sequence[str], wanted: str | None) -> str | None:
    """Which of a multilingual model's target languages is meant."""
    if len(offered) < 2:
        return next(iter(offered), None)
    spelled = (wanted or "").lower().replace("-", "_")
    near = [code for code in offered if wanted and canonical(code) == canonical(wanted)]
    exact = [code for code in offered if code.lower() == spelled]
    for fitting in exact, near, [code for code in near if code.isalpha()]:
        if len(fitting) == 1:
            return fitting[0]
    choices = near or sorted(offered)
    more = ", and others in its vocab.json" if len(choices) > _LISTED else ""
    raise PlaitError(
        f"{name} must be told which language to write, as in {name}:{choices[0]}.\n"
        f"It has {', '.join(choices[:_LISTED])}{more}."
    )


def _languages(name: str, model: "Marian") -> tuple[str, str]:
    """The converter made the codes of a folder's name, so they may be like `tc-big-en`."""
    found = _NAMED.match(Path(name).resolve().name)
    given = model.tokenizer.source_lang, model.tokenizer.target_lang
    source, target = (
        re.split("[-/]", code or "")[-1] or other
        for code, other in zip(given, found.groups() if found else ("und", "und"), strict=True)
    )
    return source, target


def _recipe(model: "Marian", tokens: int) -> "Recipe":
    from plait.neural.hardware import Hardware
    from plait.recipes import sizing

    config = model.config
    given = {
        "vocabulary": {"kind": "marian", "size": tokens},
        "model": {
            "style": "marian",
            "activation": config.activation,
            "positions": "sinusoidal",
            "width": config.d_model,
            "heads": config.encoder_attention_heads,
            "feedforward": config.encoder_ffn_dim,
        },
        "encoders": {"source": {"layers": config.encoder_layers}},
        "decoder": {"layers": config.decoder_layers},
    }
    return sizing.complete(given, sizing.Facts(1, 1), Budget(steps=1), Hardware.find("cpu"))
