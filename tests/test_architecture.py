"""Imports run one way, and heavy libraries load only where they are needed."""

import ast
import json
import subprocess
import sys

import pytest
from helpers import DATA, ROOT, SAVED

from reportgen.render.assets import asset
from reportgen.render.charts.definitions import DEFINITIONS

# A module may import from its own layer and from those before it.
LAYERS = [
    {"version", "errors", "limits", "formats", "options", "escaping", "spelling", "progress"},
    {"settings", "document", "words", "storage", "presentation"},
    {"stats"},
    {"findings"},
    {"inputs", "saved"},
    {"evaluation", "releases"},
    {"render", "tidy_tables"},
    {"build", "outputs"},
    {"report", "commands"},
    {"cli", "__init__", "__main__"},
]
ROW_FREE = {"findings", "saved", "releases", "render", "tidy_tables", "outputs"}


def imports():
    for path in (ROOT / "reportgen").rglob("*.py"):
        part = path.relative_to(ROOT / "reportgen").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((part, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((part, [*node.module.split("."), alias.name]) for alias in node.names)


def test_imports_run_one_way():
    layer = {name: number for number, names in enumerate(LAYERS) for name in names}
    for part, (package, *inner) in imports():
        if package == "reportgen":
            assert layer[inner[0]] <= layer[part], (part, inner)
            assert not (part in ROW_FREE and inner[0] in ("inputs", "evaluation")), (part, inner)
        assert part == "render" or package not in ("altair", "jinja2", "weasyprint", "vl_convert")


@pytest.mark.parametrize(
    ("arguments", "unloaded"),
    [
        (["--help"], {"numpy", "msgspec"}),
        (
            ["check", SAVED / "format-1/binary.json", "--require", "f1>0"],
            {"numpy", "jinja2", "pyarrow"},
        ),
        (["build", DATA / "tie.csv", "-o", "r.json"], {"jinja2", "vl_convert", "pandas", "scipy"}),
        (["build", DATA / "tie.csv", "-o", "r.html"], {"altair", "weasyprint", "pandas", "scipy"}),
    ],
)
def test_a_command_loads_only_what_it_needs(tmp_path, arguments, unloaded):
    command = [sys.executable, "-X", "importtime", "-m", "reportgen", *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "reportgen.cli" in loaded and not loaded & unloaded


def test_every_chart_is_compiled_into_the_package():
    assert json.loads(asset("charts.json")).keys() == DEFINITIONS.keys()
