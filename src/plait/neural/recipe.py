"""Every setting of a neural system, with nothing left to choose."""

from typing import Annotated, Literal

import msgspec

from plait.neural.optimizer import OptimizerSettings
from plait.nn.architecture import Architecture
from plait.nn.decoder import TransformerDecoderSettings
from plait.nn.search import SearchSettings
from plait.settings import Amount, Count, Settings, Share
from plait.text.subwords import VocabularySettings


class TrainingSettings(Settings, frozen=True):
    batch_tokens: Count  # for each process: padded, and averaged over the views and the target
    shards: Count  # the parts of a batch, which threads take side by side
    label_smoothing: Share
    precision: Literal["bfloat16", "float32", "int8"]  # int8: see `plait.nn.int8.products`
    softmax: Literal["target", "all"]  # which pieces can be written: "target" is faster
    max_epochs: Annotated[float, msgspec.Meta(gt=0)]  # ends a time budget early
    disguise: Share = 0.0  # of the rare pieces that could be copied: see `plait.neural.disguise`
    guidance: Amount = 0.0  # the weight of word alignments in the loss: see `plait.nn.guidance`


class Recipe(Architecture, frozen=True, kw_only=True):
    vocabulary: VocabularySettings
    optimizer: OptimizerSettings
    training: TrainingSettings
    search: SearchSettings

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.training.guidance and not self.layer_guidance:
            raise ValueError("only a Transformer decoder takes training.guidance")

    @property
    def layer_guidance(self) -> float:
        """The share of `training.guidance` that falls to each decoder layer."""
        if isinstance(self.decoder, TransformerDecoderSettings):
            return self.training.guidance / self.decoder.layers
        return 0
