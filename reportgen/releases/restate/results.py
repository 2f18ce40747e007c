"""One result, moved to another threshold in place."""

import bisect
from functools import partial

import msgspec
import numpy as np

from reportgen.document import (
    AmountCells,
    Amounts,
    BinaryResult,
    Cells,
    Estimate,
    Evaluation,
    Sweep,
)
from reportgen.metrics.catalogue import METRICS, RESTATED, odds_at
from reportgen.releases.restate.choice import Choice, place_of, safe_thresholds
from reportgen.stats.counts import Counts
from reportgen.stats.curves.ranking import FlagRule, as_compared
from reportgen.stats.curves.stored import stored_table
from reportgen.stats.curves.tuning import expected_from_sweep
from reportgen.stats.intervals.estimates import estimate, table_estimates
from reportgen.stats.intervals.tables import Table
from reportgen.tasks.amounts import NO_AMOUNT
from reportgen.tasks.binary import Scoring
from reportgen.tasks.tuned import allow_for_goal

NOT_STORED = "its amounts at this threshold are not stored"


def flagged_at(report: Evaluation, result: BinaryResult, threshold: float) -> list[float] | None:
    """The positives and the negatives that a threshold flags, if those are stored."""
    if result.sweep is None or (at := place_of(report, result, threshold)) is None:
        return None
    return [result.sweep.tp[at], result.sweep.fp[at]]


def table_of(report: Evaluation, result: BinaryResult) -> Table:
    """A whole result's table at its own threshold."""
    assert result.sweep and result.threshold is not None
    return stored_table(result.sweep, place_of(report, result, result.threshold), report)


def move_whole(report: Evaluation, result: BinaryResult, choice: Choice) -> None:
    """All that a whole source's result has at its threshold."""
    at = place_of(report, result, choice.threshold)
    assert at is not None and result.sweep
    _move(report, result, choice.threshold, at)
    result.rows_on_threshold = _rows_on(report, result, choice.threshold)
    if result.amounts:
        _move_amounts(report, result, result.amounts)
    goal = choice.goal if result.split == choice.source else None
    result.safe = safe_thresholds(report, result, goal)
    seen, scoring = table_of(report, result), _scoring(report)
    if goal and (max(seen.units) if report.sampling.clustered else sum(seen.units)) >= 2:
        at = place_of(report, result, choice.threshold) or 0
        expect = partial(expected_from_sweep, result.sweep, at, report, constants=scoring.constants)
        allow_for_goal(result, goal, seen, expect, scoring, report.model(result.model).kind)


def move_segment(report: Evaluation, result: BinaryResult, whole: BinaryResult) -> bool:
    """To the threshold of its `whole`, which has moved. False if its counts there are unknown."""
    assert whole.threshold is not None
    at = place_of(report, result, whole.threshold)
    if at is None and result.sweep:
        at = _alike(report, whole, result.sweep.threshold)
    if at is not None:
        _move(report, result, whole.threshold, at)
    return at is not None


def _scoring(report: Evaluation) -> Scoring:
    return Scoring(FlagRule.of(report), report.payoff, report.prevalence)


def _move(report: Evaluation, result: BinaryResult, threshold: float, at: int) -> None:
    sweep = result.sweep
    assert sweep
    table = stored_table(sweep, at, report)
    result.threshold, result.counts = threshold, Counts(*table.cells).cells()
    if own := result.group_sums:  # all but the cells' sums hold at any threshold
        own.sums = {k: each for k, each in own.sums.items() if k not in Cells.__struct_fields__}
    if result.row_counts:
        tp, fp = sweep.tp_rows, sweep.fp_rows
        result.row_counts = (
            Counts.flagging(tp, fp, max(tp), max(fp))[at].cells() if tp and fp else None
        )
    known = (METRICS[key] for key in result.metrics if key in METRICS)
    moving = [each for each in known if each.formula and each.at_threshold]
    odds = {"odds": odds_at(threshold, report.model(result.model).kind)}
    # A metric of a later version may rest on the threshold too.
    result.metrics = {key: each for key, each in result.metrics.items() if key in METRICS}
    result.metrics |= table_estimates(moving, table, {**_scoring(report).constants, **odds})
    if result.restated and report.prevalence:
        result.restated = table_estimates(RESTATED, table, {"base_rate": report.prevalence})
    _store(sweep, threshold, at)


def _store(sweep: Sweep, threshold: float, at: int) -> None:
    """A result's own threshold is always in its sweep. This one has the counts at `at`."""
    if sweep.scores is not None:
        sweep.threshold[at] = threshold
    if threshold in sweep.threshold:
        return
    place = bisect.bisect(sweep.threshold, threshold)
    columns = {name: getattr(sweep, name) for name in sweep.__struct_fields__}
    old = columns.pop("preferred") or []
    for column in (*columns.values(), *(sweep.products or {}).values()):
        if isinstance(column, list):
            column.insert(place, column[at])
    sweep.threshold[place] = threshold
    # Beyond either end, a goal should still lead to the end itself.
    is_beyond = place in (0, len(sweep.threshold) - 1)
    sweep.preferred = sorted({k + (k >= place) for k in old + [at] * is_beyond}) or None


def _rows_on(report: Evaluation, result: BinaryResult, threshold: float) -> int | None:
    """Known only where the scores are listed, and the rows with them."""
    sweep = result.sweep
    assert sweep
    if sweep.scores is None or result.rows_on_threshold is None:
        return None
    precision = np.float32 if report.model(result.model).single_precision else float
    rows = np.abs(np.diff(np.add(sweep.tp_rows or sweep.tp, sweep.fp_rows or sweep.fp)))
    return int(rows[np.equal(sweep.scores, float(as_compared(threshold, precision)))].sum())


def _alike(report: Evaluation, whole: BinaryResult, thresholds: list[float]) -> int | None:
    """The place of one that flags the same rows as the whole's own, and so those of any part."""
    assert whole.threshold is not None
    own = flagged_at(report, whole, whole.threshold)
    after = bisect.bisect_left(thresholds, whole.threshold)
    near = (at for at in (after, after - 1) if 0 <= at < len(thresholds))
    return next((at for at in near if flagged_at(report, whole, thresholds[at]) == own), None)


def _move_amounts(report: Evaluation, result: BinaryResult, amounts: Amounts) -> None:
    sweep, cells = amounts.sweep, dict.fromkeys(AmountCells.__struct_fields__)
    amounts.caught = Estimate(None, None, None, NOT_STORED)
    if sweep and (at := _alike(report, result, sweep.threshold)) is not None:
        for flagged, other in (("tp", "fn"), ("fp", "tn")):
            if column := getattr(sweep, flagged):
                # Refunds can make another place's sum the largest.
                total = column[-1 if report.lower_is_positive else 0]
                cells |= {flagged: column[at], other: total - column[at]}
        if sweep.tp:
            share = float(Counts(cells["tp"], 0, cells["fn"], 0).value("recall"))
            low, high = np.array([sweep.low[at], sweep.high[at]], float)
            amounts.caught = estimate(share, (low, high), NO_AMOUNT)
    amounts.cells = amounts.cells and msgspec.convert(cells, AmountCells)
    if "amount_caught" in result.metrics:
        result.metrics["amount_caught"] = amounts.caught
