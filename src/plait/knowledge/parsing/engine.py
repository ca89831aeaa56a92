"""UDPipe's library, which only ever runs in other processes.

It holds the interpreter's lock, ignores Ctrl-C, writes to standard error, and trusts its files.
"""

import multiprocessing
import os
import signal
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

import loky
from ufal import udpipe

from plait.text.trees import Multiword, Tree, joined

CRASH = loky.BrokenProcessPool

_model: Any = None  # a worker's own


def workers(count: int, model: bytes = b"") -> Any:
    """A pool whose processes can run `parse` with this model, or `train`."""
    return loky.ProcessPoolExecutor(count, initializer=_start, initargs=(os.getpid(), model))


@contextmanager
def using(pool: Any) -> Iterator[None]:
    """Lets the block give the pool work, and ends the workers at once if it fails or is stopped."""
    process = multiprocessing.current_process()
    # Python forbids a daemon to have children for fear of orphans, but these follow their parent.
    if is_daemon := process.daemon:
        process.daemon = False
    try:
        yield
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
    finally:
        if is_daemon:
            process.daemon = True


def _start(parent: int, model: bytes) -> None:
    global _model
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C stops
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()
    if model:
        with tempfile.TemporaryDirectory() as folder:  # it loads only from a file
            (path := Path(folder, "model")).write_bytes(model)
            _model = udpipe.Model.load(str(path))


def _follow(parent: int) -> None:
    """A parent that is killed cannot end its workers."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def parse(pieces: Sequence[str]) -> list[Tree]:
    """A tree for each. A model that is not fit for that raises `ValueError`."""
    if _model is None:
        raise ValueError("it is not a whole UDPipe model")
    if (tokenizer := _model.newTokenizer(udpipe.Model.TOKENIZER_PRESEGMENTED)) is None:
        raise ValueError("the model has no tokenizer")
    return [joined(_trees(tokenizer, piece)) for piece in pieces]


def _trees(tokenizer: Any, text: str) -> Iterator[Tree]:
    for sentence in _sentences(tokenizer, text):
        error = udpipe.ProcessingError()
        _model.tag(sentence, udpipe.Model.DEFAULT, error)  # a model may have no tagger
        if not _model.parse(sentence, udpipe.Model.DEFAULT, error):
            raise ValueError("the model has no parser")
        words = list(sentence.words)[1:]  # after the root
        yield Tree(
            tuple(word.form for word in words),
            tuple(word.head for word in words),
            tuple(word.deprel for word in words),
            tuple(Multiword(m.idFirst, m.idLast, m.form) for m in sentence.multiwordTokens),
        )


def _sentences(reader: Any, text: str) -> Iterator[Any]:
    reader.setText(text)
    error = udpipe.ProcessingError()
    while reader.nextSentence(sentence := udpipe.Sentence(), error):
        yield sentence
    if error.occurred():
        raise ValueError(error.message)


def train(treebank: str, parts: Sequence[str | bytes]) -> bytes:
    """A model from CoNLL-U text, or else `ValueError`.

    Its tokenizer, tagger and parser are each given as options, or as a model to take it from.
    """
    sentences, error = udpipe.Sentences(), udpipe.ProcessingError()
    for sentence in _sentences(udpipe.InputFormat.newConlluInputFormat(), treebank):
        sentences.append(sentence)
    # Options cannot quote a path, so the files get plain names in the current folder.
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        options = []
        for at, part in enumerate(parts):
            if isinstance(part, bytes):
                Path(str(at)).write_bytes(part)
            options.append(part if isinstance(part, str) else f"from_model=file:{at}")
        model: bytes = udpipe.Trainer.train(
            "morphodita_parsito", sentences, udpipe.Sentences(), *options, error
        )
    if error.occurred():
        raise ValueError(error.message)
    return model
