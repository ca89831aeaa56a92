import json
import subprocess
import sys

import openpyxl
import pytest

from plait.api.training.corpora import prepare
from plait.errors import PlaitError
from plait.text.folding import fold


def numbered(count, start=0):
    return [(f"Satz {number}", f"Line {number}") for number in range(start, start + count)]


def write(prefix, pairs):
    for language, side in zip(("de", "en"), zip(*pairs, strict=True), strict=True):
        text = "".join(f"{line}\n" for line in side)
        prefix.with_name(f"{prefix.name}.{language}").write_bytes(text.encode())
    return prefix


def pairs_of(corpus):
    return list(zip(corpus.source, corpus.target, strict=True))


def test_every_dropped_pair_is_counted_and_traced(tmp_path):
    first = write(tmp_path / "a", [("eins\rzwei", "one two"), ("", "=1+1"), ("Ja", "Yes")])
    second = tmp_path / "b.tsv"
    second.write_text("de\ten\nJa\tYes\nSichern\tSave file\nNEIN\tNope\nGut\tGood\n")
    dev = write(tmp_path / "d", [("Datei speichern.", "Save file."), ("Leer", "")])
    test = write(tmp_path / "t", [("Nein!", "No!")])

    prepared = prepare([first, second], dev, "de", "en", test=[test])
    prepared.write_rejects(tmp_path / "rejects")

    assert pairs_of(prepared.train) == [("eins zwei", "one two"), ("Ja", "Yes"), ("Gut", "Good")]
    assert pairs_of(prepared.dev) == [("Datei speichern.", "Save file.")]
    assert prepared.read == 7 == len(prepared.train) + sum(prepared.dropped.values())
    assert prepared.notes == ["Dropped from the dev set: 1 blank on one side."]
    rejects = list(map(json.loads, (tmp_path / "rejects").read_bytes().splitlines()))
    assert [(r["reason"], r["file"], r["line"], r["target"]) for r in rejects] == [
        ("blank on one side", f"{first}.de", 2, "=1+1"),
        ("duplicate", str(second), 2, "Yes"),
        ("also in the dev set", str(second), 3, "Save file"),
        ("also in the test set", str(second), 4, "Nope"),
        ("blank on one side", f"{dev}.de", 2, ""),
    ]


def test_unequal_files_are_refused_unless_the_surplus_is_blank(tmp_path):
    prefix = write(tmp_path / "a", numbered(299))
    source = tmp_path / "a.de"
    text = source.read_text()
    source.write_text(text + "\n \n")
    assert prepare([prefix], None, "de", "en").read == 299
    source.write_text(text + "Noch einer\n")
    with pytest.raises(PlaitError, match=r"a\.de has 300 lines but .*a\.en has 299"):
        prepare([prefix], None, "de", "en")


