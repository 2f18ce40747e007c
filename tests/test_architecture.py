"""Imports run one way, and heavy libraries load only where they are needed."""

import ast
import shutil
import subprocess
import sys

import pytest
from helpers import DATA, ROOT, SAVED

from reportgen.render.assets import vega_specs
from reportgen.render.charts.definitions import DEFINITIONS

# A module may import from its own layer and from those before it.
LAYERS = [
    {"version", "errors", "limits", "text", "storage"},
    {"metrics", "settings"},
    {"document"},
    {"tasks.task"},
    {"stats"},
    {"findings"},
    {"inputs", "saved", "tally", "tasks"},
    {"evaluation", "releases"},
    {"render"},
    {"pipeline"},
    {"api"},
    {"cli", "__init__", "__main__"},
]
HEAVY = {"narwhals", "pandas", "scipy"}
ROW_FREE = {"findings", "saved", "releases", "render"}


def part_of(names):
    """What a task is lies below the findings, and the making of its results above them."""
    return "tasks.task" if tuple(names[:2]) == ("tasks", "task") else names[0]


def imports():
    for path in (ROOT / "reportgen").rglob("*.py"):
        part = part_of(path.relative_to(ROOT / "reportgen").with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((part, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((part, [*node.module.split("."), alias.name]) for alias in node.names)


def test_imports_run_one_way():
    layer = {name: number for number, names in enumerate(LAYERS) for name in names}
    for part, (package, *inner) in imports():
        if package == "reportgen":
            assert layer[part_of(inner)] <= layer[part], (part, inner)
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
        (["build", DATA / "tie.csv", "-o", "r.json"], {"jinja2", "vl_convert", *HEAVY}),
        (["build", DATA / "tie.csv", "-o", "r.html"], {"altair", "weasyprint", *HEAVY}),
    ],
)
def test_a_command_loads_only_what_it_needs(tmp_path, arguments, unloaded):
    command = [sys.executable, "-X", "importtime", "-m", "reportgen", *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "reportgen.cli.main" in loaded and not loaded & unloaded


def test_every_chart_is_compiled_into_the_package():
    assert vega_specs().keys() == DEFINITIONS.keys()


def test_the_tree_stays_small_enough_to_read():
    for place in {path.parent for path in (ROOT / "reportgen").rglob("*.py")}:
        assert len(list(place.glob("*.py"))) <= (8 if place.name == "reportgen" else 14), place


@pytest.mark.slow
def test_an_edit_in_a_checkout_takes_effect_at_once(tmp_path):
    for name in ("reportgen", "templates"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "hatch_build.py").touch()
    for name, old, new in (
        ("templates/shell.html.j2", "<body>", "<body><p>An edited template"),
        ("templates/page/main.js", "\n", "\nwindow.edit = 'An edited script';\n"),
        ("reportgen/render/charts/definitions.py", '"False positive rate"', '"An edited chart"'),
    ):
        text = (tmp_path / name).read_text("utf-8")
        (tmp_path / name).write_text(text.replace(old, new, 1), "utf-8")
    command = [sys.executable, "-m", "reportgen", "build", DATA / "regions.csv", "-o", "r.html"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert all(f"An edited {what}" in page for what in ("template", "script", "chart"))


def test_no_template_has_a_long_line():
    files = [path for path in (ROOT / "templates").rglob("*.*") if path.suffix != ".txt"]
    lines = [(path.name, line) for path in files for line in path.read_text("utf-8").splitlines()]
    assert [(name, line) for name, line in lines if len(line) > 120] == []
