"""Dots with their intervals, set in a table's rows so that names stay text.

templates/page/parts/whiskers.js is the twin that moves them.
"""

from collections.abc import Iterable
from typing import NamedTuple

from reportgen.document import Estimate

# Where an axis of rates may end. Few of them, so that it seldom changes during a drag.
TOPS = (0.0001, 0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)


class Whisker(NamedTuple):
    """Places as shares of the width."""

    dot: float | None
    low: float | None
    high: float | None
    line: float | None


def top(estimates: Iterable[Estimate]) -> float:
    """The end of an axis from 0 that holds these rates."""
    highest = max((each.high or each.value or 0 for each in estimates), default=0)
    return next((each for each in TOPS if each >= highest), 1)


def of_rate(found: Estimate, overall: Estimate, end: float) -> Whisker:
    """Against a line for the rate of all rows."""
    places = found.value, found.low, found.high, overall.value
    return Whisker(*(each and each / end for each in places))


def of_change(found: Estimate, direction: int) -> Whisker:
    """On a scale of its own, with no change in the middle and better to the right."""
    values = found.value, found.low, found.high
    reach = max(abs(each or 0) for each in values) or 1
    dot, *ends = (None if x is None else 0.5 + x * direction / reach / 2 for x in values)
    low, high = ends[::direction]
    return Whisker(dot, low, high, 0.5)
