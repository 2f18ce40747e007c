"""A methods paragraph that says what was really done."""

from collections.abc import Iterator

from reportgen.document import BinaryResult, Evaluation
from reportgen.findings.sources import ALL_FOLDS
from reportgen.findings.words import named, plural
from reportgen.render.text.fold_sentences import LEFT_OUT
from reportgen.render.text.sentences import threshold_origin, threshold_rule
from reportgen.render.text.wording import rule_words
from reportgen.render.view import View
from reportgen.text import formats

METHODS = {
    "design": (
        "Variances were linearised to allow for {design}, and rates have score intervals on"
        " effective counts."
    ),
    "classes": (
        "Averages over classes and the other overall figures have score intervals from their"
        " influence functions, which allow for skew and for mistakes that the sample may lack."
    ),
    "threshold": (
        "Other figures at the threshold take their range over a joint score region for recall, the"
        " false positive rate and the base rate."
    ),
    "ranking": (
        "ROC AUC has its standard error from {extension}DeLong's method, and a score interval from"
        " Hanley and McNeil's variance, scaled to match it. Average precision, a sum over steps,"
        " has a score interval on an effective number of positives, and KS has Newcombe's interval"
        " for the gap at its peak; both allow for their upward bias."
    ),
    "probabilities": (
        "The calibration slope, with a {fit} interval, and the intercept with the slope fixed at 1"
        " come from logistic regression on the log odds. The intercept, the Brier score and log"
        " loss have score intervals from their influence functions, which allow for skew and for"
        " mistakes that the sample may lack. The interval of the calibration error (ten"
        " equal-width bins) allows for what noise adds to it."
    ),
    "paired": (
        "Tango's score interval at the threshold and paired influence functions otherwise (p for"
        " ROC AUC is from DeLong's test)"
    ),
    "paired classes": (
        "Tango's score interval for accuracy and paired influence functions for the other figures"
    ),
    "labels": (
        "Figures over all labels have score intervals from their influence functions, which treat"
        " a row's labels as one cluster. Macro averages leave out the labels for which a figure is"
        " undefined. Each label's own figures are those of two classes."
    ),
    "paired labels": (
        "Tango's score interval for shares of rows and paired influence functions for the other"
        " figures"
    ),
}

# A report that was first saved in format 1 keeps the numbers that these methods gave.
FORMAT_1_METHODS = {
    "design": "Variances were linearised to allow for {design}, and rates have logit intervals.",
    "classes": "Other figures use their influence functions, on a logit or log scale.",
    "threshold": (
        "Other figures at the threshold use the delta method on a logit or log scale, with half a"
        " case added to each cell, and treat the threshold as fixed."
    ),
    "ranking": (
        "ROC AUC uses {extension}DeLong's method. Average precision, a sum over steps, uses its"
        " influence function on the logit scale, and KS that of the gap at its peak, shifted for"
        " its bias."
    ),
    "probabilities": (
        "The calibration slope, and the intercept with the slope fixed at 1, come from logistic"
        " regression on the log odds, with {fit} intervals. The Brier score, log loss and"
        " calibration error (ten equal-width bins) use their influence functions."
    ),
    **dict.fromkeys(("paired", "paired classes"), "the paired forms of these methods"),
}


def level_text(evaluation: Evaluation) -> str:
    return formats.exact_percent(evaluation.level)


def methods_paragraph(lead: View) -> str:
    report = lead.evaluation
    return " ".join([*_data(lead), *_intervals(report), *_analyses(report), *_restating(report)])


def _data(lead: View) -> Iterator[str]:
    report, sources = lead.evaluation, len(lead.evaluation.splits)
    models, rows = plural(len(report.models), "model"), plural(report.data.rows_used, "row")
    together = ALL_FOLDS in report.splits
    apart = f" from {sources - together} data sources, analysed separately" if sources > 1 else ""
    apart += " and with the folds together" * (together and sources > 1)
    if "sources" in report.omitted:
        rows = plural(lead.result.rows, "row")
    if "models" in report.omitted:
        models = "several models"
    yield f"We evaluated {models} on {rows}{apart}, using reportgen {report.version}."
    if report.sampling.weighting:
        yield report.sampling.weighting
    if isinstance(lead.result, BinaryResult) and lead.result.threshold is not None:
        whose = f" from {named(lead.model.name)}" if len(report.models) > 1 else ""
        yield (
            f"A row counted as flagged when its score{whose} was {rule_words(lead)}"
            f" {formats.exact(lead.result.threshold)}, {threshold_origin(lead)}."
        )
    if band := lead.result.review:
        yield (
            f"Any other row {rule_words(lead)} {formats.exact(band.threshold)} went to review."
            " Recall with review and the payoff take the reviewer to be right; the other figures"
            " count such a row as not flagged."
        )
    if report.labels:
        yield f"A row could have any of {len(report.labels):,} labels. {threshold_rule(lead)}"
    if report.sampling.folds is not None:
        yield f"Out-of-fold predictions were pooled. {LEFT_OUT}"
    if lead.result.error_bounds is not None:
        yield "Scores were grouped into narrow bins, whose edges include every threshold shown."


