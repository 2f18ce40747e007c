"""The page in Chromium: every control, and its numbers against Python's."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, cells, many_classes, sample

import reportgen
from reportgen.metrics.catalogue import AT_THRESHOLD
from reportgen.text import formats

PAYOFF = {"tp": 9, "fp": -2, "fn": -1, "tn": 0}


@pytest.fixture(scope="module")
def rows():
    return sample(0, rows=8000)


@pytest.fixture(scope="module")
def report(rows):
    return reportgen.evaluate(data=rows, payoff=PAYOFF, prevalence=0.05)


def texts(page, attribute):
    pairs = page.eval_on_selector_all(
        f"[data-{attribute}]", f"all => all.map(e => [e.dataset.{attribute}, e.textContent])"
    )
    assert len(set(map(tuple, pairs))) == len(dict(pairs)), "two cells of one figure disagree"
    return dict(pairs)


def enter(page, selector, value):
    page.fill(selector, str(value))
    page.dispatch_event(selector, "change")


def threshold(page):
    return float(page.input_value("#threshold"))


def assert_shows(page, expected):
    assert texts(page, "count") == {
        cell: formats.count(expected[cell]) for cell in ("tp", "fp", "fn", "tn")
    }
    shown = texts(page, "metric")
    for metric in AT_THRESHOLD:
        assert shown[metric.key] == formats.show(expected[metric.key], metric.style), metric.key


def marker(page, chart):
    """Where the black dot is, in the plot's own pixels."""
    place = page.get_attribute(
        f'[data-chart="{chart}"] path[fill="#1b2430"][stroke="#ffffff"]', "transform"
    )
    return [float(number) for number in re.findall(r"-?[\d.]+", place)]


def test_scripts_change_no_number_that_python_wrote(visit, example):
    for name in ("infection", "doctor_visits", "digits"):
        still, live = (visit(example(name), scripts=scripts) for scripts in (False, True))
        figures = "[data-live], [data-interval], [data-restated-interval]"
        assert (
            live.locator(figures).all_text_contents() == still.locator(figures).all_text_contents()
        )


def test_without_scripts_all_is_there_and_nothing_is_dead(visit, example):
    page = visit(example("infection"), scripts=False)
    assert "117 / (117 + 49) = 70.5%" in page.inner_text("#metrics-section")
    assert "The model is right less often: 49.8%" in page.inner_text("#summary-section")
    for name in (
        "distribution",
        "roc",
        "pr",
        "metrics",
        "gains",
        "lift",
        "calibration",
        "decision_curve",
    ):
        assert page.locator(f'[data-chart="{name}"] svg path').count() > 0, name
    assert page.locator("input:visible, select:visible, button:visible:enabled").count() == 0


def test_number_box_slider_keys_and_reset(visit, report):
    page = visit(report)
    enter(page, "#threshold", 0.35)
    assert_shows(page, report.at(0.35))
    assert marker(page, "roc") == pytest.approx(
        [210 * report.at(0.35).fpr, 210 * report.at(0.35).fnr], abs=0.01
    )
    assert "own is 0.5" in page.inner_text("#explorer-section")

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
    assert threshold(page) == 0.5 and page.is_disabled("#reset")


@pytest.mark.parametrize(
    "options", [{}, {"inclusive": True}, {"lower_is_positive": True, "weight": "w"}]
)
def test_with_few_scores_any_typed_value_is_exact(visit, options):
    rows = sample(1, digits=1).astype({"score": "float32"})
    report = reportgen.evaluate(data=rows, **options)
    page = visit(report)
    for typed in (0.3, 0.7, 0.123456, -4, 9):
        enter(page, "#threshold", typed)
        assert threshold(page) == typed
        assert_shows(page, report.at(typed))


