"""Fine-tuning BERT under a decoder: Plait beside transformers, and what the graph adds.

    python benchmarks/pretrained.py DATA

The models are the SGB paper's from German, with 8,000 target pieces, on Multi30k, in bfloat16 if
the processor has it. The peer is an EncoderDecoderModel of the same size under its Trainer: on
shuffled sentences, as it batches by default, and on Plait's batches of like length. Plait's three
models take turns on the same batches. A tree's shape does not change its cost, so each word hangs
from the one before.
"""

import argparse
import re
import tempfile
import time
from functools import partial
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import torch
import transformers
from tabulate import tabulate

from plait.formats.lines import read_lines
from plait.neural.batches import Examples
from plait.neural.borrowed import Borrowed
from plait.neural.columns import Column
from plait.neural.feeds import inputs
from plait.neural.hardware import Hardware, Workers, tune_memory
from plait.neural.recipe import Recipe
from plait.neural.team import Team
from plait.neural.trainer import Trainer
from plait.nn.network import Batch, Network
from plait.nn.roles import feed_of
from plait.recipes import sizing, tables
from plait.system import Budget
from plait.text.subwords import END, PAD, Subwords
from plait.text.trees import Tree

RECIPES = {"Plait, baseline": "sgb-de", "Plait, SGBC": "sgb-de-c", "Plait, SGBD": "sgb-de-d"}
PIECES, PAIRS = 8_000, 15_000
SOURCE = feed_of("source")
CPU = Hardware.find("cpu")
PRECISION = CPU.fastest_floats()


def recipe_of(name: str, changes: tables.Tables) -> Recipe:
    fixed = {"vocabulary.size": PIECES, "training.softmax": "all", "training.precision": PRECISION}
    given = tables.merge(tables.read(name), tables.nest(fixed | changes))
    trees = ["tree"] if "graph" in given["encoders"] else []
    return sizing.complete(given, sizing.Facts(1, 1), Budget(steps=1), CPU, 1, None, trees, trees)


def chain(line: str) -> str:
    words = tuple(re.findall(r"\w+|\S", line))
    return Tree(words, tuple(range(len(words))), ("dep",) * len(words)).line()


def operations(recipe: Recipe, borrowed: Borrowed, batch: Batch) -> float:
    """In the baseline's matrix products, forward and backward, on real tokens alone."""
    shape, bert = recipe.model, borrowed.models["source"].model.config
    encoder = bert.hidden_size * (4 * bert.hidden_size + 2 * bert.intermediate_size)
    keys = recipe.decoder.layers * 2 * bert.hidden_size * shape.width
    decoder = recipe.decoder.layers * shape.width * (6 * shape.width + 2 * shape.feedforward)
    source = int((batch.views[SOURCE][..., 0] != PAD).sum())
    weights = (bert.num_hidden_layers * encoder + keys) * source
    return 6 * (weights + (decoder + PIECES * shape.width) * batch.size)


def in_products(trainer: Trainer, shards: list[Batch]) -> float:
    """The share of a step that goes on matrix products. The profiler sees only its own thread."""

    def in_turn(work, tasks):
        return list(map(work, tasks))

    trainer.workers = SimpleNamespace(map=in_turn, share=in_turn)
    with torch.profiler.profile() as profile:
        start = time.perf_counter()
        trainer.step(shards, 0.0)
        seconds = time.perf_counter() - start
    products = (one for one in profile.key_averages() if one.key.rstrip("_").endswith("mm"))
    return sum(one.self_cpu_time_total for one in products) / 1e6 / seconds


def ours(recipes: list[Recipe], borrowed: Borrowed, steps: list[list[Batch]]):
    """The seconds that each recipe takes over all steps but the first, and `in_products`."""
    with Workers(CPU.threads) as workers:
        trainers = []
        for recipe in recipes:
            network = Network(recipe, PIECES, torch.arange(PIECES)).initialize(1)
            loss = partial(network.borrow(borrowed.bodies(recipe, CPU.device)).loss, smoothing=0.0)
            dtype = getattr(torch, PRECISION)
            trainers.append(Trainer(network, loss, recipe.optimizer, dtype, workers, Team(), 1))
        times = [time.perf_counter()]
        for shards in steps:
            for trainer in trainers:
                trainer.step(shards, 0.0)
                times.append(time.perf_counter())
        [share] = workers.map(partial(in_products, trainers[0]), steps[-1:])
    return np.diff(times).reshape(len(steps), -1)[1:].sum(0), share


