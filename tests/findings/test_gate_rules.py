"""The gate passes only what it has judged, and says what that was."""

import json
from pathlib import Path
from xml.etree import ElementTree

import msgspec
import numpy as np
import pandas as pd
import pytest
from made import answered, compared, contest, decided, grouped, ranked, sourced

import reportgen
from reportgen.document import Check, Difference, Gate, Unjudged
from reportgen.findings import checks, gate_text
from reportgen.findings.rules import parse_no_worse

GOOD, FAIR, POOR = (900, 100, 100, 900), (700, 100, 300, 900), (300, 100, 700, 900)


def by_group(**tables):
    return reportgen.evaluate(data=grouped(**tables), by="g")


def outcomes(gate):
    return [(check.outcome, check.subject) for check in gate.checks]


@pytest.mark.parametrize(
    ("rule", "change", "outcome"),
    [
        ("recall:0.02", (0.0, -0.02, 0.02), "pass"),
        ("recall:0.02", (0.0, -0.021, 0.02), "inconclusive"),
        ("recall:0.02", (-0.03, -0.04, -0.02), "inconclusive"),
        ("recall:0.02", (-0.03, -0.04, -0.021), "fail"),
        ("fpr:0.02", (0.0, -0.5, 0.02), "pass"),
        ("fpr:0.02", (0.0, -0.02, 0.021), "inconclusive"),
        ("fpr:0.02", (0.03, 0.021, 0.04), "fail"),
        ("recall:0.02", (0.5, None, None), "inconclusive"),
        ("recall:0.02", (None, None, None), "fail"),
    ],
)
def test_no_worse_reads_the_interval(rule, change, outcome):
    result = reportgen.evaluate(data=decided(*GOOD)).document.lead
    judged = checks.no_worse(parse_no_worse(rule), result, result, Difference(*change, p=None))
    assert judged.check.outcome == outcome


@pytest.mark.parametrize(
    ("rule", "outcome", "found"),
    [
        ("recall>=0.9", "pass", "0.9"),
        ("recall>0.9", "fail", "0.9"),
        ("recall>=0.91", "fail", "90.0%"),
        ("fpr<=0.1", "pass", "0.1"),
        ("fpr<0.1", "fail", "0.1"),
        ("recall.low>=0.89", "fail", "88.0%"),
        ("recall.HIGH>=0.91", "pass", "91.7%"),
    ],
)
def test_require_reads_the_value_or_an_end(rule, outcome, found):
    (check,) = reportgen.evaluate(data=decided(*GOOD)).check(rule).checks
    assert check == Check(rule, check.metric, "score", found, outcome, "score")


def test_what_is_undefined_fails():
    report = compared(old=(700, 200), new=(0, 0))
    for gate in (report.check("precision>=0"), report.check(no_worse="precision:0.9")):
        assert (gate.outcome, gate.checks[0].found) == ("fail", "undefined: nothing is flagged")
    report.document.lead.metrics["f1"].low = None
    assert report.check("f1.low>=0").checks[0].found == "undefined: there is no interval"


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"require": "recall"}, "give a rule such as"),
        ({"require": "recall>=most"}, '"most" is not a number'),
        ({"require": "recall>=80"}, "at most 1"),
        ({"require": "payoff>=0"}, "the report has no payoff"),
        ({"require": "recall>0 [g]"}, "in brackets give"),
        ({"require": "recall>0 [colour=red]"}, "in brackets give"),
        ({"require": "recall>0 [by=g, by=h]"}, "by is given twice"),
        ({"require": "recall>0 [source=a, split=b]"}, "split is given twice"),
        ({"require": "recall>0 [by=h]"}, 'no segment column "h". It has "g"'),
        ({"require": "recall>0 [source=test]"}, 'no source "test". It has none'),
        ({"no_worse": "flagged_rate"}, "neither more nor less"),
        ({"no_worse": "recall:1"}, "the loss that you accept"),
        ({"no_worse": "recall:-0.1"}, "the loss that you accept"),
        ({"no_worse": "recall"}, "no paired baseline for score"),
        ({"no_worse": "recall [by=g]"}, "no paired baseline for the segments of score"),
    ],
)
def test_rules_that_are_refused(rules, words):
    with pytest.raises(reportgen.SettingsError, match=words):
        by_group(a=GOOD).check(**rules)


