"""How often equal things are called different: python tests/simulations/false_alarms.py [RUNS]."""

import sys
from collections import Counter

import numpy as np

import reportgen

ROWS = 2000


def has(report, code):
    return any(notice.code == code for notice in report.notices)


def one_run(rng):
    """Equally good models, on sources and segments that differ only by chance."""
    label = rng.random(ROWS) < 0.3
    shared, *own = rng.standard_normal((5, ROWS))
    models = {
        f"m{at}": 1 / (1 + np.exp(1.5 - 1.2 * (0.8 * shared + 0.6 * noise + 1.2 * label)))
        for at, noise in enumerate(own)
    }
    groups = {
        "five": rng.choice(list("abcde"), ROWS),
        "eight": rng.choice(list("abcdefgh"), ROWS, p=np.arange(1, 9) / 36),
    }
    two = reportgen.evaluate(label, {name: models[name] for name in ("m0", "m1")}, by=groups)
    four = reportgen.evaluate(label, models)
    split = reportgen.evaluate(
        label[:300], models["m0"][:300], split=["validation", "holdout"] * 150
    )
    # Many small groups, a high recall, weights and clusters are where normal tails fail.
    site, person = (
        rng.integers(100, size=ROWS).astype(str).astype(object) + "x",
        np.arange(ROWS) // 4,
    )
    clustered = 1 / (1 + np.exp(1.5 - 0.8 * (own[0] + shared[person]) - 1.5 * label))
    many, weighted, in_clusters = (
        reportgen.evaluate(label, models["m0"], by=site, threshold=0.15),
        reportgen.evaluate(label, models["m0"], by=groups, weight=rng.lognormal(0, 1, ROWS)),
        reportgen.evaluate(label, clustered, by=groups["eight"][person], cluster=person),
    )
    ruled = reportgen.evaluate(label, models, require=["recall>0", "precision>0", "roc_auc>0"])
    risk = rng.beta(1, 4, ROWS)
    honest = reportgen.evaluate(rng.random(ROWS) < risk, risk)
    guessing = reportgen.evaluate(np.arange(200) % 8, rng.dirichlet(np.ones(8), 200))
    paired = two.document.comparisons[0]
    noticed = {notice.code for report in (two, split) for notice in report.notices}
    return {
        "Two models: ROC AUC called different": paired.metrics["roc_auc"].verdict != "unclear",
        "Two models: F1 called different": paired.metrics["f1"].verdict != "unclear",
        "Two models: McNemar's p under 0.05": paired.changes.p < 0.05,
        "Three challengers: any called different": any(
            each.metrics["roc_auc"].verdict != "unclear" for each in four.document.comparisons
        ),
        "Three challengers, three rules: a verdict": ruled.verdict.outcome != "unclear",
        "`--no-worse roc_auc` fails": two.check(no_worse="roc_auc").outcome == "fail",
        "13 segments, two models: one called the weakest": "weakest_segment" in noticed,
        "100 segments of 20 rows: one called the weakest": has(many, "weakest_segment"),
        "13 weighted segments: one called the weakest": has(weighted, "weakest_segment"),
        "8 clustered segments: one called the weakest": has(in_clusters, "weakest_segment"),
        "Right probabilities called miscalibrated": has(honest, "miscalibrated"),
        "Guessing among 8 classes called shuffled": has(guessing, "classes_shuffled"),
        "Two sources of 150 rows: holdout called worse": "source_worse" in noticed,
        "Two sources of 150 rows: drift alarm": "score_drift" in noticed,
    }


def simulate(runs):
    rng, seen = np.random.default_rng(3), Counter()
    for _ in range(runs):
        seen.update({what: int(happened) for what, happened in one_run(rng).items()})
    return {what: times / runs for what, times in seen.items()}


if __name__ == "__main__":
    print("| Event | Share of runs |\n| --- | ---: |")
    for what, share in simulate(int(sys.argv[1]) if sys.argv[1:] else 1000).items():
        print(f"| {what} | {share:.1%} |")
