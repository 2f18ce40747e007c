"""A sweep's columns: written from a ranking, and read back as the tables that give intervals."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.document import PAIRS, Evaluation, Sweep
from reportgen.settings.parsers import CELLS
from reportgen.stats.arrays import Flags, Floats
from reportgen.stats.counts import Counts
from reportgen.stats.curves.cut_tables import CutTables
from reportgen.stats.decimals import as_counts, to_digits
from reportgen.stats.design import Design
from reportgen.stats.intervals.tables import SIDES, Table

# These keep an interval's ends within a thousandth of its reach.
PRODUCT_DIGITS = 5
# If less of a rate's variance than this is left by the covariance, so few digits would lose it.
LEAST_LEFT = 0.1
# Two cells that go together less than this differ from 0 only by the dust of running sums.
LEAST_CORRELATION = 1e-8
# Repeats of a case count a third each, say. Intervals need no more places of that.
CASE_PLACES = 3
PLACES = {pair: tuple(map(CELLS.index, pair.split("_"))) for pair in PAIRS}


def count_sweep(tables: CutTables, thresholds: Floats) -> Sweep:
    """The counts at these ascending thresholds, with all that their intervals need."""
    ranking, design = tables.ranking, tables.design
    cuts = ranking.cuts(thresholds)
    counts = ranking.counts(cuts)
    sweep = Sweep(thresholds.tolist(), as_counts(counts.tp), as_counts(counts.fp))
    if design.has_row_counts:
        counts = ranking.row_counts(cuts)
        sweep.tp_rows, sweep.fp_rows = as_counts(counts.tp), as_counts(counts.fp)
    if design.simple:
        return sweep
    table = tables.at(cuts)
    delicate, sweep.products = design.cluster is not None and _cancelling(table), {}
    for pair in PAIRS[: 4 if design.cluster is None else None]:
        one, other = PLACES[pair]
        exact, most = (
            table.products[one, other],
            table.products[one, one] * table.products[other, other],
        )
        short = to_digits(exact * (exact**2 >= most * LEAST_CORRELATION**2), PRODUCT_DIGITS)
        sweep.products[pair] = as_counts(np.where(delicate, exact, short))
    sweep.units, sweep.inflation = table.units, (table.inflation[0], table.inflation[1])
    if not np.array_equal(table.cases[:2], [counts.tp, counts.fp]):
        sweep.tp_cases, sweep.fp_cases = map(as_counts, table.cases[:2].round(CASE_PLACES))
    return sweep


def _cancelling(table: Table) -> Flags:
    """Marks the tables in which clusters have nearly the same rate, as a single one has.

    That rate's variance is then the small difference of large products, which must stay whole.
    """
    found = np.zeros(table.cells.shape[1], bool)
    for hits, misses in SIDES.values():
        with np.errstate(all="ignore"):
            slopes = np.zeros(table.cells.shape)
            slopes[hits], slopes[misses] = (
                1 / table.cells[hits].sum(0),
                -1 / table.cells[misses].sum(0),
            )
            terms = slopes * slopes[:, None] * table.products
            found |= terms.sum(axis=(0, 1)) < LEAST_LEFT * terms.clip(0).sum(axis=(0, 1))
    return found


def _flagging(tp: list[Any], fp: list[Any]) -> Counts:
    return Counts.flagging(tp, fp, max(tp), max(fp))


@dataclass(frozen=True)
class _StoredTable(Table):
    """Its inflation was saved, since it rests on the number of all units and on Student's t."""

    saved_inflation: tuple[float, float]

    @property
    def inflation(self) -> list[float]:
        return list(self.saved_inflation)


def stored_table(sweep: Sweep, at: Any, evaluation: Evaluation) -> Table:
    """The table at one place in a sweep, or at several, which gives any interval there."""
    sampling, cells = evaluation.sampling, _flagging(sweep.tp, sweep.fp)[at].in_order()
    # Only whether there are clusters matters here, and not which row is in which.
    cluster = np.zeros(1, int) if sampling.clustered else None
    design = Design(1, evaluation.level, cluster=cluster, sampled=sampling.weighted)
    if design.simple:
        return Table(cells, np.empty(0), cells, design, (max(sweep.tp), max(sweep.fp)))
    if not (sweep.products and sweep.units and sweep.inflation):
        raise ValueError("with weights or clusters, a sweep of format 1 gives no intervals")
    products = np.zeros((4, *cells.shape))
    for pair, column in sweep.products.items():
        products[PLACES[pair]] = products[PLACES[pair][::-1]] = np.take(column, at)
    tp, fp = (
        sweep.tp_cases or sweep.tp_rows or sweep.tp,
        sweep.fp_cases or sweep.fp_rows or sweep.fp,
    )
    cases = _flagging(tp, fp)[at].in_order()
    return _StoredTable(cells, products, cases, design, sweep.units, sweep.inflation)
