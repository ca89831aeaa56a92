import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plait.errors import PlaitError
from plait.text.cleaning import normalize


@pytest.mark.parametrize(
    ("text", "pair"),
    [
        ('{"en": "Yes", "de": "Ja"}', ("Ja", "Yes")),
        ('{"id": 1, "translation": {"de": "Ja", "en": "Yes"}}', ("Ja", "Yes")),
        ('{"source": "Ja", "target": "Yes", "source_lang": "de"}', ("Ja", "Yes")),
        ('\n{"tgt": "Yes", "src": "Ja"}\n\n', ("Ja", "Yes")),
        ('{"source": "web", "deu_Latn": "Ja", "eng_Latn": "Yes"}', ("Ja", "Yes")),
        ('{"de": 12, "en": null}', ("12", "")),
    ],
)
def test_keys(read, text, pair):
    assert read("a.jsonl", text) == ([pair], [])


def test_a_line_without_both_languages_is_set_aside(read):
    text = '{"de": "Ja", "fr": "Oui"}\n{"de": "Nein", "en": "No"}'
    assert read("a.jsonl", text) == ([("Nein", "No")], [(1, "lacks one of the languages")])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"de": "Ja", "en": "Yes"}\n{"de": "Ne', "line 2: .*one whole JSON object"),
        ('[{"de": "Ja", "en": "Yes"}]', "line 1: .*one whole JSON object"),
        ('{"de": "Ja", "en": ["Yes", "Yeah"]}', "line 1: each side must be one string"),
        ('{"de": "Ja", "fr": "Oui"}', 'no line has the keys "de" and "en"'),
    ],
)
def test_mistakes_are_named(read, text, message):
    with pytest.raises(PlaitError, match=message):
        read("a.jsonl", text)


@given(pairs=st.lists(st.tuples(st.text(), st.text()), min_size=1), escaped=st.booleans())
def test_any_text_reads_back(read, pairs, escaped):
    text = "\n".join(json.dumps({"de": de, "en": en}, ensure_ascii=escaped) for de, en in pairs)
    assert read("a.jsonl", text) == ([tuple(map(normalize, pair)) for pair in pairs], [])
