"""Score intervals for estimates that are known by their influence functions.

A Wald interval takes the variance at the estimate. Where a few rare mistakes carry the variance,
a sample with too few of them looks both better and surer than it should. So, as Wilson's interval
does for a rate, each end here takes the variance that would hold at that end.
"""

import math

from reportgen.document import Estimate
from reportgen.stats.design import Statistic
from reportgen.stats.intervals.estimates import Bounds, estimate
from reportgen.stats.intervals.student import student_critical

# How much of the skew counts for the end that it points to, and for the other end. A sample's
# skew runs low, so the first is above 1. Both were set by simulation.
SKEW_SHARES = (1.15, 0.4)


def reach(variance: float, growth: float, critical: float) -> float:
    """The x at which x² = critical² (variance + growth x)."""
    half = critical**2 * growth / 2
    return half + math.sqrt(critical**2 * variance + half * half)


def reaches(
    statistic: Statistic, normal: float, skew_shares: tuple[float, float] = SKEW_SHARES
) -> tuple[float, float]:
    """How far the interval reaches down and up. Both are NaN where there is only one cluster."""
    spread = statistic.spread
    critical = student_critical(normal, spread.degrees)
    # `unseen` takes whole clusters to be missing, which overdoes it where their rows are unalike.
    kept = (1 + spread.likeness) / 2
    down, up = (
        max(reach(spread.variance, max(skew * s for s in skew_shares), critical), unseen * kept)
        for skew, unseen in zip((-spread.skew, spread.skew), statistic.unseen, strict=True)
    )
    return down, up


def influence_estimate(
    statistic: Statistic,
    limits: Bounds,
    normal: float,
    skew_shares: tuple[float, float] = SKEW_SHARES,
) -> Estimate:
    """The value and its interval, within the figure's `limits`."""
    value, (down, up) = statistic.value, reaches(statistic, normal, skew_shares)
    return estimate(value, (max(value - down, limits[0]), min(value + up, limits[1])), "")
