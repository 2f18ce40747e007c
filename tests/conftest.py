import contextlib
import io
import json
import os
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from helpers import EXAMPLES

import reportgen
from reportgen.cli.main import main
from reportgen.render.writers.pdf import load_weasyprint


def lacking(reason):
    """A skip on a developer's machine; in CI, which installs everything, a failure."""
    if os.environ.get("REPORTGEN_NO_SKIPS"):
        pytest.fail(reason)
    pytest.skip(reason)


@dataclass
class Done:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs the command line in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        words = [w for a in arguments for w in (shlex.split(a) if isinstance(a, str) else [str(a)])]
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                code = main(words)
            except SystemExit as stop:
                code = stop.code
        return Done(code, out.getvalue(), err.getvalue())

    return run


@pytest.fixture
def built(cli):
    """Builds a JSON report and gives it as plain data."""

    def run(*arguments):
        done = cli("build", *arguments, "-o built.json")
        assert done.code == 0, done.err
        return json.loads(Path("built.json").read_text("utf-8"))

    return run


@pytest.fixture
def refused(cli):
    """Expects a build to be refused, and gives the message."""

    def run(*arguments):
        done = cli("build", *arguments, "-o refused.json")
        assert (done.code, done.out) == (2, ""), done.err
        assert not Path("refused.json").exists()
        return done.err

    return run


@pytest.fixture(scope="session")
def example():
    made = {}

    def report(name):
        if name not in made:
            made[name] = reportgen.evaluate(config=EXAMPLES / f"{name}.toml")
        return made[name]

    return report


@pytest.fixture(scope="session")
def pango():
    try:
        load_weasyprint()
    except reportgen.PdfUnavailableError:
        lacking("Pango is not installed, so PDF is not tested")


@pytest.fixture(scope="session")
def browser():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        lacking("Chromium is not on PATH (or in $CHROMIUM), so the page is not tested")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=path)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report or a file. The test fails on a console error or a request."""
    contexts, faults = [], []

    def open_page(report, fragment="", width=1366, scripts=True, **options):
        path = report
        if not isinstance(report, Path):
            report.save(path := tmp_path / f"page{len(contexts)}.html")
        size = {"width": width, "height": 768}
        contexts.append(browser.new_context(viewport=size, java_script_enabled=scripts, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("console", lambda m: m.type in ("error", "warning") and faults.append(m.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        own = (path.as_uri(), "data:", "blob:")
        page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
        page.goto(path.as_uri() + fragment)
        if scripts:
            page.locator("[data-number]:not([data-alive])").first.wait_for(state="detached")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
