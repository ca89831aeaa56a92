"""Errors that the user can put right."""

import importlib
from types import ModuleType


class PlaitError(Exception):
    """A mistake in the input or the settings. The message names the place and the remedy."""


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise PlaitError(
            f"This needs {error.name}. In Plait's source folder, run: pip install '.[{extra}]'"
        ) from error