def test_a_split_shares_no_sentence_and_follows_the_seed(tmp_path):
    variants = [(de.upper() + "!", f"Other {en}") for de, en in numbered(100)]
    prefix = write(tmp_path / "a", numbered(100) + variants)
    first, again, other = (prepare([prefix], None, "de", "en", seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert first.dev != other.dev
    assert (len(first.train), len(first.dev)) == (180, 10)
    assert first.dropped == {"also in the dev set": 10}
    held_out = {fold(line, "de") for line in first.dev.source}
    assert held_out.isdisjoint(fold(line, "de") for line in first.train.source)


@pytest.mark.parametrize(
    ("dev", "train", "dev_pairs"),
    [
        (None, numbered(2, 30) + numbered(5), numbered(2, 10)),
        (".", numbered(2, 30) + numbered(5), numbered(2, 10)),
        ("dev", numbered(2, 30) + numbered(5), numbered(2, 10)),
        ("mine.en", numbered(5), numbered(2, 30)),
    ],
)
def test_held_out_files_in_a_folder_never_train(tmp_path, dev, train, dev_pairs):
    write(tmp_path / "train", numbered(5) + numbered(1, 10) + numbered(1, 20))
    write(tmp_path / "dev", numbered(2, 10))
    write(tmp_path / "test", numbered(2, 20))
    write(tmp_path / "mine", numbered(2, 30))
    prepared = prepare([tmp_path], dev and tmp_path / dev, "de", "en")
    assert (pairs_of(prepared.train), pairs_of(prepared.dev)) == (train, dev_pairs)
    assert any("test.de" in note and "out of training" in note for note in prepared.notes)


def test_a_folder_passes_over_files_in_other_languages(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"fr": "Oui", "en": "Yes"}\n')
    (tmp_path / "notes.txt").write_text("Collected in spring.\n")
    write(tmp_path / "b", numbered(30))
    prepared = prepare([tmp_path], None, "de", "en")
    assert (prepared.read, prepared.dropped) == (30, {})
    assert [note.startswith("Not read") for note in prepared.notes] == [True, True]


def write_book(path, **sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_folder_of_mixed_files(tmp_path):
    unit = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'.format
    (tmp_path / "a.tmx").write_text(f"<tmx><tu>{unit('en', 'One')}{unit('de', 'Eins')}</tu></tmx>")
    (tmp_path / "b.xlf").write_text(
        '<xliff srcLang="de" trgLang="en"><unit><segment><source>Zwei</source>'
        "<target>Two</target></segment></unit></xliff>"
    )
    write_book(tmp_path / "c.xlsx", Sheet1=[("English", "German"), ("Three", "Drei")])
    (tmp_path / "d.csv").write_text("de;en\nVier;Four\n")
    write(tmp_path / "dev", numbered(2))
    (tmp_path / "~$c.xlsx").write_text("Excel's lock")
    (tmp_path / "x.tmx").write_text(f"<tmx><tu>{unit('en', 'Six')}{unit('fr', 'Six')}</tu></tmx>")
    (tmp_path / "y.csv").write_text("es,fr\nSiete,Sept\n")
    write_book(tmp_path / "z.xlsx", Sheet1=[("English", "French"), ("Eight", "Huit")])

    prepared = prepare([tmp_path], None, "de", "en")

    assert prepared.train.source == ["Eins", "Zwei", "Drei", "Vier"]
    assert prepared.train.target == ["One", "Two", "Three", "Four"]
    assert (prepared.read, prepared.dropped) == (4, {})
    passed_over = " ".join(note for note in prepared.notes if note.startswith("Not read"))
    assert all(name in passed_over for name in ("x.tmx", "y.csv", "z.xlsx"))


@pytest.mark.parametrize("as_dev", [False, True])
def test_held_out_sheets_never_train(tmp_path, as_dev):
    sheets = {"News": numbered(6), "Dev": numbered(2, 10), "test set": numbered(2, 5)}
    book = write_book(tmp_path / "a.xlsx", **{k: [("de", "en"), *v] for k, v in sheets.items()})
    prepared = prepare([book], book if as_dev else None, "de", "en")
    assert (pairs_of(prepared.train), pairs_of(prepared.dev)) == (numbered(5), numbered(2, 10))
    prepared.write_rejects(tmp_path / "rejects")
    reject = json.loads((tmp_path / "rejects").read_text())
    assert (reject["file"], reject["sheet"], reject["line"]) == (str(book), "News", 7)


def test_a_test_file_named_outright_trains_once_with_a_note(tmp_path):
    write(tmp_path / "test", numbered(30))
    prepared = prepare(sorted(tmp_path.iterdir()), None, "de", "en")
    assert prepared.read == 30
    assert "named like a test set" in prepared.notes[0]


@pytest.mark.parametrize(
    ("corpus", "dev", "message"),
    [
        ("test", "test", "no pairs to train on. Dropped: 30 also in the dev set"),
        ("empty.tsv", None, "empty.tsv: there are no pairs to train on"),
        ("test", "empty.tsv", "empty.tsv: there are no pairs to validate on"),
        (".", None, r"no pairs to train on. Keeping .*test\.de"),
    ],
)
def test_having_nothing_left_is_explained(tmp_path, corpus, dev, message):
    write(tmp_path / "test", numbered(30))
    (tmp_path / "empty.tsv").touch()
    with pytest.raises(PlaitError, match=message):
        prepare([tmp_path / corpus], dev and tmp_path / dev, "de", "en")


@pytest.mark.parametrize(
    ("name", "source", "target", "read"),
    [("multi30k-de-en", "de", "en", 29_000), ("mixed-ug-zh", "ug", "zh", 8301)],
)
def test_clean_corpora_lose_almost_nothing(data, name, source, target, read):
    prepared = prepare([data / name], None, source, target)
    assert prepared.read == read
    assert len(prepared.train) > 0.999 * read


def test_torch_is_not_imported():
    code = "import sys, plait.api.training.corpora; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