@pytest.mark.parametrize(
    ("options", "rule", "models"),
    [
        ({}, "recall>0", ["b", "c"]),
        ({"lead": "a"}, "recall>0", ["a"]),
        ({"lead": "c"}, "recall>0", ["c"]),
        ({"lead": "c"}, "recall>0 [model=*]", ["a", "b", "c"]),
        ({}, "recall>0 [model=A]", ["a"]),
    ],
)
def test_the_models_that_a_rule_is_about(options, rule, models):
    three = {"a": (5, 5), "b": (9, 1), "c": (6, 4)}
    built, plain = compared(10, options | {"require": rule}, **three), compared(10, **three)
    for gate in (built.gate, built.check(rule), plain.check(rule, **options)):
        assert [check.model for check in gate.checks] == models
    assert plain.document.lead.model == "b"


@pytest.mark.parametrize(
    ("name", "against", "outcome"),
    [("prod", "prod", "fail"), ("Prod", "prod", "fail"), ("fresh", "cand", "pass")],
)
def test_a_model_is_held_against_its_namesake_else_the_lead(name, against, outcome):
    old = compared(prod=(900, 100), cand=(300, 100), options={"release": "v1"})
    new = reportgen.evaluate(data=decided(*FAIR), score=f"{name}=score")
    gate = new.check(no_worse="recall:0.01", baseline=old)
    assert outcomes(gate) == [(outcome, f"{name} against {against} in v1")]
    assert f"“{name}” is" in gate.against_baseline and f"“{against}” of" in gate.against_baseline


def test_sources_are_matched_by_name_and_unlike_ones_are_named():
    old = reportgen.evaluate(data=sourced({"Valid": POOR, "holdout": GOOD}), split="split")
    new = reportgen.evaluate(
        data=sourced({"valid": FAIR, "test": FAIR, "oot": FAIR}), split="split", threshold=0.4
    )
    gate = new.check(no_worse=["recall", "recall [source=valid]", "roc_auc"], baseline=old)
    assert outcomes(gate)[:2] == [
        ("fail", "score on test against score on holdout in the baseline report"),
        ("pass", "score on valid against score on Valid in the baseline report"),
    ]
    assert gate.checks[0].found == "-20.0 pts (-23.4 to -16.6 pts), at threshold 0.4 against 0.5"
    assert "threshold" not in gate.checks[2].found
    with pytest.raises(reportgen.SettingsError, match="baseline has no recall for score on oot"):
        new.check(no_worse="recall [source=oot]", baseline=old)


def test_baselines_that_are_refused(cli):
    rows = decided(*GOOD)
    new = reportgen.evaluate(data=rows, payoff="tp=1", by={"g": ["a"] * len(rows)})
    many = reportgen.evaluate(data=answered(np.eye(3, dtype=int)))
    for old, rule, words in (
        (new, "payoff", "a total depends on the number of rows"),
        (reportgen.evaluate(data=rows, score_is="rank"), "brier", "baseline has no brier"),
        (reportgen.evaluate(data=rows), "f1 [by=g]", 'baseline has no segments by "g"'),
        (reportgen.evaluate(data=rows, level=0.9), "f1", "the levels 0.9 and 0.95"),
        (reportgen.evaluate(data=rows, positive=0), "f1", 'positive class is "0" in the old'),
        (many, "f1", "the old one has the classes"),
    ):
        with pytest.raises(reportgen.ReportgenError, match=words):
            new.check(no_worse=rule, baseline=old)
    assert many.check(no_worse="accuracy:0.9", baseline=many)
    new.save("old.json")
    with pytest.raises(reportgen.SettingsError, match="--baseline needs a rule"):
        new.check("f1>0", baseline="old.json")


def test_the_same_file_gets_a_warning_about_pairing(cli):
    decided(*GOOD).to_csv("r.csv")
    same, other = reportgen.evaluate(data="r.csv"), reportgen.evaluate(data=decided(5, 5, 5, 5))
    assert "same rows" in same.check(no_worse="f1:0.5", baseline=same).warnings[0]
    assert same.check(no_worse="f1:0.5", baseline=other).warnings == []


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
    with pytest.raises(reportgen.SettingsError, match=r"5,001 segments.*--min-group 3"):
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


