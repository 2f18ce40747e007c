"""How often each end misses at the threshold, in samples harder than the grid's.

    python -m simulations.hard_tables --positives 40 --runs 1000

Run it from tests/. It also has the figures that the grid lacks: the restated ones and the share of
an amount that is caught.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr
from simulations import populations
from simulations.populations import print_table

from reportgen.inputs.predictions import Scores
from reportgen.metrics.catalogue import PREVALENCE, RESTATED
from reportgen.stats.counts import Counts
from reportgen.tally.entries import Tally
from reportgen.tasks.binary import Binary, decision

TERMS = replace(populations.TERMS, prevalence=0.02)
METRICS = (*TERMS.metrics, PREVALENCE)


def thinned(flagged_negatives):
    """One negative in 100 is kept, and on average only so many of those are flagged."""

    def draw(rng):
        label = rng.random(2200) < 1 / 11
        flagged = rng.random(2200) < np.where(label, 0.5, flagged_negatives / 2000)
        return label, flagged, populations.design_of(2200, np.where(label, 1.0, 100.0))

    return draw, Counts.flagging(100, 100 * flagged_negatives, 200, 200_000)


def clustered(clusters, size, positive_share, shared):
    """Whole clusters are positive, and their rows share this much of their noise."""

    def draw(rng):
        cluster = np.repeat(np.arange(clusters), size)
        label = (rng.random(clusters) < positive_share)[cluster]
        noise = shared**0.5 * rng.standard_normal(clusters)[cluster]
        noise += (1 - shared) ** 0.5 * rng.standard_normal(len(cluster))
        return label, noise + 2 * label > 1, populations.design_of(len(label), None, cluster)

    sizes = positive_share, 1 - positive_share
    return draw, Counts.flagging(ndtr(1) * sizes[0], ndtr(-1) * sizes[1], *sizes)


SAMPLES = {
    "1% kept, 0.3 flagged negatives": thinned(0.3),
    "1% kept, 1 flagged negative": thinned(1),
    "1% kept, 3 flagged negatives": thinned(3),
    "8 positive clusters of 200, rows alike": clustered(200, 10, 0.04, 0.9),
    "8 positive clusters of 200, rows half alike": clustered(200, 10, 0.04, 0.5),
    "20 clusters of 100 rows, hardly alike": clustered(20, 100, 0.4, 0.05),
}


def misses(estimates, truth):
    low, high = np.array([(each.low, each.high) for each in estimates], float).T
    return float(np.mean(low > truth)), float(np.mean(high < truth))


def simulate(name, runs, seed=0):
    """For each metric, how often its lower end is too high and its upper end too low."""
    (draw, truth), rng = SAMPLES[name], np.random.default_rng(seed)
    tables = [decision(*draw(rng), METRICS, TERMS.payoff) for _ in range(runs)]
    # A payoff is a total, so its true value is that of a sample of the same weight.
    scale = np.array([Counts.of(each.counts).value("n") for each in tables]) / truth.value("n")
    return {
        metric.key: misses(
            [each.metrics[metric.key] for each in tables],
            truth.value(metric.formula, TERMS.constants) * (scale if metric.key == "payoff" else 1),
        )
        for metric in METRICS
    }


def simulate_others(cell, runs, seed=0):
    """Amounts are log-normal, so the largest of 100 is about twelve times the median."""
    rng, found = cell.generator(seed), []
    for _ in range(runs):
        label, (noise,), design = populations.draw(cell, rng)
        model = Scores("model", "probability", cell.score(noise + cell.gap * label))
        binary = Binary(Tally(label == 1, [model], design), model, TERMS)
        amounts = binary.amounts(rng.lognormal(size=len(label)), binary.flags(cell.threshold))
        found.append(binary.result(cell.threshold, None).restated | {"amount": amounts.caught})
    rates = {"base_rate": TERMS.prevalence}
    true = Counts.flagging(ndtr(cell.tilt + cell.gap / 2), ndtr(cell.tilt - cell.gap / 2), 1, 1)
    truth = {m.key: true.value(m.formula, rates) for m in RESTATED} | {"amount": true.tp}
    return {key: misses([each[key] for each in found], truth[key]) for key in truth}


def worst(found, end):
    key = max(found, key=lambda key: found[key][end])
    return f"{found[key][end]:.1%} ({key})"


if __name__ == "__main__":
    options = populations.arguments(__doc__, runs=2000)
    runs, seed = options.runs, options.seed
    ends = ["Lower end too high, at worst", "Upper end too low, at worst"]
    results = {name: simulate(name, runs, seed) for name in SAMPLES}
    print_table(["Sample", *ends], [[n, worst(r, 0), worst(r, 1)] for n, r in results.items()])
    cells = populations.chosen_cells(options)
    results = {cell: simulate_others(cell, runs, seed) for cell in cells}
    rows = [
        [key, *(worst({c: r[key] for c, r in results.items()}, end) for end in (0, 1))]
        for key in results[cells[0]]
    ]
    print()
    print_table(["Restated figure or amount caught", *ends], rows)
