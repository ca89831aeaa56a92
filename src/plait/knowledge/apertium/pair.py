"""Finding a language pair, and reading its mode file as a list of programs to run."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from plait.errors import PlaitError
from plait.knowledge.apertium.pipeline import Stage, program
from plait.system import Languages
from plait.text.labels import canonical

NAME = r"\A[A-Za-z0-9_]{2,40}(-[A-Za-z0-9_]{1,40}){1,3}\Z"
UNMARKED = "-n"  # what a mode's $1 becomes: the generator's option to leave its marks out
_PACKAGES = {"cg-proc": "cg3", "lt-proc": "lttoolbox", "lt-print": "lttoolbox-dev"}
_PACKAGES |= {"hfst-proc": "hfst", "lrx-proc": "apertium-lex-tools"}
_PACKAGES |= {"lsx-proc": "apertium-separable", "rtx-proc": "apertium-recursive"}
_PACKAGES |= {"apertium-anaphora": "apertium-anaphora"}


@dataclass(frozen=True)
class Pair:
    """One direction of a language pair."""

    name: str
    stages: tuple[Stage, ...]

    @classmethod
    def find(cls, pair: str, languages: Languages | None) -> Pair:
        """An installed mode by its name, or else the mode in a folder that suits the languages."""
        if _is_name(pair):
            if not (found := cls.installed(pair)):
                raise PlaitError(f"The Apertium pair {pair} is not installed. {_remedy(pair)}")
        elif os.path.exists(pair):  # noqa: PTH110 (it does not raise on a word too long for a name)
            found = cls.read(_choose(pair, languages))
        else:
            raise PlaitError(
                f"{pair!r} is neither an Apertium pair, such as br-fr, nor a folder. "
                "A mode after it is :hand, :no-rules, :inferred or :words."
            )
        if languages and _is_reversed(found.name, languages):
            raise PlaitError(
                f"Apertium's {found.name} translates the other way: this needs a pair from "
                f"{languages.source} to {languages.target}."
            )
        return found

    @classmethod
    def again(cls, name: str, version: str, places: Sequence[str]) -> Pair | None:
        """A model's pair: from the places that the user named, or else as it is installed."""
        pairs = [cls.read(file) for place in places if (file := _mode_at(place, name))]
        return min(pairs, key=lambda p: p.version() != version) if pairs else cls.installed(name)

    @classmethod
    def installed(cls, name: str) -> Pair | None:
        files = (folder / "modes" / f"{name}.mode" for folder in _data_folders())
        file = next((file for file in files if re.match(NAME, name) and file.is_file()), None)
        return cls.read(file) if file else None

    @classmethod
    def read(cls, file: Path) -> Pair:
        """The mode in `file`, with its data looked for in the pair's folder first."""
        home = file.absolute().parent
        folder = home.parent if home.name == "modes" else home
        lexer = shlex.shlex(
            run_tool("apertium-wblank-mode", "-z", file.absolute()), None, True, True
        )
        lexer.whitespace_split = True
        try:
            words = list(lexer)
        except ValueError:
            words = []
        if not words or any(re.fullmatch(r"[;&<>()|]{2,}|[;&<>()]|`.*", word) for word in words):
            raise PlaitError(f"{file} is not a plain pipeline of programs, so Plait cannot run it.")
        stages = [
            (tool(first), *(_argument(word, folder, file) for word in rest if word != "$2"))
            for is_pipe, (first, *rest) in groupby(words, "|".__eq__)
            if not is_pipe and not first.startswith("apertium-wblank-")  # no blank is word-bound
        ]
        return cls(file.stem, tuple(map(_one_form, stages)))

    @property
    def languages(self) -> Languages:
        return Languages(*self.name.split("-")[:2])

    def version(self) -> str:
        """A digest of the data that the stages read, wherever it lies."""
        digest = hashlib.sha256()
        for stage in self.stages:
            for file in data_files(stage):
                digest.update(file.read_bytes())
        return digest.hexdigest()[:12]


def data_files(stage: Stage) -> list[Path]:
    return [Path(word) for word in stage[1:] if word.startswith("/") and Path(word).is_file()]


def install_line(name: str) -> str:
    """Both directions of a pair come in one package, named after either."""
    source, target = (code.partition("_")[0] for code in name.split("-")[:2])
    return f"Run: sudo apt install apertium-{source}-{target} (or apertium-{target}-{source})"


