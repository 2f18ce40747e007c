"""The Markdown fits a pull request's comment, and keeps the author's notes in shape."""

import re

import numpy as np
import pytest
from helpers import EXAMPLES, cells, sample
from markdown_it import MarkdownIt
from sklearn.metrics import roc_auc_score

import reportgen

NOTES = """# Sign-off
Approved by **Risk**, *with* ~~no~~ [conditions](https://example.com/a_(b)).

| Role | Done |
| --- | --- |
| Owner \\| lead | yes |

3. First
   - inner
4. Second

> Quoted

---

````python
```
x < 1
````
"""


def with_notes(tmp_path, text, **options):
    (tmp_path / "n.md").write_text(text, "utf-8")
    return reportgen.evaluate(**{"data": sample(0), "notes": tmp_path / "n.md"} | options)


def shape(markdown):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown)
    flat = [each for token in tokens for each in token.children or [token]]
    return [(each.type, each.content, each.attrs.get("start")) for each in flat]


def test_notes_keep_their_shape(tmp_path):
    markdown = with_notes(tmp_path, NOTES).to_markdown()
    notes = markdown.partition("<summary>Notes</summary>")[2].partition("</details>")[0]
    assert shape(notes) == shape(NOTES) and "\n### Sign-off\n" in notes
    assert "(https://example.com/a_%28b%29)" in notes


def test_notes_bring_in_no_markup_of_their_own(tmp_path):
    text = "</details><script>x</script>\n\n![a](http://localhost/a.png) @team `<b>`\n\n```\nopen"
    markdown = with_notes(tmp_path, text).to_markdown()
    html = MarkdownIt().render(markdown)
    assert html.count("<details>") == html.count("</details>") and "@team" not in html
    assert not any(tag in html for tag in ("<script", "<img", "<b>"))


@pytest.mark.parametrize("notes", ["A line.\n\n" * 20_000, "```\n" + "語\n" * 90_000])
def test_it_fits_a_comment_whatever_the_report(tmp_path, notes):
    rng = np.random.default_rng(0)
    by = {f"c{k}": [f"{'語' * 150} {n}" for n in rng.integers(45, size=3000)] for k in range(6)}
    options = {"data": sample(0, rows=3000), "by": by, "require": "recall>=0.9 [by=*]"}
    markdown = with_notes(tmp_path, notes, **options).to_markdown()
    assert len(markdown.encode()) < 65_536 and "It is in the full report" in markdown
    html = MarkdownIt().render(markdown)
    assert html.count("<details>") == html.count("</details>") and "Made on" in html


def above_the_folds(markdown):
    return markdown.partition("<details>")[0]


def first_table(markdown):
    """Its cells by the row's name and the column's heading."""
    lines = re.search(r"(?m)(^\|.*\n)+", markdown)[0].splitlines()
    head, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    return {row[0]: dict(zip(head[1:], row[1:], strict=True)) for row in rows}


def test_the_review_sets_before_and_after_side_by_side():
    rows = sample(0, rows=900).assign(other=lambda rows: rows.other + rows.label / 9)
    scores = {"old": rows.score, "new": rows.other.clip(0, 1)}
    old, new = (reportgen.evaluate(rows.label, s, release=name) for name, s in scores.items())
    before, after = (cells(rows.label, each > 0.5) for each in scores.values())
    gain = roc_auc_score(rows.label, scores["new"]) - roc_auc_score(rows.label, scores["old"])
    for review in (reportgen.evaluate(rows.label, scores), reportgen.compare(old, new)):
        table = first_table(above_the_folds(review.to_markdown()))
        for key, heading in {"tp": "Caught", "fn": "Missed", "fp": "False alarms"}.items():
            wanted = [before[key], after[key], after[key] - before[key]]
            assert [int(table[row][heading]) for row in ("old", "new", "Change")] == wanted
        assert table["Change"]["ROC AUC"] == f"+{gain:.3f} **better**"
        low, high = map(float, table["95% interval"]["ROC AUC"].split(" to "))
        assert 0 < low < gain < high


def test_counts_of_unlike_totals_are_not_subtracted():
    old, new = (reportgen.evaluate(data=sample(0, rows=rows)) for rows in (300, 600))
    change = first_table(reportgen.compare(old, new).to_markdown())["Change"]
    assert change["Caught"] == "" and change["Recall"].endswith("pts")


def test_a_busy_review_fits_one_screen(launch):
    rules = {"require": "recall>=0.5 [by=*]", "no_worse": "roc_auc:0.01"}
    report = reportgen.evaluate(config=EXAMPLES / "doctor_visits.toml", **rules)
    markdown = report.to_markdown()
    # As GitHub sets a comment in a window of 1366 by 768.
    style = (
        "body {font: 14px/1.5 Arial; width: 780px; margin: 16px}"
        " h2, p, ul, table {margin: 0 0 16px}"
        " table {border-collapse: collapse} td, th {padding: 6px 13px; border: 1px solid}"
    )
    page = launch("chromium").new_page()
    html = MarkdownIt().enable("table").render(markdown)
    page.set_content(f"<!doctype html><style>{style}</style>{html}")
    shown, top = page.inner_text("body"), page.locator("details").first.bounding_box()["y"]
    after_folds = page.locator("details ~ :not(details)").count()
    page.close()
    assert top < 720 and after_folds == 0
    parts = ["Failed. Checks: 7 failed, 7 passed", report.verdict.text, "Caught"]
    places = [shown.index(part) for part in (*parts, *(each.text for each in report.notices[:3]))]
    assert places == sorted(places) and report.notices[3].text not in shown
    assert all(check.subject in markdown for check in report.gate.checks)
