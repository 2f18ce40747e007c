"""Which metrics decide between two models, which model leads, and the very words."""

import msgspec
import numpy as np
import pandas as pd
import polars as pl
import pytest
from made import answered, compared, contest, decided, ranked, sourced

import reportgen
from reportgen.findings.verdict import against_first_model

OLD = (700, 200)
BASELINE = "the baseline, “old”"
APART = "at telling the classes apart"


@pytest.mark.parametrize(
    ("new", "options", "outcome", "metric", "text"),
    [
        ((800, 100), {}, "better", "roc_auc", f"“new” is better than {BASELINE}, {APART}."),
        ((600, 300), {}, "worse", "roc_auc", f"“new” is worse than {BASELINE}, {APART}."),
        ((701, 200), {}, "unclear", "roc_auc",
         f"It is too close to call whether “new” is better than {BASELINE}, {APART}."),
        ((650, 20), {}, "better", "roc_auc",
         f"“new” is better than {BASELINE}, {APART}. But at its threshold it catches fewer (65.0%"
         " against 70.0%)."),
        ((950, 260), {}, "better", "roc_auc",
         f"“new” is better than {BASELINE}, {APART}. But at its threshold it raises more false"
         " alarms (26.0% against 20.0%)."),
        ((950, 260), {"payoff": "tp=1,fp=-10"}, "worse", "payoff",
         f"“new” is worse than {BASELINE}: its decisions are worth -1,650, against -1,300. It ranks"
         " better, so another threshold may suit it."),
        ((600, 300), {"payoff": "tp=1", "require": "fpr<=1"}, "worse", "payoff",
         f"“new” is worse than {BASELINE}: its decisions are worth 600, against 700."),
        ((800, 600), {"payoff": "tp=1"}, "better", "payoff",
         f"“new” is better than {BASELINE}: its decisions are worth 800, against 700. But it ranks"
         " less well (0.600 against 0.750)."),
        ((701, 200), {"payoff": "tp=1"}, "unclear", "payoff",
         f"It is too close to call whether “new” is better than {BASELINE}: its decisions are worth"
         " 701, against 700."),
        ((800, 600), {"require": "recall>=0.5"}, "mixed", "roc_auc",
         f"“new” is better than {BASELINE}, in recall, but worse {APART}."),
        ((800, 600), {"require": "recall>=0.5", "no_worse": "fpr:0.9"}, "mixed", "fpr",
         f"“new” is better than {BASELINE}, in recall, but worse in false positive rate."),
        ((800, 100), {"require": ["recall>=0.5", "f1>0"]}, "better", "recall",
         f"“new” is better than {BASELINE}, in recall and F1."),
        ((700, 100), {"require": ["recall>=0.5", "f1>0"]}, "better", "f1",
         f"“new” is better than {BASELINE}, in F1."),
        ((800, 100), {"require": "flagged_rate<=1"}, "better", "roc_auc",
         f"“new” is better than {BASELINE}, {APART}."),
        ((800, 100), {"threshold": "max:mcc"}, "better", "mcc",
         f"“new” is better than {BASELINE}, in Matthews correlation."),
        # Both meet the limit, so only what is then to be best decides.
        ((620, 20), {"threshold": "recall>=0.6"}, "better", "precision",
         f"“new” is better than {BASELINE}, in precision. But at its threshold it catches fewer"
         " (62.0% against 70.0%)."),
    ],
)  # fmt: skip
def test_the_verdict_between_two_models(new, options, outcome, metric, text):
    verdict = compared(old=OLD, new=new, options=options).verdict
    assert (verdict.model, verdict.baseline) == ("new", "old")
    assert (verdict.outcome, verdict.metric, verdict.text) == (outcome, metric, text)


@pytest.mark.parametrize(
    ("goal", "held_out", "metrics"),
    [
        ("recall>=0.65", (500, 20), {"precision": "better", "recall": "worse"}),
        ("recall>=0.65", (650, 20), {"precision": "better"}),
        ("flagged_rate<=0.5", (900, 100), {"recall": "better"}),
        ("flagged_rate<=0.5", (900, 300), {"recall": "better", "flagged_rate": "worse"}),
    ],
)
def test_a_limit_decides_only_where_it_is_missed(goal, held_out, metrics):
    parts = {"validation": contest(old=OLD, new=OLD), "holdout": contest(old=OLD, new=held_out)}
    rows = pd.concat([part.assign(split=name) for name, part in parts.items()])
    options = {"split": "split", "tune_on": "validation", "threshold": goal}
    assert reportgen.evaluate(data=rows, score=["old", "new"], **options).verdict.metrics == metrics


