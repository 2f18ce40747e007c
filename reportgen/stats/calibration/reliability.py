"""Bins of probabilities: what each predicts, what it observes, and how surely."""

from collections.abc import Sequence

import numpy as np

from reportgen.document import Bins
from reportgen.metrics.catalogue import METRICS
from reportgen.stats.arrays import blocks, dot
from reportgen.stats.counts import Counts
from reportgen.stats.curves.ranking import Cuts, Ranking, SortedClass
from reportgen.stats.decimals import as_counts, nullable, to_digits
from reportgen.stats.design import Moments
from reportgen.stats.intervals.estimates import Bounds, estimate, wilson
from reportgen.stats.intervals.subsample import DENSITY
from reportgen.stats.intervals.tables import Table
from reportgen.stats.scales import Scale


def _expected(side: SortedClass, places: slice, scale: Scale) -> float:
    """The weighted sum of some of a class's probabilities."""
    scores = side.scores[places]
    total = 0.0
    for rows in blocks(len(scores)):
        values = scale.to_probability(scores[rows])
        weight = None if side.weight is None else side.weight[places][rows]
        total += float(values.sum()) if weight is None else dot(values, weight)
    return total


def _weight(side: SortedClass, places: slice) -> float:
    """Summed afresh, since a light bin would be lost in the difference of two running totals."""
    return float(places.stop - places.start if side.weight is None else side.weight[places].sum())


class Binning:
    """The bins between ascending cuts. Only those that hold a row are kept, as `filled`."""

    def __init__(self, ranking: Ranking, scale: Scale, cuts: Cuts) -> None:
        self.ranking, self._cuts = ranking, cuts
        self.filled = np.flatnonzero(np.diff(np.add(*cuts)))
        self._parts = [
            [(side, slice(*at[i : i + 2])) for side, at in zip(ranking.sides, cuts, strict=True)]
            for i in self.filled
        ]
        self._classes = np.array([[_weight(*part) for part in parts] for parts in self._parts])
        self.weight = self._classes.sum(axis=1)
        self.observed = self._classes[:, 0] / self.weight
        expected = [sum(_expected(*part, scale) for part in parts) for parts in self._parts]
        self.predicted = np.divide(expected, self.weight)

    def with_intervals(self, unit_weights: Sequence[float], digits: int | None) -> Bins:
        """`unit_weights` says what a negative and a positive weigh in the whole sample."""
        rates = [
            estimate(rate, self._bounds(at, unit_weights), "")
            for at, rate in enumerate(self.observed)
        ]
        columns = self.predicted, self.observed, [r.low for r in rates], [r.high for r in rates]
        predicted, observed, low, high = (nullable(to_digits(each, digits)) for each in columns)
        return Bins(predicted, observed, as_counts(self.weight), low, high)

    def _bounds(self, at: int, unit_weights: Sequence[float]) -> Bounds:
        design = self.ranking.design
        if design.simple:
            return wilson(self.observed[at], self.weight[at], design.normal)
        # A bin's rate is the precision of flagging just that bin. The rows outside it only tell
        # what each class's units weigh, which counts where the bin has few of them.
        moments = self._moments(at)
        masses = np.array([side.mass for side in self.ranking.sides])
        squares = masses * unit_weights[::-1] - np.diag(moments.products)[:2]
        moments.products[(2, 3), (2, 3)] = squares.clip(0)
        counts = Counts(*self._classes[at], *(masses - self._classes[at]).clip(0))
        low, high = Table.of(counts, moments, design).ends(METRICS["precision"].formula)
        return float(low), float(high)

    def _moments(self, at: int) -> Moments:
        """Of a bin's rows as tp and fp. The ranking's sample serves where it has enough of them."""
        ranking, index = self.ranking, self.filled[at] + np.arange(2)
        cuts = self._cuts.pick(index)
        drawn, rows = np.diff(some := ranking.in_sample(cuts)).ravel(), np.diff(cuts).ravel()
        if ranking.design.count is None and (drawn >= np.minimum(rows, DENSITY / 2)).all():
            ranking, cuts = ranking.sample, some
        own = [side.rows(np.arange(*ends)) for side, ends in zip(ranking.sides, cuts, strict=True)]
        codes = np.repeat(np.arange(2, dtype=np.uint8), [len(each) for each in own])
        moments = ranking.design.take(np.concatenate(own)).moments(codes, 4)
        if ranking is not self.ranking:
            moments.cases[:2] = rows
        return moments
