from functools import cache

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from plait.text.slots import SLOTS
from plait.text.subwords import UNKNOWN, Subwords, VocabularySettings

TEXT = ["Ar c'hi a red.", "می‌خواهم بروم", "The room is 12 m².", "我们赢了。"] * 5


@pytest.fixture(scope="module")
def subwords():
    return Subwords.learn([TEXT], VocabularySettings(size=8000))


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\ufdef")))
@example("می‌خواهم  12 m² ﬁ c'h c’h cʼh e\u0301 ▁ <unk> </s> <0x41> ")
def test_decoding_the_encoding_gives_the_text_back(subwords, text):
    [ids] = subwords.encode([text])
    assert subwords.decode(ids) == text
    assert min(ids, default=UNKNOWN + 1) > UNKNOWN


def test_each_slot_is_one_piece(subwords):
    assert set(SLOTS) <= set(subwords.pieces)


@pytest.mark.parametrize("size", [1, 400])
def test_more_characters_than_room_is_no_error(size):
    lines = ["".join(map(chr, range(start, start + 10))) for start in range(0x4E00, 0x5E00, 10)]
    subwords = Subwords.learn([lines], VocabularySettings(size))
    assert len(subwords) <= 400
    assert list(map(subwords.decode, subwords.encode(lines))) == lines


def test_whole_words_are_one_token_each_and_a_new_one_is_unknown():
    words = Subwords.learn([TEXT], VocabularySettings(8000, "words"))
    known, new = words.encode(["The room is 12 m².", "The roof is red."])
    assert (len(known), words.decode(known)) == (7, "The room is 12 m².")
    assert [token == UNKNOWN for token in new] == [False, True, False, False, False]
    assert words.decode(new) == "The is red."


@pytest.mark.parametrize("kind", ["bpe", "words"])
@given(st.text(st.sampled_from([*"Ar c'hi 12.²▁<0x41>我猫\t\U0001f600", *SLOTS[:2]])))
def test_offsets_spell_the_text(kind, text):
    subwords = learned(kind)
    [ids], [spans] = subwords.encode([text]), subwords.offsets([text])
    assert len(ids) == len(spans)
    spelled = "".join(text[start:end] for start, end in dict.fromkeys(spans))
    assert spelled.replace(" ", "") == text.replace(" ", "")


@cache
def learned(kind):
    return Subwords.learn([TEXT], VocabularySettings(8000, kind))
