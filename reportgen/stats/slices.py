"""The search for slices, of one or two conditions, in which errors gather.

Every pair of columns is tabulated by outcome, and a condition is a run of a column's codes, so
each candidate's counts are a difference of running sums. The candidates are then taken in the
order of the near end of their effect, until one passes a test that allows for all of them. Its
rows are set aside and the search is repeated, so that no slice is found for overlapping another.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from reportgen.stats.arrays import Flags, Floats, Ints, dot
from reportgen.stats.design import Design
from reportgen.stats.differences import normal_critical
from reportgen.stats.intervals.tables import wilson_ends
from reportgen.stats.rates import Rate, p_against_value, p_between

MOST_SLICES = 5
# No test of this size passes under so many standard errors, whichever way the rate is skewed.
SCREEN = 2.5
# Each look at a candidate's own weights and clusters is a pass over the rows.
MOST_LOOKS = 200


class Coded(NamedTuple):
    """A column's codes, from 0, and the runs of them that may be conditions, as (start, stop)."""

    codes: Ints
    runs: list[tuple[int, int]]


class Condition(NamedTuple):
    """The rows whose code in this column is from `start` up to `stop`."""

    column: int
    start: int
    stop: int


class Kind(NamedTuple):
    """A kind of error, by the outcomes that could be one and those that are.

    With `mended`, the errors must also outnumber those outcomes.
    """

    trials: list[int]
    errors: list[int]
    mended: list[int] | None = None


class Found(NamedTuple):
    """A slice, the place of the kind of error that it was found for, and its rows."""

    conditions: tuple[Condition, ...]
    kind: int
    rows: Flags


@dataclass(frozen=True)
class Trials:
    """The rows that could err in one way, and whether each does."""

    design: Design
    among: Flags
    errs: Flags

    def _sums(self, rows: Flags) -> tuple[Floats, Floats, Floats]:
        weight, square = self.design.weight, self.design.square
        if weight is None or square is None:
            ones = np.ones(np.count_nonzero(rows))
            return ones, ones, self.errs[rows] * 1.0
        return weight[rows], square[rows], self.errs[rows] * 1.0

    def _by_cluster(self, rows: Flags, values: Floats) -> float:
        assert self.design.cluster is not None
        sums = np.bincount(self.design.cluster[rows], values)
        return dot(sums, sums)

    @cached_property
    def correlation(self) -> float:
        """Between two cases of a cluster: the mean product of their residuals, over a variance."""
        weight, square, errs = self._sums(self.among)
        rate = dot(weight, errs) / weight.sum()
        pairs = (self._by_cluster(self.among, weight) - square.sum()) * rate * (1 - rate)
        products = self._by_cluster(self.among, weight * (errs - rate))
        products -= dot(square, (errs - rate) ** 2)
        return min(max(products / pairs, 0), 1) if pairs > 0 else 0

    def rate(self, rows: Flags) -> Rate:
        """The rate of errors in these rows, and the independent trials that it is as steady as."""
        weight, square, errs = self._sums(rows := rows & self.among)
        if not (total := float(weight.sum())):
            return Rate(0.0, 0.0)
        rate, spread = min(dot(weight, errs) / total, 1), float(square.sum())
        if self.design.cluster is not None:
            # A few clusters that all err show no spread, so all the rows' correlation is a floor.
            spread += self.correlation * (self._by_cluster(rows, weight) - spread)
            if 1e-9 < rate < 1 - 1e-9:
                own = self._by_cluster(rows, weight * (errs - rate)) / rate / (1 - rate)
                spread = max(spread, own)
        return Rate(rate, total * total / spread)


def _p_above(own: Rate, rest: Rate) -> float:
    return p_between(own, rest) if rest.trials and own.value > rest.value else 1.0


