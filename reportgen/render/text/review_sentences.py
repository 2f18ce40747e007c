"""Flag, review or allow. Only a positive that is allowed counts as missed."""

from reportgen.document import Result
from reportgen.render.text.wording import chosen_on, more, rule_words, some, the_model
from reportgen.render.view import View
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
        f" {words.positive}. If they are right, recall rises from"
        f" {percent(view.value('recall'))} to {percent(together)}."
    )


def rule(view: View) -> str:
    """Which rows go to review. It follows the sentence that says which are flagged."""
    review, model = view.result.review, view.model
    if review is None:
        return ""
    origin = f", a threshold {chosen_on(model.review_tuned_on)}" * bool(model.review_goal)
    return (
        f" A row that is not flagged goes to review when its score is {rule_words(view)}"
        f" {formats.exact(review.threshold)}{origin}."
    )


def change(old: Result, new: Result) -> str:
    """What another model does to the reviewers' work, and to the positives that are allowed."""
    if not (old.review and new.review and old.counts and new.counts):
        return ""
    before, now = (each.positives + each.negatives for each in (old.review, new.review))
    missed = new.counts.fn - new.review.positives - (old.counts.fn - old.review.positives)
    return (
        f" It sends {more(now - before, 'row')} to review, and allows {more(missed, 'positive')}."
    )
