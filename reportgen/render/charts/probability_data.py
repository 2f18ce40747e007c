"""Inputs for the charts that read scores as probabilities."""

import math
from typing import Any

import numpy as np

from reportgen.document import Bins
from reportgen.render.charts.inputs import Inputs, axis, columns_of
from reportgen.render.charts.threshold_data import histogram_table
from reportgen.render.view import View
from reportgen.stats.decimals import round_grid
from reportgen.stats.scales import SCALES


def _round_top(top: float) -> float:
    return min(1.0, float(round_grid(0, top or 1, 5)[-1]))


def _probability_axis(bins: Bins) -> dict[str, Any]:
    """It ends where the bins do, and is logarithmic if most would crowd into a corner."""
    high = _round_top(max(*bins.predicted, *bins.observed, *filter(None, bins.high)))
    crowded = np.average(np.array(bins.predicted) < high / 20, weights=bins.weight) > 0.75
    smallest = max(min(bins.predicted), high * 1e-5)
    return axis(0, high, 10.0 ** math.floor(math.log10(smallest)) if crowded else None)


def calibration_frame(view: View) -> Inputs | None:
    if not ((summary := view.result.calibration) and view.result.histogram):
        return None
    scale = _probability_axis(summary.upper or summary.quantile)
    return Inputs({}, scale | {"score_kind": view.model.kind})


def calibration(view: View) -> Inputs:
    summary = view.result.calibration
    assert summary
    bins = columns_of(summary.upper or summary.quantile, "predicted observed low high weight")
    return Inputs({"bins": bins, "histogram": histogram_table(view)}, {"colour": view.colour})


def decision_frame(view: View) -> Inputs | None:
    curve, rate = view.result.decision_curve, view.result.metrics["prevalence"].value
    if not curve or rate is None or rate in (0, 1) or not curve.probability:
        return None
    # Past the last risk at which the model is of use, the curve says nothing more.
    useful = np.array(curve.probability)[np.array(curve.net_benefit) > rate / 50]
    return Inputs({}, axis(0, _round_top(max(useful.max(initial=0) * 1.15, rate * 2)), None))


def decision_curve(view: View) -> Inputs:
    result = view.result
    risk = float(SCALES[view.model.kind].to_probability(result.threshold))
    signals = {
        "colour": view.colour,
        "reference": result.metrics["prevalence"].value,
        "odds": risk / (1 - risk) if 0 <= risk < 1 else None,
        "now_tp": view.counts.tp,
        "now_fp": view.counts.fp,
        "all_positives": view.value("positives"),
        "all_negatives": view.value("negatives"),
    }
    benefit = columns_of(result.decision_curve, "probability net_benefit treat_all")
    return Inputs({"benefit": benefit}, signals)
