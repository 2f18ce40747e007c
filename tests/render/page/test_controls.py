"""Every control of the page, and its numbers against Python's."""

import numpy as np
import pandas as pd
import pytest
from browsing import (
    HEIGHT,
    PAYOFF,
    WIDTH,
    assert_shows,
    centred,
    enter,
    marker,
    only_chromium,
    pick,
    texts,
    threshold,
    type_in,
    unfold,
    wait_for_fragment,
)
from helpers import cells, many_classes, sample

import reportgen
from reportgen.metrics.catalogue import AT_THRESHOLD
from reportgen.text import formats


@pytest.fixture(scope="module")
def rows():
    return sample(0, rows=8000)


@pytest.fixture(scope="module")
def report(rows):
    return reportgen.evaluate(data=rows, payoff=PAYOFF, prevalence=0.05)


def test_number_box_slider_keys_and_reset(visit, report):
    page = visit(report)
    type_in(page, "#threshold", "0.35")
    assert_shows(page, report.at(0.35))
    assert marker(page, "roc") == pytest.approx(
        [WIDTH * report.at(0.35).fpr, HEIGHT * report.at(0.35).fnr], abs=0.01
    )
    more = report.at(0.35) - report.at(0.5)
    assert page.inner_text(".moved") == (
        f"Against the report's 0.5, it catches {more.tp:,.0f} more and raises {more.fp:,.0f} more"
        " false alarms."
    )

    enter(page, "#threshold", 0.35001234)
    assert "Moved from 0.35001234" in page.inner_text("#status")
    assert_shows(page, report.at(threshold(page)))
    for control, key, rises in (("#threshold", "ArrowUp", True), ("#slider", "ArrowLeft", False)):
        before = threshold(page)
        page.press(control, key)
        assert threshold(page) != before and (threshold(page) > before) == rises
        assert_shows(page, report.at(threshold(page)))
    for key in ("Home", "End"):
        page.press("#slider", key)
        assert_shows(page, report.at(threshold(page)))
    assert texts(page, "interval")["precision"] == "undefined: nothing is flagged"
    page.click("#reset")
    assert threshold(page) == 0.5 and page.is_disabled("#reset") and page.is_hidden(".moved")


@pytest.mark.parametrize(
    "options", [{}, {"inclusive": True}, {"lower_is_positive": True, "weight": "w"}]
)
def test_with_few_scores_any_typed_value_is_exact(visit, options):
    rows = sample(1, digits=1).astype({"score": "float32"})
    report = reportgen.evaluate(data=rows, **options)
    page = visit(report, charts=False)
    for typed in (0.3, 0.7, 0.123456, -4, 9):
        enter(page, "#threshold", typed)
        assert threshold(page) == typed
        assert_shows(page, report.at(typed))


def test_what_to_expect_is_shown_only_at_the_tuned_threshold(visit):
    report = reportgen.evaluate(data=sample(1), threshold="max:f1")
    page, f1 = visit(report, charts=False), report.document.lead.metrics["f1"]
    unfold(page)
    assert page.inner_text('tr:has([data-metric="f1"]) .expected') == formats.decimal(f1.expected)
    assert texts(page, "interval")["f1"] == formats.span(f1.low, f1.high, "decimal")
    enter(page, "#threshold", 0.9)
    assert page.locator(".expected:visible").count() == 0


def test_dragging_on_a_chart_sets_the_threshold(visit, report):
    page = visit(report)
    for chart in ("distribution", "roc", "pr", "metrics", "payoff", "gains", "lift"):
        enter(page, "#threshold", 0.5)
        box = centred(page, f'[data-chart="{chart}"]')
        page.mouse.move(box["x"] + box["width"] * 0.6, box["y"] + 90)
        assert "Threshold" in page.inner_text("#tooltip") and threshold(page) == 0.5
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] * 133 / 380, box["y"] + 90, steps=3)
        page.mouse.up()
        assert threshold(page) != 0.5, chart
        assert_shows(page, report.at(threshold(page)))
        if chart in ("distribution", "metrics", "payoff"):
            assert threshold(page) == pytest.approx(0.25, abs=0.005)

    # A drag that began elsewhere, as when text is selected, sets nothing where it ends.
    before = threshold(page)
    page.mouse.move(box["x"] + 60, box["y"] + box["height"] + 8)
    page.mouse.down()
    page.mouse.move(box["x"] + 250, box["y"] + 90)
    page.mouse.up()
    assert threshold(page) == before


def test_the_confusion_tables_switches_and_sentences(visit, example):
    page = visit(example("readmission"), charts=False)
    alarm = page.locator('td:has([data-count="fp"])')
    alarm.focus()
    assert page.inner_text("#tooltip") == (
        "Of the 965 patients that were not readmitted, the model flags 506. They are 49.7% of the"
        " 1,018 that it flags."
    )

    def share(mode):
        page.check(f'input[value="{mode}"]')
        return alarm.locator("[data-share]:visible").inner_text()

    assert [share(mode) for mode in ("row", "column", "total")] == ["52.4%", "49.7%", "31.6%"]
    page.click("[data-swap]")
    assert page.locator("[data-count]").all_text_contents() == ["512", "506", "123", "459"]
    assert share("row") == "49.7%"
    assert page.inner_text('.matrix th[scope="col"]').split() == ["Actual", "readmitted"]


