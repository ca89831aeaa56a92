"""Learning a reranker from a dev set: whose votes count, and for how much."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import minimize

from plait.combination.reranking import WEIGHTS, Lists, RerankSettings, Vote, pooled
from plait.metrics.bleu import Bleu
from plait.metrics.expected import ExpectedBleu
from plait.metrics.metric import Array
from plait.metrics.texts import Texts

_PRIOR = 3.0  # log BLEU times reference tokens, for a squared unit of weight
_FOLDS = 3
# BLEU that a system must add, since it makes translating slower. On 1,000 sentences, that is about
# the standard error of such a gain.
_WORTH_RUNNING = 0.2


def weigh(
    lists: Lists, votes: Mapping[str, Vote], reference: Sequence[str], language: str
) -> RerankSettings | None:
    """None unless several systems beat any one, on sentences that their weights have not seen."""
    if len(reference) < _FOLDS:
        return None
    trial = _Trial(lists, votes, reference, language)
    alone = {name: trial.alone(name) for name in votes}
    seated = list(votes)
    score = best = trial.held_out(seated)
    for name in sorted(votes, key=alone.__getitem__)[:-1]:
        fewer = [other for other in seated if other != name]
        without = trial.held_out(fewer) if len(fewer) > 1 else alone[fewer[0]]
        if without > best - _WORTH_RUNNING:  # not the last score, or small losses would add up
            seated, score, best = fewer, without, max(best, without)
    if len(seated) < 2 or score < max(alone.values()) + _WORTH_RUNNING:
        return None
    *weights, letters, length = _fit(*trial.part(seated)).round(3).tolist()
    each = zip(seated, np.reshape(weights, (-1, len(WEIGHTS))).tolist(), strict=True)
    weighed = {name: Vote(votes[name].count, *own) for name, own in each}
    return RerankSettings(weighed, length, letters)


class _Trial:
    """Every candidate for every dev sentence, with its features and its BLEU statistics."""

    def __init__(
        self, lists: Lists, votes: Mapping[str, Vote], reference: Sequence[str], language: str
    ) -> None:
        pools, self.features = pooled(lists, votes)
        columns = [[text for text, _ in column] for column in zip(*pools, strict=True)]
        texts = Texts([reference], columns, language)
        # Where words are characters, a foreign one should cost what it takes up, and not one.
        bleu = Bleu(tokenize="char") if texts.unspaced_tokenizer else Bleu()
        self.statistics = bleu.statistics(texts).swapaxes(0, 1)
        self.owners = np.repeat(list(votes), [vote.count for vote in votes.values()])
        self.voters = np.repeat(list(votes), len(WEIGHTS))

    def alone(self, name: str) -> float:
        return float(Bleu().reduce(self.statistics[:, self.owners == name][:, 0].sum(axis=0)))

    def part(self, names: Sequence[str]) -> tuple[Array, Array, Array]:
        """Features, statistics, and zero or minus infinity for whether a candidate may be taken."""
        theirs = np.isin(self.owners, names)
        columns = np.append(np.isin(self.voters, names), [True, True])  # letters and length stay
        features = self.features[:, theirs][..., columns]
        is_blank = features[..., -1] == 0
        return features, self.statistics[:, theirs], np.where(is_blank, -np.inf, 0)

    def held_out(self, names: Sequence[str]) -> float:
        """The BLEU of their choices, each made by weights from the other folds."""
        features, statistics, bans = self.part(names)
        rows, chosen = np.arange(len(features)), np.zeros(len(features), np.int64)
        for fold in range(_FOLDS):
            held = rows % _FOLDS == fold
            weights = _fit(features[~held], statistics[~held], bans[~held])
            chosen[held] = (features[held] @ weights + bans[held]).argmax(axis=1)
        return float(Bleu().reduce(statistics[rows, chosen].sum(axis=0)))


def _fit(features: Array, statistics: Array, bans: Array) -> Array:
    allowed = bans == 0
    allowed[:, 0] |= ~allowed.any(axis=1)
    expected = ExpectedBleu(np.nonzero(allowed)[0], features[allowed], statistics[allowed])
    firmness = _PRIOR / max(expected.tokens, 1)

    def loss(weights: Array) -> tuple[float, Array]:
        value, slope = expected(weights)
        return firmness * float(np.square(weights).sum()) - value, 2 * firmness * weights - slope

    start, options = np.zeros(features.shape[-1]), {"maxiter": 50, "ftol": 1e-6}
    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x)
