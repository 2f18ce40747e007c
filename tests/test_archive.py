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
    assert page.locator("tbody th").all_text_contents() == ["v10", "v9 final"]
    assert (
        page.locator(".verdict").all_text_contents() == ["pass"]
        and page.locator(".chart svg").count() == 3
    )
    assert page.get_attribute("tr.own th a", "href") == "./v9%20final/report.html"


def test_the_baseline_is_the_latest_release(kept, cli):
    done = cli("check poor.json --baseline kept --no-worse roc_auc")
    assert done.code == 1
    shutil.rmtree("kept/v9 final")
    done = cli("check poor.json --baseline kept --no-worse roc_auc")
    assert done.code == 2 and "v9 final: the whole release is missing" in done.err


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
        if path.name != ".lock":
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
        assert set(os.listdir("kept")) - {".lock", name} <= {"index.html", "later", "v1"}
        if code == 0:
            break
    assert fatal > 6 and Path("kept", name, "report.html").read_text() == "new"


@pytest.mark.parametrize("room", range(4))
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
