"""Every chart, defined once in Altair."""

import json
from collections.abc import Callable
from typing import Any

import altair as alt

from reportgen.metrics.catalogue import CHARTABLE, PAYOFF_WITH_REVIEW
from reportgen.render.charts import parts
from reportgen.render.charts.parts import (
    THRESHOLD,
    Plane,
    constants,
    framed,
    named,
    of_datum,
    score_axis,
    share_axis,
    signal,
)
from reportgen.render.theme import CHART_FONT, DASHES, MODELS

# Gains and lift run from the top scores for positives, and from the bottom for negatives.
TAKEN = "(1 - other_class) * flagged_rate + other_class * (1 - flagged_rate)"
CAPTURED = "(1 - other_class) * recall + other_class * specificity"


def _note(x: str, y: str, text: str, axes: dict[str, Any], **style: Any) -> Any:
    look = {"color": parts.MUTED, "font": CHART_FONT, "fontSize": parts.FONT_SIZE, **style}
    return constants(x=x, y=y, text=text).mark_text(**look).encode(text="text:N", **axes)


def distribution() -> Any:
    """Positives rise and negatives hang, coloured as the confusion table is."""
    x = score_axis(alt.X, None)
    y = alt.Y(
        "y:Q",
        scale=alt.Scale(domain=[signal("y_low"), signal("y_high")], nice=False),
        axis=alt.Axis(
            title="Share of its class", labelExpr="format(abs(datum.value), '~%')", tickCount=5
        ),
    )
    is_lower = "ties_count_as_lower ? datum.grade <= now_threshold : datum.grade < now_threshold"
    divide = (
        f"isValid(datum.grade) ? (({is_lower}) ? datum.end : datum.start)"
        " : clamp(now_threshold, datum.start, datum.end)"
    )
    share = "datum.value / (datum.key == 'positives' ? all_positives : -all_negatives)"
    bars = (
        named("histogram")
        .transform_fold(["positives", "negatives"])
        .transform_filter("datum.value > 0")
        .transform_calculate(grade="grades ? grades[datum.bar] : null", y=share, y2="0")
        .transform_calculate(divide=divide)
    )
    halves = [
        bars.transform_calculate(
            x=f"datum.{start}", x2=f"datum.{end}", right=f"{right} != lower_is_positive"
        )
        .transform_filter("datum.x2 > datum.x")
        .mark_rect(stroke=parts.PAGE, strokeWidth=0.5)
        .encode(
            x=x,
            x2="x2:Q",
            y=y,
            y2="y2:Q",
            color=alt.Color(
                "right:N",
                scale=alt.Scale(domain=[True, False], range=[parts.RIGHT, parts.WRONG]),
                legend=None,
            ),
            tooltip=["key:N", "start:Q", "end:Q", "value:Q"],
        )
        for start, end, right in (
            ("start", "divide", "(datum.y < 0)"),
            ("divide", "end", "(datum.y > 0)"),
        )
    ]
    reviewed = (
        bars.transform_filter("isValid(review_threshold)")
        .transform_calculate(x=divide.replace("now_", "review_"), x2="datum.divide")
        .transform_filter("datum.x != datum.x2")
        .mark_rect(color=parts.REVIEW, stroke=parts.PAGE, strokeWidth=0.5)
        .encode(x=x, x2="x2:Q", y=y, y2="y2:Q")
    )
    zero = constants(y="0").mark_rule(color=parts.MUTED, strokeWidth=0.75).encode(y=y)
    return framed(
        *halves,
        reviewed,
        zero,
        *parts.threshold_rules(x),
        parts.title("x"),
        pointer={"x": THRESHOLD},
    )


def _roc_axes() -> tuple[Any, Any]:
    return share_axis(alt.X, "False positive rate"), share_axis(alt.Y, "Recall")


def _precision_recall_axes() -> tuple[Any, Any]:
    return share_axis(alt.X, "Recall"), share_axis(alt.Y, "Precision")


