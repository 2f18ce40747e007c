"""Choosing a threshold: the best of a metric, or the best that meets a floor."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen import formats, options
from reportgen.errors import SettingsError, quoted
from reportgen.stats.arrays import Ints
from reportgen.stats.catalogue import AT_THRESHOLD, METRICS, PAYOFF, Metric, find_metric
from reportgen.stats.counts import Counts
from reportgen.stats.curve import Curve

# A limit on the first is met with the best of the second.
TRADE_OFFS = {
    "recall": "precision",
    "precision": "recall",
    "flagged_rate": "recall",
    "specificity": "recall",
    "fpr": "recall",
    "fnr": "precision",
    "npv": "specificity",
}
# Each of these is 1 minus the other, and so are the ends of their intervals.
MIRRORS = {"fnr": "recall", "specificity": "fpr"}
# The cases that a sample needs more of, to be surer of each of those rates.
NEEDED = {
    **dict.fromkeys(("recall", "fnr", "precision"), "positives"),
    **dict.fromkeys(("specificity", "fpr", "npv"), "negatives"),
    "flagged_rate": "cases",
}
# The limits that every report tries, beside its own.
USUAL_LIMITS = {"recall": 0.9, "precision": 0.8, "flagged_rate": 0.05}
OPTIMISABLE = [metric for metric in (*AT_THRESHOLD, PAYOFF) if metric.direction]
# Values this close, relatively, differ only by rounding.
TIE = 1e-12
STRETCH = 256
MOST_HULL_CORNERS = 600


@dataclass(frozen=True)
class Goal:
    """With an `end`, the limit is on that end of the interval, which `holding.Limits` meets."""

    objective: Metric
    limited: Metric | None = None
    limit: float = 0.0
    end: Literal["low", "high"] | None = None

    @classmethod
    def limiting(cls, key: str, limit: float = 0.0) -> "Goal":
        return cls(METRICS[TRADE_OFFS[key]], METRICS[key], limit)

    def holding(self) -> "Goal":
        """The same limit, on the end of the interval that makes it hold on new rows."""
        return replace(self, end="low" if self.at_least else "high")

    def met_by(self, value: float | None) -> bool:
        return value is not None and value * self.sign >= self.limit * self.sign

    @property
    def sign(self) -> int:
        return 1 if self.at_least else -1

    @property
    def at_least(self) -> bool:
        return self.limited is not None and self.limited.direction > 0

    def __str__(self) -> str:
        if self.limited is None:
            return f"{'max' if self.objective.direction > 0 else 'min'}:{self.objective.key}"
        name = f"{self.limited.key}.{self.end}" if self.end else self.limited.key
        return f"{name}{'>=' if self.at_least else '<='}{formats.exact(self.limit)}"

    @property
    def in_words(self) -> str:
        best = f"the best {self.objective.in_text}"
        if self.limited is None:
            return best
        return f"{best} with {self.limited.in_text} {'safely ' if self.end else ''}{self.bound}"

    @property
    def bound(self) -> str:
        """The limit in words: at least 90%."""
        return f"{'at least' if self.at_least else 'at most'} {formats.exact_percent(self.limit)}"

    def best(self, counts: Counts, constants: Mapping[str, float]) -> int | None:
        """The best of these tables. Ties go to higher informedness, then to fewer flagged."""
        assert not self.end, "counts alone give no interval"
        merit = counts.value(self.objective.formula, constants) * self.objective.direction
        if self.limited:
            held = counts.value(self.limited.formula)
            merit[~(held >= self.limit if self.at_least else held <= self.limit)] = np.nan
        if np.isnan(merit).all():
            return None
        top = np.nanmax(merit)
        tied = np.flatnonzero(merit >= top - abs(top) * TIE)
        informedness = np.nan_to_num(counts[tied].value("informedness"))
        tied = tied[informedness >= informedness.max() - TIE]
        return int(tied[counts[tied].value("flagged").argmin()])

    def best_corner(self, curve: Curve, constants: Mapping[str, float]) -> int | None:
        """The best over every distinct score."""
        corners = self._promising(curve, constants)
        found = self.best(curve.counts(corners), constants)
        return None if found is None else int(corners[found])

    def _promising(self, curve: Curve, constants: Mapping[str, float]) -> Ints:
        """Metrics are monotone in each count, so a stretch of the curve is bounded by its box."""
        if self.limited or curve.steps < 8 * STRETCH:
            return np.arange(curve.steps + 1)
        first = np.arange(0, curve.steps + 1, STRETCH)
        last = np.minimum(first + STRETCH - 1, curve.steps)
        box = Counts.flagging(
            curve.tp[np.stack([first, last, first, last])],
            curve.fp[np.stack([first, last, last, first])],
            curve.positives,
            curve.negatives,
        )
        merit = box.value(self.objective.formula, constants) * self.objective.direction
        reached = np.nan_to_num(merit[:2], nan=-np.inf).max()
        kept = first[~(merit.max(axis=0) < reached - abs(reached) * 2 * TIE)]
        corners = (kept[:, None] + np.arange(STRETCH)).ravel()
        return np.compress(corners <= curve.steps, corners)

    def unmet(self, curve: Curve) -> str:
        """Why no threshold meets this goal."""
        for metric in filter(None, (self.limited, self.objective)):
            values = curve.counts(slice(None)).value(metric.formula)
            if np.isnan(values).all():
                return f"{metric.in_text} is undefined at every threshold"
        assert self.limited
        values = curve.counts(slice(None)).value(self.limited.formula)
        nearest = int(np.nanargmin(np.abs(values - self.limit)))
        threshold = curve.threshold(nearest)
        return (
            f"the nearest that {self.limited.in_text} gets is {formats.percent(values[nearest])}"
            f" ({values[nearest]:.6g}), at threshold {formats.exact(threshold)}"
        )


def parse_goal(text: str) -> Goal:
    where = f"--threshold {quoted(text)}"
    if found := re.fullmatch(r"(?i)\s*(max|min)\s*:(.+)", text):
        metric = find_metric(found[2].strip(), where)
        if metric not in OPTIMISABLE:
            keys = ", ".join(each.key for each in OPTIMISABLE)
            raise SettingsError(f"{where}: a threshold can be chosen for {keys}.")
        goal = Goal(metric)
        if str(goal)[:3] != found[1].lower():
            raise SettingsError(f"{where} asks for the worst threshold. Did you mean {goal}?")
        return goal
    if found := re.fullmatch(r"(?i)(.+?)(?:\.(value|low|high))?\s*(>=|<=)(.+)", text):
        metric = find_metric(found[1].strip(), where)
        try:
            limit = options.number(found[4])
        except ValueError:
            limit = -1
        if not 0 <= limit <= 1:
            raise SettingsError(f"{where}: give a limit from 0 to 1, such as 0.9 or 90%.")
        if metric.key in TRADE_OFFS and (metric.direction > 0) == (found[3] == ">="):
            goal, end = Goal.limiting(metric.key, limit), (found[2] or "value").lower()
            if end not in ("value", goal.holding().end):
                raise SettingsError(
                    f"{where} limits the hopeful end of the interval, which promises nothing."
                    f" Did you mean '{goal.holding()}'?"
                )
            return goal if end == "value" else goal.holding()
    limits = ", ".join(
        f"{key}{'>=' if METRICS[key].direction > 0 else '<='}X" for key in TRADE_OFFS
    )
    raise SettingsError(
        f"{where}: give a number, max:METRIC, or one of {limits}."
        " To make a limit hold on new rows, put it on the interval's end, as in 'recall.low>=0.9'."
    )


def optimal_corners(curve: Curve, constants: Mapping[str, float]) -> Ints:
    """The corners that the page's goals without a limit lead to, so that they are exact there."""
    metrics = [metric for metric in OPTIMISABLE if metric is not PAYOFF or constants]
    best = (Goal(metric).best_corner(curve, constants) for metric in metrics)
    return np.append(np.array([each for each in best if each is not None], int), _hull(curve))


def _hull(curve: Curve) -> Ints:
    """The upper convex hull of the ROC curve: the best point for any costs lies on it."""
    found = [0, curve.steps]
    # Only a corner reached by catching a positive can stick out.
    pending = [(0, curve.steps, np.flatnonzero(curve.tp[1:] > curve.tp[:-1]) + 1)]
    for start, end, inner in pending:
        rise, run = curve.tp[end] - curve.tp[start], curve.fp[end] - curve.fp[start]
        height = (curve.tp[inner] - curve.tp[start]) * run
        height -= (curve.fp[inner] - curve.fp[start]) * rise
        outside = inner[height > 0]
        if len(outside) and len(found) < MOST_HULL_CORNERS:
            found.append(peak := int(inner[height.argmax()]))
            pending += [
                (start, peak, outside[outside < peak]),
                (peak, end, outside[outside > peak]),
            ]
    return np.array(found)
