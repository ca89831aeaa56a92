"""Files that go with a text sentence for sentence: other systems' output, and trees."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from plait.documents.translator import Translator
from plait.errors import PlaitError
from plait.formats.lines import read_lines
from plait.system import Candidate, Views
from plait.text.cleaning import MAX_CHARACTERS, Sieve, normalize
from plait.text.corpus import SOURCE, Corpus

if TYPE_CHECKING:
    from plait.recipes.views import View


class Companion(NamedTuple):
    path: Path
    holds_trees: bool

    def column(self, source: Sequence[str], what: str, encoding: str) -> list[str]:
        """A row for each of the source's lines, which are called `what` in a message."""
        if self.holds_trees:
            from plait.knowledge.parsing import aligned

            return aligned.column(self.path, source, what)
        if len(lines := read_lines(self.path, encoding)) != len(source):
            raise PlaitError(
                f"{self.path} has {len(lines):,} lines, and {what} has {len(source):,}. "
                "It needs one for each, in the same order."
            )
        return lines

    def attach(self, sieve: Sieve, name: str, what: str, encoding: str) -> None:
        """Add the file as a view, with a row for each pair that was read, kept or not."""
        corpus = sieve.corpus
        column = self.column(corpus.source, what, encoding)
        if not self.holds_trees:  # a system may have run away
            column = [normalize(line)[:MAX_CHARACTERS] for line in column]
        sieve.corpus = Corpus(corpus.views | {name: column}, corpus.target)


def companions(view: View) -> list[Companion]:
    """The view's files, if the user supplies it: for the text, and perhaps for a dev set."""
    from plait.recipes import views  # imports every kind of view, which takes a while

    return [Companion(path, not views.is_translation(view)) for path in views.supplied(view)]


def files_for(model: Path, knowledge: Sequence[str]) -> dict[str, Companion]:
    """The files in a `--with` list, by the view of the model that each replaces."""
    from plait.recipes import replacing, views

    new = replacing.Swap.of(model, views.expand(knowledge)).new
    found = {name: companions(views.check(name, table)) for name, table in new.items()}
    return {name: files[0] for name, files in found.items() if files}


def beside(
    chunks: Iterable[list[str]], what: str, files: Mapping[str, Companion], encoding: str
) -> Iterator[Views]:
    """Chunks of source lines as views. With files, none comes before their lengths are checked."""
    if not files:
        yield from ({SOURCE: lines} for lines in chunks)
        return
    source = [line for lines in chunks for line in lines]
    yield {SOURCE: source} | {n: file.column(source, what, encoding) for n, file in files.items()}


class Accompanied(Translator):
    """Takes from files any view that it is not given, so each call must bring the whole text."""

    def __init__(self, plain: Translator, files: Mapping[str, Companion]) -> None:
        super().__init__(plain.system, plain.profile, plain.glossary, plain.memory)
        self.files = files

    def propose_from(
        self, views: Views, beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        files = {name: file for name, file in self.files.items() if name not in views}
        [read] = beside([list(views[SOURCE])], "the text", files, "utf-8")
        return super().propose_from({**views, **read}, beam, count)
