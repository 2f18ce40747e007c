"""Seeded rows that can have several labels."""

import numpy as np


def labelled(seed, labels, rows=300):
    """Whether each label applies, and its score."""
    rng = np.random.default_rng(seed)
    truth = rng.random((rows, labels)) < rng.uniform(0.1, 0.3, labels)
    return truth.astype(int), 1 / (1 + np.exp(1 - 2 * truth - rng.standard_normal(truth.shape)))
