"""Meeting a goal: the best of some tables, or of all the corners of a curve."""

from collections.abc import Iterable, Mapping

import numpy as np

from reportgen.metrics.goals import Goal
from reportgen.stats.arrays import Ints, blocks
from reportgen.stats.counts import Counts
from reportgen.stats.curves.curve import Curve
from reportgen.text import formats

# Values this close, relatively, differ only by rounding.
TIE = 1e-12
STRETCH = 256
MOST_HULL_CORNERS = 600


def best_table(goal: Goal, counts: Counts, constants: Mapping[str, float]) -> int | None:
    """The best of these tables. Ties go to higher informedness, then to fewer flagged."""
    assert not goal.end, "counts alone give no interval"
    merit = counts.value(goal.objective.formula, constants) * goal.objective.direction
    if goal.limited:
        held = counts.value(goal.limited.formula)
        merit[~(held >= goal.limit if goal.at_least else held <= goal.limit)] = np.nan
    if np.isnan(top := np.fmax.reduce(merit, initial=np.nan)):
        return None
    if len(tied := np.flatnonzero(merit >= top - abs(top) * TIE)) == 1:
        return int(tied[0])
    informedness = np.nan_to_num(counts[tied].value("informedness"))
    tied = tied[informedness >= informedness.max() - TIE]
    return int(tied[counts[tied].value("flagged").argmin()])


def best_corner(goal: Goal, curve: Curve, constants: Mapping[str, float]) -> int | None:
    """The best over every distinct score."""
    corners = _promising(goal, curve, constants)
    found = best_table(goal, curve.counts(corners), constants)
    return None if found is None else int(corners[found])


def _promising(goal: Goal, curve: Curve, constants: Mapping[str, float]) -> Ints:
    """Metrics are monotone in each count, so a stretch of the curve is bounded by its box."""
    if goal.limited or curve.steps < 8 * STRETCH:
        return np.arange(curve.steps + 1)
    first = np.arange(0, curve.steps + 1, STRETCH)
    last = np.minimum(first + STRETCH - 1, curve.steps)
    box = Counts.flagging(
        curve.tp[np.stack([first, last, first, last])],
        curve.fp[np.stack([first, last, last, first])],
        curve.positives,
        curve.negatives,
    )
    merit = box.value(goal.objective.formula, constants) * goal.objective.direction
    reached = np.nan_to_num(merit[:2], nan=-np.inf).max()
    kept = first[~(merit.max(axis=0) < reached - abs(reached) * 2 * TIE)]
    corners = (kept[:, None] + np.arange(STRETCH)).ravel()
    return np.compress(corners <= curve.steps, corners)


def why_unmet(goal: Goal, curve: Curve) -> str:
    """Why no threshold meets this goal."""
    for metric in filter(None, (goal.limited, goal.objective)):
        values = curve.counts(slice(None)).value(metric.formula)
        if np.isnan(values).all():
            return f"{metric.in_text} is undefined at every threshold"
    assert goal.limited
    values = curve.counts(slice(None)).value(goal.limited.formula)
    nearest = int(np.nanargmin(np.abs(values - goal.limit)))
    threshold = curve.threshold(nearest)
    return (
        f"the nearest that {goal.limited.in_text} gets is {formats.percent(values[nearest])}"
        f" ({values[nearest]:.6g}), at threshold {formats.exact(threshold)}"
    )


def best_corners(curve: Curve, constants: Mapping[str, float], keys: Iterable[str]) -> list[int]:
    """The best corner for each of these metrics. The payoff needs its gains in `constants`."""
    best = (
        best_corner(Goal(key), curve, constants) for key in keys if key != "payoff" or constants
    )
    return [corner for corner in best if corner is not None]


def hull(curve: Curve) -> Ints:
    """The upper convex hull of the ROC curve: the best point for any costs lies on it."""
    found = [0, curve.steps]
    # Only a corner reached by catching a positive, and left by a false alarm, can stick out.
    turns = (curve.tp[1:-1] > curve.tp[:-2]) & (curve.fp[2:] > curve.fp[1:-1])
    pending = [(0, curve.steps, np.flatnonzero(turns) + 1)]
    while pending:
        start, end, inner = pending.pop(0)
        rise, run = curve.tp[end] - curve.tp[start], curve.fp[end] - curve.fp[start]
        height = np.empty(len(inner))
        for some in blocks(len(inner)):
            height[some] = (curve.tp[inner[some]] - curve.tp[start]) * run
            height[some] -= (curve.fp[inner[some]] - curve.fp[start]) * rise
        outside = inner[height > 0]
        if len(outside) and len(found) < MOST_HULL_CORNERS:
            found.append(peak := int(inner[height.argmax()]))
            at = outside.searchsorted(peak)
            halves = (start, peak, outside[:at]), (peak, end, outside[at + 1 :])
            pending += [each for each in halves if len(each[2])]
    return np.array(found)