def theirs(recipe: Recipe, layers: int, batches: list[Batch]) -> float:
    """Target tokens a second, over all batches but the first."""
    shape, name, times = recipe.model, recipe.encoders["source"].name, []
    config = transformers.BertConfig(
        vocab_size=PIECES,
        hidden_size=shape.width,
        num_hidden_layers=recipe.decoder.layers,
        num_attention_heads=shape.heads,
        intermediate_size=shape.feedforward,
        is_decoder=True,
        add_cross_attention=True,
    )
    model = transformers.EncoderDecoderModel(
        encoder=transformers.AutoModel.from_pretrained(name, num_hidden_layers=layers),
        decoder=transformers.BertLMHeadModel(config),
    )
    model.config.decoder_start_token_id, model.config.pad_token_id = END, PAD

    def collate(one: list[Batch]) -> dict[str, torch.Tensor]:
        ids, target = one[0].views[SOURCE][..., 0], one[0].target
        labels = target.masked_fill(target == PAD, -100)
        return {"input_ids": (ids - 1).clamp_min(0), "attention_mask": ids != PAD, "labels": labels}

    class Clock(transformers.TrainerCallback):
        def on_step_end(self, *_, **__) -> None:
            times.append(time.perf_counter())

    with tempfile.TemporaryDirectory() as folder:
        arguments = transformers.TrainingArguments(
            folder,
            use_cpu=True,
            bf16=PRECISION == "bfloat16",
            per_device_train_batch_size=1,  # of whole batches
            train_sampling_strategy="sequential",
            num_train_epochs=1,
            remove_unused_columns=False,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        trainer = transformers.Trainer(model, arguments, collate, batches, callbacks=[Clock()])
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
    return sum(batch.size for batch in batches[1:]) / (times[-1] - times[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--steps", type=int, default=4, help="after one to warm up")
    parser.add_argument("--set", action="append", default=[], help="as in plait train")
    given = parser.parse_args()
    tune_memory()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    source, target = (
        read_lines(next((given.data / "multi30k-de-en").glob(f"train.{side}*")))[:PAIRS]
        for side in ("de", "en")
    )
    recipes = [recipe_of(name, tables.parse(given.set)) for name in RECIPES.values()]
    baseline, borrowed = recipes[0], Borrowed.open(recipes[0])
    recipes = [borrowed.described_in(recipe) for recipe in recipes]
    subwords = Subwords.learn([target], baseline.vocabulary)
    views = {"source": source, "tree": list(map(chain, source))}
    tokens, feeds = inputs(views, recipes[1], subwords, borrowed)
    examples = Examples(tokens, Column([subwords.encode(target)]), feeds)

    def batches(shards: int) -> list[Batch]:
        rows = examples.shuffled(baseline.training.batch_tokens // shards, 1)
        return [
            examples.batch(some, CPU.device) for some in islice(rows, (given.steps + 1) * shards)
        ]

    shards, whole = batches(count := baseline.training.shards), batches(1)
    steps = [shards[start : start + count] for start in range(0, len(shards), count)]
    peak, (seconds, share) = CPU.flops(), ours(recipes, borrowed, steps)
    rates = sum(batch.size for batch in shards[count:]) / seconds
    layers = borrowed.models["source"].model.config.num_hidden_layers
    chance = np.random.default_rng(0)
    shuffled = [
        examples.batch(chance.choice(len(source), len(b.target)), CPU.device) for b in whole
    ]
    default, best = (theirs(baseline, layers, some) for some in (shuffled, whole))
    blank = None, None, None
    rows = [("transformers, shuffled", default, *blank), ("transformers, by length", best, *blank)]
    for name, rate in zip(RECIPES, rates, strict=True):
        rows.append((name, rate, rate / default, rate / best, 100 * (rates[0] / rate - 1)))
    header = "", "Target tokens/s", "× shuffled", "× by length", "Graph's cost (%)"
    print(tabulate(rows, header, "github", floatfmt=("", ".0f", ".2f", ".2f", ".0f")))
    reached = sum(operations(baseline, borrowed, batch) for batch in shards[count:]) / seconds[0]
    print(
        f"\nThe baseline spends {share:.0%} of its time in matrix products. Without its padding, "
        f"it reaches {reached / peak:.0%} of the {peak / 1e9:.0f} GFLOP/s of {CPU} "
        f"in {PRECISION}."
    )


if __name__ == "__main__":
    main()
