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
from reportgen.document.variables import variables_of
from reportgen.metrics.catalogue import METRICS, RESTATED, WITH_REVIEW
from reportgen.releases.restate.choice import Choice, place_of, safe_thresholds
from reportgen.stats.counts import Counts
from reportgen.stats.curves.ranking import as_compared
from reportgen.stats.curves.stored import stored_table
from reportgen.stats.curves.sweep import sweep_counts
from reportgen.stats.curves.tuning import expected_from_sweep
from reportgen.stats.design import Design
from reportgen.stats.intervals.estimates import estimate
from reportgen.stats.intervals.saved import estimates_from, saved_table
from reportgen.stats.intervals.tables import Table
from reportgen.tasks.amounts import NO_AMOUNT
from reportgen.tasks.binary import Scoring
from reportgen.tasks.review import Band
from reportgen.tasks.tuned import allow_for_goal, allow_in_review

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
    seen, scoring = table_of(report, result), Scoring.of(report)
    if goal and (max(seen.units) if report.sampling.clustered else sum(seen.units)) >= 2:
        at = place_of(report, result, choice.threshold) or 0
        expect = partial(expected_from_sweep, result.sweep, at, report, constants=scoring.constants)
        allow_for_goal(result, goal, seen, expect, scoring, report.model(result.model).kind)
    if band := result.review:
        own, as_seen = result.counts, Estimate(None, None, None)
        passed = Cells(
            own.tp + band.positives,
            own.fp + band.negatives,
            own.fn - band.positives,
            own.tn - band.negatives,
        )
        rates = {"recall": result.metrics["recall_with_review"], "fpr": as_seen}
        allow_in_review(
            result, msgspec.structs.replace(result, counts=passed, metrics=rates), scoring
        )


def move_segment(report: Evaluation, result: BinaryResult, whole: BinaryResult) -> bool:
    """To the threshold of its `whole`, which has moved. False if its counts there are unknown."""
    assert whole.threshold is not None
    at = place_of(report, result, whole.threshold)
    if at is None and result.sweep:
        at = _alike(report, whole, result.sweep.threshold)
    if at is not None:
        _move(report, result, whole.threshold, at)
    return at is not None


def _move(report: Evaluation, result: BinaryResult, threshold: float, at: int) -> None:
    sweep = result.sweep
    assert sweep
    before = variables_of(report, result)
    result.threshold, result.counts = threshold, sweep_counts(sweep)[at].cells()
    if own := result.group_sums:  # only these sums do not hold at any threshold
        moved = (*Cells.__struct_fields__, "review_rate", "payoff")
        own.sums = {k: each for k, each in own.sums.items() if k not in moved}
    if result.row_counts:
        tp, fp = sweep.tp_rows, sweep.fp_rows
        result.row_counts = (
            Counts.flagging(tp, fp, max(tp), max(fp))[at].cells() if tp and fp else None
        )
    known = METRICS.among(result.metrics, has_review=bool(result.review))
    moving = [m for m in known if m.formula and m.at_threshold and m not in WITH_REVIEW]
    # A metric of a later version may rest on the threshold too.
    result.metrics = {key: each for key, each in result.metrics.items() if key in METRICS}
    _store(sweep, threshold, at)
    table, variables = saved_table(report, result), variables_of(report, result)
    constants = {k: each for k, each in variables.items() if k not in Cells.__struct_fields__}
    result.metrics |= estimates_from(moving, result, table, constants)
    if result.restated and report.prevalence:
        result.restated = estimates_from(RESTATED, result, table, {"base_rate": report.prevalence})
    if result.fold is not None:
        result.metrics.pop("amount_caught", None)
    if result.review:
        _move_band(report, result, result.review.threshold, before)


def _move_band(
    report: Evaluation, result: BinaryResult, review: float, before: dict[str, float]
) -> None:
    """The six cells as six rows, each of which counts for its cases. What passes the review
    threshold is as `before`, and so is the recall with review."""
    own, tp, fp = result.counts, before["review_tp"], before["review_fp"]
    cells = np.array(
        [own.tp, tp - own.tp, own.tp + own.fn - tp, own.fp, fp - own.fp, own.fp + own.tn - fp]
    )
    place, cells = np.flatnonzero(cells), cells[cells != 0]
    design = Design(len(cells), report.level, cells, cells, cells)
    caught = result.metrics["recall_with_review"]
    Band(place < 3, place % 3 == 0, place % 3 < 2, design, Scoring.of(report)).add_to(
        result, review
    )
    result.metrics["recall_with_review"] = caught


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