def test_intervals_follow_or_are_hidden(visit, rows, report):
    page = visit(report)
    enter(page, "#threshold", 0.3)
    there = reportgen.evaluate(data=rows, threshold=0.3).document.lead.metrics
    shown = texts(page, "interval")
    for key in ("recall", "precision", "accuracy", "npv"):
        assert shown[key] == formats.span(there[key].low, there[key].high, "percent")
    assert shown["f1"] == shown["payoff"] == ""
    box = '[data-chart="roc"] path[opacity="0.16"]'
    assert page.locator(box).count() == 1

    weighted = visit(reportgen.evaluate(data=rows, weight="w"))
    assert texts(weighted, "interval")["recall"] and weighted.locator(box).count() == 1
    enter(weighted, "#threshold", 0.3)
    assert texts(weighted, "interval")["recall"] == "" and weighted.locator(box).count() == 0


def test_goals_on_the_page_are_pythons(visit, rows, report):
    page = visit(report)
    goals = [
        (f"max:{key}", None, f"max:{key}", PAYOFF) for key in ("f1", "mcc", "precision", "payoff")
    ]
    goals += [
        ("limit:recall", 87, "recall>=0.87", None),
        ("limit:precision", 70, "precision>=0.7", None),
        ("limit:flagged_rate", 3, "flagged_rate<=0.03", None),
        ("cost:", 0.37, "max:payoff", {"fp": -0.37, "fn": -1}),
    ]
    for option, value, goal, payoff in goals:
        page.select_option("#goal", option)
        if value:
            enter(page, "#goal-value", value)
        best = reportgen.evaluate(data=rows, threshold=goal, payoff=payoff).document.lead.threshold
        assert_shows(page, report.at(best))
    page.select_option("#goal", "limit:recall")
    enter(page, "#goal-value", 101)
    assert "No threshold meets that" in page.inner_text("#status")


@pytest.mark.parametrize(
    "options",
    [{}, {"weight": "n"}, {"cluster": "person", "lower_is_positive": True}, {"count": "n"}],
)
def test_limits_that_hold_on_the_page_are_pythons(visit, options):
    rows = sample(3, rows=3000)
    rows["score"] = 1 - rows.score if "lower_is_positive" in options else rows.score
    page = visit(reportgen.evaluate(data=rows, **options))
    limits = {
        "recall.low": 87,
        "precision.low": 61,
        "flagged_rate.high": 7,
        "fpr.high": 3,
        "specificity.low": 92,
        "fnr.high": 22,
        "npv.low": 88,
    }
    for name, percent in limits.items():
        for typed in (name.partition(".")[0], name):
            page.select_option("#goal", f"limit:{typed}")
            enter(page, "#goal-value", percent)
            goal = f"{typed}{'>=' if name.endswith('low') else '<='}{percent}%"
            report = reportgen.evaluate(data=rows, threshold=goal, **options)
            assert_shows(page, report.at(report.document.lead.threshold))
            if typed != name:
                said = re.search(r"Safe on new data: ([\d.]+), with \d", page.inner_text("#status"))
                safe = report.document.lead.safe[0].threshold
                assert report.at(float(said[1])).flagged_rate == report.at(safe).flagged_rate


def test_the_page_says_how_many_cases_a_safe_limit_would_take(visit):
    page = visit(reportgen.evaluate(np.arange(60) >= 40, np.arange(60) / 60))
    page.select_option("#goal", "limit:recall")
    enter(page, "#goal-value", 95)
    before = threshold(page)
    page.select_option("#goal", "limit:recall.low")
    assert page.input_value("#goal-value") == "95" and threshold(page) == before
    assert "takes 73 positives, not 20" in page.inner_text("#status")


def test_what_to_expect_is_shown_only_at_the_tuned_threshold(visit):
    report = reportgen.evaluate(data=sample(1), threshold="max:f1")
    page, f1 = visit(report), report.document.lead.metrics["f1"]
    assert page.inner_text('tr:has([data-metric="f1"]) .expected') == formats.decimal(f1.expected)
    assert texts(page, "interval")["f1"] == formats.span(f1.low, f1.high, "decimal")
    enter(page, "#threshold", 0.9)
    assert page.locator("[data-unmoved]:visible").count() == 0


