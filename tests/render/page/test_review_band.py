"""The review band and F-beta on the page: it says what a build at those thresholds says."""

import re

import pytest
from browsing import (
    aim,
    assert_reads_as,
    centred,
    enter,
    only_chromium,
    texts,
    threshold,
    type_in,
    wait_for_fragment,
    written,
)
from helpers import cells, sample
from pypdf import PdfReader

import reportgen
from reportgen.text import formats

GAINS = {"tp": 9, "fp": -12, "fn": -3, "tn": 0, "review": -1}
FOLLOWING = ["explorer", "curves", "metrics", "segments", "sources", "value"]


@pytest.fixture(scope="module")
def rows():
    return sample(0, rows=4000)


@pytest.fixture(scope="module")
def report(rows):
    return reportgen.evaluate(data=rows, threshold=0.7, review=0.3, payoff=GAINS, by="region")


def review(page):
    return float(page.input_value("#review"))


def table_of(rows, flag, low):
    flagged, passed = (cells(rows.label, rows.score > each) for each in (flag, low))
    return {
        "tp": flagged["tp"],
        "fp": flagged["fp"],
        "reviewed_positives": passed["tp"] - flagged["tp"],
        "reviewed_negatives": passed["fp"] - flagged["fp"],
        "allowed_positives": passed["fn"],
        "allowed_negatives": passed["tn"],
    }


def assert_table(page, rows, flag, low):
    due = table_of(rows, flag, low)
    assert texts(page, "count") == {name: formats.count(size) for name, size in due.items()}
    share = (due["reviewed_positives"] + due["reviewed_negatives"]) / len(rows)
    assert texts(page, "metric")["review_rate"] == formats.percent(share)


DESIGNS = {
    "plain": ({}, 0.04),
    "weights": ({"weight": "n"}, 0.06),
    "clusters": ({"cluster": "person"}, 0.1),
    "lower is positive": ({"lower_is_positive": True}, 0.04),
}


@pytest.mark.parametrize("name", DESIGNS)
@pytest.mark.slow
def test_every_figure_is_that_of_a_build_at_both_thresholds(visit, rows, name):
    design, slack = DESIGNS[name]
    is_turned = "lower_is_positive" in design
    options = {"by": "region", "split": "source", "payoff": GAINS, "require": "f0.5>0", **design}
    options["data"] = rows.assign(score=1 - rows.score) if is_turned else rows

    def at(*both):
        own, low = (round(1 - each, 2) if is_turned else each for each in both)
        return {"threshold": own, "review": low}

    page = visit(reportgen.evaluate(**options, **at(0.7, 0.3)), charts=False)
    for each in (at(0.7, 0.3), at(0.7, 0.1), at(0.5, 0.4), at(0.6, 0.3)):
        enter(page, "#threshold", each["threshold"])
        enter(page, "#review", each["review"])
        due = written(reportgen.evaluate(**options, **each).document)
        assert_reads_as(page, due, FOLLOWING, slack)


def test_the_handles_do_not_cross(visit, report, rows):
    page = visit(report, charts=False)
    assert_table(page, rows, 0.7, 0.3)
    type_in(page, "#review", "0.8")
    assert review(page) == 0.3 and "at or below the other, 0.7" in page.inner_text("#status")
    page.press("#review-slider", "End")
    assert review(page) == 0.7
    assert_table(page, rows, 0.7, 0.7)
    page.press("#review-slider", "ArrowLeft")
    assert 0.6 < review(page) < 0.7
    assert_table(page, rows, 0.7, review(page))
    enter(page, "#review", "40%")
    enter(page, "#threshold", 0.2)
    assert (threshold(page), review(page)) == (0.2, 0.2)
    assert_table(page, rows, 0.2, 0.2)
    enter(page, "#threshold", 0.9)
    assert_table(page, rows, 0.9, 0.4)


def test_each_handle_is_dragged_also_where_they_meet(visit, report, rows):
    page = visit(report, charts=False)
    centred(page, ".track")

    def drag(slider, shift):
        box = page.locator(slider).bounding_box()
        x = box["x"] + 8 + (box["width"] - 16) * int(page.input_value(slider)) / 1000
        y = box["y"] + (8 if "review" in slider else box["height"] / 2 + 3)
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + shift * box["width"], y, steps=3)
        page.mouse.up()

    drag("#review-slider", 0.6)
    assert (threshold(page), review(page)) == (0.7, 0.7)
    drag("#slider", 0.1)
    assert threshold(page) > 0.75 and review(page) == 0.7
    drag("#review-slider", -0.5)
    assert review(page) < 0.3 and threshold(page) > 0.75
    assert_table(page, rows, threshold(page), review(page))


