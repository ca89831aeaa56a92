"""The two everyday scores and nothing else, for validation during training."""

from plait.metrics.bleu import Bleu
from plait.metrics.chrf import Chrf
from plait.metrics.texts import Texts


def corpus_scores(
    reference: list[str], output: list[str], language: str
) -> dict[str, tuple[float, str]]:
    """The score and its signature, under "bleu" and under "chrf"."""
    texts = Texts([reference], [output], language)
    return {
        name: (float(metric.reduce(metric.statistics(texts)[0].sum(0))), metric.signature(texts))
        for name, metric in (("bleu", Bleu()), ("chrf", Chrf()))
    }
