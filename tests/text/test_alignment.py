import math
import random
import subprocess
import sys
from unittest import mock

import pytest

from plait.text import alignment
from plait.text.alignment import LONGEST, align


def swapped_pairs(count, words):
    """The target is the source in capitals, with its first two words swapped."""
    chance = random.Random(0)
    source = [chance.sample(words, chance.randint(3, 6)) for _ in range(count)]
    return source, [[word.upper() for word in (b, a, *rest)] for a, b, *rest in source]


@pytest.mark.parametrize(
    "words",
    [list("abcdefghijkl"), ["NULL", "UNKNOWN_WORD", "<UNUSED_WORD>", "", "a b", "\0", "\ud800"]],
)
def test_crossing_links_are_found_quietly(words, capfd):
    source, target = swapped_pairs(200, words)
    for sentence, links in zip(source, align(source, target, 1), strict=True):
        assert links.tolist() == [[0, 1], [1, 0], *([i, i] for i in range(2, len(sentence)))]
    assert capfd.readouterr() == ("", "")


def test_links_are_cached_unless_they_were_hurried(monkeypatch):
    pairs, spy = swapped_pairs(50, list("stuvwxyz")), mock.Mock(wraps=alignment._one_way)
    monkeypatch.setattr(alignment, "_one_way", spy)
    assert all(map(len, align(*pairs, 1, seconds=0)))
    whole, again = ([links.tolist() for links in align(*pairs, 1, s)] for s in (math.inf, 0))
    assert (again, spy.call_count) == (whole, 4)


def test_threads_do_not_change_the_links(monkeypatch, tmp_path):
    monkeypatch.setattr(alignment, "_WORTH_A_PROCESS", 1)
    chance = random.Random(1)
    source, target = ([chance.choices("abcdef", k=5) for _ in range(40)] for _ in range(2))
    one = [links.tolist() for links in align(source, target, 1)]
    monkeypatch.setenv("PLAIT_CACHE", str(tmp_path))
    assert [links.tolist() for links in align(source, target, 2)] == one


def test_empty_and_overlong_pairs_have_no_links():
    source, target = swapped_pairs(200, list("abcdefgh"))
    odd = [[], ["a"], ["a"] * (LONGEST + 1)], [["A"], [], ["A"]]
    links = align(odd[0] + source, odd[1] + target, 2)
    assert [pair.shape for pair in links] == [(0, 2)] * 3 + [(len(words), 2) for words in source]
    assert align([["a"]], [["A"]], 2)[0].tolist() in ([], [[0, 0]])
    assert align([], [], 2) == []
    assert align([[]], [[]], 2)[0].shape == (0, 2)


def test_torch_is_not_imported():
    script = "import sys, plait.text.alignment; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
