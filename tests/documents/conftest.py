"""Translators around small systems whose right answers are plain to see."""

import re

import pytest

from plait.api.documents import translate_file
from plait.documents.profile import Profile
from plait.documents.translator import Translator
from plait.system import Candidate, System
from plait.text.slots import SLOTS

WORDS = {"the": "le", "a": "un", "dog": "chien", "dogs": "chiens", "cat": "chat", "red": "rouge"}
WORDS |= {"sees": "voit", "house": "maison", "and": "et", "big": "grand", "in": "dans"}


def french(text):
    """Word for word, with `red` after its noun. Other words are spelled backwards."""
    text = re.sub(r"\b(red) (\w+)", r"\2 \1", text)

    def word(found):
        new = WORDS.get(found[0].lower(), found[0].lower()[::-1])
        return new.capitalize() if found[0][0].isupper() else new

    return re.sub(r"[A-Za-z]+", word, text)


SYSTEMS = {
    "copy": str,
    "french": french,
    "backwards": lambda text: " ".join(reversed(french(text).split())),
    "one word": lambda _: "Oui.",
    "silent": lambda _: "",
    "stammering": lambda text: f"{french(text)} {text}",
    "chinese": lambda text: "".join(
        chr(0x4E00 + ord(c)) if c.isascii() and c.isalpha() else c for c in text.replace(" ", "")
    ),
    "hostile": lambda text: (
        f'- <<b>script src="x" {french(text)} <i> ]]> --> &amp & *a* [b](c) `d` | % d {{ \\ {SLOTS}'
    ),
}


class Scripted(System):
    def __init__(self, function):
        self.function, self.asked = function, []

    def propose(self, sentences, beam=None, count=1):
        self.asked += sentences
        return [[Candidate(self.function(text), 0.5)] for text in sentences]


@pytest.fixture(scope="session")
def around():
    """A translator around a function, or one of `SYSTEMS` by its name."""

    def around(system="french", source="en", target="fr", seen=None, memory=None):
        profile = Profile.learn(seen, source, target) if seen else Profile.blank(source, target)
        return Translator(Scripted(SYSTEMS.get(system, system)), profile, memory=memory)

    return around


@pytest.fixture(scope="session", params=SYSTEMS)
def any_system(request):
    return request.param


@pytest.fixture(scope="session")
def through(around, tmp_path_factory):
    """The translation of a file with this suffix and content, as text or bytes like the content."""
    folder = tmp_path_factory.mktemp("documents")

    def through(suffix, content, system="french", target="fr", memory=None, **options):
        source, output = folder / f"in{suffix}", folder / f"out{suffix}"
        source.write_bytes(content.encode() if isinstance(content, str) else content)
        translate_file(around(system, target=target, memory=memory), source, output, **options)
        return output.read_bytes().decode() if isinstance(content, str) else output.read_bytes()

    return through
