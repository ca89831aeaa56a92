"""Every word of the six PUD treebanks finds its subwords, under each kind of tokenizer."""

from functools import cache

import pytest

from plait.formats import conllu
from plait.neural.pieces import Splitter
from plait.text.subwords import Subwords, VocabularySettings
from plait.text.trees import subwords_of

LANGUAGES = "Chinese", "English", "French", "German", "Russian", "Turkish"
read = cache(conllu.read)


@pytest.fixture(
    scope="module",
    params=["plait", "google-bert/bert-base-multilingual-cased", "FacebookAI/xlm-roberta-base"],
)
def offsets(request, need):
    if request.param == "plait":  # learned from a few sentences, so much is spelled in bytes
        return lambda lines: Subwords.learn([lines[:100]], VocabularySettings(1000)).offsets(lines)
    from transformers import AutoTokenizer

    try:
        split = Splitter(AutoTokenizer.from_pretrained(request.param), limit=512)
    except OSError:
        need(False, f"{request.param} could not be downloaded")
    return lambda lines: [pieces.spans for pieces in split(lines)]


@pytest.mark.parametrize("language", LANGUAGES)
def test_subwords_cover_every_word(data, offsets, language):
    sentences = read(*(data / "ud" / f"UD_{language}-PUD").glob("*.conllu*"))
    assert len(sentences) == 1000
    for one, pieces in zip(sentences, offsets([one.text for one in sentences]), strict=True):
        spans = one.tree.spans(one.text)
        for (start, end), (first, last) in zip(spans, subwords_of(spans, pieces), strict=True):
            assert first < last, (one.id, one.text[start:end])
            assert pieces[first][0] <= start < pieces[first][1], (one.id, one.text[start:end])
            assert pieces[last - 1][0] < end <= pieces[last - 1][1], (one.id, one.text[start:end])