def test_the_default_goal_for_ranks_is_not_the_users():
    rows = ranked(0, old=1, new=2)
    report = reportgen.evaluate(rows.label, {"old": rows.old * 9, "new": rows.new * 9})
    assert report.document.models[0].goal and report.verdict.metrics == {"roc_auc": "better"}


def test_one_model_has_no_verdict_and_one_class_allows_none():
    assert reportgen.evaluate(data=decided(5, 5, 5, 5)).verdict is None
    rows = contest(old=OLD, new=OLD).query("label == 1")
    verdict = reportgen.evaluate(data=rows, score=["old", "new"]).verdict
    assert verdict.outcome == "unclear"
    assert verdict.text == f"“new” can't be compared with {BASELINE}, on this data."


def test_many_classes_go_by_accuracy():
    label, guess = np.arange(600) % 3, np.arange(600) // 3 % 3
    scores = {"old": np.eye(3)[guess], "new": np.eye(3)[np.where(guess, label, guess)]}
    assert reportgen.evaluate(label, scores).verdict.text == (
        f"“new” is better than {BASELINE}, at naming the right class."
    )


def test_the_deciding_metrics_and_challengers_are_one_family():
    """Recall gains 7 and loses none: beyond noise alone, but not as one of twelve tests."""
    rules = {"require": ["recall>0", "fpr<1", "specificity>0", "precision>0"]}
    alone = compared(old=OLD, new=(708, 200), options={"require": "recall>0"})
    assert alone.verdict.outcome == "better"
    assert alone.comparisons.p["recall"] > 0.05 / 12
    crowd = compared(old=OLD, new=(708, 200), b=OLD, c=OLD, options=rules)
    assert crowd.verdict.metrics["recall"] == "unclear"


THREE = {"old": OLD, "keen": (950, 500), "sharp": (800, 50), "poor": (500, 400)}


@pytest.mark.parametrize(
    ("options", "lead", "baseline", "text"),
    [
        ({}, "sharp", "old",
         f"“sharp”, which leads the 3 challengers here, is better than {BASELINE}, {APART}."),
        ({"payoff": "tp=5,fp=-1"}, "keen", "old", "“keen”, which leads the 3 challengers here,"),
        # “keen” misses fewer still, but only by flagging so much that it is worse all round.
        ({"require": "fnr<=1"}, "sharp", "old", "“sharp”, which leads"),
        ({"require": ["recall>0", "fpr<1"]}, "sharp", "old", "“sharp”, which leads"),
        ({"lead": " POOR"}, "poor", "old", f"“poor” is worse than {BASELINE}, {APART}."),
        ({"lead": "old"}, "old", "sharp",
         f"“old” is worse than “sharp”, which leads the 3 challengers here, {APART}."),
        ({"lead": "old", "payoff": "tp=-1,fp=-9"}, "old", "sharp",
         "“old” is worse than “sharp”, which leads the 3 challengers here: its decisions are worth"
         " -2,500, against -1,250."),
    ],
)  # fmt: skip
def test_which_model_leads(options, lead, baseline, text):
    report = compared(**THREE, options=options)
    assert report.document.lead.model == report.verdict.model == lead
    assert report.verdict.baseline == baseline and report.verdict.text.startswith(text)


@pytest.mark.parametrize(
    ("new", "text"),
    [
        ((400, 50), f"“old” is better than “new” {APART}. But at its threshold it raises more"),
        ((701, 200), f"It is too close to call whether “old” is better than “new” {APART}."),
    ],
)
def test_a_baseline_that_was_chosen_is_held_against_its_challenger(new, text):
    assert compared(old=OLD, new=new, options={"lead": "old"}).verdict.text.startswith(text)


