import pytest

from plait.text.folding import fingerprints, fold


@pytest.mark.parametrize(
    ("language", "one", "other", "same"),
    [
        ("en", "Save file.", "save  FILE", True),
        ("de", "STRASSE", "Straße", True),
        ("br", "c'hoari", "c’hoari", True),
        ("br", "c'hoari", "cʼhoari", True),
        ("fr", "été", "e\u0301te\u0301", True),
        ("zh", "你好，１２！", "你好 12", True),
        ("fa", "می\u200cروم", "میروم", True),
        ("en", "Love ❤\ufe0f", "Love", True),
        ("tr", "IŞIK İÇİN", "ışık için", True),
        ("tr", "SIK", "sik", False),
        ("hi", "काम", "कम", False),
        ("th", "ไม่", "ไม้", False),
        ("yo", "ọkọ\u0300", "ọkọ\u0301", False),
        ("en", "Page 1", "Page 2", False),
        ("en", "***", "?", False),
    ],
)
def test_what_counts_as_the_same_sentence(language, one, other, same):
    assert (fold(one, language) == fold(other, language)) is same
    first, second = fingerprints([one, other], language)
    assert (first == second) == same


def test_every_line_keeps_its_place_across_blocks():
    lines = [f"Line {number}!" if number % 7 else "" for number in range(9000)]
    assert fingerprints(lines, "en").tolist() == [hash(fold(line, "en")) for line in lines]
