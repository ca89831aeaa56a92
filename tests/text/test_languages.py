import pytest

from plait.text.languages import capitalize, lower, primary, upper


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


@pytest.mark.parametrize(
    ("small", "capitals"), [("Πού είναι;", "ΠΟΥ ΕΙΝΑΙ;"), ("τσάι", "ΤΣΑΪ"), ("Άρης", "ΑΡΗΣ")]
)
def test_greek_capitals_have_no_accents(small, capitals):
    assert upper(small, "el") == capitals


@pytest.mark.parametrize(
    ("language", "word", "first"),
    [("tr", "iki", "İki"), ("el", "όχι", "Όχι"), ("ka", "არა", "არა")],
)
def test_a_sentence_begins_as_its_language_has_it(language, word, first):
    assert capitalize(word, language) == first


def test_a_turkish_name_in_english_gains_no_dot():
    assert lower("İzmir", "en") == "izmir"
