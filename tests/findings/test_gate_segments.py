"""A rule by segment passes only what it has judged, and counts the rest."""

import numpy as np
import pandas as pd
import pytest
from made import FAIR, GOOD, POOR, answered, by_group, decided, grouped, outcomes

import reportgen
from reportgen.document import Unjudged
from reportgen.findings.gate import gate_text


def test_a_rule_by_segment_sees_every_segment(cli):
    sites = {f"s{k}": (29, 1, 1, 29) for k in range(300)}
    by_group(**sites, dead=(0, 1, 9, 9), low=(7, 1, 3, 9)).save("r.html", "r.json")
    for saved in ("r.html", "r.json"):
        gate = reportgen.load(saved).check("recall>=0.8 [by=g]")
        assert len(gate.checks) == 302 and gate.unjudged == []
        assert [(c.outcome, c.segment) for c in gate.checks[:3]] == [
            ("fail", {"g": "dead"}),
            ("fail", {"g": "low"}),
            ("pass", {"g": "s0"}),
        ]
    assert reportgen.load("r.json").check("fnr<=0.2 [by=g]").checks[0].segment == {"g": "dead"}


def test_too_many_segments_are_refused_with_the_way_out():
    rows = decided(3000, 3000, 3000, 3000, g=[f"s{k % 5001}" for k in range(12_000)])
    with pytest.raises(reportgen.SettingsError, match=r"5,001 segments.*min_group=3"):
        reportgen.evaluate(data=rows, by="g", min_group=2)


SMALL = "in groups that can't be judged on their own"


@pytest.mark.parametrize(
    ("rule", "others", "outcome", "rows", "text"),
    [
        ("recall>=0.8", {"calm": (0, 5, 0, 45)}, "pass", 50,
         "Not judged for recall by g: 50 rows in “calm”, where a class is absent."),
        ("fpr<=0.2", {"grim": (45, 0, 5, 0)}, "pass", 50, "50 rows in “grim”, where a class"),
        ("roc_auc>=0.8", {"calm": (0, 5, 0, 45)}, "pass", 50, "for ROC AUC by g: 50 rows"),
        ("precision>=0.8", {"calm": (0, 0, 0, 50)}, "pass", 50, "50 rows in “calm”"),
        ("precision>=0.8", {"missed": (0, 0, 5, 45)}, "fail", 0, ""),
        ("precision>=0.8", {"missed": (0, 0, 50, 0)}, "fail", 0, ""),
        ("recall>=0.8", {"tiny": (0, 0, 9, 0)}, "pass", 9, f"by g: 9 rows {SMALL}."),
        ("recall>=0.8", {"x": (9, 0, 0, 0), "y": (9, 0, 0, 0)}, "pass", 18, f"18 rows {SMALL}"),
        ("recall>=0.8", {"x": (0, 0, 9, 0), "y": (0, 0, 9, 0)}, "fail", 18, f"18 rows {SMALL}"),
        ("recall>=0.8", {"x": (0, 0, 0, 9), "y": (0, 0, 0, 9)}, "pass", 18, f"18 rows {SMALL}."),
    ],
)  # fmt: skip
def test_rows_that_a_rule_cannot_judge_are_counted(rule, others, outcome, rows, text):
    gate = by_group(a=GOOD, **others).check(f"{rule} [by=g]")
    assert gate.outcome == outcome and sum(each.rows for each in gate.unjudged) == rows
    assert text in gate_text.as_text(gate)
    assert (f"; {rows} rows not judged" in gate_text.headline(gate)) == bool(rows)


def test_a_segment_of_one_class_among_many_is_not_judged():
    parts = [answered(np.eye(3, dtype=int) * 9, g="all"), answered([[20]], g="one")]
    mute = answered([[9, 0], [9, 0]], g="mute")
    gate = reportgen.evaluate(data=pd.concat([*parts, mute]), by="g").check("mcc>=0.5 [by=g]")
    assert outcomes(gate) == [("fail", "predicted, g = mute"), ("pass", "predicted, g = all")]
    assert gate.unjudged[0].rows == 20


@pytest.mark.parametrize(
    "tables", [{"calm": (0, 5, 0, 45)}, {"x": (9, 0, 0, 0), "y": (9, 0, 0, 0)}, {"x": (2, 0, 0, 1)}]
)
def test_a_rule_that_judged_no_segment_is_inconclusive(tables):
    report = by_group(**tables)
    gate = report.check("recall>=0.8 [by=g]")
    assert gate.outcome == "inconclusive" and gate.checks[-1].found == "no segment could be judged"
    assert gate.checks[-1].subject == "score, by g" and "Segments" in report.to_markdown()


def test_a_large_group_that_cannot_be_stored_is_no_pass():
    rows = grouped(a=GOOD, c=POOR).assign(site=lambda r: np.where(r.g == "c", -1, r.index))
    report = reportgen.evaluate(data=rows, by="g", cluster="site")
    gate = report.check("recall>=0.8 [by=g]")
    assert outcomes(gate)[1:] == [("inconclusive", "score, by g")]
    assert "1 large group whose rows are all one cluster's" in gate.checks[1].found
    named = reportgen.evaluate(data=rows, by="g", cluster="site", min_group=1)
    assert named.check("recall>=0.8 [by=g]").outcome == "fail"