def roc() -> Any:
    plane = Plane("fpr", "recall", *_roc_axes())
    box = constants(x="fpr_low", x2="fpr_high", y="recall_low", y2="recall_high")
    return framed(
        plane.baseline("0", "0", "1", "1"),
        _note("0.66", "0.58", "'chance'", plane.axes, angle=326),
        box.transform_filter("isValid(datum.x) && isValid(datum.y)")
        .mark_rect(color=parts.INK, opacity=0.16)
        .encode(x2="x2:Q", y2="y2:Q", **plane.axes),
        plane.folds(),
        *plane.other(),
        plane.curve(),
        plane.review_marker(),
        *plane.markers(),
        pointer=plane.formulas,
    )


def precision_recall() -> Any:
    plane = Plane("recall", "precision", *_precision_recall_axes())
    line, dot = plane.other()
    beside = {"dy": signal("reference < 0.07 ? -8 : 9")}
    return framed(
        plane.baseline("0", "reference", "1", "reference"),
        _note("0.02", "reference", "'base rate'", plane.axes, align="left", **beside),
        parts.level_from_zero(plane.folds(), "fold"),
        parts.level_from_zero(line),
        dot,
        parts.level_from_zero(plane.curve()),
        plane.review_marker(),
        *plane.markers(),
        pointer=plane.formulas,
    )


def metrics() -> Any:
    x = score_axis(alt.X, "Threshold")
    y = share_axis(alt.Y, "Value", domain=alt.DomainUnionWith([0, 1]), nice=False)
    styles: list[dict[str, Any]] = [{}, {"strokeDash": [6, 3]}, {"strokeWidth": 4, "opacity": 0.3}]
    lines = [
        parts.stepped()
        .transform_calculate(
            x="datum.threshold",
            y="".join(f"metric_{slot} == '{m.key}' ? {of_datum(m.formula)} : " for m in CHARTABLE)
            + "null",
        )
        .mark_line(**{"color": signal("colour"), "strokeWidth": 2, "order": False, **style})
        .encode(x=x, y=y)
        for slot, style in enumerate(styles)
    ]
    return framed(*reversed(lines), *parts.threshold_rules(x), pointer={"x": THRESHOLD})


def payoff() -> Any:
    y = alt.Y(
        "y:Q",
        scale=alt.Scale(zero=False),
        axis=alt.Axis(
            title="Payoff",
            labelExpr="format(datum.value, abs(datum.value) < 1 ? '~g' : '~s')",
            tickCount=5,
        ),
    )
    plane = Plane(THRESHOLD, PAYOFF_WITH_REVIEW.formula, score_axis(alt.X, "Threshold"), y)
    everyone = "all_positives * gain_tp + all_negatives * gain_fp"
    # With a review band the curve never comes to this, which may lie far below it.
    no_one = "isValid(review_threshold) ? null : all_positives * gain_fn + all_negatives * gain_tn"
    return framed(
        *(plane.baseline("x_low", worth, "x_high", worth) for worth in (everyone, no_one)),
        _note("x_high", everyone, "'flag everyone'", plane.axes, align="right", dy=-7),
        _note("x_high", no_one, "'flag no one'", plane.axes, align="right", dy=9),
        plane.curve(),
        plane.at("best").mark_point(shape="diamond", size=260, color=parts.RIGHT, opacity=1),
        *plane.markers(),
        pointer={"x": THRESHOLD},
    )


def gains() -> Any:
    plane = Plane(
        TAKEN,
        CAPTURED,
        share_axis(alt.X, "Share of all rows taken"),
        share_axis(alt.Y, "Share of the class reached"),
    )
    return framed(
        plane.baseline("0", "0", "1", "1"),
        _note("0.66", "0.58", "'chance'", plane.axes, angle=326),
        plane.curve(),
        *plane.markers(),
        pointer={"x": TAKEN},
    )


def lift() -> Any:
    y = alt.Y(
        "y:Q", axis=alt.Axis(title="Lift", tickCount=5, labelExpr="format(datum.value, ',.6~g')")
    )
    plane = Plane(
        TAKEN,
        f"({CAPTURED}) / ({TAKEN})",
        score_axis(alt.X, "Share of all rows taken", "~%", True),
        y,
    )
    return framed(
        plane.baseline("0", "1", "1", "1"), plane.curve(), *plane.markers(), pointer={"x": TAKEN}
    )


