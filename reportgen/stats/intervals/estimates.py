"""Confidence intervals. docs/methods.md says which figure takes which."""

import math
from collections.abc import Iterable, Mapping

from reportgen.document import Estimate
from reportgen.metrics.catalogue import Metric
from reportgen.stats.counts import Counts
from reportgen.stats.design import Design, Moments
from reportgen.stats.intervals.tables import Table, wilson_ends

Bounds = tuple[float, float]
NO_BOUNDS = (math.nan, math.nan)


def estimate(value: float, bounds: Bounds, reason: str) -> Estimate:
    """A value whose interval holds it or, where the value is undefined, the `reason`."""
    if not math.isfinite(value):
        return Estimate(None, None, None, reason)
    if not all(map(math.isfinite, bounds)):
        return Estimate(float(value), None, None)
    return Estimate(float(value), float(min(bounds[0], value)), float(max(bounds[1], value)))


def wilson(rate: float, size: float, critical: float) -> Bounds:
    """Wilson's interval for a rate among `size` trials."""
    return wilson_ends(rate * size, size, critical)


def threshold_estimates(
    metrics: Iterable[Metric],
    counts: Counts,
    spread: Moments,
    design: Design,
    constants: Mapping[str, float],
) -> dict[str, Estimate]:
    """Each metric at one threshold."""
    return table_estimates(metrics, Table.of(counts, spread, design), constants)


def table_estimates(
    metrics: Iterable[Metric], table: Table, constants: Mapping[str, float]
) -> dict[str, Estimate]:
    """Each metric of one table."""
    counts, estimates = Counts(*table.cells), {}
    for metric in metrics:
        value = float(counts.value(metric.formula, constants))
        bounds = NO_BOUNDS if math.isnan(value) else table.ends(metric.formula, constants)
        estimates[metric.key] = estimate(value, bounds, metric.undefined)
    return estimates
