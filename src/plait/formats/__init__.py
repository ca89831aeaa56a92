"""Readers and writers, one file type a file."""
