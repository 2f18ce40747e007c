"""Where the sorted scores may be cut, so that no stored sum is one row's own value."""

import bisect
from collections.abc import Sequence
from typing import Any

import numpy as np

from reportgen import limits
from reportgen.stats.arrays import Flags, Floats, cached
from reportgen.stats.counts import Counts
from reportgen.stats.curves.ranking import Cuts, Ranking

# One row's sum is its value, and of two, either knows the other's.
FEWEST_IN_A_SUM = 3
# Values that are each shared seldom run to this many, so a short look settles most columns.
FIRST_LOOK = 5000

# A cut, as running counts that all rise together.
Cut = tuple[int, ...]


def are_own(values: Floats) -> bool:
    """Whether some value is held by only a few rows, unlike the weight of a class or a stratum."""
    if len(np.unique(values[:FIRST_LOOK])) > FIRST_LOOK / 2:
        return True
    return bool(len(values) and np.unique(values, return_counts=True)[1].min() < limits.SHARED_BY)


def spaced(counted: Sequence[Any], fewest: int, required: int) -> Flags:
    """Marks the cuts that leave no step with under `fewest` of anything counted, unless with none.

    Each of `counted` has a running count at every cut. Earlier cuts have priority. The first
    `required`, which must include both ends, are kept whatever they leave.
    """
    cuts = list(zip(*(each.tolist() for each in counted), strict=True))
    rest = _admit(sorted(set(cuts[:required])), cuts[required:], range(len(counted)), fewest)
    return np.append(np.ones(required, bool), rest)


def _admit(admitted: list[Cut], cuts: list[Cut], counts: Sequence[int], fewest: int) -> Flags:
    """Add to a sorted list each cut that is far enough from both neighbours in all the `counts`."""
    found = np.ones(len(cuts), bool)
    for number, cut in enumerate(cuts):
        at = bisect.bisect_left(admitted, cut)
        if admitted[at] == cut:
            continue
        before, after = admitted[at - 1 : at + 1]
        if any(0 < cut[k] - before[k] < fewest or 0 < after[k] - cut[k] < fewest for k in counts):
            found[number] = False
        else:
            admitted.insert(at, cut)
    return found


class Steps:
    """The cuts of one ranking at which counts are stored, in any table.

    Between two stored cuts, each class's weight follows by subtraction. So where rows have weights
    of their own, a cut is admitted only if it leaves no step with one or two rows of a class.
    Those that are asked for first have priority.
    """

    def __init__(self, ranking: Ranking) -> None:
        self.ranking = ranking
        # Each is the rows below it, in all and by class, and then its place in each class.
        ends = Cuts(*(np.array([0, side.size]) for side in ranking.sides))
        self._admitted = self._described(ends) if self.are_limited else []

    @cached
    def are_limited(self) -> bool:
        """Whether rows have weights of their own, which a small step would give away."""
        design, sides = self.ranking.design, self.ranking.sides
        if not design.sampled or design.weight is None:
            return False
        each = design.weight if design.count is None else design.weight / design.count
        if design.rows is None and not are_own(each):
            return False
        # Where entries hold several rows, only weights by class can be seen to be shared.
        parts = (
            each[side.rows(np.arange(min(size, side.size)))]
            for size in (FIRST_LOOK, design.size)
            for side in sides
        )
        return not all(np.allclose(part, part[:1], 1e-12, 0) for part in parts)

    @cached
    def _rows_below(self) -> list[Any]:
        """Where entries hold several rows, how many rows lie below each place in each class."""
        sums = self.ranking.design.rows
        sides = () if sums is None else self.ranking.sides
        return [np.append([0], np.cumsum(np.asarray(sums)[side.order])) for side in sides]

    def _rows(self, cuts: Cuts) -> Cuts:
        if not self._rows_below:
            return cuts
        return Cuts(*(below[at] for below, at in zip(self._rows_below, cuts, strict=True)))

    def _described(self, cuts: Cuts) -> list[Cut]:
        rows = self._rows(cuts)
        return list(zip(*(each.tolist() for each in (np.add(*rows), *rows, *cuts)), strict=True))

    def admit(self, cuts: Cuts, always: bool = False) -> Flags:
        """Which of these may be stored. From now on they count as stored."""
        if not self.are_limited:
            return np.ones(len(cuts.positives), bool)
        return _admit(
            self._admitted, self._described(cuts), (1, 2), 0 if always else FEWEST_IN_A_SUM
        )

    def _stored(self) -> Cuts:
        return Cuts(*np.array(self._admitted, int)[:, 3:].T)

    def nearest(self, cuts: Cuts) -> Cuts:
        """Each cut if it is admitted, and otherwise the nearest that is."""
        if self.admit(cuts).all():
            return cuts
        stored = self._stored()
        return stored.pick(np.abs(np.add(*stored) - np.add(*cuts)[:, None]).argmin(axis=1))

    def evenly(self, cuts: Cuts) -> Counts:
        """Counts for a picture. Within a step, each row is given the mean weight of its class."""
        if not self.are_limited:
            return self.ranking.counts(cuts)
        stored, (positives, negatives) = self._stored(), self.ranking.sides
        known = self.ranking.counts(stored)
        tp, fp = map(np.interp, self._rows(cuts), self._rows(stored), (known.tp, known.fp))
        return Counts.flagging(tp, fp, positives.mass, negatives.mass)

    def for_means(self, cuts: Cuts) -> Cuts:
        """Ascending cuts, ends included, less those that would give a bin's mean score away."""
        cuts, design = self.nearest(cuts), self.ranking.design
        below = np.add(*self._rows(cuts)).tolist()
        if design.count is not None and not design.sampled:
            below = (design.mass - self.ranking.counts(cuts).value("flagged")).tolist()
        kept = [0]
        for at, rows in enumerate(below):
            if min(rows - below[kept[-1]], below[-1] - rows) >= FEWEST_IN_A_SUM:
                kept.append(at)
        return cuts.pick([*kept, len(below) - 1])
