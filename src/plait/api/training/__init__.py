"""From a user's files to a model folder. Start at `train`."""
