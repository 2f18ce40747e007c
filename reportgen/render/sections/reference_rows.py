"""A group against its column's reference group, as text. The page has a twin."""

from reportgen.document import Evaluation, Result
from reportgen.findings.groups.references import against, reference_of
from reportgen.findings.words import group_name, named
from reportgen.metrics.catalogue import METRICS
from reportgen.text import formats

PARTS = ("gap", "gapRange", "ratio", "ratioRange")
USUAL_NAMES = (
    "Equal shares flagged are called demographic parity, and equal recall is equal opportunity."
    " Equalised odds means that both recall and the false positive rate are equal. Where base rates"
    " differ, no useful model has all three."
)


def texts(report: Evaluation, result: Result, key: str) -> dict[str, str]:
    """The gap, the ratio and their intervals, by the names in PARTS."""
    own = report.segmentation(result.model, result.split, result.column) if result.segment else None
    reference = reference_of(report, own) if own else None
    if reference is None or reference is result:
        return dict(
            zip(PARTS, ("reference" if reference else formats.DASH, "", "", ""), strict=True)
        )
    gap, ratio = (against(result, reference, key, part, report.level) for part in ("gap", "ratio"))
    style = METRICS[key].style
    shown = (
        formats.change(gap.value, style),
        formats.change_span(gap.low, gap.high, style),
        formats.show(ratio.value, "ratio"),
        formats.span(ratio.low, ratio.high, "ratio"),
    )
    return dict(zip(PARTS, shown, strict=True))


def heading(report: Evaluation, column: str) -> str:
    """Empty where the column has no group to hold others against."""
    own = report.segmentation(report.lead_model, report.primary, column)
    has_others = any(report.segments(own.model, split, column)[1:] for split in report.splits)
    return f"Against {named(group_name(own.reference))}" if own.reference and has_others else ""


def usual_names(keys: tuple[str, ...]) -> str:
    """What these gaps are called where fairness is discussed. It says nothing of what is fair."""
    return USUAL_NAMES if "recall" in keys else ""
