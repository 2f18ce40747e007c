"""How often a segment or class of an equally good model is called worse."""

import argparse
from collections import Counter

import numpy as np
from scipy.special import expit, softmax

import reportgen
from reportgen.releases.compare import compare

ROWS = 2000


def one_run(rng):
    label, kinds = rng.random(ROWS) < 0.3, np.arange(ROWS) % 8
    shared, *own = rng.standard_normal((3, ROWS, 8))
    noise = {name: 0.8 * shared + 0.6 * each for name, each in zip("ab", own, strict=True)}
    models = {name: expit(1.2 * (each[:, 0] + 1.2 * label) - 1) for name, each in noise.items()}
    many = {name: softmax(each + 2 * np.eye(8)[kinds], axis=1) for name, each in noise.items()}
    five, forty = (np.char.add("s", rng.integers(n, size=ROWS).astype(str)) for n in (5, 40))
    old, new = (reportgen.evaluate(label, each, by=forty).document for each in models.values())
    return {
        "Two models, 5 segments": reportgen.evaluate(label, models, by=five),
        "Two models, 40 segments": reportgen.evaluate(label, models, by=forty),
        "Two releases, 40 segments": compare(old, new),
        "Two models, 8 classes": reportgen.evaluate(kinds, many),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    runs, rng, seen = parser.parse_args().runs, np.random.default_rng(3), Counter()
    for _ in range(runs):
        for what, found in one_run(rng).items():
            seen[what] += any(n.code in ("segment_worse", "class_worse") for n in found.notices)
    print("| Equally good | One is called worse |\n| --- | ---: |")
    for what, times in seen.items():
        print(f"| {what} | {times / runs:.1%} |")
