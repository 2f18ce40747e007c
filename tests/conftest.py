import contextlib
import functools
import io
import json
import os
import re
import shlex
import shutil
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import pytest
from browsing import without_charts
from helpers import EXAMPLES

import reportgen
from reportgen.cli.main import main
from reportgen.render.writers.pdf import load_weasyprint

# In order of preference. The headless shell takes half the time of a whole Chromium.
PROGRAMS = {
    "chromium": ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox", "firefox-esr"),
}
# A script that has not run yet, or a chart that it has not yet made live.
WAITING = "body:not(.scripted) #page-data, [data-number]:not([data-alive])"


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
def launch():
    """Starts a browser, or gives the one that is running."""
    from playwright.sync_api import sync_playwright

    @functools.cache
    def running(name, *preferences):
        names = (os.environ.get(name.upper(), ""), *PROGRAMS[name])
        path = next(filter(None, map(shutil.which, names)), None)
        if path is None:
            lacking(f"{name} is not on PATH (or in ${name.upper()}), so the page is not tested")
        if name == "chromium":
            return playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        # This channel drives an ordinary Firefox, by WebDriver BiDi.
        return playwright.firefox.launch(
            channel="moz-firefox", executable_path=path, firefox_user_prefs=dict(preferences)
        )

    with sync_playwright() as playwright:
        yield running


@pytest.fixture(params=["chromium", pytest.param("firefox", marks=pytest.mark.firefox)])
def browser_name(request):
    return request.param


@pytest.fixture
def browser(launch, browser_name):
    return launch(browser_name)


@pytest.fixture(scope="session")
def page_file(tmp_path_factory):
    """Writes a report's page once, however many tests open it."""

    @functools.cache
    def write(report, charts=True):
        path = tmp_path_factory.mktemp("page") / "report.html"
        with contextlib.nullcontext() if charts else without_charts():
            report.save(path)
        return path

    return write


@pytest.fixture(scope="session")
def idle_tabs(launch):
    """By browser and options. A new window costs more than most tests do."""
    return defaultdict(list)


@pytest.fixture
def visit(launch, browser_name, page_file, idle_tabs):
    """Opens a report, a file or an address. The test fails on a console error or a request.

    A report opens several times as fast without `charts`. Errors that match `expected` pass.
    A tab is used again by later tests, unless this one closes it.
    """
    opened, faults = [], []

    def new_tab(scripts, how):
        # Over BiDi, Playwright can set neither of these for one context.
        preferences = [] if scripts else [("javascript.enabled", False)]
        if how.get("color_scheme") == "dark":
            preferences.append(("layout.css.prefers-color-scheme.content-override", 0))
        browser = launch(browser_name, *preferences * (browser_name == "firefox"))
        return browser.new_page(java_script_enabled=scripts, **how)

    def open_page(report, fragment="", width=1366, scripts=True, charts=True, expected="^$", **how):
        if isinstance(report, reportgen.Report):
            report = page_file(report, charts)
        address = report.as_uri() if isinstance(report, Path) else report
        idle = idle_tabs[browser_name, scripts, *how.items()]
        page = idle.pop() if idle else new_tab(scripts, how)
        page.set_viewport_size({"width": width, "height": 768})
        page.set_default_timeout(15_000)

        def note(text):
            if not re.search(expected, text):
                faults.append(text)

        listeners = {
            "console": lambda m: m.type in ("error", "warning") and note(m.text),
            "pageerror": lambda error: note(str(error)),
            "dialog": lambda dialog: faults.append(dialog.message),
            "request": lambda r: r.url.startswith((address, "data:", "blob:")) or note(r.url),
        }
        for event, listener in listeners.items():
            page.on(event, listener)
        opened.append((page, listeners, idle, how))
        page.goto(address + fragment)
        if scripts and not address.startswith("http"):
            page.locator(WAITING).first.wait_for(state="detached")
        return page

    yield open_page
    for page, listeners, idle, how in opened:
        if not page.is_closed():
            page.mouse.move(0, 0)
            for event, listener in listeners.items():
                page.remove_listener(event, listener)
            page.goto("about:blank")
            page.emulate_media(media="null", color_scheme=how.get("color_scheme", "light"))
            idle.append(page)
    assert faults == []
