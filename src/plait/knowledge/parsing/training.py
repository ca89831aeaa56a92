"""Training UDPipe on a treebank, once, with as much work as minutes allow."""

import random
from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from plait.cache import cache_folder, digest
from plait.errors import PlaitError
from plait.formats import conllu
from plait.formats.atomic import replacing
from plait.knowledge.parsing import engine
from plait.knowledge.parsing.udpipe import UDPipe
from plait.system import Machine

MOST_WORDS = 300_000  # a larger treebank is sampled

_STAGES = ".tokenizer", ".tagger"
# Only the parser reads the tags. Features would make the tagger three times slower.
_TAGGER = (
    "use_lemma=0;provide_lemma=0;use_xpostag=0;provide_xpostag=0;use_feats=0;provide_feats=0;"
    "iterations=3;guesser_suffix_rules=6;guesser_enrich_dictionary=4"
)
_PARSER = (
    "transition_system=swap;structured_interval=0;"
    "embedding_form=24;embedding_feats=0;embedding_upostag=16;embedding_deprel=12"
)


def trained(paths: Sequence[Path], machine: Machine, say: Callable[[str], None]) -> UDPipe:
    """The parser that these files teach, from the cache if they have taught one before."""
    sentences = _sample([sentence for path in paths for sentence in conllu.read(path)])
    treebank, chosen = "".join(f"{one.rows}\n\n" for one in sentences), options(sentences)
    home = cache_folder() / f"{digest(treebank, chosen)}.udpipe"
    with FileLock(home.with_suffix(".lock")):  # runs that start together share one training
        with suppress(OSError, ValueError):
            return UDPipe(home.read_bytes(), machine)
        say(f"Training a parser on {len(sentences):,} sentences. It is kept for the next run.")
        try:
            _train(treebank, *chosen, home, machine.threads)
            return UDPipe(home.read_bytes(), machine)
        except (ValueError, engine.CRASH) as error:
            reason = str(error).rstrip("!.") if isinstance(error, ValueError) else "it crashed"
            _forget_stages(home)
            raise PlaitError(
                f"UDPipe could not learn from {', '.join(map(str, paths))}: {reason:.200}.\n"
                "Give a treebank of some hundreds of sentences in valid CoNLL-U."
            ) from None


def options(sentences: Sequence[conllu.Sentence]) -> tuple[str, str, str]:
    """For the tokenizer, the tagger and the parser."""
    words = sum(len(sentence.tree) for sentence in sentences)
    spaces = sum(sentence.text.count(" ") for sentence in sentences)
    # A tokenizer's epoch has a fixed length, and one is enough where spaces do most of the work.
    epochs = (1 + words // 30_000) * (1 if 2 * spaces > words else 4)
    passes, width = (5, 64) if words < 100_000 else (3, 128)
    return f"epochs={epochs}", _TAGGER, f"{_PARSER};iterations={passes};hidden_layer={width}"


def _train(treebank: str, tokenizer: str, tagger: str, parser: str, home: Path, cores: int) -> None:
    """Two parts train side by side, and are kept in case the run is stopped before the third."""
    stages = [home.with_suffix(suffix) for suffix in _STAGES]
    jobs = (tokenizer, "none", "none"), ("none", tagger, "none")
    with engine.workers(min(cores, 2)) as pool, engine.using(pool):
        waiting = {
            pool.submit(engine.train, treebank, parts): path
            for path, parts in zip(stages, jobs, strict=True)
            if not path.exists()
        }
        for job in as_completed(waiting):
            _keep(job.result(), waiting[job])
        last = *(path.read_bytes() for path in stages), parser
        _keep(pool.submit(engine.train, treebank, last).result(), home)
    _forget_stages(home)


def _keep(model: bytes, path: Path) -> None:
    with replacing(path) as new:
        new.touch(0o600)
        new.write_bytes(model)


def _forget_stages(home: Path) -> None:
    for suffix in _STAGES:
        home.with_suffix(suffix).unlink(missing_ok=True)


def _sample(sentences: list[conllu.Sentence]) -> list[conllu.Sentence]:
    words = sum(len(sentence.tree) for sentence in sentences)
    if words <= MOST_WORDS:
        return sentences
    return random.Random(0).sample(sentences, max(1, len(sentences) * MOST_WORDS // words))
