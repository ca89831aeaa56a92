"""HTML and Markdown."""

import re
import time
from collections import Counter
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from plait.api.documents import translate_html

PAGE = """\
<!DOCTYPE html>
<HTML lang=fr><head><meta charset="UTF-8"><title>The dog</title>
<style>p > b { color: red }</style><script>if (a<b) say("<p>A dog</p>")</script></head>
<body class='a dog'><!-- A <b>cat</b> -->
<p>The <a href="/a?b=1&amp;c=>">red
   dog</a> sees&nbsp;a <code>cat</code> &amp; a <img src=a.png alt="big dog"> house.<br/>A cat
<ul><li><b>A dog<li><i>A <b>cat</i> sees</b></ul>
<pre>  A <b>dog</b>
</pre>
"""
TEXT = """\
---
title: A dog
---
The dog
=======

## The *red* dog ##

> 1. The **red** dog sees a [big cat](/a_b "The cat") and
>    a [house], in `the cat`\\
>    and <kbd>A</kbd> <https://example.org/dog>.

- [ ] A ~~red~~ cat[^1] sees ![a dog](dog.png)

| A dog | A `a\\|b` cat |
| :-- | --: |
| the | the |

```python
print("A dog")
```

<div align="center">
  <b>A dog</b>
</div>

[house]: /house
[^1]: A red dog.
"""


def elements(page):
    found = Counter()
    parser = HTMLParser()
    parser.handle_starttag = lambda name, attributes: found.update([(name, len(attributes))])
    parser.handle_endtag = parser.handle_comment = lambda name: found.update([name])
    parser.feed(page)
    return found


def rendered(text):
    return (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .render(text.replace("[^1]:", ""))
    )


@pytest.mark.parametrize(
    ("fragment", "expected"),
    [
        ("<p>A <B class=x>red</B> dog<p>A cat", "<p>Un chien <B class=x>rouge</B><p>Un chat"),
        (
            "A red <code>dog</code> &lt;b&gt; &amp; a <",
            "Un rouge <code>dog</code> &lt;b&gt; &amp; un &lt;",
        ),
        ("<img alt='A dog' src=the>", "<img alt='Un chien' src=the>"),
        ("<input type=submit value=Dog>", '<input type=submit value="Chien">'),
        ("<input type=submit name=a value=Dog>", "<input type=submit name=a value=Dog>"),
        ('<p translate="no">A <b>dog</b><p>A cat', '<p translate="no">A <b>dog</b><p>Un chat'),
        (
            'A <span class="notranslate">dog</span> sees',
            'Un <span class="notranslate">dog</span> voit',
        ),
        (
            "<a>Red</a><a>Dog</a> <a>red</a> <a>cat</a>",
            "<a>Rouge</a><a>Chien</a> <a>rouge</a> <a>chat</a>",
        ),
        ("\n  A red\n  <a>\n dog\n</a>\n sees\n", "\n  Un\n  <a>chien</a>\n rouge\nvoit\n"),
        ("{% if a > b %}A {{ the.dog }}", "{% if a > b %}Un {{ the.dog }}"),
        ('<html lang="en"><meta charset=latin1>', '<html lang="fr"><meta charset=utf-8>'),
        ("A dog <!-- the cat", "Un chien <!-- the cat"),
    ],
)
def test_html(around, fragment, expected):
    assert translate_html(around(), [fragment, ""]) == [expected, ""]


def test_a_page_says_when_it_runs_from_right_to_left(around):
    assert translate_html(around(target="ug"), ["<html>"]) == ['<html dir="rtl">']


def test_a_systems_output_never_becomes_html(through, any_system):
    assert elements(through(".html", PAGE, any_system)) == elements(PAGE)


def test_markdown(through):
    expected = TEXT
    for old, new in [
        ("The dog\n=", "Le chien\n="),
        ("The *red* dog", "Le chien *rouge*"),
        ("The **red** dog sees a [big cat]", "Le chien **rouge** voit un [grand chat]"),
        ('") and\n>    a [house], in', '")\n>    et un [maison][house], dans'),
        ("and <kbd>", "et <kbd>"),
        ("A ~~red~~ cat[^1] sees ![a dog]", "Un chat[^1] ~~rouge~~ voit ![un chien]"),
        ("| A dog | A `a\\|b` cat |", "| Un chien | Un `a\\|b` chat |"),
        ("| the | the |", "| le | le |"),
        ("<b>A dog", "<b>Un chien"),
        ("A red dog.", "Un chien rouge."),
    ]:
        expected = expected.replace(old, new)
    assert re.sub(r"\n>   ", "", through(".md", TEXT)) == re.sub(r"\n>   ", "", expected)


def test_a_systems_output_never_becomes_markdown(through, any_system):
    assert elements(rendered(through(".md", TEXT, any_system))) == elements(rendered(TEXT))


@pytest.mark.parametrize("output", ["# a", "1. a", "- a", "> a", "a_b _c_", "a #", "~~~", "&lt a"])
def test_new_text_is_escaped(through, output):
    found = rendered(through(".md", "The dog\n\n# The dog\n", lambda _: output + "!"))
    assert elements(found) == elements("<p></p><h1></h1>")


def test_emphasis_that_stars_cannot_express_is_written_as_tags(through):
    assert through(".md", "A _big_ cat", "chinese") == "乁<em>乢乩乧</em>乣乡乴"


PIECES = [*'\n\n  *_`<>[]()|#-\\!&;."=', "\n\n", "dog", "The ", "<b>", "</b>", "<p>", "](a)", "> "]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
@pytest.mark.parametrize("suffix", [".html", ".md"])
def test_a_copy_of_any_page_is_the_same_bytes(through, suffix, text):
    for page in text, PAGE + text if suffix == ".html" else TEXT + text:
        assert through(suffix, page, "copy") == page


@pytest.mark.parametrize(
    "unit", ["<a ", "<!--", "<b>a", "<code>", "a\n", " ", "<p translate=no>", "{%"]
)
def test_a_long_run_of_broken_html_takes_little_time(around, unit):
    start = time.process_time()
    assert translate_html(around("copy"), [unit * 5_000]) == [unit * 5_000]
    assert time.process_time() - start < 3


def test_the_parts_of_a_title_or_a_menu_are_translated_apart(around):
    page = '<title>Dogs | Home</title><a href="a.">Dogs</a> · <a href="b">Cats</a>'
    assert translate_html(around("one word"), [page]) == [re.sub("Dogs|Home|Cats", "Oui", page)]
