"""A small Apertium pair, built from source: English into a made-up Spanish."""

import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

NOUNS = {"dog": ("perro", "m"), "cat": ("gato", "m"), "house": ("casa", "f"), "cow": ("vaca", "f")}
NOUNS |= {"table": ("mesa", "f"), "book": ("libro", "m"), "ice cream": ("helado", "m")}
ADJECTIVES = {"red": "roj", "white": "blanc", "black": "negr", "new": "nuev"}
TAGS = ["n", "adj", "det", "pr", "num", "sent", "m", "f", "GD"]

# One-word rules choose the masculine, and a longer one puts the adjective after its noun.
RULES = """<transfer>
<section-def-cats>
  <def-cat n="n"><cat-item tags="n"/></def-cat>
  <def-cat n="adj"><cat-item tags="adj"/></def-cat>
  <def-cat n="open"><cat-item tags="adj"/><cat-item tags="det"/></def-cat>
</section-def-cats>
<section-def-attrs>
  <def-attr n="gender"><attr-item tags="m"/><attr-item tags="f"/><attr-item tags="GD"/></def-attr>
</section-def-attrs>
<section-rules>
  <rule><pattern><pattern-item n="open"/></pattern><action>
    <let><clip pos="1" side="tl" part="gender"/><lit-tag v="m"/></let>
    <out><lu><clip pos="1" side="tl" part="whole"/></lu></out>
  </action></rule>
  <rule><pattern><pattern-item n="adj"/><pattern-item n="n"/></pattern><action>
    <let><clip pos="1" side="tl" part="gender"/><clip pos="2" side="tl" part="gender"/></let>
    <out>
      <lu><clip pos="2" side="tl" part="whole"/></lu><b/>
      <lu><clip pos="1" side="tl" part="whole"/></lu>
    </out>
  </action></rule>
</section-rules>
</transfer>"""

# The paths are those of the place where it was built, which is gone.
MODE = """lt-proc '/gone/morf.bin' | apertium-pretransfer -n | lt-proc -b '/gone/bil.bin' |
apertium-transfer -b '/gone/rules.t1x' '/gone/rules.bin' | lt-proc $1 '/gone/gen.bin' |
lt-proc -p '/gone/pgen.bin'""".replace("\n", " ")


def compile_dictionary(file, entries, patterns=""):
    """Each entry is two sides, written as `word.tag.tag`."""

    def side(text):
        word, *tags = text.split(".")
        word = word.replace(" ", "<b/>").replace("~", "<a/>")
        return word + "".join(f'<s n="{tag}"/>' for tag in tags)

    tags = "".join(f'<sdef n="{tag}"/>' for tag in TAGS)
    pairs = "".join(f"<e><p><l>{side(a)}</l><r>{side(b)}</r></p></e>" for a, b in entries)
    file.with_suffix(".dix").write_text(
        f"<dictionary><alphabet>abcdefghijklmnopqrstuvwxyz</alphabet><sdefs>{tags}</sdefs>"
        f'<section id="main" type="standard">{pairs}{patterns}</section></dictionary>'
    )
    subprocess.run(["lt-comp", "lr", file.with_suffix(".dix"), file], check=True)


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path_factory, monkeypatch):
    """Some tests change how a dictionary is expanded."""
    monkeypatch.setenv("PLAIT_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def pair(need, tmp_path_factory):
    need(shutil.which("lt-comp") and shutil.which("apertium"), "apt install apertium lttoolbox-dev")
    folder = tmp_path_factory.mktemp("a pair")
    bilingual = [(f"{word}.n", f"{lemma}.n.{gender}") for word, (lemma, gender) in NOUNS.items()]
    forms = [(lexical, lexical.split(".")[0]) for _, lexical in bilingual]
    for word, stem in ADJECTIVES.items():
        bilingual.append((f"{word}.adj", f"{stem}o.adj.GD"))
        forms += (f"{stem}o.adj.m", f"{stem}o"), (f"{stem}o.adj.f", f"{stem}a")
    bilingual += ("the.det", "el.det.GD"), ("of.pr", "de.pr")
    forms += ("el.det.m", "el"), ("el.det.f", "la"), ("de.pr", "~de")
    forms.append(("helado.n.m", "helado italiano"))  # a second spelling
    analyses = [(lexical.split(".")[0], lexical) for lexical, _ in bilingual] + [("yak", "yak.n")]
    numbers = '<e><re>[0-9]+</re><p><l/><r><s n="num"/></r></p></e>'
    compile_dictionary(folder / "morf.bin", analyses, numbers)
    compile_dictionary(folder / "bil.bin", bilingual)
    compile_dictionary(folder / "gen.bin", forms)
    compile_dictionary(folder / "pgen.bin", [("~de el ", "del "), ("~de el", "del")])
    (folder / "rules.t1x").write_text(RULES)
    compiler = ["apertium-preprocess-transfer", "rules.t1x", "rules.bin"]
    subprocess.run(compiler, cwd=folder, check=True)
    (folder / "modes").mkdir()
    for name in "eng-spa", "eng-spa-tagger":
        (folder / "modes" / f"{name}.mode").write_text(MODE)
    return SimpleNamespace(folder=folder, nouns=NOUNS, adjectives=ADJECTIVES)


FAKE = """
import os, sys, time

pending = b""
while block := os.read(0, 65536):
    *segments, pending = (pending + block).split(b"\\0")
    for segment in segments:
        if b"crash" in segment:
            os.write(1, b"half an ans\\0")
            os._exit(1)
        if b"hang" in segment:
            time.sleep(600)
        if b"noisy" in segment:
            sys.stderr.write("warning " * 100_000)
        sys.stdout.buffer.write(segment.replace(b"pid", b"%d" % os.getpid()) + b"\\0")
        sys.stdout.buffer.flush()
"""


@pytest.fixture
def posix():
    if os.name != "posix":
        pytest.skip("Apertium's pipeline needs POSIX pipes and signals, and these tests need cat")


@pytest.fixture
def fake(posix, tmp_path):
    """A stage that copies its segments, but obeys the words crash, hang, noisy and pid."""
    file = tmp_path / "fake"
    file.write_text(f"#!{sys.executable} -IS\n{FAKE}")
    file.chmod(0o755)
    return (str(file),)
