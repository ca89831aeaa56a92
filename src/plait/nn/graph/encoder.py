"""Graph attention over the words of a sentence, starting from another encoder's states."""

from plait.nn.graph.attention import GraphAttention, GraphSettings
from plait.nn.graph.edges import Graph
from plait.nn.layers import Shape
from plait.nn.leaves import Norm
from plait.nn.memory import Memories, Memory, Widths
from plait.nn.pooling import pooled
from plait.nn.roles import FEED, Encoder, EncoderSettings
from plait.settings import Amount


class GATSettings(EncoderSettings, GraphSettings, frozen=True, kw_only=True, tag="gat"):
    view: str  # of trees
    over: str
    learning_rate: Amount | None = None  # for Adam, in place of the optimizer

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.view,)

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.over,)

    @property
    def pools(self) -> str:
        return self.over


class GraphEncoder(Encoder):
    """Its feed has a row for each word: 1, its range of subwords, its head and its relation."""

    def __init__(self, settings: GATSettings, shape: Shape, widths: Widths) -> None:
        super().__init__()
        self.over, self.width = settings.over, widths[settings.over]
        self.learning_rate = settings.learning_rate
        self.attention = GraphAttention(self.width, settings)
        self.norm = Norm(self.width) if settings.residual else None

    def forward(self, views: Memories, earlier: Memories) -> Memory:
        words, mask = views[FEED].states, views[FEED].mask
        heads, relations = words[mask][:, 3:].T.cpu().numpy()
        graph = Graph.of(heads, mask.sum(1).cpu().numpy(), relations)
        real = mask.flatten().nonzero()[:, 0]
        nodes = pooled(earlier[self.over].states, words[..., 1:3]).flatten(0, 1)
        x = self.attention(nodes.index_select(0, real), graph)
        states = nodes.new_zeros(nodes.shape).index_copy(0, real, self.norm(x) if self.norm else x)
        return Memory(states.view(*mask.shape, -1), mask)
