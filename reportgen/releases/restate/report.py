"""The whole report at other thresholds: its results, then all that rests on them."""

import contextlib
import warnings
from collections.abc import Sequence

import msgspec

from reportgen.document import BinaryResult, Evaluation, Model, Segmentation, WhatIf
from reportgen.errors import ReportgenWarning, SettingsError, joined, option
from reportgen.findings import conclusions
from reportgen.findings.comparison import judge_by_metric, judge_models, largest_gaps, unpaired
from reportgen.findings.folds.spread import note_folds
from reportgen.findings.gate.f_betas import with_f_betas
from reportgen.findings.words import plural
from reportgen.metrics.catalogue import RANKING
from reportgen.releases.restate.choice import Choice, binary_results, choose, nearest_stored
from reportgen.releases.restate.comparisons import move_comparison
from reportgen.releases.restate.results import move_segment, move_whole
from reportgen.settings import parsers, values
from reportgen.settings.values import Threshold
from reportgen.tasks.task import DECISIONS, task_of
from reportgen.text.formats import exact
from reportgen.text.names import find_name

NOT_JUDGED = "not judged: some segments have no counts at this threshold. Build the report at it"


def restate(original: Evaluation, given: Sequence[Threshold]) -> Evaluation:
    """A what-if at these thresholds, or the report itself if they are its own."""
    if not given:
        return original
    _check_restatable(original)
    if not (choices := choose(original, given)):
        return original
    report = with_f_betas(original, (each.goal.best for each in given if each.goal))
    report = msgspec.json.decode(msgspec.json.encode(report), type=Evaluation)
    if report.what_if is None:
        outcome = None if report.gate is None else report.gate.outcome
        report.gate, report.what_if = None, WhatIf(outcome, report.gated_metrics)
    report.search = report.examples = None
    is_left_near = report.what_if.near_goal and len(choices) < len(report.models)
    report.what_if.near_goal = is_left_near or any(each.is_near for each in choices.values())
    report.settings["threshold"] = _recorded(report, given)
    for name, choice in choices.items():
        _describe(report.model(name), choice, report.result(name, report.primary).threshold)
    _move_results(report, choices)
    for each in report.segmentations:
        if each.model in choices:
            _regroup(report, each, len(original.segments(each.model, each.split, each.column)))
    _compare(report, choices)
    conclusions.conclude_again(report)
    _warn_of_segments(original, report)
    return report


def _check_restatable(report: Evaluation) -> None:
    start, again = f"{option('threshold')} can't restate", "Build it again from the data."
    if report.multiclass:
        raise SettingsError(
            f"{start} a report on many classes, whose table is stored at one threshold only."
            f" {again}"
        )
    if report.labels:
        raise SettingsError(
            f"{start} a report on several labels, whose figures over whole rows are stored at its"
            f" own thresholds only. {again}"
        )
    if report.lead.review and (report.sampling.weighted or report.sampling.clustered):
        raise SettingsError(
            f"{start} a review band under weights, clusters or repeats, since too little is stored"
            f" for its intervals. {again}"
        )
    if task_of(report) is DECISIONS:
        raise SettingsError(f"{start} a report on predicted classes, which has no scores.")
    # Without the other models or the gains, the lead and the verdict could be others.
    report.need("sweep", "models", "payoff", "folds")
    if report.first_format == 1 and (report.sampling.weighted or report.sampling.clustered):
        raise SettingsError(
            f"{start} a report of format 1 with weights or clusters, which stores too little for"
            f" the intervals at another threshold. {again}"
        )


def _recorded(report: Evaluation, given: Sequence[Threshold]) -> list[str]:
    """The option as a build would have needed it, with what the other models were given."""
    names, earlier = [model.name for model in report.models], []
    named = {each.model and find_name(each.model, names) for each in given}
    for typed in parsers.items(report.settings.get("threshold", ())):
        with contextlib.suppress(ValueError, TypeError):  # a loaded report's may be anything
            earlier.append(values.threshold(typed))
    if None in named or named.issuperset(names):
        earlier = []
    kept = [each for each in earlier if not each.model or find_name(each.model, names) not in named]
    return [each.typed for each in (*kept, *given)]


def _describe(model: Model, choice: Choice, before: float | None) -> None:
    model.made_at = before if model.made_at is None else model.made_at
    model.tuned_for, model.tuned_on = choice.goal, choice.source
    model.goal = str(choice.goal) if choice.goal else None
    model.goal_given, model.threshold_given = bool(choice.goal), not choice.goal


def _move_results(report: Evaluation, choices: dict[str, Choice]) -> None:
    """A segment without counts at the new threshold is dropped."""
    moving = [each for each in binary_results(report) if each.model in choices]
    wholes: dict[tuple[str, str | None], BinaryResult] = {
        (each.model, each.split): each for each in moving if each.is_whole
    }
    for each in wholes.values():
        move_whole(report, each, choices[each.model])
    dropped = {
        id(each)
        for each in moving
        if not each.is_whole and not move_segment(report, each, wholes[each.model, each.split])
    }
    report.results = [each for each in report.results if id(each) not in dropped]


def _regroup(report: Evaluation, own: Segmentation, before: int) -> None:
    """The gaps among a column's segments, of which there were so many `before`."""
    segments = report.segments(own.model, own.split, own.column)
    own.gaps = largest_gaps(segments, task_of(report).gaps, report.level)
    if len(segments) < before:
        own.dropped += before - len(segments)
        own.left_over = report.result(own.model, own.split).rows - sum(r.rows for r in segments)
        own.hidden = own.hidden or NOT_JUDGED


def _compare(report: Evaluation, choices: dict[str, Choice]) -> None:
    """Models against the baseline, and sources against the reference."""
    for each in report.comparisons:
        if each.model in choices or each.baseline in choices:
            move_comparison(report, each)
        if each.baseline in choices:
            each.equal_flagged = None  # it matched what the baseline flagged before
    for part in report.results:
        if part.against_first and choices.keys() & {part.model, report.models[0].name}:
            kept = {
                m.key: part.against_first[m.key] for m in RANKING if m.key in part.against_first
            }
            part.against_first = kept or None
    note_folds(report)
    judge_models(report)
    for shift in report.shifts:
        old, new = (report.result(shift.model, name) for name in (shift.reference, shift.split))
        shift.metrics = unpaired(old, new, report.level, task_of(report).shifted).metrics
    judge_by_metric((shift.metrics for shift in report.shifts), report.level)


def _warn_of_segments(original: Evaluation, report: Evaluation) -> None:
    """Where the lead has lost segments, name the thresholds that would keep them."""
    lead = report.lead
    before = original.segments(lead.model, lead.split)
    if not (lost := len(before) - len(report.segments(lead.model, lead.split))):
        return
    own = [each for each in binary_results(original) if each.model == lead.model]
    needed = [each for each in own if not each.segment or each.split == lead.split]
    nearest = nearest_stored(original, needed, lead.threshold or 0)
    advice = f"All are stored at {joined([*map(exact, nearest)])}" if nearest else "Build it again"
    warnings.warn(
        f"The what-if leaves out {plural(lost, 'segment')}, for want of counts at"
        f" {exact(lead.threshold or 0)}. {advice}.",
        ReportgenWarning,
        stacklevel=5,
    )
