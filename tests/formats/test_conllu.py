import gzip
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plait.errors import PlaitError
from plait.formats import conllu
from plait.formats.lines import iter_lines
from plait.text.trees import Multiword, Tree


def row(index, form, head="_", label="_", misc="_"):
    return f"{index}\t{form}\t_\t_\t_\t_\t{head}\t{label}\t_\t{misc}\n"


SAMPLE = (
    "# newdoc\n# sent_id = a1\n# text = Grüße = gut\n"
    + (row(1, "Grüße", 3, "nsubj") + row(2, "=", 3, "cop") + row(3, "gut", 0, "root") + "\n")
    + (row("1-2", "Im") + row(1, "In", 3, "case") + row(2, "dem", 3, "det"))
    + (row(3, "#", 0, "root", "Gloss=x|SpaceAfter=No") + row("3.1", "ist"))
    + (row(4, "10  000", 3, "nmod:poss") + row(5, "_", 3, "punct") + "\n")
)


def read(tmp_path, content, name="a.conllu"):
    (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return conllu.read(path)


def test_ranges_and_empty_nodes_are_read(tmp_path):
    first, second = read(tmp_path, SAMPLE)
    assert (first.id, first.text, first.tree.heads) == ("a1", "Grüße = gut", (3, 3, 0))
    assert (second.id, second.text, second.line) == ("2", "Im #10 000 _", 8)
    assert second.tree == Tree(
        ("In", "dem", "#", "10 000", "_"),
        (3, 3, 0, 3, 3),
        ("case", "det", "root", "nmod:poss", "punct"),
        (Multiword(1, 2, "Im"),),
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conllu.gz", gzip.compress(SAMPLE.encode(), mtime=0)),
        ("utf16", SAMPLE.encode("utf-16")),
        ("windows", SAMPLE.replace("\n", "\r\n").encode("utf-8-sig")),
        ("decomposed", unicodedata.normalize("NFD", SAMPLE)),
        ("unfinished", SAMPLE.rstrip()),
        ("spreadsheet", SAMPLE.replace("\n\n", "\n\t\t\t\n\n") + "# the end\n"),
        ("joined", SAMPLE.replace("\n\n", "\n\n\ufeff")),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_saving_changes_nothing(tmp_path, name, content):
    assert [s[:3] for s in read(tmp_path, content, name)] == [s[:3] for s in read(tmp_path, SAMPLE)]


@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        (row(1, "a", 0) + row(2, "b", 3) + row(3, "c", 2), "cycle through word 2"),
        (row(1, "a", 1), "cycle through word 1"),
        (row(1, "a", 0) + row(2, "b", 0), "words 1 and 2 are both roots"),
        (row(1, "a", 0) + row(2, "b", 9), "head of word 2 is not one of the 2 words"),
        (row(1, "a"), "head of word 1 is '_'"),
        (row(1, "a", 0) + row(1, "b", 0), "word 2 is numbered 1"),
        (row("1-3", "ab") + row(1, "a", 0) + row(2, "b", 1), "range 1-3"),
        (row("x", "a", 0), "not a valid ID"),
        (row(1, "", 0), "FORM or DEPREL is empty"),
        (row(1, "a", 0, ""), "FORM or DEPREL is empty"),
        (row("1.1", "a"), "no words"),
        ("1\ta\t_\n", "3 columns"),
        ("Just text.\n", "column"),
    ],
)
def test_a_broken_tree_is_named(tmp_path, rows, fault):
    with pytest.raises(PlaitError, match=f"a.conllu, line 16, sentence bad: .*{fault}"):
        read(tmp_path, f"{SAMPLE}# sent_id = bad\n{rows}")


def test_another_encoding_is_named_by_its_line(tmp_path):
    with pytest.raises(PlaitError, match=r"a\.conllu, line 3: CoNLL-U must be UTF-8"):
        read(tmp_path, SAMPLE.encode("cp1252"))
    with pytest.raises(PlaitError, match="line 3: CoNLL-U must be UTF-8"):  # as it is streamed
        list(conllu.sentences(iter_lines(tmp_path / "a.conllu"), "a.conllu"))


def test_a_folders_treebanks_leave_out_hidden_files(tmp_path):
    for name in "b.conll", "a.CONLLU.gz", "._b.conll", "LICENSE.txt":
        (tmp_path / name).touch()
    assert [path.name for path in conllu.within(tmp_path)] == ["a.CONLLU.gz", "b.conll"]


def test_an_empty_file_is_refused(tmp_path):
    with pytest.raises(PlaitError, match="no sentences"):
        read(tmp_path, "# nothing\n")


@given(st.integers(0, len(SAMPLE)), st.integers(0, 4), st.text("\t\n 019-._#=²", max_size=3))
def test_damage_gives_trees_or_a_message(at, length, new):
    damaged = SAMPLE[:at] + new + SAMPLE[at + length :]
    try:
        found = list(conllu.sentences(damaged.split("\n"), "file"))
    except PlaitError as error:
        assert str(error).startswith("file, line ")
    else:
        assert all(sentence.tree.heads.count(0) == 1 for sentence in found)


def test_old_mac_line_ends_are_named(tmp_path):
    with pytest.raises(PlaitError, match="lines end in CR"):
        read(tmp_path, SAMPLE.replace("\n", "\r"))
