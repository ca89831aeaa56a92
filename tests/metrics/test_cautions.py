import pytest

import plait

SOURCE = ["Der Hund schläft heute im Garten.", "Wir gehen morgen nicht zur Schule.", "Berlin"]
REFERENCE = ["The dog sleeps in the garden today.", "We stay home, tomorrow.", "Berlin"]
FRENCH = ["Le chien dort-il dans le jardin ?", "Attention : nous restons ... ici !", "Berlin"]


@pytest.mark.parametrize(
    ("output", "source", "note"),
    [
        (["The dog sleeps .", "We stay home , tomorrow .", "Berlin"], None, "looks tokenised"),
        (["The dog sle@@ eps.", "We stay.", "Berlin"], None, "looks split into subwords"),
        (SOURCE, SOURCE, "is a copy of the source, untranslated, on 2 of 3 lines"),
        (SOURCE, None, "looks like another language (de) than the reference (en)"),
        ([line.lower().strip(".") for line in SOURCE], SOURCE, "is a copy of the source"),
        (FRENCH, SOURCE, "looks like another language (fr) than the reference (en)"),
        ([f"{line}\n" for line in REFERENCE], None, "is the same text as the reference"),
        (REFERENCE, None, "is the same text as the reference"),
        (["The dog sleeps.", " ", "Berlin"], None, "is blank on 1 of 3 lines"),
    ],
)
def test_a_misleading_score_comes_with_a_statement(output, source, note):
    (found,) = plait.score(REFERENCE, {"mine": output}, source=source).notes
    assert found.startswith(f"mine {note}")


@pytest.mark.parametrize(
    ("reference", "output"),
    [
        ("他们今天在家。", "他们 今天 在家 。"),
        ("はい、そうです", "はい 、 そう です"),
        ("ياخشى، رەھمەت", "ياخشى ، رەھمەت"),
        ("वह सोता है।", "वह सोता है ।"),
    ],
)
def test_tokenised_text_in_any_script(reference, output):
    (found,) = plait.score([reference], {"mine": [output]}).notes
    assert found.startswith("mine looks tokenised")


def test_french_spacing_and_copied_names_are_not_faults():
    output = ["Le chien dort-il ?", *FRENCH[1:]]
    assert plait.score(FRENCH, output, source=SOURCE).notes == []


def test_real_text_draws_no_statement(sample):
    language, reference, output = sample
    assert plait.score(reference, output, language=language).notes == []
