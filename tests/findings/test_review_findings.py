"""What is concluded of a review band: its rules, its verdicts and its words."""

import pytest
from helpers import sample
from made import ranked, said

import reportgen


def evaluate(frame, **options):
    return reportgen.evaluate(
        data=frame, **{"score": "score", "threshold": 0.7, "review": 0.2} | options
    )


def test_the_share_reviewed_is_a_goal_that_passes_its_own_rule():
    report = evaluate(sample(0, rows=2000), review="review_rate<=0.05", by="region")
    assert report.check("review_rate<=0.05") and not report.check("review_rate<=0.04")
    assert len(report.check("recall_with_review>=0.01 [by=region]").checks) == 3
    with pytest.raises(reportgen.SettingsError, match="has no review band"):
        evaluate(sample(0), review=None).check("review_rate<=0.05")


def test_reviewing_less_does_not_make_a_model_better():
    frame = ranked(0, old=2.0, new=(0.5, -2))
    report = evaluate(frame, score=["old", "new"], require="review_rate<=0.9")
    assert (report.verdict.outcome, report.verdict.metric) == ("worse", "roc_auc")


def test_a_better_model_that_sends_more_to_review_says_so():
    frame = ranked(0, old=1.0, new=1.3)
    report = evaluate(frame, score=["old", "new"], threshold=["old=0.7", "new=0.95"], review=0.2)
    assert report.verdict.text.endswith("But it sends more to review (68.2% against 50.7%).")


def test_saved_reports_are_paired_on_their_bands():
    frame, gains = sample(1, rows=4000), "tp=10,fn=-20,fp=-5,review=-1"
    old, new = (evaluate(frame, review=each, payoff=gains) for each in (0.1, 0.115))
    gate = new.check(no_worse=["recall_with_review", "review_rate"], baseline=old)
    assert [check.outcome for check in gate.checks] == ["fail", "pass"]
    assert gate.checks[0].found.endswith("with the review threshold 0.115 against 0.1")
    verdict = reportgen.compare(old, evaluate(frame, review=0.3, payoff=gains)).verdict
    assert (verdict.outcome, verdict.metric) == ("worse", "payoff")
    assert verdict.text.endswith("The review threshold is 0.3 against 0.1.")
    dearer = evaluate(frame, review=0.1, payoff=gains.replace("review=-1", "review=-3"))
    assert reportgen.compare(old, dearer).verdict.metric == "roc_auc"


def test_a_reviewed_positive_is_never_called_missed():
    frame = ranked(1, rows=6000, score=2.0).assign(g=lambda f: f.index % 3)
    frame.loc[(frame.g == 1) & (frame.score > 0.7), "score"] = 0.5
    report = evaluate(frame, by="g", search="g")
    assert not any("misses" in each.text for each in report.notices)
    frame.loc[frame.g == 1, "score"] = 0.1
    assert (
        "there it flags or sends to review 0" in said(evaluate(frame, search="g"), "weak_slice")[0]
    )


def test_tuned_thresholds_say_what_to_expect():
    (text,) = said(
        evaluate(sample(2), threshold="precision>=0.7", review="recall>=0.9"), "chosen_on_this_data"
    )
    assert "The review threshold was tuned on these cases. On new ones, expect about" in text
    assert "catch" not in text
    (text,) = said(evaluate(sample(2), review="review_rate<=0"), "chosen_on_this_data")
    assert text.endswith("a little worse on new ones.")