@pytest.mark.parametrize(
    "chart", ["distribution", "roc", "pr", "metrics", "payoff", "gains", "lift"]
)
def test_dragging_on_a_chart_sets_the_threshold(visit, report, chart):
    page = visit(report)
    wrapper = page.locator(f'[data-chart="{chart}"]')
    wrapper.evaluate("e => e.scrollIntoView({block: 'center'})")
    box = wrapper.bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.6, box["y"] + 90)
    assert "Threshold" in page.inner_text("#tooltip") and threshold(page) == 0.5
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 133 / 380, box["y"] + 90, steps=3)
    page.mouse.up()
    assert threshold(page) != 0.5
    assert_shows(page, report.at(threshold(page)))
    if chart in ("distribution", "metrics", "payoff"):
        assert threshold(page) == pytest.approx(0.25, abs=0.005)


def test_the_confusion_tables_switches_and_sentences(visit, example):
    page = visit(example("readmission"))
    alarm = page.locator('td:has([data-count="fp"])')
    alarm.focus()
    sentence = page.inner_text("#tooltip")
    assert (
        sentence.startswith("506 predicted readmitted were not.")
        and "1,018" in sentence
        and "965" in sentence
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
    page = visit(report)
    page.click('.leaderboard [data-model="0"]')
    own = report.document.result("logistic", "holdout").threshold
    assert_shows(page, report.at(own, "logistic"))
    enter(page, "#threshold", 0.2)
    page.select_option('.controls [data-pick="source"]', label="validation")
    assert_shows(page, report.at(0.2, "logistic", "validation"))
    slope = report.document.result("logistic", "validation").metrics["calibration_slope"].value
    assert formats.decimal(slope) in page.inner_text("#calibration-section")
    assert f"stay at the report's threshold, {own}" in page.inner_text("#segments-section")

    page.wait_for_url(re.compile("#model=logistic&source=validation&threshold=0.2$"))
    assert_shows(
        visit(report, "#" + page.url.partition("#")[2]), report.at(0.2, "logistic", "validation")
    )
    assert_shows(
        visit(report, "#model=constructor&threshold=x"), report.at(report.document.lead.threshold)
    )

    page.click('[data-sort]:text-is("ROC AUC")')
    assert page.locator(".leaderboard tbody button").all_text_contents() == ["boosting", "logistic"]
    page.click("#thresholds-section tr:has-text('Best F1') button")
    assert texts(page, "metric")["f1"] == formats.decimal(
        report.sweep.query("model == 'logistic' and split == 'validation'").f1.max()
    )


def test_payoff_base_rate_and_chart_choices(visit, rows, report):
    page = visit(report)
    enter(page, '[data-gain="fp"]', -7)
    page.click("#best-payoff")
    best = reportgen.evaluate(
        data=rows, payoff=PAYOFF | {"fp": -7}, threshold="max:payoff", prevalence=0.002
    )
    assert texts(page, "metric")["payoff"] == formats.count(best.metrics.value["payoff"])
    enter(page, "#prevalence", 0.2)
    assert texts(page, "restated") == {
        k: formats.percent(e.value) for k, e in best.document.lead.restated.items()
    }

    now = report.at(threshold(page))
    page.check("#other-class")
    assert marker(page, "gains") == pytest.approx(
        [210 * (1 - now.flagged_rate), 210 * now.fpr], abs=0.01
    )
    drawn = page.inner_html('[data-chart="metrics"]')
    page.select_option('[data-charted="2"]', "mcc")
    assert page.inner_html('[data-chart="metrics"]') != drawn


def test_the_csv_download_is_the_sweep(visit, report):
    page = visit(report)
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
    page.click('[data-class="2"]')
    enter(page, "#threshold", 0.3)
    assert texts(page, "count") == {
        c: formats.count(n) for c, n in cells(label == 2, scores[:, 2] > 0.3).items()
    }
    assert "label 2" in page.inner_text(".confusion")

    table = report.confusion().to_numpy()
    page.locator("#classes-section [data-swap]").click()
    page.locator('#classes-section input[value="row"]').check()
    cell = page.locator(".many tr:nth-child(2) td.wrong").first
    assert cell.locator("b").inner_text() == formats.count(table[1, 0])
    assert cell.locator("[data-share]:visible").inner_text() == formats.percent(
        table[1, 0] / table[:, 0].sum()
    )
    cell.hover()
    assert "predicted “0” were “1”" in page.inner_text("#tooltip")

    page.locator("#confidence").fill("200")
    needed, _, accuracy = page.locator('[data-at="confidence"]').all_text_contents()
    right = scores.argmax(axis=1) == label
    assert accuracy == formats.percent(right[scores.max(axis=1) > float(needed)].mean())


def test_the_slider_serves_tiny_scores(visit):
    rows = sample(2, rows=50_000, rate=0.001)
    scores = np.where(np.arange(len(rows)) < 30, 0.9, rows.score.clip(upper=0.009))
    page = visit(reportgen.evaluate(rows.label, scores))
    page.locator("#slider").fill(str(int(page.get_attribute("#slider", "max")) // 2))
    assert threshold(page) < 0.01
    assert "log scale" in page.inner_text('[data-chart="distribution"]')


def test_javascript_formats_numbers_as_python_does(browser):
    rng = np.random.default_rng(0)
    values = np.concatenate(
        [
            np.arange(4001) / 4000,
            10 ** rng.uniform(-12, 24, 2000),
            1 - 10 ** rng.uniform(-13, -1, 500),
        ]
    )
    values = [*values.tolist(), *(-values[1::7]).tolist()]
    page = browser.new_page()
    script = (ROOT / "templates/page/formats.js").read_text("utf-8")
    for style in formats.STYLES:
        shown = page.evaluate(
            f"values => {{ {script}; return values.map(v => show(v, '{style}')) }}", values
        )
        assert shown == [formats.show(value, style) for value in values], style
    pairs = [[0.99861, 0.99864], [0.999991, 0.999992], [0.2, 0.3], [0.5, 0.5]]
    spans = page.evaluate(
        f"all => {{ {script}; return all.map(p => span(...p, 'percent')) }}", pairs
    )
    assert spans == [formats.span(*pair, "percent") for pair in pairs]
    assert spans[0] == "99.861% to 99.864%"
    page.close()


def test_printing_shows_the_threshold_on_display(visit, report):
    page = visit(report)
    enter(page, "#threshold", 0.35)
    page.emulate_media(media="print")
    assert page.locator(".controls, .switches, nav, #download").locator("visible=true").count() == 0
    assert "printed at 0.35" in page.inner_text("main")
    assert "above 0.35" in page.inner_text("#explorer-section")


def test_two_reports_in_a_notebook_keep_apart(visit, example, tmp_path):
    notebook = tmp_path / "notebook.html"
    frames = [example(name)._repr_html_() for name in ("infection", "readmission")]
    notebook.write_text(
        "<!doctype html><meta charset=utf-8><link rel=icon href=data:,>" + "".join(frames), "utf-8"
    )
    first, second = visit(notebook).main_frame.child_frames
    enter(first, "#threshold", 0.9)
    assert_shows(first, example("infection").at(0.9))
    assert_shows(second, example("readmission").at(0.5))
    second.wait_for_selector('[data-chart="roc"][data-alive]')


def test_the_page_is_strict_small_and_fits_one_view(visit, report, example):
    for each, most in ((report, 1_500_000), (example("doctor_visits"), 2_500_000)):
        html = each.to_html()
        assert len(html.encode()) <= most
        policy = re.search('Content-Security-Policy" content="([^"]*)', html)[1]
        assert policy.startswith("default-src 'none'") and "unsafe" not in policy
        page = visit(each)
        top = page.locator(".controls").bounding_box()["y"]
        for part in page.locator("#explorer-section .chart, #explorer-section table").all():
            box = part.bounding_box()
            assert box["y"] + box["height"] - top <= 768
