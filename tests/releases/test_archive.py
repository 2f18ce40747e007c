import errno
import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import sample

import reportgen
from reportgen.releases import archive
from reportgen.releases.verify import verify
from reportgen.render.writers import pdf

# Adds a release as the command does, without rendering; it dies at the nth change to the disk.
JOB = """
import itertools, os, sys
from pathlib import Path
from reportgen.releases.archive import add_release
from reportgen.saved.loading import read_report
from reportgen.storage import to_json

name, content, fatal = sys.argv[1:]
changes = itertools.count(1)
def die_on_cue(event, arguments):
    writes = event == "open" and "x" in str(arguments[1])
    moves = event in ("os.mkdir", "os.rename", "os.remove", "os.rmdir")
    if (writes or moves) and next(changes) == int(fatal):
        os._exit(9)
report = read_report(Path("r.json"))
files = {"report.json": to_json(report), "report.html": content.encode()}
def index(_, ledger):
    return b'<script type="application/json" id="ledger">' + to_json(ledger) + b"</script>"
sys.addaudithook(die_on_cue)
add_release(Path("kept"), name, report, files, index, replace=content != "once")
"""


def job(name, content, fatal=0):
    return subprocess.Popen(
        [sys.executable, "-B", "-c", JOB, name, content, str(fatal)], stderr=subprocess.DEVNULL
    )


def snapshot(folder="kept"):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def saved(cli):
    reportgen.evaluate(data=sample(0), require="recall>=0.1", sections="summary").save(
        "r.json", "r.html"
    )
    reportgen.evaluate(data=sample(1, strength=0.01), sections="summary").save("poor.json")


@pytest.fixture
def kept(cli, saved):
    for report, name in (("poor.json", "v10"), ("r.html", "'v9 final'")):
        assert cli("archive", report, "--to kept --release", name).code == 0


def test_a_release_holds_its_files_and_their_hashes(kept, cli, pango, visit):
    folder = Path("kept/v9 final")
    assert (folder / "report.html").read_bytes() == Path("r.html").read_bytes()
    assert json.loads((folder / "release.json").read_text())["sha256"] == {
        f"report.{ending}": hashlib.sha256((folder / f"report.{ending}").read_bytes()).hexdigest()
        for ending in ("html", "json", "pdf")
    }
    shutil.move("kept", "moved")
    assert cli("verify moved").out == "2 releases, all intact.\n"
    page = visit(Path("moved/index.html").resolve())
    assert page.locator("tbody th").all_inner_texts() == ["v10", "v9 final"]
    assert page.locator("tbody .verdict").all_text_contents() == ["\N{EN DASH}", "pass"]
    assert page.locator(".chart svg").count() == 3
    assert page.get_attribute("tr.own th a", "href") == "./v9%20final/report.html"


def test_the_baseline_is_the_latest_release(kept, cli):
    done = cli("check poor.json --baseline kept --no-worse roc_auc")
    assert done.code == 1
    shutil.rmtree("kept/v9 final")
    done = cli("check poor.json --baseline kept --no-worse roc_auc")
    assert done.code == 2 and "v9 final: the whole release is missing" in done.err


def release(cli, name, strength, *rules):
    report = reportgen.evaluate(data=sample(0, 2000, strength=strength), require=list(rules))
    report.save(f"{name}.json")
    assert cli(f"archive {name}.json --release {name} --to kept").code == 0


@pytest.fixture
def history(cli, monkeypatch):
    """A good release, and then one that failed its gate."""
    monkeypatch.setattr(pdf, "report_pdf", lambda *_: b"%PDF")
    release(cli, "v1", 2.5, "roc_auc>=0.9")
    release(cli, "v2", 0.5, "roc_auc>=0.9")
    reportgen.evaluate(data=sample(1, 2000, strength=1.2)).save("new.json")


GATED = "check new.json --no-worse roc_auc:0.01 --baseline"


def test_a_failed_release_is_a_baseline_only_by_name(history, cli):
    done = cli(GATED, "kept")
    assert done.code == 1 and "against score in v1" in done.out
    assert [cli(GATED, each).code for each in ("kept/v2", "kept/v2/report.html")] == [0, 0]
    assert "Release “v2” is worse than release “v1”" in cli("compare kept kept -o c.md").err
    shutil.rmtree("kept/v1")
    assert cli("index kept").code == 0
    assert "every release in it failed" in cli(GATED, "kept").err


@pytest.mark.parametrize(
    ("file", "old", "new", "baselines"),
    [
        (
            "v1/report.json",
            b'"created":"2',
            b'"created":"1',
            ["kept", "kept/v1", "kept/v1/report.json"],
        ),
        ("v1/release.json", b'"pass"', b'"fail"', ["kept", "kept/v1"]),
        ("v2/release.json", b'"fail"', b'"pass"', ["kept"]),
        ("index.html", b"v2", b"v3", ["kept"]),
    ],
)
def test_a_changed_archive_is_no_baseline(history, cli, file, old, new, baselines):
    Path("kept", file).write_bytes(Path("kept", file).read_bytes().replace(old, new))
    for done in [*(cli(GATED, each) for each in baselines), cli("compare kept new.json -o c.md")]:
        assert done.code == 2 and f"{file}: changed" in done.err


