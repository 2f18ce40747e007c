"""Inputs for the charts that set periods, releases or models side by side."""

import math
import re
from collections.abc import Container, Sequence
from typing import Any

from reportgen.document import Estimate, Result
from reportgen.findings.words import segment_name
from reportgen.metrics.catalogue import METRICS, Metric
from reportgen.render.charts.inputs import POINTS, Inputs, drawn_cuts, short, table_of
from reportgen.render.sections.fold_rows import folded
from reportgen.render.theme import model_colour
from reportgen.render.view import View
from reportgen.text import formats

MOST_TICKS = 12
MOST_POINTS = 2400  # of all the curves of an overlay


def _listed(metric: Metric, labels: list[str]) -> dict[str, Any]:
    """The signals of axes with a named place for each label."""
    return {
        "x_low": -0.5,
        "x_high": len(labels) - 0.5,
        "x_ticks": list(range(0, len(labels), math.ceil(len(labels) / MOST_TICKS))),
        "x_labels": labels,
        "y_title": metric.name,
        "y_format": "~%" if metric.style == "percent" else "~g",
    }


def tick(name: str, number: int) -> str:
    """A short, plain name can be drawn; any other goes by its number."""
    return name if re.fullmatch(r"[\w.-]{1,12}", name, re.ASCII) else f"#{number}"


def trend_of(
    metric: Metric, estimates: Sequence[tuple[str, Estimate]], breaks: Container[int] = ()
) -> Inputs | None:
    """Each estimate comes with its label: a number, a band or a period. The line is broken before
    the places in `breaks`."""
    if all(each.value is None for _, each in estimates):
        return None
    # Labels are drawn, and a control character in a loaded report's would abort the renderer.
    labels = [re.sub("[^ -~]", "?", label).removeprefix("week of ") for label, _ in estimates]
    labels = [label.replace(" to under ", "\N{EN DASH}") for label in labels]
    points: list[tuple[float | str | None, ...]] = []
    for at, (_, each) in enumerate(estimates):
        interval = formats.span(each.low, each.high, metric.style)
        tip = f"{labels[at]}: {formats.show(each.value, metric.style)}\n{interval}"
        if at in breaks:
            points.append((at - 0.5, None, None, None, ""))
        points.append((at, *short(each.value, each.low, each.high), tip))
    signals = _listed(metric, labels) | {"x_title": "Release", "reference": None}
    signals["colour"] = model_colour(0)
    return Inputs({"points": table_of("x y low high tip", points)}, signals)


def trend(view: View, column: str, metric: str) -> Inputs | None:
    periods = [
        (segment_name(each), each.metrics[metric])
        for each in view.evaluation.segments(view.result.model, view.result.split, column)
        if not each.pooled and each.segment != {column: None} and metric in each.metrics
    ]
    if len(periods) < 2 or not (found := trend_of(METRICS[metric], periods)):
        return None
    own = {"x_title": "", "reference": view.result.metrics[metric].value}
    return Inputs(found.datasets, found.signals | own | {"colour": view.colour})


def folds(view: View) -> Inputs | None:
    """The figure by which models are ranked, in each fold. The models stand side by side there."""
    report, metric = view.evaluation, METRICS[view.task.main]
    if not any(report.folds(view.result.model, split) for split in report.splits):
        return None
    own, size = folded(view), len(report.models)
    places = {each.fold: at for at, each in enumerate(own.folds)}
    labels = [tick(name or "", at + 1) for name, at in places.items()]
    points, means = [], []
    for number, whole in enumerate(_models(own)):
        means.append((number, *short(whole.metrics[metric.key].fold_mean)))
        for each in report.folds(whole.model, whole.split):
            at, value = places[each.fold], each.metrics[metric.key].value
            tip = f"{labels[at]}: {formats.show(value, metric.style)}"
            points.append((number, *short(at + ((number + 0.5) / size - 0.5) / 2, value), tip))
    if all(value is None for _, _, value, _ in points):
        return None
    signals = {"x_title": "Fold", "dot_size": 56 if len(points) <= 40 else 18}
    datasets = {"points": table_of("model x y tip", points), "means": table_of("model y", means)}
    return Inputs(datasets, _listed(metric, labels) | signals)


def _are_curves(results: Sequence[Result]) -> bool:
    return all(each.sweep and each.metrics["roc_auc"].value is not None for each in results)


def overlay_of(results: Sequence[Result]) -> Inputs | None:
    """Each result's curve, in the colour of its place, with a dot at its threshold."""
    if not _are_curves(results):
        return None
    curves, dots = [], []
    for number, result in enumerate(results):
        sweep, counts = result.sweep, result.counts
        assert sweep and counts
        totals = max(sweep.tp), max(sweep.fp)
        for at in drawn_cuts(sweep, min(POINTS // 2, MOST_POINTS // len(results))):
            curves.append((number, *short(sweep.tp[at], sweep.fp[at], *totals)))
        dots.append((counts.tp, counts.fp, *totals))
    datasets = {
        "curves": table_of("model tp fp positives negatives", curves),
        "chosen": {"model": list(range(len(results)))},
    }
    return Inputs(datasets, {"reference": results[-1].metrics["prevalence"].value, "dots": dots})


def _models(view: View) -> list[Result]:
    return [view.evaluation.result(each.name, view.result.split) for each in view.evaluation.models]


def overlay_frame(view: View) -> Inputs | None:
    return Inputs({}, {}) if _are_curves(_models(view)) else None


def overlay(view: View) -> Inputs:
    found = overlay_of(_models(view))
    assert found
    return found
