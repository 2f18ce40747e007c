"""Inputs for the charts that follow a threshold."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from reportgen.document import Histogram, Sweep
from reportgen.metrics.catalogue import VERY_RARE
from reportgen.render.charts.inputs import POINTS, Inputs, Table, axis, drawn_cuts, short, table_of
from reportgen.render.view import View
from reportgen.stats.curves.histogram import MOST_GRADES
from reportgen.text import formats


def _grades(sweep: Sweep, histogram: Histogram) -> list[float] | None:
    """The scores, where each has a bar of its own."""
    graded = sweep.scores and len(sweep.scores) == len(histogram.start) <= MOST_GRADES
    return sweep.scores if graded and not histogram.linear_below else None


def _score_axis(sweep: Sweep, histogram: Histogram) -> dict[str, Any]:
    low, high = histogram.start[0], histogram.end[-1]
    if grades := _grades(sweep, histogram):
        if grades[0] >= 0 and grades[-1] <= 1 and (grades[-1] >= 0.5 or len(grades) == 1):
            low, high = min(0, low), max(1, high)
        else:
            margin = histogram.end[0] - low
            low, high = low - margin, high + margin
    return axis(low, high, histogram.linear_below)


def _sweep_table(sweep: Sweep, scale: dict[str, Any] | None) -> Table:
    thresholds, along = np.array(sweep.threshold), None
    if scale:
        bent = np.arcsinh(
            thresholds.clip(scale["x_low"], scale["x_high"]) / scale["x_linear_below"]
        )
        along = bent / (np.ptp(bent) or 1)
    picked = drawn_cuts(sweep, POINTS, along)
    thresholds = thresholds[picked]
    if scale and sweep.scores and len(sweep.scores) <= POINTS / 2:
        # Counts stay level from one score to the next: draw the steps as they are.
        edges = np.array([scale["x_low"], *sweep.scores, scale["x_high"]])
        ends = (picked, picked + 1) if picked[0] == 0 else (picked + 1, picked)
        thresholds = np.stack([edges[end] for end in ends], axis=1).ravel()
        picked = picked.repeat(2)
    tp, fp = (np.take(column, picked).tolist() for column in (sweep.tp, sweep.fp))
    return {"threshold": thresholds.tolist(), "tp": tp, "fp": fp}


def _markers(view: View, sweep: Sweep, **more: int) -> dict[str, Any]:
    signals = {
        "all_positives": max(sweep.tp),
        "all_negatives": max(sweep.fp),
        "colour": view.colour,
    }
    for which, at in {"now": view.own_cut, "own": view.own_cut, **more}.items():
        for name in ("threshold", "tp", "fp"):
            signals[f"{which}_{name}"] = getattr(sweep, name)[at]
    return signals


def _shared(view: View) -> Inputs | None:
    result = view.result
    if not (result.sweep and result.histogram):
        return None
    scale = _score_axis(result.sweep, result.histogram)
    signals = scale | view.constants | _markers(view, result.sweep, best=view.best_cut)
    signals["reference"] = result.metrics["prevalence"].value
    for key in ("recall", "fpr"):
        signals |= {f"{key}_low": result.metrics[key].low, f"{key}_high": result.metrics[key].high}
    return Inputs({"sweep": _sweep_table(result.sweep, scale)}, signals)


def curve(*needed: str) -> Callable[[View], Inputs | None]:
    """For a chart that would be empty where one of these metrics is undefined."""

    def inputs(view: View) -> Inputs | None:
        defined = all(view.result.metrics[key].value is not None for key in needed)
        return view.once(_shared) if defined else None

    return inputs


def lift(view: View) -> Inputs | None:
    """With rare positives, all the lift is in the first percent: the axis is then logarithmic."""
    if not (shared := curve("recall", "fpr")(view)):
        return None
    rate = view.value("prevalence")
    linear_below = 10.0 ** math.floor(math.log10(rate)) if rate < VERY_RARE else None
    return Inputs(shared.datasets, shared.signals | axis(0, 1, linear_below))


def distribution(view: View) -> Inputs | None:
    histogram, shared = view.result.histogram, view.once(_shared)
    if not (histogram and shared and view.result.sweep):
        return None
    grades = _grades(view.result.sweep, histogram)
    bars, peaks = [], []
    classes = (histogram.positives, 1, "Positives"), (histogram.negatives, -1, "Negatives")
    for weights, sign, name in classes:
        total = sum(weights) or 1
        peaks.append(max(weights) / total)
        for at in np.flatnonzero(weights):
            ends, grade = (histogram.start[at], histogram.end[at]), grades[at] if grades else None
            scores = " to ".join(map(formats.exact, ends if grade is None else [grade]))
            tip = f"{name} scoring {scores}: {formats.count(weights[at])}"
            bars.append((*ends, grade, *short(sign * weights[at] / total), tip))
    signals = {
        "y_high": max(peaks[0], peaks[1] / 4) * 1.06,
        "y_low": -max(peaks[1], peaks[0] / 4) * 1.06,
        "x_title": "Score (log scale)" if histogram.linear_below else "Score",
        "lower_is_positive": view.rule.lower_is_positive,
        "ties_count_as_lower": view.rule.ties_count_as_lower,
    }
    return Inputs({"bars": table_of("start end grade y tip", bars)}, shared.signals | signals)


def confidence(view: View) -> Inputs | None:
    sweep = view.result.confidence
    return Inputs({"sweep": _sweep_table(sweep, None)}, _markers(view, sweep)) if sweep else None
