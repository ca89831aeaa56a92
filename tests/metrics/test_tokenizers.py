import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
from sacrebleu.tokenizers.tokenizer_zh import TokenizerZh

from plait.metrics.tokenizers import TOKENIZERS, unspaced_tokenizer

PARTS = [*"ab1 2.,-'(&;\t\r\u00a0\u2028中文。“—ж²", "&amp;", "&quot;", "<skipped>"]
awkward_lines = st.lists(st.sampled_from(PARTS), max_size=14).map("".join)


@settings(max_examples=400)
@given(awkward_lines)
def test_the_shortcuts_equal_sacrebleu(line):
    assert TOKENIZERS["13a"](line) == Tokenizer13a()(line).split()
    assert TOKENIZERS["zh"](line) == TokenizerZh()(line).split()


@given(st.text() | awkward_lines)
def test_words_lose_nothing_but_spaces(line):
    assert "".join(TOKENIZERS["words"](line)) == "".join(line.split())


@pytest.mark.parametrize(
    ("line", "tokens"),
    [
        ("«Привет», — сказал кто-то.", "« Привет » , — сказал кто-то ."),
        ("İstanbul'da 4.400,5 kg.", "İstanbul'da 4.400,5 kg ."),
        ("ياخشى، رەھمەت؟", "ياخشى ، رەھمەت ؟"),
        ("می\u200cروم.", "می\u200cروم ."),
        ("मैं हिन्दी बोलता हूँ।", "मैं हिन्दी बोलता हूँ ।"),
        ("用Python写3行。", "用 Python 写 3 行 。"),
        ("ฉันกิน", "ฉั น กิ น"),
    ],
)
def test_words(line, tokens):
    assert TOKENIZERS["words"](line) == tokens.split()


@pytest.mark.parametrize(
    ("line", "language", "tokenizer"),
    [
        ("我喜欢猫。", None, "zh"),
        ("我喜欢猫。", "en", "zh"),
        ("打开 LibreOffice Writer 文件", None, "zh"),
        ("Open the file", "zh", "zh"),
        ("私は猫が好きです。", None, "char"),
        ("ฉันชอบแมว", None, "char"),
        ("나는 고양이를 좋아한다.", None, None),
        ("The word 猫 means cat.", None, None),
    ],
)
def test_the_script_chooses(line, language, tokenizer):
    assert unspaced_tokenizer([line], language) == tokenizer
