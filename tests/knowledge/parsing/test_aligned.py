import pytest

from plait.errors import PlaitError
from plait.formats import conllu
from plait.knowledge.parsing.aligned import column
from plait.knowledge.parsing.source import ParserSettings, aligned_files


@pytest.fixture
def texts(treebank):
    return [sentence.text for sentence in conllu.read(treebank)]


def test_trees_go_with_the_rows_that_are_not_blank(treebank, texts):
    lines = [sentence.tree.line() for sentence in conllu.read(treebank)]
    rows = [texts[0].upper(), " ", f"„{texts[1]}“", *texts[2:], ""]
    assert column(treebank, rows, "the corpus") == [lines[0], "", *lines[1:], ""]


def test_a_mismatch_names_the_sentence(treebank, texts):
    with pytest.raises(
        PlaitError, match=r"sentence s2: .* row 3 of it, 'Neu\.'.\n.*60 trees for 61"
    ):
        column(treebank, [*texts[:2], "Neu.", *texts[2:]], "it")
    with pytest.raises(PlaitError, match=r"sentence s59: .* after the end"):
        column(treebank, texts[:-1], "it")
    with pytest.raises(PlaitError, match="without a tree for row 61"):
        column(treebank, [*texts, "Neu."], "it")
    with pytest.raises(PlaitError, match=r"sentence s0: .*\nParse each line"):
        column(treebank, texts[::-1], "it")


def test_a_second_file_is_the_dev_sets(treebank):
    def files(count):
        return aligned_files(ParserSettings(",".join([str(treebank)] * count), "aligned"))

    assert (files(1), files(2)) == ((treebank, None), (treebank, treebank))
    with pytest.raises(PlaitError, match="at most one"):
        files(3)