def _remedy(name: str) -> str:
    if _modes_at(f"./{name}"):
        return f"If you mean the folder, write apertium:./{name}"
    if Pair.installed(back := "-".join(name.split("-")[1::-1])):
        return f"{back} is, but its package does not translate this way."
    return install_line(name)


def tool(name: str) -> str:
    if os.name != "posix":
        raise PlaitError("Plait cannot run Apertium's programs on Windows. Run it under WSL.")
    if not shutil.which(name):
        package = _PACKAGES.get(Path(name).name, "apertium")
        raise PlaitError(f"Apertium needs the program {name}. Run: sudo apt install {package}")
    return name


def run_tool(name: str, *arguments: str | Path) -> str:
    """The output of one of Apertium's helper programs."""
    done = subprocess.run(
        [tool(name), *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise PlaitError(
            f"{name} failed on {arguments[-1]}: {' '.join(done.stderr.split())[-300:]}"
        )
    return done.stdout


def offers(place: str, name: str) -> bool:
    """Whether what the user wrote after `apertium:` stands for the pair of this name."""
    return place == name or bool(_mode_at(place, name))


def _is_name(place: str) -> bool:
    """`br-fr` is never a folder: that could be a stranger's model, with a mode file put in it."""
    return bool(re.match(NAME, place)) and not place.startswith("apertium-")


def _mode_at(place: str, name: str) -> Path | None:
    """The mode of this name, or else one for the same languages."""
    fitting = [mode for mode in _modes_at(place) if _codes(mode.stem) == _codes(name)]
    return min(fitting, key=lambda mode: mode.stem != name, default=None)


def _modes_at(place: str) -> list[Path]:
    """The modes that translate. A built pair also has ones such as br-fr-tagger, for debugging."""
    path = Path(place)
    if _is_name(place):
        return []
    if path.suffix == ".mode":
        return [path] if re.match(NAME, path.stem) and path.is_file() else []
    files = sorted([*path.glob("modes/*.mode"), *path.glob("*.mode")], reverse=True)
    named = {file.stem: file for file in files if re.match(NAME, file.stem)}
    return [file for name, file in sorted(named.items()) if name.count("-") == 1]


def _data_folders() -> list[Path]:
    apertium = shutil.which("apertium")
    beside = apertium and Path(apertium).parent.parent / "share" / "apertium"
    folders = os.environ.get("APERTIUM_DATADIR"), beside, "/usr/local/share/apertium"
    return [Path(folder) for folder in folders if folder]


def _argument(word: str, folder: Path, mode: Path) -> str:
    """Mode files hold the absolute paths of the place where they were built."""
    if word == "$1":
        return UNMARKED
    for file in folder / Path(word).name, folder / word:
        if os.path.isfile(file):  # noqa: PTH113 (it does not raise on a word too long for a name)
            return str(file.absolute())
    if word.endswith((".bin", ".prob", ".hfst")):
        raise PlaitError(f"{mode} needs {word}, which is missing. Build or reinstall the pair.")
    return word


def _one_form(stage: Stage) -> Stage:
    """A generator writes every spelling, joined by /. With -b a later stage chooses among them."""
    is_final = program(stage) == "lt-proc" and UNMARKED in stage and "-b" not in stage
    return (stage[0], "-N", "1", *stage[1:]) if is_final else stage


def _choose(folder: str, languages: Languages | None) -> Path:
    if not (modes := _modes_at(folder)):
        raise PlaitError(f"{folder} holds no built Apertium pair (modes/*.mode). Run make there.")
    fitting = [mode for mode in modes if languages and _codes(mode.stem) == _same(languages)]
    if fitting or len(modes) == 1:
        return (fitting or modes)[0]  # a plain mode sorts before its variants, such as eng-cat_val
    names = ", ".join(mode.stem for mode in modes)
    raise PlaitError(f"{folder} holds {names}. Choose one, as in apertium:{modes[0]}.")


def _is_reversed(name: str, languages: Languages) -> bool:
    (first, second), (source, target) = _codes(name), _same(languages)
    return first != source and second != target and (first == target or second == source)


def _codes(name: str) -> tuple[str, ...]:
    return _same(name.split("-")[:2])


def _same(codes: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(canonical, codes))
