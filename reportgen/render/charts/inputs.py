"""What fills a chart's definition, and the pieces that all kinds of chart need for it."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.document import Sweep
from reportgen.render.view import View
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.curves.sweep import sweep_counts
from reportgen.stats.decimals import decade_grid, round_grid

POINTS = 320  # of a curve
Table = dict[str, list[Any]]


@dataclass(frozen=True)
class Inputs:
    """Datasets are stored by column, which is shorter in the page."""

    datasets: dict[str, Table]
    signals: dict[str, Any]


@dataclass(frozen=True)
class Maker:
    """A chart's inputs from a view, in two parts.

    The `frame`, such as the axes, is stored in the page for each view, and is None where there is
    nothing to draw. The `content` is made only for a still picture: the page's script takes the
    same from the report.
    """

    frame: Callable[..., Inputs | None]
    content: Callable[[View], Inputs] = lambda view: Inputs({}, {"colour": view.colour})

    def __call__(self, view: View, **options: str) -> Inputs | None:
        if (frame := self.frame(view, **options)) is None:
            return None
        content = view.once(self.content)
        return Inputs(frame.datasets | content.datasets, content.signals | frame.signals)


def table_of(names: str, rows: Iterable[Sequence[Any]]) -> Table:
    """Rows as columns, which `names` lists with spaces between."""
    columns = list(zip(*rows, strict=True)) or [()] * len(names.split())
    return {name: list(column) for name, column in zip(names.split(), columns, strict=True)}


def columns_of(stored: Any, names: str) -> Table:
    """Some columns of one of the report's tables."""
    return {name: getattr(stored, name) for name in names.split()}


def rows_of(table: Table) -> list[dict[str, Any]]:
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


def short(*values: Any) -> list[float | None]:
    """Enough digits to draw by."""
    return [float(f"{v:.5g}") if v is not None and math.isfinite(v) else None for v in values]


def axis(low: float, high: float, linear_below: float | None) -> dict[str, Any]:
    """The signals of parts.score_axis."""
    reach = max(abs(low), abs(high))
    if linear_below:
        powers = decade_grid(linear_below, max(reach, linear_below), (10,))
        ticks = np.concatenate([-powers[::-1], [0], powers])
    else:
        ticks = round_grid(low, high, 6)
    return {
        "x_low": low,
        "x_high": high,
        "x_linear_below": linear_below or 1e6 * reach,
        "x_ticks": ticks[(ticks >= low) & (ticks <= high)].tolist(),
    }


def drawn_cuts(sweep: Sweep, points: int, along: Floats | None = None) -> Ints:
    """Cuts at even distances along the curves, in the order of flagging more."""
    counts = sweep_counts(sweep)
    picked = np.arange(len(sweep.threshold))
    if len(picked) > points:
        paths = [np.nan_to_num(counts.value(key)) for key in ("recall", "fpr", "precision")]
        steps = np.abs(np.diff(paths if along is None else [*paths, along])).sum(axis=0)
        distance = np.concatenate([[0], np.cumsum(steps)])
        even = np.searchsorted(distance[:-1], np.linspace(0, distance[-1], points))
        # Both ends of a long step are kept, so that no corner is cut.
        long = np.flatnonzero(steps > distance[-1] / points)
        picked = np.unique(np.concatenate([even, long, picked[[0, 1, -2, -1]]]))
    flagged = counts.value("flagged")
    return picked[::-1] if flagged[0] > flagged[-1] else picked
