import pytest

from plait.text.labels import by_language


@pytest.mark.parametrize(
    ("labels", "source", "target", "places"),
    [
        (["Français", "BREZHONEG"], "br", "fr", (1, 0)),
        (["id", "Uyghur text", "Chinese (Simplified)"], "ug", "zh", (1, 2)),
        (["sentence_tur", "sentence_eng"], "en", "tr", (1, 0)),
        (["ger", "cmn"], "de", "zh", (0, 1)),
        (["pt-PT", "pt_BR"], "pt-BR", "pt-PT", (1, 0)),
        (["en-GB", "en", "qaa"], "en", "qaa", (1, 2)),
        (["en-GB", "en-US", "de"], "en", "de", None),
        (["De rien", "En fait"], "de", "en", None),
        (["English is hard", "German too"], "de", "en", None),
        ([], "de", "en", None),
    ],
)
def test_labels_are_matched_to_languages(labels, source, target, places):
    assert by_language(labels, source, target) == places
