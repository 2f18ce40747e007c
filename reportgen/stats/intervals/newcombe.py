"""Newcombe's (1998) paired interval, for two tables of which little is known jointly.

Each table is fixed by recall, the false positive rate and the base rate. A figure moves as each
rate goes to the ends of its own interval, and the two models' moves are squared and added, less
twice their product times the correlation of their flags. The page has a twin in paired.js.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.document import Difference
from reportgen.metrics.catalogue import METRICS, Metric
from reportgen.stats.arrays import Floats
from reportgen.stats.counts import Counts
from reportgen.stats.intervals.estimates import table_estimates
from reportgen.stats.intervals.tables import BASIS, Table
from reportgen.stats.rates import as_rate


class PairedMargins:
    """A model's table and its baseline's.

    For the positives and for the negatives, `both` has the least and the most that both can flag.
    """

    def __init__(self, new: Table, old: Table, both: Sequence[tuple[float, float]]) -> None:
        self.tables, basis = (new, old), [METRICS[key] for key in BASIS]
        self.rates = [list(table_estimates(basis, each, {}).values()) for each in self.tables]
        self.correlations = [self._correlation(at, *own) for at, own in enumerate(both)]

    def _correlation(self, at: int, least: float, most: float) -> float:
        table = self.tables[0]
        rates = [as_rate(own[at], table.design.level) for own in self.rates]
        (one, trials), (other, more) = (rate or (0, 0) for rate in rates)
        if not (spread := math.sqrt(one * (1 - one) * other * (1 - other))):
            return 0.0
        size = table.cells[at] + table.cells[at + 2]
        covariance = least / size - one * other
        if most / size < one * other:
            return float(max(covariance / spread, -1))
        # Newcombe takes half a case off, so that models that agree on every row get an interval.
        return float(np.clip((covariance - 0.5 / min(trials, more)) / spread, 0, 1))

    def _moves(self, which: int, metric: Metric, constants: Mapping[str, float]) -> Floats:
        """By rate and by end: how far the figure moves as that rate goes to that end."""
        cells, rates = self.tables[which].cells, self.rates[which]
        there = np.tile(np.reshape([each.value or 0.0 for each in rates], (3, 1, 1)), (1, 3, 2))
        for at, each in enumerate(rates):
            there[at, at] = np.array([each.low, each.high], float)
        recall, fpr, prevalence = there
        positives, negatives = cells.sum() * prevalence, cells.sum() * (1 - prevalence)
        moved = Counts.flagging(recall * positives, fpr * negatives, positives, negatives)
        found: Floats = moved.value(metric.formula, constants)
        return found - float(Counts(*cells).value(metric.formula, constants))

    def difference(self, metric: Metric, constants: Mapping[str, float]) -> Difference:
        """The model's figure minus the baseline's. p comes from the reach that faces 0."""
        new, old = (float(Counts(*t.cells).value(metric.formula, constants)) for t in self.tables)
        if not math.isfinite(change := new - old):
            return Difference(None, None, None, metric.undefined, p=None)
        own, other = (self._moves(which, metric, constants) for which in (0, 1))

        def reach(sign: int) -> float:
            a, b = (moves[:2].max(axis=1).clip(0) for moves in (sign * own, -sign * other))
            flags = (a * a + b * b - 2 * a * b * self.correlations).sum()
            # The base rate is one and the same for both models.
            shared = (sign * (own[2] - other[2])).max().clip(0)
            return float(np.sqrt(np.maximum(flags + shared**2, 0)))

        down, up = reach(-1), reach(1)
        if not math.isfinite(down + up):
            return Difference(change, None, None, p=None)
        error = (down if change > 0 else up) / self.tables[0].critical
        p = math.erfc(abs(change) / error / math.sqrt(2)) if error else float(change == 0)
        return Difference(change, change - down, change + up, p=p)
