"""Which metrics decide between two models, and what must be said against the winner."""

from reportgen.document import Evaluation, Verdict
from reportgen.errors import joined
from reportgen.findings.comparison import Pair, judge_together, unpaired
from reportgen.metrics.catalogue import METRICS, REVIEW_RATE
from reportgen.tasks.task import task_for, task_of
from reportgen.text import formats

Verdicts = dict[str, Verdict]
# Any model can win on one of these, by flagging everything or next to nothing.
ONE_SIDED = {
    "recall", "fnr", "fpr", "specificity", "precision", "npv", "lift", "lr_positive", "lr_negative",
    "recall_with_review", "amount_caught", "recall_micro", "precision_micro", "any_false_alarm",
}  # fmt: skip
# What a model that is better by the deciding metrics may still do worse.
DRAWBACKS = {
    "roc_auc": "it ranks less well",
    "recall": "at its threshold it catches fewer",
    "fpr": "at its threshold it raises more false alarms",
    "amount_caught": "it catches less of the amount",
    "recall_with_review": "it lets more positives through",
    "review_rate": "it sends more to review",
    "recall_micro": "at its thresholds it catches fewer",
    "any_false_alarm": "at its thresholds it flags more of the rows that have no label",
}
OF_MANY_CLASSES = {"balanced_accuracy": "it recognises less of the average class"}


def common_metric(report: Evaluation) -> str:
    """What decides between a model with scores and one with only decisions."""
    return task_for(report.classes, "labels", bool(report.labels)).main


def deciding(report: Evaluation, pair: Pair, ruled: list[str]) -> dict[str, int]:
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


def alone(pair: Pair, key: str, level: float) -> Verdict | None:
    """The verdict on one metric by itself. One that has no paired test is taken as independent."""
    own = pair if key in pair.metrics else unpaired(pair.old, pair.new, level, [key])
    known = {key: METRICS[key].direction} if key in own.metrics else {}
    return judge_together([(own, known)], level)[0].get(key)


def with_its_price(report: Evaluation, pair: Pair, verdicts: Verdicts) -> Verdicts:
    """A lead in one kind of error alone is `mixed`, if the model is the worse one all round.

    A goal holds the other kind in check, and so needs no such care.
    """
    won = [key for key, each in verdicts.items() if each == "better"]
    has_goal = any(model.goal_given for model in report.models)
    if has_goal or not won or not ONE_SIDED.issuperset(won) or "worse" in verdicts.values():
        return verdicts
    all_round = (
        key for key in (task_of(report).main, common_metric(report)) if key in pair.metrics
    )
    lost = next((key for key in all_round if alone(pair, key, report.level) == "worse"), None)
    return verdicts | {lost: "worse"} if lost else verdicts


def other_side(report: Evaluation, pair: Pair, outcome: str, decided: Verdicts) -> str:
    """What points the other way among the plainest metrics. A payoff has weighed the errors."""
    if outcome == "worse":
        at_threshold = all(METRICS[key].formula for key in decided)
        ranks_better = at_threshold and alone(pair, "roc_auc", report.level) == "better"
        return " It ranks better, so another threshold may suit it." if ranks_better else ""
    texts = OF_MANY_CLASSES if report.multiclass else DRAWBACKS
    keys = ["roc_auc", "amount_caught"] if "payoff" in decided else list(texts)
    if "recall_with_review" in pair.new.metrics:  # a positive that is reviewed is caught too
        keys = [key for key in keys if key != "recall"]
    if outcome == "unclear":  # no other figure of a summary would show this loss
        keys = ["recall_with_review"]
    lost = [key for key in keys if key not in decided and alone(pair, key, report.level) == "worse"]
    return f" But {joined([_with_size(pair, key, texts[key]) for key in lost])}." if lost else ""


def _with_size(pair: Pair, key: str, text: str) -> str:
    values = [each.metrics[key].value or 0 for each in (pair.new, pair.old)]
    if key == "recall_with_review":  # the sentence is about those that are not caught
        values = [1 - each for each in values]
    now, before = (formats.show(each, METRICS[key].style) for each in values)
    return f"{text} ({now} against {before})"
