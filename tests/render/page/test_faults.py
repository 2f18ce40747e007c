"""Ways in which a page goes wrong in a reader's hands, each by the steps that show it."""

import functools
import http.server
import io
import re
import threading

import numpy as np
import pytest
from browsing import (
    HEIGHT,
    WIDTH,
    aim,
    assert_shows,
    centred,
    enter,
    only_chromium,
    pick,
    settle,
    texts,
    threshold,
    type_in,
    unfold,
    wait_for_fragment,
)
from helpers import many_classes, sample
from PIL import Image
from pypdf import PdfReader

import reportgen
from reportgen.render.theme import contrast
from reportgen.text import formats

RULES = [f"recall>=0.{n}1" for n in range(4)] + ["roc_auc>=0.6", "fpr<=0.55", "precision>=0.2"]
JENKINS = "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self';"


@pytest.fixture(scope="module")
def report():
    options = {"score": ["other", "score"], "split": "source", "by": "region", "threshold": 0.3}
    return reportgen.evaluate(data=sample(0, rows=6000), require=RULES, **options)


@pytest.fixture(scope="module")
def classes():
    (label, one), (_, other) = many_classes(0), many_classes(0, strength=1)
    return reportgen.evaluate(label, {"old": other, "new": one})


def top(page, selector):
    return page.locator(selector).first.bounding_box()["y"]


def scrolled(page):
    settle(page)
    return page.evaluate("scrollY")


@pytest.mark.parametrize("width", [1366, 800])
def test_a_section_link_keeps_the_state_and_back_stays_in_the_report(visit, report, width):
    page = visit(report, width=width, charts=False)
    pick(page, source="validation")
    type_in(page, "#threshold", "0.25")
    link = page.locator("nav a:has-text('Segments')")
    elsewhere = visit(report, link.get_attribute("href"), width, charts=False)
    link.click()
    for each in (page, elsewhere):
        assert scrolled(each) > 500
        bar = each.locator(".controls").bounding_box()
        assert 0 <= top(each, "#segments-section h2") - bar["y"] - bar["height"] < 40
        assert_shows(each, report.at(0.25, split="validation"))
    page.evaluate("history.back()")
    wait_for_fragment(page, "#source=validation&threshold=0.25")
    assert scrolled(page) < 100
    assert_shows(page, report.at(0.25, split="validation"))


def test_a_link_carries_every_choice(visit, report):
    page = visit(report, charts=False)
    pick(page, model="other")
    aim(page, "limit:recall.low", 85)
    enter(page, "[data-gain=tp]", 2.5)
    enter(page, "#prevalence", 1)
    fragment = "#model=other&goal=limit%7Erecall.low%7E0.85&prevalence=0.01&payoff=2.5_-1_-1_0"
    wait_for_fragment(page, fragment)
    assert visit(report, fragment, charts=False).text_content("#explorer") == page.text_content(
        "#explorer"
    )


def test_a_link_to_what_is_gone_or_to_another_view_says_so(visit, report, classes):
    page = visit(report, "#model=constructor&threshold=0.6", charts=False)
    assert "no model “constructor”, so it shows its own view" in page.inner_text("#toast")
    assert_shows(page, report.at(0.3))
    for fragment, said in (
        ("#goal=max~mcc~0", "no such goal"),
        ("#model=other&source=validation", "shows “other” on “validation” at threshold 0.3"),
    ):
        page.evaluate("text => { location.hash = text }", fragment)
        page.wait_for_selector(f"#toast:has-text('{said}')")
    page.click("#toast")
    assert page.inner_text("#toast") == ""

    for each, fragment, control in (
        (report, "#model=other&threshold=0.6", "#threshold"),
        (classes, "#class=1&threshold=0.6", "#threshold"),
        (classes, "#confidence=0.6", "#confidence-value"),
    ):
        page = visit(each, fragment, 390, charts=False)
        assert page.input_value(control) == "0.6" and 0 <= top(page, control) < 700
        assert "This link shows" in page.inner_text("#toast") and 0 < top(page, "#toast") < 768


@pytest.mark.parametrize("width", [1366, 390])
def test_typing_and_tabbing_in_the_bar_do_not_scroll(visit, report, width):
    page = visit(report, width=width, charts=False)
    before = centred(page, "#segments-section h2")["y"]
    box = page.locator("#threshold").bounding_box()
    page.mouse.click(box["x"] + box["width"] - 8, box["y"] + 10)
    keys = ["1", "2", "Backspace", "Enter", "ArrowUp", "Tab", "ArrowRight", "Tab", "Shift+Tab"]
    for key in keys + ["Tab", "Tab", "ArrowDown"] * (width > 680):
        page.keyboard.press(key)
        settle(page)
        assert top(page, "#segments-section h2") == pytest.approx(before, abs=2), key
    assert threshold(page) != 0.3


