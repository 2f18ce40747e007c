"""How often each end of a 95% interval misses the truth, over a grid of populations.

    python -m simulations.coverage --positives 20 40 --metrics recall f1 --cells

Run it from tests/. To compare widths, `--save` a run of one version of reportgen, and give the
file to `--against` in a run of another. The samples are the same in both.
"""

import functools
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from simulations import populations
from simulations.populations import CLASS_SHARES, print_table

from reportgen.metrics.catalogue import PROBABILITY

MOST_MISSES, MOST_WIDENING = 0.04, 1.15
OF_PROBABILITIES = {"bins", *(metric.key for metric in PROBABILITY)}


def binary_figures(cell, model, probabilities=True):
    """Each figure as (value, low, high). A payoff is a total, so it is taken per unit of weight."""
    metrics = model.result(cell.threshold, None).metrics
    if probabilities:
        metrics |= model.probabilities.estimates()
    found = {key: np.array([e.value, e.low, e.high], float) for key, e in metrics.items()}
    found["payoff"] /= model.tally.design.mass
    return found


def class_figures(model):
    metrics = model.result(None, None).metrics
    return {f"classes/{k}": np.array([e.value, e.low, e.high], float) for k, e in metrics.items()}


def bin_figures(cell, model):
    """The reliability diagram's bins as (the population's rate between the edges, low, high)."""
    bins, design = model.probabilities.summary(model.steps).quantile, model.tally.design
    order = np.argsort(model.ranking.scores)
    reached = np.cumsum(design.weighted(np.ones(design.size))[order])
    last = np.searchsorted(reached, np.cumsum(bins.weight)[:-1] * (1 - 1e-9))
    edges = (model.ranking.scores[order[last]] + model.ranking.scores[order[last + 1]]) / 2
    rates = cell.rate_between(np.concatenate([[0], edges, [1]]))
    return np.array([rates, bins.low, bins.high], float).T


@functools.cache
def binary_truth(auc, design):
    cell = populations.Cell(0, auc, design)
    return binary_figures(cell, populations.whole_population(cell))


@functools.cache
def class_truth(auc, design):
    return class_figures(populations.whole_population_of_classes(populations.Cell(0, auc, design)))


def simulate(cell, runs, metrics=None, seed=0):
    """For each metric: how often the lower end is too high and the upper too low, and the width."""
    of_classes = {key for key in metrics or () if key.startswith("classes/")}
    of_two = set(metrics or ()) - of_classes
    found = defaultdict(list)

    def note(figures, truth):
        for key, (_, low, high) in figures.items():
            found[key].append((truth[key][0], low, high))

    rng = cell.generator(seed)
    for run in range(runs if of_two or not metrics else 0):
        label, (noise,), design = populations.draw(cell, rng)
        model = populations.binary(label, cell.score(noise + cell.gap * label), design)
        figures = binary_figures(cell, model, not metrics or bool(of_two & OF_PROBABILITIES))
        note(figures, binary_truth(cell.auc, cell.design))
        if (not metrics or "bins" in metrics) and run % 4 == 0:  # a sample has ten
            found["bins"].extend(bin_figures(cell, model))
    rng = cell.generator(seed)
    for _ in range(runs if of_classes or not metrics else 0):
        model = populations.many_classes(cell, *populations.draw(cell, rng, CLASS_SHARES, 4))
        note(class_figures(model), class_truth(cell.auc, cell.design))
    return {key: rates(each) for key, each in found.items() if not metrics or key in metrics}


def rates(intervals):
    """An undefined figure has no interval, which can't miss."""
    truth, low, high = np.array(intervals).T
    return {
        "low": float(np.mean(low > truth)),
        "high": float(np.mean(high < truth)),
        "width": float(np.nanmean(high - low)),
    }


def widening(now, earlier):
    """The width over an earlier run's, where that run's interval kept its error rates."""
    if earlier and max(earlier["low"], earlier["high"]) <= MOST_MISSES:
        return now["width"] / earlier["width"]
    return None


def report(results, earlier, every_cell):
    """Print each metric's worst cells, and then those that are past a limit."""
    worst, listed = [], []
    for key in next(iter(results.values())):
        own = {cell: found[key] for cell, found in results.items()}
        row = [f"`{key}`"]
        for end in ("low", "high"):
            cell = max(own, key=lambda cell, own=own, end=end: own[cell][end])
            row += [f"{own[cell][end]:.1%}", cell]
        worst.append(row)
        for cell, now in own.items():
            wider = widening(now, earlier.get(cell, {}).get(key))
            misses = now["low"], now["high"]
            if every_cell or max(misses) > MOST_MISSES or (wider or 0) > MOST_WIDENING:
                shown = *(f"{each:.1%}" for each in misses), f"{now['width']:.4f}"
                listed.append([f"`{key}`", cell, *shown, f"{wider - 1:+.0%}" if wider else ""])
    ends = "Lower end too high", "Upper end too low"
    print_table(["Metric", ends[0], "In", ends[1], "In"], worst)
    print("\nEvery cell:\n" if every_cell else "\nPast a limit:\n")
    print_table(["Metric", "Cell", *ends, "Width", "Wider by"], listed)


def parsed_options(description, runs):
    parser = populations.arguments(description, runs)
    parser.add_argument("--save", type=Path, help="write the results as JSON")
    parser.add_argument("--against", type=Path, help="saved results to compare widths with")
    parser.add_argument("--load", type=Path, help="print saved results, and simulate nothing")
    return parser.parse_args()


def run(options, simulations):
    """Run each cell's simulation as the command line asks, and print the tables."""
    results = json.loads(options.load.read_text()) if options.load else {}
    for name, simulation in () if options.load else simulations.items():
        results[name] = simulation(options.runs, options.metrics, options.seed)
        if options.save:
            options.save.write_text(json.dumps(results))
    earlier = json.loads(options.against.read_text()) if options.against else {}
    report(results, earlier, options.cells)


if __name__ == "__main__":
    options = parsed_options(__doc__, runs=1500)
    cells = populations.chosen_cells(options)
    run(options, {str(cell): functools.partial(simulate, cell) for cell in cells})
