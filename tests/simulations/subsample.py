"""Variances that are taken from a sample of very many clustered rows, against those from all.

For each kind of data: how often the 95% intervals miss the true value, by either way, and how far
the two ways' widths lie apart.
"""

import argparse
from unittest import mock

import numpy as np
from scipy.special import expit, ndtr, ndtri
from simulations.populations import binary, design_of, print_table

from reportgen.stats.curves import ranking
from reportgen.stats.design import MANY_ROWS, renumbered

KEYS = ("recall", "fpr", "precision", "f1", "roc_auc", "average_precision", "brier", "log_loss")
# The share of positives, the ROC AUC, the spread of log weights, and how rows fall into clusters.
KINDS = {
    "4 rows a cluster": (0.1, 0.85, 0.5, lambda rng, n: rng.integers(n // 4, size=n)),
    "10 rows a cluster, no weights": (0.3, 0.7, 0, lambda rng, n: rng.integers(n // 10, size=n)),
    "Rare mistakes": (0.01, 0.999, 0.5, lambda rng, n: rng.integers(n // 3, size=n)),
    "Very uneven weights": (0.1, 0.85, 1.5, lambda rng, n: rng.integers(n // 3, size=n)),
    "A few large clusters": (0.1, 0.85, 0.5, lambda rng, n: (rng.random(n) ** 3 * n).astype(int)),
}


def sample(rng, rows, share, auc, uneven, clusters):
    """A cluster's rows share half of their risk, and half of the model's error."""
    cluster = renumbered(clusters(rng, rows))
    risk, noise = (rng.standard_normal((2, rows)) + rng.normal(size=(2, rows))[:, cluster]) / 2**0.5
    weight = rng.lognormal(0, uneven, rows) if uneven else None
    label = ndtr(risk) < share
    return label, scores_of(label, noise, share, auc), design_of(rows, weight, cluster)


def scores_of(label, noise, share, auc):
    gap = ndtri(auc) * 2**0.5
    return expit(np.log(share / (1 - share)) + gap * (noise + gap * (label - 0.5)))


def figures(label, scores, design):
    """Each key's value and ends, as rows."""
    analysis = binary(label, scores, design)
    found = analysis.result(0.5, None).metrics | analysis.probabilities.estimates(KEYS[-2:])
    return np.array([[found[key].value, found[key].low, found[key].high] for key in KEYS]).T


def both_ways(*data):
    """The figures by the sample, and by all the rows."""
    with mock.patch.object(ranking, "MANY_ROWS", np.inf):
        exact = figures(*data)
    return figures(*data), exact


def truth(share, auc, points=2_000_000):
    label, noise = np.arange(2 * points) < points, ndtri((np.arange(points) + 0.5) / points)
    design = design_of(2 * points, np.where(label, share, 1 - share))
    return figures(label, scores_of(label, np.tile(noise, 2), share, auc), design)[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--rows", type=int, default=MANY_ROWS + 20_000)
    options, table = parser.parse_args(), []
    for name, kind in KINDS.items():
        rng, true = np.random.default_rng(0), truth(*kind[:2])
        runs = [both_ways(*sample(rng, options.rows, *kind)) for _ in range(options.runs)]
        _, low, high = np.transpose(runs, (2, 1, 0, 3))
        missed = ((true < low) | (true > high)).mean(axis=(1, 2))
        apart = np.abs(np.divide(*(high - low)) - 1)
        shares = *missed, np.median(apart), apart.max()
        table.append([name, *(f"{each:.1%}" for each in shares)])
    print_table(["Data", "Missed", "Missed by all rows", "Widths apart, median", "At most"], table)
