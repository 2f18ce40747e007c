"""How often --no-worse is wrong between two saved reports, if its margin is the true loss."""

import argparse
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import expit, softmax

import reportgen
from reportgen.findings.comparison import of_results
from reportgen.findings.pairing import Side
from reportgen.inputs.predictions import Scores
from reportgen.metrics.catalogue import METRICS
from reportgen.stats.curves.budget import FULL
from reportgen.stats.curves.ranking import FlagRule
from reportgen.stats.design import Design, renumbered
from reportgen.stats.groups import Hashes
from reportgen.tally.entries import Tally
from reportgen.tasks.binary import Binary, Scoring
from reportgen.tasks.group_sums import add_group_sums, is_sorted
from reportgen.tasks.multiclass import Multiclass

TWO = ("recall", "precision", "f1", "roc_auc", "average_precision", "log_loss")
MANY = ("accuracy", "balanced_accuracy", "f1_macro", "log_loss")


@dataclass(frozen=True)
class Case:
    """The new model is noisier, or else overlooks a share of the cases and agrees on the rest."""

    rows: int = 3000
    rate: float = 0.25
    overlooked: float = 0.0
    shared: float = 1.0
    cluster: int = 1
    sampling: str = ""
    classes: int = 2
    groups: int = 64
    is_sorted: bool = False


CASES = {
    "The same rows": Case(),
    "Other rows": Case(shared=0),
    "Other rows, sorted by score": Case(shared=0, is_sorted=True),
    "70% of the rows shared": Case(shared=0.7),
    "100 positives": Case(rows=1000, rate=0.1),
    "64 groups against 8": Case(groups=8),
    "Agreeing on 99% of the positives": Case(overlooked=0.01),
    "Agreeing on 96% of 100 positives": Case(rows=1000, rate=0.1, overlooked=0.04),
    "Clusters of 8 rows": Case(cluster=8),
    "Agreeing on 97% of those clusters": Case(cluster=8, overlooked=0.03),
    "Lognormal weights": Case(sampling="weight"),
    "Those weights, agreeing on 98%": Case(sampling="weight", overlooked=0.02),
    "Rounded scores, with counts": Case(rows=10_000, sampling="count"),
    "Four classes": Case(classes=4),
    "Four classes, agreeing on 99.5%": Case(classes=4, overlooked=0.005),
    "150,000 rows, agreeing on 99.9%": Case(rows=150_000, overlooked=0.001),
}


def draw(case, rng, size):
    """Labels, both models' scores, and the sampling columns."""
    unit, width = np.arange(size) // case.cluster, 1 if case.classes == 2 else case.classes

    def noise():
        own = rng.normal(size=(size, width))
        return own if case.cluster == 1 else (own + rng.normal(size=own.shape)[unit]) / 2**0.5

    label = rng.random(size) < case.rate if width == 1 else rng.integers(width, size=size)
    signal = 1.6 * (label[:, None] if width == 1 else np.eye(width)[label])
    old = signal + noise()
    new = old - signal * (rng.random(size) < case.overlooked)[unit, None]
    new = new if case.overlooked else old + 0.35 * noise()
    old, new = (old.round(1), new.round(1)) if case.sampling == "count" else (old, new)
    scores = [expit(1.6 * x[:, 0] - 1.6) if width == 1 else softmax(x, axis=1) for x in (old, new)]
    return label, scores, unit, rng.lognormal(0, 1, size)


def counted(label, scores, rng):
    """The distinct rows in any order, as `draw` gives them, with their counts for weights."""
    rows, counts = np.unique(np.column_stack([label, *scores]), axis=0, return_counts=True)
    label, *scores, counts = rng.permutation(np.column_stack([rows, counts])).T
    return label > 0, scores, np.arange(len(label)), counts


def evaluated(case, label, scores, unit, weight, groups=64):
    design = Design(len(label), 0.95, cluster=renumbered(unit) if case.cluster > 1 else None)
    if case.sampling == "weight":
        design = replace(design, weight=weight, square=weight**2, sampled=True)
    if case.sampling == "count":
        design = replace(design, weight=weight, square=weight, count=weight)
    hashes = Hashes.of_positions(len(label)).take(unit % len(label))
    hashes = replace(hashes, by="cluster") if case.cluster > 1 else hashes
    detail, scoring = FULL._replace(metrics=set(TWO), groups=groups), Scoring(FlagRule())
    if case.classes == 2:
        model = Scores("score", "probability", scores)
        analysis = Binary(Tally(label, [model], design), model, scoring, detail)
        result = analysis.result(0.5, None, is_segment=True)
        result.metrics |= analysis.probabilities.estimates()
    else:
        model = Scores("score", "probability", scores, scores.argmax(axis=1))
        names = list("abcdefgh"[: case.classes])
        analysis = Multiclass(Tally(label, [model], design), model, scoring, names, detail)
        result = analysis.result(None, None)
    add_group_sums(analysis, result, hashes, is_sorted(analysis, hashes))
    return result


@cache
def true_changes(case, size):
    label, scores, *sampling = draw(case, np.random.default_rng(0), size)
    old, new = (
        evaluated(replace(case, sampling=""), label, each, *sampling).metrics for each in scores
    )
    return {key: new[key].value - old[key].value for key in (TWO if case.classes == 2 else MANY)}


def simulate(case, runs, population=3_000_000):
    """For each metric, the share of runs that pass, and the share that fail."""
    plain = Case(rate=case.rate, overlooked=case.overlooked, classes=case.classes)
    truth = true_changes(replace(plain, sampling="count" * (case.sampling == "count")), population)
    reports = [reportgen.evaluate([0, 1], [0.2, 0.8]).document for _ in range(2)]
    rng, passed, failed = np.random.default_rng(1), Counter(), Counter()
    for _ in range(runs):
        label, scores, unit, weight = draw(case, rng, 2 * case.rows)
        first = np.arange(case.rows)
        if case.sampling == "count":
            label, scores, first, weight = counted(label[first], [s[first] for s in scores], rng)
        sides = []
        for at, rows in enumerate((first, first + case.rows * (first >= case.shared * case.rows))):
            rows = rows[np.argsort(scores[at][rows])] if case.is_sorted else rows
            own = label[rows], scores[at][rows], unit[first], weight[rows]
            sides.append(Side(reports[at], evaluated(case, *own, case.groups if at else 64)))
        for key, change in of_results(*sides, truth).metrics.items():
            way = METRICS[key].direction
            worst, best = sorted(way * (end - truth[key]) for end in (change.low, change.high))
            passed[key] += worst >= 0
            failed[key] += best < 0
    return [{key: times / runs for key, times in each.items()} for each in (passed, failed)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=600)
    runs = parser.parse_args().runs
    print("| Two reports | Passes | In the worst metric | Fails |\n| --- | ---: | ---: | ---: |")
    for name, case in CASES.items():
        passed, failed = simulate(case, runs if case.rows < 100_000 else runs // 3)
        means = [np.mean(list(each.values())) for each in (passed, failed)]
        worst = max(passed, key=passed.get)
        print(
            f"| {name} | {means[0]:.1%} | {passed[worst]:.1%} (`{worst}`) | {means[1]:.1%} |",
            flush=True,
        )
