"""The kinds of encoder and decoder, and the tables of a recipe that wire them together."""

from collections.abc import Callable
from typing import Any

from plait.nn import encoders
from plait.nn.copying import CopySettings
from plait.nn.decoder import TransformerDecoder, TransformerDecoderSettings
from plait.nn.graph.encoder import GATSettings, GraphEncoder
from plait.nn.layers import Shape
from plait.nn.memory import Widths
from plait.nn.pretrained import Blend, BlendSettings, PretrainedEncoder, PretrainedSettings
from plait.nn.recurrent.decoder import GRUDecoder, GRUDecoderSettings
from plait.nn.recurrent.encoder import GRUEncoder, GRUSettings
from plait.nn.roles import Decoder, DecoderSettings, Encoder, EncoderSettings
from plait.nn.voting import HypothesesEncoder, HypothesesSettings
from plait.settings import Settings

AnyEncoder = (
    encoders.TransformerSettings
    | GRUSettings
    | HypothesesSettings
    | PretrainedSettings
    | BlendSettings
    | GATSettings
    | encoders.JoinSettings
    | encoders.FeedForwardSettings
)
AnyDecoder = TransformerDecoderSettings | GRUDecoderSettings

ENCODERS: dict[type[EncoderSettings], Callable[[Any, Shape, Widths], Encoder]] = {
    encoders.TransformerSettings: encoders.TransformerEncoder,
    GRUSettings: GRUEncoder,
    HypothesesSettings: HypothesesEncoder,
    PretrainedSettings: PretrainedEncoder,
    BlendSettings: Blend,
    GATSettings: GraphEncoder,
    encoders.JoinSettings: encoders.Join,
    encoders.FeedForwardSettings: encoders.FeedForwardEncoder,
}
DECODERS: dict[type[DecoderSettings], Callable[[Any, Shape, Widths], Decoder[Any]]] = {
    TransformerDecoderSettings: TransformerDecoder,
    GRUDecoderSettings: GRUDecoder,
}


class Architecture(Settings, frozen=True, kw_only=True):
    """The tables of a recipe that describe a network."""

    model: Shape
    encoders: dict[str, AnyEncoder]
    decoder: AnyDecoder
    copy: CopySettings = CopySettings()

    def __post_init__(self) -> None:
        readers = [(f"encoder {name}", encoder.inputs) for name, encoder in self.encoders.items()]
        readers += ("the decoder", self.decoder.inputs), ("the copy head", self.copy.over)
        names = list(self.encoders)
        for position, (reader, inputs) in enumerate(readers):
            if unknown := set(inputs) - set(names[:position]):
                raise ValueError(f"{reader} reads {min(unknown)!r}, which is no earlier encoder")
        read = {name for _, inputs in readers for name in inputs}
        for position, (name, encoder) in enumerate(self.encoders.items()):
            later = [
                view for other in names[position + 1 :] for view in self.encoders[other].embeds
            ]
            if name not in read and encoder.replaces not in later:
                raise ValueError(f"nothing reads the encoder {name!r}")
            if encoder.pools and not self.encoders[self.root(encoder.pools)].text:
                raise ValueError(f"{name} is over {encoder.pools!r}, which encodes no single text")
        for name in self.copy.over:
            if isinstance(self.encoders[self.root(name)], PretrainedSettings | GATSettings):
                raise ValueError(f"the encoder {name!r} has no tokens to copy")
        for name in (n for read in self.decoder.reads if read.fusion == "vote" for n in read.over):
            if not isinstance(self.encoders[name], HypothesesSettings):
                raise ValueError(f"only an encoder of kind hypotheses votes, and {name!r} is not")
        if odd := [name for name in names if not name.isidentifier()]:
            raise ValueError(f"the encoder name {odd[0]!r} may hold only letters, digits and _")

    @property
    def views(self) -> list[str]:
        """The views that the encoders need."""
        return list(dict.fromkeys(v for encoder in self.encoders.values() for v in encoder.reads))

    @property
    def embedded(self) -> list[str]:
        """Those that they read in Plait's own subwords."""
        return list(dict.fromkeys(v for encoder in self.encoders.values() for v in encoder.embeds))

    def root(self, name: str) -> str:
        """The encoder that laid out the places of this one's memory."""
        encoder = self.encoders[name]
        return (
            self.root(encoder.over) if isinstance(encoder, encoders.FeedForwardSettings) else name
        )
