"""Notices about one model."""

from collections.abc import Iterator

from reportgen.document import (
    Drift,
    Evaluation,
    Notice,
    Result,
)
from reportgen.findings.groups import weak_segments
from reportgen.findings.miscalibration import worst_band, worst_segments
from reportgen.findings.tuning import labels_on_new_rows, on_new_rows, review_on_new_rows
from reportgen.findings.words import Words, in_plain_words, named, some_of
from reportgen.metrics.catalogue import METRICS
from reportgen.tasks.task import task_of
from reportgen.text.formats import count, decimal, exact, percent

NEAR_PERFECT = 0.99
NEAR_CHANCE = 0.05
MOVES = {
    "up": "moved up",
    "down": "moved down",
    "apart": "moved towards both ends",
    "together": "moved towards the middle",
    None: "shifted",
}


def about_the_ranking(evaluation: Evaluation, result: Result) -> Iterator[Notice]:
    """Scores that are suspiciously good, reversed, no better than chance, or binned."""
    key = "roc_auc_macro" if evaluation.labels else "roc_auc"
    auc = result.metrics.get(key)
    if auc is None or auc.value is None:
        return
    often = in_plain_words(evaluation, key, percent(auc.value))
    high = 1 if auc.high is None else auc.high
    if auc.value >= NEAR_PERFECT:
        yield Notice(
            "perfect_separation",
            f"The scores separate the classes almost perfectly: {often}. Check that the answer has"
            " not leaked into the model's inputs.",
        )
    elif auc.value < 0.5 - NEAR_CHANCE or high < 0.5:
        how = "rank worse than chance" if high < 0.5 else "are not clearly better than chance"
        yield Notice(
            "reversed",
            f"The scores {how}: {often}. They may be reversed, or belong to the other class.",
        )
    elif auc.value < 0.5 + NEAR_CHANCE:
        how = "little or no" if high < 0.5 + 2 * NEAR_CHANCE else "not clearly"
        yield Notice("near_chance", f"The scores are {how} better than chance: {often}.")
    if (bounds := result.error_bounds) and any(bounds.values()):
        yield Notice(
            "binned",
            "The scores were grouped into narrow bins, which can move ROC AUC by"
            f" {bounds['roc_auc']:.1e} and average precision by {bounds['average_precision']:.1e}"
            " at most. Calibration uses each bin's mean."
            " Counts at each threshold shown are exact.",
        )


def about_the_decisions(evaluation: Evaluation, result: Result) -> Iterator[Notice]:
    """A threshold that decides nothing, or that the data's own predictions do not follow."""
    if result.counts is None or result.threshold is None:
        return
    if (flagged := result.metrics["flagged_rate"].value) in (0, 1):
        what = "everything" if flagged else "nothing"
        is_asked = evaluation.model(result.model).goal_given
        why = (
            ", which is where its goal leads."
            if is_asked
            else ", so it does not suit these scores."
        )
        yield Notice(
            f"{what}_flagged", f"The threshold {exact(result.threshold)} flags {what}{why}"
        )
    if result.as_predicted:
        own, ours = result.as_predicted.counts, result.counts
        if abs(own.tp - ours.tp) + abs(own.fp - ours.fp) > 1e-9 * (ours.tp + ours.fp):
            yield Notice(
                "predictions_differ",
                f"The predicted classes in the data flag {count(own.tp + own.fp)} and do not follow"
                " this report's threshold. The table of thresholds shows them too.",
            )


def about_the_tuning(evaluation: Evaluation, result: Result) -> Iterator[Notice]:
    """That the lead's thresholds were chosen on the rows that they are judged on."""
    if result.model != evaluation.lead_model:
        return
    model, words = evaluation.model(result.model), Words.of(evaluation)
    texts = []
    if model.goal and model.tuned_on == result.split:
        texts.append(on_new_rows(result, words))
    if model.review_goal and model.review_tuned_on == result.split:
        texts.append(review_on_new_rows(result, words))
    if result.over_labels and any(e.expected is not None for e in result.metrics.values()):
        texts.append(labels_on_new_rows(result, words))
    if texts:
        yield Notice("chosen_on_this_data", " ".join(texts))


