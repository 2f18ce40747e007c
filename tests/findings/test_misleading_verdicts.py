"""Verdicts and gates that would mislead, if they went by one figure alone."""

import numpy as np
import pandas as pd
import pytest
from helpers import labelled, sample
from made import compared, contest, decided, grouped, ranked, said, sourced

import reportgen
from reportgen.findings.gate import gate_text


def test_a_floor_on_recall_does_not_crown_a_coin():
    frame = ranked(0, old=1.0, good=2.0, junk=(0, 1.5))
    report = reportgen.evaluate(data=frame, score=["old", "good", "junk"], require="recall>=0.6")
    assert (report.verdict.model, report.verdict.outcome) == ("good", "better")
    junk = reportgen.evaluate(data=frame, score=["old", "junk"], require="recall>=0.6").verdict
    assert (junk.outcome, junk.metrics) == ("mixed", {"recall": "better", "roc_auc": "worse"})


def test_nor_a_ceiling_on_false_alarms_a_model_that_flags_nothing():
    frame = ranked(0, old=1.5, new=(1.5, -3))
    verdict = reportgen.evaluate(data=frame, score=["old", "new"], require="fpr<=0.3").verdict
    assert verdict.text.endswith("in false positive rate, but worse in balanced accuracy.")


def test_a_gain_in_accuracy_that_drops_a_class_says_so():
    label = np.repeat([0, 1, 2], [900, 50, 50])
    old = np.where(np.arange(1000) % 5 == 0, (label + 1) % 3, label)
    report = reportgen.evaluate(label, {"old": np.eye(3)[old], "new": np.eye(3)[label * 0]})
    assert report.verdict.text.endswith("less of the average class (33.3% against 80.0%).")


def test_a_gain_that_loses_the_large_amounts_says_so():
    frame = ranked(0, old=1.0, new=2.0).assign(amount=1.0)
    large = frame.index[frame.label == 1][:60]
    frame.loc[large, ["amount", "old", "new"]] = 1000, 0.9, 0.1
    verdict = reportgen.evaluate(data=frame, score=["old", "new"], amount="amount").verdict
    assert verdict.outcome == "better" and "But it catches less of the amount (1." in verdict.text


def test_a_model_that_skips_its_hard_cases_does_not_pass():
    frame = sample(0, rows=3000).assign(id=lambda f: f.index)
    old = reportgen.evaluate(data=frame, score="score", id="id")
    hard = (frame.label == 1) & (frame.score < 0.3)
    how = {
        "score": "score",
        "id": "id",
        "drop_missing": True,
        "no_worse": "recall:0.01",
        "baseline": old,
    }
    new = reportgen.evaluate(data=frame.assign(score=frame.score.mask(hard)), **how)
    assert new.gate.outcome == "inconclusive" and "has no score for" in new.gate.checks[0].found
    assert new.verdict.text.endswith("before), which may be the hard ones.")
    assert said(new, "unscored_rows")[0].startswith(f"The report leaves out {hard.sum()} rows")
    few = reportgen.evaluate(data=frame.assign(score=frame.score.mask(frame.id < 3)), **how)
    assert not said(few, "unscored_rows") and "no score" not in few.verdict.text


def test_a_payoff_does_not_decide_across_base_rates():
    old, new = (
        reportgen.evaluate(data=decided(*c), payoff="tp=10,fp=-3")
        for c in ((160, 200, 40, 1800), (500, 300, 500, 1000))
    )
    verdict = reportgen.compare(old, new).verdict
    assert (verdict.outcome, verdict.metric) == ("worse", "roc_auc")
    assert verdict.text.endswith("which alone moves payoff.")
    with pytest.raises(reportgen.SettingsError, match="only on the same cases"):
        new.check(no_worse="payoff:50", baseline=old)


def test_on_the_same_cases_a_payoff_can_be_held():
    frame = ranked(0, old=2.0, new=1.0)
    old, new = (
        reportgen.evaluate(data=frame, score=s, payoff="tp=10,fp=-3") for s in ("old", "new")
    )
    assert new.check(no_worse="payoff:50", baseline=old).outcome == "fail"
    assert old.check(no_worse="payoff:50", baseline=new).passed


