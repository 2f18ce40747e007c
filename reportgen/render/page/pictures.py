"""The still pictures of a page."""

import base64
import re
import warnings
from collections.abc import Callable

import msgspec
from markupsafe import Markup

from reportgen.errors import PdfUnavailableError, ReportgenWarning
from reportgen.render.charts.drawing import draw
from reportgen.render.charts.inputs import Inputs
from reportgen.render.charts.renderer import Renderer, RendererError

WRAPPER = Markup('<div class="chart" data-chart="{}" role="img" aria-label="{}"{}>{}</div>')
NO_PICTURE = '<p class="caption">No still picture of this chart could be made.</p>'


class Pictures:
    """Charts are drawn while templates run, and put in their places afterwards."""

    def __init__(self, renderer: Renderer) -> None:
        self._painter = renderer
        self._pending: dict[bytes, Callable[[], str]] = {}
        self.lengths: set[tuple[str, int]] = set()
        # Those of "review", "folds" and "labels" whose styles the page needs.
        self.features: list[str] = []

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
        """The page with each chart in the place of its mark."""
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
        self.lengths.add((kind, steps))
        return f"{kind}-{steps}"
