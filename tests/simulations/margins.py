"""How often `--no-worse` passes a model that is worse by exactly the margin, and its power.

    python -m simulations.margins --positives 40 --metrics recall roc_auc --cells

With the margin set to the true change, a rule passes when the interval's worse end is better than
the truth. So this counts how often each end of a paired interval misses, over the grid and the
options of `coverage`. Then it runs the gate itself on a few cases.
"""

import functools
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri
from simulations import coverage, populations
from simulations.populations import CLASS_SHARES, print_table

import reportgen
from reportgen.evaluation.comparisons import compare_binary, compare_multiclass
from reportgen.evaluation.thresholds import Thresholds


class Challenger(NamedTuple):
    """How a model differs from the baseline."""

    gap: float  # as a share of the baseline's
    correlation: float  # of their noise
    overlooked: float = 0.0  # the share of the positives that it scores as it does negatives

    def noise(self, baseline, own):
        return self.correlation * baseline + (1 - self.correlation**2) ** 0.5 * own


CHALLENGERS = {
    "noisier": Challenger(0.9, 0.9),
    "overlooks": Challenger(1, 1, 0.04),  # on a small sample, it often agrees on every row
}


def _changes(old, new):
    return {key: new[key][0] - old[key][0] for key in old}


@functools.cache
def binary_truth(auc, design, challenger):
    cell = populations.Cell(0, auc, design)
    new = populations.whole_population(cell, *challenger)
    return _changes(coverage.binary_truth(auc, design), coverage.binary_figures(cell, new))


@functools.cache
def class_truth(auc, design, challenger):
    new = populations.whole_population_of_classes(populations.Cell(0, auc, design), *challenger)
    return _changes(coverage.class_truth(auc, design), coverage.class_figures(new))


def binary_intervals(cell, challenger, rng):
    label, (noise, own), design = populations.draw(cell, rng, noises=2)
    raised = label * (rng.random(len(label)) >= challenger.overlooked)
    signals = (
        challenger.noise(noise, own) + challenger.gap * cell.gap * raised,
        noise + cell.gap * label,
    )
    new, old = (populations.binary(label, cell.score(each), design) for each in signals)
    thresholds = Thresholds((), (), [new.model], has_payoff=True)
    thresholds.chosen["model"] = cell.threshold
    metrics = compare_binary(new, old, thresholds, None).metrics
    found = {key: np.array([each.low, each.high], float) for key, each in metrics.items()}
    found["payoff"] /= design.mass
    return found


def class_intervals(cell, challenger, rng):
    label, noise, design = populations.draw(cell, rng, CLASS_SHARES, 8)
    overlooked = (label == 3) & (rng.random(len(label)) < challenger.overlooked)
    gaps = challenger.gap * ~overlooked
    new = populations.many_classes(cell, label, challenger.noise(*np.split(noise, 2)), design, gaps)
    old = populations.many_classes(cell, label, noise[:4], design)
    for model in (new, old):
        model.result(None, None)
    metrics = compare_multiclass(new, old, None).metrics
    return {f"classes/{key}": np.array([e.low, e.high], float) for key, e in metrics.items()}


def simulate(cell, challenger, runs, metrics=None, seed=0):
    """For each metric: how often the lower end is too high and the upper too low, and the width."""
    found = defaultdict(list)
    for many, intervals, truth in (
        (False, binary_intervals, binary_truth),
        (True, class_intervals, class_truth),
    ):
        if metrics and all(key.startswith("classes/") != many for key in metrics):
            continue
        rng, true = cell.generator(seed), truth(cell.auc, cell.design, challenger)
        for _ in range(runs):
            for key, ends in intervals(cell, challenger, rng).items():
                found[key].append((true[key], *ends))
    return {k: coverage.rates(each) for k, each in found.items() if not metrics or k in metrics}


def recall_passes(rng, positives, lost, gained, runs):
    """The baseline catches 80%. The new model loses and gains these shares of the positives."""
    label, passed = np.repeat([1, 0], [positives, 500]), 0
    for _ in range(runs):
        old = rng.random(len(label)) < np.where(label, 0.8, 0.05)
        flipped = label * rng.random(len(label)) > 1 - np.where(old, lost / 0.8, gained / 0.2)
        report = reportgen.evaluate(label, {"old": old * 1.0, "new": (old ^ flipped) * 1.0})
        passed += bool(report.check(no_worse="recall:0.02"))
    return passed / runs


def auc_passes(rng, positives, auc, runs):
    """The baseline's ROC AUC is 0.9. The new model's noise is 96% correlated with its noise."""
    label, passed = np.repeat([1, 0], [positives, 500]), 0
    for _ in range(runs):
        noise, own = rng.standard_normal((2, len(label)))
        old = noise + ndtri(0.9) * 2**0.5 * label
        new = Challenger(1, 0.96).noise(noise, own) + ndtri(auc) * 2**0.5 * label
        report = reportgen.evaluate(label, {"old": old, "new": new}, threshold=1)
        passed += bool(report.check(no_worse="roc_auc:0.01"))
    return passed / runs


def gate_table(runs, seed):
    rng, sizes = np.random.default_rng(seed), (50, 100, 200, 2000)
    cases = {
        ("recall:0.02", "Loses 2 points"): lambda n: recall_passes(rng, n, 0.02, 0, runs),
        ("recall:0.02", "Loses 2 and gains 2"): lambda n: recall_passes(rng, n, 0.02, 0.02, runs),
        ("roc_auc:0.01", "0.89 against 0.90"): lambda n: auc_passes(rng, n, 0.89, runs),
        ("roc_auc:0.01", "0.90 against 0.90"): lambda n: auc_passes(rng, n, 0.9, runs),
    }
    rows = [
        [f"`{rule}`", model, *(f"{passes(n):.1%}" for n in sizes)]
        for (rule, model), passes in cases.items()
    ]
    print("\nHow often the gate passes, by the number of positives:\n")
    print_table(["FlagRule", "New model", *sizes], rows)


if __name__ == "__main__":
    options = coverage.parsed_options(__doc__, runs=600)
    coverage.run(
        options,
        {
            f"{cell} / {name}": functools.partial(simulate, cell, challenger)
            for cell in populations.chosen_cells(options)
            for name, challenger in CHALLENGERS.items()
        },
    )
    if not (options.load or options.metrics):
        gate_table(options.runs, options.seed)