def test_only_archiving_writes_into_a_release(history, cli):
    Path("link").symlink_to("kept/v1")
    sample(0).to_csv("r.csv")
    before = snapshot()
    for arguments in (
        "compare kept new.json -o kept/v1/report.json",
        "build r.csv -o fine.json -o kept/v1/report.html",
        "build r.csv -o kept/index.html",
        "build r.csv -o kept/v3/report.json",
        "export new.json -o link/more/notes.md",
        "check new.json --require f1>0 -o kept/v2/checks.xml",
        "archive new.json --release v3 --to kept/v1",
        "index kept/v1",
        "demo --to kept/v1",
    ):
        done = cli(arguments)
        assert done.code == 2 and "only reportgen archive writes there" in done.err, arguments
    with pytest.raises(reportgen.OutputError):
        reportgen.load("new.json").save("kept/v1/report.json")
    assert snapshot() == before and not Path("fine.json").exists()
    Path("release.json").write_text("{}")
    assert cli("compare kept new.json -o kept/changes.md -o c.md").code == 0


def test_no_release_is_overwritten_unasked_and_no_name_leaves(kept, cli):
    before = snapshot(".")
    for name in (
        "v10",
        "V10",
        "../out",
        "/tmp/x",
        "a/b",
        "'a\\b'",
        "..",
        ".hidden",
        "index.html",
        "NUL",
        "''",
    ):
        assert cli("archive r.json --to kept --release", name).code == 2, name
    assert snapshot(".") == before
    assert cli("archive r.html --to kept --release v10 --replace").code == 0
    assert Path("kept/v10/report.html").read_bytes() == Path("r.html").read_bytes()
    assert cli("verify kept").code == 0


def test_a_strangers_index_is_left_alone(saved, cli):
    Path("site").mkdir()
    Path("site/index.html").write_text("Our home page")
    assert cli("archive r.json --to site --release v1").code == cli("index site").code == 2
    assert Path("site/index.html").read_text() == "Our home page"


def test_verify_finds_any_changed_or_missing_file(kept, cli):
    for path, content in snapshot().items():
        if path.name not in (".lock", ".gitattributes"):
            for damage in (
                lambda p=path, c=content: p.write_bytes(c.replace(b"e", b"E", 1)),
                path.unlink,
            ):
                damage()
                done = cli("verify kept")
                assert done.code == 1 and path.name in done.out, path
            path.write_bytes(content)
    shutil.rmtree("kept/v10")
    assert cli("archive r.json --to kept --release v11").code == 0
    assert "v10: the whole release is missing" in cli("verify kept").out
    assert cli("index kept").code == cli("verify kept").code == 0


def test_the_index_can_be_rebuilt_from_the_folders(kept, cli):
    before = Path("kept/index.html").read_bytes()
    Path("kept/index.html").unlink()
    assert cli("index kept").code == 0
    assert Path("kept/index.html").read_bytes() == before


@pytest.mark.parametrize("name", ["v2", "v1"], ids=["adding", "replacing"])
@pytest.mark.slow
def test_a_kill_at_any_moment_loses_nothing(saved, name):
    assert job("v1", "old").wait() == 0
    shutil.copytree("kept", "start")
    for fatal in range(1, 40):
        shutil.rmtree("kept")
        shutil.copytree("start", "kept")
        code = job(name, "new", fatal).wait()
        assert verify(Path("kept"))[1] == [], fatal
        assert job("later", "x").wait() == 0
        assert verify(Path("kept"))[1] == [], fatal
        assert Path("kept/v1/report.html").read_text() in ("old", "new" if name == "v1" else "old")
        assert set(os.listdir("kept")) - {".lock", ".gitattributes", name} <= {
            "index.html",
            "later",
            "v1",
        }
        if code == 0:
            break
    assert fatal > 6 and Path("kept", name, "report.html").read_text() == "new"


@pytest.mark.parametrize("room", range(4))
@pytest.mark.slow
def test_a_full_disk_changes_nothing(kept, cli, monkeypatch, room):
    before, writes, write = snapshot(), iter(range(room)), archive.write_durably

    def fill_up(path, content):
        if next(writes, None) is None:
            write(path, content[:10])
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    monkeypatch.setattr(archive, "write_durably", fill_up)
    done = cli("archive r.json --to kept --release v10 --replace")
    assert done.code == 2 and "No space left" in done.err
    assert snapshot() == before


def test_jobs_at_once_lose_nothing(saved):
    jobs = [job(f"v{number}", "x") for number in range(5)] + [
        job("rival", "once") for _ in range(3)
    ]
    assert sorted(each.wait() for each in jobs) == [0] * 6 + [1] * 2
    assert verify(Path("kept")) == (6, [])
    numbers = [
        json.loads(path.read_text())["number"] for path in Path("kept").glob("*/release.json")
    ]
    assert sorted(numbers) == [1, 2, 3, 4, 5, 6]