def test_the_wheel_leaves_the_box_alone_and_numbers_are_read_as_people_type_them(visit, report):
    page = visit(report, charts=False)
    page.click("#threshold")
    page.mouse.wheel(0, 100)
    settle(page)
    assert threshold(page) == 0.3
    for typed, meant in {
        "0,35": 0.35,
        "45%": 0.45,
        " .2 ": 0.2,
        "0,250": 0.25,
        "7,0 %": 0.07,
    }.items():
        type_in(page, "#threshold", typed)
        assert threshold(page) == meant
    for typed in ("half", "1,234", "0.3.5", "1e999"):
        type_in(page, "#threshold", typed)
        assert threshold(page) == 0.07 and "Give a number" in page.inner_text("#status")
    assert_shows(page, report.at(0.07))


@pytest.mark.parametrize("width", [1366, 900, 390])
def test_the_track_keeps_its_place_under_the_pointer(visit, report, width):
    page = visit(report, width=width, charts=False)
    track = centred(page, "#slider")
    for goal in ("cost:", "limit:recall"):
        aim(page, goal)
        assert page.locator("#slider").bounding_box() == track
    status = page.locator("#status").bounding_box()
    for part in ("#goal", ".explorer .finding"):
        box = page.locator(part).bounding_box()
        overlap = min(b["y"] + b["height"] for b in (box, status)) - max(box["y"], status["y"])
        assert overlap <= 0 < status["height"], part
    before = threshold(page)
    x, y = track["x"] + 8 + (track["width"] - 16) * before, track["y"] + track["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 3, y, steps=3)
    assert page.locator("#slider").bounding_box() == track and page.input_value("#goal") == ""
    assert 0 < threshold(page) - before < 6 / track["width"]
    page.mouse.up()


# Text that is cut off, a number that is broken over two lines, and a page that scrolls sideways.
MISFITS = r"""() => {
  const found = document.documentElement.scrollWidth > innerWidth ? ["sideways"] : [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode, parent = node.parentElement;
    if (!parent.checkVisibility() || parent.closest("svg, select, .provenance")) continue;
    const cell = parent.closest("td, th")?.getBoundingClientRect();
    for (const number of node.data.matchAll(/(?<![\w-])\d[\d,.]*\d/g)) {
      const range = new Range();
      range.setStart(node, number.index);
      range.setEnd(node, number.index + number[0].length);
      const [box, ...more] = [...range.getClientRects()].filter(each => each.width);
      const spills = box && cell && (box.left < cell.left - 1 || box.right > cell.right + 1);
      const isOff = box && !parent.closest(".scroll") && (box.left < 0 || box.right > innerWidth);
      if (more.length || spills || isOff) found.push(`${number[0]} in ${parent.outerHTML}`);
    }
  }
  for (const each of document.querySelectorAll("input.box, td, th")) {
    const isSticky = getComputedStyle(each).position === "sticky";
    if (each.scrollWidth > each.clientWidth + 1 || isSticky) found.push(each.outerHTML);
  }
  const menu = document.getElementById("goal"), pen = new OffscreenCanvas(1, 1).getContext("2d");
  for (const { text } of menu?.options ?? []) {
    const { fontSize, fontFamily } = getComputedStyle(menu);
    pen.font = `${fontSize} ${fontFamily}`;
    if (pen.measureText(text).width > menu.clientWidth - 34) found.push(text);
  }
  return found.map(each => each.slice(0, 150));
}"""


def test_long_thresholds_goals_names_and_totals_fit(visit, cli, tmp_path):
    rows = sample(0, rows=1500)
    rows = rows.assign(score=rows.score / 7e4, other=rows.other / 7e4, n=rows.n * 1_234_567)
    name = "gradient_boosting_with_every_feature_and_no_early_stopping_v12"
    options = {"data": rows, "count": "n", "by": "region", "split": "source"}
    options |= {"threshold": 1.2345678901234567e-06, "payoff": "tp=1250.75,fp=-99999"}
    long = reportgen.evaluate("label", {f"{name}_old": "other", name: "score"}, **options)
    long.save("a.json")
    assert cli("compare a.json a.json -o changes.html").code == 0
    pages = [visit(long, charts=False), visit(tmp_path / "changes.html")]
    for width in (1366, 800, 390):
        for page in pages:
            page.set_viewport_size({"width": width, "height": 768})
            unfold(page)
            settle(page)
            assert page.evaluate(MISFITS) == [], width
    for goal, value in (("cost:", 1234567.5), ("limit:precision.low", 99.9999)):
        aim(pages[0], goal, value)
        assert pages[0].evaluate(MISFITS) == [], goal


def test_a_tooltip_follows_the_threshold_and_goes_with_a_scroll(visit, report, browser_name):
    page, cell = visit(report, charts=False, has_touch=True), "td:has([data-count=fp])"
    centred(page, cell)
    page.focus("#slider")
    page.hover(cell)
    for _ in range(2):
        page.keyboard.press("PageUp")
        assert f"flags {texts(page, 'count')['fp']}." in page.inner_text("#tooltip")
    assert threshold(page) > 0.4
    page.mouse.move(0, 0)
    (page.tap if browser_name == "chromium" else page.click)(cell)
    assert page.is_visible("#tooltip")
    page.evaluate("scrollBy(0, 200)")
    settle(page)
    assert page.is_hidden("#tooltip")


def hover(page, chart, share):
    """Along the plot, which starts 56 of the chart's 380 pixels in."""
    box = centred(page, f"[data-chart={chart}]")
    page.mouse.move(box["x"] + box["width"] * (56 + WIDTH * share) / 380, box["y"] + HEIGHT / 2)
    return page.inner_text("#tooltip")


def test_a_charts_tooltip_is_about_what_is_under_the_pointer(visit):
    rows = sample(0, rows=6000)
    report = reportgen.evaluate(data=rows, sections="calibration,gains")
    page = visit(report)
    tick = page.locator("[data-chart=decision_curve] text:text-is('20%')").first
    plot, at = centred(page, "[data-chart=decision_curve]"), tick.bounding_box()
    page.mouse.move(at["x"] + at["width"] / 2, plot["y"] + 100)
    flagged = rows.score > 0.2
    benefit = ((flagged & rows.label).sum() - (flagged & (1 - rows.label)).sum() / 4) / len(rows)
    assert page.inner_text("#tooltip").startswith(
        f"Acting from 20.0%\nNet benefit {formats.show(benefit, 'per100')} per 100"
    )

    page.check("#other-class")
    for chart in ("gains", "lift"):
        said = hover(page, chart, 0.3)
        taken = rows.score <= float(said.split()[1])
        reached = taken[rows.label == 0].mean()
        assert taken.mean() == pytest.approx(0.3, abs=0.06)
        assert said.split("\n")[1:] == [
            f"Rows taken {formats.percent(taken.mean())}",
            f"Negatives reached {formats.percent(reached)}",
            f"Lift {formats.show(reached / taken.mean(), 'ratio')}",
        ]


def test_the_confidence_has_a_box_is_in_the_link_and_outlasts_a_pick(visit, classes):
    page = visit(classes, charts=False)
    page.locator("#confidence").fill("150")
    needed, said = page.input_value("#confidence-value"), page.inner_text("[data-of=confidence]")
    pick(page, **{"class": "2" if page.input_value("[data-pick=class]") != "2" else "1"})
    assert page.input_value("#confidence") == "150" and needed in said
    assert page.inner_text("[data-of=confidence]") == said
    page.click("#reset")
    type_in(page, "#confidence-value", "60%")
    pick(page, model="old")
    label, scores = many_classes(0, strength=1)
    right = (scores.argmax(axis=1) == label)[scores.max(axis=1) > 0.6].mean()
    assert f"{formats.percent(right)} of those" in page.inner_text("[data-of=confidence]")
    assert "confidence=0.6" in page.get_attribute("nav a", "href")
    type_in(page, "#confidence-value", "high")
    assert "Give a number" in page.inner_text("#toast")


@only_chromium
def test_paper_has_every_rule_and_says_what_was_printed(visit, report, classes):
    page = visit(report, charts=False)
    paper = " ".join(each.extract_text() for each in PdfReader(io.BytesIO(page.pdf())).pages)
    assert len(report.gate.checks) == 7 and "Printed for" not in paper
    for check in report.gate.checks:
        assert "".join(check.rule.split()) in "".join(paper.split())

    def printed(page):
        page.emulate_media(media="print")
        assert (
            page.locator(".controls, .switches, nav, #download").filter(visible=True).count() == 0
        )
        note = page.inner_text(".printed") if page.is_visible(".printed") else ""
        page.emulate_media(media="screen")
        return note

    still = " The release gate and the summary are as the report was made."
    enter(page, "#threshold", 0.35)
    assert printed(page) == f"Printed for “score” on “holdout” at threshold 0.35.{still}"
    assert "above 0.35" in page.inner_text("#explorer-section")
    page.click("#reset")
    assert printed(page) == ""
    pick(page, model="other")
    assert printed(page) == f"Printed for “other” on “holdout” at threshold 0.3.{still}"
    pick(page, model="score", source="validation")
    enter(page, "[data-gain=tp]", 4)
    assert "on “validation” at threshold 0.3, with the reader's own gains." in printed(page)

    page = visit(classes, charts=False)
    other = "2" if page.input_value("[data-pick=class]") != "2" else "1"
    pick(page, **{"class": other})
    assert printed(page).endswith(
        f"“{other}” at threshold 0.5. The summary is as the report was made."
    )


def test_a_dark_logo_and_a_navy_accent_show_in_dark_mode(visit, tmp_path):
    logo = Image.new("RGBA", (120, 40))
    logo.paste((10, 10, 20, 255), (40, 10, 80, 30))
    logo.save(tmp_path / "logo.png")
    look = {"logo": tmp_path / "logo.png", "accent": "#000050", "sections": "summary"}
    page = visit(reportgen.evaluate(data=sample(0), **look), color_scheme="dark", expected="style")
    box = page.locator(".logo").bounding_box()
    picture = np.asarray(Image.open(io.BytesIO(page.screenshot(caret="initial"))).convert("RGB"))

    def colour(x, y):
        return "#" + picture[int(y), int(x)].tobytes().hex()

    background, middle = colour(5, 300), box["y"] + box["height"] / 2
    assert contrast(background, "#000000") < 1.3
    assert contrast(colour(600, 1), background) >= 4.5
    ink, beside = (colour(box["x"] + box["width"] * share, middle) for share in (0.5, 0.2))
    assert contrast(ink, beside) >= 4.5


@pytest.fixture
def jenkins():
    """Serves a page's folder from this machine, under Jenkins' policy for builds' files."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def end_headers(self):
            self.send_header("Content-Security-Policy", JENKINS)
            super().end_headers()

        def log_message(self, *_):
            pass

    servers = []

    def serve(path):
        handler = functools.partial(Handler, directory=path.parent)
        servers.append(server := http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}/{path.name}"

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


def test_under_jenkins_policy_the_bare_page_reads_in_order(visit, report, jenkins, page_file):
    page = visit(jenkins(page_file(report, False)), expected="Policy|directive|sandbox")
    assert page.evaluate("getComputedStyle(document.body).maxWidth") == "none"
    assert re.match("This viewer blocks .* Download the file", page.inner_text("body"))
    assert page.locator("button, input, select").filter(visible=True).count() == 0
    matrix = page.locator(".confusion:not(.other) td.right").first.inner_text()
    assert matrix.split("\n")[:3] == ["Caught", "true positive", formats.count(report.at(0.3).tp)]
    gaps = page.eval_on_selector_all(
        ".candidates tbody tr:first-child td",
        """cells => cells.map(cell => cell.firstElementChild.getBoundingClientRect())
          .map((box, at, all) => at ? box.left - all[at - 1].right : 99)""",
    )
    assert len(gaps) > 4 and min(gaps) >= 10


@only_chromium
def test_a_long_drag_changes_the_address_less_often_than_safari_allows(visit):
    report = reportgen.evaluate(data=sample(0, rows=6000), sections="explorer")
    page = visit(report, charts=False)
    page.clock.install()
    page.evaluate(
        """() => {
          const replace = history.replaceState.bind(history);
          window.changes = [];
          history.replaceState = (...all) => { changes.push(performance.now()); replace(...all) };
          const slider = document.getElementById("slider");
          let steps = 0;
          const timer = setInterval(() => {
            slider.value = 160 + 4 * ++steps;
            slider.dispatchEvent(new Event("input"));
            if (steps === 160) clearInterval(timer);
          }, 200);
        }"""
    )
    page.clock.run_for(33_000)
    times = np.array(page.evaluate("changes"))
    assert times[-1] - times[0] > 30_000
    assert max(((times >= start) & (times < start + 30_000)).sum() for start in times) < 100
    assert page.evaluate("location.hash") == "#threshold=0.8"
    page.close()  # with its clock
