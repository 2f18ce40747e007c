"""The Markdown fits a pull request's comment, and keeps the author's notes in shape."""

import re

import numpy as np
import pytest
from helpers import EXAMPLES, cells, sample
from label_matrices import labelled
from markdown_it import MarkdownIt
from sklearn.metrics import f1_score, roc_auc_score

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


def test_a_baseline_report_is_the_before_also_after_saving(tmp_path):
    rows = sample(0, rows=900)
    old = reportgen.evaluate(rows.label, rows.score, release="v1")
    rules = {"baseline": old, "no_worse": "recall:0.5"}
    new = reportgen.evaluate(rows.label, rows.other, threshold=0.7, release="v2", **rules)
    new.save(tmp_path / "new.json")
    assert reportgen.load(tmp_path / "new.json").to_markdown() == new.to_markdown()
    table = first_table(above_the_folds(new.to_markdown()))
    before, after = cells(rows.label, rows.score > 0.5), cells(rows.label, rows.other > 0.7)
    wanted = [before["tp"], after["tp"], after["tp"] - before["tp"]]
    assert [int(table[row]["Caught"]) for row in ("v1", "v2", "Change")] == wanted
    assert table["Change"]["Recall"].endswith("pts **worse**")


def test_what_is_reviewed_is_neither_missed_nor_cleared():
    rows = sample(0)
    plain, banded = (reportgen.evaluate(data=rows, threshold=0.7, review=r) for r in (None, 0.3))
    allowed, reviewed = cells(rows.label, rows.score > 0.3), rows.score.between(0.3, 0.7).sum()
    wanted = {"Missed": allowed["fn"], "Cleared": allowed["tn"], "Reviewed": reviewed}
    changes = reportgen.compare(plain, banded).to_markdown()
    for row in (first_table(banded.to_markdown())["score"], first_table(changes)["new"]):
        assert {key: int(row[key]) for key in wanted} == wanted
    assert "Recall with review" in above_the_folds(banded.to_markdown())
    assert first_table(changes)["old"]["Reviewed"] == "0"
    assert f"| {allowed['fn']:.0f} missed |" in banded.to_markdown()
    assert "Review" not in plain.to_markdown()


def test_folds_are_folded_with_their_mean_and_spread():
    rows = sample(0, rows=1600).assign(fold=[f"*{k % 40}|" for k in range(1600)])
    markdown = reportgen.evaluate(data=rows, fold="fold").to_markdown()
    each = [roc_auc_score(part.label, part.score) for _, part in rows.groupby("fold")]
    folds = markdown.partition("<summary>Folds</summary>")[2].partition("</details>")[0]
    assert "pool 40 folds" in above_the_folds(markdown)
    assert f"| **Mean** | | {np.mean(each):.3f} |" in folds and "| and 10 more |" in folds
    assert f"| **Standard deviation** | | {np.std(each, ddof=1):.3f} |" in folds
    assert f"| \\*0\\| | 40 | {each[0]:.3f} |" in folds and "Every model" not in markdown


def test_labels_are_added_up_and_then_listed_weakest_first():
    truth, scores = labelled(0, labels=33)
    names = [f"<b>{k}" for k in range(33)]
    old, new = (reportgen.evaluate(truth, scores, classes=names, threshold=t) for t in (0.4, 0.5))
    markdown, caught = new.to_markdown(), (truth & (scores > 0.5)).sum()
    assert first_table(markdown)["score"]["Labels caught"] == f"{caught:,}"
    assert "Clean rows flagged" in above_the_folds(markdown) and "<b>" not in markdown
    listed = first_table(markdown.partition("<summary>Labels</summary>")[2])
    each = f1_score(truth, scores > 0.5, average=None)
    assert [float(row["F1"]) for row in listed.values()] == pytest.approx(
        sorted(each)[:30], abs=6e-4
    )
    assert next(iter(listed)) == f"&lt;b&gt;{each.argmin()}" and "without 3 more" in markdown
    changes = reportgen.compare(old, new).to_markdown()
    assert first_table(changes)["new"]["Labels caught"] == f"{caught:,}"
    assert "Changes by label" in changes and "<b>" not in changes


def test_the_table_agrees_with_the_verdict_when_the_first_model_leads():
    rows = sample(0, rows=900)
    scores = {"old": rows.score, "new": rows.other.to_numpy()[::-1]}
    report = reportgen.evaluate(rows.label, scores, lead="old")
    table = first_table(report.to_markdown())
    assert report.verdict.outcome == "better" and [*table][:2] == ["new", "old"]
    assert re.fullmatch(r"\+0\.\d+ \*\*better\*\*", table["Change"]["ROC AUC"])
