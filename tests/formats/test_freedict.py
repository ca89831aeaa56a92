import base64
import gzip
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plait.errors import PlaitError
from plait.formats import freedict
from plait.formats.rows import Request
from plait.formats.wordlist import AnyLanguages, read_entries

BR_FR = Request("br", "fr")
HOUSE = [("ti", "maison")]


def write(folder, articles, name="freedict-bre-fra", title="Breton-French FreeDict Dictionary"):
    """A dictd database, with its index in another order than its articles."""
    body, index = b"", []
    for key, article in [("00databaseshort", title), *(("word", text) for text in articles)]:
        data = f"{article}\n".encode()
        numbers = (base64.b64encode(n.to_bytes(3)).decode() for n in (len(body), len(data)))
        index.insert(0, "\t".join([key, *numbers]) + "\n")
        body += data
    (folder / f"{name}.dict.dz").write_bytes(gzip.compress(body))
    (folder / f"{name}.index").write_text("".join(index))
    return folder / name


@pytest.mark.parametrize(
    ("article", "entries"),
    [
        ("ti /ˈtiː/ <n, m>\nmaison, foyer", "ti=maison, ti=foyer"),
        (
            "ti\n1. maison (grande, petite)\n2. [fam.] logis <n>; toit",
            "ti=maison, ti=logis, ti=toit",
        ),
        ("ki <g> (chas)\nchien", "ki=chien, chas=chien"),
        ("ti\n1. maison, (fam.) logis. ti bras palais, château.", "ti=maison, ti=logis"),
        ("tiez\n1. (cf.) ti.\n2. maisons", "tiez=maisons"),
        ("sellout (ouzh) <v>\nregarder", "sellout=regarder"),
        ("kozh\nvieux adj., ancien n m", "kozh=vieux, kozh=ancien"),
        ("neuial\nnage (faire de la n.)", "neuial=faire de la nage"),
        (" (ober t.) tan\nfeu (faire du f.)", "ober tan=faire du feu"),
        ('ti\nmaison\n      "ti-kêr"  (tiez-kêr)  - mairie', "ti=maison, ti-kêr=mairie"),
        ('ti\nmaison\n      "Ya, un ti."  - Oui, une maison.', "ti=maison"),
        ("ti\nmaison\n   Synonym: {annez}\n\n see: {tiez}\n         Note: rare", "ti=maison"),
        ("ti\n1. maison 2.\nlec'h annez\n 3.\nsavadur\n2. foyer\ntud", "ti=maison, ti=foyer"),
        (" [n1] ti /ti/, [n2] ty /ti/\n(noun (common))\nmaison", "ti=maison, ty=maison"),
        ("ti\nmaison, endroit dans lequel on habite", "ti=maison"),
    ],
)
def test_an_article_gives_its_translations_alone(tmp_path, article, entries):
    found = read_entries(write(tmp_path, [article, "-ig\npetit", "a\n(particule)"]), BR_FR)
    assert ", ".join(map("=".join, found)) == entries


@given(st.text('ab1. ,;/()<>[]{}"-~\n', max_size=60))
def test_no_article_gives_markup(tmp_path_factory, article):
    path = write(tmp_path_factory.mktemp("dictd"), ["ti\nmaison", article])
    entries = read_entries(path, BR_FR)
    assert entries[0] == HOUSE[0]
    assert not set("()<>[]{}/\n") & set("".join(map("".join, entries)))


@pytest.mark.parametrize("suffix", ["", ".index", ".dict.dz", ".dict"])
def test_either_file_or_their_prefix_names_it(tmp_path, suffix):
    prefix = write(tmp_path, ["ti\nmaison"])
    if suffix == ".dict":
        packed = Path(f"{prefix}.dict.dz")
        Path(f"{prefix}.dict").write_bytes(gzip.decompress(packed.read_bytes()))
        packed.unlink()
    assert read_entries(Path(f"{prefix}{suffix}"), BR_FR) == HOUSE


