import datetime
import io
import struct
import zipfile
import zlib
from xml.sax.saxutils import escape

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plait.errors import PlaitError
from plait.formats.rows import NOT_TEXT, Request
from plait.formats.sheets import find_sheets
from plait.formats.wordlist import AnyLanguages, read_entries
from plait.text.cleaning import normalize

PAIRS = [("Ja", "Yes"), ("Guten Tag", "Good day"), ("Danke", "Thanks")]
HEADED = [("de", "en"), *PAIRS]
SHEET = "xl/worksheets/sheet1.xml"


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def xlsx(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "Hidden" else "visible"
        for cells in rows:
            sheet.append(cells)
    book.save(file := io.BytesIO())
    return file.getvalue()


def xlsx_of(rows, prolog=""):
    """A workbook whose sheet holds this XML."""
    with zipfile.ZipFile(io.BytesIO(xlsx(Sheet=[]))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    sheet = f'<worksheet xmlns="{space}"><dimension ref="A1"/><sheetData>{rows}</sheetData>'
    return zipped(members | {SHEET: f"{prolog}{sheet}</worksheet>"})


def inline(place, text):
    return f'<c r="{place}" t="inlineStr"><is><t>{text}</t></is></c>'


def cell(text, attributes=""):
    paragraph = f"<text:p>{text}</text:p>" if text else ""
    return f"<table:table-cell {attributes}>{paragraph}</table:table-cell>"


def row(*cells, times=1):
    repeat = f'table:number-rows-repeated="{times}"'
    return f"<table:table-row {repeat}>{''.join(cells)}</table:table-row>"


def ods_of(prolog="", **sheets):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "style", "table", "text")
    )
    calc = 'xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"'
    # LibreOffice fills a formatted sheet to its last row and column.
    rest = row(cell("", 'table:number-columns-repeated="16384"'), times=1_048_000)
    tables = "".join(
        f'<table:table table:name="{name}" table:style-name="{name}">{rows}{rest}</table:table>'
        for name, rows in sheets.items()
    )
    content = f"""{prolog}<office:document-content {spaces} {calc}><office:automatic-styles>
      <style:style style:name="Hidden"><style:table-properties table:display="false"/></style:style>
      </office:automatic-styles><office:body><office:spreadsheet>{tables}</office:spreadsheet>
      </office:body></office:document-content>"""
    return zipped({"content.xml": content})


def ods(**sheets):
    def table(rows):
        return "".join(row(*(cell(escape(str(text or ""))) for text in texts)) for texts in rows)

    return ods_of(**{name: table(rows) for name, rows in sheets.items()})


@pytest.fixture(scope="module", params=[xlsx, ods])
def book(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("book") / f"a.{request.param.__name__}"

    def book(**sheets):
        path.write_bytes(request.param(**sheets))
        return path

    return book


@pytest.mark.parametrize(
    "rows",
    [
        PAIRS,
        HEADED,
        [("Phrases",), (), ("English", "Note", "Deutsch"), *((b, None, a) for a, b in PAIRS)],
        [(), *((None, a, None, b) for a, b in PAIRS)],
        [*((number, *pair) for number, pair in enumerate(PAIRS, 1))],
        [("de", "en"), (*PAIRS[0], None, "a remark in the margin"), (), *PAIRS[1:]],
    ],
)
def test_every_layout_gives_the_same_pairs(read, book, rows):
    path = book(Sheet=rows)
    assert read(path.name, path.read_bytes()) == (PAIRS, [])


def test_sheets_are_chosen_by_their_headers(book):
    path = book(
        Cover=[("Our phrases",)],
        One=HEADED,
        About=[("Author", "The council"), ("Made", "In spring")],
        French=[("fr", "en"), ("Oui", "Yes")],
        Hidden=[("de", "en"), ("Alt", "Old")],
        Two=[("en", "de"), ("No", "Nein")],
        Empty=[],
    )
    notes = []
    assert [sheet.name for sheet in find_sheets(path, Request("de", "en"), notes)] == ["One", "Two"]
    assert f"Sheets not read in {path}: Cover, About, French." in notes[0]
    assert read_entries(path, Request("de", "en")) == [*PAIRS, ("Nein", "No")]


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"A": PAIRS, "B": PAIRS}, "not clear which of the sheets A, B to read"),
        (
            {"A": [("Title",)], "B": [(a, b, b) for a, b in PAIRS]},
            r"\[B\], line 1: it is not clear",
        ),
        ({"A": [(), ("fr", "es"), ("Oui", "Sí")]}, r"\[A\], line 2: the headings \(fr, es\)"),
        ({"A": []}, "every visible sheet is empty"),
    ],
)
def test_doubts_are_named(book, sheets, message):
    with pytest.raises(PlaitError, match=message):
        find_sheets(book(**sheets), Request("de", "en"), [])


@pytest.mark.parametrize("header", [(), ("de", "en"), ("German", "English"), ("Term", "Meaning")])
def test_a_word_list_without_languages(book, header):
    assert read_entries(book(Cover=[("Words",)], A=[header, *PAIRS]), AnyLanguages()) == PAIRS


def test_without_languages_sheets_must_agree(book):
    path = book(A=[("German", "English"), *PAIRS], B=[("German", "French"), ("Ja", "Oui")])
    with pytest.raises(PlaitError, match="which of the sheets A, B"):
        read_entries(path, AnyLanguages())


