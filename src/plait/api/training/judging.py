"""Scoring systems on the dev set while a model is trained."""

import random

import numpy as np

from plait.api.arguments import SAMPLES
from plait.documents.profile import Profile
from plait.documents.translator import Translator
from plait.metrics.bleu import Bleu
from plait.metrics.chrf import Chrf
from plait.metrics.metric import Array, Metric
from plait.metrics.significance import Bootstrap
from plait.metrics.texts import Texts
from plait.system import System
from plait.text.corpus import Corpus

Scores = dict[str, float]

_METRICS: dict[str, Metric] = {"bleu": Bleu(), "chrf": Chrf()}
_MOST_PAIRS = 2_000


class Judge:
    """Translates by the same path that users' text takes, but with no memory of exact matches."""

    def __init__(self, dev: Corpus, profile: Profile) -> None:
        rows = random.Random(0).sample(range(len(dev)), min(len(dev), _MOST_PAIRS))
        self.dev, self.profile = dev.take(sorted(rows)), profile
        self.signatures: dict[str, str] = {}
        self._statistics: dict[tuple[float, ...], dict[str, Array]] = {}  # by the scores they gave

    def __call__(self, system: System) -> Scores:
        found = Translator(system, self.profile).propose_from(self.dev.views)
        texts = Texts([self.dev.target], [[best.text for best, *_ in found]], self.profile.target)
        statistics = {name: metric.statistics(texts)[0] for name, metric in _METRICS.items()}
        scores = {name: float(m.reduce(statistics[name].sum(0))) for name, m in _METRICS.items()}
        self.signatures = {name: metric.signature(texts) for name, metric in _METRICS.items()}
        self._statistics[tuple(scores.values())] = statistics
        return scores

    def p_values(self, *judged: tuple[System, Scores]) -> Scores:
        """For the differences between two systems, each given with the scores that it got."""
        pair = [self._statistics_of(system, scores) for system, scores in judged]
        return {
            name: Bootstrap(metric, np.stack([one[name] for one in pair]), SAMPLES, 0).p_value(0, 1)
            for name, metric in _METRICS.items()
        }

    def _statistics_of(self, system: System, scores: Scores) -> dict[str, Array]:
        if tuple(scores.values()) not in self._statistics:  # judged before the run was resumed
            scores = self(system)
        return self._statistics[tuple(scores.values())]
