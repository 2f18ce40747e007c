"""--examples lists the surest mistakes, as text, and only where it was asked to."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import many_classes, sample
from markdown_it import MarkdownIt
from pypdf import PdfReader

import reportgen

HOSTILE = "<img src=x onerror=alert(1)> | [a](b) **c**\n{{ 7 * 7 }}"


@pytest.fixture
def rows():
    made = sample(0, 600)
    return made.assign(case=[f"{k:04}" for k in made.index], text=HOSTILE, secret="UNASKED")


@pytest.mark.parametrize("lower", [False, True])
def test_they_are_the_surest_mistakes_of_the_primary_source(rows, lower):
    options = {"split": "source", "id": "case", "examples": 4, "show": "region"}
    data = rows.assign(score=1 - rows.score) if lower else rows
    report = reportgen.evaluate(data=data, score="score", lower_is_positive=lower, **options)
    own = rows[rows.source == report.document.primary].sort_values("score")
    missed = own[(own.label == 1) & (own.score < 0.5)]
    alarms = own[(own.label == 0) & (own.score > 0.5)]
    expected, listed = pd.concat([missed[:4], alarms[::-1][:4]]), report.examples
    assert listed.kind.tolist() == ["missed"] * 4 + ["false_alarm"] * 4
    assert (
        listed[["case", "region"]].values.tolist() == expected[["case", "region"]].values.tolist()
    )
    assert listed.score.tolist() == data.score[expected.index].tolist()
    assert [each.total for each in report.document.examples.lists] == [len(missed), len(alarms)]


def test_with_a_baseline_they_are_the_cases_newly_wrong(rows):
    models = ["old=other", "new=score"]
    listed = reportgen.evaluate(data=rows, score=models, id="case", examples=200).examples
    newly = ((rows.score > 0.5) != rows.label) & ((rows.other > 0.5) == rows.label)
    assert sorted(listed.case) == sorted(rows.case[newly])
    assert listed.baseline_score.tolist() == rows.other[listed.case.astype(int)].tolist()


def test_without_an_id_a_row_has_its_number_whatever_was_left_out(rows):
    rows.loc[:50, "score"] = np.nan
    options = {"where": "source=holdout", "drop_missing": True, "examples": 3, "show": "case"}
    listed = reportgen.evaluate(data=rows, score="score", **options).examples
    numbers, cases = listed.iloc[:, 1].astype(int), listed.iloc[:, -1].astype(int)
    assert len(listed) == 6 and (numbers == cases + 1).all()


def test_with_many_classes_they_are_the_most_confident_wrong_answers():
    label, scores = many_classes(0)
    listed = reportgen.evaluate(label, scores, examples=5).examples
    wrong = np.flatnonzero(scores.argmax(axis=1) != label)
    worst = wrong[np.argsort(-scores.max(axis=1)[wrong])[:5]]
    assert listed.case.tolist() == [str(at + 1) for at in worst]
    assert listed.actual.astype(int).tolist() == label[worst].tolist()
    assert listed.predicted.astype(int).tolist() == scores.argmax(axis=1)[worst].tolist()


def test_every_format_says_so_at_its_top_and_keeps_text_as_text(rows, cli, visit, pango):
    rows.assign(long="word " * 5000).to_csv("r.csv", index=False)
    options = "--score score --id case --examples 2 --show text --show long"
    assert cli("build r.csv", options, "-o r.html -o r.pdf -o r.md -o r.json").code == 0
    page, warning = visit(Path("r.html").resolve()), "This report holds 4 rows of the data"
    assert page.locator("main > :visible").first.inner_text().startswith(warning)
    text, long = page.locator("table.examples tbody tr").first.locator("td").all_inner_texts()[-2:]
    assert text == HOSTILE.replace("\n", " ") and len(long) == 300 and long.endswith("…")
    assert warning in " ".join(PdfReader("r.pdf").pages[0].extract_text().split())
    markdown = Path("r.md").read_text("utf-8")
    html = MarkdownIt().enable("table").render(markdown)
    assert warning in markdown[:200] and not re.search("<img|<a |<strong>c", html)
    assert not any("UNASKED" in Path(f"r.{e}").read_text("utf-8") for e in ("html", "md", "json"))


@pytest.mark.parametrize("again", ["--sections summary,segments", "--threshold 0.4"])
def test_the_rows_go_with_their_section_and_with_their_threshold(rows, cli, again):
    options = {"examples": 2, "show": "secret", "search": "region"}
    reportgen.evaluate(data=rows, score="score", **options).save("r.json")
    assert cli("export r.json -o r.html", again).code == 0
    page = Path("r.html").read_text("utf-8")
    assert not re.search('UNASKED|This report holds|"tried"', page)
    assert ("examples need the rows" in page) == ("threshold" in again)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"show": "text"}, "show= is for examples: add examples=10"),
        ({"examples": 201}, "the limit is 200"),
        ({"examples": 1, "show": "txet"}, 'Did you mean "text"'),
    ],
)
def test_examples_that_cannot_be_listed_are_refused(rows, options, message):
    with pytest.raises(reportgen.ReportgenError, match=message):
        reportgen.evaluate(data=rows, score="score", **options)
