"""Inputs for the charts that follow a threshold."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from reportgen.document import Histogram, Sweep
from reportgen.metrics.catalogue import VERY_RARE
from reportgen.render.charts.inputs import (
    POINTS,
    Inputs,
    Table,
    axis,
    columns_of,
    drawn_cuts,
    short,
    table_of,
)
from reportgen.render.theme import model_colour
from reportgen.render.view import View
from reportgen.stats.curves.histogram import MOST_GRADES

# Of the folds, so many have their curves drawn.
MOST_FOLDS = 100


def _grades(sweep: Sweep, histogram: Histogram) -> list[float] | None:
    """The scores, where each has a bar of its own."""
    graded = sweep.scores and len(sweep.scores) == len(histogram.start) <= MOST_GRADES
    return sweep.scores if graded and not histogram.linear_below else None


def score_axis(view: View) -> Inputs | None:
    """The axis that the slider and the charts over thresholds share."""
    return view.once(_score_axis)


def _score_axis(view: View) -> Inputs | None:
    sweep, histogram = view.result.sweep, view.result.histogram
    if not (sweep and histogram):
        return None
    low, high = histogram.start[0], histogram.end[-1]
    if grades := _grades(sweep, histogram):
        if grades[0] >= 0 and grades[-1] <= 1 and (grades[-1] >= 0.5 or len(grades) == 1):
            low, high = min(0, low), max(1, high)
        else:
            margin = histogram.end[0] - low
            low, high = low - margin, high + margin
    return Inputs({}, axis(low, high, histogram.linear_below))


def frame(*needed: str) -> Callable[[View], Inputs | None]:
    """For a chart that would be empty where one of these metrics is undefined."""

    def make(view: View) -> Inputs | None:
        defined = all(view.result.metrics[key].value is not None for key in needed)
        return score_axis(view) if defined else None

    return make


def lift_frame(view: View) -> Inputs | None:
    """With rare positives, all the lift is in the first percent: the axis is then logarithmic."""
    if not frame("recall", "fpr")(view):
        return None
    rate = view.result.metrics["prevalence"].value or 1
    linear_below = 10.0 ** math.floor(math.log10(rate)) if rate < VERY_RARE else None
    return Inputs({}, axis(0, 1, linear_below))


def distribution_frame(view: View) -> Inputs | None:
    """Each class keeps at least a quarter of the other's height."""
    sweep, histogram, scale = view.result.sweep, view.result.histogram, score_axis(view)
    if not (sweep and histogram and scale):
        return None
    up, down = (max(own) / (sum(own) or 1) for own in (histogram.positives, histogram.negatives))
    signals = {
        "y_high": float(f"{max(up, down / 4) * 1.1:.2g}"),
        "y_low": -float(f"{max(down, up / 4) * 1.1:.2g}"),
        "x_title": "Score (log scale)" if histogram.linear_below else "Score",
        "grades": _grades(sweep, histogram),
    }
    return Inputs({}, scale.signals | signals)


def confidence_frame(view: View) -> Inputs | None:
    return Inputs({}, {}) if view.result.confidence else None


def _sweep_table(sweep: Sweep, scale: Inputs | None) -> Table:
    along = None
    if scale:
        low, high, linear = (scale.signals[f"x_{name}"] for name in ("low", "high", "linear_below"))
        bent = np.arcsinh(np.clip(sweep.threshold, low, high) / linear)
        along = bent / (np.ptp(bent) or 1)
    picked = drawn_cuts(sweep, POINTS, along)
    columns = columns_of(sweep, "threshold tp fp").items()
    return {"cut": picked.tolist(), **{k: np.take(each, picked).tolist() for k, each in columns}}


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


def curve(view: View) -> Inputs:
    """The sweep, with its markers."""
    result, sweep = view.result, view.result.sweep
    assert sweep
    signals = view.constants | _markers(view, sweep, best=view.best_cut)
    signals |= {
        "reference": result.metrics["prevalence"].value,
        "scores": sweep.scores,
        "review_threshold": result.review.threshold if result.review else None,
        "lower_is_positive": view.rule.lower_is_positive,
        "ties_count_as_lower": view.rule.ties_count_as_lower,
    }
    for key in ("recall", "fpr"):
        signals |= {f"{key}_low": result.metrics[key].low, f"{key}_high": result.metrics[key].high}
    return Inputs({"sweep": _sweep_table(sweep, score_axis(view))}, signals)


def _with_folds(view: View) -> Inputs:
    """The sweep, and the folds' behind it. The more there are, the fainter and coarser each is."""
    own, sweeps = view.once(curve), [each.sweep for each in view.folds[:MOST_FOLDS] if each.sweep]
    rows = [
        (fold, len(sweeps), *short(sweep.tp[at], sweep.fp[at], max(sweep.tp), max(sweep.fp)))
        for fold, sweep in enumerate(sweeps)
        for at in drawn_cuts(sweep, max(POINTS * 2 // len(sweeps), 12))
    ]
    curves = table_of("fold folds tp fp positives negatives", rows)
    return Inputs(own.datasets | {"fold_curves": curves}, own.signals)


def two_curves(view: View) -> Inputs:
    """With several models, the one that stands beside this is drawn too."""
    own, report = _with_folds(view), view.evaluation
    other = report.result(report.models[view.other].name, view.result.split)
    if not (view.challenger and other.sweep and other.counts):
        return Inputs(own.datasets | {"other_sweep": {}}, own.signals)
    signals = {"other_tp": other.counts.tp, "other_fp": other.counts.fp}
    return Inputs(
        own.datasets | {"other_sweep": _sweep_table(other.sweep, None)},
        own.signals | signals | {"other_colour": model_colour(view.other)},
    )


def histogram_table(view: View) -> Table:
    """The stored histogram, with each bar's number."""
    columns = columns_of(view.result.histogram, "start end positives negatives")
    return columns | {"bar": list(range(len(columns["start"])))}


def distribution(view: View) -> Inputs:
    return Inputs({"histogram": histogram_table(view)}, view.once(curve).signals)


def confidence(view: View) -> Inputs:
    sweep = view.result.confidence
    assert sweep
    return Inputs({"sweep": _sweep_table(sweep, None)}, _markers(view, sweep))
