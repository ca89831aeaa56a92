import contextlib
import random
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from plait.errors import PlaitError
from plait.smt.model import NGRAMS, RULES, WORDS
from plait.smt.system import LONGEST, StatisticalSystem
from plait.system import Machine
from plait.text.slots import SLOTS


def reopened(system, folder, changes=(), threads=1):
    for name, content in (system.files() | dict(changes)).items():
        (folder / name).write_bytes(content)
    return StatisticalSystem.load(folder, system.recipe, Machine(threads))


@pytest.mark.parametrize("beam", [None, 1, 4])
def test_it_reorders_and_writes_as_the_corpus_does(system, animals, beam):
    found = system.translate(animals.unseen.source, beam)
    # A gap can take a whole clause, and "le X rouge" then colours the wrong animal.
    allowed = 0 if system.recipe.rules == "phrases" else 2
    assert sum(map(str.__ne__, found, animals.unseen.target, strict=True)) <= allowed


def test_unknown_words_pass_through_and_lower_the_confidence(system):
    [known], [unknown] = system.propose(["Le chat voit le loup !", "Le chat voit Zoé et xyz !"])
    assert unknown.text == "The cat sees Zoé et xyz!"
    assert unknown.confidence < known.confidence


@given(
    st.lists(st.sampled_from(["le", "chat", "rouge", "voit", "!", "7", "12", *SLOTS]), max_size=14)
)
def test_slots_and_numbers_come_through_once(system, words):
    def members(text):
        return sorted(c for c in text if c in SLOTS or c.isdigit())

    for candidate in system.propose([" ".join(words)], count=5)[0]:
        assert members(candidate.text) == members("".join(words))


def test_candidates_are_distinct_and_best_first(system, animals):
    lines, beam = animals.unseen.source, 20  # the toy's runners-up are far behind
    for line, candidates in zip(lines, system.propose(lines, beam, count=4), strict=True):
        texts, confidences = zip(*candidates, strict=True)
        assert texts[0] == system.translate([line])[0]
        assert 1 < len(set(texts)) == len(texts) <= 4
        assert (
            confidences[0] <= 1
            and sorted(confidences)[::-1] == list(confidences)
            and confidences[-1] >= 0
        )


def test_blank_and_huge_lines(system):
    numbers = " ".join(map(str, range(2 * LONGEST + 1)))
    blank, space, huge = system.translate(["", " \t", numbers], beam=1)
    assert (blank, space, sorted(huge.split())) == ("", "", sorted(numbers.split()))
    assert system.translate([]) == []
    with pytest.raises(PlaitError, match="from 1 to 100"):
        system.translate(["a"], beam=0)


def test_saving_threads_and_batches_change_nothing(system, animals, tmp_path):
    lines, other = animals.unseen.source, reopened(system, tmp_path, threads=3)
    assert other.propose(lines, count=3) == [system.propose([line], count=3)[0] for line in lines]
    assert other.files() == system.files()


@pytest.mark.parametrize("name", [WORDS, RULES, NGRAMS])
def test_a_file_cut_short_is_refused(system, tmp_path, name):
    with pytest.raises(ValueError, match="malformed"):
        reopened(system, tmp_path, {name: system.files()[name][:-9]})


@pytest.mark.parametrize("name", [RULES, NGRAMS])
def test_damaged_arrays_are_refused_or_harmless(system, animals, tmp_path, name):
    chance, arrays = random.Random(0), safetensors.numpy.load(system.files()[name])

    def opened(key, array):
        return reopened(system, tmp_path, {name: safetensors.numpy.save(arrays | {key: array})})

    for key, array in sorted(arrays.items()):
        for misshapen in array[:-1], array[:0], array[None], np.array(1):
            with pytest.raises(ValueError, match="malformed"):
                opened(key, misshapen)
        for value in -1, 0, 1, 2, 5, 40, 2**31 - 1:
            changed = array.astype(np.int64 if array.dtype.kind == "u" else array.dtype)
            changed.flat[chance.randrange(array.size)] = value
            with contextlib.suppress(ValueError):
                assert len(opened(key, changed).propose(animals.unseen.source[:5], 1, 2)) == 5


@pytest.mark.parametrize(("key", "value"), [("symbols", 10**6), ("symbols", 0), ("symbols", 6)])
def test_a_rule_that_would_lead_search_astray_is_refused(system, tmp_path, key, value):
    arrays = safetensors.numpy.load(system.files()[RULES])
    arrays[key] = arrays[key].astype(np.int32)
    arrays[key][arrays[key].argmax()] = value
    with pytest.raises(ValueError, match="rule"):
        reopened(system, tmp_path, {RULES: safetensors.numpy.save(arrays)})


def test_torch_is_not_imported():
    script = "import sys, plait.smt.learner; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