def confidence() -> Any:
    y = share_axis(alt.Y, "Accuracy of those answers", zero=False, domainMax=1)
    plane = Plane("flagged_rate", "precision", share_axis(alt.X, "Share answered"), y)
    return framed(plane.curve(), *plane.markers(), pointer={"x": "flagged_rate"})


def _dots_with_whiskers(rows: alt.Chart, x: Any, y: Any, *tips: str) -> list[Any]:
    colour = signal("colour")
    return [
        rows.transform_calculate(y="datum.low", y2="datum.high")
        .mark_rule(color=colour, strokeWidth=1.25, opacity=0.6)
        .encode(x=x, y=y, y2="y2:Q"),
        rows.mark_line(color=colour, strokeWidth=1.5).encode(x=x, y=y),
        rows.mark_circle(color=colour, size=42, opacity=1).encode(x=x, y=y, tooltip=list(tips)),
    ]


def calibration() -> Any:
    x = score_axis(alt.X, "Predicted probability", "~%", grid=True)
    y = score_axis(alt.Y, "Observed rate", "~%", grid=True)
    # The scores' histogram stands above the plot, where it covers nothing.
    risk = "score_kind == 'logit' ? 1 / (1 + exp(-@)) : score_kind == 'percent' ? @ / 100 : @"
    histogram = (
        named("histogram")
        .transform_calculate(
            x=risk.replace("@", "datum.start"),
            x2=risk.replace("@", "datum.end"),
            size="datum.positives + datum.negatives",
        )
        .transform_joinaggregate(tallest="max(size)")
        .transform_filter("datum.size > 0 && datum.x < x_high")
        .transform_calculate(top="-8 - 24 * datum.size / datum.tallest")
        .mark_rect(color=parts.BASELINE, opacity=0.6)
        .encode(x=x, x2="x2:Q", y=alt.Y("top:Q", scale=None, axis=None), y2=alt.value(-8))
    )
    diagonal = parts.baseline(constants(x="x_low", y="x_low", x2="x_high", y2="x_high"), x=x, y=y)
    bins = named("bins").transform_calculate(x="datum.predicted", y="datum.observed")
    dots = _dots_with_whiskers(bins, x, y, "predicted:Q", "observed:Q", "weight:Q")
    return framed(diagonal, *dots, histogram, top=34)


def decision_curve() -> Any:
    x = score_axis(alt.X, "Risk at which one would act", "~%")
    floor = "(-reference / 5)"
    y = alt.Y(
        "y:Q",
        scale=alt.Scale(domain=[signal(floor), signal("reference * 1.05")], nice=False),
        axis=alt.Axis(
            title="Net benefit per 100 rows",
            tickCount=5,
            labelExpr="format(datum.value * 100, '~g')",
        ),
    )
    model = (
        named("benefit")
        .transform_filter("datum.probability <= x_high")
        .transform_calculate(
            x="datum.probability", y=f"datum.net_benefit < {floor} ? null : datum.net_benefit"
        )
    )
    # Acting on all reaches the floor f at the risk (base rate - f) / (1 - f).
    reach = f"min(x_high, (reference - {floor}) / (1 - {floor}))"
    treat_all = (
        alt.Chart(alt.sequence(0, 21, as_="step"))
        .transform_calculate(x=f"datum.step / 20 * {reach}")
        .transform_calculate(y="reference - (1 - reference) * datum.x / (1 - datum.x)")
    )
    now = constants(
        x="odds / (1 + odds)", y="(now_tp - now_fp * odds) / (all_positives + all_negatives)"
    ).transform_filter(f"isValid(odds) && datum.x <= x_high && datum.y >= {floor}")
    return framed(
        constants(y="0").mark_rule(color=parts.BASELINE).encode(y=y),
        treat_all.mark_line(color=parts.BASELINE, strokeDash=[4, 4]).encode(x=x, y=y),
        model.mark_line(color=signal("colour"), strokeWidth=2).encode(x=x, y=y),
        now.mark_circle(**parts.NOW).encode(x=x, y=y),
    )


