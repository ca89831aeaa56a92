"""Running and timing commands, and remembering results so that a stopped benchmark resumes."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import plait
from plait.formats.lines import read_lines
from plait.system import Languages

PLAIT = sys.executable, "-m", "plait"
PEER_PYTHON = "python3.11"  # Eole and Marian have no builds for Plait's
# For peers. Without these, glibc's allocator costs Eole a fifth of its speed.
ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": "4000000000", "MALLOC_TRIM_THRESHOLD_": "8000000000"}


class Cost(NamedTuple):
    seconds: float
    gigabytes: float  # peak resident memory


def run(command: Iterable[object], log: Path, **options: Any) -> Cost:
    """Run a command to its end, with its output in `log`. Needs Linux or macOS."""
    start = time.perf_counter()
    with log.open("wb") as file:
        process = subprocess.Popen(list(map(str, command)), stdout=file, stderr=file, **options)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"A command failed: see {log}.")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(time.perf_counter() - start, usage.ru_maxrss * unit / 1e9)


def remembered(work: Path, name: str, job: Callable[[Path], dict[str, Any]]) -> dict[str, Any]:
    """The result of `job`, which is given a folder of its own, and is run only once."""
    folder = work / name
    result = folder / "result.json"
    if not result.exists():
        print(f"Measuring {name}", file=sys.stderr)
        folder.mkdir(parents=True, exist_ok=True)
        result.write_text(json.dumps(job(folder), indent=2))
    return json.loads(result.read_text())


def install(command: str, requirements: Iterable[str], folder: Path) -> dict[str, Any]:
    """A peer pins its own versions of many libraries, so it gets an environment to itself."""
    subprocess.run([PEER_PYTHON, "-m", "venv", folder], check=True)
    run([folder / "bin" / "pip", "install", *requirements], folder / "pip.log")
    return {"command": str(folder / "bin" / command)}


def languages(corpus: Path) -> Languages:
    """From a folder's name, such as `multi30k-de-en`."""
    return Languages(*corpus.name.split("-")[-2:])


def lines(prefix: Path, language: str) -> list[str]:
    """One side of a corpus, gzipped or not."""
    path = prefix.with_name(f"{prefix.name}.{language}")
    return read_lines(path if path.exists() else path.with_name(f"{path.name}.gz"))


def write_lines(path: Path, rows: Iterable[str]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{row}\n" for row in rows)
    return path


def train(corpus: Path, source: str, target: str, folder: Path, *options: object) -> dict[str, Any]:
    """Run `plait train` on a corpus folder, then score the model on the corpus's test set."""
    model = folder / "model"
    # A run that was cut short has no fair time, so it starts again.
    shutil.rmtree(folder / "model.training", ignore_errors=True)
    data = corpus / "train", "--dev", corpus / "dev", "--from", source, "--to", target
    command = *PLAIT, "train", *data, "-o", model, "--overwrite", *options
    with TemporaryDirectory() as cache:  # or one run would be spared the work of another
        cost = run(command, folder / "train.log", env=os.environ | {"PLAIT_CACHE": cache})
    output = plait.load(model).translate(lines(corpus / "test", source))
    write_lines(folder / f"test.{target}", output)
    scores = plait.score(lines(corpus / "test", target), [output], language=target)[0].scores
    curve = json.loads((model / "card.json").read_bytes())["curve"]
    rate = statistics.harmonic_mean(point["tokens_per_second"] for point in curve)
    return cost._asdict() | scores | {"tokens_per_second": rate}
