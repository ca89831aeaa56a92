"""Choosing whatever a recipe leaves open, from the corpus, the machine and the budget."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
import torch

from plait.errors import PlaitError
from plait.neural.borrowed import places
from plait.neural.hardware import Hardware
from plait.neural.pretrained import weights_in
from plait.neural.recipe import Recipe
from plait.nn.graph.encoder import GATSettings
from plait.nn.network import Network
from plait.nn.pretrained import PretrainedSettings
from plait.recipes import syntax, tables
from plait.recipes.tables import Tables
from plait.recipes.wiring import EACH, wire
from plait.system import Budget
from plait.text.corpus import SOURCE, Corpus
from plait.text.subwords import sample


class _Size(NamedTuple):
    width: int
    feedforward: int
    encoder_layers: int
    decoder_layers: int

    def pieces(self, facts: Facts) -> int:
        """More text fills more pieces, up to where the softmax would crowd out the layers."""
        return int(_clip(11 * math.sqrt(facts.tokens), 700, 36 * self.width)) + facts.characters

    def weights(self, facts: Facts, views: int) -> float:
        """The weights that each target token is multiplied by, given views beside the source."""
        layer = self.width * (4 * self.width + 2 * self.feedforward)
        layers = layer * ((1 + views) * self.encoder_layers + self.decoder_layers)
        reads = (1 + views) * self.decoder_layers + views * self.encoder_layers
        return layers + reads * 4 * self.width**2 + self.width * self.pieces(facts) / 2

    def part(self, table: Any, layers: int) -> Any:
        """An encoder's or decoder's table, with the size that its kind needs."""
        if not isinstance(table, dict):
            return table
        kind = table.get("kind")
        if kind in ("transformer", "hypotheses"):
            return {"layers": layers} | table
        hidden = self.width * 3 // (4 if "view" in table else 2)  # an encoder has two directions
        return {"hidden": hidden} | table if kind == "gru" else table


_SIZES = [
    _Size(128, 384, 2, 1),
    _Size(192, 512, 2, 1),
    _Size(192, 512, 3, 2),
    _Size(256, 768, 4, 2),
    _Size(256, 1024, 6, 3),
    _Size(384, 1536, 6, 3),
    _Size(512, 2048, 6, 4),
]
_SAMPLE_CHARACTERS = 500_000
_CPU_EFFICIENCY, _GPU_EFFICIENCY = 0.33, 0.1  # the share of the peak rate that training reaches
_INT8_GAINS = {"float32": 1.5, "bfloat16": 1.15}  # on each, over a whole step
_FROZEN_COST = 0.7  # for each weight and token: a forward pass in int8, where training costs 6
_TUNING_EPOCHS, _TUNING_TOKENS = 20, 50e6  # a budget that affords either fine-tunes an encoder
_WIDE_RATE = 0.001
_GUIDANCE = 0.3
_HOW_IT_LEARNS = "dropout", "learning_rate", "tuned", "tuned_layers", "embeddings"
_PUBLISHED_SHARDS = 4  # at most: each holds a whole gradient, which is 300 MB for OPUS-MT


@dataclass(frozen=True)
class Facts:
    """All that sizing knows about a corpus."""

    tokens: int  # on a side, roughly
    characters: int  # distinct ones, on both sides

    @classmethod
    def of(cls, corpus: Corpus) -> Facts:
        columns = corpus.source, corpus.target
        samples = ["\n".join(sample(column, _SAMPLE_CHARACTERS)) for column in columns]
        tokens = sum(map(_tokens, columns, samples, strict=True)) / 2
        return cls(max(1, round(tokens)), len(set("".join(samples))))

    def minutes(self) -> int:
        """A budget after which more time would gain little, or else two hours."""
        return round(_clip(math.sqrt(self.tokens) / 40, 2, 120))


def _tokens(column: Sequence[str], sampled: str) -> float:
    # Compressed size tracks the count of subwords in any script, which words and bytes do not.
    return 0.7 * len(zlib.compress(sampled.encode())) * sum(map(len, column)) / len(sampled)


def complete(
    given: Tables,
    facts: Facts,
    budget: Budget,
    hardware: Hardware,
    processes: int = 1,
    init: Recipe | None = None,
    views: Sequence[str] = (),
    trees: Sequence[str] = (),
) -> Recipe:
    """The recipe that has every `given` setting. Under a step budget, speed plays no part."""
    is_published = init is not None and init.vocabulary.kind == "marian"
    most_shards, least_batch = (_PUBLISHED_SHARDS, 1000) if is_published else (8, 2000)
    shards = min(hardware.threads, most_shards) if hardware.is_cpu else 1
    batch = max(least_batch, 500 * shards) if hardware.is_cpu else 4096
    if isinstance(training := given.get("training"), dict):
        asked = training.get("batch_tokens")
        batch = asked if isinstance(asked, int) and asked > 0 else batch
    views = [view for view in views if view not in trees]
    operations = _operations(budget, hardware) * processes
    given, load = _with_modes(given, init, facts, operations, hardware)
    precision = hardware.fastest_floats() if is_published else _precision(given, init, hardware)
    operations *= _INT8_GAINS[hardware.fastest_floats()] if precision == "int8" else 1
    steps = (budget.steps or 1) * batch * processes
    size, epochs = _afford(facts, operations, steps, len(views), load)
    wear = _clip(math.log2(epochs / 2.5), 0, 3)  # doublings of the passes over the corpus
    chosen: Tables = {
        "vocabulary": {"size": size.pieces(facts)},
        "model": {
            "width": size.width,
            "heads": max(4, size.width // 64),
            "feedforward": size.feedforward,
            "positions": "rotary",
            "dropout": round(min(0.1 * wear, 0.05 + 0.05 * wear), 2),
        },
        "optimizer": {
            "kind": "muon",
            "learning_rate": round((0.002 if init else 0.005) * math.sqrt(192 / size.width), 4),
            "weight_decay": round(0.15 + 0.15 * wear, 2),
            "warmup": 40,
            "cooldown": 0.7,
        },
        "training": {
            "batch_tokens": batch,
            "shards": shards,
            "label_smoothing": 0.1,
            "precision": precision,
            "softmax": "target",
            "max_epochs": 100,
        },
        "search": {"beam": 4, "margin": 1.5},
    }
    if is_published:  # it knows more than the corpus can teach, so it should move little
        chosen["optimizer"] |= {"kind": "adam", "learning_rate": 5e-5, "weight_decay": 0.0}
        chosen["model"]["dropout"], chosen["training"]["max_epochs"] = 0.1, 10
    wiring = tables.read("transformer")
    if init:
        kept = msgspec.to_builtins(init)
        kept["model"]["dropout"] = chosen["model"]["dropout"]
        del kept["model"]["token_dropout"]
        if isinstance(own := given.get("encoders"), dict) and EACH in own:  # `*` made these
            for name in views:
                kept["encoders"].get(name, {}).pop("view", None)
        wiring = {
            name: kept[name] for name in ("vocabulary", "model", "encoders", "decoder", "copy")
        }
    elif _has_own_encoders(given):
        del wiring["encoders"]
    merged = wire(tables.merge(tables.merge(chosen, wiring), given), views)
    if syntax.is_laid_out(merged["encoders"]):
        merged = syntax.with_graphs(merged, trees)
        encoders = syntax.with_stand_ins(merged["encoders"])
        if syntax.of_kind(encoders, "pretrained"):
            size = size._replace(decoder_layers=max(2, size.decoder_layers))
        if isinstance(merged["optimizer"], dict) and merged["optimizer"].get("kind") == "muon":
            encoders = _with_wide_rates(encoders)
        merged["encoders"] = {n: size.part(e, size.encoder_layers) for n, e in encoders.items()}
    merged["decoder"] = size.part(merged["decoder"], size.decoder_layers)
    return tables.check(tables.merge(_aids(merged, wear, is_new=not init), merged), Recipe)


def _aids(recipe: Tables, wear: float, is_new: bool) -> Tables:
    """What helps this wiring learn: hints for new attention, and noise for a copy head."""
    decoder, copy, aids = recipe["decoder"], recipe["copy"], Tables()
    is_transformer = isinstance(decoder, dict) and decoder.get("kind") == "transformer"
    if is_new and is_transformer and _embeds_source(recipe["encoders"]):
        aids = {"training": {"guidance": _GUIDANCE}}
    if isinstance(copy, dict) and copy.get("over"):
        noise = min(1, wear / 1.5)
        copying = {
            "model": {"token_dropout": round(0.15 * noise, 2)},
            "training": {"disguise": round(0.25 * noise, 2)},
            "search": {"skipping": 0.5},
        }
        aids = tables.merge(aids, copying)
    return aids


def _embeds_source(encoders: Any) -> bool:
    """Whether any reads the source in Plait's own subwords, which are what is aligned."""
    return syntax.is_laid_out(encoders) and any(
        e.get("view") == SOURCE and e.get("kind") != "pretrained" for e in encoders.values()
    )


