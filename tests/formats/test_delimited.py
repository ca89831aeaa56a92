import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plait.errors import PlaitError
from plait.text.cleaning import normalize

PAIRS = [("Ja, gut", "Yes, fine"), ("Nein", "No")]
BODY = "Ja, gut\tYes, fine\nNein\tNo\n"
SWAPPED = "Yes, fine\tJa, gut\nNo\tNein\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", BODY),
        ("a.tsv", "de\ten\n" + BODY),
        ("a.tsv", "Source\tTarget\n" + BODY),
        ("a.tsv", "EN-us\tde_DE\n" + SWAPPED),
        ("a.tsv", "English\tDeutsch\n" + SWAPPED),
        ("a.tsv", "tgt\tsrc\n" + SWAPPED),
        ("a.tsv", "Source (en)\tTarget (de)\n" + SWAPPED),
        ("a.tsv", "My phrases\n\nde\ten\n\t\n" + BODY + "\n"),
        ("a.tsv", "de\ten\nJa, gut\tYes, fine\nde\ten\nNein\tNo\n"),
        ("a.tsv", "source\ten\tfr\tde\nweb\tYes, fine\tOui\tJa, gut\nbook\tNo\tNon\tNein\n"),
        ("a.tsv", "1\tJa, gut\t7\tYes, fine\n2\tNein\t8\tNo\n"),
        ("a.tsv", "Ja, gut\tYes, fine\t\nNein\tNo\t\n"),
        ("a.tsv", '"de"\t"en"\n"Ja, gut"\t"Yes, fine"\n"Nein"\t"No"\n'),
        ("news.de-en.tsv", BODY),
        ("news.en-de.tsv", SWAPPED),
        ("English to German.tsv", SWAPPED),
        ("tm_en-US_de-DE.tsv", SWAPPED),
        ("Deutsch.txt", BODY),
        ("a.tsv", '"Ja,\ngut"\t"Yes,\n\nfine"\nNein\tNo\n'),
        ("a.tsv", 'Ja, gut\t"Yes,\nfine"\nNein\tNo\n'),
        ("deu.txt", "Yes, fine\tJa, gut\tCC-BY 2.0 #1 (ann)\nNo\tNein\tCC-BY 2.0 #2 (bo)\n"),
        ("a.csv", '"Ja, gut","Yes, fine"\nNein,No\n'),
        ("a.csv", 'de, en\n"Ja, gut", "Yes, fine"\nNein, No\n'),
        ("a.csv", "Ja, gut;Yes, fine\r\nNein;No\r\n"),
        ("a.csv", "Phrases, 2nd draft;\n;\nGerman;English\nJa, gut;Yes, fine\nNein;No\n"),
        ("a.csv", "sep=|\nJa, gut|Yes, fine\nNein|No\n"),
        ("a.csv", ',de,en\n0,"Ja,\ngut","Yes,\rfine"\n1,Nein,No\n'),
        ("a.csv", BODY),
    ],
)
def test_every_layout_gives_the_same_pairs(read, name, text):
    assert read(name, text) == (PAIRS, [])


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ('"Warte, rief sie.\t"Wait\nJa\tYes', [('"Warte, rief sie.', '"Wait'), ("Ja", "Yes")]),
        ('"Ja."\t"Yes."', [('"Ja."', '"Yes."')]),
        ('"Sag ""nein""."\tSay "" twice', [('Sag "nein".', 'Say "" twice')]),
        ('Ja\t"Yes\nnein"\tno"', [("Ja", '"Yes'), ('nein"', 'no"')]),
        ('Ja\t"Yes\nNein\nSo\tSo', [("Ja", '"Yes'), ("Nein", ""), ("So", "So")]),
        ('"Ja, gut"\t"Yes, fine"\nNein\tNo\n' * 2, PAIRS * 2),  # as Excel saves text
        ('"A, b"\t"C, d"\n' * 2 + BODY, [('"A, b"', '"C, d"')] * 2 + PAIRS),
        ("Deutsch\tGerman", [("Deutsch", "German")]),
        ("Quelle\tSource", [("Quelle", "Source")]),
        ("eins\rzwei\tone\u2028two\n", [("eins zwei", "one two")]),
        ("\tYes\nNein\nJa\tYes", [("", "Yes"), ("Nein", ""), ("Ja", "Yes")]),
    ],
)
def test_tsv_text_is_taken_as_written(read, text, pairs):
    assert read("a.tsv", text) == (pairs, [])


@pytest.mark.parametrize(
    ("name", "text", "flaw"),
    [
        ("a.tsv", BODY + "Guten\tTag\tHello\n", (3, "more columns than the other rows")),
        ("a.tsv", BODY + "Na?\t#NAME?\n", (3, "a date, number or error in place of text")),
        ("a.tsv", "Exported\tMonday\nde\ten\n" + BODY, (1, "above the header row")),
        (
            "a.csv",
            '"Ja,\ngut","Yes, fine"\nNein,No\nAch, so,I see\n',
            (4, "more columns than the other rows"),
        ),
    ],
)
def test_doubtful_rows_are_set_aside(read, name, text, flaw):
    assert read(name, text) == (PAIRS, [flaw])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tsv", "Ja\nNein\n", "line 1: there is only one column"),
        ("a.tsv", "Ja\tYes\tOui\nNein\tNo\tNon\n", "which two of the 3 columns"),
        ("a.tsv", "\nEnglish\tFrench\n" + BODY, r"line 2: the headings \(English, French\)"),
        ("a.tsv", "Spanish\tFrench\n" + BODY, "Head the two columns de and en"),
        ("a.tsv", "de\ten\ten\nJa\tYes\tYeah\n", "one column for each language"),
        ("a.tsv", "de\ten\n1\tJa\tYes\n2\tNein\tNo\n", "more columns than this header"),
        ("a.tsv", BODY.replace("\n", "\r"), "lone CR"),
        ("a.tsv", BODY.encode("utf-16-le").decode(), "line 1: .*--encoding utf-16le"),
        ("a.csv", 'de,en\nJa,Yes\n"Warte,Wait\nNein,No\n', "line 3: a cell does not end"),
    ],
)
def test_doubt_is_named(read, name, text, message):
    with pytest.raises(PlaitError, match=message):
        read(name, text)


SENTENCES = st.text(" ab中,;\t\"'\r\n\u2028").map(lambda text: text + "x")


@given(
    pairs=st.lists(st.tuples(SENTENCES, SENTENCES)),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_csv_reads_back(read, pairs, delimiter, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows([("de", "en"), *pairs])
    assert read("a.csv", text.getvalue()) == ([tuple(map(normalize, p)) for p in pairs], [])
