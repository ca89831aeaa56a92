"""Recipes become learners, and model folders become systems."""
