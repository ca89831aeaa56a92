import pytest

from plait.text.languages import lower, primary, upper


@pytest.mark.parametrize(
    ("code", "language"), [("EN-us", "en"), ("fr_FR", "fr"), ("sr@latin", "sr"), ("kab", "kab")]
)
def test_primary(code, language):
    assert primary(code) == language


@pytest.mark.parametrize(
    ("language", "small", "capitals"),
    [("tr", "ışık için", "IŞIK İÇİN"), ("az_AZ", "iki", "İKİ"), ("en", "it is", "IT IS")],
)
def test_case_follows_the_language(language, small, capitals):
    assert lower(capitals, language) == small
    assert upper(small, language) == capitals


def test_a_turkish_name_in_english_gains_no_dot():
    assert lower("İzmir", "en") == "izmir"