def _precision(given: Tables, init: Recipe | None, hardware: Hardware) -> str:
    """Bytes, if the machine favours them and the network can use them."""
    floats = hardware.fastest_floats()
    # A pretrained model has a few huge features, which would leave no bits for the others. A
    # recurrence multiplies in floats, so it would lose more by giving up bfloat16 than it gained.
    unfit = ["pretrained", "gru"] if floats == "bfloat16" else ["pretrained"]
    own = msgspec.to_builtins(init) if init else given
    encoders = (
        syntax.with_stand_ins(own["encoders"]) if syntax.is_laid_out(own.get("encoders")) else {}
    )
    parts = [*encoders.values(), own.get("decoder")]
    is_unfit = any(isinstance(part, dict) and part.get("kind") in unfit for part in parts)
    return "int8" if hardware.favours_bytes and not is_unfit else floats


def _with_wide_rates(encoders: Tables) -> Tables:
    """At a pretrained encoder's width, Muon's update would cost more than the batch. Use Adam."""
    encoders, wide = dict(encoders), syntax.of_kind(encoders, "pretrained")
    for name, encoder in encoders.items():
        if encoder.get("kind") in ("gat", "feedforward") and encoder.get("over") in wide:
            wide.append(name)
            encoders[name] = {"learning_rate": _WIDE_RATE} | encoder
    return encoders


