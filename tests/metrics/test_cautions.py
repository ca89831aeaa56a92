import pytest

import plait

SOURCE = ["Der Hund schläft heute im Garten.", "Wir gehen morgen nicht zur Schule.", "Berlin"]
REFERENCE = ["The dog sleeps in the garden today.", "We stay home, tomorrow.", "Berlin"]


@pytest.mark.parametrize(
    ("output", "source", "note"),
    [
        (["The dog sleeps .", "We stay home , tomorrow .", "Berlin"], None, "looks tokenised"),
        (["我 喜欢 猫 。", "他 在 家 。", "柏林"], SOURCE, "looks tokenised"),
        (["The dog sle@@ eps.", "We stay.", "Berlin"], None, "looks split into subwords"),
        (SOURCE, SOURCE, "is a copy of the source, untranslated, on 2 of 3 lines"),
        (SOURCE, None, "looks like another language (de) than the reference (en)"),
        (REFERENCE, None, "is the same text as the reference"),
        (["The dog sleeps.", " ", "Berlin"], None, "is blank on 1 of 3 lines"),
    ],
)
def test_a_misleading_score_comes_with_a_statement(output, source, note):
    (found,) = plait.score(REFERENCE, {"mine": output}, source=source).notes
    assert found.startswith(f"mine {note}")


def test_french_spacing_and_copied_names_are_not_faults():
    output = ["Le chien dort-il ?", "Attention : nous restons ... ici !", "Berlin"]
    assert plait.score(REFERENCE, output, source=SOURCE).notes == []


def test_real_text_draws_no_statement(sample):
    language, reference, output = sample
    assert plait.score(reference, output, language=language).notes == []
