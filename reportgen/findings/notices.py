"""What a reader should know before trusting the figures, most important first."""

from collections.abc import Iterator

from reportgen.document import (
    BinaryResult,
    Drift,
    Evaluation,
    MulticlassResult,
    Notice,
    Part,
    Result,
)
from reportgen.findings.changes import losses
from reportgen.findings.changes.breakdown import break_down, compared_models
from reportgen.findings.groups import weak_segments
from reportgen.findings.groups.slices import slice_notices
from reportgen.findings.matching import leading_pair
from reportgen.findings.miscalibration import worst_band, worst_segments
from reportgen.findings.pairing import Side
from reportgen.findings.sources import Sources
from reportgen.findings.tuning import on_new_rows
from reportgen.findings.what_if import restated_notice
from reportgen.findings.words import Words, in_plain_words, named, plural, some_of
from reportgen.metrics.catalogue import METRICS, RARE
from reportgen.tasks.task import task_of
from reportgen.text.formats import count, decimal, exact, percent

NEAR_PERFECT = 0.99
NEAR_CHANCE = 0.05
FEW_CASES = 30
# The summary, page 1, the Markdown and the terminal all lead with this many.
TOP = 3
# fmt: off
# These put every figure of a model in doubt, and with it any verdict against that model.
DOUBTS = (
    "label_may_be_prediction", "training_data", "one_fold", "one_class", "classes_shuffled",
    "reversed", "perfect_separation", "stray_scores", "near_chance", "nothing_flagged",
    "everything_flagged",
)
# fmt: on
# Each code, the most important first, with the part of the report that it is about, if any. A
# notice goes when --sections leaves its part out. A code that is not here comes last.
CODES: dict[str, Part | None] = {
    "restated": None,
    **dict.fromkeys(DOUBTS),
    "class_worse": "classes",
    "segment_worse": "segments",
    "source_worse": "sources",
    "segments_unmatched": "segments",
    "chosen_on_this_data": None,
    "few_cases": None,
    "weakest_segment": "segments",
    "weak_slice": "slices",
    "score_drift": "sources",
    "never_predicted": "classes",
    "predictions_differ": "candidates",
    "scores_unused": None,
    "miscalibrated": "calibration",
    "imbalance": None,
    "absent_class": "classes",
}
# The codes that rest on the threshold, or on the lead that follows from it.
AT_THRESHOLD = (
    "restated", "nothing_flagged", "everything_flagged", "predictions_differ",
    "chosen_on_this_data", "weakest_segment", "weak_slice", "segment_worse", "segments_unmatched",
)  # fmt: skip
MOVES = {
    "up": "moved up",
    "down": "moved down",
    "apart": "moved towards both ends",
    "together": "moved towards the middle",
    None: "shifted",
}


def gather_notices(
    evaluation: Evaluation, earlier: list[Notice], units: float, baseline: Evaluation | None = None
) -> list[Notice]:
    """`earlier` are those that needed the rows. `units` counts the primary source's independent
    rows or clusters."""
    lead = evaluation.lead
    notices = [
        *earlier,
        *about_the_primary_source(evaluation),
        *_about_the_sample(evaluation, units),
        *_about_the_changes(evaluation, baseline),
    ]
    if isinstance(lead, BinaryResult):
        notices += _about_the_classes(evaluation, lead, units)
    for model in evaluation.models:
        result = evaluation.result(model.name, evaluation.primary)
        own = [
            *_about_the_ranking(evaluation, result),
            *_about_the_decisions(result),
            *_about_the_tuning(evaluation, result),
            *_about_the_sources(evaluation, model.name),
            *_about_many_classes(result),
            *_about_the_segments(evaluation, result),
            *slice_notices(evaluation, model.name),
            *_about_the_probabilities(evaluation, result),
        ]
        notices += _owned(own, model.name, evaluation)
    return _ranked(notices, evaluation)


def restated_notices(evaluation: Evaluation) -> list[Notice]:
    """A what-if's notices. Those that hold at any threshold stay, since some needed the rows."""
    notices = [each for each in evaluation.notices if each.code not in AT_THRESHOLD]
    notices += _about_the_changes(evaluation, None)
    for model in evaluation.models:
        result = evaluation.result(model.name, evaluation.primary)
        own = [
            *_about_the_decisions(result),
            *_about_the_tuning(evaluation, result),
            *_about_the_segments(evaluation, result),
        ]
        notices += _owned(own, model.name, evaluation)
    places: dict[str | None, int] = {m.name: at for at, m in enumerate(evaluation.models)}
    notices.sort(key=lambda each: places.get(each.model, -1))
    return _ranked([restated_notice(evaluation), *notices], evaluation)


