"""The sentences of a review band, folds and several labels, word for word."""

import numpy as np
import pandas as pd
import pytest
from made import decided, grouped, said
from msgspec.structs import replace

import reportgen
from reportgen.findings.comparison import of_results
from reportgen.findings.pairing import Side
from reportgen.render.sections import label_rows
from reportgen.render.sections.trimming import trimmed
from reportgen.render.text import fold_sentences as folds
from reportgen.render.text import label_sentences as labels
from reportgen.render.text import sentences as say
from reportgen.render.text.threshold_sentences import safe_threshold
from reportgen.render.view import View


def lead_of(report):
    document = getattr(report, "document", report)
    return View(document, document.lead)


def banded(positives, negatives):
    """Each class's rows that score 0.9, 0.5 and 0.1."""
    sizes = [*positives, *negatives]
    label, score = np.repeat([1, 1, 1, 0, 0, 0], sizes), np.repeat([0.9, 0.5, 0.1] * 2, sizes)
    return pd.DataFrame({"label": label, "score": score})


def reviewed(rows, **options):
    given = {"threshold": 0.7, "review": 0.3, "unit": "posts", "positive_name": "spam"}
    return lead_of(reportgen.evaluate(data=rows, **given | options))


@pytest.mark.parametrize(
    ("positives", "negatives", "actions", "worth"),
    [
        ((50, 40, 10), (5, 20, 75),
         "flagged 55 (5 wrongly), sent 60 to review and allowed 85 (10 wrongly).",
         "Reviewers see 30.0% of all posts, and 40 of those were spam. If the reviews are right,"
         " recall rises from 50.0% to 90.0%."),
        ((0, 0, 100), (0, 20, 80),
         "flagged none, sent 20 to review and allowed 180 (100 wrongly).",
         "Reviewers see 10.0% of all posts, and none of those were spam."),
        ((100, 0, 0), (0, 0, 100),
         "flagged 100 (none wrongly), sent none to review and allowed 100 (none wrongly).",
         "No score lies between the two thresholds, so reviewers have nothing to see."),
    ],
)  # fmt: skip
def test_the_three_actions(positives, negatives, actions, worth):
    view = reviewed(banded(positives, negatives))
    assert say.outcome(view) == f"Of 200 posts, 100 were spam. The model {actions}"
    assert say.against_nothing(view) == worth


@pytest.mark.parametrize(
    ("review", "origin"),
    [
        (0.3, "0.3."),
        ("recall>=0.9", "chosen on this data to flag or review at least 90% of the positives."),
        ("recall.low>=0.8", "to flag or review at least 80% of the positives, also on new data."),
        ("review_rate<=0.3", "chosen on this data to review at most 30% of the rows."),
        ("max:f2", "chosen on this data for the best F2, with reviews counted as flags."),
    ],
)
def test_the_rule_for_review(review, origin):
    text = say.threshold_rule(reviewed(banded((50, 40, 10), (5, 20, 375)), review=review))
    assert " A row that is not flagged goes to review when its score is above " in text
    assert text.endswith(origin)


def test_what_another_model_or_release_does_to_the_reviews():
    old, new = banded((50, 40, 10), (5, 60, 35)), banded((50, 39, 11), (5, 20, 75))
    view = reviewed(new.assign(old=old.score), score=["old", "new=score"], lead="new")
    assert say.decision_change(view.evaluation, view.result) == (
        "It catches as many positives and raises as many false alarms. It needs 41 fewer reviews"
        " and lets through 1 more positive (which may be chance)."
    )
    before = reviewed(old, review=None)
    assert say.release_change(before, reviewed(new), "v2").endswith(
        "It sends 29.5% to review (none before), and lets 11.0% of the positives through (50.0%"
        " before)."
    )


def test_safety_costs_no_misses_under_a_band():
    scores = np.linspace(0.01, 0.99, 400)
    rows = pd.DataFrame({"label": np.arange(400) % 2, "score": scores})
    text = safe_threshold(reviewed(rows, threshold="fpr<=0.2", review=0.1))
    assert text.endswith(" more unflagged positives.")


def folded(**tables):
    return reportgen.evaluate(data=grouped("fold", **tables), fold="fold")


def test_the_spread_over_folds():
    view = lead_of(folded(a=(6, 0, 4, 10), b=(8, 0, 2, 10), c=(10, 0, 0, 10)))
    assert folds.spread(view) == (
        "Over the 3 folds, ROC AUC runs from 0.800 to 1.000, with a mean of 0.900 and a standard"
        " deviation of 0.100."
    )
    assert folds.pooling(view) == (
        "The figures pool 3 folds of a cross-validation. The intervals leave out the variation from"
        " training."
    )
    assert folds.wins(view) == folds.standing_out(view) == ""
    assert folds.deviation(0.0123, "percent") == "1.2 pts"


def test_folds_that_are_alike_or_have_no_figure():
    alike = lead_of(folded(a=(8, 0, 2, 10), b=(8, 0, 2, 10), c=(0, 2, 0, 10)))
    assert folds.spread(alike) == "In each of the 2 of 3 folds that have one, ROC AUC is 0.900."
    small = lead_of(folded(a=(8, 0, 2, 10), b=(0, 2, 0, 10)))
    assert folds.spread(small) == "The 2 folds are too small to have a spread in ROC AUC."


