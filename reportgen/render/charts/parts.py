"""The pieces that chart definitions are made of.

A definition holds no data and no users' text. All that varies is a named dataset or a signal, so
it is compiled once, when the package is built, and serves every model, source and threshold.
"""

import re
from typing import Any

import altair as alt

from reportgen.metrics.formula import expanded, substituted
from reportgen.render.theme import CHART_FONT, COLOURS

INK, MUTED, BASELINE, LINE, GRID, PAGE, RIGHT, WRONG, REVIEW = (
    COLOURS[name][0]
    for name in ("ink", "muted", "baseline", "line", "grid", "page", "right", "wrong", "review")
)
WIDTH, HEIGHT, LEFT = 380, 262, 56
FONT_SIZE = 11.5
# The dot at the threshold on display.
NOW: dict[str, Any] = {"size": 110, "color": INK, "stroke": PAGE, "strokeWidth": 1.5, "opacity": 1}
THRESHOLD = "threshold"

# fmt: off
SIGNALS: dict[str, Any] = {
    **dict.fromkeys((
        "now_threshold", "now_tp", "now_fp", "own_threshold", "own_tp", "own_fp", "best_threshold",
        "best_tp", "best_fp", "all_positives", "all_negatives", "gain_tp", "gain_fp", "gain_fn",
        "gain_tn", "other_class", "x_low", "y_low", "reference", "gain_review", "review_tp",
        "review_fp",
    ), 0),
    **dict.fromkeys(("recall_low", "recall_high", "fpr_low", "fpr_high")),
    **dict.fromkeys(("other_tp", "other_fp", "odds", "scores", "grades", "review_threshold")),
    "dots": [], "dot_size": 42, "other_colour": INK, "score_kind": "probability",
    "x_high": 1, "y_high": 1, "x_linear_below": 1e6, "x_ticks": [0, 1], "x_labels": [],
    "x_title": "Threshold", "y_title": "", "y_format": "~%", "colour": INK,
    "lower_is_positive": False, "ties_count_as_lower": True,
    "metric_0": "recall", "metric_1": "precision", "metric_2": "f1",
}
# fmt: on


def signal(name: str) -> alt.ExprRef:
    return alt.ExprRef(name)


def named(dataset: str) -> alt.Chart:
    return alt.Chart(alt.NamedData(dataset))


def constants(**fields: str) -> alt.Chart:
    """One row, whose fields are expressions over signals."""
    chart: alt.Chart = alt.Chart(alt.InlineData(values=[{}])).transform_calculate(**fields)
    return chart


def of_datum(formula: str) -> str:
    """A formula as a Vega expression over a row that has threshold, tp and fp."""
    fields = {
        "threshold": "datum.threshold",
        "tp": "datum.tp",
        "fp": "datum.fp",
        "fn": "all_positives - datum.tp",
        "tn": "all_negatives - datum.fp",
    }
    return substituted(expanded(formula), fields.get)


def share_axis(channel: Any, title: str, **scale: Any) -> Any:
    field = channel.__name__.lower()
    ticks: Any = (
        {"tickCount": 4} if "domainMax" in scale else {"values": [n / 4 for n in range(-4, 5)]}
    )
    axis = alt.Axis(title=title, format="~%", **ticks)
    return channel(f"{field}:Q", scale=alt.Scale(**(scale or {"domain": [0, 1]})), axis=axis)


def score_axis(channel: Any, title: Any, style: str = ",.12~g", grid: bool = False) -> Any:
    """A scale's type can't be a signal, but symlog is linear once its constant is large."""
    scale = alt.Scale(
        type="symlog",
        constant=signal("x_linear_below"),
        domain=[signal("x_low"), signal("x_high")],
        nice=False,
        clamp=True,
    )
    axis = alt.Axis(
        title=title,
        values=signal("x_ticks"),
        labelExpr=f"format(datum.value, '{style}')",
        grid=grid,
    )
    return channel(f"{channel.__name__.lower()}:Q", scale=scale, axis=axis)


def stepped() -> alt.Chart:
    """The sweep. Where the scores are listed, each cut's counts are level from one to the next."""
    below = "datum.cut ? scores[datum.cut - 1] : x_low"
    above = "datum.cut < length(scores) ? scores[datum.cut] : x_high"
    ends = f"lower_is_positive ? [{below}, {above}] : [{above}, {below}]"
    rows: alt.Chart = (
        named("sweep")
        .transform_calculate(ends=f"scores ? ({ends}) : [datum.threshold]")
        .transform_flatten(["ends"], ["end"])
        .transform_calculate(threshold="datum.end")
    )
    return rows


