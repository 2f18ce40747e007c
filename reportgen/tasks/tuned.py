"""A result whose threshold was tuned on its own rows: what to expect, and intervals that allow."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from reportgen.document import BinaryResult, Estimate, MultilabelResult, ScoreKind
from reportgen.document.variables import gain_variables
from reportgen.metrics.catalogue import (
    METRICS,
    NET_BENEFIT,
    PAYOFF_WITH_REVIEW,
    RESTATED,
    REVIEW_RATE,
    odds_at,
)
from reportgen.metrics.goals import MIRRORS, Goal
from reportgen.stats.counts import Counts
from reportgen.stats.curves.tuning import expected_counts
from reportgen.stats.intervals.flattery import allow, cautious_table, expected_cells, note_expected
from reportgen.stats.intervals.tables import Table
from reportgen.tasks.binary import Binary, Scoring


def allow_for_tuning(result: BinaryResult, analysis: Binary, goal: Goal, corner: int) -> None:
    """Add `expected` to each figure at the threshold, and move its unfavourable end to match."""
    curve, tables, scoring = analysis.curve, analysis.limits.tables, analysis.scoring

    def expect(goal: Goal) -> Counts:
        return expected_counts(curve, tables, goal, corner, scoring.constants)

    if analysis.tally.design.units >= 2:
        seen = tables.at(curve.cuts.pick(corner))
        allow_for_goal(result, goal, seen, expect, scoring, analysis.model.kind)


def allow_for_goal(
    result: BinaryResult,
    goal: Goal,
    seen: Table,
    expect: Callable[[Goal], Counts],
    scoring: Scoring,
    kind: ScoreKind,
) -> None:
    """The same without rows: `seen` is the result's table, and `expect` cross-validates a goal."""
    settled = set()
    if goal.end and goal.limited:
        # The interval's end chose the threshold, so it stands. On nine tenths, the goal becomes
        # a plain limit with the margin that the end needed on all the rows.
        key, own = goal.limited.key, result.metrics[goal.limited.key]
        settled = {key, *(name for pair in MIRRORS.items() if key in pair for name in pair)}
        margin = (own.value or 0) - getattr(own, goal.end)
        goal = replace(goal, limit=goal.limit + margin, end=None)
    expected = expect(goal)
    cautious = cautious_table(seen, expected)
    allow(result.metrics, scoring.metrics, scoring.constants, expected, cautious, settled)
    if "net_benefit" in result.metrics and result.threshold is not None:
        odds = {"odds": odds_at(result.threshold, kind)}
        allow(result.metrics, [NET_BENEFIT], odds, expected, cautious, set())
    if result.restated and scoring.prevalence:
        at_rate = {"base_rate": scoring.prevalence}
        allow(result.restated, RESTATED, at_rate, expected, cautious, set())
    if result.amounts:
        _follow(result.amounts.caught, result.metrics["recall"])


def _follow(caught: Estimate, recall: Estimate) -> None:
    """Goals know nothing of amounts, so the share caught is flattered as much as recall is."""
    if caught.value is None or not 0 <= caught.value <= 1:
        return
    if recall.value and recall.expected is not None:
        factor = recall.expected / recall.value
        caught.expected = min(caught.value * factor, 1.0)
        caught.low = caught.low and caught.low * min(factor, 1)


def allow_in_review(result: BinaryResult, passed: BinaryResult, scoring: Scoring) -> None:
    """A band's figures, where a threshold was tuned. `passed` is the result at that for review."""
    if (recall := passed.metrics["recall"]).expected is not None:
        result.metrics["recall_with_review"] = recall
    elif all(result.metrics[key].expected is None for key in ("recall", "fpr")):
        return
    low = expected_cells(passed)
    known = gain_variables(scoring.payoff, scoring.review or 0)
    known |= {"review_tp": low.tp, "review_fp": low.fp}
    for metric in (REVIEW_RATE, PAYOFF_WITH_REVIEW):
        if found := result.metrics.get(metric.key):
            note_expected(found, metric, float(expected_cells(result).value(metric.formula, known)))


def allow_over_labels(whole: MultilabelResult, labels: list[BinaryResult]) -> None:
    """Figures over labels whose thresholds were tuned on these rows, from what each expects."""
    if all(each.metrics["recall"].expected is None for each in labels):
        return
    tables = Counts(*np.array([expected_cells(each).in_order() for each in labels]).T)
    total, seen, found = (
        Counts(*tables.in_order().sum(axis=1)),
        whole.over_labels.cells,
        whole.metrics,
    )
    f1 = tables.value("f1")
    expected = {f"{key}_micro": float(total.value(key)) for key in ("f1", "recall", "precision")}
    expected["f1_macro"] = float(f1[~np.isnan(f1)].mean())
    expected["hamming_loss"] = 1 - float(total.value("accuracy"))
    # The rows with a mistake, and those with a false alarm, grow as those mistakes do.
    wrong = (total.fp + total.fn) / (seen.fp + seen.fn) if seen.fp + seen.fn else math.nan
    expected["subset_accuracy"] = 1 - (1 - (found["subset_accuracy"].value or 0)) * wrong
    alarms = total.fp / seen.fp if seen.fp else math.nan
    expected["any_false_alarm"] = (found["any_false_alarm"].value or 0) * alarms
    for key, value in expected.items():
        note_expected(found[key], METRICS[key], float(value))
