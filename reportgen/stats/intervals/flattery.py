"""How much tuning has flattered a figure, and what that does to its interval."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from reportgen.document import BinaryResult, Estimate
from reportgen.metrics.catalogue import Metric
from reportgen.stats.counts import Counts
from reportgen.stats.intervals.tables import Table

# The flattery is itself an estimate, so an interval allows for this many times as much. With 1,
# the lower end was too high in 5% of simulated samples of 20 positives.
CAUTION = 1.25


def expected_cells(result: BinaryResult) -> Counts:
    """The table to expect on as many new rows: the result's own, unless it was tuned on them."""
    own, (recall, fpr) = result.counts, (result.metrics[key].expected for key in ("recall", "fpr"))
    positives, negatives = own.tp + own.fn, own.fp + own.tn
    tp, fp = (
        own.tp if recall is None else recall * positives,
        own.fp if fpr is None else fpr * negatives,
    )
    return Counts.flagging(tp, fp, positives, negatives)


def note_expected(estimate: Estimate, metric: Metric, value: float) -> None:
    """The same as `allow` for any other figure, whose unfavourable end is simply moved."""
    if estimate.value is None or math.isnan(value):
        return
    least, most = metric.bounds
    estimate.expected = min(max(value, least), most)
    move = CAUTION * (estimate.expected - estimate.value)
    if estimate.low is not None and metric.direction > 0:
        estimate.low = max(estimate.low + min(move, 0), least)
    if estimate.high is not None and metric.direction < 0:
        estimate.high = min(estimate.high + max(move, 0), most)


def cautious_table(seen: Table, expected: Counts) -> Table:
    """The table that is worse than the one seen by the flattery, and a little more."""
    totals = seen.cells[:2] + seen.cells[2:]
    flagged = seen.cells[:2] + CAUTION * (expected.in_order() - seen.cells)[:2]
    tp, fp = flagged.clip(0, totals)
    return seen.moved_to(Counts.flagging(tp, fp, *totals))


def allow(
    estimates: dict[str, Estimate],
    metrics: Iterable[Metric],
    constants: Mapping[str, float],
    expected: Counts,
    cautious: Table,
    settled: set[str],
) -> None:
    """Note what to expect of figures of four cells, and widen all but the `settled` ones."""
    for metric in metrics:
        found = estimates[metric.key]
        value = float(expected.value(metric.formula, constants))
        if found.value is None or math.isnan(value):
            continue
        found.expected = value
        if metric.key in settled or found.low is None or found.high is None:
            continue
        low, high = cautious.ends(metric.formula, constants)
        if metric.direction >= 0:
            found.low = float(np.fmin(found.low, low))
        if metric.direction <= 0:
            found.high = float(np.fmax(found.high, high))
