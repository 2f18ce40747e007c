"""Reports in earlier formats. No other code knows their shapes.

Every saved figure and notice stays as it is. What a format lacks is worked out from them.
"""

from typing import Any

import msgspec

from reportgen.document import FORMAT, Evaluation, Gate, Model
from reportgen.findings.gate.checks import subject
from reportgen.findings.gate.judging import explanation
from reportgen.findings.groups.references import choose_references
from reportgen.findings.notices import about_the_primary_source
from reportgen.findings.verdict import between_models
from reportgen.saved.validation import DamageError, validate_figures
from reportgen.settings.values import parse_goal
from reportgen.tasks.task import task_of

# Format 1 pooled a column's groups past this many, however large.
NAMED_GROUPS = 40


class _Named(msgspec.Struct):
    name: str


class _Outline(msgspec.Struct):
    models: list[_Named]
    results: list[dict[str, Any]]


def from_format_1(saved: dict[str, Any]) -> Evaluation:
    """The report in today's format, with its figures checked."""
    outline = msgspec.convert(saved, _Outline)
    names = [model.name for model in outline.models]
    tagged = [
        each | {"task": "multiclass" if "classes" in each else "binary"} for each in outline.results
    ]
    stamp = {"format": FORMAT, "first_format": 1, "lead": next(iter(names), "")}
    report = msgspec.convert(saved | stamp | {"results": tagged}, Evaluation)
    _within_bounds(report)
    for model in report.models:
        _type_goal(model)
    validate_figures(report)
    report.data.negative_is_rest = report.classes[0] == f"not {report.classes[1]}" or any(
        line.endswith(" is positive, all others negative") for line in report.data.understood
    )
    # Its summary was about the challenger that ranks best.
    main = task_of(report).main
    report.lead_model = max(
        names[1:] or names,
        key=lambda name: report.result(name, report.primary).metrics[main].value or 0,
    )
    for result in report.results:
        for each in (result, *(result.one_vs_rest or ())):
            if each.sweep and each.sweep.scores:
                each.sweep.answers = "all"
    for model in report.models:
        _describe(model, report)
    for each in report.segmentations:
        results = report.segments(each.model, each.split, each.column)
        named = sum(not r.pooled and r.segment != {each.column: None} for r in results)
        if named >= NAMED_GROUPS and any(result.pooled for result in results):
            each.hidden = "not judged: its pool may hold large groups. Build the report again"
    choose_references(report)
    report.notices[:0] = about_the_primary_source(report)
    report.verdict = between_models(report, report.gated_metrics)
    if report.gate is not None:
        _explain(report.gate, report)
    return report


def _within_bounds(report: Evaluation) -> None:
    """With weights many orders of magnitude apart, rounding could take these past -1 or 1."""
    for result in report.results if report.multiclass and report.sampling.weighted else ():
        for each in filter(None, map(result.metrics.get, ("mcc", "kappa"))):
            each.value, each.low, each.high = (
                end and min(max(end, -1), 1) for end in (each.value, each.low, each.high)
            )


def _type_goal(model: Model) -> None:
    try:
        model.tuned_for = parse_goal(model.goal) if model.goal else None
    except ValueError:
        raise DamageError("a model's goal is not one") from None


def _describe(model: Model, report: Evaluation) -> None:
    if not model.goal:
        return
    if model.goal != "max:informedness" or "informedness" in str(report.settings.get("threshold")):
        model.goal_given = True
    elif "score_is" not in report.settings and not report.lower_is_positive:
        deciles = report.result(model.name, report.primary).deciles
        inner = deciles.threshold[:-1] if deciles else []
        model.stray_scores = bool(inner) and all(0 <= edge <= 1 for edge in inner)


def _explain(gate: Gate, report: Evaluation) -> None:
    """A check had its model, source and segment only in words, as its subject."""
    for check in gate.checks:
        for whole in (result for result in report.results if not result.segment):
            own, against, _ = check.subject.partition(" against ")
            if own == subject(whole) or own.startswith(f"{subject(whole)}, "):
                check.model, check.split = whole.model, whole.split
            for column in report.segment_columns:
                if own.startswith(start := f"{subject(whole)}, {column} = "):
                    check.segment = {column: own.removeprefix(start)}
            if own == subject(whole) and against and not gate.against_baseline:
                check.baseline = report.models[0].name
    gate.explanation = explanation(gate, report.verdict, report.primary, not gate.against_baseline)