@only_chromium
def test_a_finger_moves_the_review_handle(visit, report):
    page = visit(report, width=390, charts=False, has_touch=True)
    box = centred(page, "#review-slider")
    x = box["x"] + 8 + (box["width"] - 16) * int(page.input_value("#review-slider")) / 1000
    session = page.context.new_cdp_session(page)
    for kind, shifts in (("Start", [0]), ("Move", [25]), ("Move", [50]), ("End", [])):
        points = [{"x": x + shift, "y": box["y"] + 8} for shift in shifts]
        session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    assert 0.38 < review(page) < 0.55 and threshold(page) == 0.7
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_link_carries_the_band_and_reset_brings_it_back(visit, report, rows):
    page = visit(report, "#review=0.5&payoff=9_-12_-3_0_-2", charts=False)
    assert_table(page, rows, 0.7, 0.5)
    assert "with review at 0.5" in page.inner_text("#toast")
    due = reportgen.evaluate(data=rows, threshold=0.7, review=0.5, payoff=GAINS | {"review": -2})
    assert texts(page, "metric")["payoff"] == formats.count(due.metrics.value["payoff"])
    band = rows.label[(rows.score > 0.3) & (rows.score <= 0.5)]
    assert page.inner_text(".moved") == (
        f"Against the report: {band.sum():,} more wrongly allowed, as many wrongly flagged,"
        f" {len(band):,} fewer reviewed."
    )
    page.click("#reset")
    wait_for_fragment(page, "")
    assert_table(page, rows, 0.7, 0.3)
    enter(page, "#review", 0.2)
    wait_for_fragment(page, "#review=0.2")


def test_the_best_payoff_counts_reviews(visit, report, rows):
    def worth(flag):
        own = table_of(rows, flag, 0.3)
        reviews = own["reviewed_positives"] + own["reviewed_negatives"]
        caught = own["tp"] + own["reviewed_positives"]
        return 9 * caught - 12 * own["fp"] - 3 * own["allowed_positives"] - reviews

    best = max(map(worth, rows.score[rows.score > 0.7]))
    assert report.document.lead.metrics["payoff"].value == worth(0.7) < best
    assert f"The best is {formats.count(best)}," in visit(report, scripts=False).inner_text("main")
    page = visit(report)
    aim(page, "max:payoff")
    assert (
        texts(page, "metric")["payoff"]
        == formats.count(best)
        == formats.count(worth(threshold(page)))
    )
    dot, diamond = (
        page.get_attribute(f'[data-chart="payoff"] path[{paint}]', "transform")
        for paint in ('fill="#1b2430"', 'stroke="#14756b"')
    )
    assert dot == diamond


def test_the_band_shows_on_the_histogram(visit, report):
    page = visit(report)
    edges = """all => {
      const lefts = all.map(e => e.getBoundingClientRect().left);
      return [Math.min(...lefts), all.length];
    }"""
    bars = '[data-chart="distribution"] path[fill="#8b9bc3"]'
    left, many = page.eval_on_selector_all(bars, edges)
    enter(page, "#review", 0.5)
    page.wait_for_function(f"document.querySelectorAll('{bars}').length < {many}")
    assert page.eval_on_selector_all(bars, edges)[0] > left + 30


def test_no_reviewed_positive_is_called_missed(visit, rows, tmp_path, pango):
    both = reportgen.evaluate(
        data=rows, score=["other", "score"], threshold="precision>=0.7", review=0.2, payoff=GAINS,
        by="region", split="source", amount="w", sections="all",
    )  # fmt: skip
    both.save(tmp_path / "r.pdf")
    printed = " ".join(page.extract_text() for page in PdfReader(tmp_path / "r.pdf").pages)
    shown = visit(both, charts=False).text_content("main")
    for text in (printed, shown):
        assert "Wrongly allowed" in text
        # The false negative rate keeps its usual synonym.
        assert (
            re.findall(r"(?i).{20}\bmiss(?:es|ed)?\b(?! rate).{20}", " ".join(text.split())) == []
        )


@pytest.mark.parametrize("key", ["f0.5", "f2"])
def test_f_beta_is_shown_followed_and_offered_only_where_it_is_named(visit, rows, key):
    page = visit(reportgen.evaluate(data=rows, require=f"{key}>0"), charts=False)
    best = reportgen.evaluate(data=rows, threshold=f"max:{key}")
    aim(page, f"max:{key}")
    assert texts(page, "metric")[key] == formats.decimal(best.metrics.value[key])
    wait_for_fragment(page, f"#goal=max%7E{key}%7E0")
    page.reload()
    page.wait_for_selector("body.scripted")
    assert page.input_value("#goal") == f"max:{key}"
    assert key.upper() not in written(reportgen.evaluate(data=rows).document)


def test_a_report_without_a_feature_holds_none_of_its_script(example, page_file):
    page = page_file(example("infection"), False).read_text("utf-8")
    assert "page/features/" not in page and "review-slider" not in page and ".by-label" not in page
