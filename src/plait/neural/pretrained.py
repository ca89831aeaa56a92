"""A BERT-like encoder from `transformers`: opened, copied as a module, and saved."""

import copy
import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor, nn

from plait.errors import PlaitError, require
from plait.formats.atomic import new_folder
from plait.neural.pieces import Pieces, Splitter
from plait.nn.pretrained import Body, Dropout

_CONFIG, _WEIGHTS = "config.json", "model.safetensors"
_TOKENIZER, _TOKENIZER_CONFIG = "tokenizer.json", "tokenizer_config.json"
# Plain products beat the fused attention on sentences, and every model has them.
_LOADING = {"attn_implementation": "eager", "dtype": torch.float32, "output_loading_info": True}


class Pretrained:
    """Nothing changes `model`: each `body` is a module of its own around the same tensors."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer = model, tokenizer
        self.width: int = model.config.hidden_size
        # RoBERTa's positions count on from the index of its padding.
        positions = getattr(getattr(model, "embeddings", None), "position_embeddings", None)
        unused = 0 if (index := getattr(positions, "padding_idx", None)) is None else index + 1
        limit = min(tokenizer.model_max_length, model.config.max_position_embeddings - unused)
        self._splitter = Splitter(tokenizer, limit)

    @classmethod
    def open(cls, name: str | Path) -> Self:
        """The model of that name on the hub, or in that folder."""
        with _opening(name) as (transformers, place):
            config = _config(transformers, place)
            loaded = transformers.AutoModel.from_pretrained(
                place, config=config, trust_remote_code=False, **_LOADING
            )
            return cls._of(transformers, place, *loaded)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """What `files` gave. The folder may be a stranger's, so it has no say in what is read."""
        weights = safetensors.torch.load((folder / _WEIGHTS).read_bytes())
        if not all((folder / name).is_file() for name in (_CONFIG, _TOKENIZER, _TOKENIZER_CONFIG)):
            raise ValueError(f"the encoder {folder.name} lacks a file")
        with _quietly() as transformers:
            try:
                config = _config(transformers, str(folder))
                loaded = transformers.MODEL_MAPPING[type(config)].from_pretrained(
                    None, config=config, state_dict=weights, **_LOADING
                )
                return cls._of(transformers, str(folder), *loaded)
            except Exception as error:  # `tokenizers` raises no narrower kind
                raise ValueError(f"the encoder {folder.name}: {error}") from error

    @classmethod
    def _of(cls, transformers: Any, place: str, model: Any, loading: Mapping[str, Any]) -> Self:
        if missing := [name for name in loading["missing_keys"] if not name.startswith("pooler")]:
            raise ValueError(f"it lacks the weights {min(missing)}")  # which would be random
        tokenizer = transformers.AutoTokenizer.from_pretrained(place, trust_remote_code=False)
        if not tokenizer.is_fast or None in (tokenizer.cls_token_id, tokenizer.sep_token_id):
            raise ValueError("its tokenizer is not a fast one, of BERT's kind")
        if not len(tokenizer.all_special_ids) < len(tokenizer) <= model.config.vocab_size:
            raise ValueError("its tokenizer is missing, or belongs to another model")
        if hasattr(model, "pooler"):
            model.pooler = None
        for module in list(model.modules()):
            for name, child in module.named_children():
                if type(child) is nn.Dropout:
                    setattr(module, name, Dropout(child.p))
        return cls(model.eval(), tokenizer)

    def tokenize(self, lines: Sequence[str]) -> list[Pieces]:
        return self._splitter(lines)

    def body(
        self,
        layers: int | None = None,
        tuned_layers: int | None = None,
        embeddings: bool = False,
        learning_rate: float | None = None,
    ) -> Body:
        """A module to run, or to give a `Trainer`. See `PretrainedSettings` for the arguments."""
        model = self.lowest(layers).model
        if tuned_layers and (stack := _stack(model)):
            model.requires_grad_(False)
            stack[-tuned_layers:].requires_grad_(True)
        model.get_input_embeddings().requires_grad_(embeddings)
        return Body(model, self.width, self._splitter.limit, learning_rate)

    def lowest(self, layers: int | None) -> Self:
        """A copy with at most so many layers."""
        shared = {id(weight): nn.Parameter(weight.data) for weight in self.model.parameters()}
        model = copy.deepcopy(self.model, shared)
        if layers and layers < model.config.num_hidden_layers:
            del _stack(model)[layers:]
            model.config.num_hidden_layers = layers
            if kinds := getattr(model.config, "layer_types", None):
                model.config.layer_types = kinds[:layers]
        return type(self)(model, self.tokenizer)

    def holding(self, weights: Mapping[str, Tensor]) -> Self:
        """A copy with some weights replaced. They are named as in a `body`."""
        other = self.lowest(None)
        new = {name.removeprefix("model."): x.float() for name, x in weights.items()}
        other.model.load_state_dict(other.model.state_dict() | new, assign=True)
        return other

    def files(self) -> dict[str, bytes]:
        """A folder that `transformers` opens too. It names no other place."""
        with tempfile.TemporaryDirectory() as temporary:
            self.tokenizer.save_pretrained(temporary)
            tokenizer = Path(temporary, _TOKENIZER).read_bytes()
            options = Path(temporary, _TOKENIZER_CONFIG).read_text("utf-8")
        weights = {name: x.contiguous() for name, x in self.model.state_dict().items()}
        return {
            _CONFIG: _placeless(self.model.config.to_json_string()),
            _WEIGHTS: safetensors.torch.save(weights, {"format": "pt"}),
            _TOKENIZER: tokenizer,
            _TOKENIZER_CONFIG: _placeless(options),
        }

    def save(self, folder: Path) -> None:
        with new_folder(folder) as new:
            for name, content in self.files().items():
                (new / name).write_bytes(content)


