"""Recipes as nested tables: read from TOML and `--set`, merged, and checked."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import msgspec

from plait.errors import PlaitError
from plait.formats.lines import read_lines
from plait.settings import Settings

Tables = dict[str, Any]

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


def read(recipe: str | Path) -> Tables:
    """A built-in recipe by name, or a TOML file, laid over those that it `extends`."""
    path = BUILT_IN.get(str(recipe), Path(recipe))
    if not path.is_file():
        raise PlaitError(
            f"There is no recipe {recipe}. Name a TOML file, or {', '.join(BUILT_IN)}."
        )
    try:
        own = tomllib.loads("\n".join(read_lines(path)))
    except tomllib.TOMLDecodeError as error:
        raise PlaitError(f"{path}: {error}.") from error
    bases = own.pop("extends", [])
    if not (isinstance(bases, list) and all(str(base) in BUILT_IN for base in bases)):
        raise PlaitError(f"{path}: extends must be a list of built-in recipes.")
    return reduce(merge, [*map(read, bases), own])


def parse(assignments: Iterable[str]) -> Tables:
    """`KEY=VALUE` strings as a flat table. A value is TOML, or else a bare word."""
    settings = {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not (key and equals):
            raise PlaitError(f"--set {assignment}: write KEY=VALUE, as in model.dropout=0.2.")
        try:
            settings[key] = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            settings[key] = value
    return settings


def nest(settings: Mapping[str, Any]) -> Tables:
    """`{"model.width": 128}` as `{"model": {"width": 128}}`."""
    tables: Tables = {}
    for key, value in settings.items():
        for name in reversed(key.split(".")):
            value = {name: value}
        tables = merge(tables, value)
    return tables


def merge(under: Tables, over: Tables) -> Tables:
    merged = dict(under)
    for key, value in over.items():
        both = isinstance(value, dict) and isinstance(under.get(key), dict)
        merged[key] = merge(under[key], value) if both else value
    return merged


def check[Checked: Settings](tables: Tables, kind: type[Checked], at: str = "") -> Checked:
    """The settings that complete tables describe. `at` is where they stand in the recipe."""
    try:
        return msgspec.convert(tables, kind)
    except msgspec.ValidationError as error:
        raise PlaitError(_explain(str(error), tables, at)) from error


def _explain(message: str, tables: Tables, at: str) -> str:
    problem, _, inner = message.partition(" - at `$.")
    inner = inner.removesuffix("`")
    place = f"{at}.{inner}".strip(".")
    if unknown := re.search("unknown field `(.*)`", problem):
        key = f"{place}.{unknown[1]}".lstrip(".")
        known = tables.get(inner) if inner else tables
        others = [name for name in known if name != unknown[1]] if isinstance(known, dict) else []
        hint = f"Beside it are {', '.join(others)}." if others else "See docs/recipes.md."
        return f"There is no setting {key}. {hint}"
    return f"In the recipe{f', at {place}' if place else ''}: {problem}."
