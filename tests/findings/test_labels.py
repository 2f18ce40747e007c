"""Several labels a row: what is said of them, and rules on them."""

import json

import numpy as np
import pytest
from helpers import codes, labelled, sample
from made import outcomes, said

import reportgen
from reportgen import InputError, SettingsError
from reportgen.findings.labels import weakest_first
from reportgen.saved.loading import from_bytes
from reportgen.storage import to_json

BOTH = {"score": ["old=p_{}", "new=q_{}"]}


def evaluate(frame, **options):
    return reportgen.evaluate(data=frame, **{"label": "y_{}", "score": "m=p_{}"} | options)


def damaged(frame, label="b", share=2):
    """The new model is the old, but overlooks one in `share` rows of a label."""
    frame = frame.assign(q_a=frame.p_a, q_b=frame.p_b, q_c=frame.p_c)
    frame.loc[frame.index[frame[f"y_{label}"] == 1][::share], f"q_{label}"] = 0.01
    return frame


def test_the_weakest_label_comes_first_and_an_absent_one_last():
    frame = labelled(0).assign(y_d=0, p_d=0.9, p_a=lambda f: f.p_a / 3, p_c=lambda f: f.p_c / 3)
    assert weakest_first(evaluate(frame).document) == ["a", "c", "b", "d"]


def test_what_is_said_of_single_labels():
    frame = labelled(0).assign(y_d=0, p_d=0.1, p_a=lambda f: 1 - f.p_a, p_b=lambda f: f.p_b / 3)
    report = evaluate(frame)
    assert said(report, "absent_label")[0].startswith("No row has “d”, so the means")
    assert said(report, "rare_labels") == [
        "1 label is on fewer than 30 rows, too few to conclude much: “c”."
    ]
    assert said(report, "label_reversed")[0].startswith("The scores rank “a” worse than chance.")
    assert said(report, "never_predicted") == ["The model never flags “b”."]
    assert codes(evaluate(labelled(0, rows=2000), weight="w")) == []


def test_useless_labels_are_not_called_reversed():
    report = evaluate(labelled(1, rates=(0.3,) * 26, strength=0))
    assert "near_chance" in codes(report) and "label_reversed" not in codes(report)


def test_a_label_that_the_tuning_source_lacks_keeps_the_default():
    frame = labelled(2, rows=1500)
    frame.loc[frame.source == "validation", "y_c"] = 0
    report = evaluate(
        frame, split="source", tune_on="validation", threshold="max:f1", review="recall>=0.99"
    )
    assert report.document.of_label("c").lead.threshold == 0.5
    assert said(report, "absent_label")[0].startswith("No row of “validation” has “c”")
    assert "chosen_on_this_data" not in codes(report)


def test_tuned_thresholds_are_said_to_flatter():
    (text,) = said(evaluate(labelled(2), threshold="max:f1"), "chosen_on_this_data")
    assert text.startswith("The labels' thresholds were tuned on these cases, which flatters them.")
    (text,) = said(evaluate(labelled(2), threshold="flagged_rate<=0"), "chosen_on_this_data")
    assert text.endswith("a little worse on new ones.")


def test_a_label_that_got_worse_is_named_within_a_report_and_between_two():
    frame = damaged(labelled(3, rows=3000))
    report = evaluate(frame, **BOTH)
    assert report.verdict.text.startswith("“new” is worse than the baseline, “old”, at finding")
    (notice,) = (each for each in report.notices if each.code == "label_worse")
    assert notice.label == "b" and "on “b”: it catches 3" in notice.text
    # The old report spells and orders its labels in another way.
    old = evaluate(frame.rename(columns={"y_b": "y_B", "p_b": "p_B"}).iloc[:, ::-1])
    changes = reportgen.compare(old, evaluate(frame, score="m=q_{}"))
    assert changes.verdict.outcome == "worse" and changes.document.overall.pairing.shared == 1
    assert [each.label for each in changes.notices if each.code == "label_worse"] == ["b"]


def test_a_better_ranking_that_trips_more_clean_rows_says_so():
    frame = labelled(4, rows=3000)
    better = labelled(4, rows=3000, strength=2.6)
    frame[["q_a", "q_b", "q_c"]] = np.sqrt(better[["p_a", "p_b", "p_c"]])
    verdict = evaluate(frame, **BOTH).verdict
    assert verdict.outcome == "better" and "rows that have no label (" in verdict.text


def test_the_weakest_segment():
    frame = labelled(5, rows=3000)
    frame.loc[frame.region == "west", ["p_a", "p_b", "p_c"]] *= 0.6
    (text, *_) = said(evaluate(frame, by="region"), "weakest_segment")
    assert text.startswith("The model misses more where region is “west”: there it catches")


