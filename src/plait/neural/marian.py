"""A Marian model as Hugging Face lays it out, in Plait's names. Damage raises `ValueError`."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal

import msgspec
import safetensors.torch
import torch
from torch import Tensor

from plait.nn.network import Weights
from plait.settings import Count
from plait.text.marian import Vocabulary
from plait.text.subwords import BYTES

Find = Callable[[str], Path | None]  # from a file's name to the file, if the model has it

_LANGUAGE = re.compile(r">>(.+)<<")
# All are one matrix, and a file may hold it under any of these names.
_TIED = "shared", "encoder.embed_tokens", "decoder.embed_tokens", "lm_head"


class _Kind(msgspec.Struct):
    model_type: str = "unnamed"


class Config(msgspec.Struct):
    """`config.json`. What it leaves out is as in `transformers`."""

    d_model: Count = 1024
    encoder_layers: Count = 12
    decoder_layers: Count = 12
    encoder_attention_heads: Count = 16
    decoder_attention_heads: Count = 16
    encoder_ffn_dim: Count = 4096
    decoder_ffn_dim: Count = 4096
    max_position_embeddings: Count = 1024
    activation_function: str = "gelu"
    scale_embedding: bool = False
    share_encoder_decoder_embeddings: bool = True
    tie_word_embeddings: bool = True
    decoder_start_token_id: int = 58100

    def unsupported(self) -> Iterator[str]:
        if not (self.share_encoder_decoder_embeddings and self.tie_word_embeddings):
            yield "separate embeddings for its two languages or for its output"
        if self.activation_function not in ("relu", "swish", "silu"):
            yield f"the activation {self.activation_function}"
        if not self.scale_embedding:
            yield "unscaled embeddings"
        encoder = self.encoder_attention_heads, self.encoder_ffn_dim
        if encoder != (self.decoder_attention_heads, self.decoder_ffn_dim):
            yield "layers of different sizes in its encoder and its decoder"

    @property
    def activation(self) -> Literal["relu", "swish"]:
        return "relu" if self.activation_function == "relu" else "swish"


class TokenizerConfig(msgspec.Struct):
    source_lang: str | None = None
    target_lang: str | None = None
    separate_vocabs: bool = False


class Marian:
    """The small files are read at once, so that a refusal does not wait for the weights."""

    def __init__(self, find: Find) -> None:
        self._find = find
        if (kind := self._json("config.json", _Kind).model_type) != "marian":
            raise ValueError(f"its type is {kind}, not marian")
        self.config: Config = self._json("config.json", Config)
        name, self.tokenizer = "tokenizer_config.json", TokenizerConfig()
        if find(name):
            self.tokenizer = self._json(name, TokenizerConfig)
        apart = ["a vocabulary for each language"] if self.tokenizer.separate_vocabs else []
        for what in *apart, *self.config.unsupported():
            raise ValueError(f"it has {what}, which Plait cannot run")
        ids: dict[str, int] = self._json("vocab.json", dict[str, int])
        if missing := {"</s>", "<unk>"} - set(ids):
            raise ValueError(f"vocab.json lacks {min(missing)}")
        # Plait's order. The padding's row is the one that starts the decoder.
        self._rows = {"<pad>": self.config.decoder_start_token_id, "</s>": ids["</s>"]}
        self._rows["<unk>"] = ids["<unk>"]
        self._rows |= {piece: row for piece, row in ids.items() if piece not in self._rows}
        self._added = [piece for piece in BYTES if piece not in ids]
        self.languages = [found[1] for piece in ids if (found := _LANGUAGE.fullmatch(piece))]

    def vocabulary(self, language: str | None) -> Vocabulary:
        """`language` is one of `languages`, if there are any."""
        sides = self._read("source.spm"), self._read("target.spm")
        return Vocabulary([*self._rows, *self._added], *sides, language and f">>{language}<<")

    def weights(self) -> Weights:
        """In float32, for a network with one encoder, read once."""
        theirs = {name.removeprefix("model."): x for name, x in self._tensors().items()}
        ours = self._embedding(theirs)
        for name, parts in self._layout():
            weight = "gain" if name.endswith(".after") else "weight"
            for kind, their_kind in (weight, "weight"), ("bias", "bias"):
                names = [f"{part}.{their_kind}" for part in parts]
                if missing := [one for one in names if one not in theirs]:
                    raise ValueError(f"it lacks the weights {missing[0]}")
                ours[f"{name}.{kind}"] = torch.cat([theirs.pop(one).float() for one in names])
        if spare := [name for name in theirs if "embed_positions" not in name]:  # the sinusoids
            raise ValueError(f"config.json has no place for the weights {spare[0]}")
        return ours

    def _embedding(self, theirs: Weights) -> Weights:
        tied = [theirs.pop(f"{name}.weight") for name in _TIED if f"{name}.weight" in theirs]
        if not tied:
            raise ValueError("it lacks its embeddings")
        bias = theirs.pop("final_logits_bias", torch.zeros(len(tied[0]))).flatten()
        rows = list(self._rows.values())
        if not 0 <= min(rows) <= max(rows) < len(bias) or len(rows) < len(tied[0]) // 2:
            raise ValueError("vocab.json belongs to another model")
        table, bias = tied[0][rows].float(), bias[rows].float()
        # Bytes start as middling tokens, and cannot be written until fine-tuning has met them.
        random = torch.Generator().manual_seed(0)
        noise = torch.randn(len(self._added), table.shape[1], generator=random)
        never = {"<pad>", "<unk>", *(f">>{language}<<" for language in self.languages)}
        return {
            "embedding.weight": torch.cat([table, table.mean(0) + noise * table.std(0) / 2]),
            "bias": torch.cat([bias, bias.median().expand(len(self._added))]),
            "outputs": torch.tensor([at for at, p in enumerate(self._rows) if p not in never]),
        }

    def _layout(self) -> Iterator[tuple[str, list[str]]]:
        """Each of Plait's modules, and theirs that make it up."""

        def closing(ours: str, product: str, norm: str) -> Iterator[tuple[str, list[str]]]:
            yield from ((ours, [product]), (f"{ours}.after", [f"{norm}_layer_norm"]))

        def layer(attention: str, feedforward: str, at: str) -> Iterator[tuple[str, list[str]]]:
            yield f"{attention}.project", [f"{at}.self_attn.{x}_proj" for x in "qkv"]
            yield from closing(f"{attention}.exit", f"{at}.self_attn.out_proj", f"{at}.self_attn")
            yield f"{feedforward}.expand", [f"{at}.fc1"]
            yield from closing(f"{feedforward}.exit", f"{at}.fc2", f"{at}.final")

        for n in range(self.config.encoder_layers):
            parts = f"encoders.0.attention.{n}", f"encoders.0.feedforward.{n}"
            yield from layer(*parts, f"encoder.layers.{n}")
        for n in range(self.config.decoder_layers):
            at = f"decoder.layers.{n}"
            yield from layer(f"{at}.attention", f"{at}.feedforward", at)
            read, theirs = f"{at}.reads.0", f"{at}.encoder_attn"
            yield f"{read}.query", [f"{theirs}.q_proj"]
            yield f"{read}.project.0", [f"{theirs}.k_proj", f"{theirs}.v_proj"]
            yield from closing(f"{read}.fuse.exits.0", f"{theirs}.out_proj", theirs)

    def _tensors(self) -> Weights:
        if path := self._find("model.safetensors"):
            return safetensors.torch.load_file(path)
        if not (path := self._find("pytorch_model.bin")):
            raise ValueError("it has neither model.safetensors nor pytorch_model.bin")
        try:
            found = torch.load(path, map_location="cpu", weights_only=True)
        except Exception as error:  # a cut or foreign pickle can raise nearly anything
            raise ValueError("pytorch_model.bin is damaged, or holds more than weights") from error
        if not (isinstance(found, dict) and all(isinstance(x, Tensor) for x in found.values())):
            raise ValueError("pytorch_model.bin holds more than weights")
        return found

    def _read(self, name: str) -> bytes:
        if not (path := self._find(name)):
            raise ValueError(f"it lacks {name}")
        return path.read_bytes()

    def _json(self, name: str, kind: Any) -> Any:
        try:
            return msgspec.json.decode(self._read(name).decode("utf-8-sig"), type=kind)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise ValueError(f"{name}: {error}") from error
