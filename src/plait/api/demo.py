"""The demo's corpus: JupyterLab's French translations (Project Jupyter contributors, BSD)."""

import importlib.resources
from pathlib import Path

import numpy as np
import polib

from plait.errors import PlaitError
from plait.formats.atomic import replacing
from plait.text.cleaning import normalize
from plait.text.corpus import Corpus
from plait.text.splits import choose_dev, keys_of, overlapping

_PACKAGE = "jupyterlab_language_pack_fr_FR"


def write_corpus(folder: Path) -> None:
    """Write `train`, `dev` and `test` in English and French, with no sentence in two of them."""
    rest = _catalogues()
    files: dict[str, list[str]] = {}
    for name in "test", "dev":
        keys = keys_of(rest, "en", "fr")
        held = rest.take(choose_dev(keys, np.ones(len(rest), bool), seed=1))
        rest = rest.take(np.flatnonzero(~overlapping(keys, keys_of(held, "en", "fr"))))
        files |= {f"{name}.en": held.source, f"{name}.fr": held.target}
    files |= {"train.en": rest.source, "train.fr": rest.target}

    contents = {folder / name: "\n".join([*lines, ""]).encode() for name, lines in files.items()}
    for path, content in contents.items():
        if path.exists() and path.read_bytes() != content:
            raise PlaitError(f"{path} is in the way. Choose a new folder with -o.")
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in contents.items():
        with replacing(path) as temporary:
            temporary.write_bytes(content)


def _catalogues() -> Corpus:
    pairs = {
        (normalize(entry.msgid), normalize(entry.msgstr)): None
        for path in sorted(Path(str(importlib.resources.files(_PACKAGE))).rglob("*.mo"))
        for entry in polib.mofile(str(path))
        if entry.msgid.strip() and entry.msgstr.strip()
    }
    return Corpus.of([english for english, _ in pairs], [french for _, french in pairs])
