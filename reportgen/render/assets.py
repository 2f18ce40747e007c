"""The files beside the code: templates and examples, and what the build hook has made of them."""

import contextlib
import functools
import hashlib
import importlib
import subprocess
import sys
from pathlib import Path
from typing import Any

import msgspec

from reportgen.errors import OutputError
from reportgen.storage import write_files

PACKAGE = Path(__file__).parent.parent
BUILT = "reportgen_assets"
# All that a compiled chart depends on.
CHART_SOURCES = (
    "render/charts/definitions.py", "render/charts/parts.py", "render/theme.py",
    "metrics/catalogue.py", "metrics/formula.py",
)  # fmt: skip


def _installed(package: str) -> Path:
    """importlib.resources gives no real path for a package that has only data."""
    return Path(next(iter(importlib.import_module(package).__path__)))


def folder(name: str) -> Path:
    """The "templates" or the "examples". A checkout's own are read in place, so edits count."""
    in_checkout = (PACKAGE.parent / "hatch_build.py").is_file()
    return PACKAGE.parent / name if in_checkout else _installed(f"reportgen_{name}")


def built(name: str = "") -> Path:
    """A file that the build hook has made."""
    return _installed(BUILT) / name


def charts_file() -> str:
    """The name that the compiled charts have as long as their source stays as it is."""
    source = b"".join((PACKAGE / name).read_bytes() for name in CHART_SOURCES)
    return f"charts-{hashlib.sha256(source).hexdigest()[:16]}.json"


@functools.cache
def vega_specs() -> dict[str, Any]:
    """The compiled charts. After an edit they are compiled again, and kept as bytecode is."""
    kept = PACKAGE / "__pycache__" / charts_file()
    if found := [path for path in (built(kept.name), kept) if path.is_file()]:
        return msgspec.json.decode(found[0].read_bytes(), type=dict[str, Any])
    # In a process of its own, for the reasons in charts/renderer.py.
    command = [sys.executable, "-m", "reportgen.render.charts.definitions"]
    content = subprocess.run(command, cwd=PACKAGE.parent, stdout=subprocess.PIPE, check=True).stdout
    with contextlib.suppress(OutputError):
        write_files({kept: content})
    return msgspec.json.decode(content, type=dict[str, Any])
