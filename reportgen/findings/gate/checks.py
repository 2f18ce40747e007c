"""One rule applied to one result."""

import math
from typing import NamedTuple

from msgspec import UNSET

from reportgen.document import Check, Difference, Estimate, Outcome, Result
from reportgen.findings.comparison import Pair
from reportgen.findings.gate import scope
from reportgen.findings.groups import references
from reportgen.findings.verdict import differing_reviews, differing_thresholds
from reportgen.findings.words import segment_name
from reportgen.metrics.catalogue import WITH_REVIEW, f_beta
from reportgen.metrics.formula import calculate_one
from reportgen.settings.rules import COMPARISONS, GateRule
from reportgen.text import formats


class Judged(NamedTuple):
    """`shortfall` orders a rule's segments, the worst first."""

    check: Check
    shortfall: float = math.inf


def subject(result: Result, with_segment: bool = True) -> str:
    """What a check was applied to, in words: new on holdout, region = north."""
    text = result.model if result.split is None else f"{result.model} on {result.split}"
    if result.label is not None:
        text += f", label = {result.label}"
    if result.segment and with_segment:
        name = "small groups together" if result.pooled else segment_name(result)
        text += f", {result.column} = {name}"
    return text


def make_check(rule: GateRule, result: Result, found: str, outcome: Outcome) -> Check:
    """A check of this rule on this result."""
    about = (result.model, result.split, result.segment)
    return Check(
        rule.title,
        rule.metric.key,
        subject(result),
        found,
        outcome,
        *about,
        relative=rule.relative or UNSET,
        label=UNSET if result.label is None else result.label,
    )


def require(rule: GateRule, result: Result) -> Judged:
    """Hold a figure against a limit. One that is undefined fails."""
    judged = _limited(rule, result, scope.estimate_for(rule, result), rule.metric.style)
    if judged.check.outcome == "pass" and result.is_whole and (lacking := _lacking(rule, result)):
        judged.check.found += f", but there are no {lacking} to get wrong"
        judged.check.outcome = "inconclusive"
    return judged


def _lacking(rule: GateRule, result: Result) -> str:
    """The class without which this figure is perfect whatever the model does, if it is absent."""
    if not (cells := result.counts):
        return ""
    if rule.metric.key == "npv":
        return "" if cells.tp + cells.fn else "positives"
    rests_on_flags = rule.metric.key in ("precision", "f1", "average_precision") or f_beta(
        rule.metric.key
    )
    return "negatives" if rests_on_flags and not cells.fp + cells.tn else ""


def require_relative(rule: GateRule, result: Result, reference: Result, level: float) -> Judged:
    """Hold the size of a group's gap, or its ratio, against a limit."""
    assert rule.relative
    found = references.against(result, reference, rule.metric.key, rule.relative, level)
    if rule.relative == "ratio":
        judged = _limited(rule, result, found, "ratio")
        words = f"{rule.metric.in_text} is {judged.check.found} times as high"
    else:
        judged = _limited(rule, result, _size_of(found), rule.metric.style)
        way = "higher" if (found.value or 0) > 0 else "lower"
        words = f"{rule.metric.in_text} is {judged.check.found.replace('%', ' pts')} {way}"
    if judged.shortfall < math.inf:
        judged.check.found = words if rule.part == "value" else f"at the {rule.part} end, {words}"
    judged.check.subject += f" against {segment_name(reference)}"
    return judged


def _size_of(gap: Estimate) -> Estimate:
    if gap.value is None or gap.low is None or gap.high is None:
        return Estimate(gap.value and abs(gap.value), None, None, gap.reason)
    return Estimate(abs(gap.value), max(gap.low, -gap.high, 0), max(-gap.low, gap.high))


def _limited(rule: GateRule, result: Result, estimate: Estimate, style: str) -> Judged:
    value = getattr(estimate, rule.part)
    if value is None:
        reason = estimate.reason or "there is no interval"
        return Judged(make_check(rule, result, f"undefined: {reason}", "fail"))
    if rule.relative:
        value = round(value, 12)  # 0.35 - 0.3 is not to miss 0.05 by rounding
    # All the digits, where a near miss would read as the limit itself.
    found, limit = (formats.show(each, style) for each in (value, rule.limit))
    found = formats.exact(value) if found == limit else found
    outcome: Outcome = "pass" if COMPARISONS[rule.comparison](value, rule.limit) else "fail"
    if (
        rule.part == "value"
        and estimate.expected is not None
        and outcome == "pass"
        and not COMPARISONS[rule.comparison](estimate.expected, rule.limit)
    ):
        found += f", but tuned here: expect {formats.show(estimate.expected, style)} on new rows"
    shortfall = rule.limit - value if ">" in rule.comparison else value - rule.limit
    return Judged(make_check(rule, result, found, outcome), shortfall)


def no_worse(rule: GateRule, pair: Pair, origin: str = "") -> Judged:
    """Judge a change. `origin` names the report that the old result is from, if it is another."""
    old, new, change = pair.old, pair.new, pair.metrics[rule.metric.key]
    style = rule.metric.style
    found = (
        f"undefined: {change.reason}"
        if change.value is None
        else formats.change(change.value, style)
    )
    if interval := formats.change_span(change.low, change.high, style):
        found += f" ({interval})"
    if rule.metric.at_threshold and (thresholds := differing_thresholds(new, old)):
        found += f", at threshold {thresholds}"
    if rule.metric.key in (x.key for x in WITH_REVIEW) and (reviews := differing_reviews(new, old)):
        found += f", with the review threshold {reviews}"
    check = make_check(rule, new, found, _outcome(change, rule))
    check.subject += (
        f" against {subject(old, False)} in {origin}" if origin else f" against {old.model}"
    )
    check.baseline = old.model
    return Judged(
        check, math.inf if change.value is None else -change.value * rule.metric.direction
    )


def _outcome(change: Difference, rule: GateRule) -> Outcome:
    if change.value is None:
        return "fail"
    if change.low is None or change.high is None:
        return "inconclusive"
    worst, best = sorted(end * rule.metric.direction for end in (change.low, change.high))
    if worst >= -rule.limit:
        return "pass"
    return "fail" if best < -rule.limit else "inconclusive"


def lacks_a_class(rule: GateRule, result: Result) -> bool:
    """Whether the metric is undefined for want of cases, which is no fault of the model's."""
    if scope.estimate_for(rule, result).value is not None:
        return False
    if own := result.over_labels:
        return not own.clean if rule.metric.key == "any_false_alarm" else own.clean == own.total
    if not (cells := result.counts):
        return sum(map(any, result.confusion or ())) == 1
    perfect = {"tp": cells.tp + cells.fn, "fp": 0, "fn": 0, "tn": cells.fp + cells.tn}
    perfect |= {"review_tp": 0, "review_fp": 0}
    # Precision needs no negatives: among positives alone, only flagging none leaves it undefined.
    formula = rule.metric.formula
    is_avoidable = formula and calculate_one(formula, perfect) is not None
    return not (is_avoidable or (perfect["tp"] and perfect["tn"]))
