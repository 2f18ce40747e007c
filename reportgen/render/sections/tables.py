"""The rows of tables that take more than a loop to make."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from reportgen.document import Decision, Estimate, Result
from reportgen.findings.words import POOLED
from reportgen.metrics.catalogue import METRICS
from reportgen.metrics.goals import USUAL_LIMITS, Goal, suggested_goals
from reportgen.render.text.threshold_sentences import own_limit, safe_for, shortfall
from reportgen.render.view import View
from reportgen.stats.arrays import Floats
from reportgen.stats.counts import Counts
from reportgen.stats.curves.optima import best_table
from reportgen.stats.curves.sweep import locate, preferred, sweep_counts
from reportgen.stats.decimals import decade_grid, round_grid
from reportgen.text import formats

# Where the page's goal finder starts each limit.
STARTS = USUAL_LIMITS | {"fpr": 0.05, "specificity": 0.95, "fnr": 0.1, "npv": 0.95}
MOST_CLASSES_SHOWN = 12


@dataclass(frozen=True)
class Row:
    """The counts at one threshold."""

    threshold: float | None
    counts: Counts
    own: bool = False
    reason: str = ""
    # Under a limit: the row that makes it hold on new data, or why there is none.
    safe: "Row | str | None" = None

    def value(self, formula: str, constants: dict[str, float] | None = None) -> float:
        return float(self.counts.value(formula, constants))


def best_row(view: View, goal: Goal) -> Row | None:
    sweep = view.result.sweep
    assert sweep
    counts = sweep_counts(sweep)
    if (at := best_table(goal, counts, view.constants)) is None:
        return None
    words = goal.in_words.removeprefix("the ")
    row = Row(
        sweep.threshold[preferred(sweep, at)], counts[at], reason=words[0].upper() + words[1:]
    )
    return _with_safe(row, view, goal)


def _with_safe(row: Row, view: View, goal: Goal) -> Row:
    if not (safe := goal.limited and safe_for(view, goal)):
        return row
    if safe.threshold is not None and safe.counts is None:
        return replace(row, safe=f"Use {formats.exact(safe.threshold)}.")
    if safe.counts is None:
        needed = shortfall(view, safe)
        return replace(row, safe=f"No threshold is safe{needed and f': {needed}'}.")
    return replace(row, safe=Row(safe.threshold, Counts.of(safe.counts)))


def candidates(view: View) -> list[Row]:
    goals = suggested_goals(bool(view.evaluation.payoff))
    rows = [Row(view.result.threshold, view.counts, True, "This report's threshold")]
    own = own_limit(view)
    if own and own.limited and not own.end and view.model.tuned_on == view.result.split:
        reason = f"This report's: {own.limited.in_text} {own.bound}"
        rows = [_with_safe(replace(rows[0], reason=reason), view, own)]
        goals = [goal for goal in goals if goal != own]
    if predicted := view.result.as_predicted:
        rows.append(
            Row(None, Counts.of(predicted.counts), reason="The predicted classes in the data")
        )
    return rows + [row for goal in goals if (row := best_row(view, goal))]


def limit_options(view: View) -> dict[str, list[tuple[str, int, str]]]:
    """The goal finder's groups of limits, each as its value, its first percentage and its text."""
    sweep, sampling = view.result.sweep, view.evaluation.sampling
    assert sweep
    plain, safe = [], []
    for key, limit in STARTS.items():
        goal, name = Goal.limiting(key).holding(), METRICS[key].name
        side = "at least" if goal.at_least else "at most"
        plain.append((key, round(limit * 100), f"{name} {side}"))
        safe.append((f"{key}.{goal.end}", round(limit * 100), f"{name} safely {side}"))
    if sweep.products is None and (sampling.weighted or sampling.clustered):
        return {"Meet a limit": plain}
    return {"Meet a limit": plain, "Meet a limit that holds on new data": safe}


def has_expected(results: list[Result]) -> bool:
    return any(each.expected is not None for result in results for each in result.metrics.values())


