"""What templates can ask for beyond plain values: live numbers, swapped parts and charts.

Python writes every number. Each request here also leaves what the page's script needs to rewrite
that number, so no formula or sentence is written twice.
"""

import base64
import re
import warnings
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

import msgspec
from markupsafe import Markup, escape

from reportgen.errors import PdfUnavailableError, ReportgenWarning
from reportgen.metrics.catalogue import METRICS, Metric
from reportgen.metrics.formula import NAME, expanded
from reportgen.render.assets import vega_specs
from reportgen.render.charts.data import INPUTS
from reportgen.render.charts.drawing import draw
from reportgen.render.charts.inputs import Inputs
from reportgen.render.charts.renderer import Renderer, RendererError
from reportgen.render.view import View
from reportgen.text import formats

T = TypeVar("T", bound=Hashable)
WRAPPER = Markup('<div class="chart" data-chart="{}" role="img" aria-label="{}"{}>{}</div>')
NO_PICTURE = '<p class="caption">No still picture of this chart could be made.</p>'


class Pool(Generic[T]):
    """Numbers distinct things in order of arrival, so that the page holds each once."""

    def __init__(self) -> None:
        self._numbers: dict[T, int] = {}

    def number(self, item: T) -> int:
        return self._numbers.setdefault(item, len(self._numbers))

    def __iter__(self) -> Any:
        return iter(self._numbers)


class Pictures:
    """Charts are drawn while templates run, and put in their places afterwards."""

    def __init__(self, renderer: Renderer) -> None:
        self._painter = renderer
        self._pending: dict[bytes, Callable[[], str]] = {}
        self.lengths: Pool[tuple[str, int]] = Pool()

    def picture(self, name: str, inputs: Inputs | None, description: str, as_image: bool) -> Markup:
        """A mark that `finish` replaces. Users' text is escaped, so it can't forge one."""
        if inputs is None:
            return Markup()
        key = msgspec.json.encode([name, inputs])
        if key not in self._pending:
            self._pending[key] = draw(name, inputs, self._painter)
        number = list(self._pending).index(key)
        if as_image:
            return Markup('<img alt="{}" src="<!--image {}-->">').format(description, number)
        return Markup(f"<!--chart {number}-->")

    def fixed(self, name: str, inputs: Inputs | None, description: str, paper: bool) -> Markup:
        """A chart for a page that has no script."""
        picture = self.picture(name, inputs, description, paper)
        return WRAPPER.format(name, description, "", picture) if picture and not paper else picture

    def finish(self, page: str) -> str:
        waiting, causes = list(self._pending.values()), []

        def drawn(mark: re.Match[str]) -> str:
            try:
                svg = waiting[int(mark[2])]()
            except RendererError as error:
                if mark[1] == "image":
                    raise PdfUnavailableError(f"A PDF needs charts, but {error}.") from None
                causes.append(error)
                return NO_PICTURE
            if mark[1] == "chart":
                return svg
            return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()

        page = re.sub(r"<!--(chart|image) (\d+)-->", drawn, page)
        if causes:
            warnings.warn(
                f"The charts are left to the page's script, if it has one, because {causes[0]}.",
                ReportgenWarning,
                stacklevel=2,
            )
        return page

    def length(self, kind: str, share: float) -> str:
        """A class for a width or a left edge, since the page's policy forbids style attributes."""
        steps = round(min(max(share, 0), 1) * 400)
        self.lengths.number((kind, steps))
        return f"{kind}-{steps}"


class Stage:
    """`scopes` has the views that the pickers reach: "whole" ones, and the "explorer"'s."""

    def __init__(
        self, pictures: Pictures, scopes: dict[str, list[View]], shown: dict[str, View], paper: bool
    ) -> None:
        self.pictures, self.paper = pictures, paper
        self.scopes, self.shown = scopes, shown
        self.formulas: Pool[str] = Pool()
        self.texts: Pool[str] = Pool()
        self.tables: Pool[bytes] = Pool()
        self.signals: Pool[bytes] = Pool()
        self.parts: list[dict[str, Any]] = []
        self.charts: list[dict[str, Any]] = []

    def formula(self, text: str) -> int:
        return self.formulas.number(expanded(text))

    def live(self, formula: str, style: str = "count", **hooks: str) -> Markup:
        """A number that follows the controls. `hooks` become data- attributes; see View.value."""
        at = hooks.get("at", "now")
        view = self.shown["whole" if at == "confidence" else "explorer"]
        text = formats.show(view.value(formula, at), style)
        if self.paper:
            return escape(text)
        extra = Markup().join(Markup(' data-{}="{}"').format(*hook) for hook in hooks.items())
        return Markup('<span data-live="{}" data-style="{}"{}>{}</span>').format(
            self.formula(formula), style, extra, text
        )

    def working(self, metric: Metric) -> Markup:
        """A formula with the counts filled in: 117 / (117 + 49)."""

        def filled(name: re.Match[str]) -> str:
            return self.live(name[0], METRICS[name[0]].style if name[0] in METRICS else "count")

        return Markup(NAME.sub(filled, typeset(metric.formula)))

    def per_view(self, scope: str = "explorer", tag: str = "div", caller: Any = None) -> Markup:
        """A part that is written for each view, and swapped in when the reader picks that view."""
        own = str(caller(self.shown[scope])).strip()
        if self.paper or len(self.scopes[scope]) == 1:
            return Markup(own)
        texts = [
            own if view is self.shown[scope] else str(caller(view)).strip()
            for view in self.scopes[scope]
        ]
        if len(set(texts)) == 1:
            return Markup(own)
        self.parts.append({"scope": scope, "texts": [self.texts.number(text) for text in texts]})
        return Markup(f'<{tag} data-part="{len(self.parts) - 1}">{own}</{tag}>')

    def chart(
        self,
        name: str,
        description: str,
        scope: str = "explorer",
        still: bool = True,
        **options: str,
    ) -> Markup:
        """Without `still` it is drawn only by the page."""
        inputs = INPUTS[name](self.shown[scope], **options)
        picture = self.pictures.picture(name, inputs if still else None, description, self.paper)
        if self.paper:
            return picture
        every = [
            inputs if each is self.shown[scope] else INPUTS[name](each, **options)
            for each in self.scopes[scope]
        ]
        if not any(every):
            return Markup()
        self.charts.append(
            {"name": name, "scope": scope, "inputs": [self._stored(name, each) for each in every]}
        )
        attributes = Markup(f' data-number="{len(self.charts) - 1}"{"" if inputs else " hidden"}')
        return WRAPPER.format(name, description, attributes, picture)

    def _stored(self, name: str, inputs: Inputs | None) -> Any:
        if inputs is None:
            return None
        tables = {
            key: self.tables.number(msgspec.json.encode(table))
            for key, table in inputs.datasets.items()
        }
        return [tables, self.signals.number(msgspec.json.encode(inputs.signals))]

    def chart_specs(self) -> dict[str, Any]:
        specs = {chart["name"]: vega_specs()[chart["name"]] for chart in self.charts}
        return {
            name: {
                "spec": spec,
                "pointer": {
                    axis: self.formula(f)
                    for axis, f in (spec["usermeta"].get("pointer") or {}).items()
                },
            }
            for name, spec in specs.items()
        }


def typeset(formula: str) -> str:
    signs = {
        " * ": " \N{MULTIPLICATION SIGN} ",
        " - ": " \N{MINUS SIGN} ",
        "sqrt": "\N{SQUARE ROOT}",
    }
    return re.sub("|".join(map(re.escape, signs)), lambda sign: signs[sign[0]], formula)
