import gzip
import multiprocessing
import signal
import sys
import threading
import time

import pytest

from plait.errors import PlaitError
from plait.knowledge.parsing import training
from plait.knowledge.parsing.source import ParserSettings, build, identity
from plait.knowledge.parsing.udpipe import UDPipe
from plait.system import Machine
from plait.text.slots import NUMBER_SLOTS, OTHER_SLOTS
from plait.text.trees import Tree

ONE = Machine(1)
TEXT = "Vogel mag 3 Hund im Garten."
LABELS = "nsubj", "root", "nummod", "obj", "case", "det", "obl", "punct"


def trees(parser, lines):
    return [Tree.parse(line) for line in parser.translate(lines)]


def given(*paths):
    return ParserSettings(",".join(map(str, paths)))


def test_a_treebank_teaches_a_parser(parser):
    [tree] = trees(parser, [TEXT])
    assert (tree.heads, tree.labels) == ((2, 0, 4, 2, 7, 7, 2, 2), LABELS)
    assert tree.tokens()[4] == "im"


def test_slots_are_parsed_as_a_name_and_a_number(parser):
    text = f"{OTHER_SLOTS[2]} mag {NUMBER_SLOTS[1]} Hund im Garten."
    [tree] = trees(parser, [text])
    assert tree.labels == LABELS and tree.spans(text)[:3] == [(0, 1), (2, 5), (6, 7)]


def test_a_line_is_always_one_tree(parser):
    lines = [
        "",
        " \t",
        "\0",
        "A.\n\nB. C!",
        "<b>a</b> {x} \ud800 \0 b",
        "x" * 2500,
        f"{TEXT} " * 90,
    ]
    found = trees(parser, lines)
    assert [tree.heads.count(0) for tree in found] == [0, 0, 0, 1, 1, 1, 1]
    assert "".join(found[-1].tokens()) == lines[-1].replace(" ", "")
    assert parser.translate([]) == []


def test_many_workers_keep_the_order(parser):
    lines = [TEXT.replace("3", str(n)) for n in range(100)]
    assert [tree.forms[2] for tree in trees(parser, lines)] == list(map(str, range(100)))


def test_a_forked_daemon_parses_and_ends(parser):
    expected = parser.translate([TEXT])
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(parser.translate([TEXT]) != expected), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0 and parser.translate([TEXT]) == expected


def test_training_is_silent_and_happens_once(treebank, quickly, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("PLAIT_CACHE", str(tmp_path / "cache"))
    said = []
    first = build(given(treebank), None, ONE, said.append)
    # The same sentences, saved another way in a folder whose test set must be left alone.
    (tmp_path / "x-ud-dev.conllu.gz").write_bytes(gzip.compress(treebank.read_bytes()))
    (tmp_path / "x-ud-test.conllu").write_text("broken")
    assert build(given(tmp_path), None, ONE, said.append).recipe == first.recipe
    assert len(said) == 1 and capfd.readouterr() == ("", "")
    [kept] = (tmp_path / "cache").glob("*.udpipe")
    kept.write_bytes(b"damaged")
    assert build(given(treebank), None, ONE).recipe == first.recipe


def test_ctrl_c_ends_training_at_once(treebank, monkeypatch):
    monkeypatch.setattr(training, "options", lambda _: ("epochs=1000", "none", "none"))
    before, start = set(multiprocessing.active_children()), time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        build(given(treebank), None, ONE, lambda _: threading.Timer(1, interrupt).start())
    assert time.monotonic() - start < 30 and set(multiprocessing.active_children()) <= before


def test_a_stopped_training_keeps_its_finished_parts(treebank, quickly, tmp_path, monkeypatch):
    monkeypatch.setenv("PLAIT_CACHE", str(tmp_path))
    keep, kept = training._keep, []

    def keep_and_stop_once(model, path):
        keep(model, path)
        kept.append(path.suffix)
        if len(kept) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "_keep", keep_and_stop_once)
    with pytest.raises(KeyboardInterrupt):
        build(given(treebank), None, ONE)
    assert trees(build(given(treebank), None, ONE), [TEXT])[0].labels == LABELS
    assert sorted(kept) == [".tagger", ".tokenizer", ".udpipe"]


def interrupt():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


def test_a_saved_parser_opens_unless_it_has_changed(parser, tmp_path):
    [(name, model)] = parser.files().items()
    (path := tmp_path / name).write_bytes(model)
    assert UDPipe.load(tmp_path, parser.recipe, ONE).translate([TEXT]) == parser.translate([TEXT])
    assert build(given(path), None, ONE).recipe == parser.recipe
    name = identity(given(path), None)
    path.write_bytes(model[:-1] + b"?")
    assert identity(given(path), None) != name
    with pytest.raises(ValueError, match="has changed"):
        UDPipe.load(tmp_path, parser.recipe, ONE)


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_damaged_model_is_a_message(parser, tmp_path, kept):
    [model] = parser.files().values()
    (path := tmp_path / "cut.udpipe").write_bytes(model[: int(kept * len(model))])
    with pytest.raises(PlaitError, match=r"cut\.udpipe: it is not a whole UDPipe model"):
        build(given(path), None, ONE)


def test_a_worker_that_dies_is_a_message_and_is_replaced(parser):
    for worker in parser._pool._processes.copy().values():
        worker.terminate()
        worker.join()
    with pytest.raises(PlaitError, match="crashed"):
        parser.translate([TEXT])
    assert trees(parser, [TEXT])[0].labels == LABELS


def test_what_is_no_parser_is_refused(treebank, tmp_path):
    with pytest.raises(PlaitError, match=r"has no \.conllu file"):
        build(given(tmp_path), None, ONE)
    (tmp_path / "x-ud-test.conllu").touch()
    with pytest.raises(PlaitError, match="only a test set"):
        build(given(tmp_path), None, ONE)
    with pytest.raises(PlaitError, match="there is no 'absent'"):
        build(given(treebank, "absent"), None, ONE)
    with pytest.raises(PlaitError, match="one UDPipe model"):
        build(given(treebank, __file__), None, ONE)