def test_a_cell_that_says_blank_is_not_a_blank_one():
    old, new = (
        reportgen.evaluate(
            data=pd.concat([decided(*cells, g="(blank)"), decided(*GOOD, g=None)]), by="g"
        )
        for cells in (GOOD, POOR)
    )
    gate = new.check(no_worse="recall:0.1 [by=g]", baseline=old)
    assert [(c.outcome, c.segment["g"]) for c in gate.checks] == [
        ("fail", "(blank)"),
        ("pass", None),
    ]


@pytest.mark.parametrize(
    ("new", "outcome", "unjudged"),
    [
        ({"A": GOOD, "b": GOOD}, "pass", None),
        ({"a": GOOD, "b": POOR}, "fail", None),
        ({"a": GOOD}, "inconclusive", (0, [], ["b"], "1 vanished segment, “b”.")),
        ({"a": GOOD, "b": (3, 0, 0, 0)}, "inconclusive",
         (3, [], ["b"], f"3 rows {SMALL}; 1 vanished segment, “b”.")),
        ({"a": GOOD, "b": GOOD, "c": POOR}, "pass",
         (2000, ["c"], [], "2,000 rows in 1 new segment, “c”.")),
        ({"a": GOOD, "b": (0, 5, 0, 45)}, "pass",
         (50, [], [], "50 rows in “b”, where a class is absent.")),
        ({"a": GOOD, "b": GOOD, "x": (0, 0, 9, 0), "y": (0, 0, 9, 0)}, "pass",
         (18, [], [], f"18 rows {SMALL}.")),
    ],
)  # fmt: skip
def test_segments_against_a_baseline(new, outcome, unjudged):
    gate = by_group(**new).check(no_worse="recall:0.05 [by=g]", baseline=by_group(a=GOOD, b=GOOD))
    assert gate.outcome == outcome
    if unjudged:
        rule, start = "no worse: recall:0.05 [by=g]", "Not judged for recall by g: "
        assert gate.unjudged == [
            Unjudged(rule, "score", None, "g", *unjudged[:3], start + unjudged[3])
        ]
    else:
        assert gate.unjudged == []
    if outcome == "inconclusive":
        last = gate.checks[-1]
        assert (last.segment, last.found) == ({"g": "b"}, "vanished: it had 2,000 rows")


def test_a_baseline_segment_with_no_positives_is_not_judged():
    old = by_group(a=GOOD, b=(0, 5, 0, 45))
    gate = by_group(a=GOOD, b=POOR).check(no_worse="recall:0.05 [by=g]", baseline=old)
    assert gate.passed and gate.unjudged[0].rows == 2000


def test_every_column_means_those_of_the_baseline_too():
    old, new = (
        reportgen.evaluate(
            data=decided(*GOOD, s="test", G="a", **{own: "x"}), by=["G", own], split="s"
        )
        for own in ("gone", "added")
    )
    gate = new.check(no_worse="recall:0.1 [by=*]", baseline=old)
    assert [check.outcome for check in gate.checks] == ["pass", "inconclusive", "inconclusive"]
    assert [each.text for each in gate.unjudged] == [
        "Not judged for recall by added on “test”: 2,000 rows in 1 new segment, “x”.",
        "Not judged for recall by gone on “test”: 1 vanished segment, “x”.",
    ]
    assert new.check("recall>0 [by=*]", no_worse="recall:0.1 [by=G]", baseline=old)


@pytest.mark.parametrize(
    "rules",
    [
        {"require": "recall>=0.85 [by=g]"},
        {"require": "fnr<0.15 [by=g]"},
        {"no_worse": "recall [by=g]"},
        {"no_worse": "fnr [by=g]"},
    ],
)
def test_a_rules_worst_segment_comes_first(rules):
    old = {"baseline": by_group(a=GOOD, b=GOOD, c=GOOD)} if "no_worse" in rules else {}
    gate = by_group(a=FAIR, b=POOR, c=(800, 100, 200, 900)).check(**rules, **old)
    assert [check.segment["g"] for check in gate.checks] == ["b", "a", "c"]
    against = " against score in the baseline report" * bool(old)
    assert gate.checks[0].subject == f"score, g = b{against}"


def test_the_pool_and_a_vanished_segment_are_called_what_they_are():
    pooled = by_group(a=GOOD, x=(0, 0, 9, 0), y=(0, 0, 9, 0))
    assert pooled.check("recall>0 [by=g]").checks[0].subject == "score, g = small groups together"
    gate = by_group(a=GOOD).check(no_worse="f1:0.1 [by=g]", baseline=by_group(a=GOOD, b=GOOD))
    assert gate.checks[1].subject == "score, g = b"
    assert gate_text.headline(gate) == "Inconclusive. Checks: 1 inconclusive, 1 passed"
    assert gate_text.shown(gate, passed=False).checks == gate.checks[1:]


def test_a_ratio_that_is_undefined_with_both_classes_fails_in_a_segment():
    assert by_group(a=GOOD, b=(20, 0, 20, 20)).check("lr_positive>1 [by=g]").outcome == "fail"
    assert by_group(a=GOOD, b=(0, 20, 0, 0)).check("npv>0.5 [by=g]").outcome == "fail"
