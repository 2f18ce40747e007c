"""The amount in each cell, and the share of the positives' amount that is caught."""

from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
from msgspec.structs import astuple

from reportgen.document import AmountCells, Amounts, AmountSweep, BinaryResult, Estimate, Result
from reportgen.metrics.catalogue import METRICS
from reportgen.settings.parsers import CELLS
from reportgen.stats.arrays import Flags, Floats, Ints
from reportgen.stats.counts import Counts, cell_codes
from reportgen.stats.curves.cut_tables import CutTables
from reportgen.stats.curves.disclosure import FEWEST_IN_A_SUM, Steps, are_own, spaced
from reportgen.stats.curves.ranking import Ranking, tail_sums
from reportgen.stats.curves.shared import REQUIRED
from reportgen.stats.decimals import as_counts, nullable
from reportgen.stats.design import Design
from reportgen.stats.intervals.estimates import NO_BOUNDS, estimate
from reportgen.stats.intervals.tables import Table
from reportgen.tally.entries import Tally

# Cells run tp, fp, fn, tn.
OTHER_CELL_OF_CLASS = [2, 3, 0, 1]
RECALL = METRICS["recall"].formula
NO_AMOUNT = "the positives' amounts add up to 0"
WITHHELD = "it would give away the amount of one or two rows"


def amounts(tally: Tally, flagged: Flags) -> Amounts:
    """The share caught is recall, with each case weighing its amount."""
    codes = cell_codes(tally.label, flagged)
    sums = Counts(*np.bincount(codes, tally.amount, 4))
    hidden = _withheld(tally, codes)
    cells = AmountCells(
        *(None if h else cell for h, cell in zip(hidden, sums.in_order().tolist(), strict=True))
    )
    if cells.tp is None:
        return Amounts(cells, Estimate(None, None, None, WITHHELD))
    share, bounds = float(sums.value("recall")), NO_BOUNDS
    if 0 <= share <= 1 and tally.own_amount is not None:
        design = _by_amount(tally)
        bounds = Table.of(sums, design.moments(codes, 4), design).ends(RECALL)
    return Amounts(cells, estimate(share, bounds, NO_AMOUNT))


def _by_amount(tally: Tally) -> Design:
    design = replace(tally.design, weight=tally.amount, sampled=True)
    if tally.own_amount is None:
        return design
    square = tally.own_amount**2 * (1 if design.square is None else design.square)
    return replace(design, square=square)


def amount_sweep(
    tally: Tally, steps: Steps, cells: AmountCells, shared: Floats
) -> AmountSweep | None:
    """The amounts flagged at those of the `shared` thresholds that give no row's own away."""
    ranking, own = steps.ranking, tally.own_amount
    is_stored = cells.tp is not None, cells.fp is not None
    if not any(is_stored):
        return None
    assert tally.amount is not None
    counted = (tally.amount != 0) * (1 if tally.design.rows is None else tally.design.rows)
    # A shared price times a row's own weight would give that weight.
    if own is None or steps.are_limited or are_own(own[counted > 0]):
        pairs = compress(zip(ranking.sides, ranking.cuts(shared), strict=True), is_stored)
        above = [tail_sums(counted[side.order])[places] for side, places in pairs]
        shared = shared[spaced(above, FEWEST_IN_A_SUM, REQUIRED)]
    thresholds = np.unique(shared)
    order = ranking.order
    design = _by_amount(tally).take(order)
    by_amount = Ranking(tally.label[order], ranking.scores[order], design, ranking.rule, True)
    cuts = by_amount.cuts(thresholds)
    sums, ends = by_amount.counts(cuts), np.full((2, len(thresholds)), np.nan)
    if is_stored[0] and own is not None:
        share, (low, high) = sums.value("recall"), CutTables(by_amount).at(cuts).ends(RECALL)
        known = (share >= 0) & (share <= 1) & np.isfinite(low + high)
        ends[:, known] = np.array([np.minimum(low, share), np.maximum(high, share)])[:, known]
    tp, fp = (
        as_counts(c) if s else None for c, s in zip((sums.tp, sums.fp), is_stored, strict=True)
    )
    return AmountSweep(thresholds.tolist(), tp, fp, *map(nullable, ends))


def _withheld(tally: Tally, codes: Ints) -> Flags:
    """Both cells of a class go together: the class's total follows from any other model's."""
    counted, rows, own = tally.amount != 0, tally.design.rows, tally.own_amount
    sizes = np.bincount(codes, counted if rows is None else counted * rows, 4)
    few: Flags = (sizes > 0) & (sizes < FEWEST_IN_A_SUM)
    if few.any() and own is not None and not are_own(own[counted]):
        few[:] = False  # prices, say, which many rows share
    few |= few[OTHER_CELL_OF_CLASS]
    return few


def withhold_as(total: BinaryResult, parts: list[Result]) -> None:
    """A total of several tables would give back what one of them withholds."""
    own, others = total.amounts, [part.amounts for part in parts if part.amounts]
    if not (own and own.cells):
        return
    for cell in CELLS:
        if any(getattr(part.cells, cell) is None for part in others):
            setattr(own.cells, cell, None)
    if own.cells.tp is None:
        own.caught = total.metrics["amount_caught"] = Estimate(None, None, None, WITHHELD)
    if not (sweep := own.sweep) or (own.cells.tp is None and own.cells.fp is None):
        own.sweep = None
        return
    # A threshold goes if only some parts store it, unless it is an end.
    stored = np.array([np.isin(sweep.threshold, p.sweep.threshold) for p in others if p.sweep])
    kept: Any = stored.all(axis=0) | ~stored.any(axis=0)
    kept[[0, -1]] = True
    if own.cells.tp is None:
        sweep.tp, sweep.low, sweep.high = None, [None] * len(kept), [None] * len(kept)
    if own.cells.fp is None:
        sweep.fp = None
    own.sweep = AmountSweep(*(c and list(compress(c, kept)) for c in astuple(sweep)))
