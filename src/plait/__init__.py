"""Machine translation for languages with little data, on a laptop."""

import importlib
from typing import TYPE_CHECKING, Any

from plait.errors import PlaitError

if TYPE_CHECKING:
    from plait.api.analysis import analyze_errors
    from plait.api.scoring import score

__all__ = ["PlaitError", "analyze_errors", "score"]

# Imported on first use, so that `plait --help` and scoring never pay for torch.
_HOMES = {
    "analyze_errors": "plait.api.analysis",
    "score": "plait.api.scoring",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'plait' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
