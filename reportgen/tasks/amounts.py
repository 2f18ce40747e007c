"""The amount in each cell, and the share of the positives' amount that is caught."""

from dataclasses import replace

import numpy as np

from reportgen.document import AmountCells, Amounts, Estimate
from reportgen.metrics.catalogue import METRICS
from reportgen.settings.parsers import CELLS
from reportgen.stats.arrays import Flags, Ints
from reportgen.stats.counts import Counts, cell_codes
from reportgen.stats.curves.disclosure import FEWEST_IN_A_SUM, are_own
from reportgen.stats.intervals.estimates import NO_BOUNDS, estimate
from reportgen.stats.intervals.tables import Table
from reportgen.tally.entries import Tally

# Cells run tp, fp, fn, tn.
OTHER_CELL_OF_CLASS = [2, 3, 0, 1]
WITHHELD = "it would give away the amount of one or two rows"


def amounts(tally: Tally, flagged: Flags) -> Amounts:
    """The share caught is recall, with each case weighing its amount."""
    codes, design = cell_codes(tally.label, flagged), tally.design
    sums = Counts(*np.bincount(codes, tally.amount, 4))
    hidden = _withheld(tally, codes)
    cells = AmountCells(
        *(None if h else cell for h, cell in zip(hidden, sums.in_order().tolist(), strict=True))
    )
    if cells.tp is None:
        return Amounts(cells, Estimate(None, None, None, WITHHELD))
    share, bounds = float(sums.value("recall")), NO_BOUNDS
    if 0 <= share <= 1 and tally.own_amount is not None:
        square = tally.own_amount**2 * (1 if design.square is None else design.square)
        by_amount = replace(design, weight=tally.amount, square=square, sampled=True)
        table = Table.of(sums, by_amount.moments(codes, 4), by_amount)
        bounds = table.ends(METRICS["recall"].formula)
    return Amounts(cells, estimate(share, bounds, "the positives' amounts add up to 0"))


def _withheld(tally: Tally, codes: Ints) -> Flags:
    """Both cells of a class go together: the class's total follows from any other model's."""
    counted, rows, own = tally.amount != 0, tally.design.rows, tally.own_amount
    sizes = np.bincount(codes, counted if rows is None else counted * rows, 4)
    few: Flags = (sizes > 0) & (sizes < FEWEST_IN_A_SUM)
    if few.any() and own is not None and not are_own(own[counted]):
        few[:] = False  # prices, say, which many rows share
    few |= few[OTHER_CELL_OF_CLASS]
    return few


def withhold_as(total: Amounts, parts: list[Amounts]) -> None:
    """A total of several tables would give back what one of them withholds."""
    for cell in CELLS:
        if any(getattr(part.cells, cell) is None for part in parts):
            setattr(total.cells, cell, None)
    if total.cells and total.cells.tp is None:
        total.caught = Estimate(None, None, None, WITHHELD)
