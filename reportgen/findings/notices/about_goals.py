"""A limit that was met where the threshold was chosen, and is not on the summary's source."""

from collections.abc import Iterator

from reportgen.document import Estimate, Evaluation, Notice, Result
from reportgen.findings.words import named, some_of
from reportgen.metrics.catalogue import METRICS
from reportgen.metrics.goals import Goal
from reportgen.settings.values import parse_goal
from reportgen.text.formats import percent


def _missed(report: Evaluation, result: Result) -> Iterator[tuple[Goal, str, str | None]]:
    """Each such goal, its metric and where it was met. A plain limit is narrowly missed half the
    time, so only a miss beyond chance counts. One that was to hold counts whenever it is missed."""
    model = report.model(result.model)
    for goal, is_review, source in (
        (model.tuned_for, False, model.tuned_on),
        (model.review_goal and parse_goal(model.review_goal), True, model.review_tuned_on),
    ):
        if not (goal and goal.rate) or source == result.split:
            continue
        key = (
            {"recall": "recall_with_review", "review_rate": "review_rate"}.get(goal.rate, "")
            if is_review
            else goal.rate
        )
        found = result.metrics.get(key, Estimate(None, None, None))
        best = found.value if goal.end else found.high if goal.at_least else found.low
        if best is not None and not goal.met_by(best):
            yield goal, key, source


def about_the_goals(report: Evaluation, result: Result) -> Iterator[Notice]:
    """Of one model on the primary source."""
    for goal, key, source in _missed(report, result):
        yield Notice(
            "goal_missed",
            f"The goal was {METRICS[key].in_text} of {goal.bound}. It was met on {named(source)},"
            f" but on {named(result.split)} it is {percent(result.metrics[key].value or 0)}.",
            metric=key,
        )
    views = {each.name: report.of_label(each.name) for each in report.labels}
    own = {name: view.result(result.model, result.split) for name, view in views.items()}
    if missed := [name for name, view in views.items() if any(_missed(view, own[name]))]:
        yield Notice(
            "goal_missed",
            f"The model misses its goal on {named(result.split)} for {some_of(missed)}.",
        )
