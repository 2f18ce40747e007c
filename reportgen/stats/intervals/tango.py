"""Tango's (1998) score interval, for any function of a table of two models' decisions.

Let cell j hold n_j units, one more of which would move the figure by h_j. The likeliest table
under which the figure is larger by a given amount has m_j = n_j / (1 - h_j / y) for some y, and
Pearson's statistic against it is the sum of n_j h_j² / (y (y - h_j)). An end of the interval is
the figure on the table where that reaches z². An empty cell stays empty while y > h_j; at y = h_j
it takes whatever is left of z², which is why models that agree on every row still get an interval.

For a difference of two rates this is exactly Tango's interval, and its test of 0 is McNemar's.
A cell on which the figure does not depend has h_j = 0, and plays no part.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from reportgen.document import Difference
from reportgen.stats.arrays import Flags, Floats
from reportgen.stats.design import Design, Moments
from reportgen.stats.intervals.roots import root
from reportgen.stats.intervals.student import student_critical, student_p

# A figure of a table whose first axis runs over the cells. It must not depend on their total.
Figure = Callable[[Any], Any]

# Fewer units than this are lost in rounding, so the cell counts as empty.
NO_UNITS = 1e-9
# With this many rows, or clusters, a cell's own weight counts as much as its class's usual one.
# Both were set by simulation.
PRIOR_ROWS, PRIOR_CLUSTERS = 2.5, 1.3


class PairedTable:
    """`classes` marks the cells of each actual class, and `discordant` where the models differ."""

    def __init__(
        self, cells: Floats, moments: Moments, design: Design, classes: Flags, discordant: Flags
    ) -> None:
        self.design, self.classes, self.discordant = design, classes, discordant
        self.cells, self.products = cells / design.mass, moments.products / design.mass**2
        self.class_units = np.array([moments.units_in(own * 1.0) for own in classes])
        # What a unit weighs in each cell's class, by Kish's rule. An absent one takes the table's.
        usual = np.full(len(cells), self.products.sum())
        for own in classes[classes @ self.cells > 0]:
            usual[own] = own @ self.products @ own / self.cells[own].sum()
        # A cell of weight X and variance V is as steady as X² / V units of weight V / X. A few
        # units say little of those that were not drawn, so the usual weight is mixed in.
        squares = np.diag(self.products)
        seen = np.divide(self.cells**2, squares, out=np.zeros(len(cells)), where=squares > 0)
        prior = PRIOR_ROWS if design.cluster is None else PRIOR_CLUSTERS
        own = np.divide(self.cells, seen, out=usual.copy(), where=seen > 0)
        self.weights = usual * (own / usual) ** (seen / (seen + prior))

    def difference(self, figure: Figure, reason: str) -> Difference:
        """The figure with its interval and p, or `reason` where it is undefined."""
        value = float(figure(self.cells))
        if math.isnan(value):
            return Difference(None, None, None, reason, p=None)
        if math.isnan(self.design.correction):
            return Difference(value, None, None, p=None)
        slopes = self._slopes(figure, self.cells)
        scale, degrees = self._clustering(slopes)
        critical = student_critical(self.design.normal, degrees)

        def end(side: float, errors: float) -> float:
            if not errors:
                return value
            first = self._tilted(side * slopes, errors * scale)
            # A curved figure has other slopes out there, and goes further along those.
            second = self._tilted(side * self._slopes(figure, first), errors * scale)
            return side * float(np.max(side * figure(np.array([first, second]).T)))

        low, high = min(end(-1, critical), value), max(end(1, critical), value)
        # p comes from the same tables as the end that faces 0, so the two can't disagree.
        side, facing = (-1, low) if value > 0 else (1, high)
        start, stop = 0.0, critical * (1 - 1e-9)
        if facing * side < 0:
            in_reaches = abs(value) / max(abs(value - facing), 1e-9 * abs(value))
            start, stop = critical * (1 + 1e-9), 4 * critical * in_reaches
        errors = root(lambda errors: side * end(side, errors), start, stop)
        return Difference(value, low, high, p=student_p(errors, degrees))

    def _slopes(self, figure: Figure, table: Floats) -> Floats:
        """The derivative by each cell, from a complex step, in units of the largest pull."""
        step = 1e-20 * self.weights
        slopes: Floats = figure(table[:, None] + 1j * np.diag(step)).imag / step
        slopes[~np.isfinite(slopes)] = 0
        return slopes / (np.abs(slopes * self.weights).max() or 1)

    def _clustering(self, slopes: Floats) -> tuple[float, float]:
        """The factor on the error for clusters that span cells, and its degrees of freedom."""
        if self.design.cluster is None or not slopes.any():
            return 1.0, math.inf
        apart = (slopes * np.sqrt(np.diag(self.products))) ** 2
        together = float(slopes @ self.products @ slopes)
        # Half a unit in each discordant cell keeps a few clusters from vouching for a small factor.
        padding = (slopes * self.weights * self.discordant) ** 2 / 2
        padded = apart + padding
        factor = (together + padding.sum()) / padded.sum()
        if together > apart.sum() > 0:
            factor = together / apart.sum()
        # Satterthwaite's rule over the classes, each with its own clusters.
        shares = self.classes @ padded / padded.sum()
        return math.sqrt(factor), 1 / float((shares**2 / np.maximum(self.class_units - 1, 1)).sum())

    def _tilted(self, slopes: Floats, errors: float) -> Floats:
        """The likeliest table that lies this many standard errors along the slopes."""
        pulls, units = slopes * self.weights, self.cells / self.weights
        if not (largest := pulls.max()) > 0:
            return self.cells
        pulls /= largest
        filled = units > NO_UNITS
        terms = [
            (h, n * h * h / errors**2)
            for h, n in zip(pulls[filled].tolist(), units[filled].tolist(), strict=True)
        ]
        # y = sum of a / (y - h) has a convex right side, so Newton's method climbs to the root from
        # any point below it, such as the root for one cell alone.
        y = max([1.0, *(h / 2 + math.sqrt(h * h / 4 + a) + 1e-15 for h, a in terms)])
        for _ in range(50):
            shortfall = sum(a / (y - h) for h, a in terms) - y
            if shortfall < 1e-12 * y:
                break
            y += shortfall / (1 + sum(a / (y - h) ** 2 for h, a in terms))
        table: Floats = self.cells / (1 - pulls * filled / y)
        if y == 1:
            table[pulls.argmax()] -= shortfall * errors**2 * self.weights[pulls.argmax()]
        return table