def test_rules_pick_among_the_labels():
    frame = labelled(6, rows=1500).assign(y_d=0, p_d=0.1)
    report = evaluate(frame, threshold="b=0.95")
    gate = report.check("recall>=0.5 [label=*]")
    assert outcomes(gate) == [
        ("pass", "m, label = a"),
        ("fail", "m, label = b"),
        ("pass", "m, label = c"),
    ]
    assert gate.unjudged[0].text == "Not judged for recall: “d”, on no row or on all."
    assert report.check("recall>=0.5 [label=A]") and report.check("f1_micro>=0.3")
    assert report.check("recall>=0.5 [label=d]").outcome == "fail"
    assert report.check("fpr<=0.5 [label=*]").unjudged == []
    nothing = evaluate(frame.assign(y_a=0, y_b=0, y_c=0), by="region")
    assert nothing.check("recall>=0.5 [label=*]").outcome == "inconclusive"
    assert nothing.check("recall_micro>=0.5 [by=region]").outcome == "inconclusive"
    for rule, message in (
        ("recall>=0.5", r"Add \[label=NAME\]"),
        ("recall>=0.5 [label=x]", 'no label "x"'),
        ("brier<=0.5", "has no brier here"),
        ("recall>=0.5 [label=a, by=region]", "single labels have no segments here"),
    ):
        with pytest.raises(SettingsError, match=message):
            report.check(rule)
    with pytest.raises(SettingsError, match=r'no label "a". It has none'):
        reportgen.evaluate(data=sample(0), score="score").check("recall>0 [label=a]")


def test_no_worse_holds_each_label_and_no_label_decides_the_verdict():
    frame, rule = damaged(labelled(7, rows=6000), share=8), "recall:0.03 [label=*]"
    old, new = evaluate(frame), evaluate(frame, score="m=q_{}")
    both = evaluate(frame, no_worse=rule, **BOTH)
    for gate in (both.gate, new.check(no_worse=rule, baseline=old)):
        assert [(check.label, check.outcome) for check in gate.checks] == [
            ("a", "pass"),
            ("b", "fail"),
            ("c", "pass"),
        ]
    assert both.verdict.metric == "average_precision_macro"
    assert "no rule limits its loss" in both.check(no_worse="recall:0.03 [label=a]").explanation


def test_a_rule_can_hold_a_labels_groups_against_each_other():
    frame = labelled(8, rows=3000)
    frame.loc[frame.region == "west", "p_a"] **= 0.3
    rules = ["fpr.gap<=0.1 [label=a, by=region]", "fpr.gap<=0.1 [label=b, by=region]"]
    report = evaluate(frame, by="region", reference="region=north", require=rules)
    failed = [check.subject for check in report.gate.checks if check.outcome == "fail"]
    assert failed == ["m, label = a, region = west against north"] and len(report.gate.checks) == 4
    assert from_bytes(to_json(report.document), "saved").gate == report.gate


def test_reports_with_other_labels_are_not_compared():
    frame = labelled(0)
    fewer, one = (
        evaluate(frame.drop(columns=["y_c", "p_c"])),
        evaluate(frame, label="y_a", score="p_a"),
    )
    with pytest.raises(InputError, match='only the old one has "c"'):
        reportgen.compare(evaluate(frame), fewer)
    with pytest.raises(InputError, match="only the new one has several labels a row"):
        reportgen.compare(one, fewer)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            lambda d: d["results"][0]["metrics"]["f1_micro"].update(value=0.99, high=1),
            "follow from",
        ),
        (lambda d: d["results"][0]["over_labels"].update(clean_flagged=0), "follow from"),
        (lambda d: d["results"].pop(), "not one result"),
        (lambda d: d["labels"].pop(), "of no label"),
        (lambda d: (d["labels"].pop(), d["results"].pop()), "do not add up"),
    ],
)
def test_a_damaged_report_is_refused(damage, message):
    document = json.loads(to_json(evaluate(labelled(0)).document))
    damage(document)
    with pytest.raises(InputError, match=message):
        from_bytes(json.dumps(document).encode(), "saved")


def test_tuning_on_many_rows_hardly_flatters():
    (text,) = said(
        evaluate(labelled(2, rows=30_000), threshold="recall>=0.5"), "chosen_on_this_data"
    )
    assert "hardly flatters" in text
    band = reportgen.evaluate(data=sample(0, 20_000), score="score", review="recall>=0.9")
    assert "hardly flatters" in said(band, "chosen_on_this_data")[0]
