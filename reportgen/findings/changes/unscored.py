"""Rows that were left out for having no score. A model that fails on its hard cases looks good."""

from reportgen.document import Evaluation
from reportgen.findings.words import plural
from reportgen.text.formats import percent

REASONS = ("no usable score", "no prediction")
# Fewer than this share of the rarest class could move no rate by more than two points.
NOTICEABLE = 0.02


def unscored(report: Evaluation) -> int:
    """How many such rows there were, in all sources."""
    return sum(report.data.left_out.get(reason, 0) for reason in REASONS)


def could_matter(report: Evaluation, rows: float) -> bool:
    """Whether so many rows would show, if they were all of the rarest class."""
    lead = report.lead
    sizes = [size for row in lead.confusion or () if (size := sum(row))]
    if cells := lead.row_counts or lead.counts or (lead.over_labels and lead.over_labels.cells):
        sizes = [cells.tp + cells.fn, cells.fp + cells.tn]
    rarest = min(sizes, default=1) / sum(sizes or [1])
    return rows > NOTICEABLE * rarest * report.data.rows_used


def more_unscored(old: Evaluation, new: Evaluation) -> str:
    """A clause, if the new report left out noticeably more of its rows than the old did."""
    was, now = (unscored(r) / (unscored(r) + r.data.rows_used) for r in (old, new))
    if not could_matter(new, (now - was) * new.data.rows_used):
        return ""
    return (
        f"it has no score for {plural(unscored(new), 'row')} ({percent(now)}, against"
        f" {percent(was)} before)"
    )
