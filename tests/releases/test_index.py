"""What an archive's index says, and whether a release's PDF matches its page."""

import json
import re
import shutil
from pathlib import Path

import pytest
from helpers import SAVED
from made import decided
from pypdf import PdfReader

import reportgen
from reportgen.render.writers import pdf

GOOD, POOR = (900, 100, 100, 900), (600, 400, 400, 600)
LOGO = '<svg xmlns="http://www.w3.org/2000/svg" width="80" height="30"/>'


@pytest.fixture
def add(cli, monkeypatch):
    monkeypatch.setattr(pdf, "report_pdf", lambda *_: b"%PDF")

    def release(name, cells, more="", **options):
        decided(*cells).to_csv(data := f"{name}-rows.csv", index=False)
        reportgen.evaluate(data=data, sections="summary", **options).save("r.json")
        assert cli("archive r.json --to kept --release", name, more).code == 0

    return release


@pytest.fixture
def index(visit):
    return lambda: visit(Path("kept/index.html").resolve())


def is_worse_than_v1(page):
    return re.search("is worse than .*release “v1”", page.inner_text("#latest .lead"))


def test_it_leads_with_what_changed_since_the_last_release_that_passed(add, index):
    add("v1", GOOD)
    assert "The model flagged 1,000 and was right about 900" in index().inner_text("#latest .lead")
    add("v2", POOR, require="recall>=0.8")
    page = index()
    assert page.inner_text("#latest h2") == "The latest release: v2 Gate: fail"
    assert is_worse_than_v1(page)
    assert "catches 60.0% of those" in page.inner_text("#latest .finding")
    add("v3", (750, 250, 250, 750))
    said = (page := index()).inner_text("#latest")
    assert is_worse_than_v1(page) and "(90.0% before)" in said
    assert "v1, the last release that did not fail" in said


def test_it_has_the_teams_look_and_names_the_data(add, index):
    Path("logo.svg").write_text(LOGO)
    add("v1", GOOD)
    add("v2", GOOD, logo="logo.svg", accent="#0a7a5a", release="<b>rc1")
    page = index()
    assert page.locator(".logo").evaluate("e => e.naturalWidth") == 80
    border = page.evaluate("getComputedStyle(document.documentElement).borderTopColor")
    assert border == "rgb(10, 122, 90)"
    first, second = page.locator("tbody tr").all_inner_texts()
    assert "v1-rows.csv" in first and "v2-rows.csv" in second
    assert "built as" not in first and "built as <b>rc1" in second
    assert "v2 (built as &lt;b&gt;rc1)" in Path("kept/v2/report.html").read_text("utf-8")


def test_a_replaced_release_is_marked_and_is_the_one_compared(add, index, cli, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    add("v1", POOR)
    add("v2", (750, 250, 250, 750))
    assert "is better than" in index().inner_text("#latest .lead")
    add("v1", GOOD, "--replace")
    for _ in range(2):
        page = index()
        marks = [
            "replaced one of 1970-01-01" in row for row in page.locator("tr").all_inner_texts()
        ]
        assert marks == [False, True, False] and "is worse than" in page.inner_text("#latest .lead")
        assert cli("index kept").code == 0


@pytest.mark.parametrize("unlike", [{"level": 0.9}, {"positive": "0"}])
def test_the_line_breaks_where_releases_cannot_be_compared(add, index, unlike):
    def pieces(page):
        line = page.locator(".chart path[stroke-width='1.5']").first
        return line.get_attribute("d").count("M")

    add("v1", GOOD)
    add("v2", POOR)
    assert pieces(index()) == 1
    add("v3", GOOD, **unlike)
    assert "It can't be compared with v2" in index().inner_text("#latest")
    add("v4", POOR, **unlike)
    page = index()
    assert pieces(page) == 2
    marks = ["not comparable" in row for row in page.locator("tbody tr").all_inner_texts()]
    assert marks == [False, False, True, False]


def test_no_verdict_rests_on_a_report_that_was_changed(add, index, cli):
    add("v1", POOR)
    add("v2", GOOD)
    for name, said in (("v1", "It can't be compared with v1"), ("v2", "not as it was archived")):
        path = Path("kept", name, "report.json")
        path.write_text(json.dumps(json.loads(path.read_text("utf-8")), indent=1), "utf-8")
        assert cli("index kept").code == 0
        assert said in index().inner_text("#latest")


def test_an_archive_in_format_1_names_its_data_too(cli, index):
    shutil.unpack_archive(SAVED / "format-1/archive.zip", "kept")
    assert cli("index kept").code == 0
    rows = index().locator("tbody tr").all_inner_texts()
    reports = [reportgen.load(path) for path in sorted(Path("kept").glob("*/report.json"))]
    assert rows and all(r.document.data.name in row for r, row in zip(reports, rows, strict=True))


def test_a_pdf_is_archived_only_if_it_matches_its_page(cli, pango):
    for folder, text in (("ours", "Approved"), ("other", "Draft")):
        Path(folder, "sections").mkdir(parents=True)
        Path(folder, "sections/notes.html.j2").write_text(f"<p>{text}</p>")
    report = reportgen.evaluate(data=decided(*GOOD), sections="notes")
    report.save("r.html", "r.json", templates="ours")
    for given in ("", "--templates other"):
        done = cli("archive r.html --release v1 --to kept --replace", given)
        assert done.code == 0 and "no PDF" in done.err and "--templates" in done.err
        assert not Path("kept/v1/report.pdf").exists()
    for saved in ("r.html", "r.json"):
        assert cli("archive", saved, "--release v1 --to kept --replace --templates ours").code == 0
        assert "Approved" in PdfReader("kept/v1/report.pdf").pages[0].extract_text()
        assert "Approved" in Path("kept/v1/report.html").read_text("utf-8")
