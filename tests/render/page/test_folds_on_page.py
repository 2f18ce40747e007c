"""The section on cross-validation, and the second test that every change must pass."""

import numpy as np
import pandas as pd
import pytest
from browsing import assert_reads_as, enter, number, pick, written
from helpers import many_classes, sample
from pypdf import PdfReader
from sklearn.metrics import recall_score, roc_auc_score

import reportgen
from reportgen.text import formats

MODELS = ["old=other", "new=score"]


def folded(rows=2000, folds=5, seed=0):
    return sample(seed, rows).assign(fold=[f"k{n % folds}" for n in range(rows)])


def spread(page, key):
    names = ("low", "high", "mean", "sd")
    return [page.inner_text(f'[data-folds="{key}"] [data-spread={name}]') for name in names]


def test_the_dots_follow_the_threshold_and_the_model(visit):
    rows = folded()
    page = visit(reportgen.evaluate(data=rows, score=MODELS, fold="fold", lead="new"))
    for column, model, at in (("score", "new", 0.5), ("score", "new", 0.2), ("other", "old", 0.3)):
        pick(page, model=model)
        enter(page, "#threshold", at)
        parts = [part for _, part in rows.groupby("fold")]
        areas = [roc_auc_score(part.label, part[column]) for part in parts]
        due = min(areas), max(areas), np.mean(areas), np.std(areas, ddof=1)
        assert spread(page, "roc_auc") == list(map(formats.decimal, due))
        recalls = [recall_score(part.label, part[column] > at) for part in parts]
        assert spread(page, "recall")[2] == formats.percent(np.mean(recalls))
        places = page.eval_on_selector_all(
            '[data-folds="recall"] .dot', "all => all.map(e => parseFloat(e.style.left))"
        )
        assert places == pytest.approx(
            100 * (recalls - np.min(recalls)) / np.ptp(recalls), abs=0.01
        )
    assert page.locator('[data-chart="roc"] path[stroke-width="0.75"]').count() == 5
    assert page.locator('[data-chart="pr"] path[stroke-width="0.75"]').count() == 5


def test_the_section_reads_as_a_build_at_the_threshold(visit):
    options = {"data": folded(), "fold": "fold", "review": 0.1, "require": "f2>0"}
    page = visit(reportgen.evaluate(**options), charts=False)
    for at in (0.5, 0.3, 1):
        enter(page, "#threshold", at)
        due = written(reportgen.evaluate(**options, threshold=at).document)
        assert_reads_as(page, due, ["folds"])


@pytest.mark.parametrize("folds", [4, 5])
def test_a_moved_threshold_gets_the_test_over_folds_too(visit, folds):
    """One fold carries all of the gain, which the test over cases alone calls better."""
    rows = folded(folds=folds).assign(other=lambda r: r.score * np.where(r.fold == "k0", 0.3, 1))
    options = {"data": rows, "score": MODELS, "lead": "new"}
    due = reportgen.evaluate(**options, fold="fold", threshold=0.3).document.comparisons[0].metrics
    assert due["recall"].over_cases.p < 0.001 and due["recall"].verdict == "unclear"
    page = visit(reportgen.evaluate(**options, fold="fold"), "#threshold=0.3", charts=False)
    assert page.inner_text("[data-verdict=recall]") == "too close to call"
    ends = page.inner_text("[data-change-range=recall]").removesuffix(" pts").split(" to ")
    wanted = [100 * due["recall"].low, 100 * due["recall"].high]
    assert list(map(number, ends)) == pytest.approx(wanted, abs=0.06)
    pooled = visit(reportgen.evaluate(**options), "#threshold=0.3", charts=False)
    assert pooled.inner_text("[data-verdict=recall]") == "better"


def test_folds_beside_a_holdout_that_leads(visit, tmp_path, pango):
    rows = pd.concat([folded().assign(source="cv"), sample(1, 500).assign(source="holdout")])
    report = reportgen.evaluate(
        data=rows, score=MODELS, fold="fold", split="source", primary="holdout"
    )
    page = visit(report)
    thin = page.locator('[data-chart="roc"] path[stroke-width="0.75"]')
    assert "Over the 5 folds of “cv”" in page.inner_text("#folds-section .finding")
    assert thin.count() == 0 and page.locator('[data-folds="recall"] .dot').count() == 5
    before = spread(page, "recall")
    pick(page, source="cv")
    thin.first.wait_for(state="attached")
    assert spread(page, "recall") == before
    report.save(tmp_path / "r.pdf")
    printed = " ".join(
        " ".join(p.extract_text() for p in PdfReader(tmp_path / "r.pdf").pages).split()
    )
    assert "by both tests" in printed and "leave out the variation from training" in printed


def test_a_hundred_folds_take_no_more_room_than_five(visit, page_file):
    few, many = (reportgen.evaluate(data=folded(4000, n), fold="fold") for n in (5, 100))
    heights = [
        visit(each, charts=False).locator("#folds-section").bounding_box()["height"]
        for each in (few, many)
    ]
    assert heights[1] <= heights[0] + 30 < 520
    assert page_file(many, True).stat().st_size < 1.9e6


def test_folds_of_many_classes(visit):
    label, scores = many_classes(0, rows=600)
    fold = np.arange(600) % 3
    page = visit(reportgen.evaluate(label, scores, fold=fold), charts=False)
    right = [(scores.argmax(1) == label)[fold == at].mean() for at in range(3)]
    enter(page, "#threshold", 0.1)
    assert spread(page, "accuracy")[:3] == [formats.percent(f(right)) for f in (min, max, np.mean)]
