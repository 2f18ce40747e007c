"""A model against its baseline at new thresholds, from the overlaps that are stored."""

import numpy as np

from reportgen.document import BinaryResult, Comparison, Evaluation
from reportgen.findings.comparison import unpaired
from reportgen.metrics.catalogue import (
    METRICS,
    NET_BENEFIT,
    PAYOFF_WITH_REVIEW,
    RECALL_WITH_REVIEW,
    REVIEW_RATE,
    WITH_REVIEW,
)
from reportgen.releases.restate.results import flagged_at, table_of
from reportgen.stats.arrays import Floats
from reportgen.stats.counts import IS_POSITIVE, gains
from reportgen.stats.design import Design
from reportgen.stats.intervals.newcombe import PairedMargins
from reportgen.stats.intervals.paired import BASELINE_CELL, MODEL_CELL, PairedDecisions


def move_comparison(report: Evaluation, comparison: Comparison) -> None:
    """In place, once the two results have moved. Its verdicts are yet to be set."""
    pair = [
        report.result(name, comparison.split) for name in (comparison.model, comparison.baseline)
    ]
    new, old = pair
    assert isinstance(new, BinaryResult) and isinstance(old, BinaryResult)
    tables = table_of(report, new), table_of(report, old)
    flagged, totals = np.array([t.cells[:2] for t in tables]), tables[0].cells.reshape(2, 2).sum(0)
    least, most = _both_flag(report, comparison, (new, old), flagged, totals)

    known = METRICS.among(comparison.metrics, has_review=bool(new.review))
    moving = [
        m for m in known if m.at_threshold and m.formula and m not in (NET_BENEFIT, *WITH_REVIEW)
    ]
    staying = [m for m in known if not m.at_threshold or m is RECALL_WITH_REVIEW]
    kept = {m.key for m in (*moving, *staying)}
    comparison.metrics = {key: each for key, each in comparison.metrics.items() if key in kept}
    # No overlap of two bands is stored, so these are compared as if the rows were others.
    apart = [m.key for m in known if m in (REVIEW_RATE, PAYOFF_WITH_REVIEW)]
    comparison.metrics |= unpaired(old, new, report.level, apart).metrics
    constants, comparison.changes = gains(report.payoff), None
    # Under weights, an overlap may have been rounded.
    if not report.sampling.weighted and np.array_equal(least, most):
        paired = _paired(least, flagged, totals, report.level)
        comparison.changes = paired.changes()
        if not report.sampling.clustered:
            comparison.metrics |= paired.differences(moving, constants)
            return
        comparison.changes.p = None  # it rests on which rows share a cluster
    margins = PairedMargins(*tables, list(zip(least, most, strict=True)))
    comparison.metrics |= {each.key: margins.difference(each, constants) for each in moving}


def _both_flag(
    report: Evaluation,
    comparison: Comparison,
    pair: tuple[BinaryResult, BinaryResult],
    flagged: Floats,
    totals: Floats,
) -> tuple[Floats, Floats]:
    """The least and the most of each class that both models can flag.

    Since any stored overlap, the two have lost at most what either has stopped flagging, and
    gained at most what either has begun to flag.
    """
    least, most = (flagged.sum(axis=0) - totals).clip(0), flagged.min(axis=0)
    if overlap := comparison.overlap:
        columns = overlap.threshold, overlap.baseline_threshold, overlap.tp, overlap.fp
        for own, other, *both in zip(*columns, strict=True):
            then = flagged_at(report, pair[0], own), flagged_at(report, pair[1], other)
            if None not in then:
                change = flagged - np.array(then)
                least = np.maximum(least, both + change.clip(max=0).sum(axis=0))
                most = np.minimum(most, both + change.clip(0).sum(axis=0))
    return least, most


def _paired(both: Floats, flagged: Floats, totals: Floats, level: float) -> PairedDecisions:
    """The eight joint cells as a table of eight rows, each of which counts for its cases."""
    own, other = flagged - both
    cells = np.array([[both, own], [other, totals - both - own - other]]).transpose(0, 2, 1).ravel()
    design = Design(len(cells), level, weight=cells, square=cells, count=cells)
    return PairedDecisions(IS_POSITIVE[MODEL_CELL], MODEL_CELL < 2, BASELINE_CELL < 2, design)