def _owned(notices: list[Notice], model: str, evaluation: Evaluation) -> list[Notice]:
    for notice in notices:
        notice.model, notice.split = model, evaluation.primary
        notice.text = of_model(notice.text, model, evaluation)
    return notices


def of_model(text: str, model: str, evaluation: Evaluation) -> str:
    """A sentence that says which model it is about, where there are several."""
    if len(evaluation.models) == 1:
        return text
    for opening, named_opening in (("The model ", "{} "), ("The scores ", "The scores of {} ")):
        if text.startswith(opening):
            return named_opening.format(named(model)) + text.removeprefix(opening)
    return f"For {named(model)}, {text[0].lower()}{text[1:]}"


def _ranked(notices: list[Notice], evaluation: Evaluation) -> list[Notice]:
    """Those about the data, the lead and doubts about its baseline, and then the other models'."""
    order = {code: place for place, code in enumerate(CODES)}
    lead = (None, evaluation.lead_model)

    def rank(notice: Notice) -> tuple[bool, int, bool]:
        is_doubt = notice.code in DOUBTS and notice.model == evaluation.models[0].name
        is_aside = notice.model not in lead
        return is_aside and not is_doubt, order.get(notice.code, len(order)), is_aside

    return sorted(notices, key=rank)


def _about_the_changes(evaluation: Evaluation, baseline: Evaluation | None) -> Iterator[Notice]:
    """Where the lead is worse than the model that its verdict names, and than a baseline report."""
    if sides := compared_models(evaluation):
        old, new = (named(each.result.model) for each in sides)
        yield from losses.notices(break_down(*sides), evaluation, new, old)
    if baseline:
        before, now = map(Side, (baseline, evaluation), leading_pair(baseline, evaluation))
        release = baseline.presentation.release
        old = f"release {named(release)}" if release else "the baseline report"
        yield from losses.notices(break_down(before, now), evaluation, named(now.result.model), old)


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


def _about_the_sample(evaluation: Evaluation, units: float) -> Iterator[Notice]:
    clustered = evaluation.sampling.clustered
    if units < FEW_CASES and (clustered or isinstance(evaluation.lead, MulticlassResult)):
        size = plural(units, "cluster" if clustered else "row")
        yield Notice("few_cases", f"The data has only {size}, too few to conclude much.")


def _about_the_classes(
    evaluation: Evaluation, lead: BinaryResult, units: float
) -> Iterator[Notice]:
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


def _about_the_ranking(evaluation: Evaluation, result: Result) -> Iterator[Notice]:
    auc = result.metrics.get("roc_auc")
    if auc is None or auc.value is None:
        return
    often = in_plain_words(evaluation, "roc_auc", percent(auc.value))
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
            " at most. Calibration uses each bin's mean, and a goal is met among the bins' edges."
            " Counts at each threshold shown are exact.",
        )


def _about_the_decisions(result: Result) -> Iterator[Notice]:
    if result.counts is None or result.threshold is None:
        return
    if (flagged := result.metrics["flagged_rate"].value) in (0, 1):
        what = "everything" if flagged else "nothing"
        yield Notice(
            f"{what}_flagged",
            f"The threshold {exact(result.threshold)} flags {what}, so it does not suit these"
            " scores.",
        )
    if result.as_predicted:
        own, ours = result.as_predicted.counts, result.counts
        if abs(own.tp - ours.tp) + abs(own.fp - ours.fp) > 1e-9 * (ours.tp + ours.fp):
            yield Notice(
                "predictions_differ",
                f"The predicted classes in the data flag {count(own.tp + own.fp)} and do not follow"
                " this report's threshold. The table of thresholds shows them too.",
            )


def _about_the_tuning(evaluation: Evaluation, result: Result) -> Iterator[Notice]:
    model = evaluation.model(result.model)
    if model.goal and model.tuned_on == result.split and model.name == evaluation.lead_model:
        yield Notice("chosen_on_this_data", on_new_rows(result, Words.of(evaluation)))


def _about_many_classes(result: Result) -> Iterator[Notice]:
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


def _about_the_sources(evaluation: Evaluation, model: str) -> Iterator[Notice]:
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


def _about_the_segments(evaluation: Evaluation, result: Result) -> Iterator[Notice]:
    for each in weak_segments.weaknesses(evaluation, result):
        text = weak_segments.sentence(evaluation, each)
        yield Notice("weakest_segment", text, segment=each.result.segment, metric=each.metric)


def _about_the_probabilities(evaluation: Evaluation, result: Result) -> Iterator[Notice]:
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
