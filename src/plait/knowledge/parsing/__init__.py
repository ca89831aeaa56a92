"""Dependency parsers, whose "translation" of a sentence is its tree."""