def test_excel_values_whose_wording_is_lost_are_dropped(read, tmp_path):
    values = [12, "007", 3.5, datetime.date(2024, 3, 1), True, "#NAME?"]
    data = xlsx(Sheet=[("de", "en"), *(("Wort", value) for value in values)])
    pairs, flaws = read("a.xlsx", data)
    assert pairs == [("Wort", "12"), ("Wort", "007")]
    assert flaws == [(line, NOT_TEXT) for line in (4, 5, 6, 7)]
    (tmp_path / "a.xlsx").write_bytes(data)
    with pytest.raises(PlaitError, match="line 4: this has a date, number or error"):
        read_entries(tmp_path / "a.xlsx", Request("de", "en"))


def test_excel_text_formulas_and_a_far_corner(read):
    rich = "<r><t>Gu</t></r><r><t>ten_x000D_\nTag</t></r><rPh sb='0' eb='1'><t>sound</t></rPh>"
    formula = '<c r="B2" t="str"><f>PROPER("good day")</f><v>Good day</v></c>'
    data = xlsx_of(
        f'<row r="1">{inline("A1", "de")}{inline("B1", "en")}</row>'
        f'<row r="2"><c r="A2" t="inlineStr"><is>{rich}</is></c>{formula}</row>'
        f'<row r="99999">{inline("XFD99999", "stray")}</row>'
    )
    assert read("a.xlsx", data)[0] == [("Guten Tag", "Good day"), ("", "")]


def test_excel_escapes_and_formats_in_the_last_column(read, monkeypatch):
    monkeypatch.setattr("plait.formats.cells.MAX_CELLS", 100)
    texts = inline("A1", "Ja_x000d_gut _xD83C__xDF89_") + inline("B1", "a_x005F_x0041_")
    data = xlsx_of(f'<row r="1">{texts}<c r="XFD1" s="0"/></row>')
    assert read("a.xlsx", data) == ([("Ja gut 🎉", "a_x0041_")], [])


def test_a_sheets_name_gives_the_order_before_its_workbooks(read):
    header = ("source", "target")
    data = ods(**{"de-en": [header, ("Ja", "Yes")], "en-de": [header, ("No", "Nein")]})
    assert read("de-en.ods", data) == ([("Ja", "Yes"), ("Nein", "No")], [])


def test_open_document_cells_are_read_as_shown(read):
    comment = "<office:annotation><text:p>Sure?</text:p></office:annotation><text:p>"
    date = 'office:value-type="date" office:date-value="2024-03-01"'
    rows = [
        row(cell("de"), cell("en")),
        row(cell("a<text:s/>b<text:span>c</text:span></text:p><text:p>d"), cell("e<text:tab/>f")),
        row(cell("1. März", date), cell("March 1", date).replace("<text:p>", comment)),
        row(cell(""), times=5),
        row(cell("Taxi", 'table:number-columns-repeated="2"'), times=2),
        row(cell("Nein"), cell("#NAME?", 'calcext:value-type="error"')),
        row(cell("Teil 2"), cell("covered").replace("table-cell", "covered-table-cell")),
    ]
    pairs = [("a bc d", "e f"), ("1. März", "March 1"), *[("Taxi", "Taxi")] * 2, ("Teil 2", "")]
    assert read("a.ods", ods_of(A="".join(rows))) == (pairs, [(11, NOT_TEXT)])


def understated():
    """An archive that claims a member is a few bytes long, with the checksum to match."""
    data = bytearray(zipped({"content.xml": b" " * 1_000_000}))
    entry = data.rindex(b"PK\x01\x02")
    struct.pack_into("<I", data, entry + 16, zlib.crc32(b" " * 10))
    struct.pack_into("<I", data, entry + 24, 10)
    return bytes(data)


ENTITY = '<!DOCTYPE a [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>'
WIDE = 'table:number-columns-repeated="{}"'.format
REFUSED = {
    "bomb.xlsx": (lambda: zipped({SHEET: bytes(20 << 20)}), "would unpack to 20 MiB"),
    "bomb.ods": (lambda: zipped({"content.xml": bytes(20 << 20)}), "would unpack to 20 MiB"),
    "understated.ods": (understated, "is damaged"),
    "entities.xlsx": (lambda: xlsx_of("", ENTITY), "entity b is nested"),
    "entities.ods": (lambda: ods_of(ENTITY, A=""), "entity b is nested"),
    "long.xlsx": (lambda: xlsx_of('<row r="4000000000"/>'), "is too large"),
    "long.ods": (lambda: ods_of(A=row(cell("a"), times=10**12)), "is too large"),
    "wide.ods": (lambda: ods_of(A=row(cell("a", WIDE(10**12)))), "is too large"),
    "full.ods": (lambda: ods_of(A=row(cell("a", WIDE(9_000)), times=9_000)), "is too large"),
    "wordy.ods": (lambda: ods_of(A=row(cell("a" * 9_000), times=900_000)), "is too large"),
    "count.ods": (lambda: ods_of(A=row(cell("a"), times=-1)), "'-1' is no number of rows"),
    "text.xlsx": (lambda: b"de,en\nJa,Yes\n", "not what its name says"),
    "cut.xlsx": (lambda: xlsx(A=PAIRS)[:-40], "is damaged"),
    "other.xlsx": (lambda: ods(A=PAIRS), "cannot be read as a workbook"),
    "other.ods": (lambda: xlsx(A=PAIRS), "not what its name says"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_bombs_and_damage_are_refused(read, name):
    make, message = REFUSED[name]
    with pytest.raises(PlaitError, match=f"{name}.*{message}"):
        read(name, make())


TEXT = st.text("ab <&\"'\n水я🎉_", min_size=1).map("w{}".format)


@settings(max_examples=15)
@given(st.lists(st.tuples(TEXT, TEXT), min_size=1))
def test_a_written_sheet_is_read_back(read, book, pairs):
    path = book(Sheet=[("de", "en"), *pairs])
    expected = [tuple(map(normalize, pair)) for pair in pairs]
    assert read(path.name, path.read_bytes()) == (expected, [])
