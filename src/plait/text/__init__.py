"""Corpora, cleaning and subwords."""