def sweep_rows(view: View, steps: int) -> list[Row]:
    """Round thresholds at which the counts are known, and the report's own."""
    sweep, histogram = view.result.sweep or view.result.confidence, view.result.histogram
    assert sweep
    low, high = (
        (histogram.start[0], histogram.end[-1])
        if histogram
        else (sweep.threshold[0], sweep.threshold[-1])
    )
    if histogram and histogram.linear_below and low >= 0:
        grid = decade_grid(histogram.linear_below, high, (10, 20, 50) if steps > 10 else (10, 30))
    else:
        grid = round_grid(low, high, steps)
    counts = sweep_counts(sweep)
    rows: dict[tuple[float, float], Row] = {}
    for threshold in grid.tolist():
        at, exact = locate(sweep, threshold, view.rule, view.model.single_precision)
        # One row for each distinct outcome is enough.
        rows.setdefault(
            (sweep.tp[at], sweep.fp[at]),
            Row(threshold if exact else sweep.threshold[at], counts[at]),
        )
    if view.result.threshold is not None:
        at = view.own_cut
        rows[sweep.tp[at], sweep.fp[at]] = Row(view.result.threshold, counts[at], own=True)
    return sorted(rows.values(), key=lambda row: row.threshold or 0)


class Band(NamedTuple):
    bound: float
    previous_bound: float | None
    size: float
    positives: float
    rate: float
    captured: float
    lift: float
    cumulative_lift: float


def decile_rows(view: View) -> list[Band]:
    deciles = view.result.deciles
    assert deciles
    positives, negatives = np.array(deciles.positives), np.array(deciles.negatives)
    totals = positives.sum(), negatives.sum()
    own, so_far = (
        Counts.flagging(positives, negatives, *totals),
        Counts.flagging(positives.cumsum(), negatives.cumsum(), *totals),
    )
    columns = (
        own.value("flagged"),
        positives,
        own.value("precision"),
        so_far.value("recall"),
        own.value("lift"),
        so_far.value("lift"),
    )
    bounds = zip(deciles.threshold, [None, *deciles.threshold], strict=False)
    return [Band(*pair, *map(float, cells)) for pair, *cells in zip(bounds, *columns, strict=True)]


class ClassRow(NamedTuple):
    number: int
    name: str
    size: float
    own: Decision
    roc_auc: Estimate | None


def class_rows(result: Result) -> list[ClassRow]:
    """Every class; where they are too many to show at once, the worst first."""
    assert result.classes and result.per_class
    rows = [
        ClassRow(
            at,
            name,
            own.counts.tp + own.counts.fn,
            own,
            result.one_vs_rest[at].metrics["roc_auc"] if result.one_vs_rest else None,
        )
        for at, (name, own) in enumerate(zip(result.classes, result.per_class, strict=True))
    ]
    return sorted(rows, key=_merit) if len(rows) > MOST_CLASSES_SHOWN else rows


def _merit(row: ClassRow) -> tuple[bool, float, float]:
    return not row.size, row.own.metrics["f1"].value or 0, -row.size


class Matrix(NamedTuple):
    """With `pooled`, the last row and column stand for that many classes."""

    names: list[str]
    cells: list[list[float]]
    pooled: int
    right_in_pool: float


def confusion_shown(result: Result) -> Matrix:
    assert result.classes and result.confusion
    if len(result.classes) <= MOST_CLASSES_SHOWN:
        return Matrix(result.classes, result.confusion, 0, 0)
    worst = sorted(row.number for row in class_rows(result)[: MOST_CLASSES_SHOWN - 2])
    place = np.full(len(result.classes), len(worst))
    place[worst] = np.arange(len(worst))
    table: Floats = np.array(result.confusion)
    cells = np.zeros((len(worst) + 1,) * 2)
    np.add.at(cells, (place[:, None], place[None, :]), table)
    in_pool = place == len(worst)
    names = [*(result.classes[at] for at in worst), POOLED]
    return Matrix(names, cells.tolist(), int(in_pool.sum()), float(np.diag(table)[in_pool].sum()))


class Confusion(NamedTuple):
    actual: str
    predicted: str
    size: float
    share: float


def most_confused(result: Result, most: int) -> list[Confusion]:
    assert result.classes and result.confusion
    table = np.array(result.confusion)
    sizes = table.sum(axis=1)
    np.fill_diagonal(table, 0)
    actual, predicted = np.nonzero(table)
    largest = np.argsort(-table[actual, predicted], kind="stable")[:most]
    return [
        Confusion(
            result.classes[a], result.classes[p], float(table[a, p]), float(table[a, p] / sizes[a])
        )
        for a, p in zip(actual[largest], predicted[largest], strict=True)
    ]


def whisker_range(estimates: list[Estimate]) -> tuple[float, float]:
    """Round ends for an axis that holds these intervals."""
    ends: list[Any] = [x for e in estimates for x in (e.value, e.low, e.high) if x is not None]
    low, high = min(ends, default=0.0), max(ends, default=1.0)
    grid = round_grid(low, high, 10) if high > low else np.array([min(low, 0), max(high, 1)])
    return float(grid[0]), float(grid[-1])
