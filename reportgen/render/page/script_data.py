"""What the page's script needs beside the report. templates/page/types.d.ts describes it."""

from collections.abc import Iterable
from typing import Any

import msgspec

from reportgen.findings.groups import weak_segments
from reportgen.findings.words import BLANK
from reportgen.metrics import goals
from reportgen.metrics.catalogue import (
    AT_THRESHOLD,
    METRICS,
    PROBABILITY,
    RANKING,
    RECALL_WITH_REVIEW,
    RESTATED,
    REVIEW_RATE,
    WITH_REVIEW,
    Metric,
)
from reportgen.metrics.formula import rate_parts
from reportgen.render import theme
from reportgen.render.assets import vega_specs
from reportgen.render.charts.threshold_data import MOST_FOLDS, score_axis
from reportgen.render.page.stage import Stage
from reportgen.render.sections import label_rows, whiskers
from reportgen.render.text.section_sentences import PAGE_WORDING, none_weak
from reportgen.render.view import part_names
from reportgen.stats.curves import optima
from reportgen.stats.intervals import tables


def script_data(stage: Stage) -> dict[str, Any]:
    """Call this when the templates have made all their requests. It is never read back."""
    whole, shown = stage.shown["whole"], stage.shown["explorer"]
    report = whole.evaluation
    slider = stage.frames_of(score_axis, "explorer")
    explored = stage.scopes["explorer"] or [whole]
    part = shown.result.label if shown.one_class is None else shown.one_class
    in_band = [metric.key for metric in WITH_REVIEW] * ("review" in stage.features)
    gains = [f"gain_{cell}" for cell in ("tp", "fp", "fn", "tn", *["review"] * bool(in_band))]
    # Those that the script works out, and those that it only reads.
    keys = [*(key for key, metric in METRICS.items() if metric.formula), "amount_caught"]
    keys = [key for key in keys if in_band or key not in (REVIEW_RATE.key, RECALL_WITH_REVIEW.key)]
    keys += [key for view in (*stage.scopes["whole"], *explored) for key in view.result.metrics]
    keys += [metric.key for metric in (*RANKING, *PROBABILITY)]
    return {
        "start": {
            "model": whole.model_number,
            "source": whole.source_number,
            "class": 0 if part is None else part_names(report).index(part),
        },
        "challenger": whole.challenger,
        "gains": {name: shown.constants[name] for name in gains},
        "colours": [theme.model_colour(number) for number in range(len(report.models))],
        "columns": report.segment_columns,
        "metrics": {m.key: _metric(m, stage) for m in METRICS.among(keys, bool(in_band))},
        "restated": {metric.key: _metric(metric, stage) for metric in RESTATED},
        "downloaded": [*(metric.key for metric in AT_THRESHOLD), *shown.f_betas, *in_band[:2]],
        "inBand": in_band,
        "gapMetrics": whole.task.gaps,
        "weakMetrics": weak_segments.weak_metrics(whole.evaluation),
        "tradeOffs": goals.TRADE_OFFS,
        "needed": goals.NEEDED,
        "constants": {
            "tie": optima.TIE,
            "correction": tables.CORRECTION,
            "fewestForRanking": weak_segments.FEWEST_FOR_RANKING,
            "mostFolds": MOST_FOLDS,
            "pictureSteps": label_rows.STEPS,
        },
        "wilsonLow": stage.formula(tables.WILSON_LOW),
        "wording": {
            "blank": BLANK,
            **weak_segments.wording(report),
            **PAGE_WORDING,
            "noneWeak": none_weak(report),
        },
        "whiskerTops": whiskers.TOPS,
        "specs": {chart["name"]: _spec(chart["name"], stage) for chart in stage.charts},
        "chartConfig": vega_specs()["roc"]["config"] if stage.charts else None,
        "charts": stage.charts,
        "slider": slider,
        "frames": _raw(stage.frames),
        "parts": stage.parts,
        "texts": list(stage.texts),
        "tables": stage.tables,
        "lists": _raw(stage.lists),
        "labels": _raw(stage.labels),
    }


def _metric(metric: Metric, stage: Stage) -> dict[str, Any]:
    return {
        "name": metric.name,
        "style": metric.style,
        "direction": metric.direction,
        "widest": metric.bounds[1] - metric.bounds[0],
        "undefined": metric.undefined,
        "formula": stage.formula(metric.formula) if metric.formula else None,
        "rate": [stage.formula(part) for part in rate_parts(metric.formula) or ()],
    }


def _spec(name: str, stage: Stage) -> dict[str, Any]:
    """Without its config, which all charts share."""
    spec = _with_still_scales(vega_specs()[name])
    del spec["config"]
    pointer = spec["usermeta"].get("pointer") or {}
    return {"spec": spec, "pointer": {axis: stage.formula(text) for axis, text in pointer.items()}}


def _with_still_scales(spec: dict[str, Any]) -> dict[str, Any]:
    """A scale whose domain reads the moving marker redraws its curve at every step of a drag.

    The marker lies on that curve, so the domain is the same without it.
    """
    moving = {data["name"] for data in spec["data"] if "now_" in str(data.get("transform"))}

    def still(scale: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(domain := scale.get("domain"), dict) or "fields" not in domain:
            return scale
        fields = [f for f in domain["fields"] if not (isinstance(f, dict) and f["data"] in moving)]
        return scale | {"domain": domain | {"fields": fields or domain["fields"]}}

    return spec | {"scales": [*map(still, spec["scales"])]}


def _raw(encoded: Iterable[bytes]) -> list[msgspec.Raw]:
    return [msgspec.Raw(each) for each in encoded]
