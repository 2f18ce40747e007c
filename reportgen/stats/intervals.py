"""Confidence intervals. docs/methods.md says which figure takes which."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from reportgen.document import Difference, Estimate
from reportgen.stats.arrays import Floats
from reportgen.stats.catalogue import Metric
from reportgen.stats.counts import Counts
from reportgen.stats.design import Design, Moments, Statistic
from reportgen.stats.differences import normal_critical
from reportgen.stats.table_intervals import Table, wilson_ends

Bounds = tuple[float, float]
NO_BOUNDS = (math.nan, math.nan)


def estimate(value: float, bounds: Bounds, reason: str) -> Estimate:
    if not math.isfinite(value):
        return Estimate(None, None, None, reason)
    if not all(map(math.isfinite, bounds)):
        return Estimate(float(value), None, None)
    return Estimate(float(value), float(min(bounds[0], value)), float(max(bounds[1], value)))


def wilson(rate: float, size: float, critical: float) -> Bounds:
    return wilson_ends(rate * size, size, critical)


def wald(value: float, reach: float, limits: Bounds) -> Bounds:
    if math.isnan(reach):
        return NO_BOUNDS
    return max(limits[0], value - reach), min(limits[1], value + reach)


def within_range(value: float, reach: float, limits: Bounds) -> Bounds:
    """A Wald interval on a scale without ends: the logit of a range, or the log of a ratio."""
    floor, ceiling = limits
    if math.isinf(floor) or not floor < value < ceiling:
        return wald(value, reach, limits)
    if math.isinf(ceiling):
        factor = math.exp(min(reach / value, 50))
        return value / factor, value * factor
    width = ceiling - floor
    share = (value - floor) / width
    factor = math.exp(min(reach / width / (share * (1 - share)), 50))
    odds = share / (1 - share)
    return ceiling - width / (1 + odds / factor), ceiling - width / (1 + odds * factor)


def rate_bounds(rate: float, variance: float, size: float, units: float, design: Design) -> Bounds:
    """Wilson's interval, or where rows are weighted or clustered the linearised logit one."""
    # With no spread to measure, as at 0 of n, only the effective size is left to go by.
    if design.simple or not (0 < rate < 1 and variance > 1e-24):
        return wilson(rate, size, normal_critical(design.level))
    return within_range(rate, design.critical_among(units) * math.sqrt(variance), (0, 1))


def linear_estimate(statistic: Statistic, metric: Metric, design: Design) -> Estimate:
    reach = design.critical * math.sqrt(statistic.variance)
    return estimate(
        statistic.value, within_range(statistic.value, reach, metric.bounds), metric.undefined
    )


def linearised(formula: str, cells: Floats, constants: Mapping[str, float]) -> tuple[float, Floats]:
    """The value, and by a complex step its derivative by each cell when their sum stays fixed."""
    step = 1e-20 * cells.sum()
    nudged = Counts(*(cells[:, None] + 1j * step * np.eye(4))).value(formula, constants)
    slope = nudged.imag / step
    return float(nudged[0].real), slope - slope @ cells / cells.sum()


def threshold_estimates(
    metrics: Iterable[Metric],
    counts: Counts,
    spread: Moments,
    design: Design,
    constants: Mapping[str, float],
) -> dict[str, Estimate]:
    """Each metric at one threshold."""
    table, estimates = Table.of(counts, spread, design), {}
    for metric in metrics:
        value = float(counts.value(metric.formula, constants))
        bounds = NO_BOUNDS if math.isnan(value) else table.ends(metric.formula, constants)
        estimates[metric.key] = estimate(value, bounds, metric.undefined)
    return estimates


def paired_difference(change: float, variance: float, design: Design, reason: str) -> Difference:
    if not math.isfinite(change):
        return Difference(None, None, None, reason, p=None)
    if change == 0 and variance < 1e-24:
        return Difference(0.0, 0.0, 0.0, p=1.0)
    if not variance > 1e-24:
        return Difference(float(change), None, None, p=None)
    error = math.sqrt(variance)
    reach = design.critical * error
    change = float(change)
    return Difference(change, change - reach, change + reach, p=design.p_value(change / error))
