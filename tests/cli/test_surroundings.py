"""Forks, caps on memory, other code pages, Git on Windows and signals."""

import os
import re
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import DATA, sample
from pypdf import PdfReader

import reportgen
from reportgen.render.charts import renderer, worker

REPORT = "reportgen.evaluate([1, 0, 1, 0], [.9, .4, .3, .1])"
BUILD = ("-m", "reportgen", "build", DATA / "tie.csv")


def python(*arguments, **how):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, errors="replace", timeout=120, **how)


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (16 << 30, 16 << 30))


@pytest.fixture
def no_idle_helper():
    renderer._stop_idle()
    yield
    renderer._stop_idle()


@pytest.mark.slow
def test_workers_that_are_forked_after_a_report_draw_their_own(cli):
    Path("s.py").write_text(
        "import multiprocessing, reportgen, threading\n"
        f"def make(_): return {REPORT}.to_html().count('<svg')\n"
        "first = make(0)\n"
        "assert first > 3 and threading.active_count() == 1\n"
        "with multiprocessing.get_context('fork').Pool(2) as pool:\n"
        "    assert pool.map_async(make, range(2)).get(100) == [first] * 2\n"
        "assert make(0) == first\n"
    )
    done = python("-W", "error", "s.py")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.slow
def test_under_a_cap_on_address_space_the_script_draws_the_charts(cli, visit, pango):
    done = python(*BUILD, "-o", "r.html", preexec_fn=capped)
    assert done.returncode == 0 and "address space is capped at 16 GB" in done.stderr
    assert done.stderr.count("warning:") == 1
    assert "No still picture" in visit(Path("r.html").resolve(), scripts=False).inner_text("main")
    page = visit(Path("r.html").resolve())
    assert page.locator("[data-chart=roc] svg").count() == 1
    assert "No still picture" not in page.inner_text("main")

    done = python(*BUILD, "-o", "r.pdf", preexec_fn=capped)
    assert done.returncode == 2 and "A PDF needs charts, but address space" in done.stderr
    done = python("-c", f"import reportgen; {REPORT}.save('p.html')", preexec_fn=capped)
    assert done.returncode == 0 and Path("p.html").exists() and not Path("r.pdf").exists()


def test_a_renderer_that_hangs_or_cannot_start_is_given_up(tmp_path, monkeypatch, no_idle_helper):
    report = reportgen.evaluate(data=sample(0))
    (tmp_path / "hang.py").write_text("import time; time.sleep(600)")
    monkeypatch.setattr(worker, "__file__", str(tmp_path / "hang.py"))
    monkeypatch.setattr(renderer, "MOST_SECONDS", 0.2)
    with pytest.warns(reportgen.ReportgenWarning, match="gave no answer"):
        assert "No still picture" in report.to_html()
    monkeypatch.setattr(sys, "executable", str(tmp_path / "none"))
    with pytest.warns(reportgen.ReportgenWarning, match="could not be started"):
        report.to_html()


def test_a_helper_that_has_died_is_replaced(no_idle_helper):
    report = reportgen.evaluate(data=sample(0), sections="explorer")
    first = report.to_html()
    (helper,) = renderer._idle
    assert report.to_html() == first and renderer._idle == [helper]
    helper.kill()
    helper.wait()
    assert report.to_html() == first


def test_another_code_page_gives_the_same_bytes(cli):
    sample(0).to_csv("r.csv")
    for page in ("utf-8", "cp932"):
        settings = {"PYTHONIOENCODING": page, "SOURCE_DATE_EPOCH": "1"}
        arguments = f"-m reportgen build r.csv --by w --sections segments -o {page}.html"
        assert python(*arguments.split(), env=os.environ | settings).returncode == 0
    assert Path("cp932.html").read_bytes() == Path("utf-8.html").read_bytes()
    assert "\N{EN DASH}" in Path("cp932.html").read_text("utf-8").partition("<svg")[2]


def test_an_archive_survives_git_on_windows(cli):
    reportgen.evaluate(data=sample(0), sections="summary").save("r.json")
    Path("repo").mkdir()
    Path("repo/.gitattributes").write_text("* text=auto")
    for name in ("v1", "v2"):
        assert cli("archive r.json --to repo --release", name).code == 0
    script = "git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm a;"
    script += "git clone -q -c core.autocrlf=true . ../clone"
    subprocess.run(script, shell=True, check=True, cwd="repo")
    assert cli("verify clone").out == "2 releases, all intact.\n"
    lines = Path("clone/.gitattributes").read_text().splitlines()
    assert lines[0] == "* text=auto" and len(lines) == len(set(lines))


def test_sigterm_leaves_no_temporary_file(cli):
    Path("r.json").write_text("mine")
    script = (
        "import os, signal, reportgen\n"
        "os.fsync = lambda _: signal.raise_signal(signal.SIGTERM)\n"
        f"{REPORT}.save('r.json')"
    )
    assert python("-c", script).returncode == -signal.SIGTERM
    assert os.listdir() == ["r.json"] and Path("r.json").read_text() == "mine"


@pytest.mark.parametrize("option", ["--title", "--unit", "--positive-name", "--meta"])
def test_a_very_long_name_is_refused(refused, option):
    assert f"{option} has 30,002 characters" in refused(
        DATA / "tie.csv", option, "a=" + "x" * 30_000
    )


def test_a_very_long_word_in_the_notes_comes_out_whole(cli, pango):
    Path("n.md").write_text("a&b" * 3000)
    assert cli("build", DATA / "tie.csv", "--notes n.md --sections notes -o r.pdf").code == 0
    text = "".join(page.extract_text() for page in PdfReader("r.pdf").pages)
    assert text.count("&") == 3000 and "amp" not in text


def test_help_starts_with_the_three_options_that_a_newcomer_needs(cli):
    flags = re.findall(r"(?m)^  (--?[a-z]+)", cli("build --help").out)
    assert flags[:3] == ["-o", "--label", "--score"]