def _listed_axes() -> tuple[Any, Any]:
    """Named places along the bottom, and a metric whose name and format are signals."""
    x = alt.X(
        "x:Q",
        scale=alt.Scale(domain=[signal("x_low"), signal("x_high")], nice=False, zero=False),
        axis=alt.Axis(
            title=None, values=signal("x_ticks"), labelExpr="x_labels[datum.value]", grid=False
        ),
    )
    y = alt.Y(
        "y:Q",
        scale=alt.Scale(zero=False, padding=10),
        axis=alt.Axis(title=None, labelExpr="format(datum.value, y_format)", tickCount=5),
    )
    return x, y


def _by_model() -> tuple[Any, Any]:
    """The colour and the dashes of a row's model, which it brings as a number."""
    numbers = list(range(len(MODELS) * len(DASHES)))
    colours = alt.Scale(domain=numbers, range=[light for light, _ in MODELS])
    dashes = alt.Scale(domain=numbers, range=[list(dash) for dash in DASHES])
    return (
        alt.Color("model:N", scale=colours, legend=None),
        alt.StrokeDash("model:N", scale=dashes, legend=None),
    )


def folds() -> Any:
    """Each model's dot in each fold, and a line at its mean."""
    (x, y), (colour, dash) = _listed_axes(), _by_model()
    means = named("means").transform_calculate(x="x_low", x2="x_high")
    return framed(
        means.mark_rule(strokeWidth=1.5).encode(x=x, x2="x2:Q", y=y, color=colour, strokeDash=dash),
        named("points")
        .mark_circle(size=signal("dot_size"), opacity=1)
        .encode(x=x, y=y, color=colour),
        parts.title("x"),
        parts.title("y"),
    )


def trend() -> Any:
    x, y = _listed_axes()
    overall = constants(x="x_low", x2="x_high", y="reference", y2="reference")
    return framed(
        parts.baseline(overall, x=x, y=y),
        *_dots_with_whiskers(named("points"), x, y, "tip:N"),
        parts.title("x"),
        parts.title("y"),
    )


def _overlay(plane: Plane, baseline: Any, steps: bool = False) -> Any:
    """Several models' curves. A row brings its own totals, and its model as a number."""
    fields = {axis: of_datum(f).replace("all_", "datum.") for axis, f in plane.formulas.items()}
    colour, dash = _by_model()
    places = enumerate(("tp", "fp", "positives", "negatives"))
    moving = {name: f"dots[datum.model][{at}]" for at, name in places}
    chosen = named("chosen").transform_calculate(dot="datum.model", **moving)
    lines, dots = (rows.transform_calculate(**fields) for rows in (named("curves"), chosen))
    lines = lines.mark_line(strokeWidth=1.75, order=False)
    lines = parts.level_from_zero(lines, "model") if steps else lines
    dots = dots.mark_circle(size=70, opacity=1, stroke=parts.PAGE, strokeWidth=1)
    return framed(
        baseline,
        lines.encode(color=colour, strokeDash=dash, **plane.axes),
        dots.encode(color=colour, **plane.axes),
    )


def roc_overlay() -> Any:
    plane = Plane("fpr", "recall", *_roc_axes())
    return _overlay(plane, plane.baseline("0", "0", "1", "1"))


def precision_recall_overlay() -> Any:
    plane = Plane("recall", "precision", *_precision_recall_axes())
    return _overlay(plane, plane.baseline("0", "reference", "1", "reference"), steps=True)


DEFINITIONS: dict[str, Callable[[], Any]] = {
    "distribution": distribution,
    "roc": roc,
    "pr": precision_recall,
    "metrics": metrics,
    "payoff": payoff,
    "gains": gains,
    "lift": lift,
    "calibration": calibration,
    "decision_curve": decision_curve,
    "confidence": confidence,
    "trend": trend,
    "folds": folds,
    "roc_overlay": roc_overlay,
    "pr_overlay": precision_recall_overlay,
}


def compiled() -> str:
    """Each definition as Vega, in JSON. With these shipped, a report needs no Altair import."""
    import vl_convert

    specs = {
        key: vl_convert.vegalite_to_vega(make().to_dict()) for key, make in DEFINITIONS.items()
    }
    return json.dumps(specs, separators=(",", ":"))


if __name__ == "__main__":
    print(compiled())