class Plane:
    """Two formulas over the counts, as the axes of a chart that follows the threshold."""

    def __init__(self, x: str, y: str, x_axis: Any, y_axis: Any) -> None:
        self.formulas = {"x": x, "y": y}
        self.axes = {"x": x_axis, "y": y_axis}

    def _placed(self, rows: alt.Chart) -> alt.Chart:
        fields = {axis: of_datum(formula) for axis, formula in self.formulas.items()}
        placed: alt.Chart = rows.transform_calculate(**fields).encode(**self.axes)
        return placed

    def curve(self) -> alt.Chart:
        rows = stepped() if self.formulas["x"] == THRESHOLD else named("sweep")
        look: dict[str, Any] = {"color": signal("colour"), "strokeWidth": 2, "order": False}
        line: alt.Chart = self._placed(rows).mark_line(**look)
        return line

    def other(self) -> list[alt.Chart]:
        """The curve and the dot of the model that stands beside the chosen one, if any does."""
        look: dict[str, Any] = {"color": signal("other_colour")}
        dot = constants(tp="other_tp", fp="other_fp").transform_filter("isValid(datum.tp)")
        return [
            self._placed(named("other_sweep")).mark_line(
                strokeWidth=1.5, strokeDash=[4, 3], order=False, **look
            ),
            self._placed(dot).mark_circle(size=70, opacity=1, **look),
        ]

    def at(self, which: str) -> alt.Chart:
        """The row for the threshold on display ("now"), the report's ("own") or the best."""
        return self._placed(constants(**{f: f"{which}_{f}" for f in ("threshold", "tp", "fp")}))

    def markers(self) -> list[alt.Chart]:
        return [
            self.at("own").mark_point(size=70, color=MUTED, fill=PAGE, strokeWidth=1.5, opacity=1),
            self.at("now").mark_circle(**NOW),
        ]

    def review_marker(self) -> alt.Chart:
        """The dot at the review threshold, if any row lies between the two."""
        row = self.at("review").transform_filter("datum.tp + datum.fp > now_tp + now_fp")
        look: dict[str, Any] = NOW | {"color": REVIEW}
        dot: alt.Chart = row.mark_circle(**look)
        return dot

    def folds(self) -> alt.Chart:
        """A thin curve for each fold. A row brings its own totals, and the number of folds."""
        fields = {axis: of_datum(f).replace("all_", "datum.") for axis, f in self.formulas.items()}
        faint = signal("min(0.9 / sqrt(datum.folds), 0.35)")
        look: dict[str, Any] = {"color": signal("colour"), "opacity": faint}
        lines: alt.Chart = (
            named("fold_curves")
            .transform_calculate(**fields)
            .mark_line(strokeWidth=0.75, order=False, **look)
            .encode(detail="fold:N", **self.axes)
        )
        return lines

    def baseline(self, x: str, y: str, x2: str, y2: str) -> alt.Chart:
        return baseline(constants(x=x, y=y, x2=x2, y2=y2), **self.axes)


def level_from_zero(lines: alt.Chart, *by: str) -> alt.Chart:
    """Precision as steps, as average precision sums it. A straight line would promise too much."""
    steps: alt.Chart = (
        lines.transform_filter("datum.tp > 0 || datum.fp == 0")
        .transform_window(next="lead(y)", groupby=list(by))
        .transform_calculate(y="datum.tp > 0 ? datum.y : datum.next")
    )
    steps.mark.interpolate = "step-before"
    return steps


def baseline(rows: alt.Chart, **axes: Any) -> alt.Chart:
    rule: alt.Chart = rows.mark_rule(color=BASELINE, strokeDash=[4, 4]).encode(
        x2="x2:Q", y2="y2:Q", **axes
    )
    return rule


def threshold_rules(x_axis: Any) -> list[alt.Chart]:
    return [
        constants(x="review_threshold").mark_rule(color=REVIEW, strokeWidth=1.5).encode(x=x_axis),
        constants(x="own_threshold").mark_rule(color=MUTED, strokeDash=[2, 3]).encode(x=x_axis),
        constants(x="now_threshold").mark_rule(color=INK, strokeWidth=1.5).encode(x=x_axis),
    ]


def title(axis: str) -> alt.Chart:
    """An axis's own title can't be a signal, so this stands in its place."""
    place: dict[str, Any] = {"x": signal("width / 2"), "y": signal("height + 31")}
    if axis == "y":
        place = {"x": signal("-47"), "y": signal("height / 2")}
    look: dict[str, Any] = {
        "color": MUTED,
        "font": CHART_FONT,
        "fontSize": FONT_SIZE,
        "angle": 270 * (axis == "y"),
    }
    text: alt.Chart = (
        constants(text=f"{axis}_title").mark_text(**place, **look).encode(text="text:N")
    )
    return text


def framed(*layers: Any, top: int = 10, pointer: dict[str, str] | None = None) -> Any:
    """Every chart has one size, so none moves when it comes alive.

    `pointer` gives the formulas by which the page finds the threshold under the pointer.
    """
    width, height = WIDTH - LEFT - 18, HEIGHT - top - 42
    chart = alt.layer(*layers)
    used = {"all_positives", "all_negatives", *re.findall(r"\w+", chart.to_json(validate=False))}
    font = {
        "labelFont": CHART_FONT,
        "titleFont": CHART_FONT,
        "labelColor": MUTED,
        "titleColor": MUTED,
    }
    return (
        chart.add_params(
            *(alt.param(name=n, value=value) for n, value in SIGNALS.items() if n in used)
        )
        .properties(
            width=width,
            height=height,
            padding={"left": LEFT, "right": WIDTH - width - LEFT, "top": top, "bottom": 42},
            autosize="none",
            usermeta={"pointer": pointer},
        )
        .configure(background="transparent", aria=False, font=CHART_FONT)
        .configure_line(strokeJoin="round")
        .configure_view(stroke=None)
        .configure_axis(
            **font,
            labelFontSize=FONT_SIZE,
            titleFontSize=FONT_SIZE,
            titleFontWeight="normal",
            titlePadding=8,
            labelPadding=3,
            labelFlush=False,
            labelOverlap="greedy",
            labelSeparation=6,
            gridColor=GRID,
            domainColor=LINE,
            tickColor=LINE,
            tickSize=4,
        )
        .configure_axisY(domain=False, ticks=False, labelPadding=4, titleX=-44)
    )
