"""The stored sweep: exact counts at every cut or, past a budget, at well-chosen ones."""

import bisect
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from reportgen.document import Deciles, Sweep
from reportgen.limits import SHARED_BY
from reportgen.metrics.goals import USUAL_LIMITS, Goal
from reportgen.stats.arrays import Floats
from reportgen.stats.counts import Counts
from reportgen.stats.curves.curve import Curve
from reportgen.stats.curves.disclosure import Steps
from reportgen.stats.curves.holding import Limits
from reportgen.stats.curves.optima import best_corners, hull
from reportgen.stats.curves.ranking import Cuts, FlagRule, Ranking, as_compared
from reportgen.stats.decimals import decade_grid, round_grid

FULL_BUDGET = 2000
BUDGET_FOR_OPTIMA = 200


def make_sweep(
    curve: Curve,
    steps: Steps,
    own: float | None,
    constants: Mapping[str, float],
    budget: int = FULL_BUDGET,
    limits: Limits | None = None,
    wanted: Sequence[float] = (),
) -> Sweep:
    """`own`, the report's threshold, is always among those stored. The `wanted` ones come next.

    With `limits`, the page can meet every kind of limit from it, on an interval's end too.
    """
    ranking = curve.ranking
    required = ranking.thresholds(curve.cuts.pick([0, -1]))
    required = required if own is None else np.append(required, own)
    steps.admit(ranking.cuts(required), always=True)
    distinct = _distinct_scores(ranking, budget)
    if distinct is not None and not steps.are_limited and _are_shared(ranking, distinct):
        thresholds = np.union1d(_between(ranking, distinct), required[:2])
        if own is not None:
            thresholds[_position(distinct, own, ranking.rule, distinct.dtype)] = own
        sweep = _counted(ranking, thresholds, limits)
        return replace(sweep, scores=distinct.tolist(), answers="all")

    # Where every cut fits the budget and may be stored, nothing needs to be sought out.
    is_whole = distinct is not None and not steps.are_limited
    optima, answers = (
        (np.empty(0), np.empty(0)) if is_whole else _sought(curve, constants, budget, limits)
    )
    others = _spread(ranking, budget) if distinct is None else _between(ranking, distinct)
    tenths, hundredths, fine = _grids(ranking, budget)
    deciles = ranking.thresholds(decile_cuts(ranking))
    tiers = [np.array(wanted), tenths, optima, hundredths, deciles, answers, others, fine]
    admitted = [tier[steps.admit(ranking.cuts(tier))] for tier in tiers]
    thresholds = np.unique(np.concatenate([required, *admitted]))

    # Of thresholds with the same counts, the first and the last vouch for all between.
    unflagged = np.add(*ranking.cuts(thresholds))
    is_first, is_last = np.diff(unflagged, prepend=-1) != 0, np.diff(unflagged, append=-1) != 0
    is_plain = np.isin(thresholds, np.concatenate([optima, deciles, answers, others, required[:2]]))
    kept = is_first | is_last | is_plain | np.isin(thresholds, [*required, *wanted, *hundredths])
    sweep = _counted(ranking, thresholds[kept], limits)
    sweep.preferred = np.flatnonzero((is_plain & ~(is_first & is_last))[kept]).tolist()
    if is_whole:
        sweep.answers = "all"
    elif not np.isin([*optima, *answers], thresholds).all():
        sweep.answers = "near"
    return sweep


def _counted(ranking: Ranking, thresholds: Floats, limits: Limits | None) -> Sweep:
    cuts = ranking.cuts(thresholds)
    counts = ranking.counts(cuts)
    sweep = Sweep(thresholds.tolist(), counts.tp.tolist(), counts.fp.tolist())
    if limits and not ranking.design.simple:
        sweep = replace(sweep, **limits.stored_ends(thresholds))
    if ranking.design.has_row_counts:
        rows = ranking.row_counts(cuts)
        sweep.tp_rows, sweep.fp_rows = rows.tp.tolist(), rows.fp.tolist()
    return sweep


def _distinct_scores(ranking: Ranking, budget: int) -> Floats | None:
    """All the distinct scores in ascending order, unless they are too many."""
    if not ranking.is_exact:
        return None
    found = []
    for side in ranking.sides:
        if np.count_nonzero(starts := side.starts()) > budget:
            return None
        found.append(side.scores[starts])
    distinct = np.unique(np.concatenate(found) * ranking.rule.sign) + 0.0
    return distinct if len(distinct) <= budget else None


def _are_shared(ranking: Ranking, distinct: Floats) -> bool:
    """Whether many cases hold each score, as with grades. Only then may the scores be listed."""
    before, after = (ranking.place(distinct * ranking.rule.sign, s) for s in ("left", "right"))
    holding = np.add(*after) - np.add(*before)
    if not ranking.design.sampled:
        holding = ranking.counts(before).value("flagged") - ranking.counts(after).value("flagged")
    return bool(holding.min() >= SHARED_BY)


