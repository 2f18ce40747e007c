"""The self-contained page."""

import base64
import gzip
import hashlib
from pathlib import Path
from typing import Any

import jinja2
import msgspec
from markupsafe import Markup

from reportgen.document import Evaluation
from reportgen.metrics import goals
from reportgen.metrics.catalogue import AT_THRESHOLD, PAYOFF
from reportgen.metrics.formula import NAME, rate_parts
from reportgen.render import layout
from reportgen.render.assets import built
from reportgen.render.charts.renderer import Renderer
from reportgen.render.environment import source, templates
from reportgen.render.stage import Pictures, Stage
from reportgen.stats.curves import optima
from reportgen.stats.differences import normal_critical
from reportgen.stats.intervals.tables import WILSON_LOW

# A larger report is packed. Up to this, any program can read it from the page.
LARGEST_PLAIN_JSON = 12_000_000
SCRIPTS = (
    "formats",
    "sweep",
    "state",
    "goals",
    "cells",
    "tooltip",
    "matrix",
    "charts",
    "controls",
    "extras",
    "main",
)


def embedded(value: Any) -> Markup:
    """JSON that can't close its script element, whatever text it holds."""
    return Markup(msgspec.json.encode(value).replace(b"<", rb"\u003c").decode())


def packed(content: Markup) -> Markup:
    """Embedded JSON as gzip in base64. It has no date, so that a page repeats byte for byte."""
    return Markup(base64.b64encode(gzip.compress(content.encode(), 6, mtime=0)).decode())


def shell(
    environment: jinja2.Environment,
    pictures: Pictures,
    variables: dict[str, Any],
    body: str,
    data: dict[str, Any],
    scripts: list[str],
) -> str:
    """A body within the head, styles and policy that every page has."""
    style = layout.stylesheet(environment, pictures, variables["presentation"].accent, paper=False)
    style, *scripts = (
        text.replace("\r\n", "\n") for text in (style, *scripts)
    )  # as browsers hash it
    allowed = " ".join(map(_hash, scripts)) or "'none'"
    policy = (
        f"default-src 'none'; script-src {allowed}; style-src {_hash(style)}; img-src data:;"
        " base-uri 'none'; form-action 'none'"
    )
    contents = {name: embedded(value) for name, value in data.items()}
    if is_packed := len(contents.get("report-data", "")) > LARGEST_PLAIN_JSON:
        contents["report-data"] = packed(contents["report-data"])
    page = environment.get_template("shell.html.j2").render(
        variables,
        policy=Markup(policy),
        style=Markup(style),
        data=contents,
        scripts=[Markup(script) for script in scripts],
        body=Markup(pictures.finish(body)),
    )
    # The type is set here, so that a user's own copy of the template needs no change.
    element = '<script type="application/{}" id="report-data">'.format
    return page.replace(element("json"), element("gzip"), 1) if is_packed else page


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def report_html(evaluation: Evaluation, renderer: Renderer, overrides: Path | None = None) -> str:
    with templates(overrides) as environment:
        stage = layout.set_stage(evaluation, Pictures(renderer), paper=False)
        variables = layout.context(evaluation, stage)
        sections = layout.render_sections(environment, evaluation, variables)
        body = environment.get_template("report.html.j2").render(variables, sections=sections)
        page = _page_data(evaluation, stage)
        script = "\n".join(
            [_formula_table(stage), *(source(environment, f"page/{name}.js") for name in SCRIPTS)]
        )
        scripts = [script, built("vega.js").read_text("utf-8")] if stage.charts else [script]
        return shell(
            environment,
            stage.pictures,
            variables,
            body,
            {"report-data": evaluation, "page-data": page},
            scripts,
        )


def _page_data(evaluation: Evaluation, stage: Stage) -> dict[str, Any]:
    """What the script needs beside the report itself. It is never read back."""
    metrics = {
        metric.key: {
            "name": metric.name,
            "style": metric.style,
            "direction": metric.direction,
            "undefined": metric.undefined,
            "formula": stage.formula(metric.formula),
            "rate": [stage.formula(part) for part in rate_parts(metric.formula) or ()],
        }
        for metric in (*AT_THRESHOLD, PAYOFF)
    }
    shown = stage.shown["explorer"]
    return {
        "start": {
            "model": shown.model_number,
            "source": evaluation.splits.index(evaluation.primary),
            "class": 0 if shown.one_class is None else evaluation.classes.index(shown.one_class),
        },
        "gains": {name: value for name, value in shown.constants.items() if name != "base_rate"},
        "metrics": metrics,
        "tradeOffs": goals.TRADE_OFFS,
        "mirrors": goals.MIRRORS,
        "needed": goals.NEEDED,
        "tie": optima.TIE,
        "wilsonLow": stage.formula(WILSON_LOW),
        "critical": normal_critical(evaluation.level),
        "specs": stage.chart_specs(),
        "charts": stage.charts,
        "parts": stage.parts,
        "texts": list(stage.texts),
        "tables": [msgspec.Raw(table) for table in stage.tables],
        "signals": [msgspec.Raw(signals) for signals in stage.signals],
    }


def _formula_table(stage: Stage) -> str:
    """The catalogue's and the templates' formulas as JavaScript. None comes from a saved report."""
    functions = (
        f"({{{', '.join(sorted(set(NAME.findall(text))))}}}) => {text.replace('sqrt', 'Math.sqrt')}"
        for text in stage.formulas
    )
    return "const FORMULAS = [\n" + ",\n".join(functions) + "\n];"
