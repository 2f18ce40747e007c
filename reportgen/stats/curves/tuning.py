"""What a threshold that was tuned on these rows should do on new ones, by cross-validation.

The goal is met on nine tenths of the cases and the tenth is counted, for each tenth in turn. What
is dealt is the sum in each step of the curve, so nothing is sorted again, and neither the order of
the rows nor their grouping by --count can matter. Ties must be dealt at random, since equal tenths
would show no noise. The seed is fixed, in the generator whose stream NumPy has frozen.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from reportgen.metrics.goals import Goal
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.counts import Counts
from reportgen.stats.curves.curve import Curve
from reportgen.stats.curves.cut_tables import CutTables
from reportgen.stats.curves.optima import best_table

FOLDS = 10
# Past this, steps are joined: the more of them, the further they are from the chosen corner.
MOST_STEPS = 2000
# A short curve is dealt several times, which evens out the luck of one deal.
MOST_DEALS = 5


def expected_counts(
    curve: Curve, tables: CutTables, goal: Goal, chosen: int, constants: Mapping[str, float]
) -> Counts:
    """The table to expect of as many new cases, where `goal` led to the corner `chosen`."""
    corners = _near(chosen, curve.steps)
    whole = np.array([curve.tp[corners], curve.fp[corners]])
    deals = int(np.clip(MOST_STEPS // len(corners), 1, MOST_DEALS))
    deal = _by_case if curve.ranking.design.cluster is None else _by_cluster
    own, flagged = int(np.searchsorted(corners, chosen)), np.zeros(2)
    for tenths in deal(curve, tables, corners, deals):
        for fold in range(FOLDS):
            held_out = _running(tenths[fold])
            # Summed afresh, so that a step which was all held out adds exactly nothing.
            rest = _running(tenths[:fold].sum(axis=0) + tenths[fold + 1 :].sum(axis=0))
            found = _best(goal, Counts.flagging(*rest, *rest[:, -1]), constants)
            # A threshold falls midway between the scores that it was chosen on.
            alike = [own] if found is None else np.flatnonzero((rest == rest[:, [found]]).all(0))
            flagged += (held_out[:, alike[0]] + held_out[:, alike[-1]]) / 2 - held_out[:, own]
    tp, fp = np.clip(whole[:, own] + flagged / deals, 0, whole[:, -1])
    return Counts.flagging(tp, fp, curve.positives, curve.negatives)


def _best(goal: Goal, counts: Counts, constants: Mapping[str, float]) -> int | None:
    found = best_table(goal, counts, constants)
    if found is None and goal.limited and goal.limited.direction:
        # A limit that is only just met on all the cases may be out of reach on nine tenths.
        return best_table(Goal(goal.limited.key), counts, constants)
    return found


def _near(chosen: int, steps: int) -> Ints:
    if steps <= MOST_STEPS:
        return np.arange(steps + 1)
    away = np.geomspace(1, steps, MOST_STEPS // 2).astype(int)
    return np.unique(
        np.concatenate([[0, chosen, steps], chosen - away, chosen + away]).clip(0, steps)
    )


def _running(by_step: Floats) -> Floats:
    return np.hstack([np.zeros((2, 1)), by_step.cumsum(axis=1)])


def _by_case(curve: Curve, tables: CutTables, corners: Ints, deals: int) -> Iterator[Floats]:
    """For each deal, the weight by tenth, class and step."""
    table = tables.at(curve.cuts.pick(corners))
    weight, cases = np.diff(table.cells[:2]), np.diff(table.cases[:2])
    if not table.design.simple:
        # Uneven weights vary as much as fewer equal ones do.
        squares = np.diff(table.products[range(2), range(2)])
        with np.errstate(all="ignore"):
            cases = np.fmin(np.fmax(weight**2 / squares, 1), cases)
    whole, random = np.rint(cases).astype(np.int64), np.random.RandomState(0)
    for _ in range(deals):
        tenths, left = np.empty((FOLDS, *whole.shape)), whole
        for fold in range(FOLDS):
            tenths[fold] = taken = random.binomial(left, 1 / (FOLDS - fold))
            left = left - taken
        yield tenths * (weight / whole.clip(1))


def _by_cluster(curve: Curve, _: CutTables, corners: Ints, deals: int) -> Iterator[Floats]:
    """As `_by_case`, but a cluster stays whole."""
    design, steps, random = curve.ranking.design, len(corners) - 1, np.random.RandomState(0)
    assert design.cluster is not None
    place = np.empty(design.size, np.intp)
    for own, (side, places) in enumerate(zip(curve.ranking.sides, curve.cuts, strict=True)):
        sizes = -np.diff(places[corners])
        place[side.order[::-1]] = np.repeat(own * steps + np.arange(steps), sizes)
    # Clusters are put in order by what they hold, since their numbers follow the file's order.
    marks = random.randint(1, 2**20, 2 * steps)[place]
    order = np.argsort(np.bincount(design.cluster, design.weighted(marks)))
    for _deal in range(deals):
        fold = np.empty(len(order), np.intp)
        fold[order] = random.permutation(len(order)) % FOLDS
        sums = design.sums(fold[design.cluster] * (2 * steps) + place, FOLDS * 2 * steps)
        yield sums.reshape(FOLDS, 2, steps)
