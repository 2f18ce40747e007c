"""Notices about the data, whatever the model."""

from collections.abc import Iterator

from reportgen.document import (
    BinaryResult,
    Evaluation,
    Notice,
)
from reportgen.findings.sources import Sources
from reportgen.findings.words import Words, named, plural
from reportgen.metrics.catalogue import RARE
from reportgen.text.formats import percent

FEW_CASES = 30


def about_the_primary_source(evaluation: Evaluation) -> Iterator[Notice]:
    """Where it can't stand for new data."""
    sources, primary = Sources.of(evaluation), evaluation.primary
    if sources.is_training(primary):
        yield Notice(
            "training_data",
            f"These figures are for {named(primary)}, which seems to be the data that the model"
            " was fitted on. It will do worse on new data.",
        )
    if primary in sources.folds:
        yield Notice(
            "one_fold",
            f"These figures are for {named(primary)} alone, one of {len(sources.folds)} folds.",
        )


def about_the_sample(evaluation: Evaluation, units: float) -> Iterator[Notice]:
    """Too few independent units."""
    clustered = evaluation.sampling.clustered
    if units < FEW_CASES and (clustered or not evaluation.lead.counts):
        size = plural(units, "cluster" if clustered else "row")
        yield Notice("few_cases", f"The data has only {size}, too few to conclude much.")


def about_the_classes(evaluation: Evaluation, lead: BinaryResult, units: float) -> Iterator[Notice]:
    """Of two classes, one that is absent, small or rare."""
    words = Words.of(evaluation)
    for split in evaluation.splits:
        if (rate := evaluation.result(lead.model, split).metrics["prevalence"].value) in (0, 1):
            where = "" if split is None else f" in {named(split)}"
            yield Notice(
                "one_class",
                f"Only one class is present{where}: {words.positive if rate else words.negative}."
                " Figures that need both are undefined.",
                split=split,
            )
    cases = (lead.row_counts or lead.counts) if evaluation.sampling.weighted else lead.counts
    size, rarer = min((cases.tp + cases.fn, words.positive), (cases.fp + cases.tn, words.negative))
    if 0 < size < FEW_CASES:
        yield Notice(
            "few_cases",
            f"Only {plural(size, 'row')} {words.were(size)} {rarer}, too few to conclude much:"
            " another sample could give very different figures.",
        )
    elif lead.class_clusters:
        fewest, rarer = min(zip(lead.class_clusters, (words.negative, words.positive), strict=True))
        # Where all the clusters are few, that has been said.
        if 0 < fewest < FEW_CASES <= units:
            yield Notice(
                "few_cases",
                f"The rows that {words.verb} {rarer} come from only {plural(fewest, 'cluster')},"
                " too few to conclude much: another sample could give very different figures.",
            )
    rate = lead.metrics["prevalence"].value or 0
    if 0 < min(rate, 1 - rate) < RARE:
        common = words.negative if rate < 0.5 else words.positive
        yield Notice(
            "imbalance",
            f"Accuracy misleads here: always predicting {common} is already right"
            f" {percent(max(rate, 1 - rate))} of the time. Go by what is caught and missed.",
        )
