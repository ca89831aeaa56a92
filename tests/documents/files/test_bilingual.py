"""XLIFF 1.2 and 2."""

import pytest
from lxml import etree

from plait.errors import PlaitError

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
MARKED = 'state="needs-review-translation" state-qualifier="mt-suggestion"'


def first(units, language=' target-language="fr"'):
    return (
        f'{DECLARATION}<!-- a note --><xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" '
        f'version="1.2"><file source-language="en"{language}><body>{units}</body></file></xliff>\n'
    )


def second(units, language=' trgLang="fr"'):
    return (
        f'{DECLARATION}<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" '
        f'srcLang="en"{language}><file id="f">{units}</file></xliff>\n'
    )


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ('A <g id="1">red</g> dog', 'Un chien <g id="1">rouge</g>'),
        ('A red <x id="1"/> &amp; a &lt;', 'Un rouge <x id="1"/> &amp; un &lt;'),
        ('A <ph id="1">the {0}</ph> sees', 'Un <ph id="1">the {0}</ph> voit'),
        (
            'A <bpt id="1">&lt;b&gt;</bpt>red<ept id="1">&lt;/b&gt;</ept> dog',
            'Un chien <bpt id="1">&lt;b&gt;</bpt>rouge<ept id="1">&lt;/b&gt;</ept>',
        ),
        (
            'A <x id="START_TAG_B_1"/>red<x id="CLOSE_TAG_B"/> dog',
            'Un chien <x id="START_TAG_B_1"/>rouge<x id="CLOSE_TAG_B"/>',
        ),
        ('<mrk mtype="protected">A dog</mrk> sees', '<mrk mtype="protected">A dog</mrk> voit'),
        (
            '{n, plural, one {a dog} other {<x id="n"/> dogs}}',
            '{n, plural, one {un chien} other {<x id="n"/> chiens}}',
        ),
    ],
)
def test_a_target_is_added_with_the_inline_elements(through, source, target):
    unit = '<trans-unit id="1">\n  <source>{}</source>{}\n  <note>A cat</note>\n</trans-unit>'
    expected = unit.format(source, f"\n  <target {MARKED}>{target}</target>")
    assert through(".xlf", first(unit.format(source, ""), "")) == first(expected)


@pytest.mark.parametrize(
    "unit",
    [
        '<trans-unit id="1"><source>A dog</source><target>Toutou</target></trans-unit>',
        '<trans-unit id="1"><source>A dog</source><target>A dog</target></trans-unit>',
        '<trans-unit id="1"><source>A dog</source><target state="new">Tou</target></trans-unit>',
        '<group translate="no"><trans-unit id="1"><source>A dog</source></trans-unit></group>',
        '<trans-unit id="1"><source><x id="1" /></source></trans-unit>',
    ],
)
def test_what_is_translated_or_locked_is_kept(through, unit):
    assert through(".xliff", first(unit)) == first(unit)


def test_a_copy_of_the_source_that_waits_for_translation_is_replaced(through):
    unit = '<trans-unit id="1"><source>A dog</source><target {}>{}</target></trans-unit>'
    found = through(".xlf", first(unit.format('state="needs-translation"', "A dog")))
    assert found == first(unit.format(MARKED, "Un chien"))


def test_xliff_2(through):
    source = (
        '<source>A <pc id="1">red</pc> dog <sc id="2"/>sees<ec startRef="2"/> <ph id="3"/></source>'
    )
    target = source.replace("source", "target").replace("sees", "voit")
    target = target.replace('A <pc id="1">red</pc> dog', 'Un chien <pc id="1">rouge</pc>')
    kept = '<segment state="final"><source>A cat</source><target>Minou</target></segment>'
    unit = '<unit id="1"><segment{}>{}</segment><ignorable><source> </source></ignorable>{}</unit>'
    marked = ' state="initial" subState="plait:needs-review"'
    expected = second(unit.format(marked, source + target, kept))
    assert through(".xlf", second(unit.format("", source, kept), "")) == expected


def test_a_systems_output_is_only_ever_text(through, any_system):
    source = 'The <g id="1">red <g id="2">dog</g></g> sees <x id="3"/>. A <g id="4">cat</g>.'
    output = through(
        ".xlf", first(f"<trans-unit><source>{source}</source></trans-unit>"), any_system
    )
    target = etree.fromstring(output.encode()).find(".//{*}target")
    assert sorted(one.get("id") for one in target.iterdescendants()) == list("1234")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<tmx/>", "is not XLIFF"),
        pytest.param(first("<g>" * 200 + "</g>" * 200), "nested over 100 deep", id="deep"),
        ("<xliff>\n<file>", "line 2: this is not well-formed"),
        (
            first(
                "<trans-unit><source>A</source><target>B</target></trans-unit>",
                ' target-language="de"',
            ),
            "holds translations into de",
        ),
    ],
)
def test_other_xml_is_refused(through, text, message):
    with pytest.raises(PlaitError, match=message):
        through(".xlf", text)


def test_a_trados_file_gets_drafts_in_its_empty_segments(through, data):
    content = (data / "formats/trados-studio.en-de.sdlxliff").read_bytes()
    old, new = map(etree.fromstring, (content, through(".sdlxliff", content, "copy", "de")))
    filled = 0
    for before, after in zip(old.iter("{*}trans-unit"), new.iter("{*}trans-unit"), strict=True):
        sources = after.findall("{*}seg-source//{*}mrk[@mtype='seg']")
        drafts = {seg.get("id") for seg in after.iter("{*}seg") if seg.get("origin") == "mt"}
        for source in sources:
            path = f"{{*}}target//{{*}}mrk[@mid='{source.get('mid')}']"
            was, now = ("".join(unit.find(path).itertext()) for unit in (before, after))
            assert now == (was or "".join(source.itertext()))
            assert (source.get("mid") in drafts) == (was != now)
            filled += was != now
        ids = [one.get("id") for one in after.iterfind("{*}target//*[@id]")]
        assert len(ids) == len(set(ids))
    assert filled > 15


def test_a_segment_that_trados_split_is_locked_or_marked_like_any_other(through):
    pieces = "".join(f'<mrk mtype="seg" mid="1_x0020_{half}">A dog</mrk>' for half in "ab")
    unit = (
        f"<trans-unit><source>A dog</source><seg-source>{pieces}</seg-source>"
        '<seg-defs><seg id="1 a" locked="true"/><seg id="1 b"/></seg-defs></trans-unit>'
    )
    root = etree.fromstring(through(".sdlxliff", first(unit)).encode())
    assert [piece.text for piece in root.find(".//{*}target")] == ["A dog", "Un chien"]
    assert [record.get("conf") for record in root.iter("{*}seg")] == [None, "Draft"]


def test_symfonys_catalogue_changes_only_where_it_waits_for_translation(through, data):
    text = (data / "formats/symfony-validators.en-tr.xlf").read_text(encoding="utf-8")
    expected = text.replace('state="needs-translation"', MARKED).replace("utf-8", "UTF-8", 1)
    assert through(".xlf", text, "copy", "tr") == expected != text
