"""Means over labels that are not the same ones on both sides, and so can't be compared."""

from collections.abc import Mapping

from reportgen.document import Difference, Evaluation
from reportgen.findings.labels import label_results
from reportgen.findings.pairing import Side
from reportgen.text.spelling import loose, plain_group

MEANS = ("average_precision_macro", "roc_auc_macro", "f1_macro")


def _occurring(side: Side) -> set[str]:
    found = label_results(side.report, side.result.model, side.result.split)
    return {loose(name, plain_group) for name, r in found.items() if r.counts.tp + r.counts.fn}


def withhold_unlike_means(changes: Mapping[str, Difference], old: Side, new: Side) -> None:
    """Leave such a change untested: a hard label that is absent would lift its side's mean."""
    if new.result.over_labels and new.result.is_whole and _occurring(old) != _occurring(new):
        for change in (changes[key] for key in MEANS if key in changes):
            change.low = change.high = change.p = change.p_adjusted = None
            change.verdict = change.verdict and "unclear"


def withhold_between_sources(report: Evaluation) -> None:
    """The same for each source against the reference."""
    for shift in report.shifts:
        old, new = (
            Side(report, report.result(shift.model, s)) for s in (shift.reference, shift.split)
        )
        withhold_unlike_means(shift.metrics, old, new)
