"""The gate in each format: failures first, and the rest counted."""

import json
from pathlib import Path
from xml.etree import ElementTree

import msgspec
import pytest
from made import contest

from reportgen.document import Check, Gate, Unjudged
from reportgen.findings.gate import gate_text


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
    assert gate_text.as_markdown(gate).split("\n\n") == [
        f"**{headline}** It is worse.",
        "| Verdict | Rule | Applied to | Found |\n| --- | --- | --- | --- |\n"
        "| FAIL | r&gt;0 | m, g = failed0 | 1% |\n| PASS | r&gt;0 | m, g = passed0 | 1% |",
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
