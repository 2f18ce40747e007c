"""Tuned thresholds on new rows: the bias of `expected`, and how often goals hold.

    python -m simulations.tuning --positives 40 100 --runs 500

Run it from tests/. Each table has the worst cell of the grid, or with --cells every one.
"""

import numpy as np
from scipy.special import ndtr
from simulations import populations
from simulations.populations import print_table

from reportgen.metrics.goals import TRADE_OFFS, Goal
from reportgen.settings.values import parse_goal
from reportgen.stats.counts import Counts
from reportgen.tasks.tuned import allow_for_tuning

# Each goal, and the figure that it flatters most.
TUNED = {"max:informedness": "informedness", "max:f1": "f1", "recall>=0.8": "recall"}


def true_table(cell, signal):
    """The population's table, where rows with a signal above this are flagged."""
    positives, negatives = cell.base_rate, 1 - cell.base_rate
    recall, fpr = ndtr(cell.tilt + cell.gap - signal), ndtr(cell.tilt - signal)
    return Counts.flagging(recall * positives, fpr * negatives, positives, negatives)


def samples(cell, runs, seed, step=None):
    """Models that score by the signal or, to make ties, by its nearest multiple of `step`."""
    rng = cell.generator(seed)
    for _ in range(runs):
        label, (noise,), design = populations.draw(cell, rng)
        signal = noise + cell.gap * label
        yield populations.binary(label, np.round(signal / step) * step if step else signal, design)


def simulate_expected(cell, goal, runs, seed=0, step=None):
    """The bias of the figure seen and of `expected`, and how often the lower end is too high."""
    key, goal, found = TUNED[goal], parse_goal(goal), []
    for model in samples(cell, runs, seed, step):
        if (corner := model.best_corner(goal)) is not None:
            result = model.result(cut := model.curve.threshold(corner), None)
            allow_for_tuning(result, model, goal, corner)
            signal = (np.floor(cut / step) + 0.5) * step if step else cut
            own = result.metrics[key]
            found.append([own.value, own.expected, own.low] - true_table(cell, signal).value(key))
    seen, expected, low = np.array(found).T
    return seen.mean(), expected.mean(), np.mean(low > 0)


def simulate_holding(cell, runs, seed=0):
    """For each kind of limit: how often the plain goal fails on new rows, and the one that holds.

    The limit is the rate's true value midway between the classes. A refusal is no failure.
    """
    midway = true_table(cell, cell.gap / 2)
    goals = [Goal.limiting(key, float(midway.value(key))) for key in TRADE_OFFS]
    failed = np.zeros((len(goals), 2))
    for model in samples(cell, runs, seed):
        for counts, plain in zip(failed, goals, strict=True):
            for at, goal in enumerate((plain, plain.holding())):
                if (corner := model.best_corner(goal)) is not None:
                    true = true_table(cell, model.curve.threshold(corner))
                    counts[at] += not goal.met_by(true.value(goal.limited.key))
    return dict(zip(TRADE_OFFS, failed / runs, strict=True))


def summary(name, by_cell, styles, every_cell):
    """Rows of the mean over the cells, and of the worst cell, for each of the figures."""
    figures = np.array(list(by_cell.values()))
    if every_cell:
        return [[name, cell, *map(format, each, styles)] for cell, each in by_cell.items()]
    worst = np.abs(figures).argmax(axis=0)
    cells = list(by_cell)
    shown = (
        f"{column.mean():{style}}; {column[at]:{style}} in {cells[at]}"
        for column, at, style in zip(figures.T, worst, styles, strict=True)
    )
    return [[name, "mean; worst", *shown]]


def main():
    options = populations.arguments(__doc__, runs=400).parse_args()
    cells, runs, rows = populations.chosen_cells(options), options.runs, []
    for goal in TUNED:
        found = {cell: simulate_expected(cell, goal, runs, options.seed) for cell in cells}
        rows += summary(f"`{goal}`", found, ("+.3f", "+.3f", ".1%"), options.cells)
    print_table(["Goal", "Cell", "Bias as seen", "Bias of expected", "Lower end too high"], rows)
    found, rows = {cell: simulate_holding(cell, runs, options.seed) for cell in cells}, []
    for key in TRADE_OFFS:
        own = {cell: each[key] for cell, each in found.items()}
        rows += summary(f"`{key}`", own, (".0%", ".1%"), options.cells)
    print()
    print_table(["Limit on", "Cell", "The plain goal fails", "The goal on the end fails"], rows)


if __name__ == "__main__":
    main()
