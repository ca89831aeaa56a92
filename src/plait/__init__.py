"""Machine translation for languages with little data, on a laptop."""

import importlib
from typing import TYPE_CHECKING, Any

from plait.errors import PlaitError

if TYPE_CHECKING:
    from plait.api.analysis import analyze_errors
    from plait.api.combining import combine, ensemble
    from plait.api.documents import translate_file
    from plait.api.models import export, load
    from plait.api.scoring import score
    from plait.api.studies.perturbing import analyze_perturb
    from plait.api.studies.probing import analyze_probe
    from plait.api.studies.relations import analyze_relations
    from plait.api.studies.rsa import analyze_rsa
    from plait.api.training.train import train

__all__ = [
    "PlaitError",
    "analyze_errors",
    "analyze_perturb",
    "analyze_probe",
    "analyze_relations",
    "analyze_rsa",
    "combine",
    "ensemble",
    "export",
    "load",
    "score",
    "train",
    "translate_file",
]

# Imported on first use, so that `plait --help` and scoring never pay for torch.
_HOMES = {
    "analyze_errors": "plait.api.analysis",
    "analyze_perturb": "plait.api.studies.perturbing",
    "analyze_probe": "plait.api.studies.probing",
    "analyze_relations": "plait.api.studies.relations",
    "analyze_rsa": "plait.api.studies.rsa",
    "combine": "plait.api.combining",
    "ensemble": "plait.api.combining",
    "export": "plait.api.models",
    "load": "plait.api.models",
    "score": "plait.api.scoring",
    "train": "plait.api.training.train",
    "translate_file": "plait.api.documents",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'plait' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
