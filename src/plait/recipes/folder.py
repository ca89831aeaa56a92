"""The model folder: JSON, safetensors and tokenizers. Nothing in it is run as code.

It holds one `Part`, and in `views/` a folder of the same form for each system that the part reads.
"""

import pkgutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import msgspec
from safetensors import SafetensorError

from plait.combination.pipeline import Pipeline
from plait.documents.profile import Profile
from plait.errors import PlaitError
from plait.formats.atomic import replacing
from plait.system import Machine, Part, System
from plait.text.corpus import SOURCE

if TYPE_CHECKING:
    from plait.neural.system import NeuralSystem

FORMAT = 1
MANIFEST, PROFILE, MEMORY, VIEWS = "model.json", "text.json", "memory.json", "views"
NETWORK = "network"  # the view of a reranker that is its network
VIEW_NAME = r"\A[a-z][a-z0-9_]{0,39}\Z"
_DEEPEST = 16  # views within views

# Imported when a folder needs them, so that a statistical model never waits for torch.
KINDS = {
    "neural": "plait.neural.system:NeuralSystem",
    "ensemble": "plait.neural.ensemble:Ensemble",
    "statistical": "plait.smt.system:StatisticalSystem",
    "apertium": "plait.knowledge.apertium.system:Apertium",
    "gloss": "plait.knowledge.dictionary.gloss:Gloss",
    "reranker": "plait.combination.reranking:Reranker",
    "memory": "plait.knowledge.memory:Memory",
    "udpipe": "plait.knowledge.parsing.udpipe:UDPipe",
    "stanza": "plait.knowledge.parsing.stanza:Stanza",
    "supplied": "plait.combination.pipeline:Supplied",
}


class _Version(msgspec.Struct):
    format: int


class Manifest(_Version):
    kind: str
    recipe: dict[str, Any]
    views: list[Annotated[str, msgspec.Meta(pattern=VIEW_NAME)]] = []


def files(system: System) -> dict[str, bytes]:
    """The contents of the folder that `load` reads, by relative path."""
    part, views = parts(system)
    manifest = Manifest(FORMAT, kind_of(part), msgspec.to_builtins(part.recipe), list(views))
    nested = {
        f"{VIEWS}/{name}/{path}": content
        for name, view in views.items()
        for path, content in files(view).items()
    }
    return {MANIFEST: as_json(manifest), **part.files(), **nested}


def whole(system: System, profile: Profile, memory: Mapping[str, str] = {}) -> dict[str, bytes]:
    """As `files`, for a folder that is a model and not one of its views."""
    own = {PROFILE: as_json(profile)} | ({MEMORY: as_json(memory)} if memory else {})
    return files(system) | own


def parts(system: System) -> tuple[Part, dict[str, System]]:
    """The part that has the last word, and its views."""
    last, views = (system.last, system.views) if isinstance(system, Pipeline) else (system, {})
    assert isinstance(last, Part)
    return last, views


def kind_of(part: Part) -> str:
    kinds = {name: kind for kind, name in KINDS.items()}
    return kinds[f"{type(part).__module__}:{type(part).__name__}"]


def load(folder: Path, machine: Machine) -> System:
    views = {name: load_view(folder, name, machine) for name in manifest(folder).views}
    return assemble(folder, load_part(folder, machine), views)


def load_view(folder: Path, name: str, machine: Machine) -> System:
    """One of a model's views. If it has none of its own, it may read those before it."""
    home = folder / VIEWS / name
    return load(home, machine) if manifest(home).views else load_part(home, machine)


def assemble(folder: Path, last: Part, views: Mapping[str, System]) -> System:
    """The folder's parts as one system, provided that each has what it reads."""
    with opening(folder):
        for at, system in enumerate([*views.values(), last]):
            if missing := set(system.reads) - {SOURCE, *list(views)[:at]}:
                raise ValueError(f"it lacks the view {min(missing)!r}")
    return Pipeline(views, last) if views else last


def load_part(folder: Path, machine: Machine) -> Part:
    """Without its views."""
    found = manifest(folder)
    with opening(folder):
        kind: type[Part] = pkgutil.resolve_name(KINDS[found.kind])
        return kind.load(folder, msgspec.convert(found.recipe, kind.RECIPE), machine)


def manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        raise PlaitError(f"{folder} is not a model folder. Name one that `plait train` made.")
    with opening(folder):
        text = (folder / MANIFEST).read_bytes()
        if (version := msgspec.json.decode(text, type=_Version).format) != FORMAT:
            raise PlaitError(
                f"{folder} is in format {version}, and this Plait reads {FORMAT}. Upgrade Plait."
            )
        found = msgspec.json.decode(text, type=Manifest)
        _check_views(folder / VIEWS, found.views)
        return found


def _check_views(home: Path, names: Sequence[str]) -> None:
    """Through links or repeats, a few files could stand for any number of systems."""
    if len(set(names)) < len(names) or (names and home.parts.count(VIEWS) > _DEEPEST):
        raise ValueError("its views are repeated, or nested too deeply")
    for name in names:
        if home.is_symlink() or (home / name).is_symlink():
            raise ValueError(f"{VIEWS}/{name} is a link")
        if not (home / name / MANIFEST).is_file():
            raise ValueError(f"{VIEWS}/{name}/{MANIFEST} is missing")


def network(folder: Path) -> Path:
    """Where the model's network lies: in the folder itself, or among a reranker's views."""
    found = manifest(folder)
    home = folder / VIEWS / NETWORK if NETWORK in found.views else folder
    if manifest(home).kind != "neural":
        raise PlaitError(
            f"This needs one network, and {folder} is a model of kind {found.kind}.\n"
            "Training with --recipe transformer always gives one."
        )
    return home


def load_network(folder: Path, machine: Machine) -> NeuralSystem:
    return cast("NeuralSystem", load_part(network(folder), machine))


def manifests(folder: Path) -> Iterator[Manifest]:
    """The folder's own, then those of its views at any depth."""
    yield (found := manifest(folder))
    for name in found.views:
        yield from manifests(folder / VIEWS / name)


def profile(folder: Path) -> Profile:
    manifest(folder)
    with opening(folder):
        return msgspec.json.decode((folder / PROFILE).read_bytes(), type=Profile)


def memory(folder: Path) -> dict[str, str]:
    """The translations that the model gives back as they are, by their source."""
    if not (folder / MEMORY).exists():
        return {}
    with opening(folder):
        return msgspec.json.decode((folder / MEMORY).read_bytes(), type=dict[str, str])


@contextmanager
def opening(folder: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, RuntimeError, FileNotFoundError, SafetensorError) as error:
        why = str(error).partition("\n")[0]
        raise PlaitError(f"{folder} is damaged or incomplete ({why}). Copy it again.") from error


def write(contents: Mapping[str, bytes], folder: Path) -> None:
    """Write `files` into a new folder, each one safely on disk."""
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(folder / name) as temporary:
            temporary.write_bytes(content)


def as_json(value: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"
