"""Which notices a report gets, and whose each one is."""

from collections.abc import Iterator

from reportgen.document import (
    BinaryResult,
    Evaluation,
    Notice,
)
from reportgen.findings.changes import losses
from reportgen.findings.changes.breakdown import break_down, compared_models
from reportgen.findings.groups.slices import slice_notices
from reportgen.findings.matching import leading_pair
from reportgen.findings.notices import about_data, about_labels, about_models
from reportgen.findings.notices.about_folds import about_the_folds
from reportgen.findings.notices.about_goals import about_the_goals
from reportgen.findings.notices.ranking import ranked
from reportgen.findings.pairing import Side
from reportgen.findings.what_if import restated_notice
from reportgen.findings.words import named

# The codes that rest on the threshold, or on the lead that follows from it.
AT_THRESHOLD = (
    "restated", "nothing_flagged", "everything_flagged", "predictions_differ",
    "chosen_on_this_data", "weakest_segment", "weak_slice", "segment_worse", "segments_unmatched",
    "fold_stands_out", "folds_unalike", "goal_missed", "worse_elsewhere",
)  # fmt: skip


def gather_notices(
    evaluation: Evaluation, earlier: list[Notice], units: float, baseline: Evaluation | None = None
) -> list[Notice]:
    """`earlier` are those that needed the rows. `units` counts the primary source's independent
    rows or clusters."""
    lead = evaluation.lead
    notices = [
        *earlier,
        *about_data.about_the_primary_source(evaluation),
        *about_data.about_the_sample(evaluation, units),
        *about_data.about_rows_left_out(evaluation),
        *about_data.about_the_gains(evaluation),
        *_about_the_changes(evaluation, baseline),
    ]
    if isinstance(lead, BinaryResult):
        notices += about_data.about_the_classes(evaluation, lead, units)
    notices += about_labels.about_the_labels(evaluation)
    for model in evaluation.models:
        result = evaluation.result(model.name, evaluation.primary)
        own = [
            *about_models.about_the_ranking(evaluation, result),
            *about_labels.about_each_label(evaluation, result),
            *about_models.about_the_decisions(evaluation, result),
            *about_models.about_the_tuning(evaluation, result),
            *about_the_goals(evaluation, result),
            *about_models.about_the_sources(evaluation, model.name),
            *about_models.about_many_classes(result),
            *about_models.about_the_segments(evaluation, result),
            *slice_notices(evaluation, model.name),
            *about_models.about_the_probabilities(evaluation, result),
        ]
        notices += _owned([*own, *about_the_folds(evaluation, model.name)], model.name, evaluation)
    return ranked(notices, evaluation)


def restated_notices(evaluation: Evaluation) -> list[Notice]:
    """A what-if's notices. Those that hold at any threshold stay, since some needed the rows."""
    notices = [each for each in evaluation.notices if each.code not in AT_THRESHOLD]
    notices += _about_the_changes(evaluation, None)
    for model in evaluation.models:
        result = evaluation.result(model.name, evaluation.primary)
        own = [
            *about_models.about_the_decisions(evaluation, result),
            *about_models.about_the_tuning(evaluation, result),
            *about_the_goals(evaluation, result),
            *about_models.about_the_segments(evaluation, result),
        ]
        notices += _owned([*own, *about_the_folds(evaluation, model.name)], model.name, evaluation)
    places: dict[str | None, int] = {m.name: at for at, m in enumerate(evaluation.models)}
    notices.sort(key=lambda each: places.get(each.model, -1))
    return ranked([restated_notice(evaluation), *notices], evaluation)


def _owned(notices: list[Notice], model: str, evaluation: Evaluation) -> list[Notice]:
    for notice in notices:
        notice.model, notice.split = model, notice.split or evaluation.primary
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


def _about_the_changes(evaluation: Evaluation, baseline: Evaluation | None) -> Iterator[Notice]:
    """Where the lead is worse than the model that its verdict names, and than a baseline report."""
    if sides := compared_models(evaluation):
        old, new = (named(each.result.model) for each in sides)
        yield from losses.notices(break_down(*sides), evaluation, new, old)
        yield from losses.on_other_sources(evaluation, *(each.result.model for each in sides))
    if baseline:
        before, now = map(Side, (baseline, evaluation), leading_pair(baseline, evaluation))
        release = baseline.presentation.release
        old = f"release {named(release)}" if release else "the baseline report"
        yield from losses.notices(break_down(before, now), evaluation, named(now.result.model), old)
