"""reportgen export: another format from a saved report."""

from pathlib import Path

from reportgen.cli import console, summary
from reportgen.cli.console import Arguments
from reportgen.document.presentation import present
from reportgen.errors import SettingsError
from reportgen.releases.restate.report import restate
from reportgen.render.writers.targets import check_targets, deliver, writers_for
from reportgen.saved import loading
from reportgen.settings.options import LOOK, WORDS, parse_settings


def export(arguments: Arguments) -> int:
    """Write the report again, with any new words and look, and perhaps at another threshold."""
    path, targets = Path(arguments["report"]), arguments.get("output", [])
    if not targets:
        raise SettingsError("Say what to make, e.g. -o report.pdf.")
    settings = console.settings_from(arguments, WORDS, LOOK)
    # A file's threshold is the one to build at, and must not turn an export into a what-if.
    thresholds = parse_settings({"threshold": arguments.get("threshold")}).threshold
    check_targets(targets, [path, settings.notes], "report")
    page = console.page_to_open(targets, arguments)
    with writers_for(targets, settings.templates) as writers:
        evaluation = restate(loading.read_report(path), thresholds)
        evaluation.presentation = present(settings, evaluation.presentation)
        deliver(targets, {ending: writer.report(evaluation) for ending, writer in writers.items()})
    console.announce(targets)
    if thresholds:
        summary.of_report(evaluation)
    console.open_page(page)
    return 0
