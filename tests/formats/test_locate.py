from pathlib import Path

import pytest

from plait.errors import PlaitError
from plait.formats.locate import Part, locate
from plait.formats.rows import Request


def find(folder, files, name, notes):
    for file in files.split():
        (folder / file).touch()
    parts = locate(folder / name, Request("de", "en"), notes)
    return [" ".join(file.name for file in part.files) for part in parts]


@pytest.mark.parametrize(
    ("files", "name", "part"),
    [
        ("a.de a.en a.fr a.origin", "a", "a.de a.en"),
        ("a.de.gz a.en a.en.gz", "a", "a.de.gz a.en"),
        ("a.v2.en-de.de a.v2.en-de.en a.de a.en", "a.v2.en-de", "a.v2.en-de.de a.v2.en-de.en"),
        ("a.de a.en.gz", "a.en.gz", "a.de a.en.gz"),
        ("a.deu a.EN-us", "a", "a.deu a.EN-us"),
        ("a.de.txt a.en.txt", "a.de.txt", "a.de.txt a.en.txt"),
        ("a.src a.tgt", "a", "a.src a.tgt"),
        ("a.tsv.gz", "a", "a.tsv.gz"),
        ("a.CSV a.de a.en", "a.CSV", "a.CSV"),
    ],
)
def test_names(tmp_path, files, name, part):
    assert find(tmp_path, files, name, []) == [part]


def test_a_folder_notes_what_it_passes_over(tmp_path):
    files = "a.de a.en a.origin.gz b.po c.de notes.pdf README.txt ._b.po m.rejects.jsonl"
    files += " ~$b.xlsx .~lock.b.ods# _new.tsv licence-terms.tmx"
    notes = []
    assert find(tmp_path, files, ".", notes) == [
        "_new.tsv",
        "a.de a.en",
        "b.po",
        "licence-terms.tmx",
    ]
    assert notes == [f"Not read in {tmp_path}: c.de, notes.pdf."]


@pytest.mark.parametrize(
    ("files", "name", "message"),
    [
        ("", "absent/a", "no such corpus. A corpus is a.de with a.en"),
        ("a.de a.fr", "a", "found only a.de, a.fr"),
        ("a.de", "a.de", "A corpus is a.de with a.en"),
        ("a.docx", "a.docx", r"\.tsv \.txt \.csv \.jsonl \.po"),
        ("README.md", ".", "holds no corpus"),
    ],
)
def test_mistakes_are_named(tmp_path, files, name, message):
    with pytest.raises(PlaitError, match=message):
        find(tmp_path, files, name, [])


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("train.de.gz", "train"),
        ("latest-devices.tsv", "train"),
        ("Dev.de", "dev"),
        ("news_valid.jsonl.gz", "dev"),
        ("flores-devtest.de", "test"),
        ("newstest2019.de", "test"),
        ("TestData.xlsx", "test"),
        ("held-out.tsv", "test"),
        ("myDevSet.csv", "dev"),
        ("devşirme.tsv", "train"),
    ],
)
def test_roles(name, role):
    assert Part((Path(name),)).role == role
