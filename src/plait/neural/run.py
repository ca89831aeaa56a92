"""The training loop: step, validate and save until the budget is spent or the user stops it."""

from functools import partial
from itertools import islice

import numpy as np
import torch
from msgspec.structs import replace

from plait.neural.batches import Examples, Noise
from plait.neural.borrowed import Borrowed
from plait.neural.checkpoint import Checkpoint, Record
from plait.neural.disguise import Disguise
from plait.neural.hardware import Hardware
from plait.neural.pace import Pace, interruptions
from plait.neural.recipe import Recipe
from plait.neural.system import NeuralSystem
from plait.neural.trainer import Trainer
from plait.nn.network import Batch, Weights
from plait.system import Job, Outcome, Point


class Run:
    """`checkpoint` always holds the record and the best weights so far."""

    def __init__(
        self,
        job: Job,
        checkpoint: Checkpoint,
        examples: Examples,
        trainer: Trainer[Batch],
        hardware: Hardware,
        borrowed: Borrowed,
    ) -> None:
        self.borrowed = borrowed
        self.job, self.checkpoint, self.hardware = job, checkpoint, hardware
        self.examples, self.trainer, self.team = examples, trainer, trainer.team
        self.record, self.settings = checkpoint.record, checkpoint.recipe.training
        self.epoch_tokens = int(examples.target.lengths.sum())
        most_tokens = self.settings.max_epochs * self.epoch_tokens
        is_published = checkpoint.recipe.vocabulary.kind == "marian"
        size = len(trainer.gradient) if is_published else borrowed.size
        self.pace = Pace(job.budget, self.record, most_tokens, size)
        counts = np.bincount(examples.target.ids, minlength=len(checkpoint.subwords))
        self.disguise = Disguise(counts, self.settings.disguise)
        self.recent = np.zeros(3)  # loss, tokens and seconds since the last point on the curve

    def finish(self) -> Outcome:
        record, shards, device = self.record, self.settings.shards, self.hardware.device
        rows = self.examples.shuffled(max(1, self.settings.batch_tokens // shards), self.job.seed)
        rows = islice(rows, record.batches, None)
        with interruptions() as interrupted:
            stop = False
            while record.done < 1 and not stop:
                start = self.pace.now
                drawn = list(islice(rows, shards * self.team.size))
                mine = drawn[self.team.rank :: self.team.size]
                noise = self._noise()
                batches = [self.examples.batch(some, device, noise) for some in mine]
                loss, tokens = self.trainer.step(batches, record.done)
                self.recent += loss, tokens, self.pace.now - start
                record.batches += len(drawn)
                record.tokens += tokens
                record.done = self.team.follow(self._pause)
                stop = bool(self.team.add_up(torch.tensor(int(interrupted.is_set()))))
            record, recipe, weights = self.team.follow(self._conclude)
        assert record.best
        system = self._system(recipe, weights)
        return Outcome(system, record.curve, record.best, record.done >= 1, interrupted.is_set())

    def _noise(self) -> Noise | None:
        if not self.settings.disguise:
            return None
        seed = self.job.seed, self.trainer.steps, self.team.rank
        return partial(self.disguise, random=np.random.default_rng(seed))

    def _pause(self) -> float:
        """What the leader does between steps. Gives the share of the budget now spent."""
        self.pace.stepped(self.trainer.steps)
        self.job.watcher.advance(*self.pace.outlook())
        if self.record.done < 1 and not self.trainer.skipped:
            if self.pace.wants_validation(self.trainer.steps):
                self.validate()
            if self.pace.wants_checkpoint():
                self._save()
        return self.record.done

    def _conclude(self) -> tuple[Record, Recipe, Weights]:
        recipe = self.checkpoint.recipe
        if self.record.done < 1:
            self.job.watcher.say("Stopping: writing the model. Another Ctrl-C quits at once.")
            self._save()  # before the extra validation, which a resumed run should not see
        if self.trainer.skipped and not self.record.best:
            raise self.trainer.diverged()
        self.validate()
        if self.record.done >= 1 and recipe.copy.over and recipe.search.skipping:
            self._try(replace(recipe, search=replace(recipe.search, skipping=0.0)))
        return self.record, self.checkpoint.recipe, self.checkpoint.best

    def _try(self, other: Recipe) -> None:
        """Search another way if dev prefers it: charging for skips hurts where orders differ."""
        assert self.record.best
        scores = self.job.validate(self._system(other, self.checkpoint.best))
        if sum(scores.values()) > sum(self.record.best.scores.values()):
            self.record.best = replace(self.record.best, scores=scores)
            self.checkpoint.recipe = other

    def validate(self) -> None:
        """Add a point to the curve, and keep the weights if they are the best so far."""
        weights = self.trainer.weights()
        system = self._system(self.checkpoint.recipe, weights)
        system.propose_from({name: [""] for name in system.reads})  # compiles the kernels
        with self.pace.validating():
            scores = self.job.validate(system)
        loss, tokens, seconds = self.recent.tolist()
        self.recent[:] = 0
        point = Point(
            step=self.trainer.steps,
            seconds=self.pace.now,
            epochs=self.record.tokens / self.epoch_tokens,
            loss=loss / max(tokens, 1),
            tokens_per_second=tokens / max(seconds, 1e-9),
            scores=scores,
        )
        self.record.curve.append(point)
        self.job.watcher.scored(point)
        best = self.record.best
        if not best or sum(scores.values()) >= sum(best.scores.values()):
            self.record.best, self.checkpoint.best = point, weights

    def _save(self) -> None:
        with self.pace.saving():
            self.checkpoint.trainer = self.trainer.state()
            self.checkpoint.save(self.job.scratch)

    def _system(self, recipe: Recipe, weights: Weights) -> NeuralSystem:
        cpu = Hardware.find("cpu", self.hardware.threads)  # dev scores are those that users get
        return NeuralSystem(recipe, self.checkpoint.subwords, weights, cpu, self.borrowed)
