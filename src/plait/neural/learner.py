"""From a corpus to a neural system: set up or resume, then train until the budget is spent."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from plait.neural.batches import Examples
from plait.neural.borrowed import Borrowed, places
from plait.neural.checkpoint import Checkpoint
from plait.neural.columns import Column
from plait.neural.feeds import inputs
from plait.neural.hardware import Hardware, Workers, tune_memory
from plait.neural.hints import Hints
from plait.neural.recipe import Recipe
from plait.neural.run import Run
from plait.neural.system import NeuralSystem
from plait.neural.team import Team
from plait.neural.trainer import Trainer
from plait.nn.network import Network
from plait.system import Job, Outcome
from plait.text.corpus import SOURCE, Corpus
from plait.text.subwords import END, Subwords


@dataclass(frozen=True)
class NeuralLearner:
    recipe: Recipe
    hardware: Hardware
    team: Team
    init: NeuralSystem | None = None  # a system to fine-tune

    def learn(self, corpus: Corpus, job: Job) -> Outcome:
        tune_memory()
        borrowed = Borrowed(self.init.borrowed.models) if self.init else Borrowed.open(self.recipe)
        checkpoint = self.team.follow(
            lambda: Checkpoint.find(job.scratch) or self._begin(corpus, borrowed)
        )
        recipe, subwords, threads = checkpoint.recipe, checkpoint.subwords, self.hardware.threads
        views, feeds = inputs(corpus.views, recipe, subwords, borrowed, threads)
        target = Column(subwords.target.encode_in_chunks(corpus.target, threads))
        examples = Examples(views, target, feeds)
        if recipe.layer_guidance and SOURCE in views:
            find = partial(Hints.find, views[SOURCE], target, recipe.layer_guidance, job)
            examples.hints = self.team.follow(find)
        count = min(recipe.training.shards, threads) if self.hardware.is_cpu else 1
        with Workers(count, threads // count) as workers, borrowed.remembering(recipe):
            network, device = self._network(checkpoint, examples, job.seed), self.hardware.device
            network.borrow(borrowed.bodies(recipe, device)).to(device)
            loss = partial(network.loss, smoothing=recipe.training.label_smoothing)
            precision = torch.bfloat16 if recipe.training.precision == "bfloat16" else torch.float32
            if recipe.training.precision == "int8" and self.hardware.is_cpu:
                network.learn_in_int8()
            trainer = Trainer(
                network, loss, recipe.optimizer, precision, workers, self.team, job.seed
            )
            if checkpoint.trainer:
                trainer.restore(checkpoint.trainer)
                job.watcher.say(f"Resuming from step {trainer.steps:,}.")
            for place in places(recipe).values():
                job.watcher.say(f"{place.name} is {'fine-tuned' if place.tuned else 'frozen'}.")
            job.watcher.say(
                f"Training {len(trainer.gradient) / 1e6:.1f} million parameters on "
                f"{self.hardware}, in {recipe.training.precision}."
            )
            run = Run(job, checkpoint, examples, trainer, self.hardware, borrowed)
            if self.init and not trainer.steps:
                self.team.follow(run.validate)  # so that it never ends worse than it began
            return run.finish()

    def _begin(self, corpus: Corpus, borrowed: Borrowed) -> Checkpoint:
        recipe = borrowed.described_in(self.recipe)
        if self.init:
            return Checkpoint(recipe, self.init.subwords)
        columns = [*(corpus.views[name] for name in recipe.embedded), corpus.target]
        return Checkpoint(recipe, Subwords.learn(columns, recipe.vocabulary))

    def _network(self, checkpoint: Checkpoint, examples: Examples, seed: int) -> Network:
        tokens = len(checkpoint.subwords)
        written = np.full(tokens, checkpoint.recipe.training.softmax == "all")
        written[examples.target.ids] = written[END] = True
        if self.init:
            written[self.init.weights["outputs"].numpy()] = True
        outputs = torch.from_numpy(np.flatnonzero(written))
        network = Network(checkpoint.recipe, tokens, outputs).initialize(seed)
        if network.copy:
            encoders = (checkpoint.recipe.encoders[name] for name in network.copy.over)
            views = [view for encoder in encoders for view in encoder.embeds] or examples.views
            offered = sum(len(examples.views[view].ids) for view in views) / max(len(views), 1)
            network.copy.ratio.fill_(len(examples.target.ids) / max(offered, 1))
        if self.init:
            network.load_state_dict(self.init.weights | {"outputs": outputs})
        return network
