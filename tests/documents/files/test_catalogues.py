"""PO and POT."""

import re
import shutil
import subprocess

import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from plait.errors import PlaitError

HEADER = """\
msgid ""
msgstr ""
"Language: fr\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"Plural-Forms: nplurals=2; plural=(n > 1);\\n"
"""
TEMPLATE = r"""# A title.
#, fuzzy
msgid ""
msgstr ""
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#: main.c:12
#, c-format
msgid "The %s sees %-5.2f and 100%% of %<PRIu64> cats\n"
msgstr ""

#, python-format
msgid "A %s and %d dogs"
msgstr ""

#, python-brace-format
msgid "The {} in {{a}} and {:>{}}"
msgstr ""

#, c-format
msgid "One dog"
msgid_plural "%d dogs"
msgstr[0] ""
msgstr[1] ""

#, python-format
msgctxt "menu"
msgid "%(who)s sees %(count)s cat"
msgid_plural "%(who)s sees %(count)s cats"
msgstr[0] ""
msgstr[1] ""

#, sh-format
msgid "\nThe \"dog\" in $HOME\t\\ \a\n"
msgstr ""
"""


@pytest.fixture(scope="module")
def check(need):
    need(shutil.which("msgfmt"), "msgfmt is not installed: apt install gettext")

    def check(catalogue):
        command = ["msgfmt", "--check", "--use-fuzzy", "-o", "-", "-"]
        done = subprocess.run(command, input=catalogue.encode(), capture_output=True)
        assert done.returncode == 0, done.stderr.decode()

    return check


def translated(through, text, flag="", system="french"):
    entry = f'{flag and f"#, {flag}-format"}\nmsgid "{polib.escape(text)}"\nmsgstr ""\n'
    return polib.pofile(through(".po", f"{HEADER}\n{entry}", system))[0].msgstr


def test_only_empty_entries_change_and_they_are_marked(through):
    kept = f'{HEADER}\n#  odd   comment\nmsgid "A " "dog"\nmsgstr   "Toutou"\n\n'
    kept += '#, fuzzy\nmsgid "A cat"\nmsgstr "Minou"\n\n#, fuzzy\n#~ msgid "Old"\n#~ msgstr ""\n\n'
    entry = (
        '#: a.c:1\n{}#| msgid "House"\nmsgid "A house"\nmsgstr "{}"\n\n#~ msgid "B"\n#~ msgstr ""\n'
    )
    assert through(".po", kept + entry.format("", "")) == kept + entry.format(
        "#, fuzzy\n", "Un maison"
    )


@pytest.mark.parametrize("language", ["fr", "ru", "ar", "br", "zh", "pt-BR", "xx"])
def test_a_template_becomes_a_valid_catalogue(through, check, any_system, language):
    output = through(".pot", TEMPLATE, any_system, language)
    check(output)
    catalogue = polib.pofile(output)
    assert catalogue.metadata["Language"] == language.replace("-", "_")
    assert all(
        entry.fuzzy and (entry.msgstr or all(entry.msgstr_plural.values())) for entry in catalogue
    )


def test_each_plural_form_is_translated_with_one_of_its_numbers(through):
    forms = {"21": "21 собака", "2": "2 собаки", "5": "5 собак"}
    catalogue = polib.pofile(through(".pot", TEMPLATE, lambda t: forms.get(t.split()[0], t), "ru"))
    assert catalogue[3].msgstr_plural == {0: "%d собака", 1: "%d собаки", 2: "%d собак"}
    assert polib.pofile(through(".pot", TEMPLATE, "copy", "zh"))[3].msgstr_plural == {0: "%d dogs"}
    assert polib.pofile(through(".pot", TEMPLATE, "copy", "de"))[3].msgstr_plural[0] == "One dog"


def test_a_translated_plural_form_is_kept(through):
    entry = '\nmsgid "A dog"\nmsgid_plural "The dogs"\nmsgstr[0] "Toutou"\nmsgstr[1] ""\n'
    [found] = polib.pofile(through(".po", HEADER + entry))
    assert (found.msgstr_plural, found.fuzzy) == ({0: "Toutou", 1: "Le chiens"}, True)


