"""Inputs for the charts that read scores as probabilities."""

import math
from typing import Any

import numpy as np

from reportgen.document import Bins
from reportgen.render.charts.inputs import Inputs, axis, short, table_of
from reportgen.render.view import View
from reportgen.stats.decimals import round_grid
from reportgen.stats.scales import SCALES
from reportgen.text.formats import count, percent, ratio, span

MOST_TOOLTIPS = 20


def _round_top(top: float) -> float:
    return min(1.0, float(round_grid(0, top or 1, 5)[-1]))


def _probability_axis(bins: Bins) -> dict[str, Any]:
    """It ends where the bins do, and is logarithmic if most would crowd into a corner."""
    high = _round_top(max(*bins.predicted, *bins.observed, *filter(None, bins.high)))
    crowded = np.average(np.array(bins.predicted) < high / 20, weights=bins.weight) > 0.75
    smallest = max(min(bins.predicted), high * 1e-5)
    return axis(0, high, 10.0 ** math.floor(math.log10(smallest)) if crowded else None)


def calibration(view: View) -> Inputs | None:
    summary, histogram = view.result.calibration, view.result.histogram
    if not (summary and histogram):
        return None
    bins, points = summary.upper or summary.quantile, []
    columns = bins.predicted, bins.observed, bins.low, bins.high, bins.weight
    for predicted, observed, low, high, weight in zip(*columns, strict=True):
        tip = (
            f"Predicted {percent(predicted)}\nObserved {percent(observed)}\n"
            f"Interval {span(low, high, 'percent')}\nSize {count(weight)}"
        )
        points.append((*short(predicted, observed, low, high), tip))

    scale, to_probability = _probability_axis(bins), SCALES[view.model.kind].to_probability
    weights = np.add(histogram.positives, histogram.negatives)
    edges = to_probability(histogram.start), to_probability(histogram.end)
    bars = [
        short(start, end, weight / weights.max())
        for start, end, weight in zip(*edges, weights, strict=True)
        if weight and start < scale["x_high"]
    ]
    datasets = {"bins": table_of("x y low high tip", points), "bars": table_of("x x2 height", bars)}
    return Inputs(datasets, scale | {"colour": view.colour})


def decision_curve(view: View) -> Inputs | None:
    curve, rate = view.result.decision_curve, view.result.metrics["prevalence"].value
    if not curve or rate is None or rate in (0, 1) or not curve.probability:
        return None
    risks, benefit = np.array(curve.probability), np.array(curve.net_benefit)
    # Past the last risk at which the model is of use, the curve says nothing more.
    high = _round_top(max(risks[benefit > rate / 50].max(initial=0) * 1.15, rate * 2))
    floor, shown = -rate / 5, int(np.count_nonzero(risks <= high))
    points = []
    for at in range(shown):
        tip = (
            f"Acting from {percent(risks[at])}\nNet benefit {ratio(benefit[at] * 100)} per 100\n"
            f"Acting on all {ratio(curve.treat_all[at] * 100)} per 100"
        )
        has_tip = at % max(1, shown // MOST_TOOLTIPS) == 0
        within = benefit[at] if benefit[at] >= floor else None
        points.append((*short(risks[at], within), tip if has_tip else None))
    # Acting on all reaches the chart's floor at the risk (rate - floor) / (1 - floor).
    all_risks = np.linspace(0, min(high, (rate - floor) / (1 - floor)), 20)
    treat_all = rate - (1 - rate) * all_risks / (1 - all_risks)
    datasets = {
        "benefit": table_of("x y tip", points),
        "treat_all": {"x": short(*all_risks), "y": short(*treat_all)},
    }
    signals = {"y_low": floor, "y_high": rate * 1.05, "colour": view.colour}
    return Inputs(datasets, axis(0, high, None) | signals)
