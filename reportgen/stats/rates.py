"""Tests on rates that are known only as a value and an interval.

A search through many groups needs p far out in the tail, where an interval's width, stretched as if
the rate were normal, would invent findings in small groups. So each rate is first turned back into
so many hits in so many trials, and tested by its likelihood.
"""

import math
from typing import NamedTuple

from reportgen.document import Estimate
from reportgen.stats.differences import normal_critical


class Rate(NamedTuple):
    """A rate, and the independent trials that it rests on."""

    value: float
    trials: float


def as_rate(estimate: Estimate, level: float) -> Rate | None:
    """With the number of independent trials for which Wilson's interval would be this wide.

    Each of Wilson's ends e solves (value - e)² = z² e (1 - e) / trials. For plain rows that gives
    back the very count; under weights or clusters, the effective one.
    """
    value = estimate.value
    sizes = [
        normal_critical(level) ** 2 * end * (1 - end) / (value - end) ** 2
        for end in (estimate.low, estimate.high)
        if value is not None and end is not None and 1e-12 < end < 1 - 1e-12 and end != value
    ]
    return Rate(value, min(sizes)) if value is not None and sizes else None


def _deviance(hits: float, trials: float, expected: float) -> float:
    cells = ((hits, trials * expected), (trials - hits, trials * (1 - expected)))
    return 2 * sum(seen * math.log(seen / due) for seen, due in cells if seen > 0 and due > 0)


def _p(rates: list[Rate], expected: float) -> float:
    """The two-sided likelihood ratio test, with Yates's half a case taken off each surplus."""
    deviance = 0.0
    for value, trials in rates:
        surplus = trials * (value - expected)
        hits = trials * expected + math.copysign(max(abs(surplus) - 0.5, 0), surplus)
        deviance += _deviance(hits, trials, expected)
    return math.erfc(math.sqrt(max(deviance, 0) / 2))


def p_against_value(rate: Rate, expected: float) -> float:
    """The p of a rate against a known one."""
    return _p([rate], expected)


def p_between(one: Rate, other: Rate) -> float:
    """The p of two rates against their pooled one."""
    hits = one.value * one.trials + other.value * other.trials
    return _p([one, other], hits / (one.trials + other.trials))
