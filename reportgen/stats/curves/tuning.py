"""What a threshold that was tuned on these rows should do on new ones, by cross-validation.

The goal is met on nine tenths of the cases and the tenth is counted, for each tenth in turn. What
is dealt is the sum in each step of the curve, so nothing is sorted again, and neither the order of
the rows nor their grouping by --count can matter. Ties must be dealt at random, since equal tenths
would show no noise. The seed is fixed, in the generator whose stream NumPy has frozen.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from reportgen.document import Evaluation, Sweep
from reportgen.metrics.goals import Goal
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.counts import Counts
from reportgen.stats.curves.curve import Curve
from reportgen.stats.curves.cut_tables import CutTables
from reportgen.stats.curves.optima import best_table
from reportgen.stats.curves.stored import stored_table
from reportgen.stats.design import renumbered
from reportgen.stats.intervals.tables import Table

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
    table, deals = tables.at(curve.cuts.pick(corners)), _deals(corners)
    # An engine's bins do not tell clusters apart, as a sweep's steps do not.
    is_clustered = curve.ranking.design.cluster is not None and curve.ranking.design.rows is None
    dealt = _by_cluster(curve, corners, deals) if is_clustered else _by_case(table, deals)
    return _expected(table, dealt, goal, int(np.searchsorted(corners, chosen)), constants)


def expected_from_sweep(
    sweep: Sweep, at: int, report: Evaluation, goal: Goal, constants: Mapping[str, float]
) -> Counts:
    """The same, where the goal led to the place `at` in a stored sweep.

    A sweep does not tell clusters apart, so each step is dealt as its effective number of cases.
    """
    flagged = np.add(sweep.tp, sweep.fp)
    cuts = np.unique(flagged, return_index=True)[1]
    catches = np.diff(np.take(sweep.tp, cuts)) > 0
    is_corner = np.append(True, catches) | np.append(catches, True) | (flagged[cuts] == flagged[at])
    is_corner[[1, -2]] = True  # these are the corners that a curve has
    cuts = cuts[is_corner]
    chosen = int(np.searchsorted(flagged[cuts], flagged[at]))
    corners = _near(chosen, len(cuts) - 1)
    table, own = stored_table(sweep, cuts[corners], report), int(np.searchsorted(corners, chosen))
    return _expected(table, _by_case(table, _deals(corners)), goal, own, constants)


def _deals(corners: Ints) -> int:
    return int(np.clip(MOST_STEPS // len(corners), 1, MOST_DEALS))


def _expected(
    table: Table, dealt: Iterator[Floats], goal: Goal, own: int, constants: Mapping[str, float]
) -> Counts:
    whole, flagged, deals = table.cells[:2], np.zeros(2), 0
    for tenths in dealt:
        deals += 1
        for fold in range(FOLDS):
            held_out = _running(tenths[fold])
            # Summed afresh, so that a step which was all held out adds exactly nothing.
            rest = _running(tenths[:fold].sum(axis=0) + tenths[fold + 1 :].sum(axis=0))
            found = _best(goal, Counts.flagging(*rest, *rest[:, -1]), constants)
            # A threshold falls midway between the scores that it was chosen on.
            alike = [own] if found is None else np.flatnonzero((rest == rest[:, [found]]).all(0))
            flagged += (held_out[:, alike[0]] + held_out[:, alike[-1]]) / 2 - held_out[:, own]
    tp, fp = np.clip(whole[:, own] + flagged / deals, 0, whole[:, -1])
    return Counts.flagging(tp, fp, *whole[:, -1])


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


def _by_case(table: Table, deals: int) -> Iterator[Floats]:
    """For each deal, the weight by tenth, class and step."""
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


def _by_cluster(curve: Curve, corners: Ints, deals: int) -> Iterator[Floats]:
    """As `_by_case`, but a cluster stays whole."""
    design, steps, random = curve.ranking.design, len(corners) - 1, np.random.RandomState(0)
    assert design.cluster is not None
    cluster, place = renumbered(design.cluster), np.empty(design.size, np.intp)
    for own, (side, places) in enumerate(zip(curve.ranking.sides, curve.cuts, strict=True)):
        sizes = -np.diff(places[corners])
        place[side.order[::-1]] = np.repeat(own * steps + np.arange(steps), sizes)
    # Clusters are put in order by what they hold, since their numbers follow the file's order.
    marks = random.randint(1, 2**20, 2 * steps)[place]
    order = np.argsort(np.bincount(cluster, design.weighted(marks)))
    for _deal in range(deals):
        fold = np.empty(len(order), np.intp)
        fold[order] = random.permutation(len(order)) % FOLDS
        sums = design.sums(fold[cluster] * (2 * steps) + place, FOLDS * 2 * steps)
        yield sums.reshape(FOLDS, 2, steps)
