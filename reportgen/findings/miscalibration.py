"""The band of scores, and the segments, where the probabilities are furthest off beyond noise."""

from typing import NamedTuple

from reportgen.document import Calibration, Estimate, Evaluation, Result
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
    gaps = (_sure_gap(observed, [predicted], level, len(bands)) for predicted, observed in bands)
    found = [
        (abs(gap), Band(predicted, observed.value or 0))
        for gap, (predicted, observed) in zip(gaps, bands, strict=True)
        if gap
    ]
    return max(found)[1] if found else None


def worst_segments(evaluation: Evaluation, whole: Result) -> list[Result]:
    """The one whose risks run highest and the one whose run lowest, the further off first.

    A segment that is only as far off as the whole is not singled out for it.
    """
    if not whole.calibration:
        return []
    found = evaluation.segments(whole.model, whole.split)
    known = [(each, each.mean_predicted) for each in found if each.mean_predicted is not None]
    mean, rate = whole.calibration.mean_predicted, whole.metrics["prevalence"].value or 0
    tests, worst = len(known) * len(evaluation.models), {}
    for result, predicted in known:
        # What it would be with the whole's error, taken as a shift and as a factor on the odds.
        odds = predicted * rate * (1 - mean), (1 - predicted) * (1 - rate) * mean
        usual = [predicted, min(max(predicted + rate - mean, 0), 1), odds[0] / (sum(odds) or 1)]
        if gap := _sure_gap(result.metrics["prevalence"], usual, evaluation.level, tests):
            worst[abs(gap), gap > 0] = result
    by_side = {is_low: (gap, result) for (gap, is_low), result in sorted(worst.items())}
    return [result for _, result in sorted(by_side.values(), key=lambda each: -each[0])]


def _sure_gap(observed: Estimate, right: list[float], level: float, tests: int) -> float:
    """How far its interval lies above the first of the `right` rates, or below if negative.

    It is 0 unless the rate lies outside them all beyond noise, as one of so many tests.
    """
    if not (rate := as_rate(observed, level)):
        return 0
    # Without a floor, one positive among scores of 0.000 would be infinitely unlikely.
    slack = min(TOLERANCE, RELATIVE_TOLERANCE * max(min(right[0], 1 - right[0]), 1e-3))
    # The nearest rate that would still count as right.
    allowed = min(max(rate.value, min(right) - slack), max(right) + slack)
    if p_against_value(rate, allowed) * tests >= 1 - level:
        return 0
    near_end = observed.low if rate.value > right[0] else observed.high
    return (near_end or 0) - right[0]
