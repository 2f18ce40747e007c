"""The docs' commands and snippets run, and their lists are complete."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from helpers import EXAMPLES, ROOT, SAVED

from reportgen.errors import as_flag
from reportgen.findings.notices import CODES
from reportgen.metrics.catalogue import METRICS
from reportgen.render.charts.data import INPUTS
from reportgen.render.sections.registry import SECTIONS
from reportgen.settings.options import OPTIONS

PAGES = {path.name: path for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}

# test_recipes.py runs the recipes.
EXAMPLE_PAGES = [name for name in PAGES if name != "recipes.md"]


def text_of(*names):
    return "\n".join(PAGES[name].read_text("utf-8") for name in names or PAGES)


def blocks_in(path):
    return re.findall(r"^```(\w+)\n(.*?)^```", path.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def blocks(name):
    return blocks_in(PAGES[name])


def shell(script):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "GITHUB_STEP_SUMMARY": "job-summary.md"}
    done = subprocess.run(["bash", "-ec", script], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, script + done.stdout + done.stderr


RUNNING = [
    PAGES[name] for name in EXAMPLE_PAGES if {"sh", "python", "yaml"} & dict(blocks(name)).keys()
]
# What a released version's docs showed must keep working.
RELEASED = sorted(SAVED.glob("snippets-*/*.md"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [*RUNNING, *RELEASED], ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_a_pages_examples_run_in_order(pango, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(EXAMPLES, "examples")
    names = {}
    for language, code in blocks_in(page):
        if language == "python":
            exec(code, names)
        elif language == "sh" and code.startswith("reportgen"):
            shell(code)
        elif language == "yaml" and (commands := re.findall(r"- (?:run: )?(reportgen .*)", code)):
            shell("\n".join(commands))
            assert Path("report.html").exists()
            assert "junit" not in code or 'failures="0"' in Path("junit.xml").read_text("utf-8")
        elif language == "sql":
            connection = duckdb.connect()
            connection.read_csv("examples/doctor_visits.csv").create_view("predictions")
            connection.sql(code).write_csv("grouped.csv")
        elif language in ("toml", "jinja", "css"):
            path = Path(code.split()[1])  # named in its opening comment
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(code, "utf-8")


def test_every_option_metric_section_notice_and_chart_is_documented():
    assert [name for name in OPTIONS if as_flag(name) not in text_of()] == []
    for page, keys in (
        ("methods.md", METRICS),
        ("reading.md", [*(section.key for section in SECTIONS), *CODES]),
        ("python.md", INPUTS),
    ):
        assert [key for key in keys if f"`{key}`" not in text_of(page)] == []


def test_links_lead_somewhere():
    for name, path in PAGES.items():
        for target in re.findall(r'(?:\]\(|src=")([^)#"]+)', text_of(name)):
            assert (path.parent / target).exists(), (name, target)
