"""Several labels a row: their table, and one label's explorer."""

import re

import numpy as np
import pytest
from browsing import assert_reads_as, enter, pick, texts, threshold, wait_for_fragment, written
from helpers import cells
from pypdf import PdfReader
from sklearn.metrics import f1_score

import reportgen
from reportgen.text import formats

NAMES = ["spam", "abuse", "<b>fraud</b>", "7"]
ROWS = "#labels-section .by-label tbody tr"


def labelled(rows=1500, labels=4):
    rng = np.random.default_rng(0)
    truth = rng.random((rows, labels)) < 0.2
    gaps = rng.permutation(np.linspace(1, 4, labels))
    old, new = (
        1 / (1 + np.exp(-rng.normal(size=truth.shape) - own * (truth - 0.5)))
        for own in (gaps, gaps[::-1])
    )
    return truth.astype(int), {"old": old, "new": new}


TRUTH, SCORES = labelled()


@pytest.fixture(scope="module")
def report():
    return reportgen.evaluate(
        TRUTH, SCORES, classes=NAMES, lead="new", threshold=["0.5", "abuse=0.6"],
        by={"g": np.arange(1500) % 2}, split=np.where(np.arange(1500) < 700, "a", "b"), primary="b",
    )  # fmt: skip


def listed(page):
    return page.locator(f"{ROWS} th").all_inner_texts()


def test_the_weakest_come_first_and_any_column_sorts(visit, report):
    page = visit(report, charts=False)
    f1 = f1_score(TRUTH[700:], SCORES["new"][700:] > [0.5, 0.6, 0.5, 0.5], average=None)
    assert listed(page) == [NAMES[at] for at in np.argsort(f1)]
    page.click(".by-label [data-sort=f1] button")
    assert listed(page) == [NAMES[at] for at in np.argsort(-f1)]
    page.click(".by-label [data-sort=threshold] button")
    assert listed(page)[0] == "abuse"
    page.click(".by-label [data-sort=change] button")
    changes = [float(x) for x in page.locator(f"{ROWS} [data-label=change]").all_inner_texts()]
    assert changes == sorted(changes, reverse=True) and changes[0] > 0 > changes[-1]
    verdicts = page.locator(f"{ROWS} [data-label=verdict]").all_inner_texts()
    assert (verdicts[0], verdicts[-1]) == ("better", "worse")
    assert page.locator(".leaderboard [aria-sort]").count() == 0


def test_picking_a_label_opens_its_explorer_and_moves_nothing_else(visit, report):
    page = visit(report)
    table = page.inner_text("#labels-section")
    page.click(f"{ROWS} button:has-text('abuse')")
    assert threshold(page) == 0.6 and page.locator("#threshold").bounding_box()["y"] < 768
    enter(page, "#threshold", 0.3)
    due = cells(TRUTH[700:, 1], SCORES["new"][700:, 1] > 0.3)
    assert texts(page, "count") == {cell: formats.count(size) for cell, size in due.items()}
    assert page.inner_text("#labels-section") == table
    wait_for_fragment(page, "#label=abuse&threshold=0.3")
    linked = visit(report, "#label=abuse&threshold=0.3")
    assert texts(linked, "count") == texts(page, "count")


@pytest.mark.parametrize(
    ("model", "source", "label"), [("new", "b", "spam"), ("old", "a", NAMES[2]), ("new", "a", "7")]
)
def test_each_view_reads_as_python_writes_it(visit, report, model, source, label):
    page = visit(report, charts=False)
    pick(page, model=model, source=source, label=label)
    due = written(report.document, model, source, label)
    assert_reads_as(page, due, ["labels", "explorer", "curves", "metrics", "segments", "sources"])
    drawn = page.eval_on_selector_all(f"{ROWS} path", "all => all.map(e => e.getAttribute('d'))")
    wanted = re.findall(r'<path d="([^"]*)" fill="none"', due)
    assert len(wanted) == 4
    for paths in zip(drawn, wanted, strict=True):
        ours, theirs = ([float(x) for x in re.findall(r"[\d.]+", path)] for path in paths)
        assert ours == pytest.approx(theirs, abs=0.11)


def test_a_label_has_its_own_review_band(visit):
    report = reportgen.evaluate(
        TRUTH, SCORES["new"], classes=NAMES, threshold=0.7, review="spam=0.4"
    )
    page = visit(report, "#label=spam", charts=False)
    scores = SCORES["new"][:, 0]
    rate = "#explorer-section [data-metric=review_rate]"
    assert page.inner_text(rate) == formats.percent(((scores > 0.4) & (scores <= 0.7)).mean())
    pick(page, label="abuse")
    enter(page, "#threshold", 0.9)
    assert page.inner_text(rate) == "0%"


def test_predicted_labels_and_one_that_never_occurs(visit):
    truth = TRUTH * [1, 1, 1, 0]
    report = reportgen.evaluate(truth, predicted=(SCORES["new"] > 0.5).astype(int), classes=NAMES)
    page = visit(report)
    assert listed(page)[-1] == "7" and "1 label never occurs" in page.inner_text("#labels-section")
    pick(page, label="7")
    assert texts(page, "count")["fp"] == formats.count((SCORES["new"][:, 3] > 0.5).sum())


def test_many_labels_are_listed_on_request_and_print_on_few_pages(visit, tmp_path, pango):
    truth, scores = labelled(200, 60)
    report = reportgen.evaluate(truth, scores["new"], classes=[f"t{n}" for n in range(60)])
    page = visit(report, charts=False)
    weakest = listed(page)
    page.click("#all-labels")
    assert len(weakest) == 20 and listed(page)[:20] == weakest and len(set(listed(page))) == 60
    page.click("#all-labels")
    page.click(".by-label [data-sort=name] button")
    assert listed(page) == [f"t{n}" for n in range(20)]
    report.save(tmp_path / "r.pdf")
    assert len(PdfReader(tmp_path / "r.pdf").pages) <= 5
