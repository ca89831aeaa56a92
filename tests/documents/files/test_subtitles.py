import re

import pytest

from plait.errors import PlaitError

SRT = """\
1
00:00:01,000 --> 00:00:02,500
<i>The dog sees a red
cat in the big house.</i>

2
00:00:03,000 --> 00:00:04,000 X1:10
{\\an8}- A <font color="#ff0000">red</font> dog
- A cat

3
00:00:05,000 --> 00:00:06,000
The cat sees a red
4
00:00:06,000 --> 00:00:07,000
dog in the big house.

5
00:00:08,000 --> 00:00:09,000

6
00:00:10,000 --> 00:00:11,000
1984
"""
VTT = """\
WEBVTT - The dog

NOTE A cat

STYLE
::cue { color: red }

the dog
00:01.000 --> 00:02.000 align:start
<v The Cat>A <c.loud>red</c> dog &amp; a cat

00:03.000 --> 00:04.000
A <00:03.500>dog"""


def skeleton(text):
    """The times, what comes before each, and how many blocks there are."""
    return re.findall(r".*\n.*-->.*", text), len(text.split("\n\n"))


def test_srt(through):
    expected = SRT
    for old, new in [
        (
            "The dog sees a red\ncat in the big house",
            "Le chien voit un chat\nrouge dans le grand maison",
        ),
        ('A <font color="#ff0000">red</font> dog', 'Un chien <font color="#ff0000">rouge</font>'),
        ("A cat", "Un chat"),
        ("The cat sees a red", "Le chat voit un chien"),
        ("dog in the big house", "rouge dans le grand maison"),
    ]:
        expected = expected.replace(old, new)
    assert through(".srt", SRT) == expected


def test_vtt(through):
    expected = VTT.replace(
        "A <c.loud>red</c> dog &amp; a cat", "Un chien <c.loud>rouge</c> &amp; un chat"
    )
    assert through(".vtt", VTT) == expected.replace("A <00:03.500>dog", "Un <00:03.500>chien")


@pytest.mark.parametrize(("suffix", "text"), [(".srt", SRT), (".vtt", VTT)], ids=["srt", "vtt"])
class TestBoth:
    def test_a_copy_is_the_same_bytes(self, through, suffix, text):
        for content in text.encode(), text.replace("\n", "\r\n").encode("utf-8-sig"):
            assert through(suffix, content, "copy") == content
        assert through(suffix, text.encode("utf-16"), "copy") == text.encode("utf-8-sig")

    def test_cues_and_tags_survive_any_system(self, through, any_system, suffix, text):
        output = through(suffix, text, any_system)
        assert skeleton(output) == skeleton(text)
        assert sorted(re.findall("<[^>]*>?", output)) == sorted(re.findall("<[^>]*>?", text))

    def test_other_text_is_refused(self, through, suffix, text):
        with pytest.raises(PlaitError, match="Is it SRT"):
            through(suffix, "A dog\n")


@pytest.mark.parametrize(
    ("cue", "expected"),
    [
        ("[Door opens]", "[Oui]"),
        ("♪ I sing ♪", "♪ Oui ♪"),
        ("<i>Wait...</i>", "<i>Oui...</i>"),
        ("<i>Wait.</i>", "<i>Oui.</i>"),
        ("- MR. FOX: Come here.", "- MR. FOX: Oui."),
        (" \nCome here.", " \nOui."),
    ],
)
def test_the_conventions_of_captions(through, cue, expected):
    def system(text):
        return re.sub(r"\w[\w .]*[\w.]", "Oui.", text)

    head = "WEBVTT\n\n00:01.000 --> 00:02.000\n"
    assert through(".vtt", head + cue, system) == head + expected
