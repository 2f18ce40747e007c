"""reportgen compare: what changed between two reports."""

import copy
from pathlib import Path

from reportgen.cli import console
from reportgen.cli.console import Arguments
from reportgen.document.presentation import present
from reportgen.render.writers.formats import warn_if_partial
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
    check_targets(targets, paths, "changes")
    with writers_for(targets, settings.templates) as writers:
        from reportgen.releases.baseline import read_baseline
        from reportgen.releases.compare import compare as find_changes
        from reportgen.render.releases import ChangesReport

        old, new = read_baseline(paths[0]), read_baseline(paths[1], even_failed=True)
        changes = find_changes(old, new)
        for each in (old, new):
            warn_if_partial(each, "The comparison")
            each.presentation = present(settings, each.presentation)
        look = copy.copy(new.presentation)
        look.title, look.release = arguments.get("title"), arguments.get("release")
        report = ChangesReport(changes, old, new, look)
        deliver(targets, {ending: writer.changes(report) for ending, writer in writers.items()})
    console.say_findings(changes.verdict, changes.notices)
    console.announce(targets)
    return 0