def _between(ranking: Ranking, distinct: Floats) -> Floats:
    return ranking.thresholds(ranking.place(distinct * ranking.rule.sign, "right"))


def _sought(
    curve: Curve, constants: Mapping[str, float], budget: int, limits: Limits | None
) -> tuple[Floats, Floats]:
    """The thresholds that goals lead to: the few that reports suggest, and then all the page's."""
    suggested, others = [curve.ks_corner], np.empty(0, int)
    if budget >= BUDGET_FOR_OPTIMA:
        usual = [Goal.limiting(*limit) for limit in USUAL_LIMITS.items() if limits]
        best = [*best_corners(curve, constants), *(limits.answer(g) for g in usual if limits)]
        suggested = [corner for corner in best if corner >= 0] + suggested
        limited = (limits or Limits(curve)).whole_percents(every_goal=limits is not None)
        others = np.concatenate([limited, hull(curve)])
    first, second = (curve.ranking.thresholds(curve.cuts.pick(c)) for c in (suggested, others))
    return first, second


def _spread(ranking: Ranking, budget: int) -> Floats:
    """Each class's quantiles, and ever finer steps towards both of its ends."""
    places = []
    for side in ranking.sides:
        if side.size:
            tail = np.geomspace(1, side.size, budget // 60 + 2).astype(int)
            even = np.linspace(0, side.size - 1, budget // 8).astype(int)
            places.append(side.scores[np.concatenate([even, tail - 1, side.size - tail])])
    return ranking.thresholds(ranking.place(np.concatenate(places), "right"))


def _grids(ranking: Ranking, budget: int) -> list[Floats]:
    """Round thresholds in about ten steps, in a hundred, and as finely as the budget allows."""
    least, greatest = ranking.range
    # Scores within 0..1 share one grid, so that any two reports can be compared on it.
    low, high = (0, 1) if least >= 0 and greatest <= 1 else (least, greatest)
    if high - low < max(abs(low), abs(high)) * 1e-6:
        return [np.empty(0)] * 3  # a grid so fine would spell out the scores
    grids = [round_grid(low, high, min(steps, budget // 2)) for steps in (10, 100, 1000)]
    if least >= 0 and greatest and budget == FULL_BUDGET:
        decades = decade_grid(max(least, greatest * 1e-8), greatest, range(10, 100, 5))
        grids[-1] = np.append(grids[-1], decades)
    return [grid[ranking.exact_at(grid)] for grid in grids]


def _position(scores: Any, threshold: float, rule: FlagRule, precision: Any) -> int:
    search = bisect.bisect_right if rule.ties_count_as_lower else bisect.bisect_left
    return search(scores, float(as_compared(threshold, precision)))


def locate(
    sweep: Sweep, threshold: float, rule: FlagRule, single: bool = False
) -> tuple[int, bool]:
    """The stored cut for a threshold, and whether its counts are known to be the threshold's."""
    if sweep.scores is not None:
        return _position(sweep.scores, threshold, rule, np.float32 if single else float), True
    stored = sweep.threshold
    after = min(bisect.bisect_left(stored, threshold), len(stored) - 1)
    if after == 0 or stored[after] <= threshold:
        return after, True
    same = all(column[after - 1] == column[after] for column in (sweep.tp, sweep.fp))
    nearer_before = threshold - stored[after - 1] < stored[after] - threshold
    return after - nearer_before, same


def preferred(sweep: Sweep, at: int) -> int:
    """Of the stored thresholds with the counts of this one, that which a goal would give."""
    counts = sweep.tp[at], sweep.fp[at]
    return next((k for k in sweep.preferred or () if (sweep.tp[k], sweep.fp[k]) == counts), at)


def sweep_counts(sweep: Sweep) -> Counts:
    """The table at each stored threshold."""
    return Counts.flagging(sweep.tp, sweep.fp, max(sweep.tp), max(sweep.fp))


def decile_cuts(ranking: Ranking) -> Cuts:
    """Ascending cuts, ends included, into tenths of the weight. Equal scores stay together."""
    edges = np.concatenate([[-np.inf], ranking.quantiles(np.arange(1, 10) / 10), [np.inf]])
    cuts = ranking.place(edges, "right")
    return cuts.pick(np.unique(np.add(*cuts), return_index=True)[1])


def make_deciles(ranking: Ranking, steps: Steps) -> Deciles:
    """The weight of each class in each tenth, likeliest positives first."""
    cuts = steps.nearest(decile_cuts(ranking))
    cuts = cuts.pick(np.unique(np.add(*cuts), return_index=True)[1][::-1])
    counts = ranking.counts(cuts)
    thresholds = ranking.thresholds(cuts)[1:]
    return Deciles(thresholds.tolist(), np.diff(counts.tp).tolist(), np.diff(counts.fp).tolist())