def test_an_archived_report_is_not_its_own_baseline(cli):
    for name, gap in (("v1", 2.0), ("v2", 1.0)):
        reportgen.evaluate(data=ranked(0, score=gap)).save(f"{name}.json")
    cli("archive v1.json --release v1 --to kept")
    assert (
        "but this very report" in cli("check v1.json --baseline kept --no-worse roc_auc:0.01").err
    )
    cli("archive v2.json --release v2 --to kept")
    assert cli("check v2.json --baseline kept --no-worse roc_auc:0.01").code == 1
    assert "is worse than release “v1”" in cli("compare kept v2.json -o c.md").err
    assert reportgen.compare("kept", "v2.json").verdict.outcome == "worse"
    assert not reportgen.load("v2.json").check(no_worse="roc_auc:0.01", baseline="kept")


def test_a_loss_in_the_pool_of_small_groups_fails():
    frame = contest(old=(900, 100), new=(750, 100)).assign(g="large")
    frame.loc[750:899, "g"] = [f"g{n // 5}" for n in range(150)]
    report = reportgen.evaluate(
        data=frame, score=["old", "new"], by="g", no_worse="recall:0.05 [by=g]"
    )
    assert [each.outcome for each in report.gate.ranked] == ["fail", "pass"]
    lenient = compared(
        old=(900, 100),
        new=(800, 100),
        options={"by": np.arange(2000) % 2, "no_worse": "recall:0.5 [by=*]"},
    )
    assert lenient.gate.explanation.endswith("no rule limits its overall loss in recall.")


@pytest.mark.parametrize("rule", ["demographic_parity<=0.1", "demographic_parity.ratio>=0.8"])
def test_groups_on_either_side_of_the_reference_are_pointed_out(rule):
    frame = grouped(low=(41, 41, 59, 59), middle=(100, 100, 100, 100), high=(59, 59, 41, 41))
    gate = reportgen.evaluate(data=frame, by="g", require=rule).gate
    (warning,) = gate_text.unjudged(gate)
    assert len(gate.checks) == 2 and "“low”, at 41.0%, and “high”, at 59.0%" in warning
    gate = reportgen.evaluate(data=frame, by="g", reference="g=low", require=rule).gate
    assert (gate.outcome, gate.unjudged) == ("fail", [])


def test_precision_is_not_proven_without_negatives():
    gate = reportgen.evaluate(data=decided(50, 0, 5, 0)).check(
        ["precision>=0.9", "f2>=0.5", "recall>=0.9"]
    )
    assert [each.outcome for each in gate.checks] == ["inconclusive", "inconclusive", "pass"]
    assert reportgen.evaluate(data=decided(0, 5, 0, 50)).check("npv>=0.9").outcome == "inconclusive"


def test_a_model_that_is_worse_on_another_test_set_is_named():
    parts = {
        "test us": (1500, (1300, 300)),
        "test eu": (1000, (400, 200)),
        "test uk": (900, (500, 200)),
        "train": (900, (100, 800)),
    }
    frame = pd.concat(
        contest(n, old=(800, 200), new=new).assign(split=s) for s, (n, new) in parts.items()
    )
    report = reportgen.evaluate(data=frame, score=["old", "new"], split="split")
    assert report.verdict.outcome == "better"
    assert said(report, "worse_elsewhere") == [
        "On “test eu”, “new” is worse than “old”: its ROC AUC is 0.600, against 0.800."
        " So it is on “test uk”."
    ]


