"""The stored sweep: exact counts at every cut or, past a budget, at well-chosen ones."""

import bisect
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from reportgen.document import Deciles, Sweep
from reportgen.stats.arrays import Floats
from reportgen.stats.counts import Counts
from reportgen.stats.curve import Curve
from reportgen.stats.decimals import decade_grid, round_grid
from reportgen.stats.goals import optimal_corners
from reportgen.stats.holding import Limits
from reportgen.stats.ranking import Cuts, Ranking, Rule

FULL_BUDGET = 2000
BUDGET_FOR_OPTIMA = 200


def make_sweep(
    curve: Curve,
    own: float | None,
    constants: Mapping[str, float],
    budget: int = FULL_BUDGET,
    limits: Limits | None = None,
    wanted: Sequence[float] = (),
) -> Sweep:
    """`own`, the report's threshold, is always among those stored, and so are the `wanted` cuts.

    With `limits`, the page can meet every kind of limit from it, on an interval's end too.
    """
    ranking = curve.ranking
    ends = ranking.thresholds(curve.cuts.pick([0, -1]))
    distinct = _distinct_scores(ranking, budget)
    if distinct is None:
        thresholds = np.union1d(
            _chosen_thresholds(curve, constants, budget, limits), [*ends, *wanted]
        )
        thresholds = _without_repeats(ranking, thresholds)
        thresholds = thresholds if own is None else np.union1d(thresholds, [own])
    else:
        between = ranking.thresholds(ranking.place(distinct * ranking.rule.sign, "right"))
        thresholds = np.union1d(between, ends)
        if own is not None:
            thresholds[_position(distinct.tolist(), _as_compared(own, distinct), ranking.rule)] = (
                own
            )
    cuts = ranking.cuts(thresholds)
    counts = ranking.counts(cuts)
    sweep = Sweep(thresholds.tolist(), counts.tp.tolist(), counts.fp.tolist())
    if limits and not ranking.design.simple:
        sweep = replace(sweep, **limits.stored_ends(thresholds))
    sweep.scores = None if distinct is None else distinct.tolist()
    if ranking.design.has_row_counts:
        rows = ranking.row_counts(cuts)
        sweep.tp_rows, sweep.fp_rows = rows.tp.tolist(), rows.fp.tolist()
    return sweep


def _as_compared(threshold: float, scores: Floats) -> float:
    with np.errstate(over="ignore"):
        return float(scores.dtype.type(threshold))


def _distinct_scores(ranking: Ranking, budget: int) -> Floats | None:
    """All the distinct scores in ascending order, unless they are too many."""
    if ranking.spans:
        return None
    found = []
    for side in ranking.sides:
        if np.count_nonzero(starts := side.starts()) > budget:
            return None
        found.append(side.scores[starts])
    distinct = np.unique(np.concatenate(found) * ranking.rule.sign) + 0.0
    return distinct if len(distinct) <= budget else None


def _chosen_thresholds(
    curve: Curve, constants: Mapping[str, float], budget: int, limits: Limits | None
) -> Floats:
    ranking = curve.ranking
    places = []
    for side in ranking.sides:
        if side.size:
            # Each class's quantiles, and ever finer steps towards both of its ends.
            tail = np.geomspace(1, side.size, budget // 60 + 2).astype(int)
            even = np.linspace(0, side.size - 1, budget // 8).astype(int)
            places.append(side.scores[np.concatenate([even, tail - 1, side.size - tail])])
    places.append(ranking.quantiles(np.arange(1, 10) / 10))
    corners = np.array([curve.ks_corner])
    if budget >= BUDGET_FOR_OPTIMA:
        limited = (limits or Limits(curve)).whole_percents(every_goal=limits is not None)
        corners = np.concatenate([corners, optimal_corners(curve, constants), limited])
    cuts = zip(
        ranking.place(np.concatenate(places), "right"), curve.cuts.pick(corners), strict=True
    )
    at_cuts = ranking.thresholds(Cuts(*(np.concatenate(pair) for pair in cuts)))

    least, greatest = ranking.range
    # Scores within 0..1 share one grid, so that any two reports can be compared on it.
    within_unit = least >= 0 and greatest <= 1
    low, high = (0, 1) if within_unit else (least, greatest)
    grids = [round_grid(low, high, budget // 2)]
    if least >= 0 and budget == FULL_BUDGET:
        grids.append(decade_grid(max(least, greatest * 1e-8), greatest, range(10, 100, 5)))
    grid = np.concatenate(grids)
    return np.concatenate([at_cuts, grid[ranking.exact_at(grid)]])


def _without_repeats(ranking: Ranking, thresholds: Floats) -> Floats:
    """Of thresholds with the same counts, the first and the last vouch for all between."""
    unflagged = np.add(*ranking.cuts(thresholds))
    keep = np.ones(len(thresholds), bool)
    keep[1:-1] = unflagged[:-2] != unflagged[2:]
    return thresholds[keep]


def _position(scores: list[float], threshold: float, rule: Rule) -> int:
    search = bisect.bisect_right if rule.ties_count_as_lower else bisect.bisect_left
    return search(scores, threshold)


def locate(sweep: Sweep, threshold: float, rule: Rule, single: bool = False) -> tuple[int, bool]:
    """The stored cut for a threshold, and whether its counts are known to be the threshold's."""
    if sweep.scores is not None:
        compared = _as_compared(threshold, np.empty(0, np.float32 if single else float))
        return _position(sweep.scores, compared, rule), True
    stored = sweep.threshold
    after = min(bisect.bisect_left(stored, threshold), len(stored) - 1)
    if after == 0 or stored[after] <= threshold:
        return after, True
    same = all(column[after - 1] == column[after] for column in (sweep.tp, sweep.fp))
    nearer_before = threshold - stored[after - 1] < stored[after] - threshold
    return after - nearer_before, same


def sweep_counts(sweep: Sweep) -> Counts:
    return Counts.flagging(sweep.tp, sweep.fp, max(sweep.tp), max(sweep.fp))


def decile_cuts(ranking: Ranking) -> Cuts:
    """Ascending cuts, ends included, into tenths of the weight. Equal scores stay together."""
    edges = np.concatenate([[-np.inf], ranking.quantiles(np.arange(1, 10) / 10), [np.inf]])
    cuts = ranking.place(edges, "right")
    return cuts.pick(np.unique(np.add(*cuts), return_index=True)[1])


def make_deciles(ranking: Ranking) -> Deciles:
    cuts = decile_cuts(ranking).pick(slice(None, None, -1))
    counts = ranking.counts(cuts)
    thresholds = ranking.thresholds(cuts)[1:]
    return Deciles(thresholds.tolist(), np.diff(counts.tp).tolist(), np.diff(counts.fp).tolist())
