"""Two results paired without their rows, from the sums of the groups that the cases were dealt to.

On the same cases, each group's sum moves with its counterpart, and the variance of a change is
that of their differences. This loads no NumPy.
"""

import math
import statistics
from typing import NamedTuple

import msgspec

from reportgen.document import Difference, Evaluation, GroupSums, Pairing, Result, Sums
from reportgen.document.variables import variables_of
from reportgen.findings.words import size_of
from reportgen.metrics.catalogue import METRICS, WITH_REVIEW
from reportgen.metrics.formula import calculate_one
from reportgen.stats.differences import grouped_difference, normal_critical
from reportgen.stats.intervals.student import student_critical

# The classes' sums are rounded, so even the same cases correlate a little short of 1.
SAME_CASES = 0.9995
# Cases count as shared if unrelated ones would agree as well once in 200 times.
SURE = 0.99
NEEDS_ID = "Build both with an id, the column that names a case, for the sharper paired test."
# Why two results count as independent samples.
REASONS = {
    "no_sums": "one of them has no group sums",
    "other_keys": "one names its cases by {old} and the other by {new}",
    "sorted": "rows that are sorted by score can't be matched by position",
    "other_cases": "their cases do not match by {new}",
}


class Side(NamedTuple):
    """A result, and the report that it is from."""

    report: Evaluation
    result: Result


class Influence(NamedTuple):
    """What each group adds to a figure, and how far one more unit could move it."""

    sums: list[float]
    unit: float


def pairing(old: Side, new: Side) -> Pairing:
    """How far two results are of the same cases."""
    before, after = old.result.group_sums, new.result.group_sums
    if before is None or after is None:
        return _independent("no_sums")
    if before.by != after.by:
        return _independent("other_keys", before, after)
    if (before.is_sorted or after.is_sorted) and old.report is not new.report:
        return _independent("sorted")
    groups = min(before.groups, after.groups)
    one, other = (_folded(each.sums["classes"], groups) for each in (before, after))
    varies = len(set(one)) > 1 and len(set(other)) > 1
    shared = statistics.correlation(one, other) if varies else 0
    if shared >= SAME_CASES and _sizes(old.result) == _sizes(new.result):
        return Pairing(after.by, 1, groups, f"The two are paired by {after.by}, on the same cases.")
    critical = student_critical(normal_critical(SURE), groups - 2)
    # Two tables of counts may list the same patterns, and yet count other cases.
    if (
        before.is_counted
        or after.is_counted
        or shared <= critical / math.hypot(critical, math.sqrt(groups - 2))
    ):
        return _independent("other_cases", before, after)
    shared = min(round(shared, 1), 0.9)
    text = f"The two are partly paired by {after.by}: roughly {shared:.0%} of their cases match."
    return Pairing(after.by, shared, groups, text)


def _independent(
    reason: str, old: GroupSums | None = None, new: GroupSums | None = None
) -> Pairing:
    why = REASONS[reason].format(old=old and old.by, new=new and new.by)
    return Pairing(None, 0, 0, f"The two count as independent samples, since {why}.")


def _sizes(result: Result) -> list[float]:
    """The rows, and the weight of each class. Other data would hardly have the same."""
    cells = result.counts
    sizes = [cells.tp + cells.fn, cells.fp + cells.tn] if cells else []
    sizes += sorted(map(sum, result.confusion or ()))
    sizes += [own.clean, own.cells.tp + own.cells.fn] if (own := result.over_labels) else []
    return [result.rows, *(float(f"{each:.9g}") for each in sizes)]


def advice(old: Side, new: Side) -> list[str]:
    """That --id would pair the two, if they seem to hold the same cases in another order."""
    before, after = old.result.group_sums, new.result.group_sums
    if not (before and after and "position" in (before.by, after.by)):
        return []
    is_alike = _sizes(old.result) == _sizes(new.result) and "cluster" not in (before.by, after.by)
    if not is_alike or pairing(old, new).shared == 1:
        return []
    return [f"Both reports seem to hold the same cases, but could not be matched. {NEEDS_ID}"]


def difference(
    old: Side, new: Side, key: str, groups: int, rows: float | None
) -> Difference | None:
    """The paired change in a metric, if both sides have its sums. A payoff is for so many `rows`,
    or else for the result's own."""
    before, after = (_influence(side, key, groups, rows) for side in (old, new))
    was, now = (side.result.metrics[key].value for side in (old, new))
    if before is None or after is None or was is None or now is None:
        return None
    changes = [a - b for a, b in zip(after.sums, before.sums, strict=True)]
    lowest, highest = METRICS[key].bounds
    unit = max(before.unit, after.unit)
    return grouped_difference(now - was, changes, unit, highest - lowest, new.report.level)


def _folded(own: Sums, groups: int) -> list[int]:
    return [sum(own.values[at::groups]) for at in range(groups)]


def _merged(own: Sums, groups: int) -> list[float]:
    return [own.step * each for each in _folded(own, groups)]


def _influence(side: Side, key: str, groups: int, rows: float | None) -> Influence | None:
    report, result = side
    assert result.group_sums
    key = "recall" if key == "recall_with_review" and not result.review else key
    stored, factor = result.group_sums.sums, 2 if key == "gini" else 1.0
    if key == "payoff" and rows:
        factor = rows / size_of(result)
    if own := stored.get("roc_auc" if key == "gini" else key):
        return Influence([factor * each for each in _merged(own, groups)], factor * own.unit)
    formula = METRICS[key].formula
    takes_six_cells = result.review and key in (each.key for each in WITH_REVIEW)
    if takes_six_cells or not (
        formula and METRICS[key].at_threshold and result.counts and "tp" in stored
    ):
        return None
    cells = msgspec.structs.asdict(result.counts)
    known = variables_of(report, result)
    if key == "payoff":
        formula, known["rows"] = "payoff / n * rows", rows or sum(cells.values())
    slopes, value = {}, calculate_one(formula, known)
    for cell, count in cells.items():
        nudge = 1e-6 * max(count, stored[cell].step)
        nudged = calculate_one(formula, known | {cell: count + nudge})
        slopes[cell] = math.nan if value is None or nudged is None else (nudged - value) / nudge
    parts = ([slopes[cell] * each for each in _merged(stored[cell], groups)] for cell in cells)
    # A unit that the other model decides differently moves between the two cells of its class.
    unit = max(abs(slopes[a] - slopes[b]) * stored[a].unit for a, b in (("tp", "fn"), ("fp", "tn")))
    is_usable = unit > 0 and all(map(math.isfinite, slopes.values()))
    return Influence([*map(sum, zip(*parts, strict=True))], unit) if is_usable else None
