"""Score intervals for ROC AUC, KS and average precision.

Each figure has a textbook variance that depends only on its true value and on the classes' sizes,
so it is known at an interval's end as well as at the estimate. It is scaled to match the variance
that the sample shows, as far as the sample has mistakes enough to show one.

Sizes are effective numbers of (positives, negatives). The constants were set by simulation.
"""

import math
from collections.abc import Callable
from statistics import NormalDist

from reportgen.stats.arrays import Floats, dot
from reportgen.stats.design import Statistic
from reportgen.stats.intervals.estimates import Bounds
from reportgen.stats.intervals.roots import root
from reportgen.stats.intervals.student import student_critical

Pair = tuple[float, float]

# With this many mistakes, the sample's variance and the textbook's count equally.
PRIOR_MISTAKES = 1.0
# The shares of KS's asymptotic bias that come off its lower end and off its upper end.
KS_BIAS = (0.7, 0.35)


def _scale(seen: float, textbook: float, mistakes: float) -> float:
    """The factor on the textbook variance. It is 1 where the sample can show no spread."""
    if math.isnan(seen) or not textbook > 0:
        return 1.0
    return (mistakes * seen / textbook + PRIOR_MISTAKES) / (mistakes + PRIOR_MISTAKES)


def _score_end(value: float, limit: float, variance: Callable[[float], float], z: float) -> float:
    """The t between the value and a limit of its range at which (t - value)² = z² variance(t).

    Where the variance falls towards the limit, only half its fall is granted, on the log scale.
    With all of it, that end would be too short, as Wilson's is.
    """
    here = variance(value)

    def excess(t: float) -> float:
        there = variance(t)
        return abs(t - value) - z * math.sqrt(max(there, math.sqrt(there * here)))

    # At a value of 0 or 1 the value itself is a root, which is not the one wanted.
    return root(excess, value + (limit - value) * 1e-13, limit)


def auc_bounds(auc: Statistic, sizes: Pair, units: float, z: float) -> Bounds:
    """`units` counts the independent units of the rarer class."""
    value, (positives, negatives) = auc.value, sizes

    def textbook(t: float) -> float:
        """Hanley and McNeil's variance, in Newcombe's form that treats both classes alike."""
        others = (positives + negatives) / 2 - 1
        return (
            t * (1 - t) * (1 + others * ((1 - t) / (2 - t) + t / (1 + t))) / positives / negatives
        )

    # The textbook variance runs high near 0 and 1, so it is mixed in on the log scale, where it
    # weighs less.
    mistakes, scale = units * min(value, 1 - value), 1.0
    if auc.variance > 0 and textbook(value) > 0:
        scale = (auc.variance / textbook(value)) ** (mistakes / (mistakes + PRIOR_MISTAKES))
    elif auc.variance == 0:
        scale = _scale(0, textbook(value), mistakes)
    low, high = (_score_end(value, end, lambda t: scale * textbook(t), z) for end in (0, 1))
    return low, high


def ks_bounds(ks: Statistic, rates: Pair, sizes: Pair, z: float) -> Bounds:
    """Newcombe's interval for the gap between the classes' `rates` at the peak, less its bias."""
    spreads = [rate * (1 - rate) for rate in rates]
    textbook = spreads[0] / sizes[0] + spreads[1] / sizes[1]
    scale = _scale(ks.variance, textbook, min(sizes) * spreads[sizes[1] < sizes[0]])
    # Of two equal rates of 0, it is the smaller class's that could lie further above the other.
    (upper, upper_size), (lower, lower_size) = sorted(
        ((rate, size / scale) for rate, size in zip(rates, sizes, strict=True)),
        key=lambda each: (-each[0], each[1]),
    )
    down = math.hypot(_wilson_rise(1 - upper, upper_size, z), _wilson_rise(lower, lower_size, z))
    up = math.hypot(_wilson_rise(upper, upper_size, z), _wilson_rise(1 - lower, lower_size, z))
    # Near its peak the gap is a parabola plus a random walk, whose maximum runs high by about
    # (the walk's variance² / the parabola's curvature)^(1/3). For normal scores that lie d apart
    # and have the density f where they cross, those are f (1 / positives + 1 / negatives) and f d.
    normal = NormalDist()
    apart = 2 * normal.inv_cdf((1 + min(max(ks.value, 1e-6), 0.999)) / 2)
    bias = ((1 / upper_size + 1 / lower_size) ** 2 * normal.pdf(apart / 2) / apart) ** (1 / 3)
    bias = min(bias, ks.value)
    return max(0, ks.value - KS_BIAS[0] * bias - down), min(1, ks.value - KS_BIAS[1] * bias + up)


def _wilson_rise(rate: float, size: float, z: float) -> float:
    """How far Wilson's upper end lies above a rate."""
    share = z * z / size
    reach = share * (0.5 - rate) + math.sqrt(share * (rate * (1 - rate) + share / 4))
    return reach / (1 + share)


def precision_excess(tp: Floats, fp: Floats, own: float, heavier: float) -> float:
    """How much too high the sum of precision over the positives can run, from counts at cuts.

    The precision at a positive counts that very unit, of weight `own`. And where a negative is
    `heavier` by some weight, most samples lack the few that outscore the first positives.
    """
    caught, tp, flagged = tp[1:] - tp[:-1], tp[1:], tp[1:] + fp[1:]
    precision = tp / flagged
    by_itself = 2 * (1 - precision) * own / (flagged + own)
    return dot(caught, by_itself + precision * heavier / (2 * flagged + heavier))


def precision_bounds(average: Statistic, excess: float, positives: float, z: float) -> Bounds:
    """Average precision as a rate over the positives. Its lower end starts `excess` lower."""
    value = average.value
    scale = _scale(
        average.variance, value * (1 - value) / positives, positives * min(value, 1 - value)
    )
    size, critical = positives / scale, student_critical(z, average.spread.degrees)
    low = _score_end(max(value - excess, 0), 0, lambda t: t * (1 - t) / size, critical)
    return low, min(1, value + _wilson_rise(value, size, z))
