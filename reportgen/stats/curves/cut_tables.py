"""The confusion table at any number of cuts, with the sums of squares that its intervals need."""

from typing import Any

import numpy as np

from reportgen.stats.arrays import Floats, Ints, cached, grouped
from reportgen.stats.curves.ranking import Cuts, Ranking, tail_sums
from reportgen.stats.intervals.tables import Table


class CutTables:
    """Running sums down the sorted rows, made once, so that a cut costs a few look-ups."""

    def __init__(self, ranking: Ranking) -> None:
        self.ranking, self.design = ranking, ranking.design

    def at(self, cuts: Cuts) -> Table:
        """The tables at these cuts, from which their intervals follow."""
        cells = self.ranking.counts(cuts).in_order()
        if self.design.simple:
            return Table(cells, np.empty(0), cells, self.design, self.ranking.units)
        if self.design.count is None:
            cases = self.ranking.row_counts(cuts).in_order()
        else:
            cases = _by_cell(self._cases, cuts)
        if self.design.cluster is None:
            products = np.zeros((4, *cells.shape))
            products[range(4), range(4)] = _by_cell(self._squares, cuts)
        else:
            # Differences of sums leave dust where a cell is empty.
            held = cases > 0
            products = self._cluster_products(self.ranking.in_sample(cuts))
            products = self.ranking.matched(products.clip(0), cuts) * held * held[:, None]
        return Table(cells, products, cases, self.design, self.ranking.units)

    def _tails(self, by_row: Any) -> list[Floats]:
        return [tail_sums(side.sorted(by_row)) for side in self.ranking.sides]

    @cached
    def _cases(self) -> list[Floats]:
        return self._tails(self.design.count)

    @cached
    def _squares(self) -> list[Floats]:
        return self._tails(self.design.square)

    def _cluster_products(self, cuts: Cuts) -> Floats:
        """Products of tp, fp and the two totals, then of the cells, which are linear in those."""
        by_class, mixed = self._cluster_tails
        found = np.empty((4, 4, *np.shape(cuts.positives)))
        found[0, 1] = found[1, 0] = mixed[cuts.positives + cuts.negatives]
        for own, ((squares, *with_totals), places) in enumerate(zip(by_class, cuts, strict=True)):
            found[own, own] = squares[places]
            for total, tails in enumerate(with_totals, start=2):
                found[own, total] = found[total, own] = tails[places]
                found[own + 2, total] = tails[0]
        # A cluster's fn and tn are its totals less its tp and fp.
        found[2:] -= found[:2]
        found[:, 2:] -= found[:, :2]
        return found

    @cached
    def _cluster_tails(self) -> tuple[list[list[Floats]], Floats]:
        """Sums over clusters of products of their tp, fp, positives and negatives, at each place.

        Flagging a positive of weight w raises its cluster's tp to T. That adds w (2T - w) to the
        sum of tp², w times the cluster's fp to that of tp * fp, and likewise for its totals.
        """
        design, (positives, negatives) = self.ranking.sample.design, self.ranking.sample.sides
        assert design.cluster is not None
        label = np.zeros(design.size, bool)
        label[np.searchsorted(negatives.scores, positives.scores) + np.arange(positives.size)] = 1
        rows = np.empty(design.size, np.intp)
        rows[label], rows[~label] = positives.order, negatives.order
        cluster = design.cluster[rows].astype(np.intp)
        weight: Floats = np.ones(design.size) if design.weight is None else design.weight[rows]
        parts: Any = weight * label, weight * ~label
        totals: list[Any] = [np.bincount(cluster, part) for part in parts]
        tp, fp = _tails_within(cluster, parts, totals)
        by_class = []
        for member, reached in ((np.flatnonzero(label), tp), (np.flatnonzero(~label), fp)):
            own, inside = weight[member], cluster[member]
            factors = 2 * reached[member] - own, *(total[inside] for total in totals)
            by_class.append([tail_sums(own * factor) for factor in factors])
        return by_class, tail_sums(weight * np.where(label, fp, tp))


def _by_cell(tails: list[Floats], cuts: Cuts) -> Floats:
    flagged = [each[places] for each, places in zip(tails, cuts, strict=True)]
    return np.array([*flagged, tails[0][0] - flagged[0], tails[1][0] - flagged[1]])


def _tails_within(cluster: Ints, columns: Any, totals: list[Floats]) -> list[Floats]:
    """For each row and column, the sum from that row to the last of its cluster."""
    order = grouped(cluster)
    own = cluster[order]
    found: list[Floats] = []
    for column, total in zip(columns, totals, strict=True):
        found.append(np.empty(len(cluster)))
        found[-1][order] = tail_sums(column[order])[:-1] - tail_sums(total)[1:][own]
    return found
