"""From a network's views to its input: token ids, and a feed for each encoder that needs more."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from plait.neural.borrowed import Borrowed
from plait.neural.columns import Column, Feed, Rows
from plait.neural.pieces import Pieces, slots_of
from plait.neural.recipe import Recipe
from plait.nn.graph.edges import relation_number
from plait.nn.graph.encoder import GATSettings
from plait.nn.pretrained import BlendSettings, PretrainedSettings
from plait.nn.roles import EncoderSettings, feed_of
from plait.system import Views
from plait.text.subwords import Subwords
from plait.text.trees import Span, Tree, is_tree, subwords_of

_CHUNK = 5_000


class Text:
    """Some sentences, as the encoders of one network cut them."""

    def __init__(
        self, views: Views, recipe: Recipe, subwords: Subwords, borrowed: Borrowed
    ) -> None:
        self.views, self.recipe, self._subwords, self._models = views, recipe, subwords, borrowed
        self._pieces: dict[str, list[Pieces]] = {}

    def lines(self, encoder: str) -> Sequence[str]:
        return self.views[self.recipe.encoders[self.recipe.root(encoder)].text or ""]

    def pieces(self, encoder: str) -> list[Pieces]:
        if encoder not in self._pieces:
            self._pieces[encoder] = self._models.models[encoder].tokenize(self.lines(encoder))
        return self._pieces[encoder]

    def spans(self, encoder: str) -> list[list[Span]]:
        """The characters under each place of an encoder's memory. The last place has none."""
        if (root := self.recipe.root(encoder)) in self._models.models:
            return [pieces.spans for pieces in self.pieces(root)]
        return [[*spans, (0, 0)] for spans in self._subwords.offsets(self.lines(encoder))]


def _subwords(name: str, settings: PretrainedSettings, text: Text) -> Iterator[Rows]:
    for line, (ids, spans) in zip(text.lines(name), text.pieces(name), strict=True):
        yield [(token + 1, slot) for token, slot in zip(ids, slots_of(line, spans), strict=True)]


def _overlaps(name: str, settings: BlendSettings, text: Text) -> Iterator[Rows]:
    for own, theirs in zip(text.spans(name), text.spans(settings.over), strict=True):
        yield [(1, *found) for found in subwords_of(own, theirs)]


def _words(name: str, settings: GATSettings, text: Text) -> Iterator[Rows]:
    """A last node, on the closing token, leaves something to attend to if the tree is empty."""
    columns = text.views[settings.view], text.lines(settings.over), text.spans(settings.over)
    for row, line, spans in zip(*columns, strict=True):
        # A phrase that is translated to place a tag or a term has its text for a supplied tree.
        tree = Tree.parse(row) if is_tree(row) else Tree()
        words = zip(subwords_of(tree.spans(line), spans), tree.heads, tree.labels, strict=True)
        rows = [(1, *found, head, relation_number(label)) for found, head, label in words]
        yield [*rows, (1, len(spans) - 1, len(spans), 0, 0)]


FEEDS: dict[type[EncoderSettings], Callable[[str, Any, Text], Iterator[Rows]]] = {
    PretrainedSettings: _subwords,
    BlendSettings: _overlaps,
    GATSettings: _words,
}


def inputs(
    views: Views, recipe: Recipe, subwords: Subwords, borrowed: Borrowed, threads: int = 1
) -> tuple[dict[str, Column], dict[str, Feed]]:
    """What `Network.encode` takes, for each encoder whose views are there."""
    columns = {
        name: Column(subwords.encode_in_chunks(views[name], threads))
        for name in recipe.embedded
        if name in views
    }
    fed = {n: e for n, e in recipe.encoders.items() if type(e) in FEEDS and {*e.reads} <= {*views}}
    chunks: dict[str, list[Feed]] = {name: [] for name in fed}
    for start in range(0, max(1, *map(len, views.values())) if fed else 0, _CHUNK):
        some = {name: column[start : start + _CHUNK] for name, column in views.items()}
        text = Text(some, recipe, subwords, borrowed)
        for name, settings in fed.items():
            chunks[name].append(Feed.of(FEEDS[type(settings)](name, settings, text)))
    return columns, {feed_of(name): Feed.joined(parts) for name, parts in chunks.items()}
