"""The PDF and the Markdown, and making them a team's own."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import lacking
from helpers import DATA, EXAMPLES, ROOT, sample
from markdown_it import MarkdownIt
from pypdf import PdfReader

import reportgen
from reportgen.metrics.catalogue import METRICS
from reportgen.text import formats

LOGO = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="80" height="30">'
    '<rect width="80" height="30"/></svg>'
)


def page_texts(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


@pytest.fixture(scope="module")
def pdf_of(pango, example, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pdf")

    def path(name, sections=None):
        if not (file := folder / f"{name}-{sections}.pdf").exists():
            example(name).save(file, **({"sections": sections} if sections else {}))
        return file

    return path


@pytest.mark.slow
def test_page_one_stands_alone(pdf_of):
    first, second, third, *_ = page_texts(pdf_of("readmission"))
    assert (
        "Of 1,600 patients, 635 were readmitted. The model flagged 1,018 and was right about 512."
        " It missed 123."
    ) in first
    assert "Flagging no one" in first and "readmission.csv" in first
    assert "true positive" in second and "512 / (512 + 123) = 80.6%" in third
    compared = page_texts(pdf_of("doctor_visits"))[0]
    assert "“boosting” is better than the baseline" in compared
    before_and_after = ("539 caught", "1,813 false alarms", "461 caught", "525 false alarms")
    assert [counts for counts in before_and_after if counts not in compared] == []
    assert re.findall(r"\b[A-Z][A-Z\d]+\b", first + compared) == []


@pytest.mark.parametrize("name", ["readmission", "doctor_visits", "digits"])
@pytest.mark.slow
def test_the_whole_pdf_holds_the_jsons_numbers_and_every_chart(pdf_of, name):
    reader, pages = PdfReader(pdf_of(name, "all")), page_texts(pdf_of(name, "all"))
    text, document = " ".join(pages), json.loads(reader.attachments["report.json"][0])
    for result in (each for each in document["results"] if each["segment"] is None):
        for key, found in result["metrics"].items():
            assert formats.show(found["value"], METRICS[key].style) in text, key
        assert all(formats.count(cell) in text for cell in result.get("counts", {}).values())
    # Axis titles are text inside the charts, so they show that each was drawn, and as vectors.
    titles = ["Share of its class", "False positive rate", "Precision", "Threshold"]
    titles += (
        ["Share answered"]
        if name == "digits"
        else ["Share of all rows taken", "Observed rate", "Net benefit"]
    )
    assert [title for title in titles if title not in text] == []
    assert not any(page.images for page in reader.pages)
    assert all(f"Page {n} of {len(pages)}" in page for n, page in enumerate(pages, 1))
    assert {"Summary", "About this report"} <= {
        each.title for each in reader.outline if hasattr(each, "title")
    }
    assert "/StructTreeRoot" in reader.trailer["/Root"]
    assert pdf_of(name).stat().st_size <= 600_000


@pytest.mark.parametrize("name", ["doctor_visits", "digits"])
@pytest.mark.slow
def test_the_default_pdf_is_short_and_says_so(pdf_of, name):
    pages = page_texts(pdf_of(name))
    assert len(pages) <= 6 and "short form" in " ".join(pages)
    assert "short form" not in " ".join(page_texts(pdf_of(name, "all")))


@pytest.mark.slow
def test_no_flag_is_on_a_first_page(pango, cli):
    rows = sample(0, 2000).assign(shop=lambda r: r.index // 1000)
    rows.to_csv("old.csv")
    rows.sample(frac=1, random_state=0).to_csv("new.csv")
    assert cli("build old.csv --score score -o old.json").code == 0
    assert cli("build new.csv --score score --inclusive -o new.json").code == 0
    assert "with an id" in cli("compare old.json new.json -o changes.pdf").err
    rules = "--baseline old.json --no-worse roc_auc --require 'recall>0 [by=shop]'"
    assert cli("build new.csv --score score --cluster shop --by shop", rules, "-o r.pdf").code == 3
    changes, report = page_texts("changes.pdf"), page_texts("r.pdf")
    assert re.findall(r"--[a-z]+", changes[0] + report[0]) == []
    assert "with an id" in changes[-1] and "one cluster's" in report[0]


def test_sections_come_in_the_order_given(pango, cli):
    Path("notes.md").write_text("Signed off.")
    build = ("build", DATA / "tie.csv", "--notes notes.md -o r.pdf -o r.html --sections")
    assert cli(*build, "about,notes,summary").code == 0
    outline = [each.title for each in PdfReader("r.pdf").outline if hasattr(each, "title")]
    assert outline == ["About this report", "Notes", "Summary"]
    assert cli(*build, "notes,all").code == 0
    keys = re.findall(r'<section id="(\w+)-section"', Path("r.html").read_text("utf-8"))
    assert keys[:3] == ["notes", "summary", "explorer"] and keys[-1] == "about"
    assert len(keys) == len(set(keys)) and "Signed off." in page_texts("r.pdf")[0]


@pytest.mark.slow
def test_the_pdf_conforms_to_pdfa_3b(pdf_of, tmp_path):
    if not shutil.which("verapdf"):
        lacking("veraPDF is not on PATH, so PDF/A conformance is not checked")
    pictured = reportgen.evaluate(data=sample(0), positive_name="🌵 北京 مصاب")
    pictured.save(tmp_path / "pictured.pdf", logo=ROOT / "docs/pdf-page-1.png")
    paths = [pdf_of("doctor_visits"), pdf_of("digits"), tmp_path / "pictured.pdf"]
    checked = subprocess.run(
        ["verapdf", "-f", "3b", "--format", "text", *paths], capture_output=True, text=True
    )
    assert checked.stdout.count("PASS") == 3, checked.stdout


def test_other_scripts_come_out_and_a_lacking_font_is_named(pango, tmp_path):
    rows = sample(0, rows=40)
    reportgen.evaluate(data=rows, positive_name="больной").save(tmp_path / "r.pdf", paper="letter")
    assert "больной" in page_texts(tmp_path / "r.pdf")[0]
    assert PdfReader(tmp_path / "r.pdf").pages[0].mediabox[2:] == [612, 792]
    with pytest.warns(reportgen.ReportgenWarning, match=r"No installed font has U\+10FF00"):
        reportgen.evaluate(data=rows, positive_name="\U0010ff00").save(tmp_path / "r.pdf")


@pytest.mark.slow
def test_without_pango_html_works_and_pdf_says_how_to_get_it(tmp_path):
    (tmp_path / "weasyprint.py").write_text(
        "print('a banner')\nraise OSError('cannot load library')"
    )

    def run(*arguments):
        command = [sys.executable, "-m", "reportgen", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    done = run("build", DATA / "tie.csv", "-o", "r.html", "-o", "r.pdf")
    assert (done.returncode, done.stdout, list(tmp_path.glob("r.*"))) == (2, "", [])
    assert all(word in done.stderr for word in ("apt install", "brew install", "Windows"))
    assert run("demo").returncode == 0
    output = tmp_path / "output"
    made = {path.relative_to(output).as_posix() for path in output.rglob("*")}
    assert {"doctor_visits_changes.html", "doctor_visits_archive/v2/report.html"} < made
    assert "infection.html" in made and not any(name.endswith(".pdf") for name in made)


def test_markdown_is_short_and_goes_to_stdout(cli):
    done = cli("build --config", EXAMPLES / "readmission.toml", "-o -")
    unfolded = done.out.partition("<details>")[0]
    assert done.out.startswith("## Hospital readmission\n") and len(unfolded.splitlines()) < 30
    html = MarkdownIt().enable("table").render(unfolded)
    assert html.count("<table>") == 1
    for cell in ("512", "506", "80.6%", "77.4% to 83.5%"):
        assert f">{cell}</td>" in html


def test_a_team_can_make_it_their_own(cli, visit):
    Path("notes.md").write_text(
        "# Sign-off\n**Fine** <script>alert(1)</script> ![x](http://localhost/x.png)\n\n|a|\n|-:|\n|1|"
    )
    Path("logo.svg").write_text(LOGO)
    Path("ours/sections").mkdir(parents=True)
    Path("ours/styles").mkdir()
    Path("ours/sections/about.html.j2").write_text(
        '<p id="ours">{{ lead.result.rows }}</p>{% include "default/sections/about.html.j2" %}'
    )
    Path("ours/styles/custom.css").write_text("#ours { color: var(--accent) }")
    options = "--title Churn --release v2 --meta Owner=Risk --notes notes.md --logo logo.svg"
    options += " --accent 0a5 --templates ours"
    assert (
        cli("build", DATA / "tie.csv", options, "--sections summary,notes,about -o r.html").code
        == 0
    )
    page = visit(Path("r.html").resolve())
    assert page.title() == "Churn · v2"
    assert page.locator("h2").all_text_contents() == ["Summary", "Notes", "About this report"]
    assert page.inner_text("#notes-section strong") == "Fine" and "<script>" in page.inner_text(
        "#notes-section"
    )
    assert page.locator("img").evaluate_all("all => all.map(e => e.naturalWidth)") == [80]
    assert page.locator("#ours").evaluate("e => [e.textContent, getComputedStyle(e).color]") == [
        "4",
        "rgb(0, 170, 85)",
    ]
    assert "Owner\tRisk" in page.inner_text("#about-section")

    Path("ours/sections/notes.html.j2").write_text("\n{{ no_such_thing }}")
    done = cli("export r.html -o again.html --templates ours")
    assert done.code == 2 and "notes.html.j2, line 2" in done.err
    assert 'Did you mean "metrics"' in cli("export r.html -o again.html --sections metric").err


@pytest.mark.parametrize(
    "section", ["explorer", "metrics", "thresholds", "value", "models", "segments", "calibration"]
)
def test_any_section_works_alone(visit, example, tmp_path, section):
    example("doctor_visits").save(tmp_path / "alone.html", sections=section)
    page = visit(tmp_path / "alone.html", "#threshold=0.4")
    assert page.locator("section:not(.curves)").count() == 1


def test_the_pdf_fetches_nothing_and_refuses_a_broken_logo(pango, cli):
    Path("secret.svg").write_text(LOGO.replace("<rect", '<text y="20">SECRET</text><rect'))
    Path("logo.svg").write_text(
        LOGO.replace(
            "<rect",
            f'<image href="{Path("secret.svg").resolve().as_uri()}" width="80" height="30"/><rect',
        )
    )
    assert cli("build", DATA / "tie.csv", "--logo logo.svg --sections summary -o r.pdf").code == 0
    assert "SECRET" not in page_texts("r.pdf")[0]
    Path("logo.png").write_bytes(b"\x89PNG cut off")
    assert (
        "logo" in cli("build", DATA / "tie.csv", "--logo logo.png --sections summary -o r.pdf").err
    )


@pytest.mark.parametrize(
    ("formula", "shown"), [("-10 * fp + tp", "-9"), ("tp--fp", "2"), ("+tp - -(fn)", "2")]
)
def test_a_live_formula_may_have_signs(cli, visit, formula, shown):
    Path("ours/sections").mkdir(parents=True)
    Path("ours/sections/notes.html.j2").write_text(
        f'<p id="x">{{{{ stage.live("{formula}") }}}}</p>'
    )
    report = reportgen.evaluate([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1], templates="ours")
    assert visit(report, charts=False).inner_text("#x") == shown


@pytest.mark.parametrize(
    "source", ["1 / 0", 'stage.live("tp ** 2")', 'stage.live("luck")', "[][1].x"]
)
def test_a_fault_in_the_users_template_is_theirs(cli, source):
    sample(0).to_csv("r.csv")
    Path("ours/sections").mkdir(parents=True)
    Path("ours/sections/notes.html.j2").write_text(f"{{{{ {source} }}}}")
    done = cli("build r.csv --templates ours -o r.html")
    assert done.code == 2 and "notes.html.j2, line 1: this template fails" in done.err