@pytest.mark.parametrize("name", ["freedict-bre-fra", "renamed"])
def test_it_is_turned_round_or_refused(tmp_path, name):
    path = write(tmp_path, ["ti\nmaison"], name)
    assert read_entries(path, Request("fr_FR", "br")) == [("maison", "ti")]
    assert read_entries(path, AnyLanguages()) == HOUSE
    with pytest.raises(PlaitError, match="Name one between br and en"):
        read_entries(path, Request("br", "en"))


def test_an_installed_one_is_found_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(freedict, "INSTALLED", tmp_path)
    with pytest.raises(PlaitError, match="apt-get install dict-freedict-bre-fra"):
        read_entries(Path("freedict-bre-fra"), BR_FR)
    write(tmp_path, ["ti\nmaison"])
    assert read_entries(Path("freedict-bre-fra"), BR_FR) == HOUSE


@pytest.mark.parametrize(
    ("suffix", "data", "message"),
    [
        (".index", b"ti maison\n", "line 1: this is not a dictd index"),
        (".index", b"ti\tA\tBAAA\n", "line 1: this points past the end"),
        (".dict.dz", gzip.compress(b"ti\nmaison" * 9, mtime=0)[:-9], "is damaged"),
        (".dict.dz", None, r"needs freedict-bre-fra\.dict\.dz beside it"),
    ],
)
def test_damage_is_named(tmp_path, suffix, data, message):
    prefix = write(tmp_path, ["ti\nmaison"])
    file = Path(f"{prefix}{suffix}")
    file.write_bytes(data) if data else file.unlink()
    with pytest.raises(PlaitError, match=message):
        read_entries(prefix, BR_FR)


def test_one_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(freedict, "MAX_BYTES", 10)
    with pytest.raises(PlaitError, match="unpacks to over"):
        read_entries(write(tmp_path, ["ti\nmaison"]), BR_FR)


TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>
<title>Breton-French FreeDict Dictionary</title></teiHeader><text><body>
<entry><form><orth>ki</orth><pron>kiː</pron><form type="infl"><orth>chas</orth></form></form>
  <gramGrp><pos>n</pos></gramGrp>
  <sense><cit type="trans"><quote>chien (animal)</quote></cit><def>loen</def>
    <cit type="example"><quote>ki-dour</quote><cit type="trans"><quote>loutre</quote></cit></cit>
  </sense></entry>
<entry><form><orth>ti</orth></form><sense><def>maison</def></sense></entry>
<entry><form><orth>kazh</orth></form><trans><tr>chat</tr></trans></entry>
</body></text></TEI>"""


def test_tei(tmp_path):
    (path := tmp_path / "words.tei").write_text(TEI, encoding="utf-8")
    entries = [("ki", "chien"), ("chas", "chien"), ("ki-dour", "loutre"), *HOUSE, ("kazh", "chat")]
    assert read_entries(path, BR_FR) == entries
    assert read_entries(path, Request("fr", "br")) == [entry[::-1] for entry in entries]
    path.write_text(TEI[:-20], encoding="utf-8")
    with pytest.raises(PlaitError, match="line 10"):
        read_entries(path, BR_FR)


def test_tei_reads_no_other_file(tmp_path):
    (other := tmp_path / "other.txt").write_text("private")
    doctype = f'<!DOCTYPE TEI [<!ENTITY other SYSTEM "{other.as_uri()}">]>'
    (path := tmp_path / "words.tei").write_text(doctype + TEI.replace("maison", "&other;"), "utf-8")
    with pytest.raises(PlaitError, match="entity other is external"):
        read_entries(path, BR_FR)


def test_debians_breton_dictionary(need):
    index = freedict.INSTALLED / "freedict-bre-fra.index"
    need(index.is_file(), "apt-get install dict-freedict-bre-fra")
    entries = read_entries(Path("freedict-bre-fra"), BR_FR)
    assert [french for breton, french in entries if breton == "bugel"] == ["enfant"]
    assert {("bugale", "enfant"), ("kreiz-kêr", "centre-ville")} < set(entries)