def test_a_goal_that_is_missed_on_the_holdout_leads():
    def notice(held_out, **goal):
        frame = sourced({"validation": (950, 100, 50, 900), "holdout": held_out})
        return said(
            reportgen.evaluate(data=frame, split="split", tune_on="validation", **goal),
            "goal_missed",
        )

    assert notice((600, 100, 400, 900), threshold="recall>=0.9") == [
        "The goal was recall of at least 90%. It was met on “validation”, but on “holdout”"
        " it is 60.0%."
    ]
    assert not notice((895, 100, 105, 900), threshold="recall>=0.9")
    assert notice((895, 100, 105, 900), threshold="recall.low>=0.9")
    assert (
        "recall with review" in notice((600, 100, 400, 900), threshold=0.9, review="recall>=0.9")[0]
    )
    frame = labelled(0, 3000)
    frame.loc[frame.source == "holdout", "p_b"] /= 3
    report = reportgen.evaluate(
        "y_{}", "p_{}", data=frame, split="source", tune_on="validation", threshold="recall>=0.8"
    )
    assert said(report, "goal_missed") == ["The model misses its goal on “holdout” for “b”."]


def test_costs_without_their_sign_are_noticed():
    with pytest.raises(reportgen.SettingsError, match="Costs are negative"):
        reportgen.evaluate(data=decided(5, 5, 5, 5), payoff="tp=10,fp=3,fn=50")
    report = reportgen.evaluate(
        data=decided(50, 50, 50, 50), payoff="fn=50", threshold="max:payoff"
    )
    assert "a miss is worth more than a catch" in said(report, "mistakes_pay")[0]
    assert said(report, "nothing_flagged")[0].endswith("which is where its goal leads.")


def test_one_heavy_row_leaves_few_cases():
    frame = sample(0).assign(w=lambda f: np.where(f.index == 0, 1000, 1))
    (text,) = said(reportgen.evaluate(data=frame, score="score", weight="w"), "few_cases")
    assert text.endswith("They count as only about 1 case, too few to conclude much.")


def test_the_downsampled_class_is_not_guessed_where_either_could_be_it():
    with pytest.raises(reportgen.SettingsError, match=r'Say which, e.g. downsampled="0=0.2"'):
        reportgen.evaluate(data=decided(900, 100, 300, 470), downsampled=0.2)
    lead = reportgen.evaluate(data=decided(900, 10, 300, 90), downsampled=0.2).document.lead
    assert lead.counts.tp == 4500


def test_a_band_that_lets_a_segment_through_is_found():
    frame = ranked(0, rows=4000, score=2.0).assign(g=lambda f: f.index % 2)
    frame["new"] = frame.score.mask((frame.g == 1) & frame.score.between(0.2, 0.9), 0.1)
    report = reportgen.evaluate(
        data=frame, score=["score", "new"], by="g", threshold=0.9, review=0.2
    )
    for code in ("weakest_segment", "segment_worse"):
        assert "where g is “1”: there it flags or sends to review" in said(report, code)[0]


def test_a_band_that_is_narrowed_or_dropped_is_no_free_saving():
    frame = ranked(0, score=2.0)
    old, narrow, none = (
        reportgen.evaluate(data=frame, threshold=0.9, review=each) for each in (0.1, 0.8, None)
    )
    for new in (narrow, none):
        changes = reportgen.compare(old, new)
        assert "But it lets more positives through (" in changes.verdict.text
        assert "of the positives through" in changes.to_markdown()
    with pytest.raises(reportgen.SettingsError, match="the report has no review band"):
        none.check("review_rate<=0.1")


def test_the_best_payoff_within_a_budget_is_the_best_pair():
    frame, gains = sample(0, rows=600, digits=2), "fp=-50,fn=-200,review=-5"

    def worth(threshold):
        how = {"score": "score", "payoff": gains, "review": "review_rate<=0.1"}
        return reportgen.evaluate(data=frame, threshold=threshold, **how).document.lead.metrics[
            "payoff"
        ]

    best = worth("max:payoff")
    assert best.value >= max(worth(each).value for each in np.arange(0.105, 0.6, 0.02))
    assert best.expected == pytest.approx(best.value, rel=0.15)
    with pytest.raises(reportgen.SettingsError, match="no price for a review"):
        reportgen.evaluate(data=frame, score="score", payoff="fn=-1", review="max:payoff")


