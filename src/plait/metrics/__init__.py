"""Translation quality: one metric a file, and the tests of significance that serve them all."""

from plait.metrics.quick import corpus_scores

__all__ = ["corpus_scores"]
