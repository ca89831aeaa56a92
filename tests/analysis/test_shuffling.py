import pytest
from hypothesis import given
from hypothesis import strategies as st

from plait.analysis.shuffling import shuffled
from plait.formats import conllu
from plait.text.trees import Multiword, Tree


def orders(text, forms, multiwords=()):
    forms = tuple(forms.split("|"))
    spans = Tree(forms, (0,) * len(forms), ("dep",) * len(forms), multiwords).spans(text)
    return {shuffled(text, spans, seed) for seed in range(60)}


@pytest.mark.parametrize(
    ("text", "forms", "wanted"),
    [
        ("„Hallo, Welt!“", "„|Hallo|,|Welt|!|“", {"„Welt, Hallo!“"}),
        ("美國存在。", "美國|存在|。", {"存在美國。"}),
        ("l'eau coule", "l'|eau|coule", {"coule l'eau"}),
        ("GDP是5", "GDP|是|5", {"GDP 5是", "是GDP 5", "是5 GDP", "5 GDP是", "5是GDP"}),
        ("Ja.", "Ja|.", {"Ja."}),
        ("ja ja", "ja|ja", {"ja ja"}),
    ],
)
def test_every_order_that_can_come(text, forms, wanted):
    assert orders(text, forms) == wanted


def test_a_multiword_token_moves_whole():
    assert orders("im Haus", "in|dem|Haus", (Multiword(1, 2, "im"),)) == {"Haus im"}


@given(st.lists(st.text("abЖü1", min_size=1, max_size=3), min_size=2, max_size=9), st.integers())
def test_the_same_words_come_in_another_order(words, seed):
    text = " ".join(words)
    spans = Tree(tuple(words), (0,) * len(words), ("dep",) * len(words)).spans(text)
    found = shuffled(text, spans, seed)
    assert found == shuffled(text, spans, seed)
    assert sorted(found.split()) == sorted(words)
    assert (found != text) == (len(set(words)) > 1)


def test_chinese_pud_keeps_every_word_whole(data):
    path = data / "ud" / "UD_Chinese-PUD" / "zh_pud-ud-test.conllu.gz"
    for sentence in conllu.read(path)[::5]:
        found = shuffled(sentence.text, sentence.tree.spans(sentence.text), 1)
        assert found != sentence.text
        assert sorted(found.replace(" ", "")) == sorted(sentence.text.replace(" ", ""))
        assert all(form in found for form in sentence.tree.forms)
