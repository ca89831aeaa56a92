import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plait.errors import PlaitError
from plait.formats.lines import read_lines, stream_lines


class Pipe(io.BytesIO):
    """Hands over its chunks one at a time, and shows which are still to come."""

    def __init__(self, chunks):
        self.waiting = list(chunks)

    def read1(self, size=-1):
        return self.waiting.pop(0) if self.waiting else b""


@pytest.mark.parametrize(
    ("content", "encoding", "lines"),
    [
        (b"", "utf-8", []),
        (b"\n", "utf-8", [""]),
        (b"a\n\nb", "utf-8", ["a", "", "b"]),
        (b"a\r\nb\r\n", "utf-8", ["a", "b"]),
        ("a\rb\u2028c\x85d\fe\n".encode(), "utf-8", ["a\rb\u2028c\x85d\fe"]),
        ("é\n".encode("utf-8-sig"), "utf-8", ["é"]),
        ("\ufeffé\r\n中\r\n".encode("utf-16-le"), "utf-8", ["é", "中"]),
        ("\ufeffé\n".encode("utf-16-be"), "windows-1252", ["é"]),
        (b"\xe9\n", "latin-1", ["é"]),
        ("ışık\n".encode("cp1254"), "windows-1254", ["ışık"]),
    ],
)
def test_lines_plain_and_gzipped(tmp_path, content, encoding, lines):
    (tmp_path / "a").write_bytes(content)
    (tmp_path / "a.gz").write_bytes(gzip.compress(content))
    assert read_lines(tmp_path / "a", encoding) == lines
    assert read_lines(tmp_path / "a.gz", encoding) == lines


@pytest.mark.parametrize(
    ("name", "content", "encoding", "message"),
    [
        ("a", b"one\ntwo\ncaf\xe9\n", "utf-8", r"a, line 3: .*--encoding"),
        ("a", b"line\n" * 100_000 + b"\xff", "utf-8", "line 100001:"),
        ("a", b"one\n\xc3", "utf-8", "line 2:"),
        ("a", "one\ntwo".encode("utf-16")[:-1], "utf-8", "line 2: this is not utf-16"),
        ("a", b"one", "klingon", "--encoding klingon is unknown"),
        ("a.gz", gzip.compress(b"one\n" * 99)[:-9], "utf-8", "a.gz: .*gzip"),
        ("a.gz", b"one\n", "utf-8", "a.gz: .*gzip"),
    ],
    ids=["latin", "late", "cut-character", "cut-utf-16", "unknown", "cut-gzip", "not-gzip"],
)
def test_unreadable_files_are_named(tmp_path, name, content, encoding, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PlaitError, match=message):
        read_lines(tmp_path / name, encoding)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(PlaitError, match="absent"):
        read_lines(tmp_path / "absent")


@pytest.mark.parametrize("first", ["", "a", "longer"])
def test_a_line_is_yielded_before_the_next_arrives(first):
    pipe = Pipe([f"{first}\n".encode(), b"later\n"])
    assert next(stream_lines(pipe, "pipe")) == [first]
    assert pipe.waiting == [b"later\n"]


@given(
    lines=st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\n"))),
    codec=st.sampled_from(["utf-8-sig", "utf-16"]),
    size=st.integers(1, 9),
)
def test_chunk_boundaries_do_not_matter(lines, codec, size):
    content = "".join(line + "\r\n" for line in lines).encode(codec)
    pipe = Pipe(content[start : start + size] for start in range(0, len(content), size))
    assert [line for chunk in stream_lines(pipe, "pipe") for line in chunk] == lines
