"""The gate's rules: what each is about, what it is held against, and what is refused."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made import (
    FAIR,
    GOOD,
    POOR,
    answered,
    by_group,
    compared,
    contest,
    decided,
    outcomes,
    ranked,
    sourced,
)

import reportgen
from reportgen.document import Check, Difference
from reportgen.findings.comparison import Pair
from reportgen.findings.gate import checks
from reportgen.settings import rules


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
    rule = rules.no_worse(rule)
    judged = checks.no_worse(
        rule, Pair(result, result, {rule.metric.key: Difference(*change, p=None)})
    )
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
        (reportgen.evaluate(data=rows, payoff="tp=2"), "payoff", "with the same gains"),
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
    with pytest.raises(reportgen.SettingsError, match="baseline= needs a rule"):
        new.check("f1>0", baseline="old.json")


def test_a_margin_on_segments_or_another_source_does_not_explain_a_loss():
    gate = by_group(a=GOOD, z=POOR).check(no_worse="recall:0.1 [by=g]", baseline=by_group(a=GOOD))
    assert gate.explanation.endswith("no rule limits its overall loss in recall.")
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
        with pytest.raises(reportgen.SettingsError, match=r'"stray".*threshold=.*score_is="rank"'):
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


@pytest.mark.parametrize("option", ["require", "no_worse"])
@pytest.mark.parametrize(
    "ending", ["luck{}0", "f1{}x", "f1{}0 [x]", "f1{}0 [by=a, by=a]", "f1{}0 [by=h]"]
)
def test_a_refusal_repeats_the_rule_as_typed(option, ending):
    rule = ending.format(">" if option == "require" else ":")
    with pytest.raises(reportgen.SettingsError) as refusal:
        by_group(a=GOOD).check(**{option: rule})
    assert str(refusal.value).startswith(f'{option}="{rule}": ')