def _intervals(evaluation: Evaluation) -> Iterator[str]:
    sampling, lead = evaluation.sampling, evaluation.lead
    said = _sentences(evaluation)
    yield f"Intervals are two-sided, at the {level_text(evaluation)} level."
    design = " and ".join(
        ["sampling weights"] * sampling.weighted + ["clusters"] * sampling.clustered
    )
    yield said["design"].format(design=design) if design else "Rates have Wilson intervals."
    if not isinstance(lead, BinaryResult):
        yield said["labels" if evaluation.labels else "classes"]
        return
    yield said["threshold"]
    if any(each.expected is not None for each in lead.metrics.values()):
        yield (
            "Expected figures come from tenfold cross-validation of the threshold, and the"
            " unfavourable ends of intervals allow for its tuning."
        )
    if "roc_auc" in lead.metrics:
        extension = "Obuchowski's extension of " if sampling.clustered else ""
        yield said["ranking"].format(extension=extension)
    if lead.calibration:
        yield said["probabilities"].format(fit="sandwich" if design else "Wald")
        if lead.calibration.clipped:
            clipped = plural(lead.calibration.clipped, "probability", "probabilities")
            yield f"For logarithms, {clipped} of 0 or 1 moved inwards by 2.2e-16."


def _sentences(evaluation: Evaluation) -> dict[str, str]:
    return FORMAT_1_METHODS if evaluation.first_format == 1 else METHODS


def _analyses(evaluation: Evaluation) -> Iterator[str]:
    if evaluation.comparisons:
        simple = not (evaluation.sampling.weighted or evaluation.sampling.clustered)
        holm = ", with Holm's correction over the models" if len(evaluation.models) > 2 else ""
        kind = " labels" if evaluation.labels else " classes" * evaluation.multiclass
        paired = _sentences(evaluation)[f"paired{kind}"]
        yield (
            f"Models were compared with the baseline on the same rows, by {paired}{holm}, and their"
            " decisions by McNemar's"
            f" {'exact test' if simple else 'test with a linearised variance'}."
        )
    if evaluation.comparisons and evaluation.sampling.folds is not None:
        yield (
            "Over folds, each change also had the corrected resampled t test of Nadeau and Bengio."
            " Its interval spans both tests, and its p is the larger."
        )
    if evaluation.shifts:
        yield "Sources were compared as independent samples, by Newcombe's and Holm's methods."
    if any(shift.drift for shift in evaluation.shifts):
        yield (
            "The population stability index uses the reference's deciles, with half a case added"
            " to each bin."
        )
    if evaluation.segmentations:
        yield (
            f"Segments under {evaluation.min_group} rows were pooled. Each was held against the"
            " others by a likelihood ratio test. That search, and the gaps between segments, use"
            " Bonferroni's correction."
        )
    if evaluation.search and evaluation.search.tried:
        yield (
            "Each slice of one or two conditions was held against the other rows by a"
            " likelihood ratio test on effective counts, with Bonferroni's correction."
        )


def _restating(evaluation: Evaluation) -> Iterator[str]:
    """What a what-if did otherwise than the sentences before say."""
    if not evaluation.what_if:
        return
    yield "The figures at the threshold were restated afterwards, from the report's stored counts."
    if evaluation.first_format == 1:
        yield (
            "Apart from rates, those have their range over a joint score region for recall, the"
            " false positive rate and the base rate."
        )
    is_tuned = any(model.tuned_for and model.made_at is not None for model in evaluation.models)
    if is_tuned and evaluation.sampling.clustered:
        yield "The cross-validation dealt effective cases, since the clusters were not at hand."
    if any(each.changes is None or each.changes.p is None for each in evaluation.comparisons):
        yield (
            "Where those counts did not allow Tango's interval and McNemar's test, a change at the"
            " threshold has Newcombe's paired interval, on the least that both models can flag."
        )
