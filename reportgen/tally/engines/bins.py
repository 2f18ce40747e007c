"""Scores as the engine computes them, and the expressions that cut them into bins."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import narwhals as nw
import numpy as np

from reportgen.inputs.infer.ranges import without_rounding_error
from reportgen.inputs.multilabel.matching import places_among
from reportgen.inputs.predictions import Scores
from reportgen.settings.options import Settings
from reportgen.stats.curves.ranking import FlagRule, as_compared
from reportgen.stats.decimals import round_grid
from reportgen.tally.engines.cells import Cells
from reportgen.tally.engines.frames import collect

# The default thresholds of the kinds of score.
USUAL_EDGES = (0.0, 0.5, 50.0)
TINY = 1e-300


@dataclass(frozen=True)
class Score:
    """One column of scores, whose `values` lie from `least` to `greatest`."""

    values: Any
    precision: Any
    least: float
    greatest: float
    # The typical distance from 0, for scores that do not lie within 0..1.
    size: float | None

    def scaled(self) -> Any:
        """As log odds or a logarithm, so that tiny scores keep their resolution."""
        score, size = self.values, self.size
        if size is None:
            return (score.clip(TINY) / (1 - score).clip(TINY)).log()
        return ((score.clip(0) / size + 1) / ((0 - score).clip(0) / size + 1)).log()

    def bins(self, fineness: float, steps: int, edges: Iterable[float]) -> list[Any]:
        """Expressions that each change only as the score rises. Together they make a bin.

        There are `fineness` bins to a unit of `scaled`. Each of the `edges`, and of about `steps`
        round values, lies between bins or alone in one, so that its counts can be stored.
        """
        least, greatest = (0, 1) if self.size is None else (self.least, self.greatest)
        grid = round_grid(least, greatest, steps)
        in_steps = self.values * float(f"{1 / (grid[1] - grid[0]) if len(grid) > 1 else 1:.3g}")
        sides = (self.zone(edges, FlagRule(inclusive)) for inclusive in (False, True))
        parts = (self.scaled() * fineness).floor(), in_steps.floor() + in_steps.ceil()
        return [*parts, next(sides) + next(sides)]

    def zone(self, thresholds: Iterable[float], rule: FlagRule) -> Any:
        """A number that changes wherever a threshold's decision does, by a binary search."""
        edges = np.unique(as_compared(list(thresholds), self.precision)).astype(float)
        edges = edges[(edges >= self.least) & (edges <= self.greatest)].tolist()

        def search(low: int, high: int) -> Any:
            if low == high:
                return nw.lit(low)
            edge = edges[middle := (low + high) // 2]
            above = self.values > edge if rule.ties_count_as_lower else self.values >= edge
            return nw.when(above).then(search(middle + 1, high)).otherwise(search(low, middle))

        return search(0, len(edges)) if edges else self.values.is_null().cast(nw.Int32)


def given_edges(settings: Settings) -> list[float]:
    """Every number that may be a threshold."""
    given = (*settings.threshold, *settings.review)
    numbers = (each for own in given for each in (own.number, own.on_percent))
    return sorted({*USUAL_EDGES, *(each for each in numbers if each is not None)})


def scores_of(cells: Cells, model: Scores) -> list[Score]:
    """A model's one column, or those of its classes or labels in order, as they were read."""
    columns, about = cells.columns, cells.rows.description
    if not (own := columns.scores.get(model.name)):
        return []
    assert model.values is not None
    names, is_many = list(own.values()), cells.rows.label.dtype != bool
    if "" not in own:
        wanted: Sequence[str] = about.labels or about.classes[not is_many :]
        names = [names[at] for at in places_among(list(wanted), list(own), as_they_are=True)]
    declared, precision = columns.settings.score_is, model.values.dtype
    top, raw = 100 if declared == "percent" else 1, np.array(cells.range_of(names))
    ends = without_rounding_error(raw, top, declared not in (None, "rank"))
    values = list(map(columns.number, names))
    if declared == "logit":
        ends = raw
    elif ends is not raw:
        values = [each.clip(0.0, float(top)) for each in values]
    if is_many and top > 1:
        single = nw.Float32 if precision == np.float32 else nw.Float64
        values = [(each / float(top)).cast(single).cast(nw.Float64) for each in values]
        ends = (ends / top).astype(precision)
    least, greatest, size = float(ends[0]), float(ends[1]), None
    if least < 0 or greatest > 1:
        first = values[0].abs()
        logarithm = nw.when((first > 0) & first.is_finite()).then(first.clip(TINY).log())
        mean = collect(cells.frame.select(size=logarithm.mean())).column(0)[0].as_py()
        size = float(f"{np.exp(mean or 0):.2g}")  # rounded, since sums vary with their order
    # Rows that are left out may hold anything, and must not stop the query.
    bounded = [nw.when(each.is_between(least, greatest)).then(each) for each in values]
    is_clean = len(cells.kept) == cells.table.num_rows
    return [
        Score(each, precision, least, greatest, size) for each in (values if is_clean else bounded)
    ]