def test_a_margin_on_segments_or_another_source_does_not_explain_a_loss():
    gate = by_group(a=GOOD, z=POOR).check(no_worse="recall:0.1 [by=g]", baseline=by_group(a=GOOD))
    assert gate.explanation.endswith("no rule limits its loss in recall.")
    old, new = (
        reportgen.evaluate(data=sourced({"val": GOOD, "test": cells}), split="split")
        for cells in (GOOD, POOR)
    )
    assert "no rule limits" in new.check(no_worse="f1:0.1 [source=val]", baseline=old).explanation
    assert "within the margin" in new.check(no_worse="f1:0.9", baseline=old).explanation


def test_the_baseline_cannot_be_held_against_itself():
    with pytest.raises(reportgen.SettingsError, match='"a" is the baseline itself'):
        compared(a=(5, 5), b=(9, 1), options={"lead": "a", "no_worse": "f1"})


def test_a_part_that_was_left_out_is_asked_for(cli):
    rules = {"payoff": "tp=1", "sections": "metrics"}
    compared(a=(5, 5), b=(9, 1), options=rules).save("r.html")
    assert '"payoff":{' not in Path("r.html").read_text("utf-8").partition('id="page-data"')[0]
    assert "left out its payoff" in cli("check r.html --require 'payoff>0 [model=b]'").err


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
    ("rules", "outcome", "because"),
    [
        ({"require": "recall>=0.5"}, "pass", "no rule limits its loss in ROC AUC"),
        ({"no_worse": "fpr:0.1"}, "pass", "no rule limits its loss in ROC AUC"),
        ({"no_worse": "roc_auc:0.2"}, "pass", "the loss is within the margin that the rules allow"),
        ({"no_worse": "roc_auc:0.05", "inconclusive": "pass"}, "pass",
         "an inconclusive rule counts as a pass"),
        ({"no_worse": "roc_auc:0.05"}, "inconclusive", None),
        ({"no_worse": "roc_auc:0.05", "inconclusive": "fail"}, "fail", None),
        ({"no_worse": "roc_auc:0.05", "inconclusive": "pass", "require": "f1>1"}, "fail", None),
    ],
)  # fmt: skip
def test_a_pass_above_worse_is_explained(rules, outcome, because):
    gate = compared(old=(700, 200), new=(600, 200)).check(**rules)
    assert gate.outcome == outcome
    assert gate.explanation == (
        because and f"It passes although “new” is worse, because {because}."
    )


def test_the_explanation_knows_which_baseline_a_rule_looked_at():
    rules = {"no_worse": "roc_auc:0.2"}
    report = compared(old=(700, 200), new=(600, 200))
    assert "no rule limits" in report.check(**rules, baseline=report).explanation
    assert (
        "within the margin" in report.check(**rules, baseline=compared(new=(800, 200))).explanation
    )
    assert compared(old=(600, 200), new=(700, 200)).check(**rules).explanation is None
    mixed = compared(old=(700, 200), new=(800, 400), options={"require": ["recall>0", "fpr<1"]})
    assert mixed.gate.explanation == (
        "It passes although “new” is partly worse, because no rule limits its loss in false"
        " positive rate."
    )
    assert mixed.gate.explanation in mixed.to_markdown().partition("|")[0]


@pytest.mark.parametrize(
    ("options", "is_refused"),
    [
        ({"require": "recall>=0.5"}, True),
        ({"no_worse": "recall:0.1", "score": ["stray", "clean"]}, True),
        ({"require": ["roc_auc>=0.5", "prevalence>=0.1"]}, False),
        ({"require": "recall>=0.5", "threshold": 0.5}, False),
        ({"require": "recall>=0.5", "threshold": "max:informedness"}, False),
        ({"require": "recall>=0.5", "score_is": "rank"}, False),
    ],
)
def test_no_rule_rests_on_a_threshold_that_a_stray_score_caused(options, is_refused):
    rows = ranked(0, rows=500, clean=2).assign(stray=lambda r: r.clean.where(r.index > 0, 7.5))
    options = {"data": rows, "score": "stray"} | options
    if is_refused:
        with pytest.raises(reportgen.SettingsError, match=r'"stray".*--threshold.*--score-is rank'):
            reportgen.evaluate(**options)
    else:
        assert reportgen.evaluate(**options).gate


