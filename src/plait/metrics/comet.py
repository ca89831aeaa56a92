"""COMET (Rei et al., 2020), through its `comet-score` command.

The `unbabel-comet` package pins old releases of NumPy and Transformers, so it is installed in an
environment of its own and never imported.
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from plait.errors import PlaitError
from plait.metrics.metric import Array, MeanMetric
from plait.metrics.texts import Texts

COMMAND_VARIABLE = "PLAIT_COMET"


class Comet(MeanMetric, frozen=True):
    """`model` is a hub name, a folder laid out like one, or a `.ckpt` file in such a folder."""

    needs_reference = False  # that depends on the model, and COMET says so if it does
    needs_source = True

    model: str = "Unbabel/wmt22-comet-da"
    batch_size: Annotated[int, msgspec.Meta(ge=1)] = 16

    def fractions(self, texts: Texts) -> Array:
        assert texts.source is not None
        command = [_command(), "--model", self._checkpoint(), "--batch_size", str(self.batch_size)]
        with tempfile.TemporaryDirectory(prefix="plait-comet-") as temporary:
            folder = Path(temporary)
            outputs = [_write(folder / f"{n}.txt", lines) for n, lines in enumerate(texts.outputs)]
            command += ["--sources", _write(folder / "source.txt", texts.source)]
            if texts.references:
                command += ["--references", _write(folder / "reference.txt", texts.references[0])]
            result = folder / "scores.json"
            command += ["--quiet", "--only_system", "--to_json", str(result)]
            run = subprocess.run(
                [*command, "--translations", *outputs],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                check=False,
            )
            if run.returncode or not result.exists():
                reason = run.stderr.strip().rpartition("\n")[2] or f"exit status {run.returncode}"
                raise PlaitError(
                    f"comet-score failed: {reason}\nCheck that it runs by itself with "
                    f"--model {self.model}, or choose another with comet:model=NAME."
                )
            rows = json.loads(result.read_text(encoding="utf-8"))
        return np.array([[row["COMET"] for row in rows[output]] for output in outputs])

    def settings(self, texts: Texts) -> dict[str, object]:
        return {"nrefs": len(texts.references[:1]), "model": self.model}

    def _checkpoint(self) -> str:
        path = Path(self.model).expanduser()
        if path.is_dir():
            path = path / "checkpoints" / "model.ckpt"
        if path.suffix != ".ckpt":
            return self.model
        if not path.is_file():
            raise PlaitError(
                f"{path} is missing. A COMET folder holds hparams.yaml and checkpoints/model.ckpt."
            )
        return str(path.absolute())


def _command() -> str:
    name = os.environ.get(COMMAND_VARIABLE) or "comet-score"
    if command := shutil.which(name):
        return command
    raise PlaitError(
        f"COMET needs the command {name}, which was not found. In an environment of its own, with "
        "Python 3.12 or older, run pip install unbabel-comet torch==2.13.0 'setuptools<81'\n"
        f"Then set {COMMAND_VARIABLE} to that environment's bin/comet-score."
    )


def _write(path: Path, lines: list[str]) -> str:
    # COMET would end a line at a lone CR, and score every later sentence against the wrong one.
    text = "".join(" ".join(line.splitlines()) + "\n" for line in lines)
    path.write_text(text, encoding="utf-8")
    return str(path)
