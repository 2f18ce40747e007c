"""The release gate: rules in, verdicts out. It passes only what it has judged."""

from msgspec import UNSET

from reportgen.document import (
    Before,
    Check,
    Evaluation,
    Gate,
    Outcome,
    OverallVerdict,
    Pairing,
    Unjudged,
)
from reportgen.errors import joined
from reportgen.findings import matching
from reportgen.findings.changes.class_mix import changed_mix
from reportgen.findings.comparison import judge_by_metric, of_results
from reportgen.findings.gate import checks, scope
from reportgen.findings.gate.applied_rule import AppliedRule, origin_of
from reportgen.findings.pairing import Side, advice
from reportgen.findings.what_if import refuse_as_release
from reportgen.findings.words import named, some_of
from reportgen.metrics.catalogue import METRICS
from reportgen.settings.options import Settings
from reportgen.settings.rules import EVERY, GateRule
from reportgen.tasks.task import task_of

WHEN_INCONCLUSIVE: dict[str | None, tuple[Outcome, str]] = {
    None: (
        "inconclusive",
        "Inconclusive means that the data allows both an acceptable and an unacceptable result."
        " More rows, or a wider margin in the rule, as in roc_auc:0.01, can settle a change.",
    ),
    "pass": ("pass", "An inconclusive rule counts as a pass here."),
    "fail": ("fail", "An inconclusive rule counts as a failure here."),
}


def judge(
    evaluation: Evaluation,
    settings: Settings,
    baseline: Evaluation | None,
    against: OverallVerdict | None,
) -> Gate:
    """Apply the rules. `against` is the verdict against the `baseline` report, if there is one."""
    gate = Gate("pass", [], [], against.text if against else None)
    if baseline:
        refuse_as_release(baseline, "the baseline")
    if evaluation.what_if:
        gate.warnings.append("These checks are of a what-if, restated at another threshold.")
    if baseline:
        sides = [*map(Side, (baseline, evaluation), matching.leading_pair(baseline, evaluation))]
        gate.pairing, gate.before = _before(sides[0], sides[1], settings.ruled_metrics)
        gate.warnings += advice(*sides)
        held = dict.fromkeys(rule.metric.key for rule in settings.no_worse)
        if (moved := changed_mix(sides[0], sides[1], held)) not in (gate.against_baseline or ""):
            gate.warnings.append(moved)
    for rule in settings.gate_rules:
        for whole in scope.wholes(rule, evaluation):
            if "label" in rule.scope:
                _on_labels(gate, rule, Side(evaluation, whole), baseline)
            else:
                AppliedRule(rule, evaluation, whole, baseline).add_to(gate)
    gate.checks = _once_each(gate.checks)
    outcomes = {check.outcome for check in gate.checks}
    if "inconclusive" in outcomes:
        gate.outcome, warning = WHEN_INCONCLUSIVE[settings.inconclusive]
        gate.warnings.append(warning)
    if "fail" in outcomes:
        gate.outcome = "fail"
    between = evaluation.verdict if len(evaluation.models) > 1 else None
    source = matching.judged_source(evaluation) if against else evaluation.primary
    gate.explanation = explanation(gate, against, source, True) or explanation(
        gate, between, evaluation.primary, against is None
    )
    return gate


def _once_each(found: list[Check]) -> list[Check]:
    """A limit on both sides of a ratio finds the same twice. The worse outcome stands for both."""
    kept: dict[tuple[object, ...], Check] = {}
    for check in found:
        key = check.rule, check.metric, check.subject, check.found, str(check.segment)
        if key not in kept or check.outcome == "fail":
            kept[key] = check
    return list(kept.values())


def _before(old: Side, new: Side, ruled: list[str]) -> tuple[Pairing | None, Before]:
    task = task_of(new.report)
    pair = of_results(old, new, [k for k in (*ruled, task.main, *task.headline) if k != "payoff"])
    judge_by_metric([pair.metrics], new.report.level)
    values = {key: pair.old.metrics[key] for key in pair.metrics}
    found = Before(origin_of(old.report), pair.old.counts, pair.old.review, values, pair.metrics)
    return pair.pairing, found


def _on_labels(gate: Gate, rule: GateRule, of_all: Side, baseline: Evaluation | None) -> None:
    """Under label=*, one that never occurs is not the model's fault, and is named as not judged."""
    (report, whole), lacking, names = of_all, [], scope.labels(rule, of_all.report)
    for name in names:
        own, old = report.of_label(name), baseline and matching.same_label(name, baseline)
        result = own.result(whole.model, whole.split)
        before = matching.counterpart(result, own, old) if old and not rule.comparison else None
        is_absent = (checks.lacks_a_class(rule, each) for each in (result, before) if each)
        if rule.scope["label"] == EVERY and any(is_absent):
            lacking.append(name)
        else:
            AppliedRule(rule, own, result, old).add_to(gate)
    if lacking == names:
        gate.checks.append(
            checks.make_check(rule, whole, "no label could be judged", "inconclusive")
        )
    if lacking:
        text = f"Not judged for {rule.metric.in_text}: {some_of(lacking)}, on no row or on all."
        gate.unjudged.append(
            Unjudged(rule.title, whole.model, whole.split, "label", 0, [], [], text)
        )


def explanation(
    gate: Gate, verdict: OverallVerdict | None, split: str | None, same_baseline: bool
) -> str | None:
    """Why the gate passes a model that this verdict calls worse on the source `split`.

    `same_baseline` says whether --no-worse rules looked at the verdict's baseline.
    """
    worse = [key for key, each in verdict.metrics.items() if each == "worse"] if verdict else []
    if not (gate.passed and verdict and worse):
        return None
    held = [
        check
        for check in gate.checks
        if same_baseline
        and check.baseline
        and check.label is UNSET
        and (check.model, check.split, check.segment) == (verdict.model, split, None)
    ]
    if unheld := [key for key in worse if all(check.metric != key for check in held)]:
        in_parts = any(each.baseline and each.metric in unheld for each in gate.checks)
        names = joined([METRICS[key].in_text for key in unheld])
        reason = f"no rule limits its {'overall ' * in_parts}loss in {names}"
    elif any(check.outcome != "pass" and check.metric in worse for check in held):
        reason = "an inconclusive rule counts as a pass"
    else:
        reason = "the loss is within the margin that the rules allow"
    how = "worse" if verdict.outcome == "worse" else "partly worse"
    return f"It passes although {named(verdict.model)} is {how}, because {reason}."
