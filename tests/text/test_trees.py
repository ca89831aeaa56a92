import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plait.documents import spans
from plait.documents.masking import mark
from plait.formats import conllu
from plait.text.slots import NUMBER_SLOTS, OTHER_SLOTS
from plait.text.trees import Multiword, Tree, is_tree, joined, shared_out, subwords_of

N, O = NUMBER_SLOTS[0], OTHER_SLOTS[0]  # noqa: E741


def chain(forms, *multiwords):
    """Each word hangs from the one before it."""
    forms = tuple(forms.split() if isinstance(forms, str) else forms)
    return Tree(forms, tuple(range(len(forms))), ("dep",) * len(forms), multiwords)


def found(tree, text):
    return [text[start:end] for start, end in tree.spans(text)]


@given(st.lists(st.text() | st.sampled_from('\n\r\x85\u2028\u2029\t\\"')))
def test_a_tree_travels_as_one_line(forms):
    tree = chain(forms, *([Multiword(1, 2, forms[0])] if len(forms) > 1 else []))
    assert Tree.parse(tree.line()) == tree
    assert len(tree.line().splitlines()) == is_tree(tree.line()) == bool(forms)


@pytest.mark.parametrize(
    "line", ["Hallo", '[["a"],[2],["root"]]', '[["a"],[0],[]]', '[["a"],[0],["root"],[[1,2,"a"]]]']
)
def test_other_text_is_no_tree(line):
    assert not is_tree(line)
    with pytest.raises(ValueError):
        Tree.parse(line)


@pytest.mark.parametrize(
    ("forms", "text", "expected"),
    [
        ("我 喜歡 貓 。", "我喜歡貓。", "我|喜歡|貓|。"),
        ("IŞIK İÇİN STRASSE .", "Işık için straße.", "Işık|için|straße|."),
        ("cafe\u0301 noir", "café noir", "café|noir"),
        ("- Guten Tag", "Guten Tag", "|Guten|Tag"),
        ("Guten Tag", "Guten <b>Tag</b>", "Guten|Tag"),
        ("Er sagt „ ja “ dazu .", 'Er sagt "ja" dazu.', 'Er|sagt|"|ja|"|dazu|.'),
        ("1,000 , 2,000 , 3 Euro", f"{N}, {N}, 3 Euro", f"{N}|,|{N}|,|3|Euro"),
        ("See example.com come on", f"See {O} come on", f"See|{O}|come|on"),
        ("Go to a . is / is . It is", f"Go to {O}. It is", f"Go|to|{O}|{O}|{O}|{O}|{O}|.|It|is"),
        ("Die 1990er , 5 Hunde", f"Die {N}er, {N} {O}", f"Die|{N}er|,|{N}|{O}"),
        ("在 2016 年 11 月", f"在{N}年{N}月", f"在|{N}|年|{N}|月"),
        ("Hund sieht den Hund", f"{O} sieht den Hund", f"{O}|sieht|den|Hund"),
        ("Ganz fort", "", "|"),
    ],
)
def test_words_are_found(forms, text, expected):
    assert found(chain(forms), text) == expected.split("|")


def test_a_multiword_has_one_span():
    tree = chain("in dem Haus zu dem Hof", Multiword(1, 2, "Im"), Multiword(4, 5, "zum"))
    assert found(tree, "Im Haus zum Hof") == ["Im", "Im", "Haus", "zum", "zum", "Hof"]


@given(st.lists(st.text(f"abİ. {N}", max_size=3)), st.text(f"abİ. {N}"))
def test_spans_are_in_order_for_any_text(forms, text):
    places = chain(forms).spans(text)
    assert len(places) == len(forms) and places == sorted(places)
    assert all(0 <= start <= end <= len(text) for start, end in places)


@pytest.mark.parametrize("text", ["x" * 60_000, f"ab {N} " * 10_000, "ba " * 20_000], ids=len)
def test_a_huge_text_that_disagrees_is_quick(text):
    start = time.process_time()
    assert len(chain("ab cd " * 10_000).spans(text)) == 20_000
    assert time.process_time() - start < 2


def test_a_tree_is_shared_out_among_pieces():
    tree = chain("Er kam 1990 . - Sie ist in dem Haus .", Multiword(8, 9, "im"))
    first, second = map(Tree.parse, shared_out(tree.line(), [f"Er kam {N}.", "Sie ist im Haus."]))
    assert first == chain("Er kam 1990 .")
    assert second == chain("- Sie ist in dem Haus .", Multiword(4, 5, "im"))
    assert shared_out(tree.line(), []) == [] and shared_out("", ["a", "b"]) == ["", ""]


def test_pieces_are_joined_under_the_first_root():
    tree = joined([chain("a b"), Tree(), chain("c d", Multiword(1, 2, "cd"))])
    assert tree.heads == (0, 1, 1, 3) and tree.labels[2] == "parataxis"
    assert tree.tokens() == ["a", "b", "cd"]


def test_words_get_the_subwords_that_they_overlap():
    offsets = [(0, 0), (0, 2), (2, 5), (5, 7), (9, 10), (0, 0)]
    words = [(0, 2), (0, 2), (3, 6), (6, 7), (7, 9), (9, 9), (9, 10)]
    assert subwords_of(words, offsets) == [(1, 2), (1, 2), (2, 4), (3, 4), (0, 0), (0, 0), (4, 5)]
    assert subwords_of(words[:1], []) == [(0, 0)]


@pytest.mark.parametrize(
    "language", ["Chinese", "English", "French", "German", "Russian", "Turkish"]
)
def test_pud_words_are_found_before_and_after_masking(data, language):
    [path] = (data / "ud" / f"UD_{language}-PUD").glob("*.conllu*")
    for _, text, tree, *_ in conllu.read(path):
        places = tree.spans(text)
        assert [text[slice(*span)] for span in dict.fromkeys(places)] == tree.tokens()
        hidden = spans.find(text)
        marked, _ = mark(text, hidden)
        for (start, end), now in zip(places, found(tree, marked), strict=True):
            if any(one.start < end and start < one.end for one in hidden):
                assert N in now or O in now, (text, text[start:end])
            else:
                assert now == text[start:end], text
