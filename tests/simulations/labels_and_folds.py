"""Error rates with several labels, a review band and folds. It prints the docs' tables."""

import argparse

import numpy as np
import pandas as pd
from helpers import labelled, matrix, sample
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

import reportgen

LABELS = {
    "3 labels, 300 rows": (300, (0.3, 0.15, 0.07), {}),
    "8 labels, 2,000 rows": (2000, (0.3, 0.2, 0.1, 0.1, 0.05, 0.05, 0.02, 0.02), {}),
    "20 labels of 10 positives": (500, (0.02,) * 20, {}),
    "3 labels, weights": (600, (0.3, 0.15, 0.07), {"weight": "w"}),
}
GAINS = "tp=10,fp=-6,fn=-20,review=-2"


def misses(make, truth, runs):
    """By metric, how often the interval lies above the truth, and how often below."""
    found = pd.DataFrame(
        {"key": key, "above": each.low > truth[key], "below": each.high < truth[key]}
        for seed in range(runs)
        for key, each in make(seed).items()
        if key in truth and each.low is not None
    )
    return found.groupby("key").mean()


def row(name, rates):
    cells = (f"{rates[end].max():.1%} (`{rates[end].idxmax()}`)" for end in ("above", "below"))
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def intervals(runs):
    print("| Sample | Lower end too high | Upper end too low |\n| --- | --- | --- |")
    for name, (rows, rates, options) in LABELS.items():

        def figures(seed, rows=rows, rates=rates, options=options):
            frame = labelled(seed, rows, rates)
            given = {key: frame[column] for key, column in options.items()}
            return reportgen.evaluate(
                matrix(frame, "y"), matrix(frame, "p"), **given
            ).document.lead.metrics

        truth = {key: each.value for key, each in figures(10**6, 500_000, options={}).items()}
        row(name, misses(figures, truth, runs))
    for name, options in {"A band, 200 rows": {}, "A band, weights": {"weight": "w"}}.items():

        def band(seed, rows=200, options=options):
            frame = sample(seed, rows)
            how = {"score": "score", "threshold": 0.6, "review": 0.15, "payoff": GAINS}
            found = reportgen.evaluate(data=frame, **how, **options).document.lead.metrics
            own, size = found["payoff"], frame.w.sum() if options else rows
            own.value, own.low, own.high = own.value / size, own.low / size, own.high / size
            return {key: found[key] for key in ("payoff", "review_rate", "recall_with_review")}

        row(name, misses(band, {k: e.value for k, e in band(10**6, 10**6).items()}, runs))


def cross_validated(seed, learner, repeats, rows=300):
    """One learner on either of two equally telling sets of features, so neither is the better."""
    rng = np.random.default_rng(seed)
    label = rng.integers(2, size=rows)
    features = rng.standard_normal((2, rows, 10)) + 0.25 * label[:, None]
    parts = []
    for repeat in range(repeats):
        folds = rng.permutation(rows) % 5
        for fold in range(5):
            test = folds == fold
            old, new = (
                learner().fit(x[~test], label[~test]).predict_proba(x[test])[:, 1] for x in features
            )
            part = {"label": label[test], "old": old, "new": new, "id": np.flatnonzero(test)}
            parts.append(pd.DataFrame(part).assign(fold=f"{repeat}.{fold}"))
    return pd.concat(parts)


def verdicts(runs):
    print("\n| Learner | Repeats | Over cases alone | Both tests | A fold stands out |")
    print("| --- | ---: | ---: | ---: | ---: |")
    learners = {
        "Logistic regression": LogisticRegression,
        "A tree": lambda: DecisionTreeClassifier(min_samples_leaf=15, random_state=0),
    }
    for name, learner in learners.items():
        for repeats in (1, 3):
            found = []
            for seed in range(runs):
                frame = cross_validated(seed, learner, repeats)
                report = reportgen.evaluate(data=frame, score=["old", "new"], fold="fold", id="id")
                alone = report.document.comparisons[0].metrics["roc_auc"].over_cases.p < 0.05
                is_odd = any(each.code == "fold_stands_out" for each in report.notices)
                found.append((alone, report.verdict.outcome != "unclear", is_odd))
            cells = " | ".join(f"{each:.1%}" for each in np.mean(found, axis=0))
            print(f"| {name} | {repeats} | {cells} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--only", choices=["intervals", "verdicts"])
    given = parser.parse_args()
    for part in (intervals, verdicts):
        if given.only in (None, part.__name__):
            part(given.runs)
