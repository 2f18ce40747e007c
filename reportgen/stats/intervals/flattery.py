"""How much tuning has flattered a figure, and what that does to its interval."""

import math

from reportgen.document import BinaryResult, Estimate
from reportgen.metrics.catalogue import Metric
from reportgen.stats.counts import Counts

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
    """Note what new rows should give, and move the unfavourable end by the flattery."""
    if estimate.value is None or math.isnan(value):
        return
    least, most = metric.bounds
    estimate.expected = min(max(value, least), most)
    move = CAUTION * (estimate.expected - estimate.value)
    if estimate.low is not None and metric.direction > 0:
        estimate.low = max(estimate.low + min(move, 0), least)
    if estimate.high is not None and metric.direction < 0:
        estimate.high = min(estimate.high + max(move, 0), most)
