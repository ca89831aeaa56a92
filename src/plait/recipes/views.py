"""The kinds of view that a recipe can ask for, and `--with`, which is short for one."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_args, get_type_hints

import msgspec

from plait.errors import PlaitError
from plait.knowledge.apertium.system import ApertiumSettings
from plait.knowledge.dictionary.source import DictionarySettings
from plait.knowledge.parsing.source import ParserSettings, aligned_files
from plait.recipes import tables
from plait.recipes.folder import VIEW_NAME
from plait.recipes.tables import Tables
from plait.settings import Settings
from plait.text.corpus import ORIGINAL, SOURCE


class ModelSettings(Settings, frozen=True):
    folder: str


class OutputsSettings(Settings, frozen=True):
    file: str  # a line for each pair of the corpus, as read
    dev: str | None = None  # likewise for a dev set that has files of its own


class MonoSettings(Settings, frozen=True):
    file: str  # text in the target language


class EncoderSettings(Settings, frozen=True):
    name: str  # of a pretrained encoder, which reads the source for each network


class LearnedSettings(Settings, frozen=True):
    """A system that is trained on the corpus too, and translates it out of fold."""

    recipe: str
    over: tuple[str, ...] = ()  # the earlier views that it reads
    set: dict[str, Any] = msgspec.field(default_factory=dict)  # tables to lay over its recipe
    share: Annotated[float, msgspec.Meta(gt=0, le=100)] | None = None  # of the minutes


View = (
    ApertiumSettings
    | DictionarySettings
    | ModelSettings
    | OutputsSettings
    | ParserSettings
    | MonoSettings
    | EncoderSettings
    | LearnedSettings
)


class Kind(NamedTuple):
    settings: type[View]
    what: str  # the key that KIND:WHAT sets
    how: str = ""  # the key that a closing :WORD sets


KINDS = {
    "apertium": Kind(ApertiumSettings, "pair", "mode"),
    "dictionary": Kind(DictionarySettings, "file", "use"),
    "model": Kind(ModelSettings, "folder"),
    "outputs": Kind(OutputsSettings, "file"),
    "tree": Kind(ParserSettings, "parser", "use"),
    "mono": Kind(MonoSettings, "file"),
    "encoder": Kind(EncoderSettings, "name"),
    "learned": Kind(LearnedSettings, "recipe"),
}
_ALIASES = {"smt": "pbmt"}
_PLACES = "pair", "file", "folder", "dev", "parser", "name"  # keys whose value may be a path
_SHORTHAND = re.compile(r"(?:(?P<name>\w+)=)?(?P<kind>[\w-]+)(?::(?P<what>.*))?", re.DOTALL)


def expand(shorthands: Iterable[str]) -> dict[str, Tables]:
    """`[NAME=]KIND[:WHAT]` strings as the `[views]` table. A name defaults to the kind."""
    views: dict[str, Tables] = {}
    for shorthand in shorthands:
        match = _SHORTHAND.fullmatch(shorthand)
        table = match and _table(match["kind"], match["what"])
        if not (match and table):
            raise PlaitError(
                f"--with {shorthand}: write apertium:PAIR, dictionary:FILE, mono:FILE, memory, "
                "tree:PARSER, encoder:NAME, model:FOLDER, outputs:FILE, or a system to train, "
                "such as smt or gru."
            )
        if match["name"] in views:
            raise PlaitError(f"--with {shorthand}: two views are called {match['name']}.")
        stem = match["kind"].replace("-", "_")
        free = (f"{stem}{n if n > 1 else ''}" for n in range(1, len(views) + 2))
        views[match["name"] or next(name for name in free if name not in views)] = table
    return views


def is_recipe(kind: str) -> bool:
    return _ALIASES.get(kind, kind) in tables.BUILT_IN


def _table(kind: str, what: str | None) -> Tables | None:
    if is_recipe(kind):
        over = what.split(",") if what else []
        return {"kind": "learned", "recipe": _ALIASES.get(kind, kind), "over": over}
    if kind not in KINDS or not what:
        return None
    settings, key, how = KINDS[kind]
    head, _, word = what.rpartition(":")
    if head and how and word in get_args(get_type_hints(settings)[how]):
        return {"kind": kind, key: head, how: word}
    if kind == "outputs" and "," in what and not Path(what).exists():
        return {"kind": kind, **dict(zip((key, "dev"), what.split(",", 1), strict=True))}
    return {"kind": kind, key: what}


def check(name: str, table: Any) -> View:
    """The settings of one entry of `[views]`."""
    if not re.match(VIEW_NAME, name) or name in (SOURCE, ORIGINAL):
        raise PlaitError(f"A view cannot be called {name!r}. Use other small letters and digits.")
    kind = table.get("kind") if isinstance(table, dict) else None
    if not isinstance(kind, str) or kind not in KINDS:
        raise PlaitError(
            f"There is no view {name!r}. Add it with --with, or give views.{name}.kind as one of "
            f"{', '.join(KINDS)}."
        )
    rest = {key: value for key, value in table.items() if key != "kind"}
    view = tables.check(rest, KINDS[kind].settings, f"views.{name}")
    places = {key: _at_home(path) for key in _PLACES if (path := getattr(view, key, None))}
    return msgspec.structs.replace(view, **places)


def has_column(view: View) -> bool:
    """Whether it gives each sentence something to read, which pairs and encoders do not."""
    is_pairs = isinstance(view, DictionarySettings) and view.use == "pairs"
    return not (is_pairs or isinstance(view, MonoSettings | EncoderSettings))


def is_translation(view: View) -> bool:
    return has_column(view) and not isinstance(view, ParserSettings)


def supplied(view: View) -> list[Path]:
    """The files that hold the view, if the user brings it: for the text, then for a dev set."""
    if isinstance(view, OutputsSettings):
        return [Path(file) for file in (view.file, view.dev) if file]
    if isinstance(view, ParserSettings) and view.use == "aligned":
        return [path for path in aligned_files(view) if path]
    return []


def _at_home(place: str) -> str:
    """A shell leaves `~` as it is after a colon."""
    return re.sub(r"(?<![^:])~(?=[/\\]|\Z)", lambda _: str(Path.home()), place, count=1)
