"""Awkward data, on a wide screen, a phone and paper."""

import functools
import re

import pytest
from awkward import AWKWARD
from pypdf import PdfReader

RAW = re.compile(
    r"\b(?:NaN|nan|None|null|Infinity|inf)\b|undefined(?![:\s.])|roc_auc(?![>.\\&])|\{\{|\[object"
)
SPILLING = """() => [...document.querySelectorAll("main *, header *")]
  .filter(e => !e.closest(".scroll, svg, select") && e.checkVisibility())
  .filter(e => e.getBoundingClientRect().right > innerWidth + 1
    || (e.matches("td, th") && e.scrollWidth > e.clientWidth + 1))
  .map(e => e.outerHTML.slice(0, 120))"""


def text_past_the_margin(path):
    found = []

    def note(text, page_matrix, text_matrix, *_):
        left = text_matrix[4] * page_matrix[0] + page_matrix[4]
        if text.strip() and left > 545:  # points; A4 less its right margin
            found.append(text)

    for page in PdfReader(path).pages:
        page.extract_text(visitor_text=note)
    return found


@functools.cache
def awkward(name):
    return AWKWARD[name]()


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.slow
def test_nothing_spills_is_empty_or_shows_raw(visit, name):
    page = visit(awkward(name), color_scheme="dark")
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    for width in (1366, 390):
        page.set_viewport_size({"width": width, "height": 768})
        assert page.evaluate(SPILLING) == [], width
    for picker in page.locator(".controls [data-pick]").all():
        picker.select_option(index=0)
    if page.locator("#slider").count():
        page.press("#slider", "End")
    assert RAW.findall(page.inner_text("body")) == []
    for chart in page.locator(".chart:visible").all():
        assert len(chart.get_attribute("aria-label")) > 20
        assert "NaN" not in chart.inner_html() and chart.locator("text").count() > 4


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.slow
def test_on_paper_the_summary_is_one_page(pango, name, tmp_path, recwarn):
    report = awkward(name)
    report.save(tmp_path / "r.pdf")
    pages = [page.extract_text() for page in PdfReader(tmp_path / "r.pdf").pages]
    assert "confidence intervals" in " ".join(pages[0].split())
    assert RAW.findall(" ".join([*pages, report.to_markdown()])) == []
    assert text_past_the_margin(tmp_path / "r.pdf") == []
    assert all(len(text) > 500 for text in pages[1:-1])
