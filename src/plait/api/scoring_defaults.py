"""Defaults that `plait score --help` shows, apart from the code that is slow to import."""

METRICS = "bleu,chrf"
SAMPLES = 1000
SEED = 1