def test_a_challenger_whose_metric_is_undefined_comes_last():
    report = compared(old=OLD, mute=(0, 0), poor=(9, 900), options={"require": "precision>0"})
    assert report.verdict.model == "poor"


def test_the_lead_must_be_a_model():
    with pytest.raises(reportgen.SettingsError, match=r'no model "nwe". Did you mean "new"'):
        compared(old=OLD, new=OLD, options={"lead": "nwe"})
    assert compared(a=OLD, A=OLD, options={"lead": "A"}).verdict.model == "A"


def test_every_challenger_has_a_verdict():
    found = against_first_model(compared(**THREE).document, None, [])
    assert {name: each.outcome for name, each in found.items()} == {
        "keen": "worse",
        "sharp": "better",
        "poor": "worse",
    }
    assert found["poor"].text == f"“poor” is worse than {BASELINE}, {APART}."


def test_an_engine_gets_a_verdict():
    rows = pl.from_pandas(contest(old=OLD, new=(900, 50))).lazy()
    assert reportgen.evaluate(data=rows, score=["old", "new"]).verdict.outcome == "better"


GOOD, POOR = (800, 100, 200, 900), (300, 150, 200, 350)
AGAINST = "This model is worse than that of the baseline report"


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ({}, {}, f"{AGAINST} {APART}."),
        ({"release": "v1", "score": "prod=score"}, {},
         f"“score” is worse than “prod” of release “v1” {APART}."),
        ({}, {"threshold": 0.4}, f"{AGAINST} {APART}. The threshold is 0.4 against 0.5."),
        ({"split": "holdout"}, {"split": "oot"},
         f"{AGAINST} {APART}. This holds “oot” data against “holdout” data."),
        ({"split": "Test"}, {"split": "test"}, f"{AGAINST} {APART}."),
        ({}, {"split": "train"},
         f"{AGAINST} {APART}. This holds “train” data against undivided data."),
        ({"payoff": "tp=2,fp=-1"}, {"payoff": "tp=2,fp=-1"},
         f"{AGAINST}: its decisions are worth 450 for every 1,000 rows, against 750."),
        ({"payoff": "tp=1"}, {"payoff": "tp=9"}, f"{AGAINST} {APART}."),
        ({"predicted": "flag"}, {},
         "“score” is worse than “flag” of the baseline report in balanced accuracy."),
        ({}, {"predicted": "flag"},
         f"“flag” is worse than “score” of the baseline report {APART}."),
    ],
)  # fmt: skip
def test_the_verdict_against_another_report(cli, old, new, text):
    for name, cells, options in (("old", GOOD, old), ("new", POOR, new)):
        rows = decided(*cells, split=options.get("split")).assign(flag=lambda r: r.score > 0.5)
        options = options | {"split": options.get("split") and "split"}
        reportgen.evaluate(data=rows, **options).save(f"{name}.json")
    done = cli("compare old.json new.json -o c.json -o -")
    assert f"verdict: {text}\n" in done.err and f"**{text}**" in done.out
    with open("c.json", "rb") as file:
        assert msgspec.json.decode(file.read())["verdict"]["outcome"] == "worse"


def test_a_report_with_a_baseline_has_that_verdict(cli):
    reportgen.evaluate(data=sourced({"test": GOOD})).save("old.json")
    report = reportgen.evaluate(data=decided(*POOR), baseline="old.json", no_worse="recall")
    assert report.verdict.text == report.gate.against_baseline == f"{AGAINST} in recall."
    assert report.to_markdown().count("is worse than") == 1


def test_a_confidence_threshold_is_no_difference_between_many_classes(cli):
    for name, threshold in (("old", 0.5), ("new", 0.9)):
        rows = answered(np.eye(3, dtype=int) * 9 + 1, sure=0.7)
        options = {"score": "sure", "predicted": "predicted", "score_is": "confidence"}
        reportgen.evaluate(data=rows, threshold=threshold, **options).save(f"{name}.json")
    assert "threshold" not in cli("compare old.json new.json -o c.md").err.splitlines()[0]


def test_the_better_of_two_challengers_is_called_a_pick():
    verdict = compared(old=OLD, a=(800, 100), b=OLD).verdict
    assert verdict.text.startswith("“a”, which leads the 2 challengers here, is better")
