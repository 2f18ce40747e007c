"""Is a model better than its baseline? Which metrics decide that, and the answer in words."""

from typing import Literal

import msgspec

from reportgen.document import Estimate, Evaluation, OverallVerdict, Result, Verdict
from reportgen.errors import SettingsError, joined, listed, option, quoted, suggestion
from reportgen.findings.changes.class_mix import changed_mix
from reportgen.findings.comparison import Pair, judge_together, of_models, of_results
from reportgen.findings.matching import leading_pair
from reportgen.findings.pairing import Side
from reportgen.findings.words import named
from reportgen.metrics.catalogue import METRICS, REVIEW_RATE
from reportgen.tasks.task import task_for, task_of
from reportgen.text import formats
from reportgen.text.names import find_name

# Between reports of different sizes, a payoff is compared for this many rows.
PAYOFF_ROWS = 1000
# What a model that is better by the deciding metrics may still do worse.
DRAWBACKS = {
    "roc_auc": "it ranks less well",
    "recall": "at its threshold it catches fewer",
    "fpr": "at its threshold it raises more false alarms",
    "recall_with_review": "it lets more positives through",
    "review_rate": "it sends more to review",
    "recall_micro": "at its thresholds it catches fewer",
    "any_false_alarm": "at its thresholds it flags more of the rows that have no label",
}


Verdicts = dict[str, Verdict]


def common_metric(report: Evaluation) -> str:
    """What decides between a model with scores and one with only decisions."""
    return task_for(report.classes, "labels", bool(report.labels)).main


def _deciding(report: Evaluation, pair: Pair, ruled: list[str]) -> dict[str, int]:
    """The metrics that decide, each with 1 if more is better and -1 if less is.

    The payoff, else those that the user's goal or rules name, else the one that ranks.
    """
    asked: dict[str, int] = {}
    for goal in (m.tuned_for for m in report.models if m.tuned_for and m.goal_given):
        asked[goal.best] = goal.objective.direction
        # Past a limit that both models meet, more of its metric is not what was asked for.
        sides = (pair.new, pair.old)
        if goal.rate and not all(goal.met_by(r.metrics[goal.rate].value) for r in sides):
            asked[goal.rate] = goal.sign
    # A limit on the reviews is a budget: a model is not the better for leaving it unspent.
    wanted = (METRICS[key] for key in ruled if key != REVIEW_RATE.key)
    asked |= {each.key: each.direction for each in wanted if each.direction}
    for choice in ({"payoff": 1}, asked, {task_of(report).main: 1}):
        if known := {key: way for key, way in choice.items() if key in pair.metrics}:
            return known
    return {common_metric(report): 1}


def _challenges(
    report: Evaluation, split: str | None, ruled: list[str], reverse: bool = False
) -> list[tuple[Pair, Verdicts]]:
    """Each challenger against the baseline, or the `reverse`. They are one family of tests."""
    first, *others = (report.result(each.name, split) for each in report.models)
    pairs = [of_models(report, *((r, first) if reverse else (first, r))) for r in others]
    verdicts = judge_together(((p, _deciding(report, p, ruled)) for p in pairs), report.level)
    return list(zip(pairs, verdicts, strict=True))


def best_challenger(report: Evaluation, ruled: list[str]) -> str:
    """By the first deciding metric, among those that are worse on the fewest of the others."""

    def merit(judged: tuple[Pair, Verdicts]) -> tuple[int, float]:
        pair, verdicts = judged
        (key, direction), *others = _deciding(report, pair, ruled).items()
        value = pair.new.metrics[key].value
        losses = sum(verdicts[other] == "worse" for other, _ in others)
        return -losses, -float("inf") if value is None else value * direction

    challenges = _challenges(report, report.primary, ruled)
    return max(challenges, key=merit)[0].new.model if challenges else report.models[0].name


def named_model(typed: str, evaluation: Evaluation) -> str:
    """The model that --lead means."""
    names = [model.name for model in evaluation.models]
    if (found := find_name(typed, names)) is None:
        evaluation.need("models")
        raise SettingsError(
            f"{option('lead')}: there is no model {quoted(typed)}.{suggestion(typed, names)}"
            f" The models are {listed(names)}."
        )
    return found


def against_first_model(
    report: Evaluation, split: str | None, ruled: list[str]
) -> dict[str, OverallVerdict]:
    """Each challenger's verdict on one source."""
    baseline = f"the baseline, {named(report.models[0].name)},"
    return {
        pair.new.model: _verdict(report, pair, verdicts, named(pair.new.model), baseline)
        for pair, verdicts in _challenges(report, split, ruled)
    }


def between_models(report: Evaluation, ruled: list[str]) -> OverallVerdict | None:
    """The lead against the baseline or, if it is the baseline, against its best challenger."""
    first, *others = (model.name for model in report.models)
    if not others:
        return None
    is_first = report.lead_model == first
    challenger = best_challenger(report, ruled) if is_first else report.lead_model
    pair, verdicts = _challenges(report, report.primary, ruled, is_first)[others.index(challenger)]
    name = named(challenger)
    if len(others) > 1 and (is_first or not report.lead_given):
        name += f", which leads the {len(others)} challengers here,"
    sides = (named(first), name) if is_first else (name, f"the baseline, {named(first)},")
    return _verdict(report, pair, verdicts, *sides)


