"""What a report concludes from its figures."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from reportgen.document.results import Cells, Difference, Estimate, PairedBy, Review, Verdict

Outcome = Literal["pass", "fail", "inconclusive"]
Segment = dict[str, str | None]


class Notice(Struct):
    """Something to know before trusting the figures. findings/notices/ ranks the codes."""

    code: str
    text: str
    model: str | None = None
    split: str | None = None
    segment: Segment | None = None
    metric: str | None = None
    label: str | UnsetType = UNSET
    fold: str | UnsetType = UNSET


class OverallVerdict(Struct):
    """A model against its baseline. `metrics` are those that decide, and `metric` the chief one."""

    model: str
    baseline: str
    outcome: Literal["better", "worse", "mixed", "unclear"]
    metric: str
    metrics: dict[str, Verdict]
    text: str


class ClassSummary(Struct):
    """All that the summary says of a table of many classes.

    `gained` is the weight that is right outside the largest class, and `lost` what is wrong in it.
    """

    total: float
    right: float
    largest: int
    largest_size: float
    gained: float
    lost: float
    most_missed: int
    most_missed_right: float
    most_missed_wrong: float


class Pairing(Struct):
    """How two results were paired: `by` what, in how many groups, and about what share of their
    cases they have in common. Independent samples have null and two zeros."""

    by: PairedBy | None
    shared: float
    groups: int
    text: str


class Check(Struct):
    """One rule applied to one result. `baseline` is the model that --no-worse held it against."""

    rule: str
    metric: str
    subject: str
    found: str
    outcome: Outcome
    model: str | None = None
    split: str | None = None
    segment: Segment | None = None
    baseline: str | None = None
    # "gap" or "ratio", where the segment was held against the reference group.
    relative: str | UnsetType = UNSET
    label: str | UnsetType = UNSET


class Unjudged(Struct):
    """What a rule by segment could not judge: so many rows, and the segments on one side only."""

    rule: str
    model: str
    split: str | None
    column: str
    rows: int
    new: list[str]
    vanished: list[str]
    text: str


class Before(Struct):
    """The lead's counterpart in a baseline report, and the lead's `changes` from it."""

    name: str
    counts: Cells | None
    review: Review | None
    metrics: dict[str, Estimate]
    changes: dict[str, Difference]


class Gate(Struct):
    """What the rules made of a report. It is true only if they pass."""

    outcome: Outcome
    checks: list[Check]
    warnings: list[str]
    # With a baseline report, the verdict against it in words.
    against_baseline: str | None = None
    # Why it passes a model that a verdict calls worse.
    explanation: str | None = None
    unjudged: list[Unjudged] = []
    # With a baseline report, how far the lead was paired with its counterpart.
    pairing: Pairing | None = None
    before: Before | None = None

    @property
    def passed(self) -> bool:
        return self.outcome == "pass"

    @property
    def ranked(self) -> list[Check]:
        """Failures first, then the inconclusive checks."""
        return sorted(self.checks, key=lambda check: (check.outcome != "fail", check.outcome))

    def __repr__(self) -> str:
        lines = (f"{c.outcome}: {c.rule} ({c.subject}): {c.found}" for c in self.ranked)
        return "\n  ".join([f"Gate: {self.outcome}", *lines, *(u.text for u in self.unjudged)])

    def __bool__(self) -> bool:
        """So that `assert report.check(...)` can fail."""
        return self.passed


class WhatIf(Struct):
    """Marks a report that was restated at another threshold, and so has lost its gate.

    `gate` is what that said at the old threshold. The metrics that its rules named still decide
    the verdict. `near_goal` says that a goal was met among only some of the possible thresholds.
    """

    gate: Outcome | None
    gated_metrics: list[str]
    near_goal: bool = False
