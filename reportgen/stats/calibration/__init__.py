"""Scores read as probabilities."""
