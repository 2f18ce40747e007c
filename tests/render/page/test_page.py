"""The page as a file: without scripts, in a notebook, packed, and within its size."""

import re

import numpy as np
from browsing import PAYOFF, assert_shows, enter
from helpers import ROOT, sample

import reportgen
from reportgen.render.writers import html
from reportgen.text import formats


def test_without_scripts_all_is_there_and_nothing_is_dead(visit, example):
    page = visit(example("infection"), scripts=False)
    assert "117 / (117 + 49) = 70.5%" in " ".join(page.text_content(".worked").split())
    assert "49.8%" in page.inner_text("#summary-section")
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
    assert "download this file" in page.inner_text("main")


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
    script = (ROOT / "templates/page/formats.js").read_text("utf-8").replace("export ", "")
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
    some = values[1::9]
    for style in ("percent", "decimal", "count", "per100"):
        shown = page.evaluate(
            f"all => {{ {script}; return all.map(v => changeSpan(-v, v, '{style}')) }}",
            some,
        )
        assert shown == [formats.change_span(-value, value, style) for value in some]
    page.close()


def test_two_reports_in_a_notebook_keep_apart(visit, example, tmp_path):
    notebook = tmp_path / "notebook.html"
    frames = [example(name)._repr_html_() for name in ("infection", "readmission")]
    notebook.write_text(
        "<!doctype html><meta charset=utf-8><link rel=icon href=data:,>" + "".join(frames), "utf-8"
    )
    first, second = visit(notebook).main_frame.child_frames
    for frame in (first, second):
        frame.wait_for_selector("body.scripted")
    enter(first, "#threshold", 0.9)
    assert_shows(first, example("infection").at(0.9))
    assert_shows(second, example("readmission").at(0.5))
    second.wait_for_selector('[data-chart="roc"][data-alive]')
    first.click("nav a:has-text('Calibration')")
    assert first.evaluate("scrollY") > 500
    assert_shows(first, example("infection").at(0.9))


def test_a_packed_report_opens(visit, monkeypatch, page_file):
    monkeypatch.setattr(html, "LARGEST_PLAIN_JSON", 1000)
    report = reportgen.evaluate(data=sample(0), sections="explorer,metrics")
    assert 'type="application/gzip" id="report-data"' in page_file(report, True).read_text("utf-8")
    assert_shows(visit(report, "#threshold=0.3"), report.at(0.3))


def test_the_page_is_strict_and_small_and_opens_on_the_answer(visit, example, page_file):
    one = reportgen.evaluate(data=sample(0, rows=8000), payoff=PAYOFF, prevalence=0.05)
    for each, most in ((one, 1_500_000), (example("doctor_visits"), 2_500_000)):
        content = page_file(each, True).read_bytes()
        assert len(content) <= most
        policy = re.search('Content-Security-Policy" content="([^"]*)', content.decode())[1]
        assert policy.startswith("default-src 'none'") and "unsafe" not in policy
        page = visit(each)
        first = ".lead, #threshold, #explorer-section :is(.chart, table)"
        for part in page.locator(first).all():
            box = part.bounding_box()
            assert box["y"] + box["height"] <= 768
