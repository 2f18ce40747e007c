"""What templates can ask for beyond plain values: live numbers, rows and parts by view, and charts.

Python writes the page as it first appears. Each request here also leaves what the script needs to
rewrite that piece from the report's own data, so no other view is stored as HTML.
"""

import contextlib
import re
from collections.abc import Callable, Hashable, Iterator
from typing import Any, Generic, TypeVar

import msgspec
from markupsafe import Markup, escape

from reportgen.metrics.catalogue import METRICS, Metric
from reportgen.metrics.formula import NAME, expanded
from reportgen.render.charts.data import INPUTS
from reportgen.render.charts.inputs import Inputs
from reportgen.render.page import readings
from reportgen.render.page.pictures import WRAPPER, Pictures
from reportgen.render.page.readings import Reading
from reportgen.render.view import View
from reportgen.text import formats

T = TypeVar("T", bound=Hashable)


class Pool(Generic[T]):
    """Numbers distinct things in order of arrival, so that the page holds each once."""

    def __init__(self) -> None:
        self._numbers: dict[T, int] = {}

    def number(self, item: T) -> int:
        return self._numbers.setdefault(item, len(self._numbers))

    def __iter__(self) -> Iterator[T]:
        return iter(self._numbers)


class Stage:
    """`scopes` has the views that the pickers reach, and `shown` the first on display of each.

    A scope is by "model", by "source", by both ("whole"), or by class as well ("explorer").
    """

    def __init__(
        self, pictures: Pictures, scopes: dict[str, list[View]], shown: dict[str, View], paper: bool
    ) -> None:
        self.pictures, self.paper = pictures, paper
        self.scopes, self.shown = scopes, shown
        report = shown["whole"].evaluation
        used = {
            "review": any(v.result.review for v in (*scopes["whole"], *scopes["explorer"])),
            "folds": any(view.folds for view in scopes["whole"]),
            "labels": bool(report.labels),
        }
        # Each has a script and a stylesheet that only a page with the feature holds.
        self.features = pictures.features = [name for name in used if used[name]]
        # What a number is read from: the threshold on display, except within `of` or `rows`.
        self.reading = readings.now(shown["explorer"])
        self.formulas: Pool[str] = Pool()
        self.texts: Pool[str] = Pool()
        self.frames: Pool[bytes] = Pool()
        self.labels: Pool[bytes] = Pool()
        self.lists: Pool[bytes] = Pool()
        self.parts: list[dict[str, Any]] = []
        self.tables: list[dict[str, Any]] = []
        self.charts: list[dict[str, Any]] = []

    def formula(self, text: str) -> int:
        """The formula's place in the script's list."""
        return self.formulas.number(expanded(text))

    def bound(self, text: str, **attributes: object) -> Markup:
        """Text that the script rewrites. templates/page/cells.js says by which data- attributes."""
        if self.paper:
            return escape(text)
        return Markup("<span{}>{}</span>").format(_attributes(attributes), text)

    def live(self, formula: str, style: str = "count", **hooks: str) -> Markup:
        """A number that follows the controls."""
        text = formats.show(self.reading.value(formula), style)
        return self.bound(text, live=self.formula(formula), style=style, **hooks)

    def value(self, key: str) -> Markup:
        """A metric. data-metric, which is promised, marks only the chosen model's and segments'."""
        hook = "metric" if re.match("now|amounts|segment:", self.reading.of) else "value"
        text = formats.show(self.reading.estimate(key).value, METRICS[key].style)
        return self.bound(text, **{hook: key})

    def interval(self, key: str, explained: bool = False) -> Markup:
        """A metric's interval. If `explained`, it says instead why the metric is undefined."""
        found = self.reading.estimate(key)
        text = formats.span(found.low, found.high, METRICS[key].style)
        if explained and found.value is None and found.reason:
            text = f"undefined: {found.reason}"
        return self.bound(text, **{"interval" if explained else "range": key})

    def label(self, name: str) -> Markup:
        """One of the texts of the row that is being written."""
        return self.bound(self.reading.texts.get(name, ""), label=name)

    def working(self, metric: Metric) -> Markup:
        """A formula with the counts filled in: 117 / (117 + 49)."""

        def filled(name: re.Match[str]) -> str:
            return self.live(name[0], METRICS[name[0]].style if name[0] in METRICS else "count")

        return Markup(NAME.sub(filled, typeset(metric.formula)))

    @contextlib.contextmanager
    def _reading_from(self, reading: Reading) -> Iterator[None]:
        outer, self.reading = self.reading, reading
        yield
        self.reading = outer

    def of(self, reading: Reading, tag: str = "span", kind: str = "", caller: Any = None) -> Markup:
        """An element whose numbers are read from something other than the threshold on display."""
        with self._reading_from(reading):
            start = Markup(' class="{}"').format(kind) if kind else ""
            start += _attributes({"of": reading.of, "segment": reading.texts.get("segment")})
            return Markup("<{0}{1}>{2}</{0}>").format(tag, start, caller().strip())

    def rows(
        self,
        make: Callable[..., list[Reading]],
        *given: Any,
        scope: str,
        most: int | None = None,
        caller: Any = None,
    ) -> Markup:
        """A table's body, whose rows `make` lists for a view. The caller writes one row's cells.

        The rows after the first `most` are left for the script to write when they are asked for.
        """
        shown = self.shown[scope]
        own = make(shown, *given)
        here = {f"model:{shown.model_number}", f"source:{shown.source_number}"}
        rows = [
            self.of(each, "tr", f"{each.kind} own" if each.of in here else each.kind, caller)
            for each in own[:most]
        ]
        if self.paper:
            return Markup("<tbody>{}</tbody>").format(Markup().join(rows))
        lists = [
            self._listed(own if view is shown else make(view, *given))
            for view in self.scopes[scope]
        ]
        self.tables.append({"scope": scope, "lists": lists, "most": most})
        # The script copies the first row, so there must be one.
        rows = rows or [Markup("<tr hidden>{}</tr>").format(caller())]
        return Markup('<tbody data-rows="{}">{}</tbody>').format(
            len(self.tables) - 1, Markup("\n").join(rows)
        )

    def _listed(self, rows: list[Reading]) -> int:
        encode = msgspec.json.encode
        labels = (encode({"kind": row.kind, "texts": row.texts}) for row in rows)
        numbers = map(self.labels.number, labels)
        return self.lists.number(encode([(row.of, next(numbers)) for row in rows]))

    def per_view(self, scope: str = "explorer", tag: str = "span", caller: Any = None) -> Markup:
        """Words that are written for each view, and swapped in when the reader picks that view."""
        own = str(caller(self.shown[scope])).strip()
        views = [] if self.paper else self.scopes[scope]
        texts = [own if view is self.shown[scope] else str(caller(view)).strip() for view in views]
        if len(set(texts)) <= 1:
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
        """A chart that follows the controls. Without `still` it is drawn only by the page."""
        inputs = INPUTS[name](self.shown[scope], **options)
        picture = self.pictures.picture(name, inputs if still else None, description, self.paper)
        if self.paper:
            return picture
        frames = self.frames_of(lambda view: INPUTS[name].frame(view, **options), scope)
        if set(frames) <= {None}:
            return Markup()
        self.charts.append({"name": name, "scope": scope, "frames": frames})
        attributes = Markup(f' data-number="{len(self.charts) - 1}"{"" if inputs else " hidden"}')
        return WRAPPER.format(name, description, attributes, picture)

    def frames_of(self, make: Callable[[View], Inputs | None], scope: str) -> list[int | None]:
        """For each of a scope's views, the place of its frame in the script's list."""
        frames, encode = map(make, self.scopes[scope]), msgspec.json.encode
        return [self.frames.number(encode(frame)) if frame else None for frame in frames]


def _attributes(values: dict[str, object]) -> Markup:
    given = ((name.replace("_", "-"), each) for name, each in values.items() if each is not None)
    return Markup().join(Markup(' data-{}="{}"').format(*pair) for pair in given)


def typeset(formula: str) -> str:
    """A formula with the signs that print has."""
    signs = {
        " * ": " \N{MULTIPLICATION SIGN} ",
        " - ": " \N{MINUS SIGN} ",
        "sqrt": "\N{SQUARE ROOT}",
    }
    return re.sub("|".join(map(re.escape, signs)), lambda sign: signs[sign[0]], formula)