def test_nor_does_a_rule_on_a_saved_report_or_its_baseline():
    rows = ranked(0, rows=500, score=2)
    stray = reportgen.evaluate(rows.label, rows.score.where(rows.index > 0, 7.5))
    for new, old in (
        (stray, reportgen.evaluate(data=rows)),
        (reportgen.evaluate(data=rows), stray),
    ):
        with pytest.raises(reportgen.SettingsError, match=r"outside 0\.\.1"):
            new.check(no_worse="recall:0.5", baseline=old)


def test_rules_in_flags_add_to_those_in_the_file(cli):
    decided(*FAIR).to_csv("r.csv")
    Path("c.toml").write_text('data = "r.csv"\nrequire = "recall>=0.99"\n')
    assert cli("build --config c.toml --require f1>0 -o r.json").code == 1
    done = cli("check r.json --config c.toml --require f1>0 --require recall>=0.99")
    assert done.code == 1 and "1 failed, 1 passed" in done.out
    assert len(reportgen.evaluate(config="c.toml", require=["f1>0"]).gate.checks) == 2


@pytest.mark.parametrize(
    "arguments",
    [
        "build r.csv --weight a --weight b",
        "build r.csv --sections summary --sections about",
        "build r.csv --inclusive --inclusive",
        "build r.csv --config a.toml --config b.toml",
        "build r.csv --meta a=1 --meta a=2",
        "build r.csv --config twice.toml",
        "check r.json --baseline a --baseline b",
        "archive r.json --to a --to b",
        "demo --to output --to output",
    ],
)
def test_an_option_or_key_given_twice_is_refused(cli, arguments):
    Path("twice.toml").write_text("min-group = 5\nmin_group = 6\n")
    done = cli(arguments)
    assert done.code == 2 and "is given twice" in done.err


def made_gate(outcome="fail", **numbers):
    made = [
        Check("r>0", "recall", f"m, g = {kind}{at}", "1%", kind.removesuffix("ed"))
        for kind, number in numbers.items()
        for at in range(number)
    ]
    return Gate(outcome, made, ["Mind."])


@pytest.mark.parametrize(
    ("numbers", "first", "more"),
    [
        ({"passed": 1, "inconclusive": 1, "failed": 1}, ["fail", "inconclusive", "pass"], ""),
        ({"passed": 5, "failed": 1}, ["fail", "pass", "pass"], "and 3 more (passed)"),
        ({"passed": 2, "failed": 4}, ["fail"] * 3, "and 3 more (1 failed, 2 passed)"),
    ],
)
def test_failures_come_first_and_the_rest_are_counted(numbers, first, more):
    shown = gate_text.shown(made_gate(**numbers), 3)
    assert ([check.outcome for check in shown.checks], shown.more) == (first, more)


def test_the_gate_as_text_markdown_and_junit():
    gate = made_gate(passed=1, failed=1)
    gate.against_baseline = "It is worse."
    gate.unjudged = [Unjudged("r", "m", None, "g", n, [], [], f"Not {n}.") for n in (4, 4, 7)]
    headline = "Failed. Checks: 1 failed, 1 passed; up to 7 rows not judged."
    assert gate_text.as_text(gate).splitlines() == [
        "Verdict  Rule  Applied to      Found",
        "FAIL     r>0   m, g = failed0  1%",
        "PASS     r>0   m, g = passed0  1%",
        "",
        "Not 4.",
        "Not 7.",
        f"{headline} It is worse.",
    ]
    assert gate_text.as_markdown(gate, most=1).split("\n\n") == [
        f"**{headline}** It is worse.",
        "| Verdict | Rule | Applied to | Found |\n| --- | --- | --- | --- |\n"
        "| FAIL | r&gt;0 | m, g = failed0 | 1% |",
        "and 1 more (passed)",
        "Not 4.",
        "Not 7.",
        "Mind.\n",
    ]
    suite = ElementTree.fromstring(gate_text.as_junit(gate))[0]
    assert suite.attrib == {"name": "reportgen", "tests": "2", "failures": "1", "skipped": "0"}
    assert suite[0].find("failure").text == "r>0 (m, g = failed0): fail: 1%"
    assert suite.findtext("system-out") == "It is worse.\nNot 4.\nNot 7.\nMind."
    gate.unjudged = [Unjudged("r", "m", None, "g", 1, [], [], f"Not {n}.") for n in range(11)]
    assert gate_text.unjudged(gate)[9:] == ["Not 9.", "And so for 1 more."]


