"""reportgen export: another format from a saved report."""

from pathlib import Path

from reportgen.cli import console
from reportgen.cli.console import Arguments
from reportgen.document.presentation import present
from reportgen.errors import SettingsError
from reportgen.render.writers.targets import check_targets, deliver, writers_for
from reportgen.saved import loading
from reportgen.settings.options import LOOK, WORDS


def export(arguments: Arguments) -> int:
    """Write the report again, with any new words and look."""
    path, targets = Path(arguments["report"]), arguments.get("output", [])
    if not targets:
        raise SettingsError("Say what to make, e.g. -o report.pdf.")
    settings = console.settings_from(arguments, WORDS, LOOK)
    check_targets(targets, [path, settings.notes], "report")
    with writers_for(targets, settings.templates) as writers:
        evaluation = loading.read_report(path)
        evaluation.presentation = present(settings, evaluation.presentation)
        deliver(targets, {ending: writer.report(evaluation) for ending, writer in writers.items()})
    console.announce(targets)
    return 0
