"""check, compare and settings in a file."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import DATA, many_classes, sample
from made import grouped
from pypdf import PdfReader
from statsmodels.stats.proportion import confint_proportions_2indep

import reportgen


@pytest.fixture(scope="module")
def saved_reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    rows = sample(0, rows=4000)
    rows["blunt"] = (rows.score + np.random.default_rng(1).random(4000)) / 2
    options = {"data": rows, "split": "source", "by": "region"}
    for name, scores in {
        "good": "score",
        "poor": "blunt",
        "level": ["score", "other"],
        "down": ["score", "blunt"],
        "up": ["blunt", "score"],
    }.items():
        reportgen.evaluate(score=scores, release=name, **options).save(folder / f"{name}.json")
    return folder, rows


@pytest.fixture
def reports(cli, saved_reports):
    folder, rows = saved_reports
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    return rows.copy()


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("good.json --require roc_auc>=0.75 --require 'FPR < 20%'", 0),
        ("good.json --require roc_auc>=0.75 --require recall>=0.9", 1),
        ("good.json --require roc_auc.low>=0.79", 1),
        ("good.json --require roc_auc.high>=0.79", 0),
        ("good.json --require 'roc_auc>=0.7 [by=region, source=*]'", 0),
        ("up.json --require roc_auc>=0.75", 0),
        ("up.json --require 'roc_auc>=0.75 [model=blunt]'", 1),
        ("up.json --no-worse roc_auc --no-worse brier", 0),
        ("down.json --no-worse roc_auc", 1),
        ("down.json --no-worse brier", 1),
        ("down.json --no-worse roc_auc:0.3", 0),
        ("level.json --no-worse roc_auc", 3),
        ("level.json --no-worse roc_auc:0.05", 0),
        ("level.json --no-worse roc_auc --inconclusive pass", 0),
        ("level.json --no-worse roc_auc --inconclusive fail", 1),
        ("poor.json --baseline good.json --no-worse roc_auc", 1),
        ("good.json --baseline poor.json --no-worse 'roc_auc [by=*]'", 0),
        ("good.json --baseline good.json --no-worse recall", 3),
        ("good.json", 2),
        ("good.json --require recal>=0.5", 2),
        ("good.json --require recall", 2),
        ("good.json --require recall>=80", 2),
        ("good.json --require payoff>=0", 2),
        ("good.json --require 'recall>=0.1 [source=train]'", 2),
        ("good.json --no-worse roc_auc", 2),
        ("good.json --no-worse roc_auc --baseline none.json", 2),
        ("up.json --no-worse flagged_rate", 2),
        ("none.json --require recall>=0.5", 2),
    ],
)
def test_exit_codes(cli, reports, arguments, code):
    done = cli("check", arguments)
    assert done.code == code, done.out + done.err
    assert ("Checks:" in done.out) == (code != 2)


def test_values_are_compared_unrounded_and_undefined_fails():
    report = reportgen.evaluate([1, 1, 1, 0], [0.9, 0.8, 0.1, 0.2])
    assert report.check("recall>=0.6666") and not report.check("recall>=0.6667")
    (check,) = report.check("lr_positive>=0").checks
    assert check.outcome == "fail" and "undefined" in check.found
    assert report.check(no_worse="recall", baseline=report).outcome == "inconclusive"


def test_a_baseline_report_gets_a_verdict_in_words(reports):
    gate = reportgen.load("poor.json").check(no_worse="gini", baseline="good.json")
    assert gate.against_baseline == "“blunt” is worse than “score” of release “good” in Gini."


def test_verdicts_as_markdown_and_junit(cli, reports):
    cli("check level.json --require recall>=0.9 --require f1>0 --no-worse roc_auc -o v.md -o v.xml")
    suite = ElementTree.parse("v.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("3", "2")
    assert (
        Path("v.md")
        .read_text()
        .startswith("**Failed. Checks: 1 failed, 1 inconclusive, 1 passed.**")
    )


def test_build_writes_the_report_whatever_the_verdict(cli, pango):
    done = cli("build", DATA / "tie.csv", "--require recall>=0.9 -o r.html -o r.pdf -o r.md")
    assert done.code == 1 and "FAIL" in done.out
    html = Path("r.html").read_text("utf-8")
    assert html.index("Failed. Checks: 1 failed") < html.index('id="summary-section"')
    assert "Failed. Checks: 1 failed" in PdfReader("r.pdf").pages[0].extract_text()
    assert "Failed. Checks: 1 failed" in Path("r.md").read_text("utf-8")


def test_settings_in_a_file(cli):
    Path("project").mkdir()
    sample(0).to_csv("project/scores.csv")
    Path("project/notes.md").write_text("A note")
    Path("project/reportgen.toml").write_text(
        'data = "scores.csv"\noutput = ["out/r.json"]\nnotes = "notes.md"\nthreshold = 0.3\n'
        'min-group = 5\ninclusive = true\nrequire = ["recall>=0.5"]\n[payoff]\ntp = 2\n'
    )
    assert cli("build --config project/reportgen.toml").code == 0
    document = reportgen.load("project/out/r.json").document
    assert (document.lead.threshold, document.inclusive, document.presentation.notes) == (
        0.3,
        True,
        "A note",
    )
    assert cli("build --config project/reportgen.toml --threshold 0.9 -o high.json").code == 1
    assert cli("check high.json --config project/reportgen.toml").code == 1
    Path("typo.toml").write_text("treshold = 0.5")
    assert (
        'unknown key "treshold". Did you mean "threshold"?' in cli("build --config typo.toml").err
    )


def test_compare_two_releases(cli, reports, visit, pango):
    later = sample(9, rows=3000, strength=0.5)
    reportgen.evaluate(data=later, split="source", by="region", threshold=0.4, release="v2").save(
        "v2.html"
    )
    assert cli("compare good.json v2.html -o c.json -o c.html -o c.md -o c.pdf").code == 0
    changes = json.loads(Path("c.json").read_text("utf-8"))
    new, old = (changes["overall"][which]["counts"] for which in ("new", "old"))
    trials = (number for each in (new, old) for number in (each["tp"], each["tp"] + each["fn"]))
    recall = changes["overall"]["metrics"]["recall"]
    assert (recall["low"], recall["high"]) == pytest.approx(
        confint_proportions_2indep(*trials, method="newcomb")
    )
    assert changes["overall"]["metrics"]["roc_auc"]["verdict"] == "worse"
    assert {"what": "Threshold", "old": 0.5, "new": 0.4} in changes["altered"]
    assert len(changes["segments"]) == 3

    before, after = (rows.score[rows.source == "holdout"] for rows in (reports, later))
    edges = [0, *np.quantile(before, np.arange(1, 10) / 10), 1]
    was, now = ((np.histogram(each, edges)[0] + 0.5) / (len(each) + 5) for each in (before, after))
    assert changes["drift"]["psi"] == pytest.approx(
        ((now - was) * np.log(now / was)).sum(), rel=0.03
    )

    page = visit(Path("c.html").resolve())
    assert page.locator(".matrix").count() == page.locator(".chart svg").count() == 2
    for text in (
        page.inner_text("main"),
        Path("c.md").read_text("utf-8"),
        PdfReader("c.pdf").pages[0].extract_text(),
    ):
        assert "worse" in text and "ROC AUC" in text
    assert "compares two reports" in cli("export c.html -o c2.md").err


def test_reports_that_cannot_be_compared(cli, reports):
    reportgen.evaluate(data=reports, positive=0).save("other.json")
    reportgen.evaluate(*many_classes(0)).save("many.json")
    assert (
        'positive class is "1" in the old one and "0"'
        in cli("compare good.json other.json -o c.md").err
    )
    assert "classes" in cli("compare good.json many.json -o c.md").err
    assert not Path("c.md").exists()
    assert cli("compare many.json many.json -o c.html -o c.md").code == 0


def test_among_many_segments_those_that_got_worse_are_shown(cli):
    usual = {f"s{k}": (38, 2, 2, 38) for k in range(120)}
    for name, cells in (("old", (29, 1, 1, 29)), ("new", (1, 29, 29, 1))):
        reportgen.evaluate(data=grouped(**usual, zeta=cells), by="g").save(f"{name}.json")
    done = cli("compare old.json new.json -o c.html -o -")
    assert done.out.count("| g: ") == 100
    assert "0.967 → 0.033 **worse** |" in done.out.split("| g: zeta |")[1].splitlines()[0]
    assert "zeta</bdi></th>" in Path("c.html").read_text("utf-8")
