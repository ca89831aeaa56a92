"""Marian's two-source Transformer, in the fastest configuration that we know for a CPU."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import measure
import numpy as np
import peer_text
from measure import ALLOCATOR, run
from steady import BEAM, WINDOW, decoded, steady

from plait.system import Machine

install = partial(measure.install, "pymarian", ["pymarian==1.12.42"])

_MODEL = {
    "type": "multi-transformer",
    "enc-depth": 3,
    "dec-depth": 3,
    "dim-emb": 256,
    "transformer-heads": 4,
    "transformer-dim-ffn": 1024,
    "transformer-ffn-activation": "relu",
    "transformer-preprocess": "n",
    "transformer-postprocess": "da",
    "transformer-postprocess-top": "n",
    "transformer-dropout": 0.1,
    "tied-embeddings-all": True,
}
_BATCHES = {"mini-batch-words": 2000, "mini-batch": 1000, "maxi-batch": 100, "max-length": 100}
_SPEED = {"sync-sgd": True, "workspace": 1000, "shuffle-in-ram": True, "clip-norm": 0}
_OPTIMIZER = {"learn-rate": 0.0014, "lr-warmup": 150, "optimizer-params": [0.9, 0.98, 1e-09]}
_LOSS = {"label-smoothing": 0.1, "cost-type": "ce-sum", "seed": 1}  # the sum logs its tokens
_OUTPUT = {"model": "model.npz", "disp-freq": WINDOW, "disp-label-counts": True, "no-reload": True}
_SEARCH = {"mini-batch": 64, "maxi-batch": 100, "maxi-batch-sort": "src", "normalize": 1}
_HELD = {"word-penalty": -100, "max-length-factor": 0.85}  # to about `steady.LENGTH` pieces a line
_BYTES = {"optimize": True, "gemm-type": "packed8"}


def train(
    command: str, files: Sequence[Path], subwords: Path, steps: int, folder: Path
) -> dict[str, Any]:
    """`files` are the two sources and the target."""
    shutil.copy(subwords, folder / "pieces.spm")
    data = {"train-sets": list(map(str, files)), "vocabs": ["pieces.spm"] * len(files)}
    length = {"after": f"{steps}u", "cpu-threads": Machine.find().threads}
    configuration = _MODEL | _BATCHES | _SPEED | _OPTIMIZER | _LOSS | _OUTPUT | data | length
    (folder / "train.yml").write_text(json.dumps(configuration))
    log = folder / "train.log"
    run([command, "train", "-c", "train.yml"], log, cwd=folder, env=os.environ | ALLOCATOR)
    reports = re.findall(r"Cost \S+ \* ([\d,]+) .* Time ([\d.]+)s", log.read_text())
    rates = [int(tokens.replace(",", "")) / float(seconds) for tokens, seconds in reports]
    weights = [w for w in np.load(folder / "model.npz").values() if w.dtype == np.float32]
    return steady(rates, sum(weight.size for weight in weights))


def translate(command: str, files: Sequence[Path], folder: Path) -> dict[str, Any]:
    """With the model that `train` left, by Marian's own clock, which leaves out loading."""
    model = {"models": ["model.npz"], "vocabs": ["pieces.spm"] * 3}
    data = {"input": list(map(str, files)), "output": "output.txt", "no-spm-decode": True}
    search = {"beam-size": BEAM, "cpu-threads": Machine.find().threads} | _SEARCH | _HELD | _BYTES
    (folder / "decode.yml").write_text(json.dumps(model | data | search))
    log = folder / "decode.log"
    run([command, "decode", "-c", "decode.yml"], log, cwd=folder, env=os.environ | ALLOCATOR)
    (seconds,) = re.findall(r"Total time: ([\d.]+)s", log.read_text())
    return decoded(peer_text.lengths(folder), float(seconds))
