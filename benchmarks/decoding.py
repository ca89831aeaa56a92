"""Translation speed beside CTranslate2 in int8, on the same weights, from text to text."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import ctranslate2
import sentencepiece

import plait

REPEATS = 5
ALONE = 200  # sentences translated one at a time
BATCH_SIZES = 8, 16, 32, 64  # CTranslate2 is credited with the best of them

Translate = Callable[[list[str]], list[str]]


def compare(model: Path, source: list[str], reference: list[str], folder: Path) -> dict[str, Any]:
    if not (folder / "exported").exists():
        plait.export(model, folder / "exported")
    ours = plait.load(model, device="cpu")
    pieces = sentencepiece.SentencePieceProcessor(str(folder / "exported" / "sentencepiece.model"))
    threads = {"inter_threads": ours.system.hardware.threads, "intra_threads": 1}
    peer = ctranslate2.Translator(str(folder / "exported"), compute_type="int8", **threads)

    def theirs(lines: list[str], beam: int, size: int) -> list[str]:
        encoded = pieces.encode(lines, out_type=str, num_threads=1)
        results = peer.translate_batch(encoded, beam_size=beam, max_batch_size=size)
        return [pieces.decode(result.hypotheses[0]) for result in results]

    result = {}
    for beam in 4, 1:
        size = min(BATCH_SIZES, key=lambda size: _seconds(theirs, source, beam, size))
        engines: dict[str, Translate] = {
            "plait": partial(ours.translate, beam=beam),
            "ctranslate2": partial(theirs, beam=beam, size=size),
        }
        # They take turns, so that both meet the same machine.
        rounds = [[_seconds(e, source) for e in engines.values()] for _ in range(REPEATS)]
        for (name, engine), times in zip(engines.items(), zip(*rounds, strict=True), strict=True):
            alone = [_seconds(engine, [line]) for line in source[:ALONE]]
            result[f"{name} beam {beam}"] = {
                "sentences_per_second": len(source) / statistics.median(times),
                "milliseconds_alone": 1000 * statistics.median(alone),
                "bleu": plait.score(reference, [engine(source)], metrics="bleu")[0].scores["bleu"],
            }
    return result


def _seconds(job: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - start
