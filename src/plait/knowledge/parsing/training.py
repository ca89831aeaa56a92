"""Training UDPipe on a treebank, once, with as much work as minutes allow."""

import random
from collections.abc import Callable, Sequence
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

MOST_WORDS = 400_000  # a larger treebank is sampled

# Only the parser reads the tags. Features would make the tagger ten times slower.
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
            with engine.workers(1) as pool, engine.stopping(pool):
                model = pool.submit(engine.train, treebank, *chosen).result()
            parser = UDPipe(model, machine)
        except (ValueError, engine.CRASH) as error:
            reason = str(error).rstrip("!.") if isinstance(error, ValueError) else "it crashed"
            raise PlaitError(
                f"UDPipe could not learn from {', '.join(map(str, paths))}: {reason:.200}.\n"
                "Give a treebank of some hundreds of sentences in valid CoNLL-U."
            ) from None
        with replacing(home) as new:
            new.touch(0o600)
            new.write_bytes(model)
    return parser


def options(sentences: Sequence[conllu.Sentence]) -> tuple[str, str, str]:
    """For the tokenizer, the tagger and the parser."""
    words = sum(len(sentence.tree) for sentence in sentences)
    return (
        "epochs=1",
        _TAGGER,
        f"{_PARSER};iterations=4;hidden_layer={64 if words < 50_000 else 128}",
    )


def _sample(sentences: list[conllu.Sentence]) -> list[conllu.Sentence]:
    words = sum(len(sentence.tree) for sentence in sentences)
    if words <= MOST_WORDS:
        return sentences
    return random.Random(0).sample(sentences, max(1, len(sentences) * MOST_WORDS // words))
