"""A single-source Transformer in CTranslate2's format."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from plait.errors import PlaitError, require
from plait.formats.atomic import new_folder
from plait.neural.recipe import Recipe
from plait.neural.system import NeuralSystem
from plait.nn.decoder import TransformerDecoderSettings
from plait.nn.encoders import TransformerSettings
from plait.nn.graph.encoder import GATSettings
from plait.nn.network import Network
from plait.nn.positions import ROTARY_BASE, SINUSOID_BASE, sinusoids
from plait.nn.pretrained import PretrainedSettings
from plait.text.corpus import SOURCE
from plait.text.subwords import END, UNKNOWN

_POSITIONS = 2048


def to_ctranslate2(system: NeuralSystem, folder: Path) -> None:
    """The weights stay float32: CTranslate2 quantises them when it loads them, if asked."""
    _check(system.recipe)
    with new_folder(folder) as new:
        spec = _spec(system)
        spec.validate()
        spec.optimize(quantization=None)
        spec.save(str(new))
        (new / system.subwords.FILE).write_bytes(system.subwords.model)


def _check(recipe: Recipe) -> None:
    if recipe.model.is_marian or recipe.model.activation != "relu":
        raise PlaitError(
            "Only Plait's own style of layer, with ReLU, can be exported. Run a model that began "
            "as a Marian one with `plait translate` or `plait serve`."
        )
    for kind, what in (PretrainedSettings, "pretrained encoder"), (GATSettings, "graph attention"):
        if any(isinstance(encoder, kind) for encoder in recipe.encoders.values()):
            raise PlaitError(f"CTranslate2's translators have no {what}, which this model needs.")
    memories = recipe.decoder.inputs
    if len(recipe.encoders) > 1 or len(memories) > 1:
        raise PlaitError(
            "CTranslate2 runs only a Transformer with one encoder, read once. This model has the "
            f"encoders {', '.join(recipe.encoders)}, and reads {', '.join(memories)}."
        )
    [encoder] = recipe.encoders.values()
    lacks = {
        "recurrent layers": not isinstance(encoder, TransformerSettings)
        or not isinstance(recipe.decoder, TransformerDecoderSettings),
        "copy head": recipe.copy.over,
        "way to compute a view": recipe.views != [SOURCE],
        "word tokenizer": recipe.vocabulary.kind == "words",
    }
    for what, is_needed in lacks.items():
        if is_needed:
            raise PlaitError(f"CTranslate2 has no {what}, which this model needs.")


def _spec(system: NeuralSystem) -> Any:
    specs = require("ctranslate2.specs", "export")
    network: Any = Network.holding(system.recipe, system.weights).requires_grad_(False)
    encoder, decoder, shape = network.encoders[0], network.decoder, system.recipe.model
    rotary = {"rotary_dim": 0, "rotary_interleave": False, "rotary_base": ROTARY_BASE}
    options = rotary if shape.positions == "rotary" else {}
    spec = specs.TransformerSpec(
        specs.TransformerEncoderSpec(len(encoder.attention), shape.heads, **options),
        specs.TransformerDecoderSpec(len(decoder.layers), shape.heads, **options),
    )

    # CTranslate2 wants the unknown token in the target vocabulary, though it is never written.
    outputs = np.union1d(network.outputs.numpy(), [UNKNOWN])
    embedding, pieces = network.embedding.weight.numpy(), system.subwords.pieces
    spec.encoder.embeddings[0].weight = embedding
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = embedding[outputs]
    spec.decoder.projection.bias = np.where(outputs == UNKNOWN, -1e4, 0).astype(np.float32)
    spec.register_source_vocabulary(pieces)
    spec.register_target_vocabulary([pieces[token] for token in outputs])
    spec.config.bos_token = spec.config.decoder_start_token = pieces[END]
    spec.config.add_source_eos = True
    spec.config.layer_norm_epsilon = 1e-5

    positions = sinusoids(torch.empty(1, _POSITIONS), 0, shape.width, SINUSOID_BASE).numpy()
    for side, ours in (spec.encoder, encoder), (spec.decoder, decoder):
        if shape.positions == "sinusoidal":
            side.position_encodings.encodings = positions
        _norm(side.layer_norm, ours.norm)
    for layer, *ours in zip(
        spec.encoder.layer, encoder.attention, encoder.feedforward, strict=True
    ):
        _layer(layer, *ours)
    for layer, ours in zip(spec.decoder.layer, decoder.layers, strict=True):
        _layer(layer, ours.attention, ours.feedforward)
        read = ours.reads[0]
        _sublayer(
            layer.attention, layer.attention.linear, read.query, *read.project, *read.fuse.exits
        )
    return spec


def _layer(spec: Any, attention: Any, feedforward: Any) -> None:
    _sublayer(spec.self_attention, spec.self_attention.linear, attention.project, attention.exit)
    _sublayer(
        spec.ffn, [spec.ffn.linear_0, spec.ffn.linear_1], feedforward.expand, feedforward.exit
    )


def _sublayer(spec: Any, theirs: list[Any], *ours: Any) -> None:
    _norm(spec.layer_norm, ours[0].norm)
    for their, our in zip(theirs, ours, strict=True):
        their.weight = our.weight.numpy()


def _norm(spec: Any, norm: Any) -> None:
    spec.gamma, spec.beta = norm.gain.numpy(), np.zeros_like(norm.gain.numpy())
