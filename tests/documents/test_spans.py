import pytest
from hypothesis import given
from hypothesis import strategies as st

from plait.documents import spans
from plait.documents.masking import mark, unmark


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Total: 4.400.117 kg", ["4.400.117"]),
        ("On 2024-03-01 at 8:30, 10 000 came.", ["2024-03-01", "8:30", "10 000"]),
        ("See https://example.org/a?b=1&c=2.", ["https://example.org/a?b=1&c=2"]),
        ("(see www.example.bzh/a_(b))", ["www.example.bzh/a_(b)"]),
        ("Go to example.com, then stop.", ["example.com"]),
        ("请访问https://example.org/wiki/北京。谢谢", ["https://example.org/wiki/北京"]),
        ("请访问https://example.org了解", ["https://example.org"]),
        ("Write to anne.le-gall+mt@example.co.uk.", ["anne.le-gall+mt@example.co.uk"]),
        ("请写信给a@example.org谢谢", ["a@example.org"]),
        ("Moved %2$d files to {{box.title}}", ["%2$d", "{{box.title}}"]),
        ("%(count)s of {0} in ${dir} by %1, %.2f", ["%(count)s", "{0}", "${dir}", "%1", "%.2f"]),
        ("Open %PRODUCTNAME or $(ARG1) or {{ a }}", ["%PRODUCTNAME", "$(ARG1)", "{{ a }}"]),
        ("a 50% share, 50%ige Lösung, %75 oranı", ["50", "50", "75"]),
        ('<a href="x">Close</a></b> it&nbsp;now', ['<a href="x">', "</a></b>", "&nbsp;"]),
        ("We won 👨‍👩‍👧 🇫🇷 today", ["👨‍👩‍👧 🇫🇷"]),
        ("السعر ١٢٣ دينار", ["١٢٣"]),
        ("At kitchen.de, ofis.bzh/a or sftp://h/x", ["kitchen.de", "ofis.bzh/a", "sftp://h/x"]),
        (r"Open C:\temp\new.", [r"C:\temp\new"]),
        ("%e or %hd or %.*s or %'d", ["%e", "%hd", "%.*s", "%'d"]),
        ("{0, number} by { $name }", ["{0, number}", "{ $name }"]),
        ("From -5 to +33 (−2), a-4 - 7", ["-5", "+33", "−2", "4", "7"]),
        ("On %Y-%m-%d at %-H:%M", ["%Y", "%m", "%d", "%-H", "%M"]),
        (
            "Call +90 212 555 0101 or 02 98 12 in 2005 12",
            ["+90 212 555 0101", "02 98 12", "2005", "12"],
        ),
        (
            "Save my.report.pdf in /home/a_b/c. Or ~/a/b/",
            ["my.report.pdf", "/home/a_b/c", "~/a/b/"],
        ),
        ("Press Ctrl+Alt+F2 and/or he/she/it, a+b", ["Ctrl+Alt+F2"]),
        ("Yüzde %2,5 arttı", ["2,5"]),
        ("Press 1\ufe0f\u20e3 now", ["1\ufe0f\u20e3"]),
        ("Plain words, e.g. these: a < b and c > d.", []),
    ],
)
def test_what_is_protected(text, expected):
    assert [text[span.start : span.end] for span in spans.find(text)] == expected


def test_a_word_with_an_unseen_letter_is_protected_whole():
    text, alphabet = "in Łódź mit Иван Петров 猫犬", frozenset("inmitdó 猫")
    assert mark(text, spans.find(text, alphabet))[1] == ["Łódź", "Иван Петров", "犬"]


def test_an_unseen_currency_or_measure_stays_with_its_number():
    text, alphabet = "2,50 € or $5 or 12 m² or 7 🎉", frozenset("orm ")
    assert mark(text, spans.find(text, alphabet))[1] == ["2,50 €", "$5", "12 m²", "7", "🎉"]


PARTS = st.sampled_from([*"ab 1.,%{}<>@/:$猫🎉\ufdd0\ufdd6", "http://", "www.", ".com", "%s"])


@given(st.lists(PARTS, max_size=30).map("".join))
def test_marking_loses_nothing_and_leaves_no_digit(text):
    marked, originals = mark(text, spans.find(text, frozenset("a .")))
    assert unmark(marked, iter(originals)) == text
    assert not spans.digits(marked)
