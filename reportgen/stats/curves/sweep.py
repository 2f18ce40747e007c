"""The stored sweep: exact counts at every cut or, past a budget, at well-chosen ones."""

import bisect
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from reportgen.document import Deciles, Sweep
from reportgen.limits import SHARED_BY
from reportgen.metrics.goals import OPTIMISABLE
from reportgen.stats.arrays import Flags, Floats
from reportgen.stats.counts import Counts
from reportgen.stats.curves.budget import CORNERS_FOR_PERCENTS, FULL, Detail
from reportgen.stats.curves.disclosure import Steps
from reportgen.stats.curves.holding import Limits
from reportgen.stats.curves.optima import best_corners, hull
from reportgen.stats.curves.ranking import Cuts, FlagRule, Ranking, as_compared
from reportgen.stats.curves.stored import count_sweep
from reportgen.stats.decimals import as_counts, decade_grid, round_grid

NONE = np.empty(0)
# However small the budget, scores of two decimals are stored as grades.
FEW_SCORES = 101


def make_sweep(
    limits: Limits,
    steps: Steps,
    own: float | None,
    detail: Detail = FULL,
    wanted: Sequence[float] = (),
    suggested: Floats = NONE,
    common: Floats = NONE,
) -> Sweep:
    """`own`, the report's threshold, is always among those stored. The `wanted` ones come next.

    Goals lead to the `suggested` ones. The `common` ones are those that other sweeps have, so that
    all can be read at one number.
    """
    curve, ranking = limits.curve, limits.curve.ranking
    required = ranking.thresholds(curve.cuts.pick([0, -1]))
    required = required if own is None else np.append(required, [own])
    steps.admit(ranking.cuts(required), always=True)
    distinct = _distinct_scores(ranking, max(detail.thresholds, FEW_SCORES))
    if distinct is not None and not steps.are_limited and _are_shared(ranking, distinct):
        thresholds = np.union1d(_between(ranking, distinct), required[:2])
        if own is not None:
            thresholds[_position(distinct, own, ranking.rule, distinct.dtype)] = own
        sweep = count_sweep(limits.tables, thresholds)
        return replace(sweep, scores=distinct.tolist(), answers="all")

    # Where every cut fits the budget and may be stored, nothing needs to be sought out.
    is_whole = distinct is not None and not steps.are_limited
    reach: Any
    optima, answers, reach = (NONE, NONE, "all") if is_whole else _sought(limits, detail, steps)
    others = (
        _spread(ranking, detail.thresholds) if distinct is None else _between(ranking, distinct)
    )
    tenths, hundredths, fine = _grids(ranking, detail.thresholds)
    common = np.append(hundredths, common[ranking.exact_at(common)])
    deciles = ranking.thresholds(ranking.deciles)
    tiers = [np.array(wanted), tenths, suggested, optima, common, deciles, answers, others, fine]
    offered = np.concatenate(tiers)
    thresholds = np.union1d(required, offered[steps.admit(ranking.cuts(offered))])

    is_first, is_last = run_ends(ranking.cuts(thresholds))
    plain = np.concatenate([suggested, optima, deciles, answers, others, required[:2]])
    is_plain = _among(thresholds, plain)
    kept = is_first | is_last | is_plain
    kept |= _among(thresholds, np.concatenate([required, wanted, common]))
    sweep = count_sweep(limits.tables, thresholds[kept])
    sweep.preferred = np.flatnonzero((is_plain & ~(is_first & is_last))[kept]).tolist()
    is_answered = _among(np.concatenate([suggested, optima, answers]), thresholds).all()
    sweep.answers = reach if is_answered else "near"
    return sweep


def _among(values: Floats, others: Floats) -> Flags:
    """`np.isin` in a fifth of its time, for `others` that are not empty."""
    others = np.sort(others)
    return np.equal(others.take(others.searchsorted(values), mode="clip"), values)


def run_ends(cuts: Cuts) -> tuple[Flags, Flags]:
    """Marks the first and the last of each run of equal cuts. Those vouch for all between."""
    unflagged = np.add(*cuts)
    moves = unflagged[1:] != unflagged[:-1]
    return np.append(True, moves), np.append(moves, True)


def _distinct_scores(ranking: Ranking, budget: int) -> Floats | None:
    """All the distinct scores in ascending order, unless they are too many."""
    if not ranking.is_exact:
        return None
    found = []
    for side in ranking.sides:
        # Evenly spaced scores usually show that there are too many, which spares a look at all.
        if np.count_nonzero(np.diff(side.scores[:: 1 + side.size // (4 * budget)])) >= budget:
            return None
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


def _sought(limits: Limits, detail: Detail, steps: Steps) -> tuple[Floats, Floats, Any]:
    """The thresholds that the page's goals lead to, as far as they fit, and which goals those are.

    The optima come apart from the others, so that they can be given priority.
    """
    curve, every = limits.curve, limits.every_answer()
    reach = "all" if len(every) <= detail.corners else "usual"
    if reach == "usual" and detail.corners < CORNERS_FOR_PERCENTS:
        return NONE, NONE, "near"
    optima = (
        [] if reach == "all" and not steps.are_limited else best_corners(curve, {}, OPTIMISABLE)
    )
    if reach == "usual" or steps.are_limited:
        # Where not every cut may be stored, these go first.
        usual = np.append(limits.whole_percents(), hull(curve))
        every = np.append(usual, every) if reach == "all" else usual
    found = curve.ranking.thresholds(curve.cuts.pick(np.append(optima, every).astype(int)))
    return found[: len(optima)], found[len(optima) :], reach


def _spread(ranking: Ranking, budget: int) -> Floats:
    """Each class's quantiles, and ever finer steps towards both of its ends."""
    if not budget:
        return NONE
    places = []
    for side in ranking.sides:
        if side.size:
            tail = np.geomspace(1, side.size, budget // 60 + 2).astype(int)
            even = np.linspace(0, side.size - 1, budget // 8).astype(int)
            places.append(side.scores[np.concatenate([even, tail - 1, side.size - tail])])
    return ranking.thresholds(ranking.place(np.concatenate(places), "right"))


def round_thresholds(least: float, greatest: float, steps: int) -> Floats:
    """Round numbers that span scores with this range in about so many steps."""
    # Scores within 0..1 share one grid, so that any two reports can be compared on it.
    low, high = (0, 1) if least >= 0 and greatest <= 1 else (least, greatest)
    if not steps or high - low < max(abs(low), abs(high)) * 1e-6:
        return NONE  # a grid so fine would spell out the scores
    return round_grid(low, high, steps)


def _grids(ranking: Ranking, budget: int) -> list[Floats]:
    """Round thresholds in about ten steps, in a hundred, and as finely as the budget allows."""
    least, greatest = ranking.range
    grids = [round_thresholds(least, greatest, min(n, budget // 2)) for n in (10, 100, 1000)]
    if least >= 0 and greatest and len(grids[-1]) and budget == FULL.thresholds:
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


def make_deciles(ranking: Ranking, steps: Steps) -> Deciles:
    """The weight of each class in each tenth, likeliest positives first."""
    cuts = steps.nearest(ranking.deciles)
    cuts = cuts.pick(np.unique(np.add(*cuts), return_index=True)[1][::-1])
    counts = ranking.counts(cuts)
    thresholds = ranking.thresholds(cuts)[1:]
    return Deciles(
        thresholds.tolist(), as_counts(np.diff(counts.tp)), as_counts(np.diff(counts.fp))
    )
