"""Seeded data, and slow, obvious ways to get the right answers."""

from pathlib import Path
from statistics import NormalDist

import numpy as np
import pandas as pd

from reportgen.saved.loading import from_bytes
from reportgen.storage import to_json

ROOT = Path(__file__).parent.parent
DATA, SAVED, EXAMPLES = ROOT / "tests/data", ROOT / "tests/saved", ROOT / "examples"


def sample(seed, rows=300, rate=0.3, digits=None, strength=1.2):
    """Labels, calibrated scores of two models, weights, clusters and groups."""
    rng = np.random.default_rng(seed)
    label = rng.random(rows) < rate
    label[:2] = True, False
    noise = rng.standard_normal((2, rows))
    signals = noise[0] + strength * label, 0.8 * noise[0] + 0.6 * noise[1] + strength * label
    odds = [strength * signal - strength**2 / 2 + np.log(rate / (1 - rate)) for signal in signals]
    score, other = (1 / (1 + np.exp(-each)) for each in odds)
    return pd.DataFrame(
        {
            "label": label.astype(int),
            "score": score if digits is None else score.round(digits),
            "other": other if digits is None else other.round(digits),
            "w": rng.uniform(0.5, 4, rows).round(2),
            "n": rng.integers(1, 5, rows),
            "person": rng.integers(0, max(2, rows // 3), rows),
            "region": rng.choice(["north", "south", "west"], rows),
            "source": rng.choice(["validation", "holdout"], rows),
        }
    )


def many_classes(seed, rows=400, classes=4, strength=1.5):
    rng = np.random.default_rng(seed)
    label = np.concatenate([np.arange(classes), rng.integers(0, classes, rows - classes)])
    scores = np.exp(rng.standard_normal((rows, classes)) + strength * np.eye(classes)[label])
    return label, scores / scores.sum(axis=1, keepdims=True)


def cells(label, flagged, weight=None):
    label, flagged = np.asarray(label, bool), np.asarray(flagged, bool)
    weight = np.ones(len(label)) if weight is None else np.asarray(weight, float)
    masks = {
        "tp": label & flagged,
        "fp": ~label & flagged,
        "fn": label & ~flagged,
        "tn": ~label & ~flagged,
    }
    return {name: weight[mask].sum() for name, mask in masks.items()}


def counts_of(result):
    return {name: getattr(result.counts, name) for name in ("tp", "fp", "fn", "tn")}


def values_of(result):
    return {key: estimate.value for key, estimate in result.metrics.items()}


def linearised_error(statistic, weight, cluster=None):
    """A standard error from nudging each unit's weight in turn."""
    weight = np.asarray(weight, float)
    cluster = np.arange(len(weight)) if cluster is None else np.asarray(cluster)
    slopes = []
    for unit in np.unique(cluster):
        nudge = weight * (cluster == unit) * 1e-5
        slopes.append((statistic(weight + nudge) - statistic(weight - nudge)) / 2e-5)
    return np.sqrt(np.sum(np.square(slopes)) * len(slopes) / (len(slopes) - 1))


def codes(report):
    return [notice.code for notice in report.notices]


def labelled(seed, rows=400, rates=(0.3, 0.15, 0.05), digits=None, strength=1.8, shared=0.6):
    """Labels that go together, and scores whose noise does, as `y_a` and `p_a`, `y_b` and `p_b`."""
    rng, names = np.random.default_rng(seed), "abcdefghijklmnopqrstuvwxyz"[: len(rates)]

    def normal():
        own = rng.standard_normal((rows, len(rates)))
        return shared * rng.standard_normal((rows, 1)) + np.sqrt(1 - shared**2) * own

    truth = normal() < [NormalDist().inv_cdf(rate) for rate in rates]
    frame = pd.DataFrame(truth.astype(int), columns=[f"y_{name}" for name in names])
    for model in "pq":
        scores = 1 / (1 + np.exp(-1.5 * (normal() + strength * truth - 1.2)))
        frame[[f"{model}_{name}" for name in names]] = scores.round(digits or 17)
    return frame.assign(
        w=rng.uniform(0.5, 4, rows).round(2),
        n=rng.integers(1, 5, rows),
        person=rng.integers(0, max(2, rows // 3), rows),
        region=rng.choice(["north", "south", "west"], rows),
        source=rng.choice(["validation", "holdout"], rows),
    )


def matrix(frame, prefix):
    return frame.filter(regex=f"^{prefix}_").to_numpy()


def reloaded(report):
    """The report after saving and loading, which validates it."""
    return from_bytes(to_json(report.document), "saved")
