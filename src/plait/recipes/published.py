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
_CODE = r"\w+(?:-[A-Z][a-z]{3})?(?:-[A-Z]{2}|-\d{3})?"  # with any script and region
_CHOICE = re.compile(rf"(.{{2,}}):(?:({_CODE})-)??({_CODE})")  # NAME:TO or NAME:FROM-TO
_LAST_CODE = re.compile(rf"(?:^|[-/])({_CODE})$")
_NAMED = re.compile(r"opus-mt(?:-tc|-bible|-big|-base)*-(\w+)-(\w+)")
_POINTER = b"version https://git-lfs"
_LISTED = 12  # languages in a message


def is_named(place: str | PathLike[str]) -> bool:
    """Whether this is a folder in the hub's layout, or else can only be a name on the hub."""
    path = Path(name := _split(place)[0])
    if path.exists():
        return (path / "config.json").is_file() and not (path / folder.MANIFEST).exists()
    # A slip in a local path is not sent to the hub.
    return bool((found := _HUB_NAME.fullmatch(name)) and not Path(found[1]).exists())


def name_of(place: str | PathLike[str]) -> str:
    """What a card may call it: no path of the user's, and no choice of languages."""
    from plait.neural.pretrained import public_name

    return public_name(_split(place)[0])


def load(
    place: str | PathLike[str], machine: Machine, wanted: str | None = None
) -> tuple[NeuralSystem, Profile]:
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
    reads, writes = _languages(name, model)
    reads, writes = source or reads, language or writes
    if target and canonical(writes) not in ("und", canonical(target)):
        raise PlaitError(f"{name} translates only into {writes}, not into {target}.")
    if wanted and canonical(reads) == canonical(wanted) != canonical(writes):
        raise PlaitError(
            f"{name} translates from {reads} into {writes}, and --to is {wanted}.\n"
            f"Check --from and --to, or start from a model that writes {wanted}."
        )
    source, target = reads, target or writes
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
    if not (path := Path(model, file)).is_file():
        return None
    with path.open("rb") as opened:
        if opened.read(len(_POINTER)) == _POINTER:
            raise ValueError(f"{file} only points to the real file, which `git lfs pull` fetches")
    return path


def _from_hub(model: str, file: str) -> Path | None:
    hub = require("huggingface_hub", "pretrained")
    errors = require("huggingface_hub.errors", "pretrained")
    try:
        return Path(hub.hf_hub_download(model, file))
    except (errors.EntryNotFoundError, errors.RepositoryNotFoundError) as error:
        if file == "config.json":
            raise ValueError("it is no folder, and the hub lacks it or is out of reach") from error
        return None
    except Exception as error:  # its HTTP library's own, which differs between its versions
        raise ValueError(f"the download of {file} failed ({error!s:.100})") from error


def _language(name: str, offered: Sequence[str], wanted: str | None) -> str | None:
    """Which of a multilingual model's target languages is meant."""
    if len(offered) < 2:
        return next(iter(offered), None)
    spelled = (wanted or "").lower().replace("-", "_")
    near = [code for code in offered if wanted and canonical(code) == canonical(wanted)]
    exact = [code for code in offered if code.lower() == spelled]
    forms = set(spelled.split("_")[1:])  # zh-Hant is cmn_Hant
    formed = [code for code in near if forms.intersection(code.lower().split("_")[1:])]
    for fitting in exact, formed, near, [code for code in near if code.isalpha()]:
        if len(fitting) == 1:
            return fitting[0]
    choices = near or sorted(offered)
    more = ", and others in its vocab.json" if len(choices) > _LISTED else ""
    raise PlaitError(
        f"{name} must be told which language to write, as in {name}:{choices[0]}.\n"
        f"It has {', '.join(choices[:_LISTED])}{more}."
    )


def _languages(name: str, model: Marian) -> tuple[str, str]:
    """The converter made the codes of a folder's name, so they may be `tc-big-en` or `fr+es`."""
    found = _NAMED.match(Path(name).resolve().name)
    given = model.tokenizer.source_lang, model.tokenizer.target_lang
    source, target = (
        last[1] if (last := _LAST_CODE.search(code or "")) else other
        for code, other in zip(given, found.groups() if found else ("und", "und"), strict=True)
    )
    return source, target


def _recipe(model: Marian, tokens: int) -> Recipe:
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
