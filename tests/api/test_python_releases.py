"""compare, archive and verify in Python do what the commands do."""

from pathlib import Path

import pytest
from helpers import many_classes, sample
from sklearn import metrics

import reportgen
from reportgen.render.writers import pdf
from reportgen.storage import to_json

ROWS = sample(0, rows=1500).assign(
    worse=lambda rows: rows.score.sample(frac=1, random_state=0).array
)
BRIEF = {"data": ROWS, "by": "region", "sections": "summary,segments"}


@pytest.fixture(autouse=True)
def quick_and_repeatable(cli, monkeypatch):
    monkeypatch.setattr(pdf, "report_pdf", lambda *_: b"%PDF")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1")


@pytest.fixture
def old():
    return reportgen.evaluate(score="score", release="v1", **BRIEF)


@pytest.fixture
def new():
    return reportgen.evaluate(score="worse", require="roc_auc>=0.7", **BRIEF)


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*.*")}


def test_a_comparison_has_its_figures_as_tables(old, new):
    changes = reportgen.compare(old, new)
    assert changes.verdict.outcome == changes.metrics.verdict["roc_auc"] == "worse"
    north = changes.segments.query("column == 'region' and segment == 'north'")
    for table, rows in ((changes.metrics, ROWS), (north, ROWS[ROWS.region == "north"])):
        before, after = (metrics.roc_auc_score(rows.label, rows[c]) for c in ("score", "worse"))
        found = table.loc["roc_auc"]
        assert [found.old, found.new, found.value] == pytest.approx([before, after, after - before])
        assert found.low < found.value < found.high < 0
    assert changes.classes.empty and repr(changes) == f"<Comparison: {changes.verdict.text}>"


def test_a_comparison_of_many_classes_has_each():
    label, scores = many_classes(0)
    answers = scores.argmax(axis=1), scores[:, [0, 1, 3, 2]].argmax(axis=1)
    changes = reportgen.compare(*(reportgen.evaluate(label, predicted=each) for each in answers))
    before, after = (metrics.recall_score(label, each, average=None) for each in answers)
    found = changes.classes.loc["recall"].set_index("class").value
    assert found.to_dict() == pytest.approx(dict(zip("0123", after - before, strict=True)))


def test_a_comparison_writes_what_the_command_does_and_changes_no_report(cli, old, new):
    before = [to_json(each.document) for each in (old, new)]
    old.save("old.json")
    new.save("new.json")
    endings = (".html", ".md", ".json")
    targets = (f"-o cli{ending}" for ending in endings)
    assert cli("compare old.json new.json --title Ours --unit cars", *targets).code == 0
    for pair in ((old, new), ("old.json", Path("new.json"))):
        changes = reportgen.compare(*pair, title="Ours", unit="cars")
        changes.save(*(f"python{ending}" for ending in endings))
        for ending in endings:
            assert Path(f"python{ending}").read_bytes() == Path(f"cli{ending}").read_bytes()
    assert changes.to_markdown() == Path("cli.md").read_text("utf-8")
    assert [to_json(each.document) for each in (old, new)] == before
    for paths, said in (((), "Give a path"), (["old.json"], "an input"), (["c.xml"], "ending")):
        with pytest.raises(reportgen.ReportgenError, match=said):
            changes.save(*paths)


def test_a_comparison_shows_itself_in_a_notebook(old, new, visit):
    changes = reportgen.compare(old, new, title='"></iframe><b>')
    Path("cell.html").write_text(f"<meta charset=utf-8>{changes._repr_html_()}", "utf-8")
    page = visit(Path("cell.html").resolve())
    assert changes.verdict.text in page.frame_locator("iframe").locator("main").inner_text()
    assert page.locator("b").count() == 0


def test_an_archive_is_the_commands(cli, old, new):
    before = to_json(new.document)
    old.save("old.json")
    new.save("new.json")
    assert cli("archive old.json --to cli").code == 0
    assert cli("archive new.json --to cli --release v2").code == 0
    assert reportgen.archive("old.json", "python") == Path("python/v1")
    assert reportgen.archive(new, to=Path("python"), release="v2") == Path("python/v2")
    assert files_in("python") == files_in("cli") and to_json(new.document) == before

    # The release that failed its gate is the latest, but is no baseline.
    changes = reportgen.compare("python", "python").document
    assert (changes.old, changes.new) == ("v1", "v2")
    with pytest.raises(reportgen.OutputError, match="add replace=True"):
        reportgen.archive(old, "python")
    with pytest.raises(reportgen.SettingsError, match=r'release="v1\.2\.0"'):
        reportgen.archive(new, "python")

    assert reportgen.verify("python") and reportgen.verify("python").releases == 2
    Path("python/v1/report.pdf").unlink()
    found = reportgen.verify("python")
    assert not found and found.faults == ["v1/report.pdf: missing"]
    reportgen.archive(old, "python", replace=True)
    assert reportgen.verify("python")


def test_a_reports_templates_follow_it_and_a_lost_pdf_is_a_warning():
    Path("ours/styles").mkdir(parents=True)
    Path("ours/styles/custom.css").write_text("h1 { color: teal }")
    report = reportgen.evaluate(data=ROWS, templates="ours", release="v1")
    place = reportgen.archive(report, "kept")
    assert "teal" in (place / "report.html").read_text("utf-8") and (place / "report.pdf").exists()
    assert "teal" in reportgen.compare(report, report).to_html()
    report.save("r.html")
    with pytest.warns(reportgen.ReportgenWarning, match="no PDF.*templates=, and replace=True"):
        place = reportgen.archive("r.html", "kept", release="v2")
    assert not (place / "report.pdf").exists()
