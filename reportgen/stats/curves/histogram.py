"""The distribution of the scores, on an axis that suits them."""

import math

import numpy as np

from reportgen.document import Histogram, Sweep
from reportgen.stats.arrays import Floats
from reportgen.stats.curves.disclosure import Steps
from reportgen.stats.curves.ranking import Ranking
from reportgen.stats.curves.sweep import sweep_counts
from reportgen.stats.decimals import as_counts, round_grid, to_digits

BARS, BARS_FOR_FEW_ROWS, FEW_ROWS = 50, 25, 2000
MOST_GRADES = 20


def make_histogram(ranking: Ranking, steps: Steps, sweep: Sweep, digits: int | None) -> Histogram:
    """Each class's weight in even bars or, for a few grades, in a bar for each."""
    least, greatest = ranking.range
    if least >= 0 and 0.5 <= greatest <= 1:
        least, greatest = 0.0, 1.0
    linear_below = _linear_below(ranking)
    start: Floats
    end: Floats
    if sweep.scores is not None and len(sweep.scores) <= MOST_GRADES and not linear_below:
        # Grades get a bar each, centred on their value.
        grades, counts = np.array(sweep.scores), sweep_counts(sweep)
        width = (greatest - least) or abs(greatest) or 1.0
        half = min(max(np.diff(grades).min(initial=width) * 0.35, width / 150), width / 20)
        start, end = grades - half, grades + half
    else:
        bars = BARS if ranking.design.cases >= FEW_ROWS else BARS_FOR_FEW_ROWS
        edges = _edges(least, greatest, linear_below, bars)
        inner = np.concatenate([[-np.inf], edges[1:-1], [np.inf]])
        counts, start, end = steps.evenly(ranking.cuts(inner)), edges[:-1], edges[1:]
    positives, negatives = (
        as_counts(
            to_digits(np.abs(np.diff(column)), None if ranking.design.weight is None else digits)
        )
        for column in (counts.tp, counts.fp)
    )
    return Histogram(start.tolist(), end.tolist(), positives, negatives, linear_below)


def _linear_below(ranking: Ranking) -> float | None:
    """Where most scores would crowd into a sliver of a linear axis, the size they start from."""
    least, greatest = ranking.range
    bulk = np.abs(ranking.twentieths[[0, 1, 4, 9, 14, 17]])
    reach = max(abs(least), abs(greatest))
    if not 0 < bulk.max() < reach / 12:
        return None
    return 10.0 ** math.floor(math.log10(max(float(bulk[bulk > 0].min()), reach * 1e-9)))


def _edges(least: float, greatest: float, linear_below: float | None, bars: int) -> Floats:
    if linear_below is None:
        if greatest - least <= (size := max(abs(least), abs(greatest))) * 1e-6:
            least, greatest = least - (size or 1) / 10, greatest + (size or 1) / 10
        return round_grid(least, greatest, bars)
    # Round ends, since the least and the greatest score are each one row's.
    ends = round_grid(min(least, 0.0), greatest, 50)[[0, -1]]
    low, high = np.sign(ends) * np.log1p(np.abs(ends) / linear_below)
    even = np.linspace(low, high, bars + 1)
    spread = np.sign(even) * np.expm1(np.abs(even)) * linear_below
    return to_digits(spread, 4)
