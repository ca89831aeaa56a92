import pytest

from plait.text.marian_slots import with_slots, with_stand_ins
from plait.text.slots import NUMBER_SLOTS, OTHER_SLOTS

SIGNS = str.maketrans("#$@&", NUMBER_SLOTS[:2] + OTHER_SLOTS[:2])


def test_stand_ins_keep_apart_from_digits():
    assert with_stand_ins("a # @& 5$".translate(SIGNS)) == "a 317 X274 X385 5 428"


@pytest.mark.parametrize(
    ("source", "written", "expected"),
    [
        ("Hund # @.", "dog 317 X274.", "dog # @."),
        ("Hund # @.", "dog 371 X247.", "dog # @."),
        ("Hund # @.", "dog X7 999.", "dog @ #."),
        ("Hund@Haus", "dogX274house", "dog@house"),
        # The letter and the digits in other forms.
        ("Hund @.", "dog Х 274.", "dog @."),
        ("Hund @.", "dog x274.", "dog @."),
        ("Hund @.", "dog X 247.", "dog @."),
        ("Hund @.", "пёс Икс-274.", "пёс @."),
        ("@ und &", "إكس ٣٨٥ و ایکس ۲۷۴", "& و @"),
        ("# und $", "৪২৮ ৩১৭", "$ #"),
        # What is left of a miscopy.
        ("Hund @ rot.", "dog X red.", "dog @ red."),
        ("Hund # @.", "dog 317 X X", "dog # @"),
        ("Hund # @.", "dog 317 X X72.", "dog # @."),
        ("Hund @.", "X27 dog X274 X7434348.", "dog @."),
        ("7 Hunde @.", "7 dogs X7.", "7 dogs @."),
        # What only looks like one.
        ("RX # @", "RX 317 X274", "RX # @"),
        ("RX# @", "RX317 X274", "RX# @"),
        ("Fax # @", "FAX 317 X274", "FAX # @"),
        ("X5 @", "X5 X274", "X5 @"),
        ("X@", "XX274", "X@"),
        ("3 mal @", "3 x X274", "3 x @"),
        ("Röntgen @", "rayons X X274", "rayons X @"),
        ("Röntgen @", "X-ray, XIX, Xaver", "X-ray, XIX, Xaver"),
        ("Tag X @", "day X", "day X"),
        ("31 #", "31 317", "31 #"),
        ("einunddreißig #", "31 317", "31 #"),
        ("zweitausend #", "2000 317", "2000 #"),
    ],
)
def test_slots_come_back(source, written, expected):
    assert with_slots(written, source.translate(SIGNS)) == expected.translate(SIGNS)