def _operations(budget: Budget, hardware: Hardware) -> float:
    """What a process can compute in the time that is left, or 0 under a budget of steps."""
    efficiency = _CPU_EFFICIENCY if hardware.is_cpu else _GPU_EFFICIENCY
    return budget.seconds_left * hardware.flops() * efficiency if budget.minutes else 0


class _Load(NamedTuple):
    """The operations that pretrained encoders add for each token."""

    always: float = 0
    once: float = 0  # the first time that it is read


def _with_modes(
    given: Tables, init: Recipe | None, facts: Facts, operations: float, hardware: Hardware
) -> tuple[Tables, _Load]:
    """Freeze each pretrained encoder that is left open, unless the budget can fine-tune it well."""
    encoders, always, once = given.get("encoders"), 0.0, 0.0
    if init or not syntax.is_laid_out(encoders):
        return given, _Load()
    for name in syntax.of_kind(given["encoders"], "pretrained"):
        if "name" in (table := given["encoders"][name]):
            settings = tables.check(
                {"tuned": False} | table, PretrainedSettings, f"encoders.{name}"
            )
            weights = weights_in(settings.name, settings.layers) if operations else 0
            needed = 6 * weights * min(_TUNING_EPOCHS * facts.tokens, _TUNING_TOKENS)
            tuned = table.get("tuned", operations >= needed if operations else not hardware.is_cpu)
            given = tables.merge(given, {"encoders": {name: {"tuned": tuned}}})
            always += 6 * weights if tuned else 0
            once += 0 if tuned else _FROZEN_COST * weights
    return given, _Load(always, once)


def _afford(
    facts: Facts, operations: float, planned: int, views: int, load: _Load
) -> tuple[_Size, float]:
    """The largest size that the budget can train and the corpus can fill, and its epochs.

    The budget is of `operations`, or else of `planned` tokens.
    """

    def affordable(size: _Size) -> float:
        each = 6 * size.weights(facts, views) + load.always
        return max(operations / (each + load.once), (operations - load.once * facts.tokens) / each)

    tokens = {size: affordable(size) if operations else planned for size in _SIZES}
    most = {size: min(2 * tokens[size], 30 * facts.tokens) for size in _SIZES}
    fitting = [size for size in _SIZES if size.weights(facts, views) <= most[size]]
    size = max(fitting, default=_SIZES[0])
    return size, tokens[size] / facts.tokens


def check(
    given: Tables, init: Recipe | None, views: Sequence[str] = (), trees: Sequence[str] = ()
) -> None:
    """Find a mistake in the settings before any time goes into reading the corpus."""
    cpu = Hardware.find("cpu")
    recipe = complete(given, Facts(1, 1), Budget(steps=1), cpu, 1, init, views, trees)
    for encoder in recipe.encoders.values():
        if isinstance(encoder, GATSettings) and encoder.view not in trees:
            raise PlaitError(
                "This recipe needs dependency trees. Add them with --with tree:PARSER."
            )
        if encoder.text in trees:
            raise PlaitError(f"The view {encoder.text!r} holds trees, which only a gat can read.")
    if unknown := set(recipe.views) - {SOURCE, *views}:
        raise PlaitError(f"The recipe reads the view {min(unknown)!r}. Add it with --with.")
    if unread := set(views) - set(recipe.views):
        raise PlaitError(f"No encoder reads the view {min(unread)!r}. Choose another recipe.")
    try:
        Network(recipe, 1, torch.zeros(1))
    except ValueError as error:
        raise PlaitError(f"In the recipe: {error}.") from error
    if not init and recipe.vocabulary.kind == "marian":
        raise PlaitError("A vocabulary of kind marian cannot be learned. It comes with --init.")
    if init and _skeleton(recipe) != _skeleton(init):
        raise PlaitError("--init keeps the model's vocabulary and shape: do not set others.")
    for place in {} if init else places(recipe).values():
        weights_in(place.name)


def _skeleton(recipe: Recipe) -> object:
    shape = msgspec.structs.replace(recipe.model, dropout=0, token_dropout=0)
    encoders = {
        name: {key: value for key, value in table.items() if key not in _HOW_IT_LEARNS}
        for name, table in msgspec.to_builtins(recipe.encoders).items()
    }
    return recipe.vocabulary, shape, encoders, recipe.decoder, recipe.copy


def _has_own_encoders(given: Tables) -> bool:
    """Whether `given` lays out the encoders, rather than adjusting the usual one."""
    encoders = given.get("encoders")
    if not isinstance(encoders, dict):
        return False
    own = [encoder for name, encoder in encoders.items() if name != EACH]
    return any(isinstance(e, dict) and "kind" in e and e.get("view") == SOURCE for e in own)


def _clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