def test_pickers_leaderboard_and_the_fragment(visit, example):
    report = example("doctor_visits")
    page = visit(report, charts=False)
    unfold(page)
    page.click('.leaderboard button:has-text("logistic")')
    own = report.document.result("logistic", "holdout").threshold
    assert_shows(page, report.at(own, "logistic"))
    enter(page, "#threshold", 0.2)
    pick(page, source="validation")
    assert_shows(page, report.at(0.2, "logistic", "validation"))
    slope = report.document.result("logistic", "validation").metrics["calibration_slope"].value
    assert formats.decimal(slope) in page.inner_text("#calibration-section")

    fragment = "#model=logistic&source=validation&threshold=0.2"
    wait_for_fragment(page, fragment)
    assert_shows(visit(report, fragment, charts=False), report.at(0.2, "logistic", "validation"))

    page.click("#thresholds-section tr:has-text('Best F1') button")
    assert texts(page, "metric")["f1"] == formats.decimal(
        report.sweep.query("model == 'logistic' and split == 'validation'").f1.max()
    )
    page.click('.by-source button:has-text("holdout")')
    assert page.locator(".by-source .own th").inner_text().startswith("holdout")
    assert_shows(page, report.at(threshold(page), "logistic", "holdout"))


def test_a_sorted_leaderboard_stays_sorted_as_the_threshold_moves(visit, rows):
    models = {"a": rows.score, "b": rows.score / 2 + 0.25, "c": rows.other**2}
    report = reportgen.evaluate(rows.label, models)
    page, orders = visit(report, charts=False), set()
    page.click('[data-sort="recall"] button')
    for at in (0.3, 0.7):
        enter(page, "#threshold", at)
        names = page.locator(".leaderboard tbody button").all_text_contents()
        assert names == sorted(models, key=lambda name: -report.at(at, name).recall)
        orders.add(tuple(names))
    assert len(orders) == 2
    assert page.inner_text("[aria-sort=descending]").startswith("Recall")
    page.click('[data-sort="name"] button')
    assert page.locator(".leaderboard tbody button").all_text_contents() == ["a", "b", "c"]


def test_payoff_base_rate_and_chart_choices(visit, rows, report):
    page = visit(report)
    enter(page, '[data-gain="fp"]', -7)
    page.click("figcaption [data-of=best] button")
    best = reportgen.evaluate(
        data=rows, payoff=PAYOFF | {"fp": -7}, threshold="max:payoff", prevalence=0.002
    )
    assert texts(page, "metric")["payoff"] == formats.count(best.metrics.value["payoff"])
    enter(page, "#prevalence", 0.2)
    assert texts(page, "restated") == {
        k: formats.percent(e.value) for k, e in best.document.lead.restated.items()
    }

    for box, advice in (("#prevalence", "between 0 and 100"), ('[data-gain="fp"]', "a number")):
        before = page.input_value(box)
        enter(page, box, "1,000")
        assert advice in page.inner_text("#toast") and page.input_value(box) == before

    now = report.at(threshold(page))
    page.check("#other-class")
    assert marker(page, "gains") == pytest.approx(
        [WIDTH * (1 - now.flagged_rate), HEIGHT * now.fpr], abs=0.01
    )
    drawn = page.inner_html('[data-chart="metrics"]')
    page.select_option('[data-charted="2"]', "mcc")
    assert page.inner_html('[data-chart="metrics"]') != drawn


@only_chromium
def test_the_csv_download_is_the_sweep(visit, report):
    page = visit(report, charts=False)
    unfold(page)
    with page.expect_download() as download:
        page.click("#download")
    table = pd.read_csv(download.value.path(), engine="pyarrow")
    pd.testing.assert_frame_equal(
        table, report.sweep[table.columns], check_dtype=False, check_exact=True
    )
    assert set(table) == {
        "threshold",
        "tp",
        "fp",
        "fn",
        "tn",
        "payoff",
        *(m.key for m in AT_THRESHOLD),
    }


def test_many_classes(visit):
    label, scores = many_classes(0)
    report = reportgen.evaluate(label, scores)
    page = visit(report)
    page.click('[data-of="class:2"] button')
    enter(page, "#threshold", 0.3)
    assert texts(page, "count") == {
        c: formats.count(n) for c, n in cells(label == 2, scores[:, 2] > 0.3).items()
    }
    assert "label 2" in page.inner_text(".confusion")

    table = report.confusion().to_numpy()
    page.locator("#classes-section [data-swap]").click()
    cell = page.locator(".many tr:nth-child(2) td.wrong").first
    assert cell.inner_text() == formats.count(table[1, 0])
    page.locator('#classes-section input[value="row"]').check()
    assert cell.inner_text() == formats.percent(table[1, 0] / table[:, 0].sum())
    cell.hover()
    assert page.inner_text("#tooltip") == (
        f"The model takes {table[1, 0]:.0f} of the {table[1].sum():.0f} in “1” for “0”. It gives"
        f" that answer {table[:, 0].sum():.0f} times in all."
    )

    page.locator("#confidence").fill("200")
    needed, share, accuracy = page.locator('[data-of="confidence"] b').all_text_contents()
    answered = scores.max(axis=1) > float(needed)
    assert share == formats.percent(answered.mean()) and 0.2 < answered.mean() < 0.8
    assert accuracy == formats.percent((scores.argmax(axis=1) == label)[answered].mean())


def test_the_slider_serves_tiny_scores(visit):
    rows = sample(2, rows=50_000, rate=0.001)
    scores = np.where(np.arange(len(rows)) < 30, 0.9, rows.score.clip(upper=0.009))
    page = visit(reportgen.evaluate(rows.label, scores))
    page.locator("#slider").fill(str(int(page.get_attribute("#slider", "max")) // 2))
    assert threshold(page) < 0.01
    assert "log scale" in page.inner_text('[data-chart="distribution"]')
    assert "0.001" in page.locator(".ticks span").all_text_contents()
