"""Eole, in the fastest configuration that we know for a CPU."""

import json
import os
import re
import shutil
import statistics
from functools import partial
from pathlib import Path
from typing import Any

import measure
import peer_text
from measure import ALLOCATOR, Cost, run
from steady import BEAM, LENGTH, WINDOW, decoded, steady

import plait
from plait.neural.hardware import Hardware

STEPS = 760
_TRIAL_STEPS = 80
_FLOATS = {"bfloat16": "bf16", "float32": "fp32"}[Hardware.find("cpu").fastest_floats()]
install = partial(measure.install, "eole", ["torch==2.13.0", "eole==0.6.4", "aiohttp"])

_SUBWORDS = {
    "transforms": ["sentencepiece"],
    "transforms_configs": {
        "sentencepiece": {"src_subword_model": "pieces.model", "tgt_subword_model": "pieces.model"}
    },
}
_MODEL = {
    "architecture": "transformer",
    "hidden_size": 256,
    "transformer_ff": 1024,
    "heads": 4,
    "layers": 3,
    "embeddings": {"word_vec_size": 256, "position_encoding_type": "SinusoidalInterleaved"},
    "share_embeddings": True,
    "share_decoder_embeddings": True,
}
_GRU = {
    "hidden_size": 512,
    "layers": 1,
    "encoder": {"encoder_type": "brnn", "rnn_type": "GRU"},
    "decoder": {"decoder_type": "rnn", "rnn_type": "GRU", "global_attention": "mlp"},
    "embeddings": {"word_vec_size": 256, "position_encoding_type": None},
    "share_embeddings": True,
}
_SPEED = {
    "compute_dtype": _FLOATS,
    "use_amp": False,
    "num_workers": 0,
    "log_attention_entropy": False,
}
_BATCHES = {
    "batch_type": "tokens",
    "batch_size": 2200,
    "bucket_size": 29000,
    "normalization": "tokens",
}
_OPTIMIZER = {"optim": "adam", "adam_beta2": 0.98, "learning_rate": 0.0014, "max_grad_norm": 1.0}
_SCHEDULE = {"decay_method": "cosine", "warmup_steps": 150}
_START = {"param_init_method": "normal", "param_init": 0.04}
_NOISE = {"dropout": [0.1], "attention_dropout": [0.0], "label_smoothing": 0.1}
_OUTPUT = {"model_path": "model", "valid_steps": 100000}


def train(
    command: str, corpus: Path, source: str, target: str, folder: Path, steps: int = STEPS
) -> dict[str, Any]:
    """The reference model. Learning the subwords is not timed, as it is for Plait."""
    peer_text.prepare(corpus, source, target, folder)
    data = _data(Path(), source, target) | _SUBWORDS
    cost, rates = _fit(command, data | {"model": _MODEL, "report_every": 30}, steps, folder)
    _predict(command, {"src": f"test.{source}"} | _SUBWORDS, folder)
    scores = plait.score(folder / f"test.{target}", folder / "output.txt", language=target)
    return (
        cost._asdict() | scores[0].scores | {"tokens_per_second": statistics.harmonic_mean(rates)}
    )


def train_for(
    minutes: float, command: str, corpus: Path, source: str, target: str, folder: Path
) -> dict[str, Any]:
    """Eole counts in steps, so a short trial says how many fit in the time."""
    peer_text.prepare(corpus, source, target, folder)
    trial = _data(Path(), source, target) | _SUBWORDS | {"model": _MODEL, "report_every": WINDOW}
    _fit(command, trial, _TRIAL_STEPS, folder)
    clock = [int(at) for at in re.findall(r"(\d+) sec;", (folder / "train.log").read_text())]
    each = (clock[-1] - clock[0]) / (_TRIAL_STEPS - WINDOW)
    return train(command, corpus, source, target, folder, round(60 * minutes / each))


def gru(command: str, text: Path, steps: int, feeds: bool, folder: Path) -> dict[str, Any]:
    """A GRU on the pieces in `text`. Unless it `feeds`, what it attends to never reaches it."""
    model = {"model": _GRU | {"input_feed": int(feeds)}, "report_every": WINDOW}
    _, rates = _fit(command, _data(text, "source", "target") | model, steps, folder)
    (parameters,) = re.findall(r"number of parameters: (\d+)", (folder / "train.log").read_text())
    search = {"src": str(text / "test.source"), "report_time": True}
    log = _predict(command, search | {"min_length": LENGTH, "max_length": LENGTH + 1}, folder)
    seconds = sum(map(float, re.findall(r"(?:Step 0 time|including all) \(s\): ([\d.]+)", log)))
    return steady(rates, int(parameters)) | decoded(peer_text.lengths(folder), seconds)


def _data(text: Path, source: str, target: str) -> dict[str, Any]:
    data = {
        name: {"path_src": f"{text / part}.{source}", "path_tgt": f"{text / part}.{target}"}
        for name, part in (("corpus_1", "train"), ("valid", "dev"))
    }
    vocabulary = {"src_vocab": str(text / "pieces.txt"), "src_vocab_size": peer_text.PIECES}
    return vocabulary | {"share_vocab": True, "vocab_size_multiple": 1, "seed": 1, "data": data}


def _fit(
    command: str, configuration: dict[str, Any], steps: int, folder: Path
) -> tuple[Cost, list[float]]:
    """Train, and give the target tokens a second of each report."""
    length = {"train_steps": steps, "save_checkpoint_steps": steps}
    training = _SPEED | _BATCHES | _OPTIMIZER | _SCHEDULE | _START | _NOISE | _OUTPUT | length
    shutil.rmtree(folder / "model", ignore_errors=True)
    cost, log = _run(command, "train", configuration | {"training": training}, folder)
    return cost, [float(rate) for rate in re.findall(r"/ *(\d+) tok/s", log)]


def _predict(command: str, options: dict[str, Any], folder: Path) -> str:
    files = {"model_path": "model", "output": "output.txt"}
    search = {"beam_size": BEAM, "batch_size": 64, "batch_type": "sents", "compute_dtype": _FLOATS}
    return _run(command, "predict", files | search | options, folder)[1]


def _run(command: str, verb: str, configuration: dict[str, Any], folder: Path) -> tuple[Cost, str]:
    (folder / f"{verb}.yaml").write_text(json.dumps(configuration))  # JSON is YAML
    log, place = folder / f"{verb}.log", {"cwd": folder, "env": os.environ | ALLOCATOR}
    return run([command, verb, "-config", f"{verb}.yaml"], log, **place), log.read_text()
