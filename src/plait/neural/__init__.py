"""Training, running and exporting neural models."""
