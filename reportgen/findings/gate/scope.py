"""The results that a rule of the gate applies to."""

from reportgen.document import Estimate, Evaluation, Part, Result
from reportgen.errors import listed, option, quoted, suggestion
from reportgen.findings.matching import judged_source
from reportgen.metrics.catalogue import PAYOFF, RANKING, WITH_REVIEW
from reportgen.settings.rules import EVERY, GateRule
from reportgen.text.names import find_names

PARTS: dict[str, Part] = {
    "model": "models",
    "source": "sources",
    "by": "segments",
    "label": "labels",
}


def _named(rule: GateRule, key: str, evaluation: Evaluation, known: list[str]) -> list[str]:
    """What the rule's brackets name under this key; nothing if they lack it."""
    if (typed := rule.scope.get(key)) is None:
        return []
    if typed not in known:
        evaluation.need(PARTS[key])
    if not (found := find_names(typed, known) or known * (typed == EVERY)):
        what = "segment column" if key == "by" else key
        raise rule.error(
            f"the report has no {what} {quoted(typed)}.{suggestion(typed, known)}"
            f" It has {listed(known) or 'none'}."
        )
    return found


def wholes(rule: GateRule, evaluation: Evaluation) -> list[Result]:
    """The models and sources that the rule is about.

    By default the primary source, and the model that --lead named, else every model but a
    baseline that others challenge.
    """
    names = [model.name for model in evaluation.models]
    if not (evaluation.lead_given or "model" in rule.scope):
        evaluation.need("models")
    usual = [evaluation.lead_model] if evaluation.lead_given else names[1:] or names
    sources = _named(rule, "source", evaluation, [s for s in evaluation.splits if s is not None])
    splits: list[str | None] = [*sources] or [judged_source(evaluation)]
    if rule.metric is PAYOFF:
        evaluation.need("payoff")
    models = _named(rule, "model", evaluation, names) or usual
    return [evaluation.result(model, split) for model in models for split in splits]


def labels(rule: GateRule, evaluation: Evaluation) -> list[str]:
    """The labels that the rule is about, in place of all of them together."""
    evaluation.need("labels")
    return _named(rule, "label", evaluation, [each.name for each in evaluation.labels])


def columns(rule: GateRule, evaluation: Evaluation) -> list[str]:
    """The columns whose segments the rule is about, in place of the whole."""
    if {"by", "label"} <= rule.scope.keys() and not evaluation.segment_columns:
        raise rule.error(
            f"single labels have no segments here. Build with {option('by')} and this rule."
        )
    return _named(rule, "by", evaluation, evaluation.segment_columns)


def estimate_for(rule: GateRule, result: Result) -> Estimate:
    """The figure that the rule reads."""
    if (key := rule.metric.key) not in result.metrics:
        if rule.metric in WITH_REVIEW[:2] and not (
            result.review or "review_rate" in result.metrics
        ):
            whose = "the report" if result.label is None else f"the label {quoted(result.label)}"
            raise rule.error(f"{whose} has no review band. Build it with {option('review')}.")
        if result.over_labels and (rule.metric.formula or rule.metric in RANKING):
            raise rule.error(
                f"{key} is a figure of one label. Add [label=NAME], or [label=*] for each. The"
                f" labels together have {', '.join(result.metrics)}."
            )
        raise rule.error(f"the report has no {key} here. It has {', '.join(result.metrics)}.")
    return result.metrics[key]