class SliceSearch:
    """`outcomes` numbers what became of each row. A slice has at least `fewest` trials."""

    def __init__(
        self,
        columns: Sequence[Coded],
        outcomes: Ints,
        kinds: Sequence[Kind],
        design: Design,
        fewest: int,
    ) -> None:
        # A single condition is a pair with one that all rows meet.
        self.columns = [*columns, Coded(np.zeros(len(outcomes), np.int8), [(0, 1)])]
        self.outcomes, self.kinds, self.design, self.fewest = outcomes, kinds, design, fewest
        runs = [(at, *run) for at, column in enumerate(self.columns) for run in column.runs]
        self.conditions = np.array(runs)
        self.tried = 0
        # A few heavy rows can carry a weighted rate far into the tail, so the cases must agree.
        cases = replace(design, weight=design.count, square=design.count, sampled=False)
        self._designs = [design, cases] if design.sampled else [design]
        self._trials: dict[tuple[int, bool], list[Trials]] = {}

    @property
    def critical(self) -> float:
        """The critical value at which an end of an interval holds for all that were tried."""
        return normal_critical(self.design.level, max(self.tried, 1))

    def trials(self, kind: int, is_changed: bool = False) -> list[Trials]:
        """By weight, then by cases. `is_changed` keeps only the errors and the mended outcomes."""
        if (kind, is_changed) not in self._trials:
            trials, errors, mended = self.kinds[kind]
            among = np.isin(self.outcomes, errors + (mended or []) if is_changed else trials)
            errs = np.isin(self.outcomes, errors)
            self._trials[kind, is_changed] = [Trials(each, among, errs) for each in self._designs]
        return self._trials[kind, is_changed]

    def run(self) -> list[Found]:
        """The slices, the most harmful first."""
        found: list[Found] = []
        left = np.ones(len(self.outcomes), bool)
        while len(found) < MOST_SLICES and (best := self._best(left)):
            found.append(best)
            left &= ~best.rows
        return found

    def holds(self, kind: int, rows: Flags, left: Flags) -> bool:
        """Whether these rows err more than the others that are `left`, beyond noise."""
        inside, outside = rows & left, ~rows & left
        p = [_p_above(each.rate(inside), each.rate(outside)) for each in self.trials(kind)]
        for each in self.trials(kind, True) if self.kinds[kind].mended else ():
            rate = each.rate(inside)
            p.append(p_against_value(rate, 0.5) if rate.value > 0.5 else 1.0)
        return max(p) * self.tried < 1 - self.design.level

    def _rows(self, conditions: Sequence[Condition]) -> Flags:
        rows = np.ones(len(self.outcomes), bool)
        for column, start, stop in conditions:
            rows &= (self.columns[column].codes >= start) & (self.columns[column].codes < stop)
        return rows

    def _best(self, left: Flags) -> Found | None:
        for _, (kind, conditions) in zip(range(MOST_LOOKS), self._candidates(left), strict=False):
            if self._is_slice(kind, rows := self._rows(conditions), left):
                return self._simplest(Found(conditions, kind, rows), left)
        return None

    def _is_slice(self, kind: int, rows: Flags, left: Flags) -> bool:
        trials, cluster = self.trials(kind)[0], self.design.cluster
        if cluster is not None and np.ptp(cluster[rows & trials.among]) == 0:
            return False  # it would single out that cluster
        is_new = 2 * np.count_nonzero(rows & left) > np.count_nonzero(rows)
        is_behind = trials.rate(rows).value > trials.rate(~rows).value
        return bool(is_new) and is_behind and self.holds(kind, rows, left)

    def _simplest(self, found: Found, left: Flags) -> Found:
        """The best of many second conditions always adds a little, so it must add beyond noise."""
        trials, bar = self.trials(found.kind)[0], (1 - self.design.level) / len(self.conditions)
        own, wider = trials.rate(found.rows & left), []
        for condition in found.conditions if len(found.conditions) > 1 else ():
            rows = self._rows([condition])
            p = _p_above(own, trials.rate(rows & ~found.rows & left))
            if p > bar and self._is_slice(found.kind, rows, left):
                wider.append((p, condition, rows))
        if not wider:
            return found
        _, condition, rows = max(wider, key=lambda each: each[:2])
        return Found((condition,), found.kind, rows)

    def _candidates(self, left: Flags) -> Iterator[tuple[int, tuple[Condition, ...]]]:
        """Those that would pass as independent cases, the greatest sure harm first."""
        count = None if self.design.count is None else self.design.count[left]
        totals = np.bincount(self.outcomes[left], count, self.outcomes.max() + 1)
        screened, tried = [], 0
        for own, others, counts in self._tables(left, count):
            for at, kind in enumerate(self.kinds):
                trials, errors, mended = (_sum(counts, each) for each in kind)
                size, wrong = _sum(totals, kind.trials), _sum(totals, kind.errors)
                # Repeats of a case count a third each, say, which need not add up to whole cases.
                is_tried = np.minimum(trials, size - trials).round(6) >= self.fewest
                tried += int(np.count_nonzero(is_tried))
                rate = wrong / (size or 1)
                variance = trials * rate * (1 - rate) * (1 - trials / (size or 1))
                surplus = errors - trials * rate
                is_far = (surplus > 0) & (surplus**2 > SCREEN**2 * variance) & (errors > mended)
                first, second = np.nonzero(kept := is_tried & is_far)
                figures = own[first], others[second], trials[kept], errors[kept], mended[kept]
                screened.append(np.broadcast_arrays(at, *figures, size, wrong))
        self.tried = self.tried or tried
        kinds, first, second, trials, errors, mended, size, wrong = np.hstack(screened)
        # For the order alone, every candidate is taken to have the whole's design effect.
        effects = [self._design_effect(at) for at in range(len(self.kinds))]
        effect = np.take(effects, kinds.astype(int))
        near_end = wilson_ends(errors / effect, trials / effect, self.critical)[0]
        rest = size - trials
        elsewhere = (wrong - errors) / rest
        for at in np.argsort(np.maximum(elsewhere, mended / trials) - near_end, kind="stable"):
            rates = Rate(errors[at] / trials[at], trials[at]), Rate(elsewhere[at], rest[at])
            if _p_above(*rates) * self.tried < 1 - self.design.level:
                pair = (Condition(*self.conditions[int(each[at])]) for each in (first, second))
                yield int(kinds[at]), tuple(c for c in pair if c.column < len(self.columns) - 1)

    def _design_effect(self, kind: int) -> float:
        trials = self.trials(kind)[0]
        if self.design.simple or not trials.among.any():
            return 1.0
        count = self.design.count
        cases = trials.among.sum() if count is None else count[trials.among].sum()
        return float(cases / trials.rate(trials.among).trials)

    def _tables(self, left: Flags, count: Floats | None) -> Iterator[tuple[Ints, Ints, Floats]]:
        """For each column: its conditions, the later columns', and each pair's count by outcome."""
        codes = [column.codes[left] for column in self.columns]
        outcomes, kinds = self.outcomes[left].astype(np.intp), int(self.outcomes.max()) + 1
        levels = [int(column.codes.max()) + 1 for column in self.columns]
        owner, start, stop = self.conditions.T
        for at in range(len(codes) - 1):
            shape = kinds, levels[at], max(levels[at + 1 :])
            first = (outcomes * shape[1] + codes[at]) * shape[2]
            tables = [np.bincount(first + b, count, math.prod(shape)) for b in codes[at + 1 :]]
            sums = np.reshape(tables, (-1, *shape)).transpose(1, 2, 0, 3).cumsum(1).cumsum(3)
            sums = np.pad(sums, [(0, 0), (1, 0), (0, 0), (1, 0)])
            own, others = np.flatnonzero(owner == at), np.flatnonzero(owner > at)
            sums, later = sums[:, stop[own]] - sums[:, start[own]], owner[others] - at - 1
            yield own, others, sums[:, :, later, stop[others]] - sums[:, :, later, start[others]]


def _sum(counts: Any, outcomes: list[int] | None) -> Floats:
    """Over those of the outcomes that occur."""
    found: Floats = counts[[each for each in outcomes or () if each < len(counts)]].sum(axis=0)
    return found