@pytest.mark.parametrize(("outcome", "tag"), [("pass", "skipped"), ("inconclusive", "failure")])
def test_junit_follows_what_an_inconclusive_check_counts_as(outcome, tag):
    gate = msgspec.structs.replace(made_gate(outcome, inconclusive=1), warnings=[])
    assert [each.tag for each in ElementTree.fromstring(gate_text.as_junit(gate)).iter()][3:] == [
        tag
    ]


def test_each_format_names_the_failed_model_and_segment(cli, visit, pango):
    from pypdf import PdfReader

    rows = contest(400, old=(390, 9), new=(395, 9), laggard=(200, 9))
    rows.assign(g=[f"site {k % 400 // 50}" for k in range(800)]).to_csv("r.csv")
    scores = "--score old --score new --score laggard --by g --require 'recall>=0.7 [by=g]'"
    done = cli("build r.csv", scores, "-o r.html -o r.pdf -o r.md -o r.json")
    page = visit(Path("r.html").resolve())
    page.emulate_media(media="print")
    printed, first = page.inner_text(".gate"), PdfReader("r.pdf").pages[0].extract_text()
    for text in (printed, first, Path("r.md").read_text("utf-8"), done.out):
        assert text.index("laggard, g = site 4") < text.index("laggard, g = site 6")
    assert "and 1 more (failed)" in printed and "and 1 more (failed)" in first
    assert len(json.loads(Path("r.json").read_text("utf-8"))["gate"]["checks"]) == 16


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


def test_a_paired_rule_reads_the_source_that_it_is_about():
    parts = {
        "valid": contest(old=(700, 9), new=(900, 9)),
        "test": contest(old=(700, 9), new=(500, 9)),
    }
    rows = pd.concat([part.assign(s=name) for name, part in parts.items()])
    report = reportgen.evaluate(data=rows, score=["old", "new"], split="s")
    assert outcomes(report.check(no_worse=["recall", "recall [source=valid]"])) == [
        ("fail", "new on test against old"),
        ("pass", "new on valid against old"),
    ]
    assert report.verdict.outcome == "worse" and "200 fewer positives" in report.to_markdown()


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


@pytest.mark.parametrize(
    ("cells", "is_same"), [((6, 4, 4, 6), True), ((6, 4, 5, 5), False), ((6, 4, 4, 7), False)]
)
def test_rows_look_the_same_if_each_class_is_as_large(cli, cells, is_same):
    decided(9, 1, 1, 9).to_csv("old.csv")
    decided(*cells).to_csv("new.csv")
    old, new = (reportgen.evaluate(data=f"{name}.csv") for name in ("old", "new"))
    warnings = new.check(no_worse="f1:0.9", baseline=old).warnings
    assert any("same rows" in each for each in warnings) == is_same


@pytest.mark.parametrize("option", ["require", "no_worse"])
@pytest.mark.parametrize(
    "ending", ["luck{}0", "f1{}x", "f1{}0 [x]", "f1{}0 [by=a, by=a]", "f1{}0 [by=h]"]
)
def test_a_refusal_repeats_the_rule_as_typed(option, ending):
    rule = ending.format(">" if option == "require" else ":")
    with pytest.raises(reportgen.SettingsError) as refusal:
        by_group(a=GOOD).check(**{option: rule})
    assert str(refusal.value).startswith(f'--{option.replace("_", "-")} "{rule}": ')
