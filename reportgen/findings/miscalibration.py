"""The band of scores in which the probabilities are furthest off, beyond noise."""

from typing import NamedTuple

from reportgen.document import Calibration, Estimate
from reportgen.stats.rates import as_rate, p_against_value

# A probability counts as right within this many points, or where that is less, this share of it.
TOLERANCE, RELATIVE_TOLERANCE = 0.02, 0.3


class Band(NamedTuple):
    predicted: float
    observed: float


def worst_band(calibration: Calibration, level: float) -> Band | None:
    """Every band of every binning is one family of tests. The greatest sure gap is the worst."""
    bands = [
        (predicted, Estimate(observed, low, high))
        for bins in filter(None, (calibration.quantile, calibration.uniform, calibration.upper))
        for predicted, observed, low, high in zip(
            bins.predicted, bins.observed, bins.low, bins.high, strict=True
        )
    ]
    found = []
    for predicted, observed in bands:
        if not (rate := as_rate(observed, level)):
            continue
        # Without a floor, one positive among scores of 0.000 would be infinitely unlikely.
        nearer_end = max(min(predicted, 1 - predicted), 1e-3)
        slack = min(TOLERANCE, RELATIVE_TOLERANCE * nearer_end)
        # The nearest rate that would still count as right.
        allowed = min(max(rate.value, predicted - slack), predicted + slack)
        if p_against_value(rate, allowed) * len(bands) < 1 - level:
            gap = max((observed.low or 0) - predicted, predicted - (observed.high or 1))
            found.append((gap, Band(predicted, rate.value)))
    return max(found)[1] if found else None
