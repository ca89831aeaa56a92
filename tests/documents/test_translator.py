"""The path from a line to its translation, around systems that misbehave on purpose."""

import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plait.combination.pipeline import Echo
from plait.errors import PlaitError
from plait.text.slots import SLOTS
from plait.text.trees import Tree

SEEN = [
    "The quick brown fox jumps over a lazy dog in Paris, and I (a) say: 'it's 1234567890!?'.",
    "Die Straße in Köln, bir ışık için İzmir'de - 我们赢了。晚饭八点",
]


@pytest.fixture(scope="module")
def around(around):
    """As if it had been trained on `seen`."""
    return lambda system, source="en", target="en", seen=SEEN: around(system, source, target, seen)


def bracket(text):
    return f"[{text}]"


MISBEHAVIOUR = {
    "drops everything": lambda _: "Something else.",
    "says nothing": lambda _: "",
    "says it twice": lambda text: f"{text} {text}",
    "invents": lambda text: f"{SLOTS} %2$d {text}\n\ufffd",
    "changes digits": lambda text: re.sub(r"\d", "7", text),
    "drops spaces": lambda text: text.replace(" ", ""),
    "reverses": lambda text: " ".join(reversed(text.split())),
}


@pytest.mark.parametrize(
    "line", ["", "   ", "***", "\t- 12.5 -", "🎉", "https://example.org", "%s"]
)
def test_a_line_with_no_words_passes_through(around, line):
    assert around(bracket).translate([line]) == [line]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("We won. 🎉 Dinner is at eight.", "[We won.] 🎉 [Dinner is at eight.]"),
        ("Mr. Fox won. It is over! 🎉", "[Mr. Fox won.] [It is over!] 🎉"),
        ("  - The fox\t", "  - [The fox]\t"),
        ("<b>The fox</b>", "<b>[The fox]</b>"),
        ("The\rquick\u2028fox", "[The quick fox]"),
        ("Ko\u0308ln", "[Köln]"),
        ("it’s a fox", "[it's a fox]"),
        ("A fox in Łódź", "[A fox in Łódź]"),
        ("a) The fox", "a) [The fox]"),
        ("-The fox", "-[The fox]"),
        ("...and the fox", "...[and the fox]"),
        ("a) 🎉", "[a)] 🎉"),
        ("\u200eThe qui\u00adck \u200b fox\u200f", "[The quick fox]"),
        ("The ﬁrst ｆｏｘ…", "[The first fox...]"),
        ("ـــ", "[ـــ]"),
    ],
)
def test_what_goes_through_the_system(around, line, expected):
    assert around(bracket).translate([line]) == [expected]


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ['He said "Go.', 'Now."', "Then he left."]),
        ("en", ["(A dog runs.)", "A cat sleeps."]),
        ("en", ['"Hi!" he said.', "Get DDEML.DLL from J.-C. now!!!, he said."]),
        ("de", ["Er rief: „Lauf.", "Schnell!“", "»Wohin?«, fragte sie."]),
        ("deu", ["Er kommt am 3. Mai.", "Gut."]),
        ("fr", ["« Il vient ? »", "Oui !", "« Bon. »"]),
        ("tr", ["Ali 3. sırada.", "Evet."]),
        ("el", ["Τι κάνεις;", "Καλά;"]),
        ("hi", ["वह आया।", "मैं गया।"]),
        ("fa", ["خوبی؟", "خوبم."]),
    ],
)
def test_each_sentence_goes_to_the_system_alone(around, language, sentences):
    line = " ".join(sentences)
    translator = around(str, language, language, [line])
    assert translator.translate([line]) == [line]
    assert translator.system.asked == sentences


