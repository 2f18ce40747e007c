"""How often a what-if's paired intervals miss the true change, where they are Newcombe's.

python -m simulations.what_ifs --runs 400
"""

import argparse
from collections import Counter

import numpy as np
from scipy.special import expit

import reportgen
from reportgen.releases.restate.report import restate
from reportgen.settings.options import parse_settings
from reportgen.stats.counts import Counts

KEYS = ("recall", "fpr", "precision", "f1", "accuracy")
# The report's options, and the thresholds of the old and the new model in the what-if.
CASES = {
    "Weights": ({"weight": "weight"}, (0.3, 0.3)),
    "Clusters": ({"cluster": "person"}, (0.3, 0.3)),
    "Both, at two thresholds": ({"weight": "weight", "cluster": "person"}, (0.4, 0.3)),
    "Plain, at two thresholds": ({}, (0.4, 0.3)),
}
RATE, PER_PERSON = 0.2, 4


def draw(rng, positives, clustered):
    """Two models whose noise is 90% correlated. A person's rows share half of each one's own."""
    rows = round(positives / RATE)
    person = np.arange(rows) // (PER_PERSON if clustered else 1)
    label = (rng.random(rows) < RATE)[person]
    noise = (rng.standard_normal((2, rows))[:, person] + rng.standard_normal((2, rows))) / 2**0.5
    signals = noise[0] + 1.2 * label, 0.9 * noise[0] + 0.19**0.5 * noise[1] + 1.4 * label
    old, new = (expit(1.2 * each - 1.6) for each in signals)
    weight = rng.lognormal(0, 0.6, rows)
    return {"label": label, "old": old, "new": new, "weight": weight, "person": person}


def true_changes(thresholds):
    rows, tables = draw(np.random.default_rng(0), 1_000_000, False), []
    for name, threshold in zip(("old", "new"), thresholds, strict=True):
        label, flagged = rows["label"], rows[name] > threshold
        cells = (label & flagged, ~label & flagged, label, ~label)
        tables.append(Counts.flagging(*(each.sum() for each in cells)))
    return {key: float(tables[1].value(key) - tables[0].value(key)) for key in KEYS}


def misses(options, thresholds, positives, runs):
    """The share of runs in which each metric's interval lies wholly above or below the truth."""
    given = parse_settings({"threshold": dict(zip(("old", "new"), thresholds, strict=True))})
    truth, found, rng = true_changes(thresholds), Counter(), np.random.default_rng(positives)
    for _ in range(runs):
        data = draw(rng, positives, "cluster" in options)
        report = reportgen.evaluate("label", ["old", "new"], data=data, score_is="rank", **options)
        try:
            changes = restate(report.document, given.threshold).comparisons[0].metrics
        except reportgen.SettingsError:  # a row's own weight forbids this threshold
            continue
        found["runs"] += 1
        for key in KEYS:
            found[key, "above"] += changes[key].low > truth[key]
            found[key, "below"] += changes[key].high < truth[key]
    done = found.pop("runs")
    return done, {key: count / done for key, count in found.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--positives", type=int, nargs="+", default=[60, 300])
    arguments = parser.parse_args()
    print("| Case | Positives | Runs | Mean coverage | Least coverage | Worst end misses |")
    for name, case in CASES.items():
        for positives in arguments.positives:
            runs, found = misses(*case, positives, arguments.runs)
            held = [1 - found[key, "above"] - found[key, "below"] for key in KEYS]
            shares = (f"{each:.1%}" for each in (np.mean(held), min(held), max(found.values())))
            print("|", " | ".join([name, str(positives), str(runs), *shares]), "|", flush=True)


if __name__ == "__main__":
    main()
