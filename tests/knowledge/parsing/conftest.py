import random

import pytest

from plait.knowledge.parsing import source, training
from plait.system import Machine

NOUNS, VERBS = ["Hund", "Vogel", "Baum", "Alex", "Garten"], ["sieht", "mag", "hört"]


def sentence(number, subject, verb, count, thing, place):
    rows = [
        (1, subject, "NOUN", 2, "nsubj"),
        (2, verb, "VERB", 0, "root"),
        (3, count, "NUM", 4, "nummod"),
        (4, thing, "NOUN", 2, "obj"),
        ("5-6", "im", "_", "_", "_"),
        (5, "in", "ADP", 7, "case"),
        (6, "dem", "DET", 7, "det"),
        (7, place, "NOUN", 2, "obl"),
        (8, ".", "PUNCT", 2, "punct"),
    ]
    return f"# sent_id = s{number}\n" + "".join(
        f"{n}\t{form}\t_\t{tag}\t_\t_\t{head}\t{label}\t_\t{'SpaceAfter=No' if n == 7 else '_'}\n"
        for n, form, tag, head, label in rows
    )


@pytest.fixture(scope="session")
def treebank(tmp_path_factory):
    pick = random.Random(0).choice
    path = tmp_path_factory.mktemp("UD_Toy") / "toy-ud-train.conllu"
    slots = NOUNS, VERBS, ["25", "3", "140"], NOUNS, NOUNS
    path.write_text("".join(sentence(n, *map(pick, slots)) + "\n" for n in range(60)), "utf-8")
    return path


@pytest.fixture(scope="module")
def quickly():
    """The tokenizer's shortest training takes seconds, so these parsers split by rule."""
    options = training.options
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "options", lambda some: ("model=generic", *options(some)[1:]))
        yield


@pytest.fixture(scope="module")
def parser(treebank, quickly):
    return source.build(source.ParserSettings(str(treebank)), None, Machine(2))