@pytest.mark.parametrize(
    ("seen", "line", "asked"),
    [
        ("کتاب علی", "كتاب علي", "کتاب علی"),
        ("كتاب", "كِتَـاب", "كتاب"),
        ("كىتاب", "ﻛﯩﺘﺎﺏ", "كىتاب"),
        ("ее замок", "её за\u0301мок", "ее замок"),
        ("un\u00a0chat\u00a0!", "un\u00a0chat\u00a0!", "un chat\u00a0!"),
        pytest.param("it's " * 999 + "it’s\u00a0!", "it’s\u2003\u00a0!", "it's !", id="stray"),
        ("țară", "ţară", "țară"),
        ("می\u200cروم", "می\u200cروم", "می\u200cروم"),
    ],
)
def test_an_unseen_spelling_is_read_as_the_one_in_training(around, seen, line, asked):
    translator = around(str, "und", "und", [seen])
    assert translator.translate([line]) == [asked]


def test_half_of_a_surrogate_pair_becomes_a_replacement_character(around):
    translator = around(str).with_glossary([("fox", "fox")])
    lines = ["\ud800", "A \ud800 dog", "A <b>dog</b> \ud800. It is", "A fox \udc80. It is"]
    expected = [re.sub("[\ud800\udc80]", "\ufffd", line) for line in lines]
    assert translator.translate(lines) == expected
    assert translator.sentences("A \ud800 dog") == ["A \ufffd dog"]


def test_a_minus_sign_and_a_suffix_after_a_percentage_survive(around):
    assert around(lambda text: text.replace("-", "")).translate(["It is -5"]) == ["It is -5"]
    translator = around(lambda text: text.replace(" pure", "%ig"))
    assert translator.translate(["A 100 pure"]) == ["A 100%ig"]


@pytest.mark.parametrize("unit", [".", "!", "! ", "🇫", "<a", "{{", "a@", "\u0301"])
def test_a_long_run_of_one_sign_takes_little_time(around, unit):
    start = time.process_time()
    [output] = around(str).translate(["The " + unit * 50_000])
    assert output.startswith("The")
    assert time.process_time() - start < 5


def test_chinese_sentences_are_joined_without_a_space(around):
    assert around(str, "zh", "zh").translate(["我们赢了。晚饭八点。"]) == ["我们赢了。晚饭八点。"]
    assert around(lambda _: "Ok.", "zh").translate(["我们赢了。晚饭八点。"]) == ["Ok. Ok."]
    line = "“还要吗？”“不了。”Tom走了。"
    translator = around(str, "zh", "zh", [line])
    assert translator.translate([line]) == [line]
    assert translator.system.asked == ["“还要吗？”", "“不了。”", "Tom走了。"]


@pytest.mark.parametrize("fault", MISBEHAVIOUR)
@pytest.mark.parametrize(
    "kept",
    [
        ["4.400.117"],
        ["12", "35"],
        ["%2$d", "{{box.title}}"],
        ["https://example.org/a?b=c", "anne@example.org"],
        [str(number) for number in range(1001, 1021)],
    ],
)
def test_protected_text_appears_exactly_once_whatever_the_system_does(around, fault, kept):
    [output] = around(MISBEHAVIOUR[fault]).translate([f"Move {' to '.join(kept)} now"])
    assert [output.count(text) for text in kept] == [1] * len(kept)
    assert sorted(re.findall(r"\d+", output)) == sorted(re.findall(r"\d+", " ".join(kept)))
    assert not set(output) & set(SLOTS + "\n\ufffd")


def test_spans_are_kept_apart_from_what_would_change_them(around):
    translator = around(lambda text: text.replace(" and ", "").replace(" now", ".Now"))
    lines = ["Say 100 and 200 times", "See www.example.org now"]
    assert translator.translate(lines) == ["Say 100 200 times", "See www.example.org .Now"]


def test_a_lost_span_goes_back_near_its_place(around):
    translator = around(lambda _: "One two three four.")
    assert translator.translate(["Aa bb %s cc dd.", "Aa bb cc %s."]) == [
        "One two %s three four.",
        "One two three four %s.",
    ]


def test_short_numbers_are_masked_only_if_the_system_gets_them_wrong(around):
    translator = around(lambda text: text.replace("2", "two"))
    assert translator.translate(["I see 3 dogs", "I see 2 dogs"]) == [
        "I see 3 dogs",
        "I see 2 dogs",
    ]
    assert translator.system.asked == ["I see 3 dogs", "I see 2 dogs", f"I see {SLOTS[0]} dogs"]


