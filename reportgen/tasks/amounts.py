"""The amount in each cell, and the share of the positives' amount that is caught."""

from dataclasses import replace

import numpy as np

from reportgen.document import AmountCells, Amounts, Estimate
from reportgen.metrics.catalogue import METRICS
from reportgen.settings.parsers import CELLS
from reportgen.stats.arrays import Flags, Floats, Ints
from reportgen.stats.counts import Counts, cell_codes
from reportgen.stats.curves.disclosure import FEWEST_IN_A_SUM, are_own
from reportgen.stats.design import Design
from reportgen.stats.intervals.estimates import NO_BOUNDS, estimate
from reportgen.stats.intervals.tables import Table

# Cells run tp, fp, fn, tn.
OTHER_CELL_OF_CLASS = [2, 3, 0, 1]
WITHHELD = "it would give away the amount of one or two rows"


def amounts(amount: Floats, label: Flags, flagged: Flags, design: Design) -> Amounts:
    """The share caught is recall, with each case weighing its amount."""
    codes = cell_codes(label, flagged)
    by_amount = replace(
        design,
        weight=design.weighted(amount, slice(None)),
        square=amount**2 * (1 if design.square is None else design.square),
        sampled=True,
    )
    sums = Counts(*by_amount.sums(codes, 4))
    hidden = _withheld(amount, codes, design)
    cells = AmountCells(
        *(None if h else cell for h, cell in zip(hidden, sums.in_order().tolist(), strict=True))
    )
    if cells.tp is None:
        return Amounts(cells, Estimate(None, None, None, WITHHELD))
    share, bounds = float(sums.value("recall")), NO_BOUNDS
    if 0 <= share <= 1 and design.reduced_from is None:
        table = Table.of(sums, by_amount.moments(codes, 4), by_amount)
        bounds = table.ends(METRICS["recall"].formula)
    return Amounts(cells, estimate(share, bounds, "the positives' amounts add up to 0"))


def _withheld(amount: Floats, codes: Ints, design: Design) -> Flags:
    """Both cells of a class go together: the class's total follows from any other model's."""
    counted = amount != 0
    rows = counted if design.reduced_from is None else counted * design.reduced_from
    sizes = np.bincount(codes, rows, 4)
    few: Flags = (sizes > 0) & (sizes < FEWEST_IN_A_SUM)
    if few.any() and design.reduced_from is None and not are_own(amount[counted]):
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