def test_repeats_and_a_report_without_folds():
    once = decided(8, 2, 2, 8).assign(id=range(20))
    rows = pd.concat([once.assign(fold=[f"{n}.{at % 2}" for at in range(20)]) for n in "ab"])
    view = lead_of(reportgen.evaluate(data=rows, fold="fold", id="id"))
    assert "a cross-validation, with counts averaged over 2 repeats." in folds.pooling(view)
    plain = lead_of(reportgen.evaluate(data=decided(8, 2, 2, 8)))
    assert folds.pooling(plain) == ""

    def between(*views):
        return folds.of_change(of_results(*(Side(each.evaluation, each.result) for each in views)))

    assert between(view, view) == "Both are cross-validated, so each interval spans two tests."
    assert (between(plain, view), between(plain, plain)) == (folds.LEFT_OUT, "")


def test_the_folds_that_a_model_wins_and_one_that_stands_out():
    good, fair, poor = (90, 10, 10, 90), (89, 10, 11, 90), (40, 10, 60, 90)
    rows = grouped("fold", a=good, b=good, c=good, d=poor)
    rows = rows.sort_values(["fold", "label"], ignore_index=True)
    old = grouped("fold", a=fair, b=fair, c=good, d=good).sort_values(["fold", "label"])
    rows["old"] = old.score.to_numpy()
    report = reportgen.evaluate(data=rows, fold="fold", score=["old", "new=score"], lead="new")
    assert folds.wins(lead_of(report)) == "“new” is ahead of “old” in 2 folds, and behind in 1."
    assert [folds.standing_out(lead_of(report))] == said(report, "fold_stands_out")


# Of ten rows, four have no label. The first of those trips one, and one "b" is not flagged.
TRUTH = np.array([[0, 0]] * 4 + [[1, 0]] * 3 + [[1, 1]] * 3)
FLAGS = np.array([[0, 1]] + [[0, 0]] * 3 + [[1, 0]] * 4 + [[1, 1]] * 2)


def tagged(truth=TRUTH, flags=FLAGS, **options):
    scores = options.pop("scores", 0.2 + 0.6 * flags)
    return lead_of(reportgen.evaluate(truth, scores, classes=["a", "b"], unit="posts", **options))


def weakest(view):
    return labels.weakest(view, label_rows.results(view))


def test_the_outcome_of_several_labels():
    view = tagged()
    assert say.outcome(view) == (
        "Of 10 posts, the model got both labels right for 8. It caught 8 of the 9 labels that"
        " apply, and wrongly flagged 1."
    )
    assert say.against_nothing(view) == (
        "Of the 4 posts with no label, 25.0% are flagged for at least one."
    )
    assert weakest(view) == (
        "The weakest label is “b”: the model catches 2 of its 3, and wrongly flags 1."
    )
    assert (
        say.against_nothing(tagged(flags=TRUTH)) == "Of the 4 posts with no label, none is flagged."
    )
    assert (
        say.against_nothing(tagged(TRUTH[4:], FLAGS[4:])) == "None of the posts is without a label."
    )


def test_the_rows_that_several_labels_send_to_review():
    assert say.against_nothing(tagged(review=0.1)).endswith(" Reviewers see 30.0% of all posts.")


def test_labels_that_never_occur():
    assert weakest(tagged(TRUTH * [1, 0])).endswith("wrongly flags none. 1 label never occurs.")
    view = tagged(split=["x"] * 4 + ["y"] * 6, primary="x")
    assert weakest(view) == "None of the labels occurs in this data."


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({}, "0.5, the default threshold."),
        ({"threshold": "a=0.5"}, "0.5."),
        ({"threshold": "a=0.3"}, "its own threshold."),
        ({"threshold": "max:f1", "scores": FLAGS * [0.2, 0.9]},
         "its own threshold, each a threshold chosen on this data for the best F1."),
        ({"review": 0.1},
         "0.5, the default threshold. A label that goes to review counts as not flagged here."),
    ],
)  # fmt: skip
def test_the_thresholds_of_several_labels(options, text):
    start = "A label is flagged when its score is above "
    assert say.threshold_rule(tagged(**options)) == start + text


def test_labels_with_no_thresholds_to_tell():
    decisions = lead_of(reportgen.evaluate(TRUTH, predicted=FLAGS, classes=["a", "b"]))
    assert say.threshold_rule(decisions).endswith("so there is no threshold to move.")
    whole = tagged().evaluation
    short = replace(whole, presentation=replace(whole.presentation, sections=["summary"]))
    rule = say.threshold_rule(lead_of(trimmed(short, paper=False)))
    assert rule == "Each label is flagged at its own threshold."


def test_another_model_or_release_of_several_labels():
    many = np.tile(TRUTH, (20, 1)), np.tile(FLAGS, (20, 1))
    view = tagged(many[0], scores={"old": 0.2 + 0.6 * many[1], "new": 0.2 + 0.6 * many[0]})
    assert say.decision_change(view.evaluation, view.result) == (
        "It catches 20 more labels and flags 20 fewer clean rows."
    )
    assert say.release_change(tagged(), tagged(flags=TRUTH), "v2") == (
        "“v2” gets every label right for 100% of the posts (80.0% before), and catches 100% of the"
        " labels that apply (88.9% before)."
    )


def test_a_long_list_among_the_settings_is_cut():
    assert say.setting(list(range(2000))).endswith(", 38, 39, and 1,960 more")