@pytest.mark.parametrize(
    ("language", "line", "asked"),
    [
        ("en", "WHERE AM I IN PARIS?", "Where am I in Paris?"),
        ("de", "DIE STRASSE IN KÖLN", "Die Straße in Köln"),
        ("tr", "IŞIK İÇİN", "Işık için"),
    ],
)
def test_capitals_are_translated_as_normal_text(around, language, line, asked):
    translator = around(str, language, language)
    assert translator.translate([line]) == [line]
    assert translator.system.asked == [asked]


@pytest.mark.parametrize(
    ("language", "seen", "line", "asked"),
    [
        ("en", "A T-shirt? I don't, I won't", "I DON'T", "I don't"),
        ("de", "Die Straße", "DIE STRAßE", "Die Straße"),
        ("el", "Τι, πού είναι ο σταθμός", "ΠΟΥ ΕΙΝΑΙ Ο ΣΤΑΘΜΟΣ", "Πού είναι ο σταθμός"),
    ],
)
def test_capitals_are_read_as_training_spelled_them(around, language, seen, line, asked):
    translator = around(str, language, language, [seen + " ηεαυοι"])
    translator.translate([line])
    assert translator.system.asked == [asked]


def test_capitals_follow_the_target_language_and_spare_placeholders(around):
    translator = around(lambda text: text.replace("For light", "Işık için"), "en", "tr")
    assert translator.translate(["FOR LIGHT %s"]) == ["IŞIK İÇİN %s"]


@pytest.mark.parametrize("line", ["fox dog " * 2500, "fox, dog. The " * 1700, "我们赢了" * 2000])
def test_all_of_a_huge_line_is_translated_in_short_pieces(around, line):
    translator = around(str)
    assert translator.translate([line]) == [line]
    assert max(len(text.encode()) for text in translator.system.asked) <= translator.profile.longest


@given(st.text(st.one_of(st.characters(), st.sampled_from("fox 12.%s{}<b>\n🎉"))))
@pytest.mark.parametrize("fault", MISBEHAVIOUR)
def test_any_text_gives_one_line_with_its_digits(around, fault, line):
    [output] = around(MISBEHAVIOUR[fault]).translate([line])
    assert len(f"{output}.".splitlines()) == 1
    assert sum(map(str.isdecimal, output)) >= sum(map(str.isdecimal, line))
    assert output.strip() or not any(map(str.isalnum, line))


@pytest.mark.parametrize(
    ("line", "raw", "expected"),
    [
        ("A fox", "A shirtleeee fox", "A shirtlee fox"),
        ("A fox", "6月月，月月份", "6月月份"),
        ("A fox", "Schifffahrt III 10000", "Schifffahrt III 10000"),
        ("Hahahahaha", "Jajajaja", "Jajajaja"),
    ],
)
def test_a_stutter_is_shortened_unless_the_source_has_one(around, line, raw, expected):
    assert around(lambda _: raw).translate([line]) == [expected]


def test_a_bare_string_is_refused(around):
    with pytest.raises(PlaitError, match="list of sentences"):
        around(str).translate("The fox")


@pytest.mark.parametrize(
    "line", ["The fox has 1234. It jumps.", "The <b>fox</b> has 1234. It jumps."]
)
def test_a_given_tree_is_shared_out_and_never_edited(around, line):
    forms = "The", "fox", "has", "1234", ".", "It", "jumps", "."
    tree, seen = Tree(forms, (2, 3, 0, 3, 3, 7, 3, 7), ("a-long-label" * 9,) * 8), []

    class Reads(Echo):
        def propose_from(self, views, beam=None, count=1):
            seen.extend(Tree.parse(row).forms for row in views["tree"])
            return super().propose_from(views)

    around(str).with_system(Reads("source")).propose_from({"source": [line], "tree": [tree.line()]})
    assert seen == [forms[:5], forms[5:]]
