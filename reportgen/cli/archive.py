"""reportgen archive, index and verify: a folder of releases."""

import functools
from pathlib import Path

from reportgen.cli.console import Arguments
from reportgen.findings.words import plural
from reportgen.releases.archive import rebuild_index
from reportgen.releases.verify import verify as find_faults
from reportgen.render.archiving import archive_report
from reportgen.render.charts.renderer import helper_process
from reportgen.text.escaping import printable


def archive(arguments: Arguments) -> int:
    """Add a report as a release, in every format."""
    report, folder = Path(arguments["report"]), Path(arguments["to"])
    name, templates = arguments.get("release"), arguments.get("templates")
    print(archive_report(report, folder, name, arguments["replace"], templates))
    return 0


def index(arguments: Arguments) -> int:
    """Make the index anew from the folders."""
    from reportgen.render.archive_index import index_page

    folder = Path(arguments["folder"])
    with helper_process() as renderer:
        rebuild_index(folder, functools.partial(index_page, renderer))
    print(folder / "index.html")
    return 0


def verify(arguments: Arguments) -> int:
    """Print each file that has changed or gone."""
    releases, faults = find_faults(Path(arguments["folder"]))
    for fault in faults:
        print(printable(fault))
    state = plural(len(faults), "fault") if faults else "all intact"
    print(f"{plural(releases, 'release')}, {state}.")
    return 1 if faults else 0