def between_reports(old: Evaluation, new: Evaluation, ruled: list[str]) -> OverallVerdict:
    """The new report's lead against its counterpart, with whatever else makes the two unlike."""
    is_priced = new.lead.review and old.lead.review
    same_gains = new.payoff == old.payoff and not (
        is_priced and new.review_payoff != old.review_payoff
    )
    before, now = (_at_standard_size(r, same_gains) for r in leading_pair(old, new))
    pair = of_results(Side(old, before), Side(new, now), payoff_rows=PAYOFF_ROWS)
    release = old.presentation.release
    (verdicts,) = judge_together([(pair, _deciding(new, pair, ruled))], new.level)
    origin = f"release {named(release)}" if release else "the baseline report"
    baseline, size = f"{named(before.model)} of {origin}", f" for every {PAYOFF_ROWS:,} rows"
    model = named(now.model)
    if (
        now.model == before.model and len(new.models) == len(old.models) == 1
    ):  # the name would tell nothing
        own = new.presentation.release
        model = f"release {named(own)}" if own and own != release else "this model"
        baseline = origin if release else "that of the baseline report"
    verdict = _verdict(new, pair, verdicts, model, baseline, size)
    verdict.text = verdict.text[0].upper() + verdict.text[1:]
    if (now.split or "").casefold() != (before.split or "").casefold():
        data = ["undivided" if r.split is None else named(r.split) for r in (now, before)]
        verdict.text += f" This holds {data[0]} data against {data[1]} data."
    if thresholds := differing_thresholds(now, before):
        verdict.text += f" The threshold is {thresholds}."
    if reviews := differing_reviews(now, before):
        verdict.text += f" The review threshold is {reviews}."
    if moved := changed_mix(Side(old, before), Side(new, now), verdicts):
        verdict.text += f" {moved}"
    return verdict


def differing_thresholds(new: Result, old: Result) -> str:
    """ "0.4 against 0.5", or nothing where they agree or decide nothing."""
    if not new.counts or new.threshold is None or old.threshold in (None, new.threshold):
        return ""
    return f"{formats.exact(new.threshold)} against {formats.show(old.threshold, 'exact')}"


def differing_reviews(new: Result, old: Result) -> str:
    """The same of their review thresholds, where either has one."""
    now, before = (formats.exact(r.review.threshold) if r.review else "none" for r in (new, old))
    return "" if now == before else f"{now} against {before}"


def _at_standard_size(result: Result, same_gains: bool) -> Result:
    """A total would mostly show the change in the number of rows, or in the gains."""
    metrics = dict(result.metrics)
    if (total := metrics.pop("payoff", None)) and result.counts and same_gains:
        scale = PAYOFF_ROWS / sum(msgspec.structs.astuple(result.counts))
        parts = total.value, total.low, total.high, total.expected
        value, low, high, expected = (each and each * scale for each in parts)
        metrics["payoff"] = Estimate(value, low, high, expected=expected)
    return msgspec.structs.replace(result, metrics=metrics)


def _respect(keys: list[str], report: Evaluation) -> str:
    if keys == [task_of(report).main]:
        return task_of(report).better_at
    return "in " + joined([METRICS[key].in_text for key in keys])


def _verdict(
    report: Evaluation, pair: Pair, verdicts: Verdicts, model: str, baseline: str, size: str = ""
) -> OverallVerdict:
    better, worse = ([k for k in verdicts if verdicts[k] == each] for each in ("better", "worse"))
    outcome: Literal["better", "worse", "mixed", "unclear"] = (
        "mixed" if better and worse else "better" if better else "worse" if worse else "unclear"
    )
    keys = worse or better or list(verdicts)
    respect = f" {_respect(keys, report)}"
    if keys == ["payoff"]:
        now, before = (
            formats.show(each.metrics["payoff"].value, "whole") for each in (pair.new, pair.old)
        )
        baseline = baseline.removesuffix(",")
        respect = f": its decisions are worth {now}{size}, against {before}"
    if all(pair.metrics[key].value is None for key in verdicts):
        text = f"{model} can't be compared with {baseline} on this data."
    elif outcome == "unclear":
        text = f"It is too close to call whether {model} is better than {baseline}{respect}."
    elif outcome == "mixed":
        gain = _respect(better, report)
        text = f"{model} is better than {baseline} {gain}, but worse{respect}."
    else:
        text = f"{model} is {outcome} than {baseline}{respect}."
        text += _other_side(pair, outcome, verdicts, report.level)
    return OverallVerdict(pair.new.model, pair.old.model, outcome, keys[0], verdicts, text)


def _other_side(pair: Pair, outcome: str, decided: Verdicts, level: float) -> str:
    """What points the other way among the plainest metrics. A payoff has weighed the errors."""

    def alone(key: str) -> Verdict | None:
        known = {key: METRICS[key].direction} if key in pair.metrics else {}
        return judge_together([(pair, known)], level)[0].get(key)

    if outcome == "worse":
        at_threshold = all(METRICS[key].formula for key in decided)
        ranks_better = at_threshold and alone("roc_auc") == "better"
        return " It ranks better, so another threshold may suit it." if ranks_better else ""
    keys = ["roc_auc"] if "payoff" in decided else [key for key in DRAWBACKS if key not in decided]
    if pair.new.review and pair.old.review:  # a positive that is reviewed is caught too
        keys = [key for key in keys if key != "recall"]
    drawbacks = [DRAWBACKS[key] for key in keys if alone(key) == "worse"]
    return f" But {joined(drawbacks)}." if drawbacks else ""
