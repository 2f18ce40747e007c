"""reportgen compare: what changed between two reports."""

import dataclasses
from pathlib import Path

from reportgen.cli import console
from reportgen.cli.console import Arguments
from reportgen.render.writers.targets import check_targets, deliver, writers_for
from reportgen.settings.options import (
    LOOK,
    WORDS,
)


def compare(arguments: Arguments) -> int:
    """Write the comparison, and print its findings."""
    paths = [Path(arguments[which]) for which in ("old", "new")]
    targets = arguments.get("output", [str(Path("output", "changes.html"))])
    settings = console.settings_from(arguments, WORDS, LOOK)
    check_targets(targets, [*paths, settings.notes], "changes")
    page = console.page_to_open(targets, arguments)
    with writers_for(targets, settings.templates) as writers:
        from reportgen.cli import summary
        from reportgen.releases.baseline import read_baseline
        from reportgen.render.comparing import changes_report

        new = read_baseline(paths[1], even_failed=True)
        old = read_baseline(paths[0], judged=new)
        # A file's heading is the report's, and not the comparison's.
        heading: Arguments = {name: arguments.get(name) for name in ("title", "release")}
        report = changes_report(old, new, dataclasses.replace(settings, **heading))
        deliver(targets, {ending: writer.changes(report) for ending, writer in writers.items()})
    console.announce(targets)
    summary.of_changes(report)
    console.open_page(page)
    return 0
