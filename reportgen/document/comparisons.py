"""Models, sources and segments held against each other."""

from typing import Literal

from msgspec import Struct

from reportgen.document.results import Cells, Column, Columns, Counted, Difference


class Changes(Struct):
    """The rows on which a model and its baseline decide differently, with McNemar's test."""

    newly_right: float
    newly_wrong: float
    p: float | None
    newly_caught: float | None = None
    newly_missed: float | None = None
    alarms_added: float | None = None
    alarms_removed: float | None = None


class EqualFlagged(Struct):
    """The model at the threshold where it flags as nearly as many as its baseline as it can."""

    threshold: float
    counts: Cells
    changes: Changes


class Overlap(Columns):
    """The weight of each class that both models flag, each at its own column's threshold.

    Where rows have weights of their own, it is rounded down to a multiple of the class's mean.
    """

    threshold: Column
    baseline_threshold: Column
    tp: Counted
    fp: Counted


class Comparison(Struct, omit_defaults=True):
    """A challenger minus the baseline on one source, paired by row."""

    model: str
    baseline: str
    split: str | None
    metrics: dict[str, Difference]
    # Null in a what-if, where the rows that the two decide differently can't be counted.
    changes: Changes | None
    equal_flagged: EqualFlagged | None = None
    overlap: Overlap | None = None
    label: str | None = None


class Drift(Struct):
    """Population stability index of the scores. `alarm` allows for the samples' noise."""

    psi: float
    bins: int
    alarm: bool
    # With an alarm, which way the scores have mostly gone.
    moved: Literal["up", "down", "apart", "together"] | None = None


class Shift(Struct):
    """One source against the reference source, for one model."""

    model: str
    split: str
    reference: str
    metrics: dict[str, Difference]
    drift: Drift | None


class Gap(Struct):
    """The two segments that lie furthest apart on a metric."""

    metric: str
    highest: str
    lowest: str
    difference: Difference


class Segmentation(Struct):
    """One column's segments. `left_over` counts the rows that are too few even to pool."""

    model: str
    split: str | None
    column: str
    ordered: bool
    gaps: list[Gap]
    left_over: int = 0
    # Why some group of --min-group rows or more has no result of its own, if any may lack one.
    hidden: str | None = None
    # In a what-if, how many segments joined `left_over` for want of counts at its threshold.
    dropped: int = 0
    # The segment that the others are held against.
    reference: dict[str, str | None] | None = None
    label: str | None = None
