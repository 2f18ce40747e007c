"""How often the search invents a slice, and how often it finds one. See docs/methods.md."""

import numpy as np
import pandas as pd

import reportgen

# Each with its rows in a cluster, and the spread of its log weights.
DESIGNS = {
    "plain": (1, 0),
    "weights": (1, 1.5),
    "clusters of 5": (5, 0),
    "clusters of 40": (40, 0),
    "weights and clusters": (5, 1.5),
}
PLANTED = {"c1": "0", "c3": "2"}


def share_found(design, damage, runs, rows, error_rate=0.16):
    """Without damage, the share of runs with any slice. With it, of those that lead with PLANTED.

    A cluster shares its categories and its own rate of errors, which is the hard case.
    """
    (size, spread), rng, found = DESIGNS[design], np.random.default_rng(0), 0
    for _ in range(runs):
        unit = np.arange(rows) // size
        levels = {f"c{k}": (2, 3, 5, 8)[k % 4] for k in range(11)}
        frame = pd.DataFrame({name: rng.integers(n, size=rows)[unit] for name, n in levels.items()})
        label = rng.random(rows) < 0.3
        own = rng.beta(2 * error_rate, 2 - 2 * error_rate, rows)[unit]
        wrong = rng.random(rows) < own + damage * ((frame.c1 == 0) & (frame.c3 == 2))
        frame = frame.assign(label=label, predicted=label != wrong, age=rng.normal(size=rows))
        slices = reportgen.evaluate(
            data=frame,
            search="*",
            cluster=unit if size > 1 else None,
            weight=rng.lognormal(0, spread, rows) if spread else None,
        ).document.search.slices
        found += bool(slices) and (not damage or slices[0].segment == PLANTED)
    return found / runs


if __name__ == "__main__":
    print("| Sample | Invented, at 2%, 16% and 85% errors | Found |\n| --- | --- | ---: |")
    for name in DESIGNS:
        invented = (share_found(name, 0, 300, 4000, rate) for rate in (0.02, 0.16, 0.85))
        shares = ", ".join(f"{each:.1%}" for each in invented)
        print(f"| {name} | {shares} | {share_found(name, 0.3, 50, 20_000):.0%} |")
