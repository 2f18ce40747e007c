"""Data and options for any set of features, in which a good and a poor model are known."""

from dataclasses import dataclass

import duckdb
import numpy as np
import pandas as pd
from helpers import cells

import reportgen

ROWS = 900
# Each feature's options. Those that also shape the data are asked for by name in `make`.
FEATURES = {
    "weights": {"weight": "w"},
    "counts": {"count": "n"},
    "clusters": {"cluster": "person"},
    "downsampled": {"downsampled": "0=0.25"},
    "lower is positive": {"lower_is_positive": True},
    "rare": {},
    "ties": {"inclusive": True},
    "classes": {},
    "labels": {},
    "decisions": {},
    "folds": {"fold": "fold"},
    "repeats": {"fold": "fold", "id": "case"},
    "review": {"review": "recall>=0.97"},
    "goal": {"threshold": "max:f2"},
    "payoff": {"payoff": "tp=5,fp=-2,fn=-4"},
    "amounts": {"amount": "cost"},
    "segments": {"by": "region"},
    "sources": {"split": "source"},
    "search": {"search": "region", "examples": 3},
    "engine": {},
}
# A table can't be both of these.
EXCLUSIVE = ({"classes", "labels"},)


@dataclass
class Case:
    features: frozenset
    frame: pd.DataFrame
    options: dict

    def columns(self, model):
        return [name for name in self.frame if name.partition("_")[0] == model]

    def evaluate(self, *models, **more):
        is_wide = len(self.columns("good")) > 1
        given = [f"{name}_{{}}" if is_wide else name for name in models]
        role = "predicted" if "decisions" in self.features else "score"
        named = [f"{name}={each}" for name, each in zip(models, given, strict=True)]
        data = duckdb.from_df(self.frame) if "engine" in self.features else self.frame
        model = {role: given[0] if role == "predicted" else named}
        return reportgen.evaluate(data=data, **self.options | model | more)

    def counted(self, model, result, at=""):
        """The table that a result should have, from the rows."""
        rows = self.frame if result.split is None else self.frame[self.frame.source == result.split]
        weight = np.ones(len(rows)) / (3 if "repeats" in self.features else 1)
        for feature, column in (("weights", "w"), ("counts", "n")):
            weight = weight * (rows[column] if feature in self.features else 1)
        truth, scores = rows[f"y{at}"], rows[f"{model}{at}"]
        if "downsampled" in self.features:
            weight = weight * np.where(truth == 0, 4, 1)
        if result.confusion:
            return pd.crosstab(truth, scores, weight, aggfunc="sum").fillna(0).to_numpy()
        sign = -1 if "lower is positive" in self.features and result.threshold is not None else 1
        beyond = sign * (scores - (0.5 if result.threshold is None else result.threshold))
        return cells(truth, beyond >= 0 if "ties" in self.features else beyond > 0, weight)


def make(features, seed=0):
    rng, has = np.random.default_rng(seed), frozenset(features).__contains__
    rate = 0.06 if has("rare") else 0.3
    frame = pd.DataFrame(
        {
            "case": np.arange(ROWS),
            "w": rng.uniform(0.5, 3, ROWS).round(2),
            "n": rng.integers(1, 4, ROWS),
            "person": np.arange(ROWS) // 2,
            "cost": rng.lognormal(4, 1, ROWS).round(),
            "region": rng.choice(["north", "south"], ROWS),
            "source": np.where(np.arange(ROWS) < ROWS // 3, "validation", "holdout"),
        }
    )
    if has("classes"):
        frame["y"] = rng.choice(3, ROWS, p=[1 - rate - 0.3, 0.3, rate])
        truth, ends = np.eye(3)[frame.y], ["_0", "_1", "_2"]
    else:
        ends = ["_a", "_b", "_c"] if has("labels") else [""]
        truth = (rng.random((ROWS, len(ends))) < rate).astype(int)
        frame[[f"y{end}" for end in ends]] = truth
    noise = rng.standard_normal(truth.shape)
    for model, gap in (("good", 2.6), ("poor", 0.4)):
        odds = np.exp(1.5 * (noise + gap * (truth - 0.5)))
        scores = odds / (odds.sum(1, keepdims=True) if has("classes") else 1 + odds)
        scores = scores.round(2 if has("classes") else 1) if has("ties") else scores
        if has("decisions") and has("classes"):
            frame[model] = scores.argmax(axis=1)
            continue
        if has("decisions"):
            scores = (scores > 0.5).astype(int)
        elif has("lower is positive"):
            scores = 1 - scores
        frame[[f"{model}{end}" for end in ends]] = scores
    times = 3 if has("repeats") else 1
    folds = (rng.permutation(ROWS // 2)[frame.person] % 4 + 4 * time for time in range(times))
    frame = pd.concat([frame.assign(fold=each) for each in folds], ignore_index=True)
    options = {"label": "y_{}" if has("labels") else "y"}
    for name in sorted(features):
        options |= FEATURES[name]
    return Case(frozenset(features), frame, options)
