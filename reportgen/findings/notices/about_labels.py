"""Notices about single labels, where a row can have several."""

from collections.abc import Iterator

from reportgen.document import BinaryResult, Evaluation, Notice, Result
from reportgen.findings.labels import label_results
from reportgen.findings.notices.about_data import FEW_CASES
from reportgen.findings.words import named, plural, some_of
from reportgen.stats.rates import as_rate, p_against_value


def _positives(result: BinaryResult, report: Evaluation) -> float:
    cases = (result.row_counts or result.counts) if report.sampling.weighted else result.counts
    return cases.tp + cases.fn


def about_the_labels(report: Evaluation) -> Iterator[Notice]:
    """Those that never occur, or too seldom to be judged."""
    results = label_results(report, report.lead_model, report.primary)
    sizes = {name: _positives(each, report) for name, each in results.items()}
    if absent := [name for name, size in sizes.items() if not size]:
        them = "it" if len(absent) == 1 else "them"
        yield Notice(
            "absent_label",
            f"No row has {some_of(absent, 'or')}, so the means of ranking figures leave {them} out."
            f" Macro F1 does too, unless the model flags {them}.",
        )
    tuned = [model for label in report.labels for model in label.models if model.goal_given]
    for split in {model.tuned_on for model in tuned}:
        there = label_results(report, report.lead_model, split)
        if unseen := [
            name for name in results if sizes[name] and not _positives(there[name], report)
        ]:
            yield Notice(
                "absent_label",
                f"No row of {named(split)} has {some_of(unseen, 'or')}, so no goal could be met"
                " there, and the default threshold applies.",
            )
    if rare := [name for name, size in sizes.items() if 0 < size < FEW_CASES]:
        yield Notice(
            "rare_labels",
            f"{plural(len(rare), 'label is', 'labels are')} on fewer than {FEW_CASES} rows, too few"
            f" to conclude much: {some_of(rare)}.",
        )


def about_each_label(report: Evaluation, whole: Result) -> Iterator[Notice]:
    """Those that one model ranks backwards, or never flags."""
    results = label_results(report, whole.model, whole.split)
    areas = {name: each.metrics.get("roc_auc") for name, each in results.items()}
    rates = {name: each and as_rate(each, report.level) for name, each in areas.items()}
    # Bonferroni's rule, since some of many useless labels would look reversed by chance.
    bar = (1 - report.level) / max(len(results), 1)
    if wrong := [
        n for n, r in rates.items() if r and r.value < 0.5 and p_against_value(r, 0.5) < bar
    ]:
        yield Notice(
            "label_reversed",
            f"The scores rank {some_of(wrong)} worse than chance. They may be reversed, or belong"
            " to another label.",
        )
    if (
        whole.over_labels
        and whole.metrics["f1_micro"].value == 1
        and "roc_auc_macro" not in whole.metrics
    ):
        yield Notice(
            "perfect_separation",
            "Every label is right. Check that the truth has not leaked into the model's inputs.",
        )
    if unused := [n for n, r in results.items() if r.counts.fn and not r.counts.tp + r.counts.fp]:
        yield Notice("never_predicted", f"The model never flags {some_of(unused, 'or')}.")