def weights_in(name: str, layers: int | None = None) -> int:
    """About how many weights each token is multiplied by. Only the config is fetched."""
    with _opening(name) as (transformers, place):
        config = _config(transformers, place)
    depth = config.num_hidden_layers
    return int(12 * config.hidden_size**2 * min(layers or depth, depth))


def public_name(name: str) -> str:
    """A hub name as it is, and of a folder only the last part."""
    folder = Path(name).expanduser()
    return folder.resolve().name if folder.is_dir() else name


def _config(transformers: Any, place: str) -> Any:
    config = transformers.AutoConfig.from_pretrained(place, trust_remote_code=False)
    is_encoder = not (config.is_encoder_decoder or getattr(config, "is_decoder", False))
    if not (is_encoder and type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING):
        raise ValueError(f"it is a {config.model_type} model, and no encoder of BERT's kind")
    if getattr(config, "quantization_config", None):
        raise ValueError("its weights are quantised")
    return config


def _stack(model: Any) -> nn.ModuleList:
    """Its layers, or none if they share their weights."""
    lists = (module for module in model.modules() if isinstance(module, nn.ModuleList))
    return next((x for x in lists if len(x) == model.config.num_hidden_layers), nn.ModuleList())


def _placeless(text: str) -> bytes:
    places = "_file", "_path", "auto_map", "is_local", "local_files_only"
    kept = {key: value for key, value in json.loads(text).items() if not key.endswith(places)}
    return json.dumps(kept, indent=2, sort_keys=True).encode() + b"\n"


@contextmanager
def _opening(name: str | Path) -> Iterator[tuple[Any, str]]:
    folder = Path(name).expanduser()
    with _quietly() as transformers:
        try:
            yield transformers, str(folder if folder.is_dir() else name)
        except (OSError, ValueError, RuntimeError, SafetensorError) as error:
            reason = str(error).strip().partition("\n")[0].rstrip(".")
            raise PlaitError(
                f"Cannot open the encoder {name}: {reason}.\n"
                "Name a BERT-like or XLM-R model on the hub, or a folder that holds one."
            ) from error


@contextmanager
def _quietly() -> Iterator[Any]:
    """`transformers`, without its reports of the output layers that an encoder has no use for."""
    transformers = require("transformers", "pretrained")
    logging = transformers.utils.logging
    level, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield transformers
    finally:
        logging.set_verbosity(level)
        if has_bars:
            logging.enable_progress_bar()
