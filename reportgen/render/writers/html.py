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
from reportgen.render import layout
from reportgen.render.assets import built
from reportgen.render.charts.renderer import Renderer
from reportgen.render.environment import source, templates
from reportgen.render.page.pictures import Pictures
from reportgen.render.page.script_data import script_data
from reportgen.render.page.scripts import linked

# Up to this much data in all, any program can read a report from the page. Past it the report is
# packed, or its page would pass the 10 MB that mail servers allow.
LARGEST_PLAIN_JSON = 8_000_000
MARK = "<!-- templates sha256 "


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
    if (
        is_packed := "report-data" in contents
        and sum(map(len, contents.values())) > LARGEST_PLAIN_JSON
    ):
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


def templates_mark(overrides: Path) -> str:
    """A page's last line. By it, `archive` knows whether its PDF would match the page."""
    files = sorted(path for ending in ("j2", "css") for path in overrides.rglob(f"*.{ending}"))
    # As text, so that a checkout with other line ends gives the same.
    texts = {p.relative_to(overrides).as_posix(): p.read_text("latin-1") for p in files}
    return f"{MARK}{hashlib.sha256(msgspec.json.encode(texts)).hexdigest()} -->"


def needs_other_templates(page: bytes, overrides: Path | None) -> bool:
    """Whether the page was made with templates, and not with these."""
    last = page.rstrip().rpartition(b"\n")[2].decode("latin-1")
    return last.startswith(MARK) and not (overrides and last == templates_mark(overrides))


def report_html(evaluation: Evaluation, renderer: Renderer, overrides: Path | None = None) -> str:
    with templates(overrides) as environment:
        stage = layout.set_stage(evaluation, Pictures(renderer), paper=False)
        variables = layout.context(evaluation, stage)
        sections = layout.render_sections(environment, variables)
        body = environment.get_template("report.html.j2").render(variables, sections=sections)
        page = script_data(stage)
        script = linked(lambda path: source(environment, path), stage.formulas, stage.features)
        scripts = [script, built("vega.js").read_text("utf-8")] if stage.charts else [script]
        data = {"report-data": evaluation, "page-data": page}
        html = shell(environment, stage.pictures, variables, body, data, scripts)
    return f"{html}\n{templates_mark(overrides)}" if overrides else html