def labels(frame, **options):
    return reportgen.evaluate(data=frame, **{"label": "y_{}", "score": "p_{}"} | options)


def test_a_hard_label_that_is_absent_makes_nothing_better():
    frame = labelled(0, 4000)
    without = frame.assign(y_c=0)
    old, new = labels(frame), labels(without)
    assert reportgen.compare(old, new).verdict.outcome == "unclear"
    assert new.check(no_worse="average_precision_macro", baseline=old).outcome == "inconclusive"
    both = pd.concat([without.assign(source="validation"), frame.assign(source="holdout")])
    assert not said(labels(both, split="source"), "source_worse")


def test_a_label_that_falls_to_chance_below_its_threshold_is_named():
    frame = labelled(0, 4000).assign(q_a=lambda f: f.p_a, q_b=lambda f: f.p_b)
    frame = frame.assign(p_c=frame.p_c / 3, q_c=frame.p_c.to_numpy()[::-1] / 3)
    (text,) = said(labels(frame, score=["old=p_{}", "new=q_{}"]), "label_worse")
    assert "on “c”: a row with it is ranked ahead" in text


def test_what_the_labels_can_not_share_is_refused():
    frame = labelled(0)
    with pytest.raises(reportgen.SettingsError, match="each label would spend this budget"):
        labels(frame, review="review_rate<=0.05")
    with pytest.raises(reportgen.SettingsError, match="both a label and a model"):
        labels(frame, score=["a=p_{}", "new=q_{}"], threshold={"a": 0.2})
    report = labels(
        frame, threshold=pd.Series([0.3, 0.4, 0.6], list("abc")), review={"a": "review_rate<=0.05"}
    )
    assert report.document.of_label("b").lead.threshold == 0.4
    with pytest.raises(reportgen.SettingsError, match='label "b" has no review band'):
        report.check("recall_with_review>=0.5 [label=*]")


def test_clusters_and_cases_that_were_trained_on_are_noticed():
    frame = sample(0, rows=600).assign(id=lambda f: f.index, fold=lambda f: f.index % 3)
    how = {"score": "score", "fold": "fold"}
    (text,) = said(reportgen.evaluate(data=frame, cluster="person", **how), "cases_shared")
    assert "clusters are split over several folds" in text
    grouped_folds = frame.assign(fold=frame.person % 3)
    assert not said(reportgen.evaluate(data=grouped_folds, cluster="person", **how), "cases_shared")

    def with_holdout(rows):
        both = pd.concat([frame.assign(source="train"), rows.assign(source="holdout", fold=None)])
        return reportgen.evaluate(data=both, split="source", id="id", primary="train", **how)

    report = with_holdout(frame[:200])
    assert said(report, "cases_shared")[0].startswith(
        "200 of the 200 rows of “holdout” have the id"
    )
    assert not said(report, "training_data"), "its scores are out of fold"
    renumbered = sample(1, rows=200).assign(id=lambda f: f.index)
    assert not said(with_holdout(renumbered), "cases_shared")


def test_a_verdict_says_when_only_the_folds_leave_it_open():
    frame = ranked(0, old=1.0, new=3.0).assign(fold=lambda f: f.index % 2, one="all")
    frame["new"] = frame.new.where(frame.fold == 0, frame.old)
    how = {"score": ["old", "new"], "fold": "fold", "by": "one", "no_worse": "roc_auc [by=one]"}
    report = reportgen.evaluate(data=frame, **how)
    assert report.verdict.text.endswith("but the folds are too few, or vary too much.")
    assert report.gate.checks[0].found.endswith("not tested over folds")


def test_a_pool_that_passes_vouches_for_none_of_its_groups():
    frame = contest(old=(900, 100), new=(900, 100)).assign(g="large")
    frame.loc[750:899, "g"] = [f"g{n // 5}" for n in range(150)]
    gate = reportgen.evaluate(data=frame, score=["old", "new"], by="g").check(
        no_worse="recall:0.1 [by=g]"
    )
    assert len(gate.checks) == 1 and gate.unjudged[0].rows == 150
