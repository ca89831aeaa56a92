"""Thot's phrase-based system, through `sil-machine`. Runs in the peer's own environment.

python peer_thot.py train|tune|translate, in a folder that holds {train,test}.{source,target}

The settings are those that `sil-machine` ships. Its decoder uses every core, through OpenMP.
"""

import json
import shutil
import sys
import time
from pathlib import Path
from unittest import mock

import machine
from machine.corpora import TextFileTextCorpus
from machine.translation.thot import ThotSmtModel, ThotSmtModelTrainer

CONFIGURATION = "smt.cfg"


def train(is_tuned: bool) -> None:
    shutil.copy(Path(machine.__path__[0], "jobs", "thot", "thot-new-model", CONFIGURATION), ".")
    corpus = TextFileTextCorpus("train.source").align_rows(TextFileTextCorpus("train.target"))
    with ThotSmtModelTrainer("hmm", corpus, CONFIGURATION) as trainer:
        if not is_tuned:  # it has no switch for this
            trainer._tune_translation_model = mock.Mock()
        trainer.train()
        trainer.save()


def translate() -> None:
    """Only the decoder is timed: `translate_batch` goes on to align words, slowly, in Python."""
    lines = Path("test.source").read_text(encoding="utf-8").splitlines()
    with ThotSmtModel("hmm", CONFIGURATION) as model:
        decoder = model._get_decoder()
        start = time.perf_counter()
        output = [list(translation.target) for translation in decoder.translate_batch(lines)]
        seconds = time.perf_counter() - start
    Path("output.json").write_text(json.dumps({"seconds": seconds, "output": output}))


if __name__ == "__main__":
    translate() if sys.argv[1] == "translate" else train(sys.argv[1] == "tune")
