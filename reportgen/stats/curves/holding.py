"""Meeting a limit on a rate, or on the end of its interval, so that it holds on new rows."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from reportgen.metrics.catalogue import METRICS
from reportgen.metrics.goals import NEEDED, Goal
from reportgen.stats.arrays import BLOCK, Floats, Ints, blocks, cached, gathered, index_type
from reportgen.stats.counts import Counts
from reportgen.stats.curves.curve import Curve
from reportgen.stats.curves.cut_tables import CutTables
from reportgen.stats.intervals.tables import Table

# Up to this many candidates, it is quickest to work out every one's interval.
FEW = 8000
# Past that, one in this many is tried first, to see where to start.
STRIDE = 64
# Running sums and the sums of one table can differ by this much in a rate's interval.
DUST = 1e-11
WHOLE_PERCENTS = np.arange(101) / 100
SMALL_BUDGETS = np.arange(1, 50) / 1000
MOST_GROWTH = 1e12


def end_of(table: Table, goal: Goal) -> Any:
    """The end of the limited rate's interval that the limit is about."""
    assert goal.limited
    return table.ends(goal.limited.formula)[not goal.at_least]


class Limits:
    """The best corners of one curve under limits, for many limits at once."""

    def __init__(self, curve: Curve, tables: CutTables | None = None) -> None:
        self.curve, self.tables = curve, tables or CutTables(curve.ranking)

    def ends(self, goal: Goal, corners: Any) -> Floats:
        """At these corners, the end of the interval that the goal limits."""
        found: Floats = end_of(self.tables.at(self.curve.cuts.pick(corners)), goal)
        return found

    def best_corner(self, goal: Goal, reported: Callable[[int], float | None]) -> int | None:
        """For a goal on an end. `reported` gives that end as a rule will see it, and decides."""
        limit = goal.limit - goal.sign * DUST
        while (corner := int(self._answers(goal, np.array([limit]))[0])) >= 0:
            if goal.met_by(reported(corner)):
                return corner
            limit = float(self.ends(goal, [corner])[0]) + goal.sign * DUST / 1000
        return None

    def answer(self, goal: Goal) -> int:
        """The best corner under a plain limit, or -1."""
        return int(self._answers(goal, np.array([goal.limit]))[0])

    def whole_percents(self) -> Ints:
        """The answers to each of the page's limits, plain and safe, at every whole percent."""
        found = []
        for key in ("recall", "precision", "flagged_rate", "fpr", "npv"):
            goal = Goal.limiting(key)
            limits = WHOLE_PERCENTS if goal.at_least else np.append(WHOLE_PERCENTS, SMALL_BUDGETS)
            found += [self._answers(goal, limits), self._answers(goal.holding(), WHOLE_PERCENTS)]
        corners = np.concatenate(found)
        return corners[corners >= 0]

    def every_answer(self) -> Ints:
        """The corners that any goal can lead to.

        A corner that only adds false alarms is beaten by the one before, unless a metric is
        undefined there for having none. With weights or clusters, though, it may be the safer.
        """
        if not self.curve.ranking.design.simple:
            return np.arange(self.curve.steps + 1)
        first_alarm = min(int(np.searchsorted(self.curve.fp, 0, "right")), self.curve.steps)
        return np.append(self._catching, [first_alarm])

    def cases_needed(self, goal: Goal) -> tuple[int, int] | None:
        """How many cases of the kind `NEEDED` there are, and how many like them would meet it.

        None if no number would, since no threshold gets the rate itself past the limit.
        """
        assert goal.limited
        corners = self._frontier(goal)
        corners = corners[self._values(goal, corners) > goal.limit * goal.sign][::-1]
        if not len(corners):
            return None
        corners = corners[np.unique(np.geomspace(1, len(corners), 300).astype(int)) - 1]
        table = self.tables.at(self.curve.cuts.pick(corners))

        def meets(growth: float) -> Any:
            return end_of(table.repeated(growth), goal) * goal.sign >= goal.limit * goal.sign

        short, enough = 1.0, MOST_GROWTH
        if not meets(enough).any():
            return None
        while enough > short * (1 + 1e-7):
            middle = math.sqrt(short * enough)
            short, enough = (short, middle) if meets(middle).any() else (middle, enough)
        kind = NEEDED[goal.limited.key].replace("cases", "n")
        present = round(float(Counts(*table.cases).value(kind)[0]))
        return present, max(present + 1, math.ceil(present * short))

    def _values(self, goal: Goal, corners: Any) -> Floats:
        """The limited rate, signed so that more is safer."""
        assert goal.limited
        values: Floats = self.curve.counts(corners).value(goal.limited.formula) * goal.sign
        return values

    def _answers(self, goal: Goal, limits: Floats) -> Ints:
        """For each limit, the first candidate that meets it, or -1.

        Candidates run from the best objective to the worst, so the first that meets a limit is its
        answer. With rates signed so that more is safer, that is where their running maximum first
        reaches the limit, which one binary search finds for all limits. Intervals are too dear to
        work out along a long curve. There the search runs on every STRIDE-th candidate, and each
        limit is then tried from the mark before its own, in windows that widen until one meets it.
        """
        corners, limits = self._candidates(goal), limits * goal.sign

        def held(some: Ints) -> Floats:
            found = self._values(goal, some)
            if goal.end:
                found = np.minimum(found, self.ends(goal, some) * goal.sign)
            return np.fmax(found, -np.inf)  # which stands for what is undefined

        if len(corners) <= FEW:
            places = np.searchsorted(np.maximum.accumulate(held(corners)), limits)
            return np.append(corners, [-1])[places]
        # The rate rises along these, and so does its end if the trials stay the same. If they
        # shrink, the end is unsteady, and all are tried from where the rate meets the limit.
        unsteady = goal.limited in (METRICS["precision"], METRICS["npv"])
        marks = self._values(goal, corners[::STRIDE]) if unsteady else held(corners[::STRIDE])
        start = (np.searchsorted(np.maximum.accumulate(marks), limits) - 1).clip(0) * STRIDE
        found, pending, width = np.full(len(limits), -1), np.arange(len(limits)), STRIDE + 1
        while len(pending):
            tried = corners.take(start[pending, None] + np.arange(width), mode="clip")
            meets = held(tried.ravel()).reshape(tried.shape) >= limits[pending, None]
            done = meets.any(axis=1)
            found[pending[done]] = tried[done, meets[done].argmax(axis=1)]
            start[pending] += width
            pending = pending[~done & (start[pending] < len(corners))]
            width = min(width * 3 // 2, BLOCK // max(1, len(pending)))
        return found

    def _candidates(self, goal: Goal) -> Ints:
        """The corners worth trying, the best first."""
        if not goal.end or self.curve.ranking.design.simple or self.curve.steps >= FEW:
            return self._frontier(goal)
        # One heavy case can widen an interval, so a corner that others beat may be the safer.
        counts = self.curve.counts(slice(None))
        merit, informedness = (
            counts.value(k).round(12) for k in (goal.objective.key, "informedness")
        )
        order = np.lexsort((-np.nan_to_num(informedness), -merit))
        return np.compress(~np.isnan(merit[order]), order)

    def _frontier(self, goal: Goal) -> Ints:
        """The corners that no other beats in both rates, from the best objective to the worst."""
        assert goal.limited
        if "precision" in (goal.limited.key, goal.objective.key):
            corners = self._precise
        else:
            corners = self._clearing if goal.limited is METRICS["npv"] else self._catching
        defined = self.curve.negatives if goal.limited is METRICS["npv"] else self.curve.positives
        if not defined:
            return corners[:0]
        return corners[::-1] if goal.objective is METRICS["recall"] else corners

    @cached
    def _catching(self) -> Ints:
        """Flagging none, and each corner that is reached by catching a positive."""
        found = np.flatnonzero(np.append(True, self.curve.tp[1:] > self.curve.tp[:-1]))
        return found.astype(index_type(self.curve.steps))

    @cached
    def _precise(self) -> Ints:
        """The corners whose precision no later one reaches."""
        return self._records(self._catching[1:][::-1], "precision")[::-1]

    @cached
    def _clearing(self) -> Ints:
        """The corners whose npv no earlier one reaches. Of those with one fp, the last."""
        corners, fp = self._catching, gathered(self.curve.fp, self._catching)
        return self._records(np.compress(np.append(fp[1:] > fp[:-1], True), corners), "npv")

    def _records(self, corners: Ints, key: str) -> Ints:
        """Those of these corners at which a metric is above what it is at all before them."""
        found, best = [corners[:0]], -np.inf
        for some in blocks(len(corners)):
            values = self.curve.counts(corners[some]).value(key)
            before = np.fmax.accumulate(np.append([best], values))
            found.append(corners[some].compress(values > before[:-1]))
            best = before[-1]
        return np.concatenate(found)
