"""Defaults that `plait analyze --help` shows, apart from the code that is slow to import."""

METRIC = "chrf"
WORST = 30.0  # percent of the sentences
SEED = 1
