import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from plait.errors import PlaitError
from plait.knowledge.apertium import pipeline
from plait.knowledge.apertium.pipeline import Pipeline

CAT = ("cat",)


def is_alive(pid):
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.parametrize("before, after", [(0, 0), (1, 0), (0, 1), (1, 1)])
def test_a_crash_loses_only_its_segment(fake, before, after):
    stages = [CAT] * before + [fake] + [CAT] * after
    segments = ["a", "crash", "b", "crash", "crash", "c"]
    assert Pipeline(stages, 1).run(segments) == ["a", None, "b", None, None, "c"]


def test_a_hang_loses_only_its_segment(fake, monkeypatch):
    monkeypatch.setattr(pipeline, "PATIENCE", 1)
    assert Pipeline([CAT, fake, CAT], 1).run(["a", "hang", "b"]) == ["a", None, "b"]


def test_stages_that_cannot_start_are_an_error(posix):
    with pytest.raises(PlaitError, match=r"does not start \(cat\).*no-such-file"):
        Pipeline([("cat", "no-such-file")], 1).run(["a"])
    with pytest.raises(PlaitError, match="Cannot run no-such-program"):
        Pipeline([CAT, ("no-such-program",)], 1).run(["a"])


def test_full_pipes_do_not_block(fake):
    segments = ["é" * 500_000, "noisy", *map(str, range(2_000))]
    assert Pipeline([fake, CAT], 2).run(segments) == segments


def test_processes_are_kept_replaced_when_killed_and_end_with_the_object(fake):
    stages = Pipeline([fake], 1)
    [first] = stages.run(["pid"])
    assert stages.run(["pid"]) == [first]
    os.kill(int(first), signal.SIGKILL)
    [second] = stages.run(["pid"])
    assert is_alive(second) and not is_alive(first)
    del stages
    assert not is_alive(second)


def test_threads_share_a_bounded_number_of_copies(fake):
    stages = Pipeline([fake], 2)
    with ThreadPoolExecutor(8) as callers:
        answers = list(callers.map(lambda n: stages.run([str(n), "pid"]), range(100)))
    assert [answer[0] for answer in answers] == list(map(str, range(100)))
    assert len({answer[1] for answer in answers}) <= 2


def test_a_fork_starts_its_own_processes_and_all_end_with_python(fake):
    script = f"""
import os
from plait.knowledge.apertium.pipeline import Pipeline
stages = Pipeline([{fake!r}], 1)
print(*stages.run(["pid"]), flush=True)
if os.fork():
    os.wait()
print(*stages.run(["pid"]), flush=True)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    before, child, after = done.stdout.split()
    assert before == after != child
    assert not is_alive(before) and not is_alive(child)
