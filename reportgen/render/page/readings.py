"""What a page's numbers are read from, as it first appears.

templates/page/numbers/readings.js finds each again, by its name, under the reader's choices.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

from reportgen.document import Estimate
from reportgen.metrics.formula import calculate
from reportgen.render.view import View
from reportgen.stats.curves.sweep import sweep_counts


@dataclass
class Reading:
    """`counts` has the variables of formulas as its fields. `kind` and `texts` are a row's CSS
    classes and its words by name."""

    of: str
    view: View
    counts: Any = None
    metrics: Mapping[str, Estimate] = field(default_factory=dict)
    threshold: float | None = None
    kind: str = ""
    texts: dict[str, str] = field(default_factory=dict)
    # False for decisions that are not the model's own, and so have no review band.
    is_reviewed: bool = True

    def value(self, formula: str) -> float:
        """NaN where it is undefined, or not stored."""
        result = self.view.result
        rows = {f"{cell}_rows": size for cell, size in _fields(result.row_counts).items()}
        review = result.review.threshold if result.review else self.threshold
        given = {"rows": result.rows, "threshold": self.threshold, "review_threshold": review}
        given |= rows | _fields(self.counts)
        known = {name: value for name, value in given.items() if value is not None}
        band = {} if self.is_reviewed else {"review_tp": 0, "review_fp": 0}
        try:
            return float(calculate(formula, known | self.view.constants | band))
        except KeyError as lacking:
            if lacking.args[0] in given or self.counts is None:
                return math.nan
            raise

    def estimate(self, key: str) -> Estimate:
        """The stored one or, without its interval, what follows from the counts."""
        if key in self.metrics:
            return self.metrics[key]
        formula = self.view.metric(key).formula
        value = self.value(formula) if formula and key != "net_benefit" else math.nan
        return Estimate(None if math.isnan(value) else value, None, None)


def _fields(counts: Any) -> dict[str, Any]:
    if isinstance(counts, msgspec.Struct):
        return msgspec.structs.asdict(counts)
    return counts if isinstance(counts, dict) else vars(counts) if counts else {}


def now(view: View, of: str = "now", kind: str = "", **texts: str) -> Reading:
    """A result at its own threshold."""
    result = view.result
    return Reading(of, view, result.counts, result.metrics, result.threshold, kind, texts)


def model(view: View, number: int, of: str = "", kind: str = "", **texts: str) -> Reading:
    """Another model on the view's source."""
    report = view.evaluation
    other = View(report, report.result(report.models[number].name, view.result.split))
    return now(other, of or f"model:{number}", kind, **texts)


def at_cut(view: View, cut: int, of: str, threshold: float | None = None, **more: Any) -> Reading:
    """One of the stored thresholds: of the score or, with many classes, of the confidence."""
    sweep = view.result.sweep or view.result.confidence
    assert sweep
    threshold = sweep.threshold[cut] if threshold is None else threshold
    counts = view.once(lambda _: sweep_counts(sweep), "counts")[cut]
    return Reading(of.format(threshold), view, counts, {}, threshold, **more)


def best(view: View) -> Reading:
    """Where the payoff is highest."""
    return at_cut(view, view.best_cut, "best")


def confidence(view: View) -> Reading:
    """The answers that reach the report's own confidence."""
    return at_cut(view, view.own_cut, "confidence", view.result.threshold)


def trivial(view: View) -> Reading:
    """Always predicting the larger class."""
    return Reading("trivial", view, view.trivial, is_reviewed=False)


def amounts(view: View) -> Reading:
    """The amount in each cell, in place of its count."""
    found = view.result.amounts
    assert found
    metrics = {"amount_caught": found.caught}
    return Reading("amounts", view, found.cells, metrics, view.result.threshold)


def changes(view: View, challenger: int) -> list[Reading]:
    """The decisions that differ from the baseline's: as the report has them, and at equal flags."""
    report = view.evaluation
    found = report.comparison(report.models[challenger].name, view.result.split)
    if found is None or found.changes is None:
        return []
    equal = found.equal_flagged
    more = [Reading("equal", view, equal.changes, {}, equal.threshold)] if equal else []
    return [Reading("changes", view, found.changes), *more]
