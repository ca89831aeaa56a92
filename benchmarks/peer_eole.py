"""Eole on the reference model, in the fastest configuration that we know for a CPU."""

import json
import os
import re
import shutil
import statistics
import venv
from pathlib import Path
from typing import Any

import sentencepiece
from measure import lines, run, write_lines

import plait

REQUIREMENTS = "torch==2.13.0", "eole==0.6.4", "aiohttp"
PIECES, STEPS = 8000, 760
# Without these, glibc's allocator costs Eole a fifth of its speed.
ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": "4000000000", "MALLOC_TRIM_THRESHOLD_": "8000000000"}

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
_SPEED = {
    "compute_dtype": "bf16",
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
_SCHEDULE = {"decay_method": "cosine", "warmup_steps": 150, "train_steps": STEPS}
_START = {"param_init_method": "normal", "param_init": 0.04}
_NOISE = {"dropout": [0.1], "attention_dropout": [0.0], "label_smoothing": 0.1}
_OUTPUT = {"model_path": "model", "save_checkpoint_steps": 380, "valid_steps": 100000}


def install(folder: Path) -> dict[str, Any]:
    """Eole pins its own versions of many libraries, so it gets an environment to itself."""
    venv.create(folder, with_pip=True)
    run([folder / "bin" / "pip", "install", *REQUIREMENTS], folder / "pip.log")
    return {"command": str(folder / "bin" / "eole")}


def train(command: str, corpus: Path, source: str, target: str, folder: Path) -> dict[str, Any]:
    """Time the training alone: learning the subwords is not counted, as it is for Plait."""
    for part in "train", "dev", "test":
        for language in source, target:
            write_lines(folder / f"{part}.{language}", lines(corpus / part, language))
    _learn_subwords(folder, source, target)
    training = _SPEED | _BATCHES | _OPTIMIZER | _SCHEDULE | _START | _NOISE | _OUTPUT
    data = {
        name: {"path_src": f"{part}.{source}", "path_tgt": f"{part}.{target}"}
        for name, part in (("corpus_1", "train"), ("valid", "dev"))
    }
    vocabulary = {"src_vocab": "pieces.txt", "src_vocab_size": PIECES, "share_vocab": True}
    rest = {"vocab_size_multiple": 1, "seed": 1, "report_every": 30, "data": data}
    configuration = vocabulary | rest | _SUBWORDS | {"model": _MODEL, "training": training}
    (folder / "train.yaml").write_text(json.dumps(configuration))  # JSON is YAML
    shutil.rmtree(folder / "model", ignore_errors=True)
    log, place = folder / "train.log", {"cwd": folder, "env": os.environ | ALLOCATOR}
    cost = run([command, "train", "-config", "train.yaml"], log, **place)
    rates = [int(rate) for rate in re.findall(r"/ *(\d+) tok/s", log.read_text())]

    files = {"model_path": "model", "src": f"test.{source}", "output": "output.txt"}
    search = {"beam_size": 4, "batch_size": 64, "batch_type": "sents", "compute_dtype": "bf16"}
    (folder / "predict.yaml").write_text(json.dumps(files | search | _SUBWORDS))
    run([command, "predict", "-config", "predict.yaml"], folder / "predict.log", **place)
    scores = plait.score(folder / f"test.{target}", folder / "output.txt", language=target)
    return (
        cost._asdict() | scores[0].scores | {"tokens_per_second": statistics.harmonic_mean(rates)}
    )


def _learn_subwords(folder: Path, source: str, target: str) -> None:
    sentencepiece.SentencePieceTrainer.train(
        input=[str(folder / f"train.{language}") for language in (source, target)],
        model_prefix=str(folder / "pieces"),
        model_type="bpe",
        vocab_size=PIECES,
        character_coverage=1.0,
        eos_id=0,
        unk_id=1,
        bos_id=-1,
        minloglevel=2,
    )
    pieces = sentencepiece.SentencePieceProcessor(str(folder / "pieces.model"))
    write_lines(folder / "pieces.txt", (f"{pieces.id_to_piece(i)}\t1" for i in range(2, PIECES)))