def test_arguments_that_change_places_are_numbered_or_kept_in_order(through):
    assert translated(through, "%s sees %d", "c", "backwards") == "%2$d voit %1$s"
    assert translated(through, "%s sees %d", "c") == "%s voit %d"
    assert translated(through, "%s sees %d", "python", "backwards") == "voit %s %d"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  -d, --dog-name   the red dog\n", "  -d, --dog-name   le chien rouge\n"),
        (
            "The dog sees a red\ncat in the big house",
            "Le chien voit un chat\nrouge dans le grand maison",
        ),
        ("A dog.|The dogs.", "Un chien.|Le chiens."),
        ("The &house", "Le m&aison"),
        ("_Cat", "_Chat"),
        ("The dog_name and R&D", "Le dog_name et R&D"),
        ("The {{ big_dog|red }} sees", "Le {{ big_dog|red }} voit"),
        ("A <b>red</b> dog", "Un chien <b>rouge</b>"),
        (
            "The {n, plural, one {# dog} other {# dogs in {place}}}",
            "Le {n, plural, one {# chien} other {# chiens dans {place}}}",
        ),
    ],
)
def test_a_messages_syntax_is_kept(through, text, expected):
    assert re.sub("[&_]", "", translated(through, text)) == re.sub("[&_]", "", expected)
    assert [translated(through, text).count(s) for s in "&_"] == [expected.count(s) for s in "&_"]


def test_a_label_gets_no_full_stop(through):
    assert translated(through, "Dog:", "", lambda _: "Oui:.") == "Oui:"
    for end in "", ":", ".", "...", "…", ": ":
        assert translated(through, f"Dog{end}", "", "one word") == f"Oui{end}"


@given(
    st.lists(st.sampled_from([*'\n\t "\\%{}<>|#.,é', "dog", "The ", "%s", "%d", "&a"]), min_size=1)
)
@pytest.mark.parametrize("flag", ["", "c"])
def test_a_copy_of_any_message_is_the_message(through, flag, parts):
    text = "".join(parts)
    assert translated(through, text, flag, "copy").replace("&", "") == text.replace("&", "")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_any_encoding_gives_utf_8_with_the_same_line_ends(through, check, encoding):
    text = HEADER.replace("UTF-8", encoding) + '\nmsgid "Café"\nmsgstr "Café"\n'
    options = {"encoding": encoding} if encoding.startswith("w") else {}
    output = through(".po", text.replace("\n", "\r\n").encode(encoding), **options).decode()
    assert output == text.replace(encoding, "UTF-8").replace("\n", "\r\n")
    check(output)


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ('msgid "A"\nmsgstr "b "c""\n', "line 7: this is not valid PO"),
        ('msgid "A"\n\nmsgid "B"\nmsgstr ""\n', "line 6: this is not valid PO"),
        ('msgid "A"\nmsgstr "B"\n', "holds translations into fr, and this model writes tr"),
    ],
)
def test_a_broken_catalogue_or_another_languages_is_refused(through, entries, message):
    with pytest.raises(PlaitError, match=message):
        through(".po", HEADER + entries, target="tr")


@pytest.mark.parametrize("language", ["br", "tr"])
def test_djangos_catalogues(through, check, data, language):
    text = (data / f"formats/django.en-{language}.po").read_text(encoding="utf-8")
    output = through(".po", text, "backwards", language)
    check(output)
    for old, new in zip(polib.pofile(text), polib.pofile(output), strict=True):
        assert str(old) == str(new) if old.translated() else new.fuzzy


@pytest.mark.parametrize("system", ["copy", "backwards", "one word"])
def test_real_messages_keep_their_placeholders_and_tags(through, check, data, system):
    catalogue = polib.pofile(data / "formats/django.en-tr.po")
    sources = etree.parse(data / "formats/symfony-validators.en-tr.xlf").iter("{*}source")
    catalogue += (polib.POEntry(msgctxt=str(n), msgid=s.text) for n, s in enumerate(sources))
    for entry in catalogue:
        entry.msgstr, entry.msgstr_plural = "", dict.fromkeys(entry.msgstr_plural, "")
    check(output := through(".po", str(catalogue), system, "tr"))
    syntax = re.compile(r"%(?:\(\w+\))?[sdr]|\{\{ \w+ \}\}|</?\w[^<>]*>|\|")
    for entry in polib.pofile(output):
        source, text = entry.msgid_plural or entry.msgid, entry.msgstr_plural.get(1, entry.msgstr)
        assert sorted(syntax.findall(text)) == sorted(syntax.findall(source))
        assert text == source or system != "copy"
