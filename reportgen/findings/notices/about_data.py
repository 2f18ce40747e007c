"""Notices about the data, whatever the model."""

from collections.abc import Iterator

from reportgen.document import (
    BinaryResult,
    Evaluation,
    Notice,
)
from reportgen.findings.changes.unscored import could_matter, unscored
from reportgen.findings.sources import Sources
from reportgen.findings.words import Words, named, plural
from reportgen.metrics.catalogue import RARE
from reportgen.text.formats import percent

FEW_CASES = 30
# Mild weights take a little off any class. This few is left only by wild ones.
FEW_BY_WEIGHT = 15


def about_the_primary_source(evaluation: Evaluation) -> Iterator[Notice]:
    """Where it can't stand for new data."""
    sources, primary = Sources.of(evaluation), evaluation.primary
    if sources.is_training(primary) and not evaluation.lead.is_cross_validated:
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
    if size >= FEW_CASES and min(lead.class_clusters or [size]) >= FEW_CASES:
        yield from _uneven_weights(evaluation, lead)
    rate = lead.metrics["prevalence"].value or 0
    if 0 < min(rate, 1 - rate) < RARE:
        common = words.negative if rate < 0.5 else words.positive
        yield Notice(
            "imbalance",
            f"Accuracy misleads here: always predicting {common} is already right"
            f" {percent(max(rate, 1 - rate))} of the time. Go by what is caught and missed.",
        )


def about_rows_left_out(evaluation: Evaluation) -> Iterator[Notice]:
    """Enough rows without a score to have changed the figures."""
    if could_matter(evaluation, rows := unscored(evaluation)):
        yield Notice(
            "unscored_rows",
            f"The report leaves out {plural(rows, 'row')} with no score, which is"
            f" {percent(rows / (rows + evaluation.data.rows_used))}. If those are the hard cases,"
            " every figure here is too good.",
        )


def about_the_gains(evaluation: Evaluation) -> Iterator[Notice]:
    """A payoff under which a mistake pays, as when a cost was typed without its sign."""
    if (gains := evaluation.payoff) and (gains.fn > gains.tp or gains.fp > gains.tn):
        wrong, right = ("miss", "catch") if gains.fn > gains.tp else ("false alarm", "cleared case")
        yield Notice(
            "mistakes_pay",
            f"By the gains given, a {wrong} is worth more than a {right}. If that was meant as a"
            " cost, it needs a minus sign.",
        )


def _uneven_weights(evaluation: Evaluation, lead: BinaryResult) -> Iterator[Notice]:
    """A class whose many rows count as few, by Kish's rule."""
    products, words, cells = lead.sweep and lead.sweep.products, Words.of(evaluation), lead.counts
    for pair, mass, name in (
        ("tp_tp", cells.tp + cells.fn, words.positive),
        ("fp_fp", cells.fp + cells.tn, words.negative),
    ):
        if products and mass and (size := mass**2 / max(products[pair])) < FEW_BY_WEIGHT:
            yield Notice(
                "few_cases",
                f"A few rows hold most of the weight of those that {words.verb} {name}. They count"
                f" as only about {plural(round(size), 'case')}, too few to conclude much.",
            )