def about_many_classes(result: Result) -> Iterator[Notice]:
    """Classes that are never predicted or never occur, and answers that are all right."""
    if not (result.classes and result.per_class):
        return
    tables = [
        (name, own.counts) for name, own in zip(result.classes, result.per_class, strict=True)
    ]
    if unused := [name for name, own in tables if own.fn and not own.tp + own.fp]:
        yield Notice(
            "never_predicted",
            f"The model never predicts {some_of(unused, 'or')}. Precision is undefined there, and"
            " counts as 0 in averages.",
        )
    if absent := [name for name, own in tables if not own.tp + own.fn]:
        yield Notice(
            "absent_class",
            f"No row is actually {some_of(absent, 'or')}, so recall and ranking are undefined"
            " there.",
        )
    if result.metrics["accuracy"].value == 1:
        yield Notice(
            "perfect_separation",
            "Every answer is right. Check that the truth has not leaked into the model's inputs.",
        )


def about_the_sources(evaluation: Evaluation, model: str) -> Iterator[Notice]:
    """Sources on which it does worse than on the reference, or whose scores have moved."""
    metric = METRICS[task_of(evaluation).main]
    for shift in (each for each in evaluation.shifts if each.model == model):
        new, old = named(shift.split), named(shift.reference)
        if shift.metrics[metric.key].verdict == "worse":
            now, before = (
                evaluation.result(model, split).metrics[metric.key].value or 0
                for split in (shift.split, shift.reference)
            )
            what = in_plain_words(evaluation, metric.key, percent(now))
            yield Notice(
                "source_worse",
                f"The model does worse on {new} than on {old}, by more than chance explains:"
                f" {what}, against {percent(before)}.",
                metric=metric.key,
            )
        if shift.drift and shift.drift.alarm:
            yield drift_notice(shift.drift, old, new)


def drift_notice(drift: Drift, old: str, new: str) -> Notice:
    """That the scores have moved. `old` and `new` are names in quotes."""
    return Notice(
        "score_drift",
        f"The scores have {MOVES[drift.moved]} from {old} to {new}: the population stability index"
        f" is {decimal(drift.psi)}.",
    )


def about_the_segments(evaluation: Evaluation, result: Result) -> Iterator[Notice]:
    """Where it is weakest."""
    for each in weak_segments.weaknesses(evaluation, result):
        text = weak_segments.sentence(evaluation, each)
        yield Notice("weakest_segment", text, segment=each.result.segment, metric=each.metric)


def about_the_probabilities(evaluation: Evaluation, result: Result) -> Iterator[Notice]:
    """Risks that can't be taken at face value, as a whole or in a segment."""
    if result.calibration and (band := worst_band(result.calibration, evaluation.level)):
        words = Words.of(evaluation)
        yield Notice(
            "miscalibrated",
            f"The scores can't be taken as risks at face value: of the {words.unit} scored near"
            f" {percent(band.predicted)}, {percent(band.observed)} {words.verb} {words.positive}.",
        )
    for each in worst_segments(evaluation, result):
        text = segment_risks(evaluation, each)
        yield Notice("miscalibrated", text, segment=each.segment, metric="ece")


def segment_risks(evaluation: Evaluation, segment: Result) -> str:
    """That a segment's risks run high or low."""
    predicted, observed = segment.mean_predicted or 0, segment.metrics["prevalence"].value or 0
    words, how = Words.of(evaluation), "high" if predicted > observed else "low"
    return (
        f"The risks run {how} {weak_segments.place_of(segment)}: there the model predicts"
        f" {percent(predicted)} on average, and {percent(observed)} {words.verb} {words.positive}."
    )
