"""Flag, review or allow. Only a positive that is allowed counts as missed."""

from reportgen.document import Evaluation, Result
from reportgen.findings.comparison import of_models
from reportgen.render.text.wording import chosen_on, more_or_chance, rule_words, some, the_model
from reportgen.render.view import View
from reportgen.settings.values import parse_goal
from reportgen.text import formats
from reportgen.text.formats import percent, whole


def actions(view: View) -> str:
    """The model flagged 120 (4 wrongly), sent 300 to review and allowed 580 (9 wrongly)."""
    review, cells = view.result.review, view.counts
    assert review
    missed, cleared = cells.fn - review.positives, cells.tn - review.negatives
    return (
        f"{the_model(view, starts=True)} flagged {_with_errors(cells.tp, cells.fp)}, sent"
        f" {some(review.positives + review.negatives)} to review and allowed"
        f" {_with_errors(cleared, missed)}."
    )


def _with_errors(right: float, wrong: float) -> str:
    size = some(right + wrong)
    return size if size == "none" else f"{size} ({some(wrong)} wrongly)"


def worth_of_review(view: View) -> str:
    """What the reviewers see, and what they add if they are right."""
    review, words = view.result.review, view.words
    assert review
    if not (reviewed := review.positives + review.negatives):
        return "No score lies between the two thresholds, so reviewers have nothing to see."
    start = f"Reviewers see {percent(reviewed / view.value('n'))} of all {words.unit}"
    if not review.positives:
        return f"{start}, and none of those {words.verb} {words.positive}."
    together = (view.counts.tp + review.positives) / view.value("positives")
    return (
        f"{start}, and {whole(review.positives)} of those {words.were(review.positives)}"
        f" {words.positive}. If the reviews are right, recall rises from"
        f" {percent(view.value('recall'))} to {percent(together)}."
    )


def rule(view: View) -> str:
    """Which rows go to review. It follows the sentence that says which are flagged."""
    review, model = view.result.review, view.model
    if review is None:
        return ""
    origin = f", a threshold {chosen_on(model.review_tuned_on)}{_purpose(model.review_goal or '')}"
    return (
        f" A row that is not flagged goes to review when its score is {rule_words(view)}"
        f" {formats.exact(review.threshold)}{origin if model.review_goal else ''}."
    )


def _purpose(typed: str) -> str:
    try:
        goal = parse_goal(typed)
    except ValueError:  # there is none, or the report was edited by hand
        return ""
    bound, also = goal.bound, ", also on new data" * bool(goal.end)
    return {
        "recall": f" to flag or review {bound} of the positives{also}",
        "review_rate": f" to review {bound} of the rows{also}",
    }.get(goal.rate or "", f" for {goal.in_words}, with reviews counted as flags")


def change(evaluation: Evaluation, old: Result, new: Result) -> str:
    """What another model does to the reviewers' work, and to the positives that are allowed."""
    if not (old.review and new.review and old.counts and new.counts):
        return ""
    tests = of_models(evaluation, old, new).metrics
    before, now = (each.positives + each.negatives for each in (old.review, new.review))
    missed = new.counts.fn - new.review.positives - (old.counts.fn - old.review.positives)
    work = more_or_chance(now - before, "review", tests["review_rate"].p, evaluation)
    allowed = more_or_chance(missed, "positive", tests["recall_with_review"].p, evaluation)
    return f" It needs {work} and lets through {allowed}."
